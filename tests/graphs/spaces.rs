//! Blend spaces in trees: their weights, their modes and how they keep time.

use glam::Vec2;
use serde_json::{Value, json};

use crate::shorthand::{clips, document, holding, looping, playing, with};
use crate::support::{Actor, assert_near, baker, clip, rig, source};

fn line(options: Value) -> Value {
    let points = json!([{"at": 0, "node": "walk"}, {"at": 1, "node": "run"}]);
    with(json!({"type": "blend_space_1d", "position": "a", "points": points}), options)
}

/// Each point is its x, its y and the value that it holds.
fn plane(points: &[[f64; 3]], options: Value) -> Actor {
    let name = |value: f64| format!("at{value}");
    let nodes = points.iter().map(|&[x, y, value]| json!({"at": [x, y], "node": name(value)}));
    let root = json!({"type": "blend_space_2d", "position": "at", "points": Vec::from_iter(nodes)});
    let clips = points.iter().map(|&[.., value]| holding(&name(value), value));
    playing(clips, with(root, options)).resting_at(0.0)
}

fn value_at(actor: &mut Actor, x: f32, y: f32) -> f32 {
    actor.set("at", Vec2::new(x, y));
    actor.advance(0.1);
    actor.value("Box:x")
}

/// Plays the walk for 0.3 s and then the run for 0.1 s.
fn run_time_after_a_switch(options: Value) -> f64 {
    let mut actor = playing(clips("walk run", 1.0), line(options));
    actor.advance(0.3);
    actor.set("a", 1.0);
    actor.advance(0.1);
    actor.assert_weights(&[("walk", 0.0), ("run", 1.0)]);
    actor.time("run")
}

fn refusal(clips: impl IntoIterator<Item = throng_bake::model::Clip>, root: Value) -> String {
    let baked = baker(&rig(clips)).graph(source(&document(root))).bake();
    baked.expect_err("it should be refused").to_string()
}

#[test]
fn a_line_blends_its_neighbours_and_clamps_outside() {
    let clips = [holding("walk", 1.0), holding("run", 3.0)];
    let mut actor = playing(clips, line(json!({}))).resting_at(0.0);
    for (position, value) in [(0.0, 1.0), (0.5, 2.0), (1.0, 3.0), (2.0, 3.0), (-1.0, 1.0)] {
        actor.set("a", position);
        actor.advance(0.1);
        assert_near(actor.value("Box:x"), value);
    }
}

#[test]
fn two_points_in_one_place_are_refused() {
    let points = json!([{"at": 1, "node": "walk"}, {"at": 1, "node": "run"}]);
    assert!(refusal(clips("walk run", 1.0), line(json!({"points": points}))).contains("points[1]"));
}

#[test]
fn a_plane_is_barycentric_inside_and_takes_the_nearest_edge_outside() {
    let mut actor = plane(&[[0.0, 0.0, 0.0], [1.0, 0.0, 10.0], [0.0, 1.0, 20.0]], json!({}));
    for (x, y, value) in [(0.25, 0.25, 7.5), (1.0, 1.0, 15.0), (3.0, -1.0, 10.0)] {
        assert_near(value_at(&mut actor, x, y), value);
    }
}

#[test]
fn triangles_are_delaunays_unless_they_are_given() {
    let kite = [[-2.0, 0.0, 1.0], [2.0, 0.0, 3.0], [0.0, 1.0, 10.0], [0.0, -1.0, 20.0]];
    assert_near(value_at(&mut plane(&kite, json!({})), 0.0, 0.0), 15.0);
    let given = json!({"triangles": [[0, 1, 2], [0, 1, 3]]});
    assert_near(value_at(&mut plane(&kite, given), 0.0, 0.0), 2.0);
}

#[test]
fn collinear_points_blend_along_their_line() {
    let mut actor = plane(&[[0.0, 0.0, 0.0], [2.0, 2.0, 30.0], [1.0, 1.0, 10.0]], json!({}));
    for (x, y, value) in [(0.5, 0.5, 5.0), (2.0, 1.0, 20.0), (9.0, 5.0, 30.0)] {
        assert_near(value_at(&mut actor, x, y), value);
    }
}

#[test]
fn a_discrete_space_plays_the_nearest_point_and_the_first_listed_on_a_tie() {
    let mut actor =
        plane(&[[1.0, 0.0, 10.0], [0.0, 0.0, 5.0], [0.0, 1.0, 20.0]], json!({"mode": "discrete"}));
    for (x, y, value) in [(0.2, 0.3, 5.0), (0.2, 0.6, 20.0), (0.5, 0.0, 10.0)] {
        assert_near(value_at(&mut actor, x, y), value);
    }
    let points = json!([{"at": 1, "node": "run"}, {"at": 0, "node": "walk"}]);
    let root = line(json!({"mode": "discrete", "position": 0.5, "points": points}));
    playing(clips("walk run", 1.0), root).assert_course("run", 0.1, &[1.0]);
}

#[test]
fn only_a_carrying_space_hands_its_time_to_the_next_point() {
    assert_near(run_time_after_a_switch(json!({"mode": "discrete_carry"})), 0.4);
    assert_near(run_time_after_a_switch(json!({"mode": "discrete"})), 0.1);
}

#[test]
fn a_point_without_weight_waits_unless_the_points_are_independent() {
    assert_near(run_time_after_a_switch(json!({})), 0.1);
    assert_near(run_time_after_a_switch(json!({"sync": "independent"})), 0.4);
}

#[test]
fn a_cycle_puts_every_clip_at_one_phase_whatever_its_weight() {
    let (mutable, constant) = (
        json!({"sync": "cyclic_mutable"}),
        json!({"sync": "cyclic_constant", "cycle_length": 0.5}),
    );
    for (sync, position, walk) in
        [(&mutable, 0.5, 0.2), (&mutable, 0.0, 0.3), (&constant, 0.5, 0.6)]
    {
        let mut actor = playing([looping("walk", 1.0), looping("run", 2.0)], line(sync.clone()));
        actor.set("a", position);
        actor.advance(0.3);
        actor.set("a", 0.25);
        actor.advance(0.0);
        assert_near(actor.time("walk"), walk);
        assert_near(actor.time("run"), 2.0 * walk);
    }
}

#[test]
fn each_clip_of_a_cycle_keeps_its_own_loop_mode() {
    let root = line(json!({"sync": "cyclic_constant", "cycle_length": 1, "position": 0.5}));
    let mut actor = playing([looping("walk", 1.0), clip("run", 2.0)], root);
    actor.advance(1.25);
    assert_near(actor.time("walk"), 0.25);
    assert_near(actor.time("run"), 2.0);
}

#[test]
fn a_walk_and_a_run_share_a_cycle_of_their_mean_length_a_hundred_times_over() {
    let root = line(json!({"sync": "cyclic_mutable", "position": 0.5}));
    let mut actor = playing([looping("walk", 1.0), looping("run", 0.5)], root);
    for tick in 1..=4500 {
        actor.advance(throng::Time::TICK);
        let phase = f64::from(tick % 45) / 45.0;
        assert_near(actor.time("walk"), phase);
        assert_near(actor.time("run"), phase / 2.0);
    }
}

#[test]
fn a_cycle_needs_plain_clips_that_take_time() {
    let cyclic = line(json!({"sync": "cyclic_mutable"}));
    assert!(refusal([clip("walk", 1.0), clip("run", 0.0)], cyclic.clone()).contains("points[1]"));
    let mut scaled = cyclic;
    scaled["points"][0]["node"] = json!({"type": "time_scale", "input": "walk"});
    assert!(refusal(clips("walk run", 1.0), scaled).contains("points[0]"));
    let endless = line(json!({"sync": "cyclic_constant", "cycle_length": 0}));
    assert!(refusal(clips("walk run", 1.0), endless).contains("cycle_length"));
}

#[test]
fn neighbours_play_on_with_no_weight() {
    for (sync, time) in [("none", 0.1), ("neighbours", 0.4)] {
        let points =
            json!([{"at": 0, "node": "A"}, {"at": 1, "node": "B"}, {"at": 2, "node": "C"}]);
        let root = json!({"type": "blend_space_1d", "sync": sync, "points": points});
        let mut actor = playing(["A", "B", "C"].map(|name| looping(name, 1.0)), root);
        actor.advance(0.3);
        actor.set("blend_position", 1.5);
        actor.advance(0.1);
        assert_near(actor.time("B"), time);
        assert_near(actor.time("C"), 0.1);
    }
}
