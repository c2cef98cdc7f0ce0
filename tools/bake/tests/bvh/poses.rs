//! What the channels mean.

use throng_bake::model::Model;
use throng_bake::{ImportOptions, Time};

use crate::common::{METRES, assert_at, import, joint_names, model, placed, warnings};
use crate::{WAVE, wave_with};

/// One frame of a root at (1, 0, 0) with these channels, and a child 1 above it.
fn posed(channels: &str, frame: &str) -> Model {
    let count = channels.split(' ').count();
    let text = format!(
        "HIERARCHY ROOT root {{ OFFSET 1 0 0 CHANNELS {count} {channels} \
         JOINT child {{ OFFSET 0 1 0 }} }} MOTION Frames: 1 Frame Time: 0 \n{frame}"
    );
    model(text, METRES)
}

#[test]
fn frames_start_at_zero_and_are_joined_by_slerp() {
    let wave = model(WAVE, METRES);
    assert_eq!(joint_names(&wave), ["Hips", "Left Arm", "rig:Hand"]);
    assert_eq!((&*wave.clips[0].name, wave.clips[0].length), ("#0", Time::from_secs(1)));
    assert_at(&wave, "rig:Hand", 1.0, [2.5, 1.25, 0.0]);
    let (sine, cosine) = 9_f64.to_radians().sin_cos();
    assert_at(&wave, "rig:Hand", 0.1, [0.7 + 0.25 * cosine, 1.0 + 0.25 * sine, 0.0]);
}

#[test]
fn rotations_compose_in_each_joints_own_order() {
    assert_at(&posed("Zrotation Xrotation Yrotation", "90 90 0"), "child", 0.0, [1.0, 0.0, 1.0]);
    assert_at(&posed("Xrotation Zrotation Yrotation", "90 90 0"), "child", 0.0, [0.0, 0.0, 0.0]);
    assert_at(&posed("Zrotation Xrotation Zrotation", "90 90 90"), "child", 0.0, [1.0, -1.0, 0.0]);
}

#[test]
fn a_position_replaces_the_offset_on_its_axis_wherever_it_is_listed() {
    assert_at(&posed("Zrotation Zposition", "90 3"), "child", 0.0, [0.0, 0.0, 3.0]);
    assert_at(&posed("Yposition Zrotation Xposition", "2 90 5"), "child", 0.0, [4.0, 2.0, 0.0]);
    let stretching = model(wave_with("Xrotation", "Xposition"), METRES);
    assert_at(&stretching, "Left Arm", 1.0, [2.0, 1.0, 0.0]);
}

#[test]
fn scale_channels_scale() {
    assert_at(&posed("Yscale", "3"), "child", 0.0, [1.0, 3.0, 0.0]);
}

#[test]
fn there_may_be_several_roots() {
    let text = wave_with("MOTION", "ROOT Ball { OFFSET 0 0 1 }\nMOTION");
    assert_at(&model(text, METRES), "Ball", 1.0, [0.0, 0.0, 1.0]);
}

#[test]
fn a_file_without_frames_is_a_skeleton() {
    let text = format!("{}Frames: 0\nFrame Time: 0", WAVE.split_once("Frames").unwrap().0);
    let skeleton = model(text, METRES);
    assert_eq!(skeleton.clips, []);
    assert_at(&skeleton, "rig:Hand", 0.0, [0.75, 1.0, 0.0]);
}

#[test]
fn the_scale_applies_to_offsets_and_positions() {
    let small = model(WAVE, ImportOptions::new().scale(0.1));
    assert_at(&small, "rig:Hand", 1.0, [0.25, 0.125, 0.0]);
}

#[test]
fn unnamed_and_namesake_joints_get_names_of_their_own() {
    let text = wave_with("Left Arm", "").replace("rig:Hand", "Hips");
    assert_eq!(joint_names(&import(&text, METRES).unwrap().model), ["Hips", "#1", "Hips_2"]);
    let warning = r#"line 10: an earlier joint is named "Hips", so this one is "Hips_2""#;
    assert_eq!(warnings(text, METRES), [warning]);
}

#[test]
fn a_file_with_z_up_stands_as_its_export_with_y_up_does() {
    let file = |offset: &str, channels: &str, frame: &str| {
        format!(
            "HIERARCHY ROOT root {{ OFFSET 0 0 0 CHANNELS 7 {channels} \
             JOINT child {{ OFFSET {offset} }} }} MOTION Frames: 1 Frame Time: 0 \n{frame}"
        )
    };
    let y_up = "Xposition Yposition Zposition Zrotation Xrotation Yrotation Yscale";
    let y_up = model(file("0.1 0.5 0.2", y_up, "1 2 3 10 20 30 2"), METRES);
    let z_up = "Xposition Zposition Yposition Yrotation Xrotation Zrotation Zscale";
    let z_up = model(file("0.1 -0.2 0.5", z_up, "1 2 -3 -10 20 30 2"), METRES.z_up());
    assert_eq!(z_up.joints, y_up.joints);
    assert!(placed(&z_up, "child", 0.0).abs_diff_eq(placed(&y_up, "child", 0.0), 1e-12));
}
