//! Public captures and rigs. The figures that these print are those in `docs/retargeting.md`.

use std::path::Path;

use glam::{DAffine3, DVec3};
use throng_bake::model::Model;
use throng_bake::{Retarget, Time, import};

use crate::figure::{assert_same, clip, direction, joint, posed, times};
use crate::mirror::with_mirrors;

const LIBRARY: &str = "gltf/AnimationLibrary_Godot_Standard.gltf";
/// It rests in the middle of a run.
const KENNEY: &str = "fbx/maya_kenney_character_7700_binary.fbx";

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

/// At 1,701 times, so that most fall between frames.
fn poses(model: &Model) -> Vec<Vec<DAffine3>> {
    let clip = &model.clips[0];
    let times = (0..=1700).map(|step| Time::from_units(clip.length.units() * step / 1700));
    times.map(|time| posed(model, &clip.name, time)).collect()
}

/// Those of the upper arms, forearms, thighs and shins, in every pose.
fn directions(poses: &[Vec<DAffine3>], limbs: &[Vec<usize>; 2]) -> Vec<DVec3> {
    let bones = limbs.iter().flat_map(|side| [0, 1, 3, 4].map(|bone| (side[bone], side[bone + 1])));
    bones.flat_map(|(from, to)| poses.iter().map(move |pose| direction(pose, from, to))).collect()
}

/// The furthest that the hips get over the ground. Some captures open with a T-pose, which is skipped.
fn travel(poses: &[Vec<DAffine3>], hips: usize) -> DVec3 {
    let path = Vec::from_iter(poses[20..].iter().map(|pose| pose[hips].translation.with_y(0.0)));
    let steps = path.iter().map(|place| place - path[0]);
    steps.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap()
}

fn median_of_lower(poses: &[Vec<DAffine3>], [left, right]: [usize; 2]) -> f64 {
    let lower = poses.iter().map(|pose| pose[left].translation.y.min(pose[right].translation.y));
    let mut heights = Vec::from_iter(lower);
    heights.sort_by(f64::total_cmp);
    heights[heights.len() / 2]
}

#[test]
#[ignore = "reads the corpus"]
fn captures_keep_their_limb_directions_and_scaled_speed_on_the_53_joint_rig() {
    let rig = read(LIBRARY);
    for (name, naming) in [
        ("02_01", CMU),
        ("12_01", CMU),
        ("02_01_blender", CMU),
        ("01_01", CMU),
        ("10_03", DAZ),
        ("131_03", BIOVISION),
    ] {
        let source = read(&format!("bvh/{name}.bvh"));
        // Locking bends the legs, on purpose.
        let moved = Retarget::new().lock_feet(false).apply(&source, &rig).unwrap();
        assert_eq!(moved.warnings, []);
        let (theirs, ours) = (limbs(&source, naming), limbs(&rig, RIGIFY));
        let (before, after) = (poses(&source), poses(&moved.model));

        let pairs = directions(&before, &theirs).into_iter().zip(directions(&after, &ours));
        let angle = pairs.map(|(a, b)| a.angle_between(b).to_degrees()).fold(0.0, f64::max);
        let expected = travel(&before, 0) * leg_length(&rig, &ours) / leg_length(&source, &theirs);
        let found = travel(&after, joint(&rig, "DEF-hips"));
        let (metres, percent) =
            (found.length(), 100.0 * found.distance(expected) / expected.length());
        let toe = median_of_lower(&after, ["DEF-toe.L", "DEF-toe.R"].map(|name| joint(&rig, name)));

        println!("{name}: {angle:.3}°; {metres:.2} m, off by {percent:.2}%; toe at {toe:.3} m");
        assert!(angle < 5.0 && percent < 2.0 && (0.0..0.08).contains(&toe), "{name}");
    }
}

#[test]
#[ignore = "reads the corpus"]
fn real_rigs_mirror_and_mirror_back() {
    for (file, name, sides) in [
        (LIBRARY, "Sword_Attack_RM", ["DEF-f_index.03.L", "DEF-f_index.03.R"]),
        ("gltf/Knight.glb", "Dodge_Left", ["hand.l", "hand.r"]),
        ("gltf/mannequiny.glb", "run_root.001", ["ball.l", "ball.r"]),
        (KENNEY, "Take 001", ["LeftToes", "RightToes"]),
        ("gltf/Fox.glb", "Run", ["b_LeftHand_011", "b_RightHand_08"]),
    ] {
        let model = with_mirrors(read(file), name);
        let [left, right] = sides.map(|name| joint(&model, name));
        let size = height(&model);
        for time in times(clip(&model, name).length) {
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

#[test]
#[ignore = "reads the corpus"]
fn rigs_that_rest_in_a_pose_walk_upright_on_the_floor() {
    let mut library = read(LIBRARY);
    library.clips.retain(|clip| clip.name == "Walk_Loop");
    // The robot's meshes share its joints' names, which leaves those with numbers.
    let robot = [
        ("#3", "foot.L"),
        ("#67", "foot.R"),
        ("#57", "shin.L"),
        ("#62", "shin.R"),
        ("#12", "head"),
    ];
    for (file, map, head, feet) in [
        (KENNEY, &[][..], "Head", ["LeftToes", "RightToes"]),
        ("gltf/RobotExpressive.glb", &robot, "Head", ["Foot.L", "Foot.R"]),
    ] {
        let settings = map.iter().fold(Retarget::new(), |settings, (ours, theirs)| {
            settings.follow(*ours, format!("DEF-{theirs}"))
        });
        let moved = settings.apply(&library, &read(file)).unwrap();
        assert_eq!(moved.warnings, []);
        let (model, poses) = (&moved.model, poses(&moved.model));
        let head = joint(model, head);
        let standing = model.model_space(&model.rest_pose().joints)[head].translation.y;
        let floor = median_of_lower(&poses, feet.map(|name| joint(model, name)));
        assert!(floor.abs() < 0.03 * standing, "{file}: {floor}");
        assert!(
            poses.iter().all(|pose| (pose[head].translation.y / standing - 1.0).abs() < 0.1),
            "{file}"
        );
    }
}

#[test]
#[ignore = "reads the corpus"]
fn real_rigs_pair_by_their_shapes_as_they_do_by_their_names() {
    let library = read(LIBRARY).with_clips(Vec::new());
    let limbs = limbs(&library, RIGIFY).concat();
    let files = [
        "gltf/Knight.glb",
        "gltf/mannequiny.glb",
        LIBRARY,
        KENNEY,
        "fbx/pab_walk.fbx",
        "bvh/02_01.bvh",
        "bvh/10_03.bvh",
        "bvh/131_03.bvh",
        "mocap/Male1_B3_Walk.bvh",
    ];
    for file in files {
        let mut source = read(file);
        source.clips.truncate(1);
        let leaders = |source: &Model| {
            let all = Retarget::new()
                .apply(source, &library)
                .unwrap_or_else(|error| panic!("{file}: {error}"))
                .leaders;
            Vec::from_iter(limbs.iter().map(|&joint| all[joint]))
        };
        let by_name = leaders(&source);
        source
            .joints
            .iter_mut()
            .zip(0..)
            .for_each(|(joint, index)| joint.name = format!("bone{index}"));
        assert_eq!(leaders(&source), by_name, "{file}");
    }
    let nameless = Retarget::new().apply(&read("gltf/CesiumMan.glb"), &library).unwrap();
    assert!(limbs.iter().all(|&joint| nameless.leaders[joint].is_some()));
    assert!(Retarget::new().apply(&read("gltf/Fox.glb"), &library).is_err());
}
