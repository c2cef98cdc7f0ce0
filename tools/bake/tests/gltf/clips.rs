//! Channels, interpolation and time.

use glam::{DQuat, DVec3};
use serde_json::json;
use throng_bake::Time;
use throng_bake::model::{Curve, Track};

use crate::fixture::{Gltf, assert_near, messages, pose_at};

fn one_channel(path: &str, interpolation: &str, times: &[f32], values: &[f32]) -> Gltf {
    let mut file = Gltf::new(json!([{}]));
    file.clip("clip").channel(0, path, times, values)["interpolation"] = interpolation.into();
    file
}

fn along_x(interpolation: &str, times: &[f32], xs: &[f32]) -> Gltf {
    let values: Vec<f32> = xs.iter().flat_map(|&x| [x, 0., 0.]).collect();
    one_channel("translation", interpolation, times, &values)
}

fn x_at<const N: usize>(file: &Gltf, times: [f64; N]) -> [f64; N] {
    let model = file.import().model;
    times.map(|time| pose_at(&model, time).joints[0].translation.x)
}

#[test]
fn linear_is_the_default() {
    assert_near(pose_at(&Gltf::slide().model(), 0.5).joints[0].translation, [1., 2., 3.]);
}

#[test]
fn step_holds_each_key_until_the_next() {
    assert_eq!(x_at(&along_x("STEP", &[0., 1.], &[3., 7.]), [0., 0.99, 1.]), [3., 3., 7.]);
}

#[test]
fn cubic_tangents_are_scaled_by_the_gap_between_keys() {
    assert_eq!(x_at(&along_x("CUBICSPLINE", &[0., 2.], &[9., 0., 3., 0., 2., 9.]), [1.]), [1.75]);
    assert_eq!(x_at(&along_x("CUBICSPLINE", &[0., 2.], &[9., 0., 4., 0., 10., 9.]), [1.]), [6.]);
    assert_eq!(x_at(&along_x("CUBICSPLINE", &[0., 2.], &[9., 0., 0., 4., 10., 9.]), [1.]), [4.]);
}

#[test]
fn cubic_rotations_are_normalised_but_never_flipped() {
    let (flat, start, end) = ([0.; 4], [0., 0., 0., 1.], [0., 0.8, 0., -0.6]);
    let values = [flat, start, flat, flat, end, flat].concat();
    let model = one_channel("rotation", "CUBICSPLINE", &[0., 1.], &values).model();
    let expected = DQuat::from_xyzw(0., 0.4, 0., 0.2).normalize();
    assert!(pose_at(&model, 0.5).joints[0].rotation.abs_diff_eq(expected, 1e-6));
}

#[test]
fn step_and_linear_rotation_keys_are_normalised() {
    let keys = [(Time::ZERO, DQuat::from_xyzw(0., 1., 0., 0.))];
    for (interpolation, curve) in [("STEP", Curve::step(keys)), ("LINEAR", Curve::linear(keys))] {
        let model = one_channel("rotation", interpolation, &[0.], &[0., 2., 0., 0.]).model();
        assert_eq!(model.clips[0].tracks, [Track::Rotation(0, curve.without_wrap())]);
    }
}

#[test]
fn single_keys_apply_at_every_time() {
    let mut file = along_x("LINEAR", &[1.], &[5.]);
    file.channel(0, "rotation", &[1.], &[1., 0., 0., 0.]);
    for time in [0., 1., 2.] {
        let joint = pose_at(&file.model(), time).joints[0];
        assert_eq!(joint.translation, DVec3::X * 5.);
        assert_eq!(joint.rotation, DQuat::from_xyzw(1., 0., 0., 0.));
    }
}

#[test]
fn a_clip_runs_from_zero_to_its_last_key_on_exact_frames() {
    let mut file = along_x("LINEAR", &[2., 8.1], &[1., 2.]);
    file.channel(0, "scale", &[3.], &[1., 1., 1.]);
    assert_eq!(file.model().clips[0].length, Time::from_millis(8100));
    assert_eq!(x_at(&file, [0., 2., 8.1]), [1., 1., 2.]);
}

#[test]
fn equal_times_make_a_jump() {
    let file = along_x("LINEAR", &[0., 1., 1., 2.], &[0., 2., 10., 12.]);
    assert_eq!(x_at(&file, [0.5, 1., 1.5]), [1., 10., 11.]);
}

#[test]
fn negative_times_shape_the_start_with_a_warning() {
    let file = along_x("LINEAR", &[-1., 1.], &[0., 4.]);
    assert_eq!(x_at(&file, [0.]), [2.]);
    assert_eq!(
        messages(&file.import().warnings, "model"),
        ["animations[0]: has keys from -1 s, but the clip plays from 0 s"]
    );
    assert_eq!(along_x("STEP", &[-1.], &[0.]).import().model.clips[0].length, Time::ZERO);
}

#[test]
fn morph_weights_are_split_by_target() {
    let linear = vec![0., 1., 1., 0.5];
    // At each key come both in-tangents, both values, then both out-tangents.
    let cubic = vec![9., 9., 0., 1., 2., 0., 0., 4., 1., 0.5, 9., 9.];
    for (interpolation, values, expected) in
        [("LINEAR", linear, [0., 0.5, 0.75]), ("CUBICSPLINE", cubic, [0., 0.75, 0.25])]
    {
        let mut file = Gltf::new(json!([{}, {}]));
        let sampler =
            file.morph(0, 1).morph(1, 2).clip("talk").channel(1, "weights", &[0., 1.], &values);
        sampler["interpolation"] = interpolation.into();
        assert_eq!(pose_at(&file.model(), 0.5).morph_weights, expected);
    }
}

#[test]
fn a_channel_without_a_node_is_ignored() {
    let mut file = Gltf::slide();
    file.channel(0, "scale", &[5.], &[2., 2., 2.]);
    let file = file.with("/animations/0/channels/1/target", json!({"path": "scale"}));
    assert_eq!(file.model(), Gltf::slide().model());
}

#[test]
fn channels_that_cannot_be_represented_are_skipped_but_keep_their_length() {
    for (target, reason) in [
        (json!({"path": "pointer"}), "it has no pointer"),
        (json!({"path": "colour", "node": 0}), r#"its path "colour" is unknown"#),
        (json!({"path": "weights", "node": 0}), "node 0 has no morph targets"),
    ] {
        let mut file = Gltf::slide();
        file.channel(0, "", &[5.], &[1.]);
        let file = file.with("/animations/0/channels/1/target", target);
        let imported = file.import();
        assert_eq!(imported.model.clips[0].tracks.len(), 1);
        assert_eq!(imported.model.clips[0].length, Time::from_secs(5));
        let warning = format!("animations[0].channels[1]: is skipped: {reason}");
        assert_eq!(messages(&imported.warnings, "model"), [warning]);

        let unreadable = file.with("/animations/0/samplers/1/input", json!(99));
        assert_eq!(unreadable.import().model, Gltf::slide().model());
    }
}

#[test]
fn empty_and_repeated_channels_get_warnings() {
    let mut file = Gltf::slide();
    file.channel(0, "scale", &[], &[]);
    file.channel(0, "translation", &[0.], &[7., 0., 0.]);
    assert_eq!(x_at(&file, [1.]), [7.]);
    assert_eq!(
        messages(&file.import().warnings, "model"),
        [
            "animations[0].channels[1]: is skipped: its sampler has no keys",
            "animations[0].channels[2]: overrides an earlier channel with the same target",
        ]
    );
}

#[test]
fn clip_names_are_unique_and_the_first_holder_keeps_its_own() {
    let imported = Gltf::new(json!([])).clip("Walk").clip("").clip("Walk").clip("Walk_2").import();
    let names: Vec<_> = imported.model.clips.iter().map(|clip| &clip.name).collect();
    assert_eq!(names, ["Walk", "#1", "Walk_3", "Walk_2"]);
    assert_eq!(
        messages(&imported.warnings, "model"),
        [r#"animations[2]: an earlier clip is named "Walk", so this one is "Walk_3""#]
    );
}
