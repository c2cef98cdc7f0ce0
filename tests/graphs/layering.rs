//! Masked and additive poses, against the same worked out in `f64`.

use glam::{DQuat, DVec4, Quat};
use serde_json::{Value, json};
use throng::{Backend, Crowd, Targets};
use throng_bake::model::{Model, Pose, ValueCurve};

use crate::figure::{JOINTS, Shown, figure};
use crate::shorthand::{constant, document, holding, playing, value_track};
use crate::support::{Actor, TOLERANCE, assert_near, baker, clip, open, secs, source};

const TIME: f64 = 0.7;
/// The morph set's place in a mask, after the joints.
const FACE: usize = JOINTS;

type Mask = [f64; JOINTS + 1];
const ALL: Mask = [1.0; JOINTS + 1];

fn times(mask: Mask, factor: f64) -> Mask {
    mask.map(|weight| weight * factor)
}

fn product(a: Mask, b: Mask) -> Mask {
    std::array::from_fn(|index| a[index] * b[index])
}

fn rest_of(mask: Mask) -> Mask {
    mask.map(|weight| 1.0 - weight)
}

/// A filter, and the weights that it comes to.
fn arm() -> (Value, Mask) {
    let filter = json!({"subtrees": {"j1": 0.5, "j3": 1}, "joints": {"j8": 0.25, "j2": 0.75}, "tracks": ["face"]});
    let mut mask = [0.0; JOINTS + 1];
    [1, 4, 9, 10].into_iter().for_each(|joint| mask[joint] = 0.5);
    [3, 7, 15, 16, 17, 18, FACE].into_iter().for_each(|joint| mask[joint] = 1.0);
    (mask[8], mask[2]) = (0.25, 0.75);
    (filter, mask)
}

fn scattered() -> (Value, Mask) {
    let mut mask = [0.0; JOINTS + 1];
    [0, 3, 4, 5, 6, 8, 17].into_iter().for_each(|joint| mask[joint] = 1.0);
    (json!({"joints": ["j0", "j3", "j4", "j5", "j6", "j8", "j17"]}), mask)
}

/// `aim` adds its difference from a pose of `neutral`. The others add theirs from rest.
fn model() -> Model {
    let mut model = figure("walk run wave aim neutral");
    model.clips[3].links.reference = Some(("neutral".into(), secs(0.5)));
    model
}

fn expected(model: &Model, blended: &[(&str, Mask)], added: &[(&str, Mask)]) -> Shown {
    let find = |name: &str| model.clips.iter().find(|clip| clip.name == name).unwrap();
    let sample = |name: &str| model.sample(find(name), secs(TIME));
    let rest = model.rest_pose();
    let mut pose = rest.clone();
    let mut add_linear_parts = |sample: &Pose, from: &Pose, mask: &Mask| {
        for (index, joint) in pose.joints.iter_mut().enumerate() {
            let (sample, from) = (sample.joints[index], from.joints[index]);
            joint.translation += (sample.translation - from.translation) * mask[index];
            joint.scale += (sample.scale - from.scale) * mask[index];
        }
        for (index, morph) in pose.morph_weights.iter_mut().enumerate() {
            *morph += (sample.morph_weights[index] - from.morph_weights[index]) * mask[FACE];
        }
    };
    let reference = |name: &str| match &find(name).links.reference {
        Some((clip, time)) => model.sample(find(clip), *time),
        None => rest.clone(),
    };
    blended.iter().for_each(|(name, mask)| add_linear_parts(&sample(name), &rest, mask));
    added.iter().for_each(|(name, mask)| add_linear_parts(&sample(name), &reference(name), mask));

    for (index, joint) in pose.joints.iter_mut().enumerate() {
        let turn = |pose: Pose| pose.joints[index].rotation;
        let mut sum = DVec4::ZERO;
        for (name, mask) in blended {
            let turn = DVec4::from(turn(sample(name)));
            sum += turn * mask[index] * if sum.dot(turn) < 0.0 { -1.0 } else { 1.0 };
        }
        joint.rotation = DQuat::from_vec4(sum.normalize());
        for (name, mask) in added {
            let change = turn(reference(name)).inverse() * turn(sample(name));
            let change = if mask[index] < 0.0 { change.conjugate() } else { change };
            joint.rotation *= DQuat::IDENTITY.lerp(change, mask[index].abs());
        }
    }
    Shown { joints: model.model_space(&pose.joints), morphs: pose.morph_weights }
}

/// The `blended` weights must sum to one.
#[track_caller]
fn assert_pose(root: Value, blended: &[(&str, Mask)], added: &[(&str, Mask)]) {
    let model = model();
    let archive = open(baker(&model).graph(source(&document(root))));
    let mut crowd = Crowd::new(&archive.graphs().next().unwrap());
    crowd.spawn_many(3);
    crowd.advance(TIME).unwrap();
    for backend in Backend::supported() {
        crowd.set_backend(backend).unwrap();
        let distance = Shown::of(&mut crowd, 1).distance(&expected(&model, blended, added));
        assert!(distance <= TOLERANCE, "{distance} apart on {backend}");
    }
}

fn over(kind: &str, base: impl Into<Value>, input: impl Into<Value>, amount: f64) -> Value {
    json!({"type": kind, "base": base.into(), "input": input.into(), "amount": amount})
}

fn filtered(mut node: Value, filter: Value) -> Value {
    node["filter"] = filter;
    node
}

#[test]
fn a_mask_weighs_each_joint_by_its_own_entry_or_its_nearest_listed_ancestors() {
    let (filter, mask) = arm();
    let (root, wave) = (filtered(over("blend2", "walk", "wave", 0.8), filter), times(mask, 0.8));
    assert_pose(root, &[("walk", rest_of(wave)), ("wave", wave)], &[]);
}

#[test]
fn stacked_masks_multiply() {
    let ((outer, outer_mask), (inner, inner_mask)) = (arm(), scattered());
    let input = filtered(over("blend2", "run", "wave", 0.5), inner);
    let wave = times(inner_mask, 0.5);
    let blended = [
        ("walk", rest_of(outer_mask)),
        ("run", product(outer_mask, rest_of(wave))),
        ("wave", product(outer_mask, wave)),
    ];
    assert_pose(filtered(over("blend2", "walk", input, 1.0), outer), &blended, &[]);
}

#[test]
fn an_added_clip_applies_its_difference_from_rest_or_from_its_reference() {
    for clip in ["wave", "aim"] {
        assert_pose(over("add2", "walk", clip, 0.6), &[("walk", ALL)], &[(clip, times(ALL, 0.6))]);
    }
}

#[test]
fn a_subtracted_clip_applies_the_inverse() {
    assert_pose(over("sub2", "walk", "aim", 0.6), &[("walk", ALL)], &[("aim", times(ALL, -0.6))]);
    assert_pose(over("sub2", over("add2", "walk", "aim", 1.0), "aim", 1.0), &[("walk", ALL)], &[]);
}

#[test]
fn added_clips_apply_in_tree_order_after_all_the_others() {
    let (filter, mask) = arm();
    let aiming = filtered(over("add2", "walk", over("blend2", "aim", "wave", 0.25), 1.0), filter);
    let root = over("sub2", over("blend2", aiming, "run", 0.5), "neutral", 0.5);
    let added =
        [("aim", times(mask, 0.375)), ("wave", times(mask, 0.125)), ("neutral", times(ALL, -0.5))];
    assert_pose(root, &[("walk", times(ALL, 0.5)), ("run", times(ALL, 0.5))], &added);
}

#[test]
fn a_reference_counts_only_where_its_clip_is_added() {
    let half = times(ALL, 0.5);
    assert_pose(over("blend2", "walk", "aim", 0.5), &[("walk", half), ("aim", half)], &[]);
}

#[test]
fn an_added_value_is_measured_from_its_reference() {
    let mut lean = holding("lean", 7.0);
    lean.links.reference = Some(("upright".into(), secs(0.0)));
    let clips = [holding("walk", 2.0), lean, holding("upright", 3.0)];
    let mut actor = playing(clips, over("add2", "walk", "lean", 0.5)).resting_at(1.0);
    actor.advance(0.1);
    assert_near(actor.value("Box:x"), 4.0);
}

#[test]
fn a_values_rotation_is_added_on_the_right() {
    let turned = |name: &str, turn: DQuat| {
        clip(name, 1.0)
            .with_values(vec![value_track("Door:turn", ValueCurve::Rotation(constant(turn)))])
    };
    let (rest, base) = (DQuat::from_rotation_z(0.4), DQuat::from_rotation_x(1.0));
    for (kind, angle) in [("add2", 0.6), ("sub2", -0.6)] {
        let clips = [turned("base", base), turned("swing", rest * DQuat::from_rotation_y(1.2))];
        let mut actor: Actor = playing(clips, over(kind, "base", "swing", 0.5));
        actor.crowd.bind(&Targets::new().value("Door:turn", rest.as_quat())).unwrap();
        actor.advance(0.1);
        let found: Quat =
            actor.crowd.values(actor.crowd.property("Door:turn").unwrap()).unwrap()[0];
        let apart = found.as_dquat().inverse() * base * DQuat::from_rotation_y(angle);
        assert_near(apart.xyz().length(), 0.0);
    }
}
