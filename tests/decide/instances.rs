//! Handles, slots and parameter columns.

use serde_json::json;
use throng::{Crowd, Error, Layer, LoopMode, Palette, RootMotion, Time};

use crate::cast;
use crate::support::{Actor, baker, clip, flush, joint, open, rig, source, switchboard};

fn busy() -> Actor {
    Actor::new(Crowd::new(&cast::archive().graph("busy").unwrap()))
}

#[test]
fn a_stale_handle_is_refused_even_once_its_slot_is_reused() {
    let mut actor = busy();
    let (graph, stale) = (actor.graph(), actor.instance);
    let crowd = &mut actor.crowd;
    crowd.despawn(stale).unwrap();
    for _ in 0..2 {
        let errors = [
            crowd.despawn(stale).err(),
            crowd.set(stale, graph.parameter("speed").unwrap(), 1.0).err(),
            crowd.place(stale, graph.state("jump").unwrap(), 0.0).err(),
            crowd.state(stale).err(),
            crowd.phase(stale).err(),
            crowd.root_pose(stale).err(),
        ];
        assert!(errors.iter().all(|error| matches!(error, Some(Error::StaleInstance(_)))));
        assert!(!crowd.contains(stale));
        crowd.spawn();
    }
    assert_eq!((crowd.len(), crowd.slot_count()), (2, 2));
}

#[test]
fn a_reused_slot_keeps_nothing_of_its_last_instance() {
    let (mut reused, mut fresh) = (busy(), busy());
    reused.set("speed", 3.0);
    reused.set("jump", true);
    reused.advance(0.3);
    reused.set("roll", true);
    reused.crowd.despawn(reused.instance).unwrap();
    reused.instance = reused.crowd.spawn();

    assert_eq!((reused.instance.slot(), reused.motion()), (0, RootMotion::NONE));
    for _ in 0..3 {
        assert_eq!(reused.joint("joint5"), fresh.joint("joint5"));
        assert_eq!(reused.step(0.4), fresh.step(0.4));
    }
}

#[test]
fn instances_that_cannot_fit_are_an_error_and_change_nothing() {
    let archive = cast::archive();
    for mut crowd in [busy().crowd, Crowd::with_layers(&archive, 255), Crowd::with_player(&archive)]
    {
        let before = crowd.len();
        for count in [(u32::MAX as usize).saturating_add(1), usize::MAX] {
            assert!(matches!(crowd.try_spawn_many(count), Err(Error::OutOfMemory { .. })));
        }
        assert_eq!((crowd.len(), crowd.slot_count()), (before, before));
        let (one, more) = (crowd.try_spawn().unwrap(), crowd.try_spawn_many(70).unwrap());
        assert!(crowd.instances().skip(before).eq([one].into_iter().chain(more)));
    }
    let palette = Palette::model_space(&archive);
    assert!(matches!(palette.try_buffer(usize::MAX), Err(Error::OutOfMemory { .. })));
    assert_eq!(*palette.try_buffer(3).unwrap(), *palette.buffer(3));
}

#[test]
fn a_reused_slot_has_no_layers() {
    let mut actor = Actor::playing(clip("a", 1.0), LoopMode::None, 0.5, 1.0);
    actor.crowd.despawn(actor.instance).unwrap();
    assert!(matches!(actor.crowd.set_layers(actor.instance, &[]), Err(Error::StaleInstance(_))));
    actor.instance = actor.crowd.spawn();
    assert_eq!(actor.crowd.layers(actor.instance).unwrap().count(), 0);
    assert_eq!(actor.weight("a"), 0.0);
}

#[test]
fn a_vacant_slot_does_nothing_whatever_its_columns_hold() {
    let mut actor = busy();
    let graph = actor.graph();
    let gone = actor.crowd.spawn();
    actor.step(0.1);
    actor.crowd.despawn(gone).unwrap();
    actor.crowd.column_mut(graph.parameter("speed").unwrap()).unwrap()[gone.slot()] = f32::NAN;
    actor.crowd.column_mut(graph.parameter("jump").unwrap()).unwrap().fill(true);

    let report = actor.advance(0.1);
    assert_eq!((report.transitions, report.events), (1, 1));
    assert_eq!(actor.crowd.root_motion()[gone.slot()], RootMotion::NONE);
    assert!(actor.crowd.instances().eq([actor.instance]));
}

#[test]
fn a_column_steers_each_slot_separately() {
    let Actor { mut crowd, .. } = busy();
    crowd.spawn_many(299);
    let graph = crowd.archive().graph("busy").unwrap();
    let jump = graph.parameter("jump").unwrap();
    crowd.column_mut(jump).unwrap().iter_mut().step_by(3).for_each(|set| *set = true);

    assert_eq!(crowd.advance(Time::TICK).unwrap().transitions, 100);
    assert_eq!(crowd.column(jump).unwrap(), [false; 300]);
    for instance in crowd.instances() {
        let expected = if instance.slot() % 3 == 0 { "jump" } else { "move" };
        assert_eq!(crowd.state(instance).unwrap(), graph.state(expected).unwrap());
    }
}

#[test]
fn a_neighbour_that_fades_leaves_a_pose_alone() {
    let (mut pair, mut alone) = (busy(), busy());
    let calm = pair.crowd.spawn();
    pair.set("roll", true);
    pair.advance(0.1);
    alone.advance(0.1);
    assert_eq!(joint(&mut pair.crowd, calm, "joint5"), alone.joint("joint5"));
    assert_ne!(pair.joint("joint5"), alone.joint("joint5"));
}

#[test]
fn a_parameter_that_is_not_finite_is_refused_and_changes_nothing() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let mut actor = busy();
        let other = actor.crowd.spawn();
        let speed = actor.graph().parameter("speed").unwrap();
        assert!(matches!(actor.crowd.set(other, speed, bad), Err(Error::BadValue(_))));
        assert_eq!(actor.crowd.column(speed).unwrap(), [0.0; 2]);

        actor.set("jump", true);
        actor.crowd.column_mut(speed).unwrap()[other.slot()] = bad;
        let error = actor.crowd.advance(0.1).unwrap_err().to_string();
        assert_eq!(error, format!("the parameter \"speed\" is {bad} in slot 1"));
        assert_eq!((actor.state().as_str(), actor.phase()), ("move", 0.0));
        assert_eq!(flush(&mut actor.crowd), []);

        actor.crowd.set(other, speed, 1.0).unwrap();
        assert_eq!(actor.ticks_until("jump"), Some(1));
    }
}

#[test]
fn impossible_layers_are_refused_and_change_nothing() {
    let mut actor = Actor::layered([clip("a", 1.0), clip("b", 1.0)], |layers| layers);
    let (kept, other) = (actor.layer(), Layer::new(actor.clip("b")));
    let weights = [f32::NAN, f32::INFINITY, -1.0].map(|weight| other.with_weight(weight));
    let lists = weights.into_iter().chain([other.with_speed(f32::NAN)]).map(|bad| vec![other, bad]);
    for layers in lists.chain([vec![other; 3]]) {
        let result = actor.crowd.set_layers(actor.instance, &layers);
        assert!(matches!(result, Err(Error::BadValue(_))), "{layers:?}");
        assert_eq!(actor.layer(), kept);
    }
}

#[test]
fn a_parameter_is_found_by_name_and_type() {
    let graph = busy().graph();
    let misspelt = graph.parameter::<f32>("sped").unwrap_err().to_string();
    assert!(misspelt.ends_with("the closest is \"speed\""), "{misspelt}");
    assert!(matches!(graph.parameter::<bool>("speed"), Err(Error::NotFound(_))));
    assert!(matches!(graph.parameter::<f32>("jump"), Err(Error::NotFound(_))));
}

#[test]
fn ids_from_another_graph_or_archive_are_refused() {
    let first = switchboard(json!([{"id": "a", "clip": "a"}]), 0.0);
    let mut second = first.clone();
    second["id"] = json!("second");
    second["parameters"].as_array_mut().unwrap().push(json!({"name": "own", "kind": "Float"}));
    let archive = open(baker(&rig([clip("a", 1.0)])).graph(source(&first)).graph(source(&second)));
    let Actor { mut crowd, instance } = Actor::new(Crowd::new(&archive.graph("graph").unwrap()));

    let (sibling, stranger) = (archive.graph("second").unwrap(), busy().graph());
    for state in [sibling.state("a").unwrap(), stranger.state("move").unwrap()] {
        assert!(matches!(crowd.place(instance, state, 0.0), Err(Error::Mismatch(_))));
    }
    for parameter in [sibling.parameter("own").unwrap(), stranger.parameter("speed").unwrap()] {
        assert!(matches!(crowd.set(instance, parameter, 1.0), Err(Error::Mismatch(_))));
    }
    // Graphs of one archive share what they have in common.
    crowd.set(instance, sibling.parameter("speed").unwrap(), 1.0).unwrap();
}
