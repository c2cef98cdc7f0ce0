//! Clip sets, random nodes and offsets.

use serde_json::{Value, json};
use throng::{Crowd, Error, Graph, LoopMode, Time, Variation};
use throng_bake::model::{Clip, Marker};

use crate::support::{Actor, assert_near, calling, clip, flush, secs};

fn looping(name: &str, seconds: f64, feet: [f64; 2]) -> Clip {
    let markers =
        [(feet[0], "left"), (feet[1], "right")].map(|(at, foot)| Marker::new(secs(at), foot));
    calling(name, seconds, &[(feet[1], name)])
        .with_loop_mode(LoopMode::Linear)
        .with_markers(markers.into())
}

fn walker(graph: &Value) -> Actor {
    Actor::in_graph([looping("walk", 1.0, [0.0, 0.5]), looping("stalk", 2.0, [0.4, 1.2])], graph)
}

#[test]
fn a_clip_set_changes_in_mid_stride_and_brings_its_own_length_and_events() {
    let mut actor =
        walker(&json!({"id": "g", "root": "walk", "clip_sets": {"spear": {"walk": "stalk"}}}));
    assert_eq!(actor.step(0.25), "");
    actor.set(Graph::CLIP_SET, actor.graph().choice(Graph::CLIP_SET, "spear").unwrap());
    assert_eq!(actor.step(0.3), "");
    // It was halfway from the left foot to the right.
    assert_near(actor.time("stalk"), 0.8 + 0.3);
    actor.assert_weights(&[("walk", 0.0), ("stalk", 1.0)]);
    assert_eq!(actor.step(0.2), "stalk");
}

#[test]
fn an_offset_lasts_through_an_order_to_everyone() {
    let states = json!([{"id": "Stand", "clip": "stalk"}, {"id": "March", "clip": "walk"}]);
    let mut actor = walker(&crate::support::switchboard(states, 0.1));
    actor.crowd.set_variation(actor.instance, Variation::PHASE, 0.25).unwrap();
    actor.crowd.set_variation(actor.instance, Variation::PACE, 0.5).unwrap();
    actor.advance(0.4);
    assert_near(actor.time("stalk"), 0.5 + 0.2);
    actor.set("March", true);
    actor.advance(0.4);
    assert_near(actor.time("walk"), 0.25 + 0.2);
    actor.crowd.set_phase(actor.instance, 0.0).unwrap();
    actor.advance(0.4);
    assert_near(actor.time("walk"), 0.2);
}

#[test]
fn a_variation_refuses_what_it_cannot_be() {
    let Actor { mut crowd, instance } = walker(&json!({"id": "g", "root": "walk"}));
    for pace in [0.0, -1.0, f32::NAN] {
        assert!(matches!(
            crowd.set_variation(instance, Variation::PACE, pace),
            Err(Error::BadValue(_))
        ));
    }
    assert!(matches!(
        crowd.set_variation(instance, Variation::MIRRORED, true),
        Err(Error::Mismatch(_))
    ));
    assert!(matches!(crowd.archive().proportion("legs"), Err(Error::NotFound { .. })));
}

/// What each of 400 instances plays, in ten shots.
fn picks(avoid_repeats: bool) -> Vec<Vec<String>> {
    let inputs = json!([{"node": "jab", "weight": 3}, {"node": "cross"}, {"node": "hook"}, {"node": "never", "weight": 0}]);
    let shot = json!({"type": "random", "inputs": inputs, "avoid_repeats": avoid_repeats});
    let blows = ["jab", "cross", "hook", "never"]
        .map(|name| calling(name, 0.2, &[(0.05, name), (0.15, name)]));
    let graph = json!({"id": "g", "root": {"type": "one_shot", "base": "idle", "shot": shot}});
    let graph = Actor::in_graph(blows.into_iter().chain([clip("idle", 1.0)]), &graph).graph();
    let mut crowd = Crowd::new(&graph);
    let mut picks = vec![Vec::new(); crowd.spawn_many(400).len()];
    for _ in 0..10 {
        crowd.column_mut(graph.parameter("parameters/request").unwrap()).unwrap().fill(1);
        (0..15).for_each(|_| _ = crowd.advance(Time::TICK).unwrap());
        let heard = flush(&mut crowd);
        let (first, second) = heard.split_at(400);
        assert!(
            first.iter().map(|it| &it.name).eq(second.iter().map(|it| &it.name)),
            "a pick did not hold"
        );
        first.iter().for_each(|it| picks[it.instance.slot()].push(it.name.clone()));
    }
    picks
}

#[test]
fn a_random_node_picks_by_weight_and_seed_and_can_avoid_repeats() {
    let free = picks(false);
    assert_eq!(free, picks(false));
    let share = |name: &str| free.concat().iter().filter(|it| *it == name).count() as f64 / 4000.0;
    for (name, expected) in [("jab", 0.6), ("cross", 0.2), ("hook", 0.2)] {
        assert!((share(name) - expected).abs() < 0.025, "{name}: {}", share(name));
    }
    assert_eq!(share("never"), 0.0);
    assert!(picks(true).iter().all(|own| own.windows(2).all(|pair| pair[0] != pair[1])));
}
