//! What a reload keeps, and what it reports.

use serde_json::{Value, json};
use throng::{
    Action, ActionChange, Archive, Crowd, Error, EventKind, Handlers, Layer, LoopMode, Montage,
    Palette, Play, ReloadLoss, SeekMode, SpriteFrame, Targets, Time,
};

use crate::crowds::{kind, props, targets};
use crate::support::{Actor, assert_near, baker, clip, open, rig, source, switchboard};
use crate::witness::{Ear, saved};

fn bake(clips: &[(&str, f64)], graph: &Value) -> Archive {
    let model = rig(clips.iter().map(|&(name, seconds)| clip(name, seconds)));
    open(baker(&model).graph(source(graph)))
}

/// Each state plays the clip of its name, at the rate `pace`.
fn states(names: &[&str], fade: f64) -> Value {
    let state = |name| json!({"id": name, "clip": name, "speed_param": "pace"});
    let mut graph = switchboard(names.iter().map(state).collect(), fade);
    let pace = json!({"name": "pace", "kind": "Float", "default": 1});
    graph["parameters"].as_array_mut().unwrap().push(pace);
    graph
}

/// A quarter of the way through a fade from `a`, at 0.6 s, to `b`, at 0.2 s.
fn fading() -> Actor {
    let archive = bake(&[("a", 1.0), ("b", 1.0)], &states(&["a", "b"], 0.4));
    let mut actor = Actor::new(Crowd::new(&archive.graph("graph").unwrap()));
    actor.set("pace", 2.0);
    actor.advance(0.2);
    actor.set("b", true);
    actor.advance(0.1);
    actor
}

fn reload(actor: &mut Actor, archive: &Archive) -> Vec<String> {
    actor.crowd.reload(archive).unwrap().lost.iter().map(ReloadLoss::to_string).collect()
}

#[test]
fn a_save_loads_into_a_patched_graph_and_says_what_was_lost() {
    let actor = fading();
    let (mut one, all) = (Vec::new(), saved(&actor.crowd));
    actor.crowd.save_instance(actor.instance, &mut one).unwrap();
    let loaded = |names: &[&str], is_whole: bool| {
        let archive = bake(&[("a", 1.0), ("b", 1.0), ("c", 1.0)], &states(names, 0.35));
        let mut actor = Actor::new(Crowd::new(&archive.graph("graph").unwrap()));
        if is_whole {
            actor.crowd.load(&all)
        } else {
            actor.crowd.load_instance(actor.instance, &one)
        }
        .unwrap();
        (Vec::from_iter(actor.crowd.load_losses().iter().map(ReloadLoss::to_string)), actor)
    };
    for is_whole in [true, false] {
        let (lost, mut patched) = loaded(&["c", "b", "a"], is_whole);
        assert_eq!((lost, patched.get("pace")), (Vec::new(), 2.0_f32));
        assert_near(patched.time("a"), 0.6);
        patched.assert_weights(&[("a", 0.75), ("b", 0.25)]);

        let (lost, mut patched) = loaded(&["c", "b"], is_whole);
        assert!(lost.contains(&"the state \"a\" is gone".into()), "{lost:?}");
        patched.assert_weights(&[("b", 1.0)]);
    }
}

#[test]
fn in_the_middle_of_a_fade_it_keeps_state_phase_and_parameters() {
    let mut actor = fading();
    actor.set("a", true);
    let clips = [("c", 1.0), ("b", 3.0), ("a", 1.0), ("0", 1.0)];
    assert_eq!(reload(&mut actor, &bake(&clips, &states(&["c", "b", "a"], 0.8))), [""; 0]);
    assert_eq!((actor.state().as_str(), actor.get("pace"), actor.get("a")), ("b", 2.0_f32, true));
    assert_near(actor.phase(), 0.2);
    actor.assert_weights(&[("a", 0.75), ("b", 0.25), ("c", 0.0)]);
    assert_near(actor.time("a"), 0.6);
    assert_near(actor.time("b"), 0.6);

    actor.set("a", false);
    actor.advance(0.2);
    actor.assert_weights(&[("a", 0.5), ("b", 0.5)]);
}

#[test]
fn what_is_gone_starts_afresh_and_is_reported() {
    let clips = [("a", 1.0), ("b", 1.0), ("c", 1.0)];
    let gone =
        |name| ["node", "parameter", "state"].map(|kind| format!("the {kind} {name:?} is gone"));
    let mut actor = fading();
    assert_eq!(reload(&mut actor, &bake(&clips, &states(&["c", "a"], 0.4))), gone("b"));
    assert_eq!((actor.state().as_str(), actor.phase(), actor.get("pace")), ("c", 0.0, 2.0_f32));
    actor.assert_weights(&[("c", 1.0)]);

    for (names, fade, lost) in [
        (["c", "b"], 0.4, &gone("a")[..]),
        (["a", "b"], 0.0, &[r#"the transition to "b" is gone"#.to_owned()]),
    ] {
        let mut actor = fading();
        assert_eq!(reload(&mut actor, &bake(&clips, &states(&names, fade))), lost);
        actor.assert_weights(&[("b", 1.0)]);
        assert_near(actor.phase(), 0.2);
    }
}

#[test]
fn a_route_a_shot_and_a_request_outlast_new_nodes_and_choices() {
    let graph = |is_new: bool| {
        let mut inputs = vec![json!({"name": "x", "node": "a"}), json!({"name": "y", "node": "b"})];
        inputs.rotate_left(is_new.into());
        let hop = |from, to| json!({"from": from, "to": to, "xfade": 0.2});
        let last = if is_new { json!({"type": "time_scale", "input": "b"}) } else { json!("b") };
        json!({"id": "graph", "root": {"type": "tree", "output": "Shot", "nodes": {
            "Shot": {"type": "one_shot", "base": if is_new { "Slow" } else { "Body" }, "shot": "Pick", "fade_in": 0.4},
            "Slow": {"type": "time_scale", "input": if is_new { json!("Body") } else { json!("a") }},
            "Pick": {"type": "transition", "inputs": inputs, "initial": "x"},
            "Body": {"type": "machine", "initial": "1",
                "states": [{"name": "1", "node": "a"}, {"name": "2", "node": last}, {"name": "3", "node": "c"}],
                "transitions": [hop("1", "2"), hop("2", "3")]},
        }}})
    };
    let [old, new] =
        [false, true].map(|is_new| bake(&[("a", 1.0), ("b", 1.0), ("c", 1.0)], &graph(is_new)));
    let mut actor = Actor::new(Crowd::new(&old.graph("graph").unwrap()));
    actor.advance(0.0);
    actor.crowd.travel(actor.instance, actor.graph().state("3").unwrap()).unwrap();
    actor.set("Shot/request", actor.graph().choice("Shot/request", "fire").unwrap());
    actor.advance(0.1);
    actor.set(
        "Pick/transition_request",
        actor.graph().choice("Pick/transition_request", "y").unwrap(),
    );

    assert_eq!(reload(&mut actor, &new), [r#"the node "Body/2" is gone"#]);
    assert_eq!(actor.get::<i32>("Pick/transition_request"), 1);
    actor.assert_weights(&[("a", 0.25 + 0.375), ("b", 0.375)]);
    assert_near(actor.time("b"), 0.1);
    [0.1, 0.1].into_iter().for_each(|dt| _ = actor.advance(dt));
    let body = actor.crowd.state_in(actor.instance, actor.graph().node("Body").unwrap());
    assert_eq!(body.unwrap(), actor.graph().state("3").unwrap());
}

#[test]
fn montages_layers_and_players_keep_the_clips_that_are_left() {
    let old = bake(&[("a", 1.0), ("b", 1.0), ("c", 1.0)], &states(&["c"], 0.0));
    let new = bake(&[("b", 2.0), ("c", 1.0)], &states(&["c"], 0.0));
    let [a, b] = ["a", "b"].map(|name| old.clip(name).unwrap());
    let crowds = [
        Crowd::new(&old.graph("graph").unwrap()),
        Crowd::with_layers(&old, 2),
        Crowd::with_player(&old),
    ];
    let [mut overlaid, mut layered, mut player] = crowds.map(Actor::new);
    let long = Time::from_millis(500);
    for clip in [a, b] {
        overlaid
            .crowd
            .play_montage(overlaid.instance, Montage::new(clip).with_blend_in(long))
            .unwrap();
        player.crowd.play(player.instance, Play::new(clip).with_fade(long)).unwrap();
    }
    [a, b].into_iter().for_each(|clip| player.crowd.queue(player.instance, clip).unwrap());
    layered.play(&[a, b].map(|clip| Layer::new(clip).with_weight(0.5)));
    for actor in [&mut overlaid, &mut layered, &mut player] {
        actor.advance(0.25);
        let lost = reload(actor, &new);
        assert!(lost.iter().all(|loss| loss == r#"the clip "a" is gone"#), "{lost:?}");
        assert_near(actor.time("b"), 0.5);
        actor.advance(0.1);
        assert_near(actor.time("b"), 0.6);
    }
    assert_eq!(layered.layer().clip, new.clip("b").unwrap());
    assert_eq!(player.crowd.player(player.instance).unwrap().queued, 1);
    player.assert_weights(&[("b", 1.0)]);
    overlaid.assert_weights(&[("b", 0.7), ("c", 0.3)]);
}

#[test]
fn a_clip_takes_its_new_loop_mode_unless_the_game_chose_one() {
    use LoopMode::{Linear, None as Once, PingPong};
    let bake = |mode| open(baker(&rig([clip("a", 1.0).with_loop_mode(mode)])));
    // At 0.5 s when it is reloaded, and then 0.7 s on.
    for (old, new, chosen, time) in [
        (Once, Linear, None, 0.2),
        (Linear, Once, None, 1.0),
        (Linear, PingPong, None, 0.8),
        (Linear, Once, Some(Linear), 0.2),
        (Once, Linear, Some(PingPong), 0.8),
    ] {
        let old = bake(old);
        let [mut layered, mut player] =
            [Crowd::with_layers(&old, 1), Crowd::with_player(&old)].map(Actor::new);
        let (mut layer, mut play) = (Layer::new(layered.clip("a")), Play::new(player.clip("a")));
        (layer.loop_mode, play.loop_mode) = (chosen, chosen);
        layered.play(&[layer]);
        layered.play(&[layered.layer().with_weight(0.5)]);
        player.crowd.play(player.instance, play).unwrap();
        player.crowd.seek(player.instance, 0.0, SeekMode::Silent).unwrap();
        for actor in [&mut layered, &mut player] {
            actor.advance(0.5);
            actor.crowd.load(&saved(&actor.crowd)).unwrap();
            assert_eq!(reload(actor, &bake(new)), [""; 0]);
            actor.advance(0.7);
            assert_near(actor.time("a"), time);
        }
    }
}

#[test]
fn spans_and_voices_go_on_or_are_ended_and_handlers_still_find_theirs() {
    let (mut actor, mut ear) = (Actor::new(kind("players").empty()), Ear::default());
    let old = actor.crowd.archive().clone();
    let mut handlers = Handlers::new(&old);
    handlers.on("swish", |kinds: &mut Vec<_>, _, event| kinds.push(event.kind)).unwrap();
    actor.crowd.play(actor.instance, actor.clip("swing")).unwrap();
    actor.advance(0.25);
    ear.flush(&mut actor.crowd);

    let new = props(|clips| {
        clips
            .clip("new")
            .length(0.5)
            .call(0.0, "a call")
            .sound(0.2, "swish")
            .span(0.1..0.3, "blade");
        clips.edit("glow").next("idle");
        clips.remove("swing").rename("new", "swing");
    });
    let report = actor.crowd.reload(&new).unwrap();
    assert_eq!(
        Vec::from_iter(report.lost.iter().map(|it| (it.kind, &*it.name))),
        [("key", "hitbox")]
    );
    let ends = Vec::from_iter(report.events.iter().map(|event| (event.kind, event.name)));
    assert_eq!(ends, [(EventKind::SpanEnd, old.name("hitbox").unwrap())]);
    ear.hear(&old, &report.events);
    // The end of the hitbox has a name of the old archive's, which is another's in the new.
    let (mut rebuilt, mut calls) = (Handlers::new(&new), 0);
    for name in new.names() {
        rebuilt.on(name, |calls: &mut usize, _, _| *calls += 1).unwrap();
    }
    rebuilt.dispatch(&mut calls, &mut actor.crowd, report.events[0]);
    assert_eq!(calls, 0);
    let angle = actor.crowd.property::<f32>("Sword:angle").unwrap();
    assert_near(actor.crowd.values(angle).unwrap()[0], 45.0);

    let mut kinds = Vec::new();
    actor
        .crowd
        .advance_with(0.3, |crowd, event| {
            ear.hear(&new, &[event]);
            handlers.dispatch(&mut kinds, crowd, event);
        })
        .unwrap();
    assert!(matches!(kinds[..], [EventKind::AudioStop { .. }]), "{kinds:?}");
    ear.assert_all_ends(&mut actor.crowd);
}

#[test]
fn an_action_stops_if_its_property_is_gone() {
    let old = props(|clips| _ = clips.edit("glow").set("Lamp:glow", 1.0));
    let mut actor = Actor::new(Crowd::with_player(&old));
    let [lost, kept] = ["Lamp:glow", "Sword:angle"].map(|path| {
        let action = Action::new(actor.crowd.property(path).unwrap(), 8.0, Time::from_secs(1));
        actor.crowd.start_action(actor.instance, &action).unwrap()
    });
    actor.step(0.25);
    assert_eq!(reload(&mut actor, &props(|_| {})), [r#"the property "Lamp:glow" is gone"#]);
    let [stop] = actor.crowd.take_events() else { panic!("there is not one event") };
    assert!(
        matches!(stop.kind, EventKind::Action { id, change: ActionChange::Stopped, .. } if id == lost)
    );
    actor.advance(0.25);
    assert_eq!(actor.crowd.action(kept).unwrap().progress, 0.5);
    assert_eq!(
        actor.crowd.values::<f32>(actor.crowd.property("Sword:angle").unwrap()).unwrap(),
        [4.0]
    );
}

#[test]
fn a_declared_sprite_frame_keeps_its_name() {
    let winking = |first: &'static str| {
        props(|clips| _ = clips.clip("extra").length(1.0).call(0.0, first).call(0.5, "wink"))
    };
    let mut crowd = Crowd::with_player(&winking("zebra"));
    let wink = |crowd: &Crowd| SpriteFrame::Named(crowd.archive().name("wink").unwrap());
    crowd.bind(&targets().value("Face:frame", wink(&crowd))).unwrap();
    let newcomers_frame = |crowd: &mut Crowd| {
        let (newcomer, frame) = (crowd.spawn(), crowd.property("Face:frame").unwrap());
        crowd.values(frame).map(|frames: &[SpriteFrame]| frames[newcomer.slot()]).unwrap()
    };

    let mut emptied = Crowd::with_player(crowd.archive());
    emptied.bind(&targets().value("Face:frame", wink(&crowd))).unwrap();
    let lost = emptied.reload(&props(|_| {})).unwrap().lost;
    assert_eq!(Vec::from_iter(lost.iter().map(|loss| loss.name.as_str())), ["wink"]);
    assert_eq!(newcomers_frame(&mut emptied), SpriteFrame::Index(0));

    let before = wink(&crowd);
    assert!(crowd.reload(&winking("aardvark")).unwrap().lost.is_empty());
    assert_eq!(wink(&crowd), before);
    assert_eq!(newcomers_frame(&mut crowd), wink(&crowd));
}

#[test]
fn old_ids_are_refused() {
    let mut actor = fading();
    actor.crowd.bind(&Targets::new().value(".:size", 1.0)).unwrap();
    let (old, graph) = (actor.crowd.archive().clone(), actor.graph());
    let (palette, size) =
        (Palette::model_space(&old), actor.crowd.property::<f32>(".:size").unwrap());
    reload(&mut actor, &bake(&[("a", 1.0), ("b", 2.0)], &states(&["a", "b"], 0.4)));
    let (crowd, instance) = (&mut actor.crowd, actor.instance);
    let outcomes = [
        crowd.set(instance, graph.parameter("pace").unwrap(), 1.0),
        crowd.place(instance, graph.state("a").unwrap(), 0.0),
        crowd.halt_machine(instance, graph.machines().next().unwrap().1),
        crowd.set_graph(instance, &graph),
        crowd.play_montage(instance, old.clip("a").unwrap()),
        crowd.pose(&palette, &mut palette.buffer(1)),
        crowd.values(size).map(drop),
    ];
    assert!(outcomes.iter().all(|it| matches!(it, Err(Error::Mismatch(_)))), "{outcomes:?}");
}

#[test]
fn a_failed_reload_changes_nothing() {
    let misfit = props(|clips| _ = clips.edit("glow").set("Lamp:glow", 1.0));
    let [(mut graphs, _), (mut players, _)] = ["hero", "players"].map(|name| kind(name).busy(5, 0));
    let before = [&graphs, &players].map(saved);
    assert!(matches!(graphs.reload(&misfit), Err(Error::NotFound(_))));
    assert!(matches!(players.reload(&misfit), Err(Error::Bind(_))));
    players.set_resimulating(true);
    assert!(matches!(players.reload(&props(|_| {})), Err(Error::Mismatch(_))));
    players.set_resimulating(false);
    assert!([&graphs, &players].map(saved) == before);

    players.bind(&targets().lenient()).unwrap();
    assert_eq!(players.reload(&misfit).unwrap().problems[0].path, "Lamp:glow");
}

#[test]
fn an_event_takes_no_arguments_from_another_archive() {
    let [old, new] = [1, 2].map(|number| {
        props(|clips| _ = clips.clip("shout").call(0.0, throng_bake::Call::new("hey").arg(number)))
    });
    let mut crowd = Crowd::with_player(&old);
    let instance = crowd.spawn();
    crowd.play(instance, old.clip("shout").unwrap()).unwrap();
    crowd.advance(0.1).unwrap();
    let event = crowd.take_events()[0];
    assert_eq!(event.arguments(&old)[0].as_f64(), Some(1.0));
    assert!(event.arguments(&new).is_empty());
}
