//! The built-in character as a game would ship it: it moves in any direction, keeps its guard up,
//! aims, and flinches.

use glam::DQuat;
use throng_bake::model::{Clip, Model, Track};
use throng_bake::{LoopMode, Time};

use super::controls::{Arm, Controls, Facing};
use super::gait::{Gait, RUN, WALK};
use super::recording::record;
use super::rig::joint_index;
use super::shapes::{spline, wave};
use super::{ROOT_JOINT, model};

/// Degrees to the left of where the chest faces.
const HEADINGS: [(&str, f64); 2] = [("Left", 60.0), ("Right", -60.0)];
/// How far an aim pose turns the chest: its pitch and its yaw.
const AIMS: [(&str, f64, f64); 5] = [
    ("Ahead", 0.0, 0.0),
    ("Up", -30.0, 0.0),
    ("Down", 30.0, 0.0),
    ("Left", 0.0, 45.0),
    ("Right", 0.0, -45.0),
];

/// The plain character, and the clips that the graph `soldier` needs besides.
pub fn equipped() -> Model {
    let mut model = model();
    let mut clips = vec![WALK.backwards(&model), guard(&model), flinch(&model)];
    for (side, heading) in HEADINGS {
        clips.extend([&WALK, &RUN].map(|gait| oblique(&model, gait, side, heading)));
    }
    clips.extend(AIMS.map(|(name, pitch, yaw)| {
        additive(record(&model, &format!("Aim{name}"), 0, |_| {
            aiming(Facing { pitch, yaw, roll: 0.0 })
        }))
    }));
    model.clips.extend(clips);
    model
}

/// The legs go one way, and the chest and the head are turned back to face ahead.
fn oblique(rig: &Model, gait: &Gait, side: &str, heading: f64) -> Clip {
    let mut clip = gait.varied(rig, side, |progress| {
        let mut controls = gait.controls(progress);
        controls.chest.yaw -= heading;
        controls.head.yaw -= heading;
        controls
    });
    let turn = DQuat::from_rotation_y(heading.to_radians());
    let [root, hips] = [ROOT_JOINT, "hips"].map(|name| joint_index(rig, name));
    for track in &mut clip.tracks {
        match track {
            Track::Translation(joint, curve) if [root, hips].contains(joint) => {
                curve.keys.iter_mut().for_each(|key| key.1 = turn * key.1);
            }
            Track::Rotation(joint, curve) if *joint == hips => {
                curve.keys.iter_mut().for_each(|key| key.1 = turn * key.1);
            }
            _ => {}
        }
    }
    clip
}

/// Fists up, and breathing.
fn guard(rig: &Model) -> Clip {
    const FRAMES: i64 = 48;
    let clip = record(rig, "Guard", FRAMES, |frame| {
        let breath = wave(frame / FRAMES as f64, 0.3);
        let arm = |swing: f64| Arm {
            swing: swing + 2.0 * breath,
            spread: 12.0,
            twist: 25.0,
            elbow: 115.0,
            grip: 1.0,
        };
        Controls { arms: [40.0, 25.0].map(arm), ..aiming(Facing::pitched(4.0 - breath)) }
    });
    clip.with_loop_mode(LoopMode::Linear)
}

fn flinch(rig: &Model) -> Clip {
    let recoil = |frame| spline(frame, &[(0.0, 0.0), (3.0, -14.0), (12.0, 0.0)]);
    additive(record(rig, "Flinch", 12, |frame| aiming(Facing::pitched(recoil(frame)))))
}

fn aiming(chest: Facing) -> Controls {
    Controls { chest, head: chest, ..Controls::STANDING }
}

fn additive(mut clip: Clip) -> Clip {
    clip.links.reference = Some(("AimAhead".into(), Time::ZERO));
    clip
}
