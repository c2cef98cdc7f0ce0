//! Broken random nodes, clip sets, mirrors and proportions.

use throng_formats::Contents;
use throng_formats::graphs::{ClipSets, Op, Random, Variants};
use throng_formats::variety::{KeyOwner, Mirror, MirroredTrack, Proportion, RotationMap};

use crate::assert_refused;
use crate::graphs::{CLIP, replace, tree};

fn random(contents: &mut Contents, weights: &[f32]) {
    let random = Random { inputs: vec![1, 2], weights: weights.into(), avoids_repeats: false };
    replace(contents, [Op::Random(random), CLIP, CLIP]);
}

fn mirror(contents: &mut Contents) -> &mut Mirror {
    let (rotations, translations, scales, morphs, tracks) = Default::default();
    contents.variety.mirror.insert(Mirror {
        across: 0,
        rotations,
        translations,
        scales,
        morphs,
        tracks,
    })
}

fn proportion(contents: &mut Contents) -> &mut Proportion {
    let (translations, scales, pelvis, scales_root_motion) = Default::default();
    let all = &mut contents.variety.proportions;
    all.push(Proportion {
        name: "legs".into(),
        range: [0.5, 2.0],
        translations,
        scales,
        pelvis,
        scales_root_motion,
    });
    all.last_mut().unwrap()
}

#[test]
fn variety_is_checked() {
    assert_refused(&[
        (|it| random(it, &[1.0]), r#"graph "new", node "0": it needs one weight for each input"#),
        (|it| random(it, &[0.0, 0.0]), r#"graph "new", node "0": its weights are impossible"#),
        (|it| random(it, &[1.0, f32::NAN]), r#"graph "new", node "0": its weights are impossible"#),
        (
            |it| {
                _ = replace(it, [Op::Variants(Variants { inputs: vec![1], of_set: vec![0] }), CLIP])
            },
            r#"graph "new", node "0": it needs a version for each clip set"#,
        ),
        (
            |it| tree(it).clip_sets = Some(ClipSets { parameter: 1, replacements: Vec::new() }),
            r#"graph "tree", clip sets: "lean" is not a Choice"#,
        ),
        (|it| mirror(it).across = 3, "section VARY, mirror: axis 3 does not exist"),
        (
            |it| {
                mirror(it).rotations.push(RotationMap { joint: 0, from: 999, rows: [[0.0; 4]; 4] })
            },
            "section VARY, mirror: joint 999 does not exist",
        ),
        (
            |it| mirror(it).morphs.push([0, 999]),
            "section VARY, mirror: morph target 999 does not exist",
        ),
        (
            |it| {
                mirror(it)
                    .tracks
                    .push(MirroredTrack { owner: KeyOwner::Clip(999), keys: Vec::new() })
            },
            "section VARY, mirror, track 0: its keys are not those of a clip or a state",
        ),
        (
            |it| proportion(it).range = [0.0, 1.0],
            r#"section VARY, proportion "legs": its range is impossible"#,
        ),
        (
            |it| proportion(it).scales.push(999),
            r#"section VARY, proportion "legs": joint 999 does not exist"#,
        ),
        (
            |it| (0..2).for_each(|_| _ = proportion(it)),
            "section VARY: its proportions are repeated or out of order",
        ),
    ]);
}
