//! Where the promise grows, and where 32-bit floats cannot keep it: the bake must say so.

use glam::{DAffine3, DVec3};
use throng::{Backend, Layer, RootAxes};
use throng_bake::model::{Model, Track};
use throng_bake::{Accuracy, Baker, DEFAULT_TOLERANCE, Sampled};

use crate::harness::{bake, crowd_of, measure, sampled};
use crate::limb::{BONE, CLIP, FOOT, HIP, KNEE, bend, limb, linear, morph};

/// Neighbouring floats are 8 mm apart here.
const FAR: f64 = 100_000.003;

fn kick() -> Track {
    Track::Rotation(KNEE, linear([(0, bend(0.0)), (400, bend(50.0)), (1000, bend(-7.0))]))
}

fn walk(from: f64, to: f64) -> Track {
    Track::Translation(HIP, linear([(0, DVec3::X * from), (1000, DVec3::X * to)]))
}

/// The archive does miss the promise, and the bake says so, naming the clip and `part`.
#[track_caller]
fn assert_warns(model: &Model, root_motion: Option<(&str, RootAxes)>, part: &str) -> Vec<Accuracy> {
    let (warnings, accuracies) = measure(model, DEFAULT_TOLERANCE, root_motion);
    assert!(accuracies.iter().all(|accuracy| accuracy.misses().count() > 0), "{accuracies:#?}");
    let [warning] = &warnings[..] else { panic!("one warning was expected: {warnings:?}") };
    assert_eq!(warning.place, format!("clip {CLIP:?}"));
    assert!(warning.cause.contains("32-bit floats") && warning.cause.contains(part), "{warning}");
    accuracies
}

#[test]
fn a_giant_gets_a_larger_tolerance_and_a_notice() {
    let mut model = limb(1000, [kick()]);
    model.joints[HIP].rest.scale = DVec3::splat(300.0 / (2.0 * BONE));
    let (warnings, accuracies) = measure(&model, DEFAULT_TOLERANCE, None);
    assert!(matches!(&warnings[..], [notice] if notice.cause.contains("grows 100.00 times")));
    for accuracy in accuracies {
        assert_eq!(accuracy.at_keys.allowed, 100.0 * DEFAULT_TOLERANCE);
        assert_eq!(accuracy.weights_at_keys.allowed, DEFAULT_TOLERANCE);
        assert_eq!(accuracy.misses().next(), None);
    }
}

#[test]
fn a_walk_across_a_field_needs_no_warning() {
    for root_motion in [None, Some(("hip", RootAxes::ALL))] {
        let model = limb(1000, [kick(), walk(-100.0, 100.0)]);
        let (warnings, accuracies) = measure(&model, DEFAULT_TOLERANCE, root_motion);
        assert_eq!(warnings, []);
        assert_eq!(accuracies.iter().flat_map(Accuracy::misses).next(), None);
    }
}

#[test]
fn far_from_the_origin_the_bake_warns_and_does_its_best() {
    for accuracy in assert_warns(&limb(1000, [kick(), walk(FAR, FAR + 1.0)]), None, "joint") {
        assert!(accuracy.anywhere.error < 4.0 * FAR * f64::from(f32::EPSILON), "{accuracy:?}");
    }
}

#[test]
fn a_clip_near_the_origin_warns_if_it_is_reached_by_way_of_far_numbers() {
    let mut resting_far = limb(1000, [kick(), walk(0.0, 1.0)]);
    resting_far.joints[HIP].rest.translation.x = FAR;
    assert_warns(&resting_far, None, "joint");

    let mut offset_far = limb(1000, [kick()]);
    offset_far.joints[FOOT].offset = DAffine3::from_translation(DVec3::X * FAR);
    offset_far.joints[FOOT].rest.translation.x = 0.1 - FAR;
    assert_warns(&offset_far, None, "foot");
}

#[test]
fn far_root_motion_warns() {
    assert_warns(&limb(1000, [walk(0.0, FAR)]), Some(("hip", RootAxes::ALL)), "root motion");
}

#[test]
fn huge_morph_weights_warn() {
    assert_warns(&limb(1000, [morph(0, linear([(0, 0.0), (1000, FAR)]))]), None, "morph");
    let mut at_rest = limb(1000, []);
    at_rest.morph_sets[0].rest[0] = FAR;
    assert_warns(&at_rest, None, "morph");
}

#[test]
fn scales_that_multiply_past_the_largest_float_warn() {
    let huge = |joint| Track::Scale(joint, linear([(0, DVec3::splat(1e14))]));
    let mut model = limb(1000, [HIP, KNEE, FOOT].map(huge));
    model.joints.iter_mut().for_each(|joint| joint.rest.translation = DVec3::ZERO);
    assert_warns(&model, None, "foot");
}

#[test]
fn a_tolerance_finer_than_floats_warns() {
    let (warnings, _) = measure(&limb(1000, [kick()]), 1e-12, None);
    assert!(matches!(&warnings[..], [warning] if warning.cause.contains("32-bit floats")));
}

#[test]
fn measuring_notices_a_sample_that_is_wrong_or_incomplete() {
    let model = limb(1000, [kick()]);
    let archive = bake(&model);
    let worst_part = |spoil: fn(&mut Sampled)| {
        let accuracy = Accuracy::measure(&Baker::new(&model), |_, time| {
            let layer = Layer::new(archive.clip(CLIP).unwrap()).at(time);
            let mut sample = sampled(&mut crowd_of(&archive, Backend::Portable, &[vec![layer]]));
            spoil(&mut sample);
            Ok::<_, throng_bake::Error>(sample)
        });
        accuracy.unwrap().misses().next().map(|miss| miss.part.clone())
    };
    assert_eq!(worst_part(|_| {}), None);
    assert_eq!(worst_part(|sample| sample.joints[KNEE].translation.x += 3e-4).unwrap(), "knee");
    assert_eq!(worst_part(|sample| sample.joints[HIP].matrix3.x_axis.x = f64::NAN).unwrap(), "hip");
    assert_eq!(worst_part(|sample| sample.joints.truncate(FOOT)).unwrap(), "foot");
    assert_eq!(worst_part(|sample| sample.morph_weights[1] += 3e-4).unwrap(), "calf");
    assert_eq!(worst_part(|sample| sample.morph_weights.clear()).unwrap(), "calf");
}
