//! Which crowds accept an instance.

use throng_capi::ThrongStatus::StaleInstance;
use throng_capi::*;

use crate::support::*;

#[test]
fn a_twins_instance_is_refused_though_their_saves_agree() {
    let opened = Opened::new();
    let [ours, twin] = [(); 2].map(|()| opened.crowd(Some("hero")));
    let [own, strangers] = [ours.spawn(2), twin.spawn(2)];
    let snapshot = made(|out| unsafe { throng_snapshot_create(out) });
    ok(throng_crowd_snapshot(ours.0, snapshot));
    ok(throng_crowd_restore(ours.0, snapshot));
    ok(ours.load(&ours.save()));

    assert_eq!(ours.despawn(&strangers), StaleInstance);
    let halt = request(strangers[0], ThrongVerb::SetTimeScale, THRONG_NONE);
    assert_eq!(ours.request(&[halt]), (StaleInstance, 0));
    let speed = opened.in_hero(ThrongKind::Parameter, "speed");
    let listed = selection(ThrongPlaces::Compacted, &strangers);
    assert_eq!(ours.set(speed, listed, ThrongType::Float, &[1.0_f32; 2]), StaleInstance);
    assert!(ours.save() == twin.save());
    ok(ours.despawn(&own));
}

#[test]
fn stored_instances_work_in_the_crowd_that_loads_their_save() {
    let opened = Opened::new();
    let [old, new, busy] = [(); 3].map(|()| opened.crowd(None));
    let stored = old.spawn(37);
    let save = old.save();
    // It is new, so it repeats the numbers too.
    ok(new.load(&save));
    assert_eq!(new.instances(), stored);

    busy.spawn(1);
    ok(busy.load(&save));
    ok(busy.despawn(&stored[..1]));
    // As the only crowd of a program numbers them.
    ok(busy.despawn(&[ThrongInstance { slot: 1, generation: 1 }]));
    assert_eq!(busy.despawn(&stored[..1]), StaleInstance);
    assert_eq!(busy.despawn(&[ThrongInstance { slot: 2, generation: 0 }]), StaleInstance);

    // Those that are spawned afterwards are its own.
    busy.spawn(3);
    assert_eq!(busy.despawn(&old.spawn(1)), StaleInstance);
}

#[test]
fn a_new_crowd_repeats_the_instances_of_the_snapshot_that_it_restores() {
    let opened = Opened::new();
    let [first, twin] = [(); 2].map(|()| opened.crowd(None));
    let (instances, snapshot) =
        (first.spawn(3), made(|out| unsafe { throng_snapshot_create(out) }));
    ok(throng_crowd_snapshot(first.0, snapshot));
    ok(throng_crowd_restore(twin.0, snapshot));
    assert_eq!((twin.instances(), twin.spawn(2)), (instances, first.spawn(2)));
}
