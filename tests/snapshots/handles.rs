//! Which crowds accept a handle.

use std::collections::HashSet;

use throng::{Action, ActionId, Crowd, Error, Ik, Instance, Palette, Posing, Selection, Snapshot};
use throng::{Time, glam::Vec3};

use crate::crowds::{hero, kind, kinds};
use crate::witness::saved;

fn stored(instance: Instance) -> Instance {
    Instance::from_bits(instance.to_bits())
}

#[track_caller]
fn assert_refused(crowd: &mut Crowd, stranger: Instance) {
    let (before, palette) = (saved(crowd), Palette::model_space(crowd.archive()));
    let (list, mut bytes) = ([stranger], Vec::new());
    let posing = Posing::new(&palette).of(Selection::Compacted(&list));
    let outcomes = [
        crowd.set_time_scale(stranger, 2.0),
        crowd.start_action(stranger, &Action::timer(Time::TICK)).map(drop),
        crowd.override_joints(stranger, [], 0.0),
        crowd.pose(posing, &mut palette.buffer(1)),
        crowd.save_instance(stranger, &mut bytes),
        crowd.despawn(stranger),
    ];
    assert!(outcomes.iter().all(|it| matches!(it, Err(Error::StaleInstance(_)))), "{outcomes:?}");
    assert!(!crowd.contains(stranger) && saved(crowd) == before);
}

#[test]
fn a_twins_handle_is_refused_though_their_saves_agree() {
    for kind in kinds() {
        let [mut ours, mut twin] = [(); 2].map(|()| kind.empty());
        let [own, stranger] = [ours.spawn(), twin.spawn()];
        assert!(saved(&ours) == saved(&twin) && own.to_bits() == stranger.to_bits());
        assert_refused(&mut ours, stranger);

        let mut snapshot = Snapshot::new();
        ours.snapshot(&mut snapshot);
        ours.restore(&snapshot).unwrap();
        assert_refused(&mut ours, stranger);
        ours.load(&saved(&twin)).unwrap();
        assert_refused(&mut ours, stranger);
        assert!(ours.reload(twin.archive()).unwrap().lost.is_empty());
        assert_refused(&mut ours, stranger);
        assert!(ours.contains(own) && ours.contains(stored(own)));
    }
}

#[test]
fn every_handle_that_a_crowd_gives_out_is_its_own() {
    for kind in kinds() {
        let [(mut ours, _), (twin, _)] = [(); 2].map(|()| kind.busy(8, 3));
        let first = ours.instances().next().unwrap();
        let timer = Action::timer(Time::from_secs(9));
        let action = ours.start_action(stored(first), &timer).unwrap();
        ours.advance(0.7).unwrap();
        ours.load(&saved(&ours)).unwrap();
        let mut bytes = Vec::new();
        ours.save_instance(first, &mut bytes).unwrap();
        ours.load_instance(stored(first), &bytes).unwrap();
        assert!(ours.reload(twin.archive()).unwrap().lost.is_empty());

        let mut handles = Vec::from_iter(ours.instances());
        handles.extend(ours.take_events().iter().map(|event| event.instance));
        assert!(handles.len() > ours.len(), "{}", kind.name);
        assert!(handles.iter().all(|&handle| !twin.contains(handle)), "{}", kind.name);
        assert!(twin.contains(stored(first)));
        assert!(ours.action(ActionId::from_bits(action.to_bits())).is_some());
    }
}

#[test]
fn another_crowds_action_or_ik_is_refused() {
    let [mut ours, mut other] = [(); 2].map(|()| Crowd::with_player(&hero(1e-3)));
    let [own, theirs] = [&mut ours, &mut other].map(|crowd| {
        let instance = crowd.spawn();
        crowd.start_action(instance, &Action::timer(Time::from_secs(1))).unwrap()
    });
    assert!(matches!(ours.stop_action(theirs), Err(Error::StaleInstance(_))));
    assert!(ours.action(own).is_some() && ours.action(theirs).is_none());

    let [own, theirs] = [(&mut ours, 1), (&mut other, 2)]
        .map(|(crowd, joint)| crowd.add_ik(Ik::<Vec3>::look_at(joint, 1.0)).unwrap());
    assert!(ours.ik_columns(own).is_ok());
    assert!(matches!(ours.ik_columns(theirs), Err(Error::Mismatch(_))));
}

#[test]
fn a_restored_crowd_takes_the_handles_of_the_snapshots_crowd_and_no_others() {
    let [mut first, mut second, mut third, mut other] = [(); 4].map(|()| kind("hero").empty());
    let (hero, stranger, mut snapshot) = (first.spawn(), other.spawn(), Snapshot::new());
    first.snapshot(&mut snapshot);
    second.restore(&snapshot).unwrap();
    second.snapshot(&mut snapshot);
    third.restore(&snapshot).unwrap();
    for crowd in [&mut second, &mut third] {
        assert!(crowd.contains(hero));
        assert_refused(crowd, stranger);
    }
}

#[test]
fn a_new_crowd_that_loads_takes_the_handles_from_before() {
    let [mut old, mut other] = [(); 2].map(|()| kind("hero").empty());
    let (heroes, strangers) = (old.spawn_many(2), other.spawn_many(3));
    let mut loaded = kind("hero").empty();
    loaded.load(&saved(&old)).unwrap();
    assert!(heroes.iter().all(|&hero| loaded.contains(hero) && loaded.contains(stored(hero))));
    let keys = HashSet::<Instance>::from_iter(heroes.into_iter().map(stored));
    assert!(loaded.instances().all(|instance| keys.contains(&instance)));

    // Neither of these can be from the save.
    assert_refused(&mut loaded, kind("hero").empty().spawn());
    assert_eq!(loaded.spawn().to_bits(), strangers[2].to_bits());
    assert_refused(&mut loaded, strangers[2]);
}

#[test]
fn saving_and_loading_again_makes_no_stranger_welcome() {
    let [mut old, mut red, mut blue, mut unsaved] = [(); 4].map(|()| kind("hero").empty());
    old.spawn();
    let (early, disk) = (unsaved.spawn(), saved(&old));
    [&mut red, &mut blue].into_iter().for_each(|crowd| crowd.load(&disk).unwrap());
    assert_refused(&mut blue, early);

    [&mut red, &mut blue].into_iter().for_each(|crowd| crowd.load(&saved(crowd)).unwrap());
    assert_refused(&mut blue, red.instances().next().unwrap());
}
