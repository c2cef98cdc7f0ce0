//! What a crowd pays for slots that are vacant, and for inertialization that is not under way.

use std::time::Duration;

use throng::{Crowd, Graph, Instance, Palette, Snapshot, Threads, Time};
use throng_cli::demo;

use crate::{Subject, print_header, time};

const TURNS: usize = 200;

fn crowd_of(graph: &Graph, count: usize) -> (Crowd, Vec<Instance>) {
    let mut crowd = Crowd::new(graph);
    crowd.set_threads(Threads::Caller);
    let everyone = crowd.spawn_many(count);
    (crowd, everyone)
}

/// Crowds of the soldier that fell from a million to a thousand, in turns with a new one.
pub fn survivors(_: &Subject) {
    let graph = demo::soldier().unwrap().graphs().next().unwrap();
    let shrunk = |keep: fn(usize) -> bool| {
        let (mut crowd, mut everyone) = crowd_of(&graph, 1_000_000);
        fastrand::Rng::with_seed(0).shuffle(&mut everyone);
        everyone.iter().filter(|it| !keep(it.slot())).for_each(|&it| crowd.despawn(it).unwrap());
        crowd
    };
    let mut crowds = [
        ("New", crowd_of(&graph, 1_000).0),
        ("The lowest slots", shrunk(|slot| slot < 1_000)),
        ("16 whole batches, far apart", shrunk(|slot| slot % 64_000 < 64)),
        ("Each alone in its batch", shrunk(|slot| slot % 1_000 == 0)),
    ]
    .map(|(name, crowd)| (name, crowd, Snapshot::new(), [Duration::MAX; 4]));

    let palette = Palette::skin(graph.archive(), 0).unwrap();
    let mut out = palette.buffer(1_024);
    for _ in 0..TURNS {
        for (_, crowd, snapshot, fastest) in &mut crowds {
            let living = Vec::from_iter(crowd.instances());
            let posing = throng::Posing::new(&palette).of(throng::Selection::Compacted(&living));
            let times = [
                time(|| _ = crowd.advance_with(Time::TICK, |_, _| {}).unwrap()),
                time(|| crowd.pose(posing, &mut out).unwrap()),
                time(|| crowd.snapshot(snapshot)),
                time(|| crowd.restore(snapshot).unwrap()),
            ];
            std::iter::zip(fastest, times)
                .for_each(|(fastest, time)| *fastest = time.min(*fastest));
        }
    }
    print_header(&[
        "1,000 instances",
        "Advance, µs",
        "Pose",
        "Snapshot",
        "Restore",
        "Snapshot, KB",
    ]);
    for (name, _, snapshot, fastest) in crowds {
        let times = fastest.map(|time| format!("{:.0}", time.as_secs_f64() * 1e6)).join(" | ");
        println!("| {name} | {times} | {} |", snapshot.size() / 1000);
    }
}

/// Players that could be inertialized, in turns with some that could not.
pub fn inertia(subject: &Subject) {
    const INSTANCES: usize = 10_000;
    let (archive, palette) = (&subject.archive, Palette::skin(&subject.archive, 0).unwrap());
    let clips = Vec::from_iter(archive.clips().map(|clip| clip.id));
    let mut crowds = ["Off", "On, and none under way", "All under way"].map(|name| {
        let mut crowd = Crowd::with_player(archive);
        crowd.set_threads(Threads::Caller);
        for instance in crowd.spawn_many(INSTANCES) {
            let play = throng::Play::new(clips[instance.slot() % clips.len()]);
            crowd.play(instance, play.with_loop_mode(throng::LoopMode::Linear)).unwrap();
        }
        (name, crowd, Duration::MAX)
    });
    crowds[1..].iter_mut().for_each(|(_, crowd, _)| crowd.enable_inertialization());

    let mut out = palette.buffer(INSTANCES);
    for turn in 0..TURNS {
        if turn == 1 {
            let crowd = &mut crowds[2].1;
            for instance in Vec::from_iter(crowd.instances()) {
                crowd.play(instance, clips[(instance.slot() + 1) % clips.len()]).unwrap();
                crowd.inertialize(instance, Time::TICK * TURNS as i64).unwrap();
            }
        }
        for (_, crowd, fastest) in &mut crowds {
            crowd.advance_with(Time::TICK, |_, _| {}).unwrap();
            let time = time(|| crowd.pose(&palette, &mut out).unwrap());
            *fastest = if turn > 2 { time.min(*fastest) } else { time };
        }
    }
    print_header(&["Inertialization", "Pose, ns an instance", "Bytes an instance"]);
    for (name, crowd, fastest) in crowds {
        let each = fastest.as_nanos() / INSTANCES as u128;
        println!("| {name} | {each} | {} |", crowd.bytes_per_instance());
    }
}
