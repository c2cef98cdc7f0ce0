//! Overrides and IK weights stay with their instance through restores, loads and reloads.

use glam::{Affine3A, DQuat, DVec3, Quat, Vec3};
use throng::{Archive, Crowd, Ik, Instance, ReloadLoss, Snapshot};
use throng_bake::model::{Joint, Model, Transform};

use crate::support::{Actor, assert_at, baker, clip, joint, open};
use crate::witness::saved;

/// A chain of joints a metre apart, each turned so far about y at rest.
fn chain(names: &[&str], turn: f64) -> Archive {
    let mut rest = Transform::IDENTITY;
    (rest.translation, rest.rotation) = (DVec3::Y, DQuat::from_rotation_y(turn));
    let joints =
        names.iter().zip(0_usize..).map(|(name, at)| Joint::new(*name, at.checked_sub(1), rest));
    open(baker(&Model::new(joints.collect(), vec![clip("a", 1.0)])))
}

fn bend(crowd: &mut Crowd, instance: Instance, name: &str) {
    let moved = Affine3A::from_rotation_translation(Quat::from_rotation_x(0.5), Vec3::X * 3.0);
    crowd.override_joints(instance, [(crowd.archive().joint(name).unwrap(), moved)], 1.0).unwrap();
}

#[test]
fn they_do_not_pass_to_the_next_instance_in_a_slot() {
    let archive = chain(&["hip", "head"], 0.0);
    // Whether the slot has passed on by the time of the rewind, and whether that is a load.
    for (is_reused, is_load) in [(false, false), (false, true), (true, false), (true, true)] {
        let (mut crowd, mut snapshot) = (Crowd::with_layers(&archive, 1), Snapshot::new());
        let glance = crowd.add_ik(Ik::look_at(1, 1.0)).unwrap();
        let [first, survivor] = [crowd.spawn(), crowd.spawn()];
        let (at_rest, bytes) = (joint(&mut crowd, first, "head"), saved(&crowd));
        crowd.snapshot(&mut snapshot);

        let mut fallen = first;
        if is_reused {
            crowd.despawn(first).unwrap();
            fallen = crowd.spawn();
        }
        [fallen, survivor].into_iter().for_each(|instance| bend(&mut crowd, instance, "head"));
        let (targets, weights) = crowd.ik_columns(glance).unwrap();
        targets.fill(Vec3::NEG_X);
        weights.fill(1.0);
        let adjusted = joint(&mut crowd, survivor, "head");
        if !is_reused {
            crowd.despawn(fallen).unwrap();
        }

        if is_load { crowd.load(&bytes) } else { crowd.restore(&snapshot) }.unwrap();
        assert_eq!(crowd.ik_columns(glance).unwrap().1, [0.0, 1.0]);
        assert_eq!(joint(&mut crowd, first, "head"), at_rest);
        assert_eq!(joint(&mut crowd, survivor, "head"), adjusted);
        assert_ne!(adjusted, at_rest);
    }
}

#[test]
fn a_reload_keeps_overrides_by_name_and_reports_what_it_cannot() {
    let mut actor = Actor::new(Crowd::with_layers(&chain(&["hip", "tail", "head"], 0.0), 1));
    let other = actor.crowd.spawn();
    bend(&mut actor.crowd, actor.instance, "head");
    bend(&mut actor.crowd, other, "tail");
    actor.crowd.add_ik(Ik::look_at(1, 1.0)).unwrap();
    let local = |actor: &mut Actor, parent| actor.joint(parent).inverse() * actor.joint("head");
    let before = local(&mut actor, "tail");
    assert_at(before.translation.as_vec3(), [3.0, 0.0, 0.0]);

    let lost = actor.crowd.reload(&chain(&["root", "hip", "neck", "head"], 0.7)).unwrap().lost;
    assert!(local(&mut actor, "neck").abs_diff_eq(before, 1e-5));
    assert_eq!(
        Vec::from_iter(lost.iter().map(ReloadLoss::to_string)),
        [r#"the IK of "tail" is gone"#, r#"the joint "tail" is gone"#]
    );
    assert_at(joint(&mut actor.crowd, other, "head").translation.as_vec3(), [0.0, 4.0, 0.0]);
}
