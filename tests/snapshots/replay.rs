//! Going back, and doing the same again, gives the same bits.

use rayon::ThreadPoolBuilder;
use serde_json::{Value, json};
use throng::{Crowd, Error, Snapshot, Targets, Time};

use crate::crowds::{Kind, hero, kind, kinds, random_kinds};
use crate::script::Script;
use crate::support::{Actor, baker, clip, open, rig, source, switchboard};
use crate::witness::{assert_same, look_at, saved};

/// The ids of voices that are playing are the mixer's, and a crowd that has been elsewhere may
/// have told it others.
fn without_voices(frames: &[String]) -> Vec<String> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let strip =
        |frame: &String| frame.split("Voice(").map(|it| it.trim_start_matches(is_digit)).collect();
    frames.iter().map(strip).collect()
}

fn assert_replays(kind: &Kind, instances: usize, seed: u64) {
    let (mut crowd, script) = kind.busy(instances, seed);
    let mut snapshot = Snapshot::new();
    for frames in [25..45, 45..60] {
        crowd.snapshot(&mut snapshot);
        let (bytes, at_first) = (saved(&crowd), look_at(&mut crowd, script.poses));
        let (fired, context) = (crowd.transitions().to_vec(), format!("{} {seed}", kind.name));
        let (expected, at_last) = (script.run(&mut crowd, frames.clone()), saved(&crowd));

        let (mut restored, mut loaded) = (kind.empty(), kind.empty());
        restored.restore(&snapshot).unwrap();
        loaded.load(&bytes).unwrap();
        for other in [&mut restored, &mut loaded] {
            assert!(saved(other) == bytes, "{context}");
            assert_eq!(other.transitions(), fired);
            assert_eq!(look_at(other, script.poses), at_first, "{context}");
            let found = script.run(other, frames.clone());
            assert_same(&without_voices(&found), &without_voices(&expected), &context);
            assert!(saved(other) == at_last, "{context}");
        }

        // Another future, in which it may grow and take on more graphs.
        script.reseeded().run(&mut crowd, frames.clone());
        crowd.restore(&snapshot).unwrap();
        assert_eq!(look_at(&mut crowd, script.poses), at_first, "{context}");
        assert!(saved(&crowd) == bytes, "{context}");
        let found = script.run(&mut crowd, frames);
        assert_same(&without_voices(&found), &without_voices(&expected), &context);
        assert!(saved(&crowd) == at_last, "{context}");
    }
}

#[test]
fn every_kind_of_crowd_replays_from_a_snapshot_and_from_a_save() {
    for kind in kinds() {
        (0..3).for_each(|seed| assert_replays(kind, 20, seed));
    }
}

#[test]
fn random_graphs_replay() {
    random_kinds().iter().zip(0..).for_each(|(kind, seed)| assert_replays(kind, 6, seed));
}

#[test]
fn a_save_replays_on_any_number_of_threads() {
    for kind in kinds() {
        let (mut crowd, script) = kind.busy(270, 9);
        let (bytes, expected) = (saved(&crowd), script.run(&mut crowd, 25..31));
        for threads in [1, 7] {
            let mut other = kind.empty();
            other.load(&bytes).unwrap();
            let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert_same(&pool.install(|| script.run(&mut other, 25..31)), &expected, &kind.name);
        }
    }
}

#[test]
fn inertialized_poses_are_the_same_after_each_restore() {
    let (mut crowd, script) = kind("everything").busy(20, 4);
    let (script, mut snapshot) =
        (Script { poses: true, meddles: false, ..script }, Snapshot::new());
    crowd.snapshot(&mut snapshot);
    let [first, second] = [(); 2].map(|()| {
        crowd.restore(&snapshot).unwrap();
        without_voices(&script.run(&mut crowd, 25..70))
    });
    assert_same(&first, &second, "the second time");
}

#[test]
fn handles_go_back_too_and_later_spawns_repeat() {
    let (mut crowd, mut snapshot) = (kind("hero").empty(), Snapshot::new());
    let first = crowd.spawn_many(5);
    [3, 1].into_iter().for_each(|index| crowd.despawn(first[index]).unwrap());
    crowd.snapshot(&mut snapshot);
    let later = crowd.spawn_many(70);
    crowd.despawn(first[0]).unwrap();

    crowd.restore(&snapshot).unwrap();
    assert_eq!((crowd.len(), crowd.slot_count(), crowd.root_motion().len()), (3, 5, 5));
    assert!(crowd.contains(first[0]) && !later.iter().any(|&it| crowd.contains(it)));
    assert_eq!(crowd.spawn_many(70), later);
}

#[test]
fn a_mispredicted_change_of_graph_leaves_no_trace_in_a_save() {
    // They share a parameter, and give it different defaults.
    let graph = |id: &str, states: Value, pace: f64| {
        let mut graph = switchboard(states, 0.1);
        let pace = json!({"name": "pace", "kind": "Float", "default": pace});
        graph["parameters"].as_array_mut().unwrap().extend((id != "first").then_some(pace));
        graph["id"] = json!(id);
        source(&graph)
    };
    let state = |id| json!({"id": id, "clip": "a"});
    let model = rig([clip("a", 1.0)]);
    let baker = baker(&model).graph(graph("first", json!([state("x")]), 0.0));
    let baker = baker.graph(graph("wrong", json!([state("x"), state("y"), state("z")]), 2.0));
    let archive = open(baker.graph(graph("right", json!([state("w")]), 3.0)));
    let [first, wrong, right] = ["first", "wrong", "right"].map(|id| archive.graph(id).unwrap());

    for is_load in [false, true] {
        let [mut sure, mut unsure] = [(); 2].map(|()| Actor::new(Crowd::new(&first)));
        let (mut snapshot, bytes) = (Snapshot::new(), saved(&unsure.crowd));
        unsure.crowd.snapshot(&mut snapshot);
        unsure.crowd.set_graph(unsure.instance, &wrong).unwrap();
        unsure.advance(0.1);
        if is_load { unsure.crowd.load(&bytes) } else { unsure.crowd.restore(&snapshot) }.unwrap();
        assert!(saved(&unsure.crowd) == bytes);
        assert!(unsure.crowd.reload(&archive).unwrap().lost.is_empty());
        assert!(saved(&unsure.crowd) == bytes);

        // It has kept the room for the graph, and its snapshot still fits a crowd without.
        assert!(unsure.crowd.column(wrong.parameter::<bool>("z").unwrap()).is_ok());
        unsure.crowd.snapshot(&mut snapshot);
        Crowd::new(&first).restore(&snapshot).unwrap();

        for graph in [&right, &wrong] {
            for peer in [&mut sure, &mut unsure] {
                peer.crowd.set_graph(peer.instance, graph).unwrap();
                peer.crowd.spawn();
                peer.advance(0.1);
            }
            assert!(saved(&sure.crowd) == saved(&unsure.crowd), "in {}", graph.id());
        }
    }
}

#[test]
fn a_snapshot_of_something_else_is_refused() {
    let refusal = |crowd: &mut Crowd, snapshot: &Snapshot| {
        let (before, error) = (saved(crowd), crowd.restore(snapshot).unwrap_err());
        assert!(matches!(error, Error::Mismatch(_)) && saved(crowd) == before);
        error.to_string()
    };
    let ((mut crowd, _), mut snapshot) = (random_kinds()[0].busy(3, 0), Snapshot::new());
    assert_eq!(refusal(&mut crowd, &snapshot), "the snapshot is empty");
    random_kinds()[1].empty().snapshot(&mut snapshot);
    assert!(refusal(&mut crowd, &snapshot).contains("another graph"));
    Crowd::with_player(crowd.archive()).snapshot(&mut snapshot);
    assert!(refusal(&mut crowd, &snapshot).contains("another kind"));
    Crowd::with_player(&hero(0.01)).snapshot(&mut snapshot);
    assert!(refusal(&mut crowd, &snapshot).contains("another archive"));
    crowd.snapshot(&mut snapshot);
    crowd.bind(&Targets::new().value("Door:open", true).lenient()).unwrap();
    assert!(refusal(&mut crowd, &snapshot).contains("other properties"));
}

#[test]
fn a_handler_that_restores_ends_the_flush() {
    let (mut crowd, mut snapshot, mut calls) = (kind("hero").empty(), Snapshot::new(), 0);
    crowd.spawn_many(3);
    crowd.advance(Time::from_secs(1)).unwrap();
    crowd.snapshot(&mut snapshot);
    crowd.flush_events(|crowd, _| {
        calls += 1;
        crowd.restore(&snapshot).unwrap();
    });
    assert_eq!(calls, 1);
    assert!(crowd.take_events().len() > 3);
}
