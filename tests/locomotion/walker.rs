//! A humanoid whose walk is known exactly.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use throng::{Archive, LoopMode, RootAxes, Time};
use throng_bake::model::{Clip, Curve, Joint, Model, Track, Transform};
use throng_bake::{Baker, Builder};

use crate::support::{open, secs};

const ANKLE: f64 = 0.08;
const HIPS: usize = 1;
/// The left thigh and the right. The shin, the foot and the toes follow each.
const THIGHS: [usize; 2] = [8, 15];

/// A rig with a root bone, whose thighs and shins have these lengths.
pub fn rig([thigh, shin]: [f64; 2]) -> Model {
    let mut joints: Vec<Joint> = Vec::new();
    let mut add = |name: &str, parent: Option<usize>, [x, y, z]: [f64; 3]| {
        joints.push(Joint::new(name, parent, Transform::from_translation(DVec3::new(x, y, z))));
        Some(joints.len() - 1)
    };
    let root = add("root", None, [0.0; 3]);
    let hips = add("Hips", root, [0.0, ANKLE + thigh + shin, 0.0]);
    let chest = add("Spine", hips, [0.0, 0.3, 0.0]);
    let neck = add("Neck", chest, [0.0, 0.25, 0.0]);
    add("Head", neck, [0.0, 0.1, 0.0]);
    for (side, x) in [("Left", 1.0), ("Right", -1.0)] {
        let arm = [
            ("Arm", [0.2 * x, 0.2, 0.0]),
            ("ForeArm", [0.3 * x, 0.0, 0.0]),
            ("Hand", [0.25 * x, 0.0, 0.0]),
        ];
        let leg = [
            ("UpLeg", [0.1 * x, 0.0, 0.0]),
            ("Leg", [0.0, -thigh, 0.0]),
            ("Foot", [0.0, -shin, 0.0]),
            ("ToeBase", [0.0, 0.02 - ANKLE, 0.14]),
        ];
        for (top, limb) in [(chest, &arm[..]), (hips, &leg[..])] {
            limb.iter()
                .fold(top, |parent, (name, offset)| add(&format!("{side}{name}"), parent, *offset));
        }
    }
    Model::new(joints, Vec::new())
}

pub const BONES: [f64; 2] = [0.45, 0.45];

/// A way of walking. The left foot lands at a phase of 0.1, and the right at 0.6.
#[derive(Clone, Copy)]
pub struct Walk {
    pub speed: f64,
    /// The seconds for two steps.
    pub cycle: f64,
    /// The share of those for which a foot is down.
    pub duty: f64,
    pub seconds: f64,
    /// How much of its speed the body travels at: one, or zero in place. Anything else slides.
    pub travel: f64,
}

pub const WALK: Walk = Walk { speed: 1.0, cycle: 1.0, duty: 0.6, seconds: 1.0, travel: 1.0 };
pub const RUN: Walk =
    Walk { speed: 3.0, cycle: 2.0 / 3.0, duty: 0.3, seconds: 2.0 / 3.0, travel: 1.0 };

impl Walk {
    /// A clip of the rig with [`BONES`], keyed at 60 Hz. It loops if it is one cycle. Its hips sway, and
    /// its root stays at rest.
    pub fn clip(self, name: &str) -> Clip {
        let times =
            Vec::from_iter((0..=(self.seconds * 60.0).round() as i64).map(|it| Time::TICK * it));
        let hips = |time: f64| {
            let phase = TAU * time / self.cycle;
            DVec3::new(
                0.0,
                0.86 + 0.01 * (2.0 * phase).cos(),
                self.speed * time + 0.02 * (2.0 * phase).sin(),
            )
        };
        let mut clip = Clip::new(name, times[times.len() - 1]);
        let shown = |time: f64| hips(time) + DVec3::Z * (self.speed * time * (self.travel - 1.0));
        clip.tracks.push(Track::Translation(
            HIPS,
            Curve::linear(times.iter().map(|&it| (it, shown(it.as_secs_f64())))),
        ));
        for (thigh, lands) in THIGHS.into_iter().zip([0.1, 0.6]) {
            let angles = |time: f64| {
                let leg = self.ankle(time, lands) - hips(time);
                let (swing, bend) =
                    ((-leg.z).atan2(-leg.y), (leg.length() / (2.0 * BONES[0])).acos());
                [swing - bend, 2.0 * bend, -swing - bend]
            };
            for bone in 0..3 {
                let keys = times
                    .iter()
                    .map(|&it| (it, DQuat::from_rotation_x(angles(it.as_secs_f64())[bone])));
                clip.tracks.push(Track::Rotation(thigh + bone, Curve::linear(keys)));
            }
        }
        let loops = (self.seconds - self.cycle).abs() < 1e-9;
        clip.with_loop_mode(if loops { LoopMode::Linear } else { LoopMode::None })
    }

    fn ankle(self, time: f64, lands: f64) -> DVec3 {
        let phase = time / self.cycle - lands;
        let swing = ((phase.rem_euclid(1.0) - self.duty) / (1.0 - self.duty)).max(0.0);
        let strides = phase.floor() + lands + self.duty / 2.0 + swing;
        DVec3::new(0.0, ANKLE + 0.15 * (PI * swing).sin(), strides * self.speed * self.cycle)
    }
}

/// The clip as a performer gave it, somewhere on a stage and facing any way.
pub fn captured(mut clip: Clip) -> Clip {
    let (turn, place) = (DQuat::from_rotation_y(2.0), DVec3::new(3.0, 0.0, -4.0));
    if let Track::Translation(_, curve) = &mut clip.tracks[0] {
        curve.keys.iter_mut().for_each(|key| key.1 = place + turn * key.1);
    }
    clip.tracks.push(Track::Rotation(HIPS, Curve::linear([(secs(0.0), turn)])));
    clip.captured = true;
    clip
}

pub fn builder(clips: impl IntoIterator<Item = Clip>) -> Builder {
    Builder::from(rig(BONES).with_clips(clips.into_iter().collect()))
}

pub fn baker(model: &Model) -> Baker<'_> {
    Baker::new(model).root_motion("root", RootAxes::ALL)
}

pub fn bake(builder: Builder) -> Archive {
    open(baker(&builder.build().unwrap()))
}
