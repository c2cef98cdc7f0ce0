//! What the bake says about root motion that it cannot take exactly.

use glam::{DAffine3, DQuat, DVec3};
use throng_bake::model::{Clip, Curve, Joint, Model, Track, Transform};
use throng_bake::{Baked, Baker, Error, RootAxes, RootRotation, Time};

fn bake_a_turn_under(scale: DVec3, axes: RootAxes) -> Result<Baked, Error> {
    let mut turn = Clip::new("Turn", Time::from_secs(1));
    let keys = [(Time::ZERO, DQuat::IDENTITY), (turn.length, DQuat::from_rotation_y(1.0))];
    turn.tracks.push(Track::Rotation(0, Curve::linear(keys)));
    let root =
        Joint::new("root", None, Transform::IDENTITY).with_offset(DAffine3::from_scale(scale));
    let hand = Joint::new("hand", Some(0), Transform::from_translation(DVec3::X));
    Baker::new(&Model::new(vec![root, hand], vec![turn])).root_motion("root", axes).bake()
}

#[test]
fn a_turn_under_an_uneven_scale_is_refused_with_an_edit_that_works() {
    // The slighter one shows only at the hand.
    for (scale, joint) in
        [(DVec3::new(1.0, 2.0, 3.0), "root"), (DVec3::new(1.001, 1.0, 1.0), "hand")]
    {
        let refusal = bake_a_turn_under(scale, RootAxes::ALL).unwrap_err().to_string();
        let parts = ["Turn", &format!("{joint:?}"), "uneven scale", "x, y and z"];
        assert!(parts.iter().all(|part| refusal.contains(part)), "{refusal}");
        let travel = RootAxes { rotation: RootRotation::None, scale: false, ..RootAxes::ALL };
        bake_a_turn_under(scale, travel).unwrap();
    }
}

#[test]
fn a_scale_that_is_even_across_the_turn_is_no_fault() {
    let rounded = DVec3::new(1.000_01, 1.0, 1.0);
    for scale in
        [DVec3::splat(0.01), DVec3::new(2.0, 5.0, 2.0), DVec3::new(-1.0, 1.0, 1.0), rounded]
    {
        assert_eq!(bake_a_turn_under(scale, RootAxes::ALL).unwrap().warnings, [], "{scale}");
    }
}
