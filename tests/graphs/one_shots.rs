//! One-shots: their envelopes, their requests and their restarts.

use serde_json::{Value, json};
use throng::Time;

use crate::shorthand::{ABORT, FADE_OUT, FIRE, looping, playing, with};
use crate::support::{Actor, assert_near, clip};

/// A shot of 0.5 s that has just been asked for.
fn fired(options: Value) -> Actor {
    let root = with(json!({"type": "one_shot", "base": "idle", "shot": "shot"}), options);
    let mut actor = playing([looping("idle", 2.0), clip("shot", 0.5)], root);
    actor.set("request", FIRE);
    actor
}

fn fading() -> Actor {
    fired(json!({"fade_in": 0.1, "fade_out": 0.1}))
}

/// The ticks on which it becomes active, of the first so many.
fn starts(actor: &mut Actor, ticks: usize) -> Vec<usize> {
    let starts = (1..=ticks).filter(|_| {
        let was_active = actor.is_active("");
        actor.advance(Time::TICK);
        !was_active && actor.is_active("")
    });
    starts.collect()
}

#[test]
fn a_shot_fades_in_and_out_and_is_over_on_the_step_that_ends_it() {
    let mut actor = fading();
    for (step, weight) in (1..).zip([0.5, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.5, 0.0, 0.0]) {
        actor.advance(0.05);
        actor.assert_weights(&[("shot", weight), ("idle", 1.0 - weight)]);
        assert_eq!(actor.is_active(""), step < 10, "step {step}");
        assert_eq!(actor.get::<i32>("request"), 0);
    }
}

#[test]
fn without_fades_a_shot_is_all_there_up_to_its_last_pose() {
    fired(json!({})).assert_course("shot", 0.25, &[1.0, 1.0, 0.0]);
}

#[test]
fn an_additive_shot_leaves_the_base_whole() {
    let mut actor = fired(json!({"additive": true, "fade_in": 0.2}));
    actor.advance(0.1);
    actor.assert_weights(&[("idle", 1.0), ("shot", 0.5)]);
}

#[test]
fn each_fade_has_a_curve_of_its_own() {
    let curves = json!({"fade_in": 0.2, "fade_in_curve": {"in": "quad"}, "fade_out": 0.2, "fade_out_curve": {"in": "cubic"}});
    fired(curves).assert_course("shot", 0.1, &[0.25, 1.0, 1.0, 0.875, 0.0]);
}

#[test]
fn firing_again_restarts_the_shot_with_no_second_fade() {
    let mut actor = fading();
    actor.advance(0.3);
    actor.set("request", FIRE);
    actor.assert_course("shot", 0.05, &[1.0]);
    assert_near(actor.time("shot"), 0.05);
}

#[test]
fn an_abort_cuts_and_a_fade_out_starts_from_the_present_weight() {
    for (request, weights) in [(ABORT, [0.0; 3]), (FADE_OUT, [0.25, 0.0, 0.0])] {
        let mut actor = fading();
        actor.advance(0.05);
        actor.set("request", request);
        actor.assert_course("shot", 0.05, &weights);
        assert!(!actor.is_active(""));
    }
}

#[test]
fn a_looping_shot_ends_only_if_its_loop_is_broken() {
    for (breaks, weight) in [(false, 1.0), (true, 0.0)] {
        let shot = json!({"type": "clip", "clip": "shot", "loop": "linear"});
        let mut actor = fired(json!({"shot": shot, "break_loop_at_end": breaks}));
        actor.assert_course("shot", 0.3, &[1.0, 1.0, weight, weight]);
    }
}

#[test]
fn the_base_freezes_beneath_a_full_shot_unless_it_syncs() {
    for (sync, time) in [(false, 0.25), (true, 0.75)] {
        let mut actor = fired(json!({"sync": sync}));
        actor.assert_course("idle", 0.25, &[0.0, 0.0, 1.0]);
        assert_near(actor.time("idle"), time);
    }
}

#[test]
fn a_shot_restarts_a_second_after_its_end_until_it_is_aborted() {
    let mut actor = fired(json!({"auto_restart": {}}));
    assert_eq!(starts(&mut actor, 220), [1, 91, 181]);
    actor.set("request", ABORT);
    assert_eq!(starts(&mut actor, 200), [0; 0]);
}

#[test]
fn a_random_delay_is_within_its_range_and_follows_the_seed() {
    let seeded = |seed| {
        let mut actor = fired(json!({"auto_restart": {"delay": 0.5, "random_delay": 1}}));
        actor.crowd.set_seed(actor.instance, seed).unwrap();
        starts(&mut actor, 2000)
    };
    let gaps = Vec::from_iter(seeded(1).windows(2).map(|pair| pair[1] - pair[0]));
    assert!(gaps.iter().all(|gap| (60..=120).contains(gap)), "{gaps:?}");
    assert!(gaps.iter().any(|&gap| gap < 80) && gaps.iter().any(|&gap| gap > 100), "{gaps:?}");
    assert_eq!(seeded(1), seeded(1));
    assert_ne!(seeded(1), seeded(2));
}

#[test]
fn a_fade_out_takes_its_own_time_however_fast_the_shot_plays() {
    let courses: [(f64, &[f64]); 2] = [
        (2.0, &[1.0, 0.75, 0.5, 0.25, 0.0]),
        (0.5, &[[1.0; 16].as_slice(), &[0.75, 0.5, 0.25, 0.0]].concat()),
    ];
    for (scale, weights) in courses {
        let shot = json!({"type": "time_scale", "scale": scale, "input": "shot"});
        fired(json!({"shot": shot, "fade_out": 0.2})).assert_course("shot", 0.05, weights);
    }
}
