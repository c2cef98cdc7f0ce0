//! What a builder says about each kind of mistake.

use glam::{Quat, Vec2, Vec3};
use throng_bake::model::Value;
use throng_bake::{Call, ClipBuilder, Ease, Keys, Sound, Sprites};

use crate::rig::rig;

const RAMP: [(f64, f64); 2] = [(0.0, 0.0), (1.0, 1.0)];

#[track_caller]
fn assert_refused(words: &str, fill: impl FnOnce(ClipBuilder<'_>) -> ClipBuilder<'_>) {
    let mut clips = rig();
    fill(clips.clip("attack"));
    let error = clips.bake().unwrap_err();
    let [problem] = error.problems() else { panic!("not one problem: {error}") };
    assert_eq!(problem.place, r#"clip "attack""#);
    assert!(problem.cause.contains(words), "{problem}");
}

#[test]
fn malformed_paths() {
    for path in ["Sword", "Sword:", "Sword::x", "Sword:position:", ""] {
        assert_refused(&format!("track {path:?} has a malformed path"), |it| it.set(path, 1.0));
    }
    assert_refused("not a node", |it| it.call(0.0, Call::new("hit").on("Sword:position")));
    assert_refused("not a node", |it| it.stop_on(0.0, "Pet:position"));
}

#[test]
fn types_that_disagree() {
    assert_refused("has Bool keys, but the property has Float", |it| {
        it.set(".:a", 1.0).set(":a", true)
    });
    assert_refused("lacks: it has Vec2 keys", |it| it.set(".:a:z", 1.0).set(".:a", Vec2::ONE));
    assert_refused("lacks: it has Rotation keys", |it| {
        it.set(".:a:x", 1.0).set(".:a", Quat::IDENTITY)
    });
    assert_refused("a component takes Float", |it| it.set(".:a:x", 1));
    let mixed = [(0.0, Value::Float(1.0)), (1.0, Value::Int(1))];
    assert_refused("key 1 is of type Int, not Float", |it| it.track(".:a", mixed));
    assert_refused("type Vec3, not Rotation", |it| it.rotation("hip", [(0.0, Vec3::X)]));
    assert_refused("discrete", |it| it.morph("Face", "smile", Keys::linear(RAMP).discrete()));
    assert_refused("named frames", |it| it.track(".:a", Keys::frames([(0.0, "a")]).continuous()));
}

#[test]
fn unknown_names_get_the_closest() {
    let clip = r#"the closest is "Take 001""#;
    assert_refused(clip, |it| it.next("Take 01"));
    assert_refused(clip, |it| it.fade_from("take 001", 0.1));
    assert_refused(clip, |it| it.play_on(0.0, "Pet", "Take001"));
    assert_refused(r#"the closest is "hip""#, |it| it.scale("Hips", [(0.0, Vec3::ONE)]));
    assert_refused(r#"the closest is "Face""#, |it| it.morph("face", "smile", RAMP));
    assert_refused(r#"the closest is "blink""#, |it| it.morph("Face", "blnk", RAMP));
}

#[test]
fn numbers_out_of_range() {
    assert_refused("NaN seconds", |it| it.track(".:a", [(f64::NAN, 1.0)]));
    assert_refused("not finite", |it| it.set(".:a", f64::INFINITY));
    assert_refused("16777217, not a whole number", |it| it.set(".:a", (1 << 24) + 1));
    assert_refused("zero rotation", |it| it.set(".:a", Quat::IDENTITY * 0.0));
    assert_refused("its length is -1s", |it| it.length(-1.0));
    assert_refused("its fade is -1s", |it| it.fade(-1.0));
    assert_refused("is -1s", |it| it.fade_from("attack", -1.0));
    assert_refused("outside the clip's 1s", |it| it.call(1.5, "late"));
    assert_refused("outside the clip's 1s", |it| it.span(0.5..1.5, "long"));
    assert_refused("outside the clip's 1s", |it| it.stop_on(-0.5, "Pet"));
    assert_refused("must end after it starts", |it| it.span(0.5..0.5, "empty"));
    assert_refused("argument", |it| it.call(0.0, Call::new("hit").arg(Vec2::NAN)));
    assert_refused("volume of -1", |it| it.sound(0.0, Sound::new("thud").volume(-1.0)));
    assert_refused("offset", |it| it.sound(0.0, Sound::new("thud").offsets(0.0, -1.0)));
    assert_refused("0.0 seconds", |it| it.sprites(".:frame", Sprites::even(0..2, 0.0)));
}

#[test]
fn curves_that_cannot_be_followed() {
    let eased = |eases: Vec<Ease>| Keys::linear(RAMP).eases(eases);
    assert_refused("2 eases for the 1 segments", |it| it.track(".:a", eased(vec![Ease::Step; 2])));
    let wild = Ease::Bezier([2.0, 0.0, 0.5, 1.0]);
    assert_refused("outside 0 to 1", |it| it.track(".:a", eased(vec![wild])));
    let backwards = Ease::Custom(vec![[0.6, 0.0], [0.4, 1.0]]);
    assert_refused("out of order", |it| it.track(".:a", eased(vec![backwards])));
    let handle = Keys::bezier([(0.0, 0.0, (0.5, 0.0), (0.0, 0.0))]);
    assert_refused("in handle after its key", |it| it.track(".:a", handle));
}

#[test]
fn every_mistake_is_reported_at_once() {
    let mut clips = rig();
    clips.edit("Take 1").call(0.0, "lost");
    clips.rename("Tack 001", "walk");
    clips.clip("a").set("nowhere", 1.0).set(".:size", 1.0).next("c");
    clips.clip("b").set(".:size", Vec2::ONE);
    clips.clip("b");
    let error = clips.bake().unwrap_err();
    assert_eq!(error.problems().len(), 6, "{error}");
    let clash =
        r#"clip "b": track ".:size" has Vec2 keys, but the property has Float keys in clip "a""#;
    assert_eq!(error.problems()[5].to_string(), clash);
}
