//! Random nested timelines, baked and played, against the naive reading of them.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3, DVec4, Quat, Vec2, Vec3, Vec4};
use throng::{EventKind, EventOrigin, SpriteFrame, Time};
use throng_bake::model::Keyable;
use throng_bake::{Baker, Builder, DEFAULT_TOLERANCE};

use super::generator::{GRID, Generator};
use super::naive::{Channel, Naive};
use super::*;

const SCENES: u64 = 150;
/// What the bake promises of skin, 3 cm from a joint, and of a morph weight.
pub const BETWEEN_KEYS: f64 = 10.0 * DEFAULT_TOLERANCE;
/// What the game puts in every property before a step, to see which components are written.
const UNWRITTEN: f32 = 77.0;

#[test]
fn values_joints_morphs_and_events_agree_with_the_naive_reading() {
    let (mut values, mut events) = (0, 0);
    for seed in 0..SCENES {
        let mut generator = Generator::new(seed);
        let (model, timelines) = (generator.model(), generator.timelines());
        let mut clips = Builder::from(model.clone());
        clips.timelines(&timelines);
        let baked = Baker::new(&clips.build().unwrap()).bake().unwrap();
        let mut actor = Actor::playing(&Archive::from_bytes(&baked.bytes).unwrap(), "t0");
        let (naive, main) = (Naive { model: &model, timelines: &timelines }, Action::play("t0"));

        let mut heard = Vec::new();
        let mut now = Time::ZERO;
        for time in moments(&mut generator, naive.length(&main)) {
            visit(&mut actor, true);
            actor.crowd.advance(time - now).unwrap();
            now = time;
            heard.extend(hear(&mut actor));
            let expected = naive.writes(&main, time);
            values += expected.len();
            compare(&mut actor, &model, expected, &format!("seed {seed} at {time:?}"));
        }
        assert_eq!((actor.state().time, actor.state().playing), (now, false), "seed {seed}");

        let mut expected = Vec::new();
        for (time, end, name, target) in naive.events(&main) {
            expected.extend(end.map(|end| (end, true, name.clone(), target.clone())));
            expected.push((time, false, name, target));
        }
        expected.sort();
        heard.sort();
        assert_eq!(heard, expected, "seed {seed}");
        events += expected.len();
    }
    assert!(values > 20_000 && events > 1_000, "only {values} values and {events} events");
}

/// Every time on the grid, a unit either side of it, and another before the next.
fn moments(generator: &mut Generator, length: Time) -> Vec<Time> {
    let grid = secs(GRID).units();
    let around = (0..=length.units() / grid).flat_map(|step| {
        [-1, 0, 1, generator.0.i64(2..grid - 1)]
            .map(|offset| Time::from_units(step * grid + offset))
    });
    around.filter(|time| (Time::ZERO..=length).contains(time)).collect()
}

/// Each event's time, whether it ends a span, its name and its target.
fn hear(actor: &mut Actor) -> Vec<(Time, bool, String, String)> {
    let archive = actor.crowd.archive().clone();
    let events = actor.crowd.take_events().iter().filter(|event| event.kind != EventKind::Finished);
    let describe = |event: &throng::Event| {
        let EventOrigin::Clip(_, time) = event.origin else { unreachable!() };
        let [name, target] = [event.name, event.target].map(|it| archive.name_text(it).to_owned());
        (time, event.kind == EventKind::SpanEnd, name, target)
    };
    events.map(describe).collect()
}

/// The components that do not hold the mark of being unwritten, after which it can mark them all.
fn visit(actor: &mut Actor, marks: bool) -> BTreeMap<Channel, DVec4> {
    let mut found = BTreeMap::new();
    for path in Vec::from_iter(actor.crowd.properties().map(|it| it.path.to_owned())) {
        let mut lanes: Vec<DVec4> = Vec::new();
        macro_rules! visit {
            ($($mark:expr => $read:expr),+) => {$({
                let mark = $mark;
                if let Ok(property) = actor.crowd.property(&path) {
                    let value = &mut actor.crowd.values_mut(property).unwrap()[0];
                    lanes = $read(std::mem::replace(value, if marks { mark } else { *value }));
                }
            })+};
        }
        let each =
            |numbers: &[f32]| Vec::from_iter(numbers.iter().map(|&it| f64::from(it).widen()));
        visit!(
            UNWRITTEN => |it: f32| each(&[it]),
            UNWRITTEN as i32 => |it: i32| each(&[it as f32]),
            Vec2::splat(UNWRITTEN) => |it: Vec2| each(it.as_ref()),
            Vec3::splat(UNWRITTEN) => |it: Vec3| each(it.as_ref()),
            Vec4::splat(UNWRITTEN) => |it: Vec4| each(it.as_ref()),
            Quat::from_array([UNWRITTEN; 4]) => |it: Quat| vec![it.as_dquat().widen()],
            SpriteFrame::Index(UNWRITTEN as u32) => |it| match it {
                SpriteFrame::Index(index) => each(&[index as f32]),
                SpriteFrame::Named(_) => unreachable!(),
            }
        );
        let (node, name) = path.split_once(':').unwrap();
        let written = lanes.into_iter().enumerate().filter(|(_, it)| it.x != f64::from(UNWRITTEN));
        found
            .extend(written.map(|(lane, it)| (Channel::Value(node.into(), name.into(), lane), it)));
    }
    found
}

fn compare(actor: &mut Actor, model: &Model, mut expected: BTreeMap<Channel, DVec4>, place: &str) {
    let mut pose = model.rest_pose();
    for (joint, local) in pose.joints.iter_mut().enumerate() {
        local.translation =
            expected.remove(&Channel::Translation(joint)).map_or(local.translation, DVec3::narrow);
        local.rotation =
            expected.remove(&Channel::Rotation(joint)).map_or(local.rotation, DQuat::narrow);
    }
    pose.morph_weights[0] =
        expected.remove(&Channel::Morph).map_or(pose.morph_weights[0], f64::narrow);
    assert_rig(actor, model, &pose, place);

    let found = visit(actor, false);
    assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(expected.keys()), "{place}");
    for ((channel, found), expected) in found.into_iter().zip(expected.into_values()) {
        let is_turn = matches!(&channel, Channel::Value(_, name, _) if name == "rotation");
        let found = if is_turn { found * found.dot(expected).signum() } else { found };
        assert!(
            found.abs_diff_eq(expected, TOLERANCE.into()),
            "{place}: {channel:?} is {found}, not {expected}"
        );
    }
}

#[track_caller]
pub fn assert_rig(actor: &mut Actor, model: &Model, pose: &throng_bake::model::Pose, place: &str) {
    let (joints, weights) = rig_of(actor);
    for (found, expected) in joints.iter().zip(model.model_space(&pose.joints)) {
        for skin in DVec3::AXES.map(|axis| axis * 0.03) {
            let error = found.transform_point3(skin).distance(expected.transform_point3(skin));
            assert!(error <= BETWEEN_KEYS, "{place}: a joint is off by {error}");
        }
    }
    let error = (f64::from(weights[0]) - pose.morph_weights[0]).abs();
    assert!(error <= BETWEEN_KEYS, "{place}: the morph weight is off by {error}");
}
