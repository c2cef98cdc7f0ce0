//! Matching a speed, and going between loops and clips that play once by their footfalls.

use glam::Vec3;
use serde_json::{Value, json};
use throng::{Archive, Crowd, Time, Variation};
use throng_bake::{Footfalls, Proportion};

use crate::footprints::Footprints;
use crate::support::{open, source};
use crate::walker::{RUN, WALK, Walk, baker, builder, captured};

fn archive(root: &Value) -> Archive {
    let stop = Walk { seconds: 2.4, ..WALK }.clip("stop");
    let mut clips = builder([WALK.clip("walk"), RUN.clip("run"), stop].map(captured));
    clips.edit("stop").trim(0.35..);
    ["walk", "run", "stop"]
        .into_iter()
        .for_each(|name| _ = clips.edit(name).footfalls(Footfalls::default()));
    clips.clip("idle").length(3.0).loop_mode(throng::LoopMode::Linear);
    let legs = Proportion::legs(["*Leg"]);
    open(
        baker(&clips.build().unwrap())
            .proportion("legs", legs)
            .graph(source(&json!({"id": "g", "root": root}))),
    )
}

fn blend(sync: &str) -> Value {
    let points =
        json!([{"at": 0, "node": "idle"}, {"at": 1, "node": "walk"}, {"at": 3, "node": "run"}]);
    json!({"type": "blend_space_1d", "position": "speed", "sync": sync, "points": points})
}

/// The speeds that 70 instances go at, over what each was asked for.
fn shares(input: &Value, prepare: impl Fn(&mut Crowd)) -> Vec<f32> {
    let graph = archive(&json!({"type": "match_speed", "speed": "speed", "input": input}))
        .graph("g")
        .unwrap();
    let mut crowd = Crowd::new(&graph);
    crowd.spawn_many(70);
    let asked = Vec::from_iter((0..70).map(|slot| 0.3 + slot as f32 * 0.06));
    crowd.column_mut(graph.parameter("speed").unwrap()).unwrap().copy_from_slice(&asked);
    prepare(&mut crowd);
    // A random node makes its first pick in its first step.
    crowd.advance(Time::ZERO).unwrap();
    let mut gone = [Vec3::ZERO; 70];
    for _ in 0..600 {
        crowd.advance(Time::TICK).unwrap();
        gone.iter_mut()
            .zip(crowd.root_motion())
            .for_each(|(gone, motion)| *gone += motion.translation);
    }
    gone.iter().zip(asked).map(|(gone, asked)| gone.z / 10.0 / asked).collect()
}

#[test]
fn any_kind_of_input_covers_the_ground_at_the_speed_that_is_asked() {
    let machine = json!({"type": "machine", "initial": "Go", "states": [{"name": "Go", "node": blend("markers")}]});
    let mix = json!({"type": "blend2", "base": "walk", "input": "run", "amount": 0.3});
    let scaled = json!({"type": "time_scale", "scale": 1.7, "input": "run"});
    let random = json!({"type": "random", "inputs": [{"node": "walk"}, {"node": "run"}]});
    for input in [
        json!("walk"),
        blend("markers"),
        blend("cyclic_mutable"),
        blend("none"),
        machine,
        mix,
        scaled,
        random,
    ] {
        let shares = shares(&input, |_| {});
        assert!(shares.iter().all(|share| (share - 1.0).abs() < 0.002), "{input}: {shares:?}");
    }
}

#[test]
fn longer_legs_and_a_pace_do_not_change_the_speed_but_a_time_scale_does() {
    let varied = shares(&blend("markers"), |crowd| {
        crowd.variation_mut(crowd.archive().proportion("legs").unwrap()).unwrap()[..40].fill(1.3);
        crowd.variation_mut(Variation::PACE).unwrap()[20..].fill(0.8);
        crowd.set_time_scale(crowd.instances().last().unwrap(), 0.5).unwrap();
    });
    assert!(
        varied[..69].iter().all(|share| (share - 1.0).abs() < 0.002)
            && (varied[69] - 0.5).abs() < 0.002,
        "{varied:?}"
    );
}

#[test]
fn the_rate_keeps_within_its_limits_and_an_idle_plays_on() {
    for (node, speed, expected) in [
        (json!({"input": "walk", "max_rate": 1.5}), 9.0, 1.5),
        (json!({"input": "walk", "min_rate": 0.5}), 0.0, 0.5),
        (json!({"input": "walk"}), -0.25, 0.25),
        (json!({"input": blend("markers")}), 0.0, 1.0),
    ] {
        let mut root = json!({"type": "match_speed", "speed": "speed"});
        root.as_object_mut().unwrap().extend(node.as_object().unwrap().clone());
        let graph = archive(&root).graph("g").unwrap();
        let mut crowd = Crowd::new(&graph);
        let walker = crowd.spawn();
        crowd.set(walker, graph.parameter::<f32>("speed").unwrap(), speed).unwrap();
        crowd.advance(0.1).unwrap();
        let time = crowd.shown_clips(walker).unwrap()[0].time.as_secs_f64();
        assert!((time - 0.1 * expected).abs() < 1e-5, "{node}: {time}");
    }
}

#[test]
fn a_node_with_no_speed_to_match_or_impossible_rates_is_refused() {
    let mut clips = builder([captured(WALK.clip("walk"))]);
    clips.clip("idle");
    let model = clips.build().unwrap();
    for (root, cause) in [
        (json!({"type": "match_speed", "input": "idle"}), "`ground_speed`"),
        (json!({"type": "match_speed", "input": "walk", "min_rate": 2, "max_rate": 1}), "max_rate"),
    ] {
        let refusal = baker(&model)
            .graph(source(&json!({"id": "g", "root": root})))
            .bake()
            .unwrap_err()
            .to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_fade_by_markers_keeps_the_feet_into_a_clip_that_plays_once_and_out_again() {
    let transitions = json!([
        {"from": "Walk", "to": "Once", "xfade": 0.2, "sync": "markers"},
        {"from": "Once", "to": "Walk", "xfade": 0.2, "sync": "markers", "advance": "auto", "switch": "at_end"},
    ]);
    let states = json!([{"name": "Walk", "node": "walk"}, {"name": "Once", "node": "stop"}]);
    let graph = archive(&json!({"type": "machine", "initial": "Walk", "states": states, "transitions": transitions})).graph("g").unwrap();
    for ticks in (1..60).step_by(7) {
        let mut crowd = Crowd::new(&graph);
        let walker = crowd.spawn();
        crowd.advance(Time::TICK * ticks).unwrap();
        crowd.travel(walker, graph.state("Once").unwrap()).unwrap();
        let slide = Footprints::watch(&mut crowd, 3.0).worst_slide();
        assert!(slide < 0.005, "from tick {ticks}: {slide}");
        assert_eq!(crowd.state(walker).unwrap(), graph.state("Walk").unwrap());
    }
}

#[test]
fn nodes_within_nodes_give_the_outermost_speed() {
    let nest = |input, _| json!({"type": "match_speed", "default": 1.5, "input": input});
    let shares = shares(&(0..40).fold(json!("walk"), nest), |_| {});
    assert!(shares.iter().all(|share| (share - 1.0).abs() < 0.02), "{shares:?}");
}
