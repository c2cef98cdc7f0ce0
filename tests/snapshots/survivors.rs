//! Crowds that have shrunk: their snapshots, their slots and their handles.

use std::collections::HashSet;

use fastrand::Rng;
use throng::{Budget, Crowd, Instance, RootMotion, Snapshot, Tier, Tiers, Time};

use crate::cast;
use crate::script::Script;

fn crowd_of(count: usize) -> (Crowd, Vec<Instance>) {
    let mut crowd = Crowd::new(&cast::archive().graphs().next().unwrap());
    let everyone = crowd.spawn_many(count);
    (crowd, everyone)
}

/// Despawns, in no order, all whose slots are not kept.
fn thin_out(crowd: &mut Crowd, keep: impl Fn(usize) -> bool) {
    let mut doomed = Vec::from_iter(crowd.instances().filter(|it| !keep(it.slot())));
    Rng::with_seed(1).shuffle(&mut doomed);
    doomed.into_iter().for_each(|instance| crowd.despawn(instance).unwrap());
}

fn snapshot_of(crowd: &Crowd) -> Snapshot {
    let mut snapshot = Snapshot::new();
    crowd.snapshot(&mut snapshot);
    snapshot
}

fn save_of(crowd: &Crowd) -> Vec<u8> {
    let mut bytes = Vec::new();
    crowd.save(&mut bytes);
    bytes
}

#[test]
fn a_snapshot_holds_only_the_batches_that_have_instances() {
    let new = snapshot_of(&crowd_of(640).0).size();
    let keeps: [fn(usize) -> bool; 3] =
        [|slot| slot < 640, |slot| slot >= 63_360, |slot| slot % 6_400 == 7];
    for keep in keeps {
        let (mut crowd, _) = crowd_of(64_000);
        thin_out(&mut crowd, keep);
        assert!(snapshot_of(&crowd).size() < new + new / 10);
        assert_eq!(crowd.slot_count(), 64_000);
    }
}

#[test]
fn new_instances_fill_holes_before_they_begin_the_lowest_vacant_batch() {
    let (mut crowd, everyone) = crowd_of(300);
    thin_out(&mut crowd, |slot| (128..192).contains(&slot));
    [130, 150, 140].into_iter().for_each(|slot| crowd.despawn(everyone[slot]).unwrap());
    let slots = Vec::from_iter(crowd.spawn_many(241).into_iter().map(Instance::slot));
    assert_eq!(slots, Vec::from_iter([140, 150, 130].into_iter().chain(0..128).chain(192..302)));
}

#[test]
fn no_handle_comes_back_however_batches_empty_and_fill() {
    let (mut crowd, mut live) = crowd_of(0);
    let (mut seen, mut rng) = (HashSet::new(), Rng::with_seed(2));
    for _ in 0..200 {
        live.extend(
            crowd.spawn_many(rng.usize(..150)).into_iter().inspect(|&it| assert!(seen.insert(it))),
        );
        rng.shuffle(&mut live);
        let kept = rng.usize(..=live.len()) / rng.usize(1..20);
        live.drain(kept..).for_each(|instance| crowd.despawn(instance).unwrap());
        live.sort_unstable();
        assert_eq!(Vec::from_iter(crowd.instances()), live);
    }
    assert_eq!(seen.iter().filter(|&&instance| crowd.contains(instance)).count(), live.len());
}

#[test]
fn a_shrunk_crowd_goes_on_alike_from_a_snapshot_and_from_a_save() {
    let (mut crowd, _) = crowd_of(700);
    let script = Script::new(&crowd, 3, false);
    script.run(&mut crowd, 0..5);
    thin_out(&mut crowd, |slot| slot / 64 % 4 == 1 && slot % 3 > 0);
    let (snapshot, save) = (snapshot_of(&crowd), save_of(&crowd));
    let go_on = |crowd: &mut Crowd| {
        crowd.spawn_many(200);
        (script.run(crowd, 5..10), save_of(crowd))
    };
    let expected = go_on(&mut crowd);

    crowd.restore(&snapshot).unwrap();
    let is_vacant = |slot: &usize| slot / 64 % 4 != 1;
    assert!(
        (0..crowd.slot_count())
            .filter(is_vacant)
            .all(|it| crowd.root_motion()[it] == RootMotion::NONE)
    );
    assert!(go_on(&mut crowd) == expected);
    let (mut loaded, _) = crowd_of(0);
    loaded.load(&save).unwrap();
    assert!(go_on(&mut loaded) == expected);
}

#[test]
fn tiers_cull_a_batch_that_has_emptied() {
    let (mut crowd, _) = crowd_of(200);
    let mut tiers = Tiers::new(Budget::Counts { near: 10, middle: 10 });
    tiers.choose(&crowd, &[1.0; 200]).unwrap();
    thin_out(&mut crowd, |slot| slot == 199);
    crowd.advance(Time::TICK).unwrap();
    tiers.choose(&crowd, &[1.0; 200]).unwrap();
    assert_eq!(tiers.by_slot(), [&[Tier::Culled; 199][..], &[Tier::Near]].concat());
}

#[test]
fn only_instances_with_montages_pay_for_them() {
    let (mut crowd, everyone) = crowd_of(10_000);
    let (plain, clip) = (crowd.bytes_per_instance(), crowd.archive().clips().next().unwrap().id);
    crowd.play_montage(everyone[9_999], clip).unwrap();
    assert!((plain + 1..plain + 10).contains(&crowd.bytes_per_instance()));
    everyone.iter().for_each(|&instance| crowd.play_montage(instance, clip).unwrap());
    assert!(crowd.bytes_per_instance() > plain + 500);
}
