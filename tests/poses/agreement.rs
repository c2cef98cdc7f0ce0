//! Every backend against the reference, on random rigs.
//!
//! The bake promises that, for one clip, no point 3 cm from a joint strays by more than the
//! tolerance at a source key, or ten times that between keys. Both lengths grow in proportion with
//! a rig over 3 units across. Every limit here comes from that:
//!
//! - One layer at full weight is held to the promise as it stands.
//! - Morph weights blend linearly, so they are allowed the promise times the sum of the weights.
//! - A blend of joints has no such bound worth testing: errors that cancel along a chain in each
//!   clip need not cancel in a blend. So it is checked in two steps. Each layer, as the archive
//!   stores it, is held to the promise. Then the kernels' blend is compared with the reference's
//!   blend of those same layers. Only rounding separates the two, and the bake warns unless
//!   rounding fits in the tolerance at keys, so that is the limit.

use fastrand::Rng;
use glam::{DAffine3, DMat3, DQuat, DVec3};
use throng::{Archive, Backend, Crowd, Layer, Palette, Time};
use throng_bake::model::{Clip, Model, Pose, Track, Transform};
use throng_bake::{Baker, DEFAULT_TOLERANCE};
use throng_formats::Contents;
use throng_formats::container::{Container, SectionKind};

use crate::harness::{MAX_LAYERS, crowd_of, matrices, morph_weights};
use crate::random::{self, Shape};
use crate::reference;

const AT_KEYS: f64 = DEFAULT_TOLERANCE;
const BETWEEN_KEYS: f64 = 10.0 * AT_KEYS;
const SKIN_DISTANCE: f64 = 0.03;
const ORDINARY_RIG: f64 = 3.0;
/// A cosine nearer zero than this could take either sign, after sums of 16 terms in `f32`.
const AMBIGUOUS: f64 = 2.0 * MAX_LAYERS as f64 * f32::EPSILON as f64;

#[test]
fn rigs_of_every_small_size_agree() {
    // Sizes on either side of each vector width, where lanes are left over.
    for joints in (1..=9).chain([15, 16, 17, 21, 33]) {
        let shape = [Shape::Chain, Shape::Bush, Shape::Forest][joints % 3];
        Trial::new(shape, joints).check_everything();
    }
}

#[test]
fn a_chain_of_a_thousand_joints_agrees() {
    Trial::new(Shape::Chain, 1000).check_everything();
}

#[test]
fn a_bush_of_a_thousand_joints_agrees() {
    Trial::new(Shape::Bush, 1000).check_everything();
}

#[test]
fn a_rig_with_many_roots_agrees() {
    Trial::new(Shape::Forest, 150).check_everything();
}

#[test]
fn rigs_with_nothing_scaled_agree() {
    let shallow = [(Shape::Chain, 1), (Shape::Forest, 6), (Shape::Chain, 32), (Shape::Bush, 53)];
    for (shape, joints) in shallow.into_iter().chain([(Shape::Chain, 1000)]) {
        let trial = Trial::of(shape, joints, random::without_scale);
        // All but the long chain take a path of their own, which scaled rigs never do.
        for (palette, _) in trial.palettes() {
            assert_eq!(format!("{palette:?}").contains("Rigid"), joints < 1000, "{}", trial.name);
        }
        trial.check_everything();
    }
}

#[test]
fn crowds_of_every_size_agree() {
    let mut trial = Trial::new(Shape::Bush, 11);
    for instances in [0, 1, 17, 1001] {
        trial.check_blends(instances);
    }
}

#[test]
fn a_new_instance_is_at_rest_even_in_a_used_slot() {
    let mut trial = Trial::new(Shape::Forest, 20);
    let rest = reference::blend(&trial.model, &[]);
    let layers = random::crowd(&mut trial.rng, &trial.archive, 1, MAX_LAYERS);
    let expected = Expected::new(rest.pose, AT_KEYS, AT_KEYS);
    for backend in Backend::supported() {
        let mut crowd = crowd_of(&trial.archive, backend, &layers);
        let first = crowd.instances().next().unwrap();
        matrices(&mut crowd, &Palette::model_space(&trial.archive));
        crowd.despawn(first).unwrap();
        crowd.spawn_many(2);
        trial.compare(&mut crowd, &[expected.clone(), expected.clone()]);
    }
}

/// One random model, baked.
struct Trial {
    name: String,
    rng: Rng,
    model: Model,
    archive: Archive,
    /// The same keys with every joint a root, so that its poses show local transforms.
    unparented: Archive,
    /// For each joint, from the axes that those are in to the source's.
    outer_axes: Vec<DAffine3>,
    /// How many times the promise's lengths grow for this rig.
    growth: f64,
}

/// What one instance should give.
#[derive(Clone)]
struct Expected {
    pose: Pose,
    joint_limit: f64,
    morph_limit: f64,
    /// The joints at or below a choice of hemisphere that could go either way.
    ambiguous: Vec<bool>,
}

impl Expected {
    fn new(pose: Pose, joint_limit: f64, morph_limit: f64) -> Self {
        Self { ambiguous: vec![false; pose.joints.len()], pose, joint_limit, morph_limit }
    }
}

impl Trial {
    fn new(shape: Shape, joints: usize) -> Self {
        Self::of(shape, joints, |model| model)
    }

    fn of(shape: Shape, joints: usize, edit: fn(Model) -> Model) -> Self {
        let name = format!("{shape:?} of {joints}");
        let mut rng = Rng::with_seed(3 * joints as u64 + shape as u64);
        let model = edit(random::model(&mut rng, shape, joints));
        let growth = (width_at_rest(&model) / ORDINARY_RIG).max(1.0);
        let baked = Baker::new(&model).bake().unwrap();
        // A wide rig does not grow if only a few outlying joints make it so.
        let is_notice = |cause: &str| growth > 1.0 && cause.contains("the tolerance grows");
        assert!(
            baked.warnings.iter().all(|it| is_notice(&it.cause)),
            "{name}: {:#?}",
            baked.warnings
        );
        let archive = Archive::from_bytes(&baked.bytes).unwrap();
        let (unparented, outer_axes) = unparented(&baked.bytes, &model);
        Self { name, rng, model, archive, unparented, outer_axes, growth }
    }

    fn check_everything(mut self) {
        self.check_single_layers();
        self.check_blends(17);
    }

    fn check_single_layers(&mut self) {
        let (mut instances, mut expected) = (Vec::new(), Vec::new());
        for clip in &self.model.clips {
            let keys = key_times(clip);
            let just_before = keys[1..].iter().map(|&key| key - Time::from_units(1));
            let anywhere = (0..8).map(|_| Time::from_units(self.rng.i64(0..clip.length.units())));
            let between = just_before.chain(anywhere).map(|time| (time, BETWEEN_KEYS));
            for (time, limit) in keys.iter().map(|&time| (time, AT_KEYS)).chain(between) {
                instances.push(vec![Layer::new(self.archive.clip(&clip.name).unwrap()).at(time)]);
                let pose = reference::sample(&self.model, clip, time);
                expected.push(Expected::new(pose, limit, limit));
            }
        }
        for backend in Backend::supported() {
            self.compare(&mut crowd_of(&self.archive, backend, &instances), &expected);
        }
    }

    fn check_blends(&mut self, instances: usize) {
        let instances = random::crowd(&mut self.rng, &self.archive, instances, MAX_LAYERS);
        let expected: Vec<_> = instances.iter().map(|layers| self.expected_blend(layers)).collect();
        let skipped = expected.iter().flat_map(|blend| &blend.ambiguous).filter(|&&skip| skip);
        let (skipped, all) = (skipped.count(), instances.len() * self.model.joints.len());
        assert!(skipped <= all / 100, "{}: {skipped} of {all} joints were skipped", self.name);
        for backend in Backend::supported() {
            self.compare(&mut crowd_of(&self.archive, backend, &instances), &expected);
        }
    }

    fn expected_blend(&self, layers: &[Layer]) -> Expected {
        let stored = layers.iter().map(|layer| (self.as_stored(layer), f64::from(layer.weight)));
        let stored: Vec<_> = stored.collect();
        let total_weight: f64 = stored.iter().map(|(_, weight)| weight).sum();
        let blend = reference::blend(&self.model, &stored);

        // However light the layers are, adding them to rest rounds once.
        let morph_limit = BETWEEN_KEYS * total_weight + f64::from(f32::EPSILON);
        let mut expected = Expected::new(blend.pose, AT_KEYS, morph_limit);
        for (index, joint) in self.model.joints.iter().enumerate() {
            expected.ambiguous[index] = blend.clarity[index] < AMBIGUOUS
                || joint.parent.is_some_and(|parent| expected.ambiguous[parent]);
        }
        expected
    }

    /// The reference's sample of a layer, with its joints replaced by those that the archive
    /// stores, once they are seen to keep the promise.
    fn as_stored(&self, layer: &Layer) -> Pose {
        let clip = &self.model.clips[layer.clip.index()];
        let source = reference::sample(&self.model, clip, layer.time);
        let alone = Layer::new(self.unparented.clip(&clip.name).unwrap()).at(layer.time);
        let mut crowd = crowd_of(&self.unparented, Backend::Portable, &[vec![alone]]);
        let locals = matrices(&mut crowd, &Palette::model_space(&self.unparented)).remove(0);
        let joints = locals
            .iter()
            .zip(&self.outer_axes)
            .map(|(local, outer)| outer * local)
            .zip(&source.joints);
        let joints = joints.map(|(local, source)| {
            let stored = decompose(&local, source.scale.signum());
            // A scale of one is not stored. Reading it back would only add rounding to every link.
            if source.scale == DVec3::ONE {
                Transform { scale: DVec3::ONE, ..stored }
            } else {
                stored
            }
        });
        let mut stored = source.clone();
        stored.joints = joints.collect();

        let [wanted, got] =
            [&source, &stored].map(|pose| reference::model_space(&self.model, pose));
        for (joint, (wanted, got)) in wanted.iter().zip(&got).enumerate() {
            let error = self.skin_error(wanted, DAffine3::IDENTITY, got);
            assert!(error <= BETWEEN_KEYS, "{}, {layer:?}: joint {joint}: {error}", self.name);
        }
        stored
    }

    /// Compares all that a crowd can write: model space, each skin and the morph weights.
    fn compare(&self, crowd: &mut Crowd, expected: &[Expected]) {
        assert_eq!(crowd.slot_count(), expected.len());
        let place = format!("{} on {}", self.name, crowd.backend());
        for (palette, entries) in self.palettes() {
            assert_eq!(palette.len(), entries.len());
            for (slot, (got, expected)) in
                matrices(crowd, &palette).iter().zip(expected).enumerate()
            {
                let wanted = reference::palette(&self.model, &expected.pose, &entries);
                for ((wanted, got), &(joint, inverse_bind)) in wanted.iter().zip(got).zip(&entries)
                {
                    let error = self.skin_error(wanted, inverse_bind, got);
                    assert!(
                        error <= expected.joint_limit || expected.ambiguous[joint],
                        "{place}, slot {slot}: joint {joint} is off by {error}"
                    );
                }
            }
        }
        for (slot, (got, expected)) in morph_weights(crowd).iter().zip(expected).enumerate() {
            let wanted = &expected.pose.morph_weights;
            let close = |(a, b): (&f64, &f64)| (a - b).abs() <= expected.morph_limit;
            assert!(
                got.len() == wanted.len() && got.iter().zip(wanted).all(close),
                "{place}, slot {slot}: morph weights {got:?} should be {wanted:?}"
            );
        }
    }

    /// Each palette, and the joints and inverse binds that the source says it has.
    fn palettes(&self) -> Vec<(Palette, Vec<(usize, DAffine3)>)> {
        let unbound = (0..self.model.joints.len()).map(|joint| (joint, DAffine3::IDENTITY));
        let skins = self.model.skins.iter().enumerate().map(|(index, skin)| {
            let entries = skin.joints.iter().copied().zip(skin.inverse_binds.iter().copied());
            (Palette::skin(&self.archive, index).unwrap(), entries.collect())
        });
        skins.chain([(Palette::model_space(&self.archive), unbound.collect())]).collect()
    }

    /// How far `got` moves six vertices that `wanted` puts around their joint, as it would be on a
    /// rig of ordinary size.
    fn skin_error(&self, wanted: &DAffine3, inverse_bind: DAffine3, got: &DAffine3) -> f64 {
        if !got.is_finite() {
            return f64::INFINITY;
        }
        let joint = (*wanted * inverse_bind.inverse()).translation;
        let moved = *got * wanted.inverse();
        let directions = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let points = directions.map(|direction| joint + direction * SKIN_DISTANCE * self.growth);
        let distances = points.map(|point| moved.transform_point3(point).distance(point));
        distances.max_by(f64::total_cmp).unwrap().abs() / self.growth
    }
}

fn width_at_rest(model: &Model) -> f64 {
    let rest = reference::model_space(model, &reference::rest(model));
    let low = rest.iter().map(|joint| joint.translation).fold(DVec3::INFINITY, DVec3::min);
    rest.iter().map(|joint| (joint.translation - low).max_element()).fold(0.0, f64::max)
}

/// The ends of a clip, and the keys of its rotations between them.
fn key_times(clip: &Clip) -> Vec<Time> {
    let mut times = vec![Time::ZERO, clip.length];
    for track in &clip.tracks {
        if let Track::Rotation(_, curve) = track {
            times.extend(curve.keys.iter().map(|key| key.0.clamp(Time::ZERO, clip.length)));
        }
    }
    times.sort();
    times.dedup();
    times
}

fn unparented(bytes: &[u8], model: &Model) -> (Archive, Vec<DAffine3>) {
    let container = Container::read(bytes).unwrap();
    let mut contents = Contents::read(&container).unwrap();
    let mut outer_axes = Vec::new();
    for (joint, source) in contents.skeleton.joints.iter_mut().zip(&model.joints) {
        let stored = DQuat::from_array(joint.rotation.map(f64::from));
        let outer = source.rest.rotation * DQuat::from_array(joint.turn) * stored.conjugate();
        outer_axes.push(DAffine3::from_quat(outer.normalize()));
        (joint.parent, joint.offset) = (None, None);
    }
    let keys = container.checked(SectionKind::KEYS).unwrap();
    (Archive::from_bytes(&contents.write(None, keys).unwrap()).unwrap(), outer_axes)
}

/// A matrix does not say which of its axes are mirrored, so `signs` must.
fn decompose(local: &DAffine3, signs: DVec3) -> Transform {
    let scale = DVec3::from([0, 1, 2].map(|axis| local.matrix3.col(axis).length())) * signs;
    let rotation = DQuat::from_mat3(&(local.matrix3 * DMat3::from_diagonal(scale.recip())));
    Transform { translation: local.translation, rotation: rotation.normalize(), scale }
}
