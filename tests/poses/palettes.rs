//! Palettes of some joints, and in other spaces.

use fastrand::Rng;
use glam::{Affine3A, DAffine3, Mat4, Quat, Vec3};
use throng::{Archive, Backend, Error, Palette, Posing};
use throng_bake::{Baker, Subset};

use crate::harness::{affine, assert_alike, bake, crowd_of, matrices, scene};
use crate::random::{self, Shape};

#[test]
fn a_socket_is_that_joint_of_the_full_pose_bit_for_bit() {
    for (seed, joints) in [(0, 5), (1, 53), (2, 130)] {
        let mut rng = Rng::with_seed(seed);
        let model = random::model(&mut rng, Shape::Forest, joints);
        for archive in [bake(&model), bake(&random::without_scale(model))] {
            let layers = random::crowd(&mut rng, &archive, 19, 3);
            for backend in Backend::supported() {
                let mut crowd = crowd_of(&archive, backend, &layers);
                let full = matrices(&mut crowd, &Palette::model_space(&archive));
                let mut crowd = crowd_of(&archive, backend, &layers);
                for joint in 0..joints {
                    let socket = Palette::socket(&archive, joint, Mat4::IDENTITY).unwrap();
                    let mut placed = vec![[f32::NAN; 12]; layers.len()];
                    crowd.pose(&socket, &mut placed).unwrap();
                    let wanted = full.iter().map(|pose| pose[joint]);
                    assert!(placed.iter().map(affine).eq(wanted), "joint {joint} on {backend}");
                }
            }
        }
    }
}

#[test]
fn a_sockets_offset_is_in_its_joints_axes() {
    let (archive, layers) = scene(9, 3);
    let mut crowd = crowd_of(&archive, Backend::fastest(), &layers);
    let offset = Affine3A::from_rotation_translation(Quat::from_rotation_x(1.0), Vec3::Y * 0.1);
    let full = matrices(&mut crowd, &Palette::model_space(&archive));
    let placed = matrices(&mut crowd, &Palette::socket(&archive, 7, offset.into()).unwrap());
    for (placed, full) in placed.iter().zip(full) {
        assert_alike(placed, &[full[7] * offset.as_daffine3()]);
    }
}

#[test]
fn local_transforms_multiply_out_to_the_model_pose() {
    let (archive, layers) = scene(23, 9);
    for backend in Backend::supported() {
        let mut crowd = crowd_of(&archive, backend, &layers);
        let models = matrices(&mut crowd, &Palette::model_space(&archive));
        for (locals, model) in
            matrices(&mut crowd, &Palette::local_space(&archive)).iter().zip(models)
        {
            let above = archive
                .joints()
                .map(|joint| joint.parent.map_or(DAffine3::IDENTITY, |it| model[it]));
            assert_alike(
                &Vec::from_iter(above.zip(locals).map(|(above, local)| above * local)),
                &model,
            );
        }
    }
}

#[test]
fn each_instances_world_transform_goes_first() {
    let (archive, layers) = scene(9, 21);
    let (palette, mut rng) = (Palette::skin(&archive, 0).unwrap(), Rng::with_seed(0));
    let world: Vec<_> = layers.iter().map(|_| random::transform(&mut rng)).collect();
    for backend in Backend::supported() {
        let (mut crowd, mut out) = (crowd_of(&archive, backend, &layers), palette.buffer(21));
        crowd.pose(Posing::new(&palette).in_world(&world), &mut out).unwrap();
        for (slot, plain) in matrices(&mut crowd, &palette).iter().enumerate() {
            let placed: Vec<_> = palette.matrices(&out, slot).unwrap().iter().map(affine).collect();
            assert_alike(
                &placed,
                &Vec::from_iter(plain.iter().map(|it| world[slot].as_daffine3() * it)),
            );
        }

        let short = crowd.pose(Posing::new(&palette).in_world(&world[..20]), &mut out);
        assert_eq!(short.unwrap_err().to_string(), "of 20 world transforms, none is for slot 20");
        let local = Palette::local_space(&archive);
        let refused = crowd.pose(Posing::new(&local).in_world(&world), &mut out);
        assert!(matches!(refused, Err(Error::Mismatch(_))));
    }
}

#[test]
fn a_subset_keeps_its_joints_as_they_are_and_has_ancestors_stand_in_for_the_rest() {
    let mut rng = Rng::with_seed(5);
    let model = random::model(&mut rng, Shape::Bush, 53);
    let baker = Baker::new(&model).subset("core", Subset::only(["joint 9", "joint 2?"]));
    let archive = Archive::from_bytes(&baker.bake().unwrap().bytes).unwrap();
    let (layers, kept) =
        (random::crowd(&mut rng, &archive, 17, 3), archive.subsets().next().unwrap().joints);

    for (index, skin) in archive.skins().enumerate() {
        let whole = Palette::skin(&archive, index).unwrap();
        let part = whole.clone().with_subset("core").unwrap();
        let entry_of = |joint: usize| skin.joints.iter().position(|&other| other as usize == joint);
        let stand_in = |entry: usize| {
            let lineage = std::iter::successors(Some(skin.joints[entry] as usize), |&joint| {
                model.joints[joint].parent
            });
            lineage
                .filter(|&joint| kept.contains(&(joint as u32)))
                .find_map(entry_of)
                .unwrap_or(entry)
        };
        assert_eq!(part.len(), (0..whole.len()).filter(|&entry| stand_in(entry) == entry).count());
        assert!(part.len() < whole.len() || index > 0);
        for backend in Backend::supported() {
            let mut crowd = crowd_of(&archive, backend, &layers);
            for (some, all) in matrices(&mut crowd, &part).iter().zip(matrices(&mut crowd, &whole))
            {
                let shown = part.stand_ins().iter().map(|&matrix| some[matrix as usize]);
                assert!(shown.eq((0..whole.len()).map(|entry| all[stand_in(entry)])));
            }
        }
    }
    let unknown = Palette::model_space(&archive).with_subset("cor").unwrap_err().to_string();
    assert!(unknown.contains("\"core\""), "{unknown}");
}
