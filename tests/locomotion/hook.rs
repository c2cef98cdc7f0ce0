//! A game's own changes to local poses.

use glam::{Affine3A, DQuat, Quat, Vec3};
use throng::{
    Archive, Backend, Crowd, Error, Instance, Layer, LocalPoses, Palette, PoseHook, Posing,
    Selection, to_affine,
};

use crate::support::{open, secs};
use crate::walker::{WALK, baker, builder};

const SHIN: usize = 9;
const FOOT: usize = 10;

/// A walker whose joints have axes of their own.
fn crowd(backend: Backend) -> (Archive, Crowd, Vec<Instance>) {
    let mut model = builder([WALK.clip("walk")]).build().unwrap();
    model
        .joints
        .iter_mut()
        .zip(0..)
        .for_each(|(joint, it)| joint.rest.rotation = DQuat::from_rotation_z(f64::from(it) * 0.1));
    let archive = open(baker(&model));
    let mut crowd = Crowd::with_layers(&archive, 1);
    crowd.set_backend(backend).unwrap();
    let all = crowd.spawn_many(700);
    for &instance in &all {
        crowd
            .set_layers(
                instance,
                &[Layer::new(archive.clip("walk").unwrap())
                    .at(secs(instance.slot() as f64 / 700.0))],
            )
            .unwrap();
    }
    (archive, crowd, all)
}

fn posed(crowd: &mut Crowd, posing: Posing<'_>) -> Vec<Vec<Affine3A>> {
    // Every palette here is laid out as this one is.
    let layout = Palette::model_space(crowd.archive());
    let mut out = layout.buffer(crowd.slot_count());
    crowd.pose(posing, &mut out).unwrap();
    (0..crowd.slot_count())
        .map(|index| layout.matrices(&out, index).unwrap().iter().map(to_affine).collect())
        .collect()
}

fn turn_of(slot: usize) -> Quat {
    Quat::from_scaled_axis(Vec3::new(0.3, slot as f32 * 0.01, -0.2))
}

/// Notes where the foot is, in model space and then in its parent's, and moves the shin.
struct Kick;

impl PoseHook for Kick {
    type State = [[f32; 12]; 2];

    fn adjust(&self, poses: &mut LocalPoses<'_>, states: &mut [Self::State]) {
        for (state, seen) in states.iter_mut().zip(poses.in_model(FOOT).zip(poses.local(FOOT))) {
            *state = [seen.0, seen.1].map(|it| it.to_cols_array());
        }
        let turns = Vec::from_iter(poses.slots().iter().map(|&slot| turn_of(slot)));
        poses.turn(SHIN, turns);
        poses.shift(SHIN, std::iter::repeat(Vec3::X));
        poses.turn(FOOT, std::iter::repeat(Quat::NAN));
    }
}

#[test]
fn a_hook_sees_what_palettes_show_and_its_changes_go_down_the_hierarchy() {
    for backend in Backend::supported() {
        let (archive, mut crowd, all) = crowd(backend);
        let (model, local) = (Palette::model_space(&archive), Palette::local_space(&archive));
        let [plain, locals] = [&model, &local].map(|palette| posed(&mut crowd, palette.into()));
        let some = Vec::from_iter(all.iter().copied().rev().filter(|it| it.slot() % 3 > 0));
        let mut states = vec![[[0.0; 12]; 2]; all.len()];
        let hooked = posed(
            &mut crowd,
            Posing::new(&model).of(Selection::Compacted(&some)).with_hook(&Kick, &mut states),
        );

        assert!(states.iter().step_by(3).all(|state| *state == [[0.0; 12]; 2]));
        for (pose, slot) in hooked.iter().zip(some.iter().map(|it| it.slot())) {
            let [in_model, in_parent] = states[slot].map(|it| Affine3A::from_cols_array(&it));
            assert!(
                in_model.abs_diff_eq(plain[slot][FOOT], 1e-5)
                    && in_parent.abs_diff_eq(locals[slot][FOOT], 1e-5)
            );
            let knee = Vec3::from(plain[slot][SHIN].translation);
            let change = Affine3A::from_rotation_translation(turn_of(slot), knee + Vec3::X)
                * Affine3A::from_translation(-knee);
            for (joint, (found, &before)) in pose.iter().zip(&plain[slot]).enumerate() {
                let expected =
                    if (SHIN..=FOOT + 1).contains(&joint) { change * before } else { before };
                assert!(found.abs_diff_eq(expected, 1e-5), "joint {joint} of {slot}");
            }
        }
        let refused = crowd
            .pose(Posing::new(&model).with_hook(&Kick, &mut states[1..]), &mut model.buffer(700));
        assert!(matches!(refused, Err(Error::BadValue(_))));
    }
}

struct Swell(Affine3A);

impl PoseHook for Swell {
    type State = ();

    fn adjust(&self, poses: &mut LocalPoses<'_>, _: &mut [()]) {
        poses.set_local(FOOT, std::iter::repeat(self.0));
    }
}

#[test]
fn a_hook_without_state_can_set_a_local_transform() {
    let (archive, mut crowd, _) = crowd(Backend::fastest());
    let swollen = Affine3A::from_scale_rotation_translation(Vec3::splat(2.0), turn_of(9), Vec3::Y);
    let palette = Palette::local_space(&archive);
    let poses = posed(&mut crowd, Posing::new(&palette).with_hook(&Swell(swollen), &mut []));
    assert!(poses.iter().all(|pose| pose[FOOT].abs_diff_eq(swollen, 1e-5)));
}
