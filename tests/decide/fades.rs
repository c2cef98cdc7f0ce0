//! Cross-fades, and what interrupting them does.

use serde_json::json;

use crate::support::{Actor, assert_near, clip, switchboard};

const STATES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// Each state plays a clip of two seconds, once.
fn fading_over(seconds: f64) -> Actor {
    let states = STATES.map(|id| json!({"id": id, "clip": id, "looping": false}));
    Actor::in_graph(STATES.map(|id| clip(id, 2.0)), &switchboard(json!(states), seconds))
}

fn go(actor: &mut Actor, state: &str, dt: f64) {
    actor.set(state, true);
    actor.advance(dt);
}

#[test]
fn a_fade_counts_the_step_that_starts_it() {
    let mut actor = fading_over(0.2);
    actor.set("b", true);
    for weight in [0.25, 0.5, 0.75, 1.0, 1.0] {
        actor.advance(0.05);
        actor.assert_weights(&[("a", 1.0 - weight), ("b", weight)]);
    }
}

#[test]
fn interrupted_sources_keep_their_proportions_and_play_on() {
    let mut actor = fading_over(0.2);
    go(&mut actor, "b", 0.05);
    go(&mut actor, "c", 0.1);
    actor.assert_weights(&[("a", 0.375), ("b", 0.125), ("c", 0.5)]);
    assert_near(actor.time("a"), 0.15);
    assert_near(actor.time("b"), 0.15);
    assert_near(actor.time("c"), 0.1);

    actor.advance(0.1);
    actor.assert_weights(&[("a", 0.0), ("b", 0.0), ("c", 1.0)]);
}

#[test]
fn a_source_that_finishes_holds_its_end() {
    let mut actor = fading_over(1.0);
    actor.advance(1.9);
    go(&mut actor, "b", 0.5);
    assert_near(actor.weight("a"), 0.5);
    assert_near(actor.time("a"), 2.0);
}

#[test]
fn a_fifth_source_drops_the_lightest_and_the_rest_share_its_weight() {
    let mut actor = fading_over(1.0);
    for (state, dt) in [("b", 0.5), ("c", 0.1), ("d", 0.2), ("e", 0.5)] {
        go(&mut actor, state, dt);
    }
    let before = [("a", 0.18), ("b", 0.18), ("c", 0.04), ("d", 0.1), ("e", 0.5)];
    actor.assert_weights(&before);

    go(&mut actor, "f", 0.25);
    let after = before.map(|(id, weight)| (id, if id == "c" { 0.0 } else { weight / 0.96 * 0.75 }));
    actor.assert_weights(&after);
    assert_near(actor.weight("f"), 0.25);
}

#[test]
fn weights_sum_to_one_however_often_fades_are_interrupted() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut actor = fading_over(0.3);
    for _ in 0..300 {
        let dt = rng.choice([0.0, 0.001, 0.05, 0.29, 0.3]).unwrap();
        go(&mut actor, rng.choice(STATES).unwrap(), dt);
        assert_near(STATES.iter().map(|id| actor.weight(id)).sum::<f64>(), 1.0);
    }
}

#[test]
fn starting_a_state_ends_any_fade() {
    let mut actor = fading_over(1.0);
    go(&mut actor, "b", 0.5);
    actor.crowd.place(actor.instance, actor.graph().state("c").unwrap(), 0.25).unwrap();
    actor.assert_weights(&[("a", 0.0), ("b", 0.0), ("c", 1.0)]);
    assert_near(actor.time("c"), 0.5);
}
