//! Public captures and rigs. The figures that these print are those in `docs/retargeting.md`.

use std::path::Path;

use glam::{DAffine3, DVec3};
use throng_bake::model::Model;
use throng_bake::{Retarget, import};

use crate::figure::{assert_same, direction, joint, posed, times};
use crate::mirror::with_mirrors;

const LIBRARY: &str = "gltf/AnimationLibrary_Godot_Standard.gltf";

/// Upper arm, forearm, hand, thigh, shin and foot, with `%` for the side; and the two sides.
type Limbs = (&'static str, [&'static str; 2]);
const RIGIFY: Limbs =
    ("DEF-upper_arm.% DEF-forearm.% DEF-hand.% DEF-thigh.% DEF-shin.% DEF-foot.%", ["L", "R"]);
const CMU: Limbs = ("%Arm %ForeArm %Hand %UpLeg %Leg %Foot", ["Left", "Right"]);
const DAZ: Limbs = ("%Shldr %ForeArm %Hand %Thigh %Shin %Foot", ["l", "r"]);
const BIOVISION: Limbs = ("%Shoulder %Elbow %Wrist %Hip %Knee %Ankle", ["Left", "Right"]);

fn read(file: &str) -> Model {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus");
    import(&[corpus.join(file)]).unwrap().model
}

fn limbs(model: &Model, (names, sides): Limbs) -> [Vec<usize>; 2] {
    sides.map(|side| names.split(' ').map(|name| joint(model, &name.replace('%', side))).collect())
}

fn leg_length(model: &Model, limbs: &[Vec<usize>; 2]) -> f64 {
    let rest = model.model_space(&model.rest_pose().joints);
    let bones = limbs.iter().flat_map(|side| side[3..].windows(2));
    bones.map(|bone| rest[bone[0]].translation.distance(rest[bone[1]].translation)).sum::<f64>()
        / 2.0
}

#[test]
#[ignore = "reads the corpus"]
fn captures_keep_their_limb_directions_and_scaled_speed_on_the_53_joint_rig() {
    let rig = read(LIBRARY);
    let captures = [
        ("02_01", CMU),
        ("12_01", CMU),
        ("02_01_blender", CMU),
        ("01_01", CMU),
        ("10_03", DAZ),
        ("131_03", BIOVISION),
    ];
    for (name, naming) in captures {
        let source = read(&format!("bvh/{name}.bvh"));
        let moved = Retarget::new().apply(&source, &rig).unwrap();
        assert_eq!(moved.warnings, []);
        let (clip, theirs, ours) = (&source.clips[0], limbs(&source, naming), limbs(&rig, RIGIFY));
        // Five times as many as there are frames in the shortest, so most fall between frames.
        let times =
            (0..=1700).map(|step| throng_bake::Time::from_units(clip.length.units() * step / 1700));
        let poses = Vec::from_iter(
            times.map(|time| [&source, &moved.model].map(|model| posed(model, &clip.name, time))),
        );

        let mut worst_angle = 0.0_f64;
        for ([before, after], (theirs, ours)) in
            poses.iter().flat_map(|pose| theirs.iter().zip(&ours).map(move |side| (pose, side)))
        {
            for bone in [0, 1, 3, 4] {
                let angle = direction(before, theirs[bone], theirs[bone + 1])
                    .angle_between(direction(after, ours[bone], ours[bone + 1]));
                worst_angle = worst_angle.max(angle.to_degrees());
            }
        }
        let travel = |side: usize| -> DVec3 {
            let hips = |pose: &[Vec<DAffine3>; 2]| {
                pose[side][[0, joint(&rig, "DEF-hips")][side]].translation.with_y(0.0)
            };
            let far = poses.iter().map(|pose| hips(pose) - hips(&poses[20]));
            far.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap()
        };
        let expected = travel(0) * leg_length(&rig, &ours) / leg_length(&source, &theirs);
        let drift = travel(1).distance(expected) / expected.length();
        let toes = ["DEF-toe.L", "DEF-toe.R"].map(|name| joint(&rig, name));
        let mut heights = Vec::from_iter(
            poses
                .iter()
                .map(|[_, pose]| pose[toes[0]].translation.y.min(pose[toes[1]].translation.y)),
        );
        heights.sort_by(f64::total_cmp);
        let planted = heights[heights.len() / 2];

        println!(
            "{name}: {worst_angle:.3} degrees; {:.2} m, off by {:.2}%; lower toe at {planted:.3} m",
            travel(1).length(),
            drift * 100.0
        );
        assert!(worst_angle < 5.0 && drift < 0.02 && (0.0..0.08).contains(&planted), "{name}");
    }
}

#[test]
#[ignore = "reads the corpus"]
fn real_rigs_mirror_and_mirror_back() {
    for (file, name, sides) in [
        (LIBRARY, "Sword_Attack_RM", ["DEF-f_index.03.L", "DEF-f_index.03.R"]),
        ("gltf/Knight.glb", "Dodge_Left", ["hand.l", "hand.r"]),
        ("gltf/mannequiny.glb", "run_root.001", ["ball.l", "ball.r"]),
        ("fbx/maya_kenney_character_7700_binary.fbx", "Take 001", ["LeftToes", "RightToes"]),
        ("gltf/Fox.glb", "Run", ["b_LeftHand_011", "b_RightHand_08"]),
    ] {
        let model = with_mirrors(read(file), name);
        let [left, right] = sides.map(|name| joint(&model, name));
        let size = height(&model);
        for time in times(crate::figure::clip(&model, name).length) {
            let [original, once, twice] =
                [name, "once", "twice"].map(|name| posed(&model, name, time));
            assert_same(&twice, &original, 1e-6 * size);
            let miss =
                once[right].translation.distance(original[left].translation.reflect(DVec3::X));
            assert!(miss < 0.002 * size, "{file}: {miss}");
        }
    }
}

/// The height of the highest joint at rest.
fn height(model: &Model) -> f64 {
    model
        .model_space(&model.rest_pose().joints)
        .iter()
        .map(|joint| joint.translation.y)
        .fold(0.0, f64::max)
}
