//! Seeded rigs, clips and layers.

use std::f64::consts::PI;

use fastrand::Rng;
use glam::{Affine3A, DAffine3, DQuat, DVec3};
use throng::{Archive, Layer, Time};
use throng_bake::model::{
    Clip, Curve, Interpolation, Joint, Keyable, Model, MorphSet, Skin, Tangents, Track, Transform,
};

use crate::reference;

const CLIPS: usize = 3;
/// Uneven scales multiply down a chain, and more than this many would flatten it.
const MAX_STRETCHES: usize = 3;

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Chain,
    /// Each joint hangs from any earlier one.
    Bush,
    /// Several roots, with limbs that fork now and then.
    Forest,
}

/// A rig with two skins and some morph targets, and clips in order of name.
pub fn model(rng: &mut Rng, shape: Shape, joints: usize) -> Model {
    let (joints, traits) = rig(rng, shape, joints);
    let morph_sets = ["face", "hands"]
        .map(|name| MorphSet::new(name, (0..rng.usize(1..20)).map(|_| rng.f64()).collect()));
    let mut model = Model::new(joints, vec![]).with_morph_sets(morph_sets.into());
    let all = model.joints.len();
    model.skins = vec![skin(rng, &model, "all", all), skin(rng, &model, "some", all.div_ceil(3))];
    model.clips = (0..CLIPS).map(|index| clip(rng, &model, &traits, index)).collect();
    model
}

/// So many layers, whose weights add up to `total`. Now and then one has no weight.
pub fn layers(rng: &mut Rng, archive: &Archive, count: usize, total: f32) -> Vec<Layer> {
    let shares: Vec<f32> = (0..count)
        .map(|index| if index + 1 < count && rng.u8(..8) == 0 { 0.0 } else { 0.05 + rng.f32() })
        .collect();
    let sum: f32 = shares.iter().sum();
    let clips: Vec<_> = archive.clips().collect();
    let layer = |share: f32| {
        let clip = clips[rng.usize(..clips.len())];
        let time = Time::from_units(rng.i64(0..=clip.length.units()));
        Layer::new(clip.id).at(time).with_weight(share / sum * total)
    };
    shares.into_iter().map(layer).collect()
}

/// The layers of a crowd: from one to `most` each, with weights that add up to less than one, to
/// one and to more.
pub fn crowd(rng: &mut Rng, archive: &Archive, instances: usize, most: usize) -> Vec<Vec<Layer>> {
    let instance = |index: usize| {
        let total = [rng.f32(), 1.0, 1.0 + 1.5 * rng.f32()][rng.usize(..3)];
        layers(rng, archive, most - index % most, total)
    };
    (0..instances).map(instance).collect()
}

/// What keeps a joint's clips in proportion to the rig.
#[derive(Clone, Copy)]
struct Traits {
    /// About the length of its bone, in its parent's space.
    bone: f64,
    /// About its scale in model space.
    size: f64,
    /// How many joints from the root to this one may scale unevenly.
    stretches: usize,
    stretchy: bool,
    animated: bool,
}

fn rig(rng: &mut Rng, shape: Shape, count: usize) -> (Vec<Joint>, Vec<Traits>) {
    let (mut joints, mut traits) = (Vec::new(), Vec::<Traits>::new());
    for index in 0..count {
        let parent = match shape {
            _ if index == 0 => None,
            Shape::Chain => Some(index - 1),
            Shape::Bush => Some(rng.usize(..index)),
            Shape::Forest if index == 1 || rng.u8(..12) == 0 => None,
            Shape::Forest => Some(index - rng.usize(1..=index.min(3))),
        };
        let (inherited_size, stretches) =
            parent.map_or((1.0, 0), |parent| (traits[parent].size, traits[parent].stretches));
        let size = if rng.u8(..5) == 0 { 100_f64.powf(signed(rng)) } else { inherited_size };
        let stretchy = stretches < MAX_STRETCHES && rng.u8(..3) == 0;
        let bone = 0.2 / inherited_size;

        let stretch = if stretchy { 1.0 + vector(rng) * 0.4 } else { DVec3::ONE };
        let mirror = if rng.u8(..6) == 0 { vector(rng).signum() } else { DVec3::ONE };
        let rest = Transform {
            translation: vector(rng) * bone,
            rotation: rotation(rng),
            scale: stretch * mirror * (size / inherited_size),
        };
        let mut joint = Joint::new(format!("joint {index}"), parent, rest);
        if rng.u8(..5) == 0 {
            joint.offset = DAffine3::from_rotation_translation(rotation(rng), vector(rng) * bone);
            joint.offset.matrix3.x_axis *= if stretchy { 1.3 } else { 1.0 };
        }
        joints.push(joint);
        let (stretches, animated) = (stretches + usize::from(stretchy), index % 5 != 3);
        traits.push(Traits { bone, size, stretches, stretchy, animated });
    }
    (joints, traits)
}

/// So many of the joints in any order, bound a little way from rest.
fn skin(rng: &mut Rng, model: &Model, name: &str, count: usize) -> Skin {
    let rest = reference::model_space(model, &reference::rest(model));
    let mut joints: Vec<usize> = (0..model.joints.len()).collect();
    rng.shuffle(&mut joints);
    joints.truncate(count);
    let inverse_binds = joints.iter().map(|&joint| {
        rest[joint].inverse() * DAffine3::from_rotation_translation(rotation(rng), vector(rng))
    });
    Skin::new(name, joints.clone(), inverse_binds.collect())
}

fn clip(rng: &mut Rng, model: &Model, traits: &[Traits], index: usize) -> Clip {
    let mut clip = Clip::new(format!("clip {index}"), Time::from_millis(rng.i64(3..12) * 100));
    // The first clip is sampled like an exporter's, which is stored without a table of times.
    let regular = index == 0;
    let times = key_times(rng, clip.length, regular);
    // Large rigs move gently, or following their curves would take thousands of frames.
    let swing = (3.0 / traits.len() as f64).min(1.0) * if regular { 0.25 } else { 1.0 };
    let curves = Curves { times, regular };

    for (joint, traits) in traits.iter().enumerate().filter(|(_, traits)| traits.animated) {
        let rest = model.joints[joint].rest;
        if rng.u8(..5) != 0 {
            let centre = rotation(rng);
            let turn = |rng: &mut Rng| centre * DQuat::from_scaled_axis(vector(rng) * swing * 1.5);
            clip.tracks.push(Track::Rotation(joint, with_any_signs(curves.any(rng, turn), rng)));
        }
        if rng.u8(..3) == 0 {
            let centre = vector(rng);
            let place = |rng: &mut Rng| (centre + vector(rng) * swing) * traits.bone;
            clip.tracks.push(Track::Translation(joint, curves.any(rng, place)));
        }
        if traits.stretchy && rng.bool() {
            let scale = |rng: &mut Rng| rest.scale * (1.0 + vector(rng) * 0.15);
            clip.tracks.push(Track::Scale(joint, curves.any(rng, scale)));
        }
    }
    for (set, targets) in model.morph_sets.iter().enumerate() {
        for target in 0..targets.rest.len() {
            if rng.bool() {
                let centre = signed(rng);
                let curve = curves.any(rng, |rng| centre + signed(rng) * swing);
                clip.tracks.push(Track::MorphWeight { set, target, curve });
            }
        }
    }
    clip
}

/// Irregular keys may start late and end early, or run past either end.
fn key_times(rng: &mut Rng, length: Time, regular: bool) -> Vec<Time> {
    let gap = length.units() / 5;
    let jitter = if regular { 0 } else { gap * 2 / 5 };
    (0..=5).map(|key| Time::from_units(key * gap + rng.i64(-jitter..=jitter))).collect()
}

/// Makes the curves of one clip.
struct Curves {
    /// Each curve has keys at some of these.
    times: Vec<Time>,
    /// Whether all are linear.
    regular: bool,
}

impl Curves {
    fn any<T: Keyable>(&self, rng: &mut Rng, value: impl Fn(&mut Rng) -> T) -> Curve<T> {
        let mut times = self.times.clone();
        rng.shuffle(&mut times);
        times.truncate(rng.usize(1..=times.len()));
        times.sort();
        let keys: Vec<_> = times.into_iter().map(|time| (time, value(rng))).collect();
        let slope = |rng: &mut Rng| value(rng) + value(rng) * -1.0;
        let interpolation = match rng.u8(..3) {
            0 if !self.regular => Interpolation::Step,
            1 if !self.regular => {
                let tangents = |_| Tangents { incoming: slope(rng), outgoing: slope(rng) };
                Interpolation::Spline(keys.iter().map(tangents).collect())
            }
            _ => Interpolation::Linear,
        };
        Curve::new(keys, interpolation)
    }
}

/// Only a spline cares which of its two quaternions a key is given as.
fn with_any_signs(mut curve: Curve<DQuat>, rng: &mut Rng) -> Curve<DQuat> {
    if !matches!(curve.interpolation, Interpolation::Spline(_)) {
        curve.keys.iter_mut().for_each(|key| key.1 *= signed(rng).signum());
    }
    curve
}

fn signed(rng: &mut Rng) -> f64 {
    rng.f64() * 2.0 - 1.0
}

pub fn vector(rng: &mut Rng) -> DVec3 {
    DVec3::new(signed(rng), signed(rng), signed(rng))
}

fn rotation(rng: &mut Rng) -> DQuat {
    DQuat::from_axis_angle(vector(rng).normalize(), signed(rng) * 2.0 * PI)
}

/// A place in the world, with uneven scale.
pub fn transform(rng: &mut Rng) -> Affine3A {
    DAffine3::from_scale_rotation_translation(1.5 + vector(rng), rotation(rng), vector(rng) * 50.0)
        .as_affine3a()
}

/// The same model with every scale, shear and mirror taken out.
pub fn without_scale(mut model: Model) -> Model {
    let rigid = |matrix: &mut DAffine3| {
        let x = matrix.matrix3.x_axis.normalize();
        let z = x.cross(matrix.matrix3.y_axis).normalize();
        matrix.matrix3 = glam::DMat3::from_cols(x, z.cross(x), z);
        matrix.translation = matrix.translation.clamp_length_max(1.0);
    };
    for joint in &mut model.joints {
        joint.rest.scale = DVec3::ONE;
        rigid(&mut joint.offset);
    }
    model.skins.iter_mut().flat_map(|skin| &mut skin.inverse_binds).for_each(rigid);
    for clip in &mut model.clips {
        clip.tracks.retain(|track| !matches!(track, Track::Scale(..)));
    }
    model
}
