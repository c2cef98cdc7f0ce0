//! Skeletons, blend shapes and root motion.

use glam::DVec3;
use throng_bake::RootAxes;

use crate::support::*;

/// Its bones are listed child first.
pub fn character() -> String {
    let walk = track(0, "position_3d", "Skeleton3D:hip", "[0, 1, 0, 0.5, 0, 1, 1, 0, 0.5, 1]")
        + &track(1, "rotation_3d", "Skeleton3D:hip", "[0, 1, 0, 0, 0.707107, 0.707107]")
        + &track(2, "blend_shape", "Skeleton3D/Face:smile", "[0, 2, 0, 1, 1, 1]")
        + &track(3, "bezier", "Hat:size", r#"{"times": [0], "points": [1, -0.2, 0, 0.2, 0]}"#)
        + &track(4, "scale_3d", "Skeleton3D:tail", "[0, 1, 1, 1, 1]");
    let nodes = r#"root_motion_track = NodePath("Skeleton3D:hip")
[node name="Skeleton3D" type="Skeleton3D" parent="."]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 10, 0, 0)
motion_scale = 2.0
bones/0/name = "head"
bones/0/parent = 1
bones/0/rest = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0.5, 0)
bones/1/name = "hip"
bones/1/parent = -1
[node name="Face" type="MeshInstance3D" parent="Skeleton3D"]
blend_shapes/smile = 0.75"#;
    scene(&[("walk", &walk)], "", nodes)
}

#[test]
fn bones_are_joints_and_blend_shapes_are_morph_targets() {
    let imported = import(&character());
    let model = &imported.model;
    assert_eq!(Vec::from_iter(model.joints.iter().map(|joint| &joint.name)), ["hip", "head"]);
    let pose = model.sample(clip(&imported, "walk"), seconds(0.5));
    let head = model.model_space(&pose.joints)[1].translation;
    assert!(head.abs_diff_eq(DVec3::new(9.5, 1.0, 1.0), 1e-6), "{head}");
    assert_eq!((pose.morph_weights, model.rest_pose().morph_weights), (vec![0.25], vec![0.75]));
    assert_eq!(imported.root_motion, Some(("hip".into(), RootAxes::ALL)));
    assert_warns(&imported, &["no bone \"tail\""]);
}

#[test]
fn reset_gives_a_shape_its_rest_but_not_a_bone() {
    let text = character().replace("walk", "RESET").replace("root_motion_track", "metadata/unused");
    let model = import(&text).model;
    assert_eq!((model.joints[0].rest.translation, model.morph_sets[0].rest[0]), (DVec3::ZERO, 0.0));
}

#[test]
fn a_broken_hierarchy_is_refused() {
    for (parent, cause) in [("0", "in a circle"), ("2", "parent of bone 1 does not exist")] {
        assert_refused(
            &character().replace("parent = -1", &format!("parent = {parent}")),
            &[cause],
        );
    }
}
