//! The control rig: the few values that an action animates, in metres and degrees.

use glam::{DQuat, DVec3, EulerRot, dvec3};

/// The whole body at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Controls {
    /// How far ahead the root has moved since the clip began.
    pub travel: f64,
    /// The hips' offset from where they rest above the root.
    pub shift: DVec3,
    pub hips: Facing,
    pub chest: Facing,
    pub head: Facing,
    /// The left arm, then the right.
    pub arms: [Arm; 2],
    /// The left foot, then the right.
    pub feet: [Foot; 2],
}

impl Controls {
    /// Standing at ease. Idling, jumping and attacking all start from this, so they fade into each
    /// other without moving the feet.
    pub const STANDING: Self = Self {
        travel: 0.0,
        shift: dvec3(0.0, -0.008, 0.02),
        hips: Facing::AHEAD,
        chest: Facing::AHEAD,
        head: Facing::AHEAD,
        arms: [Arm::RELAXED; 2],
        feet: [Foot::STANDING; 2],
    };
}

/// An orientation in model space, so that a head stays steady whatever the chest does under it.
#[derive(Clone, Copy, Debug)]
pub struct Facing {
    /// Leaning forward.
    pub pitch: f64,
    /// Turning left.
    pub yaw: f64,
    /// Raising the left side.
    pub roll: f64,
}

impl Facing {
    pub const AHEAD: Self = Self::pitched(0.0);

    pub const fn pitched(pitch: f64) -> Self {
        Self { pitch, yaw: 0.0, roll: 0.0 }
    }

    pub fn rotation(self) -> DQuat {
        let [yaw, pitch, roll] = [self.yaw, self.pitch, self.roll].map(f64::to_radians);
        DQuat::from_euler(EulerRot::YXZ, yaw, pitch, roll)
    }
}

/// An arm, relative to the chest. Equal values on the two sides are mirror images.
#[derive(Clone, Copy, Debug)]
pub struct Arm {
    /// The angle forward from hanging.
    pub swing: f64,
    /// The angle away from the body.
    pub spread: f64,
    /// The angle about the upper arm, bringing a bent forearm across the body.
    pub twist: f64,
    /// The elbow's bend from straight.
    pub elbow: f64,
    /// The fingers' curl, from 0 for a flat hand to 1 for a fist.
    pub grip: f64,
}

impl Arm {
    pub const RELAXED: Self =
        Self { swing: -3.0, spread: 7.0, twist: 15.0, elbow: 16.0, grip: 0.25 };
}

/// A foot, relative to the ground where the clip began: while `out`, `ahead` and `lift` hold
/// still it is planted, whatever the body does. Equal values on the two sides are mirror images.
#[derive(Clone, Copy, Debug)]
pub struct Foot {
    /// From the centre line to the ankle, were the foot flat.
    pub out: f64,
    /// From the start to the ankle, were the foot flat.
    pub ahead: f64,
    /// The height above the ground.
    pub lift: f64,
    /// Positive rolls onto the ball of the foot, negative back onto the heel.
    pub pitch: f64,
    /// Turning the toes outward.
    pub splay: f64,
}

impl Foot {
    pub const STANDING: Self = Self { out: 0.115, ahead: 0.0, lift: 0.0, pitch: 0.0, splay: 9.0 };
}
