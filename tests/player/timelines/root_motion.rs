//! Root motion through a timeline is that of its clips, one after another.

use glam::{DQuat, DVec3, Quat, Vec3};
use throng::{LoopMode, Play, RootAxes, RootSpace, Time};
use throng_bake::model::{Joint, Transform};
use throng_bake::{Baker, Builder, Keys, Retarget};

use super::*;

/// A hip that rests off the origin, under a base that one clip moves.
fn model(timelines: &[Timeline]) -> Model {
    let hip = |x, y, z| DVec3::new(0.1 + x, 1.0 + y, z);
    let base = Joint::new("base", None, Transform::IDENTITY);
    let joints =
        vec![base, Joint::new("hip", Some(0), Transform::from_translation(hip(0.0, 0.0, 0.0)))];
    let mut clips = Builder::from(Model::new(joints, vec![]));
    let strides = [(0.0, hip(0.0, 0.0, 0.5)), (0.5, hip(0.1, 0.1, 1.5)), (1.0, hip(0.6, 0.0, 2.0))];
    let still = [(0.0, DVec3::ZERO)];
    for (name, strides, carried, turn) in [
        ("curve", Keys::cubic(strides), Keys::linear(still), 0.8),
        ("hop", Keys::nearest(strides), Keys::linear(still), 0.0),
        ("ride", Keys::linear(strides), Keys::linear([(0.0, DVec3::X), (1.0, DVec3::NEG_X)]), -0.5),
    ] {
        let turns = [(0.0, DQuat::from_rotation_y(0.3)), (1.0, DQuat::from_rotation_y(0.3 + turn))];
        let clip = clips.clip(name).translation("base", carried);
        clip.translation("hip", strides).rotation("hip", turns);
    }
    clips.timelines(timelines);
    clips.build().unwrap()
}

fn archive(model: &Model, axes: RootAxes) -> Archive {
    let baked = Baker::new(model).tolerance(5e-6).root_motion("hip", axes).bake().unwrap();
    assert_eq!(baked.warnings, []);
    Archive::from_bytes(&baked.bytes).unwrap()
}

/// The root motion of each tick of playing a clip.
fn ticks(archive: &Archive, clip: &str, mode: LoopMode, count: usize) -> Vec<(Quat, Vec3)> {
    let mut actor = Actor::idle(archive);
    actor.crowd.set_root_space(RootSpace::LocalExact);
    actor.play_as(clip, |play: Play| play.with_loop_mode(mode).with_fade(Time::ZERO));
    let tick = |_| {
        actor.step(Time::TICK);
        let motion = actor.crowd.root_motion()[0];
        (motion.rotation, motion.translation)
    };
    (0..count).map(tick).collect()
}

#[test]
fn clips_that_follow_loop_and_turn_back_move_just_as_they_do_alone() {
    let play = |start, clip, seconds, mode| {
        Frame::at(start, Action::play(clip)).lasting(seconds).looping(mode)
    };
    let inner = timeline(
        "inner",
        [play(0.0, "hop", 2.0, LoopMode::Linear), play(2.0, "ride", 1.75, LoopMode::PingPong)],
    );
    let main = timeline(
        "main",
        [play(0.5, "curve", 2.5, LoopMode::Linear), play(3.5, "inner", 7.5, LoopMode::Linear)],
    );
    for axes in [RootAxes::ALL, RootAxes::GROUND] {
        let archive = archive(&model(&[inner.clone(), main.clone()]), axes);
        let waiting = vec![(Quat::IDENTITY, Vec3::ZERO); 30];
        let lap = [
            ticks(&archive, "hop", LoopMode::Linear, 120),
            ticks(&archive, "ride", LoopMode::PingPong, 105),
        ]
        .concat();
        let curve = ticks(&archive, "curve", LoopMode::Linear, 150);
        let expected = [&waiting[..], &curve, &waiting, &lap, &lap].concat();

        assert_moves(&archive, &expected, 15.0);
    }
}

#[test]
fn a_retargeted_timeline_does_not_jump_back_on_each_lap() {
    let laps = Frame::at(0.5, Action::play("curve")).lasting(3.0).looping(LoopMode::Linear);
    let source = model(&[timeline("main", [laps])]);
    let retargeted = Retarget::new().apply(&source, &source).unwrap().model;
    let archive = archive(&retargeted, RootAxes::GROUND);
    let waiting = vec![(Quat::IDENTITY, Vec3::ZERO); 30];
    assert_moves(
        &archive,
        &[waiting, ticks(&archive, "curve", LoopMode::Linear, 180)].concat(),
        4.0,
    );
}

/// Checks each tick of `main`, which in all goes further than `distance`.
#[track_caller]
fn assert_moves(archive: &Archive, expected: &[(Quat, Vec3)], distance: f32) {
    let found = ticks(archive, "main", LoopMode::None, expected.len());
    for (tick, (found, expected)) in found.into_iter().zip(expected).enumerate() {
        let near = found.1.abs_diff_eq(expected.1, TOLERANCE);
        assert!(near, "tick {tick} moves {}, not {}", found.1, expected.1);
        assert_turned(found.0, expected.0);
    }
    assert!(expected.iter().map(|tick| tick.1.length()).sum::<f32>() > distance);
}
