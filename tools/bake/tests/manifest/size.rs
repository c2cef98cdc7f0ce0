//! How large a rig is taken to be, which sets how far its tolerance grows.

use glam::DVec3;
use throng_bake::Baker;
use throng_bake::model::{Joint, Model, Transform};

use crate::figure::ACTOR;

fn add(model: &mut Model, parent: Option<usize>, at: DVec3) -> usize {
    let name = format!("prop{}", model.joints.len());
    model.joints.push(Joint::new(name, parent, Transform::from_translation(at)));
    model.joints.len() - 1
}

fn warnings(model: &Model) -> Vec<String> {
    Baker::new(model).bake().unwrap().warnings.into_iter().map(|it| it.cause).collect()
}

#[test]
fn distant_props_do_not_loosen_a_characters_tolerance() {
    for parent in [None, Some(0)] {
        let mut model = ACTOR.model();
        for distance in [150.0, -40.0, 12.0, 5.0] {
            let prop = add(&mut model, parent, DVec3::X * distance);
            add(&mut model, Some(prop), DVec3::Y);
            assert_eq!(warnings(&model), [""; 0], "{parent:?} {distance}");
        }
    }
    let mut small = Model::default();
    add(&mut small, None, DVec3::Y);
    add(&mut small, Some(0), DVec3::Y * 0.5);
    (1..5).for_each(|step| _ = add(&mut small, None, DVec3::Z * 150.0 * f64::from(step)));
    assert_eq!(warnings(&small), [""; 0]);
}

#[test]
fn a_large_character_grows_by_its_own_size_alone() {
    let mut giant = Model::default();
    (0..7).fold(None, |parent, _| Some(add(&mut giant, parent, DVec3::Y * 30.0)));
    let alone = warnings(&giant);
    assert!(alone[0].contains("grows 60.00 times"), "{alone:?}");
    add(&mut giant, Some(0), DVec3::X * 900.0);
    assert_eq!(warnings(&giant), alone);
}
