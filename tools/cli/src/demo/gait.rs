//! Walking and running: one model of a stride, with two sets of numbers.
//!
//! A limb's phase runs from 0, when the heel on its side strikes the ground, to 1, when it strikes
//! again. The trunk keeps the left side's phase.

use glam::dvec3;
use throng_bake::LoopMode;
use throng_bake::model::{Clip, Event, Marker, Model};

use super::controls::{Arm, Controls, Facing, Foot};
use super::recording::{FRAME, FRAMES_PER_SECOND, record};
use super::shapes::{Keys, spline, wave};

/// How far through the clip the left and right heels strike. All gaits agree, so that they blend
/// in step, and they begin with the feet passing, which is nearest to standing.
const STRIKES: [f64; 2] = [0.25, 0.75];

/// A way of travelling, in metres and degrees.
pub struct Gait {
    name: &'static str,
    /// The frames in a stride of two steps. A multiple of four, so that the strikes fall on keys.
    frames: i64,
    /// The distance covered in a second.
    speed: f64,
    step_volume: f32,

    /// From the centre line to each footprint.
    track: f64,
    /// From the root to the footprint as the heel strikes.
    reach: f64,
    /// The share of the way to the next footprint, by phase.
    foot_advance: &'static Keys,
    foot_lift: &'static Keys,
    foot_pitch: &'static Keys,

    /// The hips' height from rest, twice a stride.
    bob: Swing,
    sway: Swing,
    hips_yaw: Swing,
    hips_roll: Swing,
    chest_yaw: Swing,
    lean: f64,

    arm_swing: Swing,
    /// The elbow's bend, which peaks after the swing does so that the forearm follows through.
    elbow: Swing,
    /// The arm's controls that do not swing.
    arm: Arm,
}

/// A value that goes `by` either side of `mean`, and is highest at the phase `peak`.
struct Swing {
    mean: f64,
    by: f64,
    peak: f64,
}

impl Swing {
    fn at(&self, phase: f64) -> f64 {
        self.mean + self.by * wave(phase, self.peak)
    }
}

/// The body vaults over a nearly straight leg, and is lowest while both feet are down.
pub const WALK: Gait = Gait {
    name: "Walk",
    frames: 32,
    speed: 1.3,
    step_volume: 0.6,

    track: 0.065,
    reach: 0.305,
    foot_advance: &[(0.6, 0.0), (0.7, 0.17), (0.8, 0.5), (0.9, 0.87), (1.0, 1.0)],
    foot_lift: &[
        (0.595, 0.0),
        (0.625, 0.017),
        (0.7, 0.053),
        (0.86, 0.021),
        (0.96, 0.018),
        (1.0, 0.0),
    ],
    foot_pitch: &[
        (0.0, -18.0),
        (0.125, 0.0),
        (0.28, 0.0),
        (0.4, 4.0),
        (0.5, 18.0),
        (0.66, 70.0),
        (0.84, 13.0),
        (1.0, -18.0),
    ],

    bob: Swing { mean: -0.029, by: 0.015, peak: 0.545 },
    sway: Swing { mean: 0.0, by: 0.02, peak: 0.29 },
    hips_yaw: Swing { mean: 0.0, by: 6.0, peak: 0.5 },
    hips_roll: Swing { mean: 0.0, by: 3.0, peak: 0.16 },
    chest_yaw: Swing { mean: 0.0, by: 4.5, peak: 0.0 },
    lean: 3.0,

    arm_swing: Swing { mean: -3.0, by: 18.0, peak: 0.51 },
    elbow: Swing { mean: 22.0, by: 11.0, peak: 0.58 },
    arm: Arm::RELAXED,
};

/// The body sinks into a bent leg as into a spring, and is highest while both feet are up.
pub const RUN: Gait = Gait {
    name: "Run",
    frames: 20,
    speed: 4.0,
    step_volume: 1.0,

    track: 0.045,
    reach: 0.24,
    foot_advance: &[
        (0.3, 0.0),
        (0.4, 0.035),
        (0.55, 0.21),
        (0.7, 0.53),
        (0.85, 0.845),
        (0.95, 0.985),
        (1.0, 1.0),
    ],
    foot_lift: &[(0.3, 0.0), (0.35, 0.055), (0.55, 0.31), (0.75, 0.14), (0.95, 0.045), (1.0, 0.0)],
    foot_pitch: &[
        (0.0, -10.0),
        (0.05, 0.0),
        (0.1, 0.0),
        (0.2, 10.0),
        (0.3, 53.0),
        (0.52, 108.0),
        (0.75, 30.0),
        (0.9, -2.0),
        (1.0, -10.0),
    ],

    bob: Swing { mean: -0.062, by: 0.027, peak: 0.81 },
    sway: Swing { mean: 0.0, by: 0.01, peak: 0.15 },
    hips_yaw: Swing { mean: 0.0, by: 7.0, peak: 0.38 },
    hips_roll: Swing { mean: 0.0, by: 4.0, peak: 0.12 },
    chest_yaw: Swing { mean: 0.0, by: 12.0, peak: 0.87 },
    lean: 10.0,

    arm_swing: Swing { mean: -12.0, by: 36.0, peak: 0.37 },
    elbow: Swing { mean: 98.0, by: 15.0, peak: 0.44 },
    arm: Arm { spread: 13.0, twist: 20.0, grip: 0.8, ..Arm::RELAXED },
};

impl Gait {
    /// One stride, with its footsteps. They belong to the clip rather than to the graph's state
    /// so that they fade with its weight, and a standing character makes none.
    pub fn clip(&self, rig: &Model) -> Clip {
        self.varied(rig, "", |progress| self.controls(progress))
    }

    /// The stride played in reverse. Its feet come down where they left the ground.
    pub fn backwards(&self, rig: &Model) -> Clip {
        // Each foot's lift-off is then where its heel strike was.
        let start = STRIKES[0] + STRIKES[0] + self.foot_lift[0].0;
        self.varied(rig, "Back", |progress| {
            let mut controls = self.controls(start - progress);
            controls.travel -= start * self.stride();
            controls.feet.iter_mut().for_each(|foot| foot.ahead -= start * self.stride());
            controls
        })
    }

    /// A stride with other `controls` for each part of the way through it.
    pub fn varied(&self, rig: &Model, suffix: &str, controls: impl Fn(f64) -> Controls) -> Clip {
        let (frames, name) = (self.frames as f64, format!("{}{suffix}", self.name));
        let strikes = STRIKES.map(|strike| FRAME * (strike * frames) as i64);
        let markers = strikes.into_iter().zip(["left", "right"]);
        let footsteps = strikes.into_iter().flat_map(|time| {
            [Event::method(time, "footstep"), Event::audio(time, "step", self.step_volume)]
        });
        record(rig, &name, self.frames, |frame| controls(frame / frames))
            .with_loop_mode(LoopMode::Linear)
            .with_events(footsteps.collect())
            .with_markers(markers.map(|(time, name)| Marker::new(time, name)).collect())
    }

    fn stride(&self) -> f64 {
        self.speed * self.frames as f64 / FRAMES_PER_SECOND
    }

    pub fn controls(&self, progress: f64) -> Controls {
        let phase = progress - STRIKES[0];
        let (roll, yaw) = (self.hips_roll.at(phase), self.chest_yaw.at(phase));
        // The back gives a little each time a leg takes the weight.
        let nod = 0.1 * self.lean * wave(2.0 * phase, self.bob.peak + 0.6);
        Controls {
            travel: progress * self.stride(),
            shift: dvec3(self.sway.at(phase), self.bob.at(2.0 * phase), 0.0),
            hips: Facing { pitch: self.lean, yaw: self.hips_yaw.at(phase), roll },
            chest: Facing { pitch: self.lean + nod, yaw, roll: -0.4 * roll },
            head: Facing { pitch: 0.4 * self.lean, yaw: 0.15 * yaw, roll: 0.0 },
            arms: STRIKES.map(|strike| self.arm(progress - strike)),
            feet: STRIKES.map(|strike| self.foot(progress, strike)),
        }
    }

    fn arm(&self, phase: f64) -> Arm {
        Arm { swing: self.arm_swing.at(phase), elbow: self.elbow.at(phase), ..self.arm }
    }

    fn foot(&self, progress: f64, strike: f64) -> Foot {
        let phase = (progress - strike).rem_euclid(1.0);
        let last_strike = progress - phase;
        Foot {
            out: self.track,
            ahead: self.reach + self.stride() * (last_strike + spline(phase, self.foot_advance)),
            lift: spline(phase, self.foot_lift),
            pitch: spline(phase, self.foot_pitch),
            splay: 5.0,
        }
    }
}
