//! IK on whole figures, whose feet hang from their legs or from elsewhere.

use fastrand::Rng;
use glam::{DAffine3, DVec3};
use throng::{Archive, Backend, Ik, Layer};
use throng_bake::import;
use throng_bake::model::{Joint, Model, Transform};

use crate::adjusting::{MILLIMETRE, aim, posed};
use crate::harness::{bake, corpus, crowd_of};
use crate::limb::yaw;
use crate::random;

/// The nearest that a limb gets to a point, if its first joint is moved by `shift`.
fn nearest(pose: &[DAffine3], limb: [usize; 3], shift: DVec3, target: DVec3) -> DVec3 {
    let [a, b, c] = limb.map(|joint| pose[joint].translation + shift);
    let (upper, lower) = (a.distance(b), b.distance(c));
    a + (target - a).clamp_length((upper - lower).abs(), upper + lower)
}

/// Puts both feet on uneven ground, and then has one reach all round.
fn assert_legs_bend(
    (archive, layers): (&Archive, &[Vec<Layer>]),
    (legs, pelvis): ([[usize; 3]; 2], usize),
    is_detached: bool,
    case: &str,
) {
    fn finish<T>(ik: Ik<T>, is_detached: bool) -> Ik<T> {
        if is_detached { ik.with_detached_end() } else { ik }
    }
    let assert_ends = |[before, after]: [&[DAffine3]; 2], [hip, knee, foot]: [usize; 3], wanted| {
        let miss = after[foot].translation.distance(wanted);
        // A stretched thigh shears what is below it, whose length and axes then vary as it bends.
        let axes = before[hip].matrix3;
        if (axes.y_axis.length() / axes.x_axis.length() - 1.0).abs() > 1e-4 {
            let thigh = before[hip].translation.distance(before[knee].translation);
            let is_reachable =
                (0.5..1.7).contains(&(after[hip].translation.distance(wanted) / thigh));
            return assert!(miss < MILLIMETRE || !is_reachable, "{case}: {miss} m, stretched");
        }
        assert!(miss < MILLIMETRE, "{case}: {miss} m");
        let shin = |pose: &[DAffine3]| pose[knee].translation.distance(pose[foot].translation);
        assert!((shin(after) - shin(before)).abs() < MILLIMETRE, "{case}: the shin stretched");
        let size = before[foot].matrix3.x_axis.length();
        let kept = after[foot].matrix3.abs_diff_eq(before[foot].matrix3, 1e-3 * size);
        assert!(kept, "{case}: the foot turned");
    };
    for backend in Backend::supported() {
        let (mut crowd, mut rng) = (crowd_of(archive, backend, layers), Rng::with_seed(0));
        let before = posed(&mut crowd);
        let thigh = before[0][legs[0][0]].translation.distance(before[0][legs[0][1]].translation);
        let heights = Vec::from_iter(layers.iter().map(|_| random::vector(&mut rng) * thigh / 2.0));
        for (side, leg) in legs.into_iter().enumerate() {
            let ik = crowd.add_ik(finish(Ik::foot(leg, Some(pelvis)), is_detached)).unwrap();
            aim(&mut crowd, ik, &Vec::from_iter(heights.iter().map(|it| it[side] as f32)), 1.0);
        }
        for ((before, after), heights) in before.iter().zip(posed(&mut crowd)).zip(heights) {
            let sunk = DVec3::Y * heights.x.min(heights.y).min(0.0);
            for (side, leg) in legs.into_iter().enumerate() {
                let ground = before[leg[2]].translation + DVec3::Y * heights[side];
                assert_ends([before, &after], leg, nearest(before, leg, sunk, ground));
            }
        }

        let (mut crowd, leg) = (crowd_of(archive, backend, layers), legs[0]);
        let ik = crowd.add_ik(finish(Ik::reach(leg), is_detached)).unwrap();
        let target = |pose: &Vec<DAffine3>| {
            (pose[leg[0]].translation + random::vector(&mut rng) * 2.0 * thigh).as_vec3()
        };
        let targets = Vec::from_iter(before.iter().map(target));
        aim(&mut crowd, ik, &targets, 1.0);
        for ((before, after), target) in before.iter().zip(posed(&mut crowd)).zip(targets) {
            assert_ends([before, &after], leg, nearest(before, leg, DVec3::ZERO, target.into()));
        }
    }
}

#[test]
fn feet_that_hang_from_the_root_or_the_pelvis_go_with_their_legs() {
    const PELVIS: usize = 1;
    for (holder, height) in [(0, 0.0), (PELVIS, -90.0)] {
        let at = |name: &str, parent, place: [f64; 3]| {
            Joint::new(name, parent, Transform::from_translation(place.into()))
        };
        let mut joints = vec![at("root", None, [0.0; 3]), at("pelvis", Some(0), [0.0, 90.0, 0.0])];
        joints[0].rest.scale = DVec3::splat(0.01);
        joints[0].rest.rotation = yaw(20.0);
        for (side, x) in [("left", 10.0), ("right", -10.0)] {
            let hip = joints.len();
            joints.push(at(&format!("{side} hip"), Some(PELVIS), [x, 0.0, 0.0]));
            joints.push(at(&format!("{side} knee"), Some(hip), [0.0, -40.0, 15.0]));
            joints.push(at(&format!("{side} foot"), Some(holder), [x, height, 0.0]));
        }
        let archive = bake(&Model::new(joints, vec![]));
        let legs = [[2, 3, 4], [5, 6, 7]];
        assert_legs_bend((&archive, &vec![vec![]; 50]), (legs, PELVIS), true, &holder.to_string());
    }
}

#[test]
#[ignore = "reads the corpus"]
fn the_legs_of_public_characters_bend_to_within_a_millimetre() {
    let ual = "gltf/AnimationLibrary_Godot_Standard.gltf";
    for (file, names) in [
        (ual, "DEF-hips DEF-thigh.L DEF-shin.L DEF-foot.L DEF-thigh.R DEF-shin.R DEF-foot.R"),
        ("gltf/Knight.glb", "hips upperleg.l lowerleg.l foot.l upperleg.r lowerleg.r foot.r"),
        ("gltf/mannequiny.glb", "pelvis thigh.l calf.l foot.l thigh.r calf.r foot.r"),
        ("gltf/platformer_player.glb", "hip l-thigh l-leg l-foot r-thigh r-leg r-foot"),
        (
            "gltf/RobotExpressive.glb",
            "Body UpperLeg.L LowerLeg.L Foot.L UpperLeg.R LowerLeg.R Foot.R",
        ),
        (
            "fbx/maya_kenney_character_7700_binary.fbx",
            "Hips LeftUpLeg LeftLeg LeftFoot RightUpLeg RightLeg RightFoot",
        ),
        ("bvh/02_01.bvh", "Hips LeftUpLeg LeftLeg LeftFoot RightUpLeg RightLeg RightFoot"),
    ] {
        let baked = import(&[corpus(file)]).unwrap().baker().tolerance(0.001).bake().unwrap();
        let archive = Archive::from_bytes(&baked.bytes).unwrap();
        let joints = Vec::from_iter(names.split(' ').map(|name| archive.joint(name).unwrap()));
        let legs = [1, 4].map(|hip| [joints[hip], joints[hip + 1], joints[hip + 2]]);
        let layers = random::crowd(&mut Rng::with_seed(1), &archive, 200, 2);
        assert_legs_bend((&archive, &layers), (legs, joints[0]), file.contains("Robot"), file);
    }
}
