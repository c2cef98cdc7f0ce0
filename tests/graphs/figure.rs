//! A rig whose joints all turn, move and grow, for tests of whole poses.

use fastrand::Rng;
use glam::{DAffine3, DMat4, DQuat, DVec3};
use throng::{Crowd, Palette, Selection, Time};
use throng_bake::model::{Clip, Curve, Joint, Model, MorphSet, Track, Transform};

/// More than one vector holds, on any backend.
pub const JOINTS: usize = 19;
pub const MORPHS: usize = 3;

/// A binary tree of joints called `j0` and so on, and clips of 2 s that move steadily.
pub fn figure(clips: &str) -> Model {
    let mut rng = Rng::with_seed(7);
    let joint = |index: usize| {
        let rest = Transform {
            translation: vector(&mut rng) * 0.3,
            rotation: DQuat::from_scaled_axis(vector(&mut rng) * 2.0),
            scale: 1.0 + vector(&mut rng) * 0.1,
        };
        Joint::new(format!("j{index}"), index.checked_sub(1).map(|before| before / 2), rest)
    };
    let joints = Vec::from_iter((0..JOINTS).map(joint));
    let face = MorphSet::new("face", vec![0.25; MORPHS]);
    let clips = clips.split(' ').map(|name| clip(name, &joints, &mut rng)).collect();
    Model::new(joints, clips).with_morph_sets(vec![face])
}

fn clip(name: &str, joints: &[Joint], rng: &mut Rng) -> Clip {
    let mut clip = Clip::new(name, Time::from_secs(2));
    let ends = [Time::ZERO, clip.length];
    for (index, Joint { rest, .. }) in joints.iter().enumerate().filter(|(at, _)| at % 7 != 6) {
        // Half of the keys are the other quaternion of their rotation.
        let centre = rest.rotation
            * DQuat::from_scaled_axis(vector(rng) * 0.5)
            * rng.choice([-1.0, 1.0]).unwrap();
        let turns = ends.map(|time| (time, centre * DQuat::from_scaled_axis(vector(rng) * 0.15)));
        let places = ends.map(|time| (time, rest.translation + vector(rng) * 0.1));
        let sizes = ends.map(|time| (time, rest.scale + vector(rng) * 0.1));
        clip.tracks.push(Track::Rotation(index, Curve::linear(turns)));
        clip.tracks.push(Track::Translation(index, Curve::linear(places)));
        clip.tracks.extend((index % 2 == 0).then(|| Track::Scale(index, Curve::linear(sizes))));
    }
    for target in 0..MORPHS {
        let curve = Curve::linear(ends.map(|time| (time, rng.f64())));
        clip.tracks.push(Track::MorphWeight { set: 0, target, curve });
    }
    clip
}

fn vector(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

/// A slot's joints in model space, and its morph weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Shown {
    pub joints: Vec<DAffine3>,
    pub morphs: Vec<f64>,
}

impl Shown {
    pub fn of(crowd: &mut Crowd, slot: usize) -> Self {
        let palette = Palette::model_space(crowd.archive());
        let (mut matrices, mut morphs) =
            (palette.buffer(crowd.slot_count()), vec![0.0; crowd.slot_count() * MORPHS]);
        crowd.pose(&palette, &mut matrices).unwrap();
        crowd.morph_weights(Selection::All, &mut morphs).unwrap();
        let affine = |matrix: &[f32; 12]| {
            let mut rows = DMat4::IDENTITY.to_cols_array();
            rows[..matrix.len()].copy_from_slice(&matrix.map(f64::from));
            DAffine3::from_mat4(DMat4::from_cols_array(&rows).transpose())
        };
        Self {
            joints: palette.matrices(&matrices, slot).unwrap().iter().map(affine).collect(),
            morphs: morphs[slot * MORPHS..][..MORPHS].iter().map(|&weight| weight.into()).collect(),
        }
    }

    /// Every number of the joints' matrices.
    pub fn numbers(&self) -> Vec<f64> {
        self.joints.iter().flat_map(DAffine3::to_cols_array).collect()
    }

    /// The most that any number differs by.
    pub fn distance(&self, other: &Self) -> f64 {
        let all = |shown: &Self| [shown.numbers(), shown.morphs.clone()].concat();
        let gaps = std::iter::zip(all(self), all(other)).map(|(a, b)| (a - b).abs());
        gaps.max_by(f64::total_cmp).unwrap()
    }
}
