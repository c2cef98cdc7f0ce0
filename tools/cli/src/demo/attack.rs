//! A lunging punch: wind up, step in with the left foot, strike with the right fist, and bring
//! the right foot up to stand again. Times are in frames.

use glam::dvec3;
use throng_bake::model::{Clip, Model};

use super::controls::{Arm, Controls, Facing, Foot};
use super::recording::record;
use super::shapes::{Keys, spline};

const WIND_UP: f64 = 9.0;
const PLANT: f64 = 14.0;
const HIT: f64 = 15.0;
const RECOVER: f64 = 19.0;
const FOLLOW: f64 = 24.0;
const STAND: f64 = 33.0;
const END: f64 = 40.0;

/// How far the character moves, in metres.
const LUNGE: f64 = 0.5;

const TRAVEL: &Keys =
    &[(WIND_UP - 2.0, 0.0), (HIT + 1.0, 0.3), (RECOVER + 2.0, 0.34), (STAND + 1.0, LUNGE)];
const HEIGHT: &Keys =
    &[(0.0, 0.0), (WIND_UP, -0.06), (HIT + 2.0, -0.11), (FOLLOW + 2.0, -0.045), (END - 3.0, 0.0)];
/// The hips' sideways shift, over whichever foot stays down while the other steps.
const SWAY: &Keys =
    &[(0.0, 0.0), (WIND_UP - 2.0, -0.05), (RECOVER, 0.03), (FOLLOW + 3.0, 0.055), (END - 1.0, 0.0)];
const LEAN: &Keys =
    &[(0.0, 0.0), (WIND_UP, -4.0), (HIT + 1.0, 16.0), (RECOVER + 1.0, 14.0), (END - 2.0, 0.0)];
/// The chest's turn. The hips make half of it, and earlier: the blow starts from the ground.
const TURN: &Keys = &[
    (1.0, 0.0),
    (WIND_UP + 1.0, -48.0),
    (HIT, 34.0),
    (HIT + 2.0, 40.0),
    (STAND, -3.0),
    (END, 0.0),
];

/// The fist is drawn back with the elbow high, thrown straight, then pulled in and dropped.
const STRIKING_ARM: [(f64, Arm); 6] = [
    (0.0, Arm::RELAXED),
    (WIND_UP + 1.0, Arm { swing: -5.0, spread: 60.0, twist: 5.0, elbow: 135.0, grip: 1.0 }),
    (HIT, Arm { swing: 100.0, spread: 27.0, twist: 75.0, elbow: 8.0, grip: 1.0 }),
    (RECOVER - 1.0, Arm { swing: 98.0, spread: 28.0, twist: 75.0, elbow: 12.0, grip: 1.0 }),
    (FOLLOW + 2.0, Arm { swing: 20.0, spread: 20.0, twist: 20.0, elbow: 115.0, grip: 0.9 }),
    (END - 1.0, Arm::RELAXED),
];

/// The other fist measures the distance, then snaps back to guard the chin.
const GUARDING_ARM: [(f64, Arm); 5] = [
    (0.0, Arm::RELAXED),
    (WIND_UP + 1.0, Arm { swing: 55.0, spread: 35.0, twist: 20.0, elbow: 70.0, grip: 0.9 }),
    (HIT + 1.0, Arm { swing: 35.0, spread: 10.0, twist: 20.0, elbow: 135.0, grip: 1.0 }),
    (FOLLOW - 1.0, Arm { swing: 25.0, spread: 10.0, twist: 20.0, elbow: 125.0, grip: 1.0 }),
    (END - 2.0, Arm::RELAXED),
];

const LEFT_PITCH: &Keys =
    &[(WIND_UP - 6.0, 0.0), (WIND_UP - 2.0, 18.0), (PLANT, -15.0), (PLANT + 2.0, 0.0)];
const RIGHT_PITCH: &Keys =
    &[(WIND_UP + 2.0, 0.0), (HIT + 1.0, 28.0), (FOLLOW + 1.0, 42.0), (STAND, 0.0)];

pub fn clip(rig: &Model) -> Clip {
    record(rig, "Attack", END as i64, controls)
}

fn controls(frame: f64) -> Controls {
    let at = |keys| spline(frame, keys);
    let (lean, turn) = (at(LEAN), at(TURN));
    Controls {
        travel: at(TRAVEL),
        shift: Controls::STANDING.shift + dvec3(at(SWAY), at(HEIGHT), 0.0),
        hips: Facing { pitch: 0.5 * lean, yaw: 0.5 * spline(frame + 1.0, TURN), roll: 0.0 },
        chest: Facing { pitch: lean, yaw: turn, roll: 0.0 },
        head: Facing { pitch: 0.3 * lean, yaw: 0.12 * turn, roll: 0.0 },
        arms: [arm(frame, GUARDING_ARM), arm(frame, STRIKING_ARM)],
        feet: [
            step(frame, WIND_UP - 4.0, PLANT, LEFT_PITCH),
            step(frame, FOLLOW, STAND, RIGHT_PITCH),
        ],
    }
}

fn arm<const N: usize>(frame: f64, poses: [(f64, Arm); N]) -> Arm {
    let at = |part: fn(Arm) -> f64| spline(frame, &poses.map(|(time, arm)| (time, part(arm))));
    Arm {
        swing: at(|arm| arm.swing),
        spread: at(|arm| arm.spread),
        twist: at(|arm| arm.twist),
        elbow: at(|arm| arm.elbow),
        grip: at(|arm| arm.grip),
    }
}

fn step(frame: f64, start: f64, end: f64, pitch: &Keys) -> Foot {
    Foot {
        // The foot is off the ground before it moves, so that the toes do not drag.
        ahead: spline(frame, &[(start + 1.0, 0.0), (end, LUNGE)]),
        lift: spline(frame, &[(start, 0.0), (start + 2.0, 0.05), (end - 2.0, 0.05), (end, 0.0)]),
        pitch: spline(frame, pitch),
        ..Foot::STANDING
    }
}
