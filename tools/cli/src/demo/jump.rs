//! A jump on the spot: crouch, push, fly, land and rise. Times are in frames.
//!
//! The height is in the hips, not the root, so a game's character stays on its ground.

use glam::dvec3;
use throng_bake::model::{Clip, Model};

use super::controls::{Arm, Controls, Facing, Foot};
use super::recording::{FRAMES_PER_SECOND, record};
use super::shapes::{Keys, spline};

const CROUCH: f64 = 9.0;
const TAKE_OFF: f64 = 16.0;
const APEX: f64 = (TAKE_OFF + LAND) / 2.0;
const LAND: f64 = 30.0;
const ABSORB: f64 = 35.0;
const END: f64 = 50.0;

const GRAVITY: f64 = 9.81;

/// The hips' height, apart from the flight. The keys next to the flight match its speed.
const HEIGHT: &Keys = &[
    (0.0, 0.0),
    (CROUCH, -0.26),
    (TAKE_OFF - 1.0, -0.025),
    (TAKE_OFF, 0.05),
    (LAND, 0.05),
    (LAND + 1.0, -0.025),
    (ABSORB, -0.2),
    (END - 2.0, 0.0),
];
/// From 0, upright, to 1, with the hips back and the chest over the knees for balance.
const FOLD: &Keys = &[
    (0.0, 0.0),
    (CROUCH, 1.0),
    (TAKE_OFF + 1.0, 0.05),
    (APEX, 0.1),
    (LAND, 0.2),
    (ABSORB + 1.0, 0.8),
    (END, 0.0),
];
/// How far the feet are drawn up in flight.
const TUCK: &Keys = &[(TAKE_OFF + 2.0, 0.0), (APEX + 1.0, 0.2), (LAND, 0.0)];
const FOOT_PITCH: &Keys =
    &[(TAKE_OFF - 3.0, 0.0), (TAKE_OFF, 36.0), (APEX, 30.0), (LAND, 44.0), (LAND + 3.0, 0.0)];

// These are added to a relaxed arm, which swings back, then throws the body upward.
const ARM_SWING: &Keys = &[
    (0.0, 0.0),
    (CROUCH - 1.0, -45.0),
    (TAKE_OFF, 105.0),
    (APEX - 2.0, 135.0),
    (LAND, 45.0),
    (ABSORB + 1.0, 50.0),
    (END - 3.0, -4.0),
    (END, 0.0),
];
const ARM_SPREAD: &Keys = &[(CROUCH, 0.0), (APEX, 15.0), (LAND, 25.0), (END - 4.0, 0.0)];
const ELBOW: &Keys = &[
    (0.0, 0.0),
    (CROUCH + 1.0, -5.0),
    (TAKE_OFF, 40.0),
    (APEX, 15.0),
    (ABSORB + 2.0, 40.0),
    (END, 0.0),
];

pub fn clip(rig: &Model) -> Clip {
    record(rig, "Jump", END as i64, controls)
}

fn controls(frame: f64) -> Controls {
    let at = |keys| spline(frame, keys);
    let (flight, fold) = (flight(frame), at(FOLD));
    let arm = Arm {
        swing: Arm::RELAXED.swing + at(ARM_SWING),
        spread: Arm::RELAXED.spread + at(ARM_SPREAD),
        elbow: Arm::RELAXED.elbow + at(ELBOW),
        ..Arm::RELAXED
    };
    // One leg tucks less, as perfect symmetry looks mechanical.
    let foot = |tuck: f64| Foot {
        lift: flight + tuck * at(TUCK),
        pitch: at(FOOT_PITCH),
        ..Foot::STANDING
    };
    let onto_toes = 0.001 * at(FOOT_PITCH);
    Controls {
        travel: 0.0,
        shift: Controls::STANDING.shift + dvec3(0.0, at(HEIGHT) + flight, onto_toes - 0.12 * fold),
        hips: Facing::pitched(28.0 * fold),
        chest: Facing::pitched(45.0 * fold),
        head: Facing::pitched(15.0 * fold),
        arms: [arm; 2],
        feet: [1.0, 0.7].map(foot),
    }
}

/// The height of a free fall that leaves the ground and meets it again on the right frames.
fn flight(frame: f64) -> f64 {
    let seconds_squared = (frame - TAKE_OFF) * (LAND - frame) / FRAMES_PER_SECOND.powi(2);
    0.5 * GRAVITY * seconds_squared.max(0.0)
}
