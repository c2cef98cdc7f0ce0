//! What the bake says about root motion that it cannot take exactly.

use glam::{DAffine3, DQuat, DVec3};
use throng_bake::model::{Clip, Curve, Joint, Model, Track, Transform};
use throng_bake::{Baker, RootAxes, Time};

fn warnings_for_a_turn_under(scale: DVec3) -> Vec<String> {
    let mut turn = Clip::new("Turn", Time::from_secs(1));
    let keys = [(Time::ZERO, DQuat::IDENTITY), (turn.length, DQuat::from_rotation_y(1.0))];
    turn.tracks.push(Track::Rotation(0, Curve::linear(keys)));
    let root =
        Joint::new("root", None, Transform::IDENTITY).with_offset(DAffine3::from_scale(scale));
    let model = Model::new(vec![root], vec![turn]);
    let baked = Baker::new(&model).root_motion("root", RootAxes::ALL).bake().unwrap();
    baked.warnings.iter().map(ToString::to_string).collect()
}

#[test]
fn a_turn_under_an_uneven_scale_draws_a_warning() {
    let warnings = warnings_for_a_turn_under(DVec3::new(1.0, 2.0, 3.0));
    assert!(
        matches!(&warnings[..], [only] if only.contains("Turn") && only.contains("uneven scale"))
    );
}

#[test]
fn a_scale_that_is_even_across_the_turn_draws_none() {
    for scale in [DVec3::splat(0.01), DVec3::new(2.0, 5.0, 2.0), DVec3::new(-1.0, 1.0, 1.0)] {
        assert_eq!(warnings_for_a_turn_under(scale), [""; 0], "{scale}");
    }
}
