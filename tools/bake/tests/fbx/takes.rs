//! Takes, and the curves in them.

use throng_bake::Time;

use crate::common::{KEEP_SPACE, assert_at, error, model, placed};
use crate::fixture::Value::Long;
use crate::fixture::{
    CUBIC, Fbx, LINEAR, ROOT, STEP, STEP_NEXT, leaf, number, record, vector, whole,
};

const X: &str = "Lcl Translation/X";

/// A file with the bone "arm", which is returned, and its child "tip" 1 along X.
fn arm() -> (Fbx, i64) {
    let mut file = Fbx::default();
    let arm = file.bone("arm", ROOT, &[]);
    file.bone("tip", arm, &[vector("Lcl Translation", [1., 0., 0.])]);
    (file, arm)
}

fn x_at<const N: usize>(file: &Fbx, times: [f64; N]) -> [f64; N] {
    let model = model(file.ascii(), KEEP_SPACE);
    times.map(|time| (placed(&model, "arm", time).translation.x * 1e5).round() / 1e5)
}

#[test]
fn each_take_is_a_clip_that_starts_at_its_own_first_frame() {
    let (mut file, arm) = arm();
    for (name, frames) in [("A", [0, 30]), ("B", [40, 70])] {
        file.take(name, frames);
        file.curve(arm, X, LINEAR, &[(0, 0.), (100, 100.)]);
    }
    let clips = model(file.ascii(), KEEP_SPACE).clips;
    let found: Vec<_> = clips.iter().map(|clip| (&*clip.name, clip.length)).collect();
    assert_eq!(found, [("A", Time::from_secs(1)), ("B", Time::from_secs(1))]);
    assert_eq!(x_at(&file, [0., 1.]), [40., 70.]);
}

#[test]
fn a_take_without_a_range_covers_its_keys_and_one_without_curves_is_left_out() {
    let (mut file, arm) = arm();
    file.take("keyed", [0, 0]);
    file.curve(arm, X, LINEAR, &[(-15, 1.), (45, 3.)]);
    file.take("Take 001", [0, 100]);
    assert_eq!(model(file.ascii(), KEEP_SPACE).clips.len(), 1);
    assert_eq!(x_at(&file, [0., 1., 2.]), [1., 2., 3.]);
}

#[test]
fn steps_stay_sharp_and_curves_are_followed() {
    let keyed = |flags| {
        let (mut file, arm) = arm();
        file.take("take", [0, 60]);
        file.curve(arm, X, flags, &[(0, 0.), (30, 16.), (60, 32.)]);
        file
    };
    assert_eq!(x_at(&keyed(STEP), [0.9999, 1., 1.9999, 2.]), [0., 16., 16., 32.]);
    assert_eq!(x_at(&keyed(STEP_NEXT), [0., 0.0001, 1., 1.0001]), [0., 16., 16., 32.]);
    assert_eq!(x_at(&keyed(CUBIC), [0.25, 0.5, 0.75]), [2.5, 8., 13.5]);
}

#[test]
fn sparse_rotation_keys_turn_the_long_way() {
    let (mut file, arm) = arm();
    file.take("spin", [0, 30]);
    file.curve(arm, "Lcl Rotation/Z", LINEAR, &[(0, 0.), (30, 360.)]);
    assert_at(&model(file.ascii(), KEEP_SPACE), "tip", 0.25, [0., 1., 0.]);
}

#[test]
fn an_angle_that_wraps_between_sampled_frames_does_not_spin() {
    let (mut file, arm) = arm();
    file.take("turn", [0, 1]);
    file.curve(arm, "Lcl Rotation/Z", LINEAR, &[(0, 179.), (1, -179.)]);
    assert_at(&model(file.ascii(), KEEP_SPACE), "tip", 1. / 60., [-1., 0., 0.]);
}

#[test]
fn a_cycling_curve_repeats_beyond_its_keys() {
    let (mut file, arm) = arm();
    file.take("cycle", [0, 90]);
    let repeat = vec![leaf("Type", Long(b'R'.into())), leaf("Repetition", Long(-1))];
    let curve = file.curve(arm, X, LINEAR, &[(0, 0.), (15, 1.), (30, 0.)]);
    curve.push(record("Post-Extrapolation", Vec::new(), repeat));
    assert_eq!(x_at(&file, [1.5, 2., 2.25]), [1., 0., 0.5]);
}

#[test]
fn layers_are_mixed_by_weight() {
    let (mut file, arm) = arm();
    let take = file.take("layered", [0, 30]);
    file.curve(arm, X, LINEAR, &[(0, 0.), (30, 10.)]);
    file.layer(take, &[number("Weight", 50.)]);
    file.curve(arm, X, LINEAR, &[(0, 4.)]);
    assert_eq!(x_at(&file, [0., 1.]), [2., 12.]);
}

#[test]
fn muted_layers_do_not_play_and_solo_ones_play_alone() {
    let layered = |flags: [&str; 3], rest: f64| {
        let mut file = Fbx::default();
        let arm = file.bone("arm", ROOT, &[vector("Lcl Translation", [rest, 0., 0.])]);
        let take = file.object(["AnimationStack", "AnimStack", ""], "layered", Vec::new(), None);
        for (flag, x) in flags.into_iter().zip([1., 10., 100.]) {
            file.layer(take, &[whole(flag, 1)]);
            file.curve(arm, X, LINEAR, &[(0, 0.), (30, x)]);
        }
        file
    };
    for (flags, x) in [
        (["Lock", "Lock", "Lock"], 111.),
        (["Lock", "Mute", "Lock"], 101.),
        (["Mute", "Lock", "Lock"], 110.),
        (["Mute", "Mute", "Mute"], 0.),
        (["Solo", "Lock", "Solo"], 101.),
        (["Lock", "Solo", "Lock"], 10.),
    ] {
        assert_eq!(x_at(&layered(flags, 0.), [1.]), [x], "{flags:?}");
    }
    assert!(error(layered(["Mute", "Lock", "Lock"], 5.).ascii()).contains("its base layer is off"));
}

#[test]
fn bones_that_stay_still_do_not_count_towards_the_limit() {
    let (mut file, arm) = arm();
    let still = Vec::from_iter((0..250).map(|bone| file.bone(&bone.to_string(), arm, &[])));
    for take in 0..100 {
        file.take(&take.to_string(), [0, 120]);
        file.curve(arm, X, LINEAR, &[(0, 0.), (120, take as f64)]);
    }
    file.take("keyed", [0, 30 * 600]);
    file.curve(arm, X, LINEAR, &[(0, 0.), (30 * 600, 600.)]);
    for bone in still {
        file.curve(bone, X, CUBIC, &[(0, 2.), (30 * 600, 2.)]);
    }
    let model = model(file.ascii(), KEEP_SPACE);
    assert_eq!(model.clips.len(), 101);
    assert_at(&model, "249", 300., [302., 0., 0.]);
}

#[test]
fn a_small_file_cannot_ask_for_endless_samples() {
    let lasting = |frames| {
        let (mut file, arm) = arm();
        file.take("long", [0, frames]);
        for bone in 0..10 {
            let bone = file.bone(&bone.to_string(), arm, &[]);
            file.curve(bone, X, CUBIC, &[(0, 0.), (frames, 1.)]);
        }
        error(file.ascii())
    };
    assert_eq!(lasting(30 * 20_000), r#"take "long": it lasts 20000s; the limit is 14400s"#);
    assert!(lasting(30 * 7_000).starts_with(r#"take "long": the file needs too many samples"#));
}
