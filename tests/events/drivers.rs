//! Montages, sub-animations and the events for ends, over each kind of driver.

use serde_json::{Value, json};
use throng::{
    Crowd, EventKind, EventOrigin, Instance, Layer, LoopMode, Montage, SeekMode, Snapshot, Time,
};
use throng_bake::{Baker, Builder, GraphSource};

use crate::support::{Actor, assert_near, secs};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Driver {
    Graph,
    Layers,
    Player,
}

const DRIVERS: [Driver; 3] = [Driver::Graph, Driver::Layers, Driver::Player];

fn with_graphs(author: impl FnOnce(&mut Builder), graphs: &[Value]) -> throng::Archive {
    let mut clips = Builder::new();
    author(&mut clips);
    let model = clips.build().unwrap();
    let sources = graphs.iter().map(|graph| GraphSource::parse(&graph.to_string()).unwrap());
    let baked = sources.fold(Baker::new(&model), Baker::graph).bake().unwrap();
    throng::Archive::from_bytes(&baked.bytes).unwrap()
}

fn tree(id: &str, root: Value) -> Value {
    json!({"id": id, "root": root})
}

/// An instance that plays the clip `a`.
fn playing(driver: Driver, author: impl FnOnce(&mut Builder)) -> Actor {
    let archive = with_graphs(author, &[tree("a", json!("a")), tree("own", json!("own"))]);
    let mut actor = Actor::new(match driver {
        Driver::Graph => Crowd::new(&archive.graph("a").unwrap()),
        Driver::Layers => Crowd::with_layers(&archive, 2),
        Driver::Player => Crowd::with_player(&archive),
    });
    let instance = actor.instance;
    start(&mut actor, driver, instance, "a");
    actor
}

fn start(actor: &mut Actor, driver: Driver, instance: Instance, name: &str) {
    let clip = actor.clip(name);
    match driver {
        Driver::Graph => actor.crowd.set_graph(instance, &actor.archive.graph(name).unwrap()),
        Driver::Layers => actor.crowd.set_layers(instance, &[Layer::new(clip)]),
        Driver::Player => actor.crowd.play(instance, clip),
    }
    .unwrap();
}

/// Each clip that shows, as its name, weight and time.
fn shown(actor: &Actor, instance: Instance) -> String {
    let clips = actor.crowd.shown_clips(instance).unwrap().into_iter().map(|it| {
        let name = actor.archive.clip_info(it.clip).unwrap().name;
        format!("{name} {:.2} at {:.2}", it.weight, it.time.as_secs_f64())
    });
    Vec::from_iter(clips).join(", ")
}

/// `a` lasts 2 s, with a call at 0.3 s. `swing` lasts 1 s, with a span from 0.25 s to 0.75 s.
fn swordsman(clips: &mut Builder) {
    clips.clip("a").length(2.0).call(0.3, "step");
    clips.clip("own").length(1.0).loop_mode(LoopMode::Linear).call(0.5, "tick");
    clips.clip("swing").length(1.0).span(0.25..0.75, "hit");
}

fn swing(actor: &mut Actor, blend: f64) {
    let montage = Montage::new(actor.clip("swing")).with_blend_in(secs(blend));
    actor.crowd.play_montage(actor.instance, montage.with_blend_out(secs(blend))).unwrap();
}

#[test]
fn a_montage_covers_any_driver_which_runs_on_beneath_it() {
    for driver in DRIVERS {
        let mut actor = playing(driver, swordsman);
        swing(&mut actor, 0.4);
        assert_eq!(actor.step(0.1), "");
        assert_eq!(
            shown(&actor, actor.instance),
            "a 0.75 at 0.10, swing 0.25 at 0.10",
            "{driver:?}"
        );
        let weights = Vec::from_iter(actor.events(0.2).iter().map(|event| event.weight));
        assert_eq!(weights.len(), 2, "{driver:?}");
        std::iter::zip(weights, [0.75, 0.25])
            .for_each(|(found, wanted)| assert_near(found, wanted));
        actor.step(0.2);
        assert_eq!(shown(&actor, actor.instance), "swing 1.00 at 0.50");
        assert_eq!(actor.steps(0.3), ["-hit", "", ""]);
        assert_eq!(shown(&actor, actor.instance), "a 1.00 at 1.40");
    }
}

#[test]
fn a_montage_plays_over_a_player_that_is_paused_or_has_never_played() {
    let mut actor = playing(Driver::Player, |clips| {
        swordsman(clips);
        clips.edit("a").span(0.0..1.5, "guard");
    });
    assert_eq!(actor.step(0.1), "+guard");
    actor.crowd.pause(actor.instance).unwrap();
    swing(&mut actor, 0.4);
    assert_eq!(actor.step(0.3), "+hit");
    assert_eq!(shown(&actor, actor.instance), "a 0.25 at 0.10, swing 0.75 at 0.30");

    actor.instance = actor.crowd.spawn();
    swing(&mut actor, 0.0);
    actor.step(0.1);
    assert_eq!(shown(&actor, actor.instance), "swing 1.00 at 0.10");
}

#[test]
fn a_montages_span_outlasts_what_happens_to_the_player_beneath() {
    type Change = fn(&mut Actor) -> String;
    let changes: [(Change, &str); 3] = [
        (|actor| actor.stop(), ""),
        (|actor| actor.seek(0.1, SeekMode::LastKey), ""),
        (|actor| actor.step(0.2), "finished"),
    ];
    for (change, heard) in changes {
        let mut actor = playing(Driver::Player, |clips| {
            clips.clip("a").length(0.4);
            clips.clip("own").length(1.0);
            clips.clip("swing").length(1.0).span(0.25..0.75, "hit");
        });
        swing(&mut actor, 0.0);
        assert_eq!(actor.step(0.3), "+hit");
        assert_eq!(change(&mut actor), heard);
        assert_eq!(actor.step(0.2), "");
        assert!(actor.step(0.3).starts_with("-hit"));
    }
}

/// From 0.5 s to 1.5 s of its 2, `a` plays `b` on a child that has the clip `own` of its own.
fn family(driver: Driver) -> (Actor, Instance) {
    let mut actor = playing(driver, |clips| {
        swordsman(clips);
        clips.edit("a").play_on(0.5, "Prop", "b").stop_on(1.5, "Prop");
        clips.edit("swing").play_on(0.0, "Prop", "c");
        clips.clip("b").length(2.0).call(0.0, "begin").span(0.25..1.75, "glow");
        clips.clip("c").length(2.0).call(0.15, "flash");
    });
    let child = add_child(&mut actor, driver, None);
    (actor, child)
}

fn add_child(actor: &mut Actor, driver: Driver, parent: Option<Instance>) -> Instance {
    let (child, prop) = (actor.crowd.spawn(), actor.archive.name("Prop").unwrap());
    actor.crowd.attach(parent.unwrap_or(actor.instance), prop, child).unwrap();
    start(actor, driver, child, "own");
    child
}

#[test]
fn graphs_and_layers_drive_sub_animations_and_then_hand_the_child_back() {
    for driver in [Driver::Graph, Driver::Layers] {
        let (mut actor, child) = family(driver);
        assert_eq!(actor.steps(0.2), ["", "step"]);
        assert_eq!(shown(&actor, child), "own 1.00 at 0.40");
        assert_eq!(actor.steps(0.2), ["tick begin", "+glow", "", "", ""], "{driver:?}");
        assert_eq!(shown(&actor, child), "b 1.00 at 0.90");
        assert_eq!(actor.step(0.2), "-glow");
        assert_eq!(shown(&actor, child), "own 1.00 at 0.60");
        actor.step(0.2);
        assert_eq!(shown(&actor, child), "own 1.00 at 0.80");
    }
}

#[test]
fn a_child_is_handed_back_when_its_parent_leaves_the_clip_or_goes() {
    for driver in [Driver::Graph, Driver::Layers] {
        let (mut actor, child) = family(driver);
        actor.steps::<4>(0.2);
        let (parent, mut snapshot) = (actor.instance, Snapshot::new());
        actor.crowd.snapshot(&mut snapshot);

        actor.crowd.set_active(parent, false).unwrap();
        assert_eq!(actor.step(0.1), "");
        assert_eq!(shown(&actor, child), "b 1.00 at 0.30");
        actor.crowd.set_active(parent, true).unwrap();
        start(&mut actor, driver, parent, "own");
        assert_eq!(actor.step(0.1), "-glow");
        assert_eq!(shown(&actor, child), "own 1.00 at 0.60");

        actor.crowd.restore(&snapshot).unwrap();
        assert_eq!(
            (actor.flush(), shown(&actor, child)),
            ("+glow".into(), "b 1.00 at 0.30".into())
        );
        actor.crowd.despawn(parent).unwrap();
        assert_eq!(actor.step(0.1), "-glow");
        assert_eq!(shown(&actor, child), "own 1.00 at 0.70");
    }
}

#[test]
fn a_montage_takes_a_child_over_from_the_clip_beneath() {
    for driver in DRIVERS {
        let (mut actor, child) = family(driver);
        actor.steps::<3>(0.2);
        swing(&mut actor, 0.4);
        assert_eq!(actor.steps(0.1), ["", "flash", "+hit"], "{driver:?}");
        assert_eq!(shown(&actor, child), "c 1.00 at 0.30");
    }
}

#[test]
fn a_parent_at_the_end_of_its_clip_lets_its_child_go_without_a_finished() {
    for driver in [Driver::Graph, Driver::Layers] {
        let mut actor = playing(driver, |clips| {
            clips.clip("a").length(1.0).play_on(0.0, "Prop", "b").play_on(0.5, "Prop", "c");
            clips.clip("b").length(0.2);
            clips.clip("c").length(2.0).span(0.1..1.9, "glow");
            clips.clip("own").length(9.0);
        });
        let child = add_child(&mut actor, driver, None);
        assert_eq!(actor.steps(0.4), ["", "+glow", "", "-glow", ""], "{driver:?}");
        assert_eq!(shown(&actor, child), "own 1.00 at 0.80");
    }
}

#[test]
fn a_child_that_has_ended_leaves_its_own_child_alone() {
    for driver in DRIVERS {
        let mut actor = playing(driver, |clips| {
            clips.clip("a").length(9.0).play_on(0.0, "Prop", "b");
            clips.clip("b").length(0.2).play_on(0.0, "Prop", "c");
            clips.clip("c").length(2.0);
            clips.clip("own").length(9.0).span(0.5..8.0, "mine");
        });
        let child = add_child(&mut actor, driver, None);
        let grandchild = add_child(&mut actor, driver, Some(child));
        actor.step(0.3);
        start(&mut actor, driver, grandchild, "own");
        assert_eq!(actor.steps(0.3), ["", "+mine", ""], "{driver:?}");
        assert_eq!(shown(&actor, grandchild), "own 1.00 at 0.90");
    }
}

#[test]
fn a_montage_keeps_its_child_while_the_player_beneath_seeks_or_stops() {
    let (mut actor, child) = family(Driver::Player);
    swing(&mut actor, 0.0);
    actor.step(0.2);
    assert_eq!([actor.seek(0.8, SeekMode::LastKey), actor.stop()], ["", ""]);
    assert_eq!(shown(&actor, child), "c 1.00 at 0.20");
}

#[test]
fn every_span_ends_when_a_montage_plays_the_clip_of_a_player_that_stops() {
    let mut actor = playing(Driver::Player, swordsman);
    actor.play("swing");
    assert_eq!(actor.step(0.3), "+hit");
    swing(&mut actor, 0.4);
    let heard = [actor.stop(), actor.steps::<6>(0.3).join(" ")].join(" ");
    assert_eq!(Vec::from_iter(heard.split_whitespace()), ["-hit", "+hit", "-hit"]);
}

#[test]
fn a_reset_cuts_off_a_montage() {
    let mut actor = playing(Driver::Player, |clips| {
        swordsman(clips);
        clips.reset_clip();
    });
    swing(&mut actor, 0.0);
    assert_eq!(actor.step(0.3), "+hit");
    actor.crowd.reset(actor.instance).unwrap();
    assert!(actor.flush().starts_with("-hit"));
    assert_eq!(actor.crowd.montage(actor.instance).unwrap(), None);
}

/// Steps, and gives the events for ends.
fn ends(actor: &mut Actor, dt: f64) -> String {
    let words = actor.events(dt).into_iter().filter_map(|event| match event.kind {
        EventKind::Finished => Some("clip"),
        EventKind::MontageEnded { interrupted: false, .. } => Some("montage"),
        EventKind::MontageEnded { .. } => Some("interrupted montage"),
        EventKind::OneShotEnded { interrupted: false, .. } => Some("shot"),
        EventKind::OneShotEnded { .. } => Some("interrupted shot"),
        _ => None,
    });
    Vec::from_iter(words).join(", ")
}

#[test]
fn a_clip_reports_its_end_once_if_the_game_asks() {
    for (driver, asks) in DRIVERS.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut actor = playing(driver, swordsman);
        actor.settings().report_ends = asks;
        let expected = if asks || driver == Driver::Player { "clip" } else { "" };
        assert_eq!(
            [0.9; 5].map(|dt| ends(&mut actor, dt)),
            ["", "", expected, "", ""],
            "{driver:?}"
        );
    }
}

#[test]
fn a_state_reports_the_end_of_its_clip() {
    let graph = json!({"id": "g", "states": [{"id": "s", "clip": "a", "looping": false}]});
    let mut actor = Actor::new(Crowd::new(&with_graphs(swordsman, &[graph]).graph("g").unwrap()));
    actor.settings().report_ends = true;
    actor.steps::<2>(0.9);
    let [event] = actor.events(0.9)[..] else { panic!("there is not one event") };
    assert_eq!(event.origin, EventOrigin::Clip(actor.clip("a"), secs(2.0)));
    assert_eq!(actor.step(0.9), "");
}

#[test]
fn a_single_pose_that_loops_reports_no_end() {
    let graph = json!({"id": "g", "states": [{"id": "s", "clip": "a", "looping": true}]});
    let archive = with_graphs(|clips| _ = clips.clip("a").length(0.0), &[graph]);
    let mut actor = Actor::new(Crowd::new(&archive.graph("g").unwrap()));
    actor.settings().report_ends = true;
    assert_eq!([0.1; 2].map(|dt| ends(&mut actor, dt)), ["", ""]);
}

#[test]
fn every_montage_ends_once() {
    for driver in DRIVERS {
        let mut actor = playing(driver, |clips| {
            swordsman(clips);
            clips.edit("a").length(60.0);
        });
        actor.settings().report_ends = true;
        swing(&mut actor, 0.2);
        assert_eq!([0.4; 4].map(|dt| ends(&mut actor, dt)), ["", "", "montage", ""]);

        swing(&mut actor, 0.2);
        actor.step(0.3);
        actor.crowd.stop_montage(actor.instance, None).unwrap();
        assert_eq!([0.1; 3].map(|dt| ends(&mut actor, dt)), ["", "interrupted montage", ""]);

        // Some are pushed out, and the others never take a step.
        (0..8).for_each(|_| swing(&mut actor, 0.2));
        assert_eq!(ends(&mut actor, 0.1), ["interrupted montage"; 7].join(", "));
        assert_eq!(ends(&mut actor, 2.0), "montage");
    }
}

#[test]
fn a_one_shot_reports_how_it_ended_and_that_survives_a_save() {
    let root = json!({"type": "one_shot", "base": "own", "shot": "swing", "fade_out": 0.2});
    let graph = with_graphs(swordsman, &[tree("g", root)]).graph("g").unwrap();
    let mut actor = Actor::new(Crowd::new(&graph));
    let ask = |actor: &mut Actor, choice: &str| {
        let (request, value) = (graph.parameter("request"), graph.choice("request", choice));
        actor.crowd.set(actor.instance, request.unwrap(), value.unwrap()).unwrap();
    };
    actor.settings().report_ends = true;
    ask(&mut actor, "fire");
    assert_eq!([0.5; 4].map(|dt| ends(&mut actor, dt)), ["", "clip", "shot", ""]);
    for (choice, expected) in [
        ("abort", ["interrupted shot", "", ""]),
        ("fire", ["interrupted shot", "", ""]),
        ("fade_out", ["", "interrupted shot", ""]),
    ] {
        ask(&mut actor, "fire");
        actor.step(0.1);
        ask(&mut actor, choice);
        assert_eq!([0.2; 3].map(|dt| ends(&mut actor, dt)), expected);
        actor.steps::<3>(1.0);
    }

    ask(&mut actor, "fire");
    swing(&mut actor, 0.0);
    (0..2).for_each(|_| _ = actor.crowd.advance(Time::from_secs(1)).unwrap());
    let (mut save, mut loaded) = (Vec::new(), Crowd::new(&graph));
    actor.crowd.save(&mut save);
    loaded.load(&save).unwrap();
    let events = actor.crowd.take_events().to_vec();
    assert_eq!(loaded.take_events(), events);
    assert!(events.iter().any(|event| event.origin == EventOrigin::Node(graph.node("").unwrap())));
    assert!(events.iter().any(|event| matches!(event.kind, EventKind::MontageEnded { .. })));
}

#[test]
fn instances_of_several_graphs_in_one_batch_all_get_their_events() {
    let mut actor = playing(Driver::Graph, |clips| {
        clips.clip("a").length(1.0).call(0.5, "first");
        clips.clip("own").length(1.0).call(0.5, "second");
        clips.clip("lone").length(1.0).call(0.5, "third");
    });
    let [second, ..] = [(); 2].map(|()| actor.crowd.spawn());
    start(&mut actor, Driver::Graph, second, "own");
    actor.crowd.drop_graph(actor.instance, actor.clip("lone")).unwrap();
    assert_eq!(actor.step(0.6), "third second first");
}
