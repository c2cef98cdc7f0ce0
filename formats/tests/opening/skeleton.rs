//! Broken skeletons.

use throng_formats::extents::{BoneBounds, Extent};
use throng_formats::limits::{MAX_JOINTS, MAX_MORPH_TARGETS};

use crate::{assert_refused, grow, repeat_last};

const POINT: Extent = Extent { low: [0.0; 3], high: [0.0; 3], radius: 0.0 };

fn bone_bounds(joint: u32, morphs: &[u32]) -> BoneBounds {
    let morphs = morphs.iter().map(|&channel| (channel, POINT)).collect();
    BoneBounds { joint: Some(joint), extent: POINT, morphs }
}

#[test]
fn joints() {
    assert_refused(&[
        (
            |it| grow(&mut it.skeleton.joints, MAX_JOINTS + 1),
            "skeleton: it has 16385 joints, and the limit is 16384",
        ),
        (|it| repeat_last(&mut it.skeleton.joints), r#"skeleton: two joints are called "socket""#),
        (
            |it| it.skeleton.rotation_channels = 8,
            "skeleton: it has 8 rotation channels, and the limit is 7",
        ),
        (
            |it| it.skeleton.scalar_channels = 43,
            "skeleton: it has 43 scalar channels, and the limit is 42",
        ),
        (
            |it| it.skeleton.root_motion.as_mut().unwrap().joint = 7,
            "skeleton, root motion: joint 7 does not exist",
        ),
        (
            |it| it.skeleton.joints[2].parent = Some(2),
            r#"skeleton, joint "arm.L": it does not come after its parent"#,
        ),
        (
            |it| it.skeleton.joints[2].channels.rotation = Some(it.skeleton.rotation_channels),
            r#"skeleton, joint "arm.L": rotation channel 3 does not exist"#,
        ),
        (
            |it| it.skeleton.joints[2].channels.scale = Some(it.skeleton.scalar_channels - 2),
            r#"skeleton, joint "arm.L": scalar channel 6 does not exist"#,
        ),
        (
            |it| it.skeleton.joints[2].channels.translation = Some(u32::MAX),
            r#"skeleton, joint "arm.L": scalar channel 4294967297 does not exist"#,
        ),
    ]);
}

#[test]
fn skins_morph_sets_and_subsets() {
    assert_refused(&[
        (|it| repeat_last(&mut it.skeleton.skins), r#"skeleton: two skins are called "body""#),
        (
            |it| grow(&mut it.skeleton.skins[0].joints, MAX_JOINTS + 1),
            r#"skeleton, skin "body": it has 16385 joints, and the limit is 16384"#,
        ),
        (
            |it| it.skeleton.skins[0].inverse_binds.clear(),
            r#"skeleton, skin "body": it needs one inverse bind matrix for each joint"#,
        ),
        (
            |it| it.skeleton.skins[0].joints[0] = 7,
            r#"skeleton, skin "body": joint 7 does not exist"#,
        ),
        (
            |it| grow(&mut it.skeleton.morph_sets[0].rest, MAX_MORPH_TARGETS + 1),
            "skeleton: it has 16385 morph targets, and the limit is 16384",
        ),
        (
            |it| repeat_last(&mut it.skeleton.morph_sets),
            r#"skeleton: two morph sets are called "face""#,
        ),
        (
            |it| repeat_last(&mut it.skeleton.morph_sets[0].names),
            r#"skeleton, morph set "face": it has 3 names, and the limit is 2"#,
        ),
        (
            |it| repeat_last(&mut it.skeleton.subsets),
            "skeleton: its subsets are repeated or out of order",
        ),
        (
            |it| it.skeleton.subsets[0].joints.reverse(),
            r#"skeleton, subset "core": its joints are repeated or out of order"#,
        ),
        (
            |it| it.skeleton.subsets[0].joints.push(7),
            r#"skeleton, subset "core": joint 7 does not exist"#,
        ),
        (
            |it| it.skeleton.subsets[0].joints = vec![0, 2],
            r#"skeleton, subset "core": it lacks the parent of "arm.L""#,
        ),
    ]);
}

#[test]
fn extents() {
    assert_refused(&[
        (
            |it| it.skeleton.extents.bone_bounds = vec![bone_bounds(1, &[]), bone_bounds(1, &[])],
            "skeleton, extents: its joints with vertices are repeated or out of order",
        ),
        (
            |it| it.skeleton.extents.bone_bounds = vec![bone_bounds(7, &[])],
            "skeleton, extents: joint 7 does not exist",
        ),
        (
            |it| it.skeleton.extents.bone_bounds = vec![bone_bounds(0, &[1, 0])],
            "skeleton, extents: its morph channels are repeated or out of order",
        ),
        (
            |it| it.skeleton.extents.bone_bounds = vec![bone_bounds(0, &[2])],
            "skeleton, extents: morph channel 2 does not exist",
        ),
        (
            |it| repeat_last(&mut it.skeleton.extents.turning),
            "skeleton, extents: its joints with ranges are repeated or out of order",
        ),
        (|it| it.skeleton.extents.turning.push(7), "skeleton, extents: joint 7 does not exist"),
        (
            |it| it.skeleton.extents.units.clear(),
            "skeleton, extents: it needs one unit for each range",
        ),
    ]);
}
