//! Tests of the finished model, between its keys as well as on them.

use glam::{DAffine3, DVec3, Quat, Vec3};
use serde_json::Value;
use throng::{Crowd, Palette};
use throng_bake::model::{Clip, Event, Model};
use throng_bake::{LoopMode, Time};

use super::recording::FRAME;
use super::rig::{Side, joint_index};
use super::{GRAPH, ROOT_JOINT, archive, model};

const GAITS: [&str; 2] = ["Walk", "Run"];
const SOLE: [&str; 3] = ["heel", "toe", "toe_tip"];
/// A joint no higher than this counts as planted.
const CONTACT: f64 = 0.005;
/// Joints turn steadily between keys, so a fast leg's foot dips along an arc, by up to this.
const SAG: f64 = 0.006;
const SAMPLE: Time = Time::from_units(FRAME.units() / 10);

fn clip<'a>(model: &'a Model, name: &str) -> &'a Clip {
    model.clips.iter().find(|clip| clip.name == name).unwrap()
}

fn position(model: &Model, clip: &Clip, joint: &str, time: Time) -> DVec3 {
    model.model_space(&model.sample(clip, time).joints)[joint_index(model, joint)].translation
}

fn sample_times(clip: &Clip) -> impl Iterator<Item = Time> {
    (0..).map(|sample| SAMPLE * sample).take_while(|&time| time <= clip.length)
}

fn path(model: &Model, clip: &Clip, joint: &str) -> Vec<DVec3> {
    sample_times(clip).map(|time| position(model, clip, joint, time)).collect()
}

/// The keys on which a joint has just come down on the floor.
fn touchdowns(model: &Model, clip: &Clip, joint: &str) -> Vec<Time> {
    let is_down = |time| position(model, clip, joint, time).y < 1e-6;
    let keys = (1..).map(|frame| FRAME * frame).take_while(|&time| time <= clip.length);
    keys.filter(|&time| is_down(time) && !is_down(time - FRAME)).collect()
}

fn state(id: &str) -> Value {
    let graph: Value = serde_json::from_str(GRAPH).unwrap();
    graph["states"].as_array().unwrap().iter().find(|state| state["id"] == id).unwrap().clone()
}

/// The clip of a state, and the times in it of the state's events.
fn state_events<'a>(model: &'a Model, id: &str) -> (&'a Clip, Vec<Time>) {
    let state = state(id);
    let clip = clip(model, state["clip"].as_str().unwrap());
    let phases = state["events"].as_array().unwrap().iter().map(|e| e["time"].as_f64().unwrap());
    let seconds = phases.map(|phase| phase * clip.length.as_secs_f64());
    (clip, seconds.map(|seconds| Time::from_secs_f64(seconds).unwrap()).collect())
}

#[test]
fn the_skin_binds_a_whole_humanoid_at_rest() {
    let model = model();
    let rest = model.model_space(&model.rest_pose().joints);
    let [skin] = &model.skins[..] else { panic!("expected one skin") };
    assert!(skin.joints.len() >= 50);
    assert_eq!(skin.inverse_binds.len(), model.joints.len());
    for (&joint, &inverse_bind) in skin.joints.iter().zip(&skin.inverse_binds) {
        assert!((rest[joint] * inverse_bind).abs_diff_eq(DAffine3::IDENTITY, 1e-12));
    }
    assert!((rest[joint_index(&model, "head_top")].translation.y - 1.75).abs() < 0.01);
}

#[test]
fn every_clip_ends_as_it_began_apart_from_travel() {
    let model = model();
    for clip in &model.clips {
        let [first, last] = [Time::ZERO, clip.length].map(|time| model.sample(clip, time).joints);
        for ((joint, first), last) in model.joints.iter().zip(first).zip(last) {
            let same = first.to_affine().abs_diff_eq(last.to_affine(), 1e-9);
            assert!(same || joint.name == ROOT_JOINT, "{} in {}", joint.name, clip.name);
        }
    }
}

/// Each joint's path over the ground for three seconds, as a game would have it: baked, run by
/// the graph, and moved by its root motion.
fn paths_in_play(speed: f32) -> Vec<Vec<DVec3>> {
    let archive = archive().unwrap();
    let (graph, palette) = (archive.graph("demo").unwrap(), Palette::model_space(&archive));
    let (mut crowd, mut buffer) = (Crowd::new(&graph), palette.buffer(1));
    let hero = crowd.spawn();
    crowd.set(hero, graph.parameter("speed").unwrap(), speed).unwrap();
    let (mut facing, mut position) = (Quat::IDENTITY, Vec3::ZERO);
    let mut paths = vec![Vec::new(); palette.len()];
    for _ in 0..Time::from_secs(3).units() / SAMPLE.units() {
        crowd.advance_with(SAMPLE, |_, _| {}).unwrap();
        crowd.pose(&palette, &mut buffer).unwrap();
        let motion = crowd.root_motion()[hero.slot()];
        facing *= motion.rotation;
        position += facing * motion.translation;
        for (path, matrix) in paths.iter_mut().zip(palette.matrices(&buffer, hero.slot()).unwrap())
        {
            path.push((position + facing * Vec3::new(matrix[3], matrix[7], matrix[11])).as_dvec3());
        }
    }
    paths
}

#[test]
fn a_planted_foot_slides_under_a_centimetre() {
    let model = model();
    for speed in [1.3, 4.0] {
        let paths = paths_in_play(speed);
        for joint in Side::BOTH.into_iter().flat_map(|side| SOLE.map(|joint| side.name(joint))) {
            let contacts = paths[joint_index(&model, &joint)].split(|point| point.y > CONTACT);
            let slides = Vec::from_iter(contacts.filter_map(|contact| {
                let low = contact.iter().copied().reduce(DVec3::min)?;
                let high = contact.iter().copied().reduce(DVec3::max)?;
                Some((high - low).with_y(0.0).length())
            }));
            assert!(slides.len() >= 3, "{joint} lands {} times at {speed} m/s", slides.len());
            assert!(slides.iter().all(|&it| it < 0.01), "{joint} slides {slides:?} at {speed} m/s");
        }
    }
}

#[test]
fn no_foot_sinks_into_the_floor() {
    let model = model();
    for clip in &model.clips {
        for joint in Side::BOTH.into_iter().flat_map(|side| SOLE.map(|joint| side.name(joint))) {
            let lowest = path(&model, clip, &joint).iter().map(|point| point.y).fold(0.0, f64::min);
            assert!(lowest > -SAG, "{joint} is at {lowest} m in {}", clip.name);
        }
    }
}

#[test]
fn the_run_leaves_the_ground_and_the_walk_never_does() {
    let model = model();
    let flies = |name| {
        let clip = clip(&model, name);
        sample_times(clip).any(|time| {
            let is_up = |joint: String| position(&model, clip, &joint, time).y > CONTACT;
            Side::BOTH.iter().all(|side| SOLE.iter().all(|joint| is_up(side.name(joint))))
        })
    };
    assert_eq!(GAITS.map(flies), [false, true]);
}

/// A straight knee would mean that a foot's target was out of reach.
#[test]
fn knees_point_forward_and_never_lock() {
    let model = model();
    for (clip, side) in model.clips.iter().flat_map(|clip| Side::BOTH.map(|side| (clip, side))) {
        for time in sample_times(clip) {
            let [hip, knee, ankle] = ["thigh", "shin", "foot"]
                .map(|joint| position(&model, clip, &side.name(joint), time));
            let bend = (knee - hip).normalize().cross((ankle - knee).normalize()).x;
            assert!(bend > 5_f64.to_radians().sin(), "{side:?} in {} at {time:?}", clip.name);
        }
    }
}

#[test]
fn blend_points_are_loops_that_travel_at_their_speed() {
    let model = model();
    for point in state("move")["blend"].as_array().unwrap() {
        let clip = clip(&model, point["clip"].as_str().unwrap());
        assert_eq!(clip.loop_mode, LoopMode::Linear);
        for time in sample_times(clip) {
            let expected = DVec3::Z * point["at"].as_f64().unwrap() * time.as_secs_f64();
            let root = position(&model, clip, ROOT_JOINT, time);
            assert!(root.abs_diff_eq(expected, 1e-9), "{} at {time:?}", clip.name);
        }
    }
}

#[test]
fn both_gaits_strike_each_heel_at_one_phase_with_a_footstep() {
    let model = model();
    for (name, volume) in GAITS.into_iter().zip([0.6, 1.0]) {
        let clip = clip(&model, name);
        let strikes = Side::BOTH.map(|side| touchdowns(&model, clip, &side.name("heel"))).concat();
        let quarter = Time::from_units(clip.length.units() / 4);
        assert_eq!(strikes, [quarter, quarter * 3], "{name}");

        let step = |time| [Event::method(time, "footstep"), Event::audio(time, "step", volume)];
        assert_eq!(clip.events, strikes.into_iter().flat_map(step).collect::<Vec<_>>());
    }
    assert_eq!(clip(&model, "Idle").events, []);
}

#[test]
fn the_landing_sounds_as_the_toes_touch_down() {
    let model = model();
    let (jump, events) = state_events(&model, "jump");
    assert_eq!(events, touchdowns(&model, jump, "toe.L"));
}

#[test]
fn the_hitbox_is_open_when_the_fist_reaches_furthest() {
    let model = model();
    let (attack, events) = state_events(&model, "attack");
    let reach = |&time: &Time| position(&model, attack, "hand.R", time).z;
    let furthest = sample_times(attack).max_by(|a, b| reach(a).total_cmp(&reach(b))).unwrap();
    assert!(events[0] < furthest && furthest < events[1], "{furthest:?} is outside {events:?}");
}
