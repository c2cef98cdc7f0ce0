//! How the values of several clips combine.

use glam::{Quat, Vec3};
use serde_json::json;
use throng::{Archive, BlendMode, Blending, Crowd, DiscretePolicy, Targets, Value};
use throng_bake::{Baker, Builder, GraphSource, Keys};

use crate::support::*;

const MODES: [BlendMode; 2] = [BlendMode::Deterministic, BlendMode::Hold];

fn blend<T: Value>(archive: &Archive, mode: BlendMode, layers: &[(&str, f32)]) -> T {
    let mut actor = Actor::layered(archive, layers);
    actor.crowd.blending_mut().mode = mode;
    actor.step(0.0);
    actor.get(X)
}

fn numbers(clips: &mut Builder) {
    clips.reset_clip().set(X, 2.0);
    clips.clip("ten").set(X, 10.0);
    clips.clip("bezier").track(X, Keys::bezier([(0.0, 20.0, (0.0, 0.0), (0.0, 0.0))]));
    clips.clip("four").track(X, Keys::linear([(0.0, 4.0)]).discrete());
    clips.clip("eight").track(X, Keys::linear([(0.0, 8.0)]).discrete());
    clips.clip("silent");
}

#[test]
fn spare_weight_goes_to_rest_or_under_hold_to_the_clips_that_key_the_value() {
    let archive = bake(numbers);
    let both = |layers| MODES.map(|mode| blend::<f32>(&archive, mode, layers));
    assert_all_near(both(&[("ten", 0.25)]), [4.0, 10.0]);
    assert_all_near(both(&[("ten", 0.25), ("silent", 0.75)]), [4.0, 10.0]);
    assert_all_near(both(&[("ten", 1.0), ("bezier", 1.0)]), [28.0, 15.0]);
}

#[test]
fn hold_leaves_an_unkeyed_value_to_the_game_and_says_so() {
    for (mode, expected) in MODES.into_iter().zip([(2.0, true), (-1.0, false)]) {
        let mut actor = Actor::layered(&bake(numbers), &[("silent", 1.0), ("ten", 0.0)]);
        actor.crowd.blending_mut().mode = mode;
        actor.put(X, -1.0);
        actor.step(0.1);
        assert_eq!((actor.get::<f32>(X), actor.written::<f32>(X)), expected);
    }
}

#[test]
fn written_is_for_each_slot_and_each_step() {
    let mut actor = Actor::playing(&bake(numbers), "ten");
    actor.crowd.spawn();
    let value = actor.crowd.property::<f32>(X).unwrap();
    for expected in [[true, false], [true, false], [false, false]] {
        actor.step(0.5);
        assert_eq!(actor.crowd.written(value).unwrap(), expected);
    }
    assert_eq!(actor.crowd.values(value).unwrap(), [10.0, 2.0]);
}

#[test]
fn rotations_blend_as_a_normalised_sum_in_any_order() {
    let archive = bake(|clips| {
        clips.clip("x").set(X, Quat::from_rotation_x(90_f32.to_radians()));
        clips.clip("y").set(X, yaw(90.0));
    });
    let expected = Quat::from_xyzw(0.408248, 0.408248, 0.0, 0.816497);
    for mode in MODES {
        assert_turned(blend(&archive, mode, &[("x", 0.5), ("y", 0.5)]), expected);
        assert_turned(blend(&archive, mode, &[("y", 0.5), ("x", 0.5)]), expected);
    }
    assert_turned(blend(&archive, BlendMode::Deterministic, &[("y", 0.5)]), yaw(45.0));
    assert_turned(blend(&archive, BlendMode::Deterministic, &[("y", 2.0)]), yaw(90.0));
    assert_turned(blend(&archive, BlendMode::Hold, &[("y", 0.5)]), yaw(90.0));
}

#[test]
fn opposite_yaws_blend_the_short_way_whatever_their_signs() {
    for right in [yaw(-170.0), -yaw(-170.0)] {
        let archive = bake(|clips| {
            clips.reset_clip().set(X, right);
            clips.clip("left").set(X, yaw(170.0));
            clips.clip("right").set(X, right);
        });
        for mode in MODES {
            assert_turned(blend(&archive, mode, &[("left", 0.5), ("right", 0.5)]), yaw(180.0));
        }
        assert_turned(blend(&archive, BlendMode::Deterministic, &[("left", 0.5)]), yaw(180.0));
    }
}

#[test]
fn a_component_blends_with_its_part_of_a_whole_vector() {
    let archive = bake(|clips| {
        clips.reset_clip().set(X, Vec3::splat(2.0));
        clips.clip("whole").set(X, Vec3::splat(10.0));
        clips.clip("part").set(".:value:y", 20.0);
    });
    let layers = [("whole", 0.5), ("part", 0.5)];
    assert_all_near(blend::<Vec3>(&archive, BlendMode::Deterministic, &layers), [6.0, 15.0, 6.0]);
    assert_all_near(blend::<Vec3>(&archive, BlendMode::Hold, &layers), [10.0, 15.0, 10.0]);
}

#[test]
fn components_that_no_track_drives_stay_the_games() {
    let archive = bake(|clips| _ = clips.clip("part").set(".:value:y", 20.0));
    for mode in MODES {
        let mut actor = Actor::playing(&archive, "part");
        actor.crowd.bind(&Targets::new().value(X, Vec3::ONE)).unwrap();
        actor.crowd.blending_mut().mode = mode;
        actor.put(X, Vec3::splat(7.0));
        actor.step(0.1);
        assert_eq!(actor.get::<Vec3>(X), Vec3::new(7.0, 20.0, 7.0));
    }
}

#[test]
fn discrete_tracks_blend_or_give_way_or_win_by_policy() {
    use DiscretePolicy::{Dominant, ForceContinuous, Recessive};

    let archive = bake(numbers);
    for (layers, expected) in [
        ([("four", 0.75), ("ten", 0.25)], [5.5, 10.0, 4.0]),
        ([("four", 0.25), ("ten", 0.75)], [8.5, 10.0, 4.0]),
        ([("four", 0.75), ("eight", 0.25)], [5.0, 4.0, 4.0]),
        ([("four", 0.5), ("eight", 0.5)], [6.0, 8.0, 8.0]),
        ([("eight", 0.5), ("four", 0.5)], [6.0, 4.0, 4.0]),
    ] {
        let found = [ForceContinuous, Recessive, Dominant].map(|discrete| {
            let mut actor = Actor::layered(&archive, &layers);
            *actor.crowd.blending_mut() = Blending::new(BlendMode::Hold, discrete);
            actor.trace::<1>(0.0)[0]
        });
        assert_all_near(found, expected);
    }
}

#[test]
fn a_player_holds_and_lets_continuous_tracks_win_by_default() {
    let mut actor = Actor::playing(&bake(numbers), "ten");
    actor.fade_to("four", 0.4);
    assert_all_near(actor.trace(0.1), [10.0, 10.0, 10.0, 4.0]);
}

#[test]
fn a_graph_blends_deterministically_and_discrete_tracks_as_numbers_by_default() {
    let graph = json!({
        "id": "graph",
        "parameters": [{"name": "go", "kind": "Trigger"}, {"name": "mix", "kind": "Float"}],
        "states": [{"id": "first", "clip": "ten"}, {"id": "second", "blend_param": "mix",
            "blend": [{"clip": "eight", "at": -1}, {"clip": "silent", "at": 1}]}],
        "transitions": [
            {"to": "second", "duration": 0.2, "conditions": [{"param": "go", "op": "True"}]},
        ],
    });
    let mut clips = Builder::new();
    numbers(&mut clips);
    let (model, source) = (clips.build().unwrap(), GraphSource::parse(&graph.to_string()).unwrap());
    let archive = Archive::from_bytes(&Baker::new(&model).graph(source).bake().unwrap().bytes);
    let graph = archive.unwrap().graph("graph").unwrap();

    let mut actor = Actor::new(Crowd::new(&graph));
    assert_all_near(actor.trace(0.1), [10.0]);
    actor.crowd.set(actor.instance, graph.parameter("go").unwrap(), true).unwrap();
    assert_all_near(actor.trace(0.1), [7.5, 5.0, 5.0]);
}
