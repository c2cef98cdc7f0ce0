//! Standing: one breath, and one shift of weight from foot to foot.

use glam::dvec3;
use throng_bake::LoopMode;
use throng_bake::model::{Clip, Model};

use super::controls::{Arm, Controls, Facing};
use super::recording::record;
use super::shapes::wave;

/// The clip's frames. They are few, because a blend's cycle is the mean of its clips' lengths: a
/// long idle would turn a stroll into slow motion.
const FRAMES: i64 = 60;

pub fn clip(rig: &Model) -> Clip {
    let clip = record(rig, "Idle", FRAMES, |frame| controls(frame / FRAMES as f64));
    clip.with_loop_mode(LoopMode::Linear)
}

fn controls(phase: f64) -> Controls {
    // The further a part is from the hips and lungs, the later it follows them.
    let weight = |lag: f64| wave(phase, 0.5 + lag);
    let breath = |lag: f64| wave(phase, 0.3 + lag);
    let arm = |toward_weight: f64| Arm {
        swing: Arm::RELAXED.swing + toward_weight * weight(0.15) - breath(0.05),
        spread: Arm::RELAXED.spread + 0.8 * breath(0.05),
        elbow: Arm::RELAXED.elbow + 2.0 * breath(0.12),
        grip: Arm::RELAXED.grip + 0.03 * breath(0.2),
        ..Arm::RELAXED
    };
    Controls {
        shift: Controls::STANDING.shift + dvec3(0.012 * weight(0.0), 0.001 * breath(0.0), 0.0),
        hips: Facing { pitch: 0.0, yaw: weight(0.05), roll: 1.2 * weight(0.0) },
        chest: Facing { pitch: -1.5 * breath(0.0), yaw: 0.0, roll: -0.7 * weight(0.08) },
        head: Facing { pitch: -0.7 * breath(0.1), yaw: weight(0.2), roll: 0.0 },
        arms: [1.0, -1.0].map(arm),
        ..Controls::STANDING
    }
}
