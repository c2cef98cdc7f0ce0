//! A crowd that is driven through C gives what its twin gives through Rust, bit for bit.

mod adjusting;
mod changes;
mod detail;
mod overlays;
mod poses;
mod requests;
mod twins;

use throng::glam::Vec2;
use throng::{Crowd, RootSpace, Selection, Snapshot};
use throng_capi::*;

use crate::support::*;
use twins::{INSTANCES, Twins};

#[test]
fn parameters_agree() {
    let mut twins = Twins::new(Some("hero"));
    let graph = twins.archive.graph("hero").unwrap();
    let (speed, heading) = (graph.parameter("speed").unwrap(), graph.parameter("heading").unwrap());
    let (rest, shot) = (graph.parameter("rest").unwrap(), graph.parameter("request").unwrap());
    let id = |name| twins.opened.in_hero(ThrongKind::Parameter, name);
    let ids = [
        (id("speed"), ThrongType::Float),
        (id("heading"), ThrongType::Vec2),
        (id("rest"), ThrongType::Bool),
        (id("request"), ThrongType::Int),
    ];
    for turn in 0..12 {
        let numbers = || (0..INSTANCES).map(|place| (place * 7 + turn) % 12);
        let speeds = Vec::from_iter(numbers().map(|number| number as f32 / 11.0));
        let headings = Vec::from_iter(speeds.iter().map(|&speed| [-1.0, speed]));
        let rests = Vec::from_iter(numbers().map(|number| [0_u8, 0, 1, 200][number % 4]));
        let shots = Vec::from_iter(numbers().map(|number| number as i32 % 4));

        let (who, selection) = twins.selections()[turn % 3];
        ok(twins.c.set(ids[0].0, who, ids[0].1, &speeds));
        ok(twins.c.set(ids[1].0, who, ids[1].1, &headings));
        ok(twins.c.set(ids[2].0, who, ids[2].1, &rests));
        ok(twins.c.set(ids[3].0, who, ids[3].1, &shots));
        let places: Vec<_> = match selection {
            Selection::Compacted(list) => list.iter().copied().zip(0..).collect(),
            Selection::AtSlots(list) => list.iter().map(|&it| (it, it.slot())).collect(),
            _ => twins.list.iter().map(|&it| (it, it.slot())).collect(),
        };
        for (it, place) in places {
            twins.rust.set(it, speed, speeds[place]).unwrap();
            twins.rust.set(it, heading, Vec2::from(headings[place])).unwrap();
            twins.rust.set(it, rest, rests[place] != 0).unwrap();
            twins.rust.set(it, shot, shots[place]).unwrap();
        }
        twins.assert_values(ids[0], twins.rust.column(speed).unwrap(), |it| it);
        twins.assert_values(ids[1], twins.rust.column(heading).unwrap(), |it| it.to_array());
        twins.assert_values(ids[2], twins.rust.column(rest).unwrap(), u8::from);
        twins.assert_values(ids[3], twins.rust.column(shot).unwrap(), |it| it);
        twins.step(0.2);
        twins.assert_states();
    }
}

#[test]
fn graphs_with_events_on_states_or_with_no_states_agree() {
    for graph in ["eventful", "stateless"] {
        let mut twins = Twins::new(Some(graph));
        twins.step(0.5);
        twins.assert_states();
        assert!(twins.kinds_seen.contains(&ThrongEventKind::Method));
    }
}

#[test]
fn root_spaces_agree() {
    let mut twins = Twins::walking();
    for (c_space, space) in [
        (ThrongRootSpace::LocalExact, RootSpace::LocalExact),
        (ThrongRootSpace::Clip, RootSpace::Clip),
        (ThrongRootSpace::Local, RootSpace::Local),
    ] {
        ok(unsafe { throng_crowd_set_root_space(twins.c.0, known(c_space)) });
        twins.rust.set_root_space(space);
        // Over the seam, where they differ.
        twins.step(1.0);
    }
}

#[test]
fn rollbacks_agree() {
    for resimulating in [false, true] {
        let (mut twins, mut snapshot) = (Twins::walking(), Snapshot::new());
        let c_snapshot = made(|out| unsafe { throng_snapshot_create(out) });
        ok(throng_crowd_snapshot(twins.c.0, c_snapshot));
        twins.rust.snapshot(&mut snapshot);
        twins.step(0.5);

        ok(throng_crowd_set_resimulating(twins.c.0, resimulating.into()));
        twins.rust.set_resimulating(resimulating);
        ok(throng_crowd_restore(twins.c.0, c_snapshot));
        twins.rust.restore(&snapshot).unwrap();
        twins.kinds_seen.clear();
        twins.step(1.0);
        assert_eq!(twins.kinds_seen.contains(&ThrongEventKind::AudioStart), !resimulating);
    }
}

#[test]
fn a_save_from_rust_loads_with_its_instances() {
    let (mut twins, mut save) = (Twins::walking(), Vec::new());
    twins.rust.save(&mut save);
    (twins.c, twins.rust) = (twins.opened.crowd(None), Crowd::with_player(&twins.archive));
    ok(twins.c.load(&save));
    twins.rust.load(&save).unwrap();
    twins.step(0.5);
}
