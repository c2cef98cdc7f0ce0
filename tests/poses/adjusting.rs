//! IK and overrides.

use std::f32::consts::PI;

use fastrand::Rng;
use glam::{Affine3A, DAffine3, DQuat, DVec3, Vec3};
use throng::{Archive, Backend, Crowd, Error, Ik, IkId, IkTarget, Layer, Palette, Posing};
use throng_bake::model::{Joint, Model, Track, Transform};

use crate::harness::{assert_alike, bake, crowd_of, matrices, scene};
use crate::limb::{BONE, CLIP, FOOT, HIP, KNEE, bend, limb, linear};
use crate::random::{self, Shape};

const LEG: [usize; 3] = [HIP, KNEE, FOOT];
pub const MILLIMETRE: f64 = 1e-3;

pub fn posed(crowd: &mut Crowd) -> Vec<Vec<DAffine3>> {
    matrices(crowd, &Palette::model_space(crowd.archive()))
}

pub fn aim<T: IkTarget>(crowd: &mut Crowd, ik: IkId<T>, targets: &[T], weight: f32) {
    let columns = crowd.ik_columns(ik).unwrap();
    columns.0.copy_from_slice(targets);
    columns.1.fill(weight);
}

/// A chain with random axes, offsets and clips. It is scaled evenly, and half the time mirrored.
fn chain(rng: &mut Rng) -> Archive {
    let mut model = random::without_scale(random::model(rng, Shape::Chain, 8));
    for joint in &mut model.joints {
        joint.rest.translation = random::vector(rng).normalize() * (0.1 + 0.2 * rng.f64());
        joint.offset.translation = joint.offset.translation.clamp_length_max(0.05);
        joint.rest.scale = DVec3::splat(if rng.u8(..4) == 0 { -1.1 } else { 1.0 });
    }
    for clip in &mut model.clips {
        clip.tracks.retain(|track| !matches!(track, Track::Translation(..)));
    }
    bake(&model)
}

#[test]
fn a_limb_reaches_what_it_can_and_points_at_what_it_cannot() {
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let archive = chain(&mut rng);
        let limb @ [first, second, third] = [[0, 1, 2], [2, 3, 4], [1, 3, 6]][seed as usize % 3];
        let layers = random::crowd(&mut rng, &archive, 61, 2);
        for backend in Backend::supported() {
            let mut crowd = crowd_of(&archive, backend, &layers);
            let (before, ik) = (posed(&mut crowd), crowd.add_ik(Ik::reach(limb)).unwrap());
            let (mut targets, mut nearest) = (Vec::new(), Vec::new());
            for (slot, pose) in before.iter().enumerate() {
                let [a, b, c] = limb.map(|joint| pose[joint].translation);
                let (least, most) =
                    ((a.distance(b) - b.distance(c)).abs(), a.distance(b) + b.distance(c));
                let distance = [most, least, least * 0.5, most * 3.0].get(slot % 12).copied();
                let distance = distance.unwrap_or(least + (most - least) * rng.f64());
                // Straight behind it is the hardest way to swing.
                let direction =
                    if slot % 5 == 0 { a - c } else { random::vector(&mut rng) }.normalize();
                targets.push((a + direction * distance).as_vec3());
                nearest.push(a + direction * distance.clamp(least, most));
            }
            aim(&mut crowd, ik, &targets, 1.0);
            for ((after, before), nearest) in posed(&mut crowd).iter().zip(&before).zip(nearest) {
                let miss = after[third].translation.distance(nearest);
                assert!(miss < MILLIMETRE, "seed {seed} on {backend}: {miss} m");
                assert!(
                    after[third].matrix3.abs_diff_eq(before[third].matrix3, 1e-4),
                    "the end turned"
                );
                assert_alike(&after[..first], &before[..first]);
                let bone =
                    |pose: &[DAffine3]| pose[first].translation.distance(pose[second].translation);
                assert!((bone(after) - bone(before)).abs() < 1e-5);
            }
        }
    }
}

#[test]
fn a_limb_reaches_beneath_uneven_scale_and_by_its_weight() {
    let mut model = limb(1000, [Track::Rotation(KNEE, linear([(0, bend(60.0))]))]);
    model.joints[HIP].offset =
        DAffine3::from_scale_rotation_translation(DVec3::new(2.0, 0.5, -1.0), bend(30.0), DVec3::X);
    let (archive, target) =
        (bake(&model), model.joints[HIP].offset.transform_point3(DVec3::new(0.3, 0.5, 0.4)));
    let mut crowd =
        crowd_of(&archive, Backend::fastest(), &[vec![Layer::new(archive.clip(CLIP).unwrap())]]);
    let (start, ik) =
        (posed(&mut crowd)[0][FOOT].translation, crowd.add_ik(Ik::reach(LEG)).unwrap());
    for (weight, share) in
        [(0.0, 0.0), (1e-6, 0.0), (0.25, 0.25), (1.0, 1.0), (7.0, 1.0), (-1.0, 0.0)]
    {
        aim(&mut crowd, ik, &[target.as_vec3()], weight);
        assert!(posed(&mut crowd)[0][FOOT].translation.distance(start.lerp(target, share)) < 1e-5);
    }
}

#[test]
fn a_limb_whose_upper_bone_is_stretched_or_squashed_reaches() {
    for scale in [[1.0, 1.4, 1.0], [1.3, 0.8, 1.1], [-0.7, 1.2, 0.7]] {
        let mut model = limb(1000, []);
        model.joints[HIP].rest.scale = scale.into();
        model.joints[KNEE].rest.rotation = bend(50.0);
        let (archive, mut rng) = (bake(&model), Rng::with_seed(0));
        let shares = (1..20).map(|step| f64::from(step) / 20.0);
        let target =
            |share: f64| (random::vector(&mut rng).normalize() * share * scale[1]).as_vec3();
        let targets = Vec::from_iter(shares.map(target));
        for backend in Backend::supported() {
            let mut crowd = crowd_of(&archive, backend, &vec![vec![]; targets.len()]);
            let ik = crowd.add_ik(Ik::reach(LEG)).unwrap();
            aim(&mut crowd, ik, &targets, 1.0);
            for (pose, &target) in posed(&mut crowd).iter().zip(&targets) {
                let miss = pose[FOOT].translation.distance(target.into());
                assert!(miss < 1e-5, "{miss} m from {target}, at a scale of {scale:?}");
            }
        }
    }
}

#[test]
fn a_straight_limb_bends_the_way_that_it_points() {
    let archive = bake(&limb(1000, []));
    for (ik, way) in [
        (Ik::reach(LEG), DVec3::NEG_Z),
        (Ik::reach(LEG).pointing(Vec3::X * 3.0), DVec3::X),
        (Ik::reach(LEG).pointing(Vec3::Y), DVec3::ZERO),
    ] {
        let mut crowd = crowd_of(&archive, Backend::fastest(), &[vec![]]);
        let ik = crowd.add_ik(ik).unwrap();
        aim(&mut crowd, ik, &[Vec3::Y * 0.6], 1.0);
        let pose = &posed(&mut crowd)[0];
        assert!(pose[FOOT].translation.distance(DVec3::Y * 0.6) < 1e-5);
        assert!(
            way == DVec3::ZERO
                || pose[KNEE].translation.distance(DVec3::Y * 0.3 + way * 0.4) < 1e-5
        );
    }
}

#[test]
fn no_target_weight_or_rig_gives_a_pose_that_is_not_finite() {
    let squashed = |change: fn(&mut [Joint])| {
        let mut model = limb(1000, []);
        change(&mut model.joints);
        bake(&model)
    };
    let rigs = [
        squashed(|_| {}),
        squashed(|joints| joints[KNEE].rest.translation = DVec3::ZERO),
        squashed(|joints| joints[FOOT].rest.translation = DVec3::ZERO),
        squashed(|joints| joints.iter_mut().for_each(|joint| joint.rest.translation = DVec3::ZERO)),
        squashed(|joints| joints[FOOT].rest.translation *= -1.0),
        squashed(|joints| joints[HIP].rest.scale = DVec3::ZERO),
        squashed(|joints| joints[HIP].offset = DAffine3::from_scale(DVec3::splat(1e-12))),
    ];
    let numbers = [0.0, 1e-30, 0.5, 1.0, -1.0, f32::MAX, f32::NEG_INFINITY, f32::NAN];
    let cases: Vec<_> =
        numbers.iter().flat_map(|&number| numbers.map(|weight| (number, weight))).collect();
    for (archive, backend) in
        rigs.iter().flat_map(|rig| Backend::supported().map(move |it| (rig, it)))
    {
        for axis in Vec3::AXES {
            let mut crowd = crowd_of(archive, backend, &vec![vec![]; cases.len()]);
            let points =
                [Ik::reach(LEG), Ik::look_at(KNEE, 1.0)].map(|ik| crowd.add_ik(ik).unwrap());
            let foot = crowd.add_ik(Ik::foot(LEG, None)).unwrap();
            for (slot, &(number, weight)) in cases.iter().enumerate() {
                for ik in points {
                    let (targets, weights) = crowd.ik_columns(ik).unwrap();
                    (targets[slot], weights[slot]) = (axis * number, weight);
                }
                let (heights, weights) = crowd.ik_columns(foot).unwrap();
                (heights[slot], weights[slot]) = (number, weight);
            }
            for (pose, case) in posed(&mut crowd).iter().zip(&cases) {
                let is_sound =
                    |joint: &DAffine3| joint.is_finite() && joint.translation.length() < 1.001;
                assert!(pose.iter().all(is_sound), "{case:?} on {backend}: {pose:?}");
            }
        }
    }
}

#[test]
fn a_joint_looks_at_its_target_as_far_as_it_may() {
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let (archive, facing) = (chain(&mut rng), random::vector(&mut rng));
        let layers = random::crowd(&mut rng, &archive, 40, 2);
        let rest = posed(&mut crowd_of(&archive, Backend::Portable, &[vec![]]))[0][5];
        let gaze = |joint: &DAffine3| joint.matrix3 * (rest.matrix3.inverse() * facing);
        for (backend, limit) in Backend::supported().flat_map(|it| [(it, 0.7), (it, f32::INFINITY)])
        {
            let mut crowd = crowd_of(&archive, backend, &layers);
            let (before, ik) =
                (posed(&mut crowd), Ik::look_at(5, limit).pointing(facing.as_vec3()));
            let ik = crowd.add_ik(ik).unwrap();
            let targets: Vec<_> =
                layers.iter().map(|_| random::vector(&mut rng).as_vec3() * 9.0).collect();
            for weight in [1.0, 0.5] {
                aim(&mut crowd, ik, &targets, weight);
                for ((after, before), target) in posed(&mut crowd).iter().zip(&before).zip(&targets)
                {
                    let off = |joint: &DAffine3| {
                        gaze(joint).angle_between(target.as_dvec3() - joint.translation)
                    };
                    let turn = off(&before[5]).min(limit.into()) * f64::from(weight);
                    assert!(
                        (off(&after[5]) - (off(&before[5]) - turn)).abs() < 1e-3,
                        "seed {seed}"
                    );
                }
            }
        }
    }
}

#[test]
fn feet_go_onto_their_heights_and_the_pelvis_sinks_to_the_lower() {
    let at = |name: &str, parent, x, y| {
        Joint::new(name, parent, Transform::from_translation(DVec3::new(x, y, 0.0)))
    };
    let mut joints = vec![at("pelvis", None, 0.0, 2.0 * BONE)];
    for (side, x) in [("left", 0.1), ("right", -0.1)] {
        let hip = joints.len();
        joints.push(at(&format!("{side} hip"), Some(0), x, 0.0));
        joints.push(at(&format!("{side} knee"), Some(hip), 0.0, -BONE));
        joints.push(at(&format!("{side} foot"), Some(hip + 1), 0.0, -BONE));
    }
    joints[0].rest.rotation = DQuat::from_rotation_y(0.3);
    let archive = bake(&Model::new(joints, vec![]));
    let heights = [[0.2, 0.0], [-0.2, 0.1], [0.3, -0.1], [-0.1, -0.3], [0.1, 0.2]];
    for backend in Backend::supported() {
        let mut crowd = crowd_of(&archive, backend, &vec![vec![]; heights.len()]);
        let before = posed(&mut crowd).remove(0);
        for (side, leg) in [[1, 2, 3], [4, 5, 6]].into_iter().enumerate() {
            let foot = crowd.add_ik(Ik::foot(leg, Some(0))).unwrap();
            aim(&mut crowd, foot, &heights.map(|heights| 2.0 * heights[side] as f32), 0.5);
        }
        for (pose, [left, right]) in posed(&mut crowd).iter().zip(heights) {
            for (joint, rise) in [(0, f64::min(left, right).min(0.0)), (3, left), (6, right)] {
                let wanted = DAffine3::from_translation(DVec3::Y * rise) * before[joint];
                assert!(pose[joint].abs_diff_eq(wanted, 1e-4), "joint {joint} at {left}, {right}");
            }
            assert!(
                [2, 5]
                    .iter()
                    .all(|&knee| pose[knee].translation.z > before[knee].translation.z - 1e-3)
            );
        }
    }
}

#[test]
fn an_override_replaces_any_joint_even_one_that_no_clip_moves() {
    let (archive, layers) = scene(14, 11);
    let local = Palette::local_space(&archive);
    for backend in Backend::supported() {
        let mut crowd = crowd_of(&archive, backend, &layers);
        let (people, before, locals) =
            (Vec::from_iter(crowd.instances()), posed(&mut crowd), matrices(&mut crowd, &local));
        let copy = |slot: usize| {
            locals[slot].iter().map(|it| it.as_affine3a()).enumerate().collect::<Vec<_>>()
        };
        crowd.override_joints(people[2], copy(9), 1.0).unwrap();
        let nudged = locals[4][3] * DAffine3::from_rotation_translation(bend(40.0), DVec3::X);
        crowd.override_joints(people[4], [(3, nudged.as_affine3a())], 1.0).unwrap();

        assert_alike(&matrices(&mut crowd, &local)[4][3..4], &[nudged]);
        let after = posed(&mut crowd);
        assert_alike(&after[2], &before[9]);
        assert!((0..11).all(|slot| [2, 4].contains(&slot) || after[slot] == before[slot]));

        crowd.override_joints(people[2], [], 1.0).unwrap();
        crowd.override_joints(people[4], copy(9), 0.0).unwrap();
        assert_eq!(posed(&mut crowd), before);
    }
}

#[test]
fn half_way_to_where_a_mirrored_joint_already_is_changes_nothing() {
    for corner in 0..8 {
        let mut model = limb(1000, []);
        let signs = [1, 2, 4].map(|bit| if corner & bit == 0 { 1.0 } else { -1.0 });
        model.joints[KNEE].rest.scale = DVec3::from(signs) * DVec3::new(1.0, 2.0, 3.0);
        model.joints[KNEE].rest.rotation = bend(30.0);
        let archive = bake(&model);
        let mut crowd = crowd_of(&archive, Backend::fastest(), &[vec![]]);
        let one = crowd.instances().next().unwrap();
        let before = posed(&mut crowd);
        let locals = matrices(&mut crowd, &Palette::local_space(&archive)).remove(0);
        crowd
            .override_joints(one, locals.iter().map(|it| it.as_affine3a()).enumerate(), 0.5)
            .unwrap();
        assert_alike(&posed(&mut crowd)[0], &before[0]);
    }
}

#[test]
fn an_override_blends_by_its_weight_and_comes_before_ik() {
    let archive = bake(&limb(1000, []));
    let mut crowd = crowd_of(&archive, Backend::fastest(), &[vec![]]);
    let one = crowd.instances().next().unwrap();
    let knee =
        |degrees, length| DAffine3::from_rotation_translation(bend(degrees), DVec3::Y * length);
    crowd.override_joints(one, [(KNEE, knee(90.0, 1.5).as_affine3a())], 0.5).unwrap();
    assert_alike(&posed(&mut crowd)[0][KNEE..FOOT], &[knee(45.0, 1.0)]);

    let ik = crowd.add_ik(Ik::reach(LEG)).unwrap();
    aim(&mut crowd, ik, &[Vec3::X * 1.4], 1.0);
    let hand = Palette::socket(&archive, FOOT, glam::Mat4::IDENTITY).unwrap();
    assert!(matrices(&mut crowd, &hand)[0][0].translation.distance(DVec3::X * 1.4) < 1e-5);
    let mut plain = [[0.0; 12]];
    crowd.pose(Posing::new(&hand).unadjusted(), &mut plain).unwrap();
    assert_eq!([3, 7, 11].map(|index| plain[0][index]), [0.0, 1.0, 0.0]);

    crowd.despawn(one).unwrap();
    crowd.spawn();
    assert_eq!(posed(&mut crowd)[0][FOOT].translation, DVec3::Y);
}

#[test]
fn impossible_iks_and_overrides_are_refused_and_change_nothing() {
    let archive = bake(&limb(1000, []));
    let mut crowd = crowd_of(&archive, Backend::fastest(), &[vec![]]);
    let one = crowd.instances().next().unwrap();
    crowd.override_joints(one, [(KNEE, Affine3A::from_scale(Vec3::ZERO))], 1.0).unwrap();
    let before = posed(&mut crowd);
    assert_eq!(before[0][FOOT].translation, DVec3::ZERO);

    let refusals: [(Result<(), Error>, &str); 10] = [
        (crowd.add_ik(Ik::reach([HIP, FOOT, KNEE])).map(drop), "\"knee\" is not beneath \"foot\""),
        (crowd.add_ik(Ik::reach([HIP, HIP, KNEE])).map(drop), "\"hip\" is not beneath \"hip\""),
        (crowd.add_ik(Ik::foot(LEG, Some(KNEE))).map(drop), "\"hip\" is not beneath \"knee\""),
        (crowd.add_ik(Ik::reach(LEG).with_detached_end()).map(drop), "not detached from \"hip\""),
        (crowd.add_ik(Ik::look_at(3, PI)).map(drop), "no joint 3"),
        (crowd.add_ik(Ik::look_at(HIP, -1.0)).map(drop), "cannot be -1"),
        (crowd.add_ik(Ik::look_at(HIP, PI).pointing(Vec3::ZERO)).map(drop), "no direction"),
        (
            crowd.override_joints(one, [(HIP, Affine3A::IDENTITY), (3, Affine3A::IDENTITY)], 1.0),
            "no joint 3",
        ),
        (crowd.override_joints(one, [(HIP, Affine3A::NAN)], 1.0), "\"hip\" is not finite"),
        (crowd.override_joints(one, [], 1.5), "cannot be 1.5"),
    ];
    for (outcome, cause) in refusals {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(posed(&mut crowd), before);
}
