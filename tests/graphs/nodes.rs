//! Blends, filters, transition nodes and the nodes that bend time.

use serde_json::{Value, json};
use throng::{Crowd, Error, Targets};
use throng_bake::model::Event;

use crate::shorthand::{clips, holding, looping, machine, moving, playing, with};
use crate::support::{Actor, assert_near, calling, clip, secs};

/// Over a rest of 1, its inputs hold 2, 4 and 8.
fn mix(kind: &str, amount: f32, options: Value) -> Actor {
    let inputs = match kind.ends_with('3') {
        true => json!({"negative": "two", "base": "four", "positive": "eight"}),
        false => json!({"base": "two", "input": "four"}),
    };
    let root = with(with(json!({"type": kind, "amount": "a"}), inputs), options);
    let clips = [holding("two", 2.0), holding("four", 4.0), holding("eight", 8.0)];
    let mut actor = playing(clips, root).resting_at(1.0);
    actor.set("a", amount);
    actor.advance(0.3);
    actor
}

fn switch(inputs: Value, options: Value) -> Actor {
    playing(clips("sit stand", 0.5), with(json!({"type": "transition", "inputs": inputs}), options))
}

fn sit_and_stand(sit: Value, options: Value) -> Actor {
    let sit = with(json!({"name": "sit", "node": "sit"}), sit);
    switch(json!([sit, {"name": "stand", "node": "stand"}]), options)
}

fn request(actor: &mut Actor, input: &str) {
    let graph = actor.graph();
    let info = graph.parameters().find(|info| info.name.ends_with("transition_request")).unwrap();
    let choice = info.choices.iter().position(|choice| choice == input).unwrap();
    actor.set("transition_request", choice as i32 + 1);
}

#[test]
fn each_kind_of_blend_weighs_its_inputs_by_its_amount() {
    for (kind, amount, value) in [
        ("blend2", 0.25, 2.5),
        ("blend3", -0.25, 3.5),
        ("blend3", 0.5, 6.0),
        ("add2", 0.5, 3.5),
        ("add3", -0.25, 4.25),
        ("add3", 0.5, 7.5),
        ("sub2", 0.5, 0.5),
    ] {
        assert_near(mix(kind, amount, json!({})).value("Box:x"), value);
    }
}

#[test]
fn weights_multiply_down_the_tree() {
    let inner = json!({"type": "blend2", "base": "idle", "input": "run", "amount": 0.5});
    let root = json!({"type": "blend2", "base": inner, "input": "idle", "amount": "a"});
    let mut actor = playing([holding("idle", 0.0), holding("run", 3.0)], root).resting_at(0.0);
    for (amount, value) in [(0.0, 1.5), (0.5, 0.75)] {
        actor.set("a", amount);
        actor.advance(0.1);
        assert_near(actor.value("Box:x"), value);
    }
}

#[test]
fn an_input_without_weight_freezes_unless_the_node_syncs() {
    for kind in ["blend2", "add2", "sub2"] {
        for (sync, time) in [(false, 0.1), (true, 0.4)] {
            let mut actor = mix(kind, 0.0, json!({"sync": sync}));
            actor.set("a", 1.0);
            actor.advance(0.1);
            assert_near(actor.time("four"), time);
        }
    }
}

#[test]
fn a_blend_ends_with_its_heaviest_input_and_a_sum_with_its_base() {
    for (kind, amount, ticks) in
        [("blend2", 0.4, 31), ("blend2", 0.6, 61), ("add2", 1.0, 31), ("sub2", 1.0, 31)]
    {
        let exit = json!([{"from": "short", "to": "next", "advance": "auto", "switch": "at_end"}]);
        let mut root = machine("short next", exit);
        root["states"][0]["node"] =
            json!({"type": kind, "base": "short", "input": "long", "amount": amount});
        let mut actor = playing([clip("short", 0.5), clip("long", 1.0), clip("next", 1.0)], root);
        assert_eq!(actor.ticks_until("next"), Some(ticks), "{kind} at {amount}");
    }
}

#[test]
fn what_a_filter_leaves_out_takes_the_base_at_full_weight() {
    for (kind, amount, listed) in [("blend2", 0.25, 2.5), ("add2", 0.5, 3.5), ("sub2", 0.5, 0.5)] {
        let actor = mix(kind, amount, json!({"filter": {"tracks": ["Box:x"]}}));
        assert_near(actor.value("Box:x"), listed);
        assert_near(actor.value("Box:y"), 2.0);
    }
}

#[test]
fn a_listed_track_that_the_overlay_lacks_blends_towards_rest() {
    let filter = json!({"tracks": ["Box:x"]});
    let root =
        json!({"type": "blend2", "base": "two", "input": "bare", "amount": 0.25, "filter": filter});
    let mut actor = playing([holding("two", 2.0), clip("bare", 1.0)], root).resting_at(1.0);
    actor.advance(0.1);
    assert_near(actor.value("Box:x"), 1.75);
}

#[test]
fn a_filter_decides_whose_events_fire() {
    let signalling = |name: &str| {
        let call =
            |target: &str| Event::method(secs(0.1), format!("{name}{target}")).with_target(target);
        clip(name, 1.0).with_events(vec![call("Feet"), call("Hands")])
    };
    for (filter, heard) in [
        (json!({"tracks": ["Hands"]}), "walkFeet waveFeet waveHands"),
        (json!({"tracks": ["Hands"], "events": false}), "walkFeet waveHands"),
        (json!({"joints": ["wave"], "events": false}), "walkFeet walkHands"),
        (json!({"joints": ["wave"]}), "walkFeet walkHands waveFeet waveHands"),
    ] {
        let root = json!({"type": "blend2", "base": "walk", "input": "wave", "amount": 1, "filter": filter});
        let mut actor = playing(["walk", "wave"].map(signalling), root);
        actor.crowd.bind(&Targets::new().node("Feet").node("Hands")).unwrap();
        assert_eq!(actor.step(0.2), heard);
    }
}

#[test]
fn a_transition_node_fades_to_the_input_that_is_asked_for() {
    let mut actor = sit_and_stand(json!({}), json!({"xfade": 0.2}));
    actor.advance(0.1);
    request(&mut actor, "stand");
    actor.assert_course("stand", 0.05, &[0.25, 0.5, 0.75, 1.0]);
    assert_eq!(actor.get::<i32>("transition_request"), 0);
}

#[test]
fn an_input_restarts_unless_it_is_to_resume() {
    for (sit, time) in [(json!({}), 0.1), (json!({"reset": false}), 0.3)] {
        let mut actor = sit_and_stand(sit, json!({}));
        actor.advance(0.2);
        for input in ["stand", "sit"] {
            request(&mut actor, input);
            actor.advance(0.1);
        }
        assert_near(actor.time("sit"), time);
    }
}

#[test]
fn asking_for_the_current_input_does_nothing_unless_that_is_allowed() {
    for (allowed, time) in [(false, 0.3), (true, 0.1)] {
        let mut actor = sit_and_stand(json!({}), json!({"allow_self_transitions": allowed}));
        actor.advance(0.2);
        request(&mut actor, "sit");
        actor.advance(0.1);
        assert_near(actor.time("sit"), time);
    }
}

#[test]
fn inputs_advance_by_themselves_a_fade_before_their_ends_and_wrap() {
    let inputs =
        ["sit", "stand"].map(|name| json!({"name": name, "node": name, "auto_advance": true}));
    let mut actor = switch(json!(inputs), json!({"xfade": 0.2}));
    actor.assert_course("stand", 0.05, &[0.0; 6]);
    actor.assert_course("stand", 0.05, &[0.25, 0.5, 0.75, 1.0, 1.0, 1.0, 0.75]);
}

#[test]
fn a_time_scale_hastens_freezes_and_reverses() {
    let mut actor = playing([looping("walk", 1.0)], json!({"type": "time_scale", "input": "walk"}));
    for (scale, time) in [(2.0, 0.2), (0.0, 0.2), (-1.0, 0.1), (-3.0, 0.8)] {
        actor.set("scale", scale);
        actor.advance(0.1);
        assert_near(actor.time("walk"), time);
    }
}

#[test]
fn a_seek_replaces_one_steps_advance_and_then_reverts() {
    let seek = json!({"type": "time_seek", "input": "walk"});
    let mut actor =
        playing([clip("walk", 1.0)], json!({"type": "time_scale", "scale": 2, "input": seek}));
    for (request, time) in [(None, 0.2), (Some(0.7), 0.7), (None, 0.9)] {
        request.into_iter().for_each(|to| actor.set("input/seek_request", to));
        actor.advance(0.1);
        assert_near(actor.time("walk"), time);
        assert_eq!(actor.get::<f32>("input/seek_request"), -1.0);
    }
}

#[test]
fn a_seek_fires_only_the_last_key_and_moves_no_root() {
    let attack = moving(calling("attack", 1.0, &[(0.1, "open"), (0.2, "close")]), 2.0);
    let mut actor = playing([attack], json!({"type": "time_seek", "input": "attack"}));
    actor.set("seek_request", 0.25);
    assert_eq!(actor.step(0.1), "close");
    assert_near(actor.motion().translation.x, 0.0);
}

#[test]
fn parameters_and_playback_go_by_their_paths_and_belong_to_the_instance() {
    let mut root = machine(
        "Move Fall",
        json!([{"from": "Move", "to": "Fall", "advance": "auto", "condition": "slipped"}]),
    );
    let points = json!([{"at": 0, "node": "walk"}, {"at": 1, "node": "run"}]);
    root["states"][0]["node"] = json!({"type": "blend_space_1d", "points": points});
    let mut actor = playing(clips("walk run Fall", 1.0), root);
    let (graph, other) = (actor.graph(), actor.crowd.spawn());
    actor.set("parameters/Move/blend_position", 0.25);
    actor.assert_course("run", 0.1, &[0.25]);
    assert_near(crate::support::joint(&mut actor.crowd, other, "run").translation.x, 0.0);

    actor.set("parameters/conditions/slipped", true);
    actor.advance(0.1);
    let playback = graph.node("parameters/playback").unwrap();
    let state_of = |crowd: &Crowd, instance| crowd.state_in(instance, playback).unwrap();
    assert_eq!(state_of(&actor.crowd, actor.instance), graph.state("Fall").unwrap());
    assert_eq!(state_of(&actor.crowd, other), graph.state("Move").unwrap());
    assert!(graph.parameter::<bool>("parameters/conditions/flag").is_ok());
    let misspelt = graph.parameter::<f32>("parameters/Move/blend_positon");
    assert!(matches!(misspelt, Err(Error::NotFound(text)) if text.contains("blend_position")));
}

#[test]
fn a_masked_overlay_does_not_compete_to_be_the_dominant_clip() {
    let gait = json!({"type": "blend2", "base": "walk", "input": "run", "amount": 0.6});
    let filter = json!({"joints": ["wave"], "events": true});
    let root =
        json!({"type": "blend2", "base": gait, "input": "wave", "amount": 1, "filter": filter});
    let clips = ["walk", "run", "wave"].map(|name| calling(name, 1.0, &[(0.1, name)]));
    let mut actor = playing(clips, root);
    actor.crowd.event_settings_mut().dominant = true;
    assert_eq!(actor.step(0.2), "run wave");
}

#[test]
fn after_a_seek_a_cycle_comes_round_on_the_very_step_that_a_clip_would() {
    let state = json!({"id": "walk", "clip": "walk", "events": [{"name": "round", "time": 1}]});
    let root = json!({"type": "time_seek", "input": {"type": "ordered", "states": [state]}});
    let mut actor = playing([clip("walk", 0.3)], root);
    actor.set("seek_request", 0.25);
    assert_eq!(actor.log(3, 0.05), ["2:round"]);
}
