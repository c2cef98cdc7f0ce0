//! Montages, and changing or dropping the graph beneath them.

use serde_json::{Value, json};
use throng::{Crowd, Error, Montage, Play, Time};

use crate::shorthand::{looping, moving, with};
use crate::support::{Actor, assert_near, baker, calling, clip, open, rig, secs, source};

/// In the graph `first`, which idles. The graph `second` runs, and faster with `speed`.
fn idling(montages: Value) -> Actor {
    let wave = moving(calling("wave", 0.5, &[(0.25, "hello")]), 2.0);
    let mut model = rig([looping("idle", 2.0), clip("run", 1.0), wave, clip("bow", 1.0)]);
    // The gauges go along with the root.
    model.joints[1..].iter_mut().for_each(|gauge| gauge.parent = Some(0));
    let filters = json!({"arm": {"joints": {"wave": 0.5, "idle": 0.5}}});
    let first = json!({"id": "first", "states": [{"id": "idle", "clip": "idle"}], "filters": filters, "montages": montages});
    let second =
        json!({"id": "second", "states": [{"id": "run", "clip": "run", "speed_param": "speed"}]});
    let baker = baker(&model).graph(source(&first)).graph(source(&second));
    let archive = open(baker.root_motion("root", throng::RootAxes::ALL));
    Actor::new(Crowd::new(&archive.graph("first").unwrap()))
}

/// Has just been asked to play a declared montage.
fn waving(options: Value) -> Actor {
    let mut actor = idling(json!([with(json!({"id": "greet", "clip": "wave"}), options)]));
    actor.crowd.play_montage(actor.instance, actor.graph().montage("greet").unwrap()).unwrap();
    actor
}

fn playing_clip(actor: &Actor) -> Option<throng::ClipId> {
    actor.crowd.montage(actor.instance).unwrap().map(|montage| montage.clip)
}

#[test]
fn a_montage_blends_in_and_out_over_a_graph_that_keeps_running() {
    let mut actor = waving(json!({}));
    for (step, weight) in (1..).zip([0.5, 1.0, 1.0, 0.5, 0.0, 0.0]) {
        assert_eq!(actor.step(0.1), if step == 3 { "hello" } else { "" });
        actor.assert_weights(&[("wave", weight), ("idle", 1.0 - weight)]);
        assert_near(actor.motion().translation.x, 0.2 * weight);
        assert_eq!(playing_clip(&actor), (step < 5).then(|| actor.clip("wave")));
    }
    assert_near(actor.time("idle"), 0.6);
}

#[test]
fn any_clip_can_be_a_montage() {
    let mut actor = idling(json!([]));
    actor.crowd.play_montage(actor.instance, actor.clip("bow")).unwrap();
    actor.assert_course("bow", 0.1, &[0.5, 1.0]);
    assert_near(actor.time("bow"), 0.2);
}

#[test]
fn speed_hastens_a_montage_but_not_its_blends() {
    for (speed, time) in [(2.0, 0.1), (-2.0, 0.4)] {
        let mut actor = idling(json!([]));
        let montage = Montage::new(actor.clip("wave")).with_speed(speed);
        let montage = montage.with_blend_in(secs(0.1)).with_blend_out(secs(0.1));
        actor.crowd.play_montage(actor.instance, montage).unwrap();
        actor.assert_course("wave", 0.05, &[0.5]);
        assert_near(actor.time("wave"), time);
        actor.assert_course("wave", 0.05, &[1.0, 1.0, 0.5, 0.0]);
    }
}

#[test]
fn a_looping_montage_stops_over_the_time_given_or_else_its_own() {
    for (blend, weights) in [(None, [0.5, 0.0]), (Some(0.4), [0.75, 0.5]), (Some(0.0), [0.0, 0.0])]
    {
        let mut actor = waving(json!({"looping": true}));
        actor.assert_course("wave", 0.7, &[1.0; 3]);
        actor.crowd.stop_montage(actor.instance, blend.map(secs)).unwrap();
        assert_eq!(playing_clip(&actor), None);
        actor.assert_course("wave", 0.1, &weights);
    }
}

#[test]
fn a_new_montage_fades_the_old_one_out_without_the_graph_showing_through() {
    let mut actor = waving(json!({"looping": true}));
    actor.advance(0.3);
    let bow = Montage::new(actor.clip("bow")).with_blend_in(secs(0.4));
    actor.crowd.play_montage(actor.instance, bow).unwrap();
    for weight in [0.25, 0.5, 0.75, 1.0] {
        actor.advance(0.1);
        actor.assert_weights(&[("bow", weight), ("wave", 1.0 - weight), ("idle", 0.0)]);
    }
    assert_eq!(playing_clip(&actor), Some(bow.clip));
}

#[test]
fn a_filter_confines_a_montage_and_an_additive_one_leaves_the_graph_whole() {
    for (options, wave, idle) in [
        (json!({"filter": "arm"}), 0.5, 0.5),
        (json!({"additive": true}), 1.0, 1.0),
        (json!({"additive": true, "filter": "arm"}), 0.5, 1.0),
    ] {
        let is_filtered = options.get("filter").is_some();
        let mut actor = waving(options);
        assert_eq!(actor.step(0.3), "hello");
        actor.assert_weights(&[("wave", wave), ("idle", idle)]);
        assert_near(actor.motion().translation.x, if is_filtered { 0.0 } else { 0.6 });
    }
}

#[test]
fn a_montage_on_every_tick_keeps_the_weights_whole_and_the_memory_still() {
    let mut actor = waving(json!({}));
    let bytes = actor.crowd.bytes_per_instance();
    for clip in ["bow", "run", "wave"].into_iter().cycle().take(100) {
        actor.crowd.play_montage(actor.instance, actor.clip(clip)).unwrap();
        actor.advance(Time::TICK);
        assert_near(
            ["idle", "bow", "run", "wave"].map(|clip| actor.weight(clip)).iter().sum::<f64>(),
            1.0,
        );
    }
    assert_eq!(actor.crowd.bytes_per_instance(), bytes);
}

#[test]
fn an_impossible_montage_is_refused_and_changes_nothing() {
    let mut actor = waving(json!({}));
    let bow = Montage::new(actor.clip("bow"));
    for montage in [bow.with_speed(f32::NAN), bow.with_blend_in(Time::from_secs(-1))] {
        assert!(matches!(
            actor.crowd.play_montage(actor.instance, montage),
            Err(Error::BadValue(_))
        ));
    }
    assert_eq!(playing_clip(&actor), Some(actor.clip("wave")));
}

#[test]
fn an_instance_changes_graph_with_its_parameters_and_its_montage_and_alone() {
    let mut actor = waving(json!({"looping": true, "blend_in": 1}));
    let (second, other) = (actor.crowd.archive().graph("second").unwrap(), actor.crowd.spawn());
    actor.set("speed", 2.0);
    actor.advance(0.25);
    actor.crowd.set_graph(actor.instance, &second).unwrap();
    actor.advance(0.25);
    actor.assert_weights(&[("idle", 0.0), ("run", 0.5), ("wave", 0.5)]);
    assert_near(actor.time("run"), 0.5);
    assert_eq!(actor.crowd.state(actor.instance).unwrap(), second.state("run").unwrap());
    let idle = actor.graph().state("idle").unwrap();
    assert!(matches!(actor.crowd.place(actor.instance, idle, 0.0), Err(Error::Mismatch(_))));

    actor.instance = other;
    actor.assert_weights(&[("idle", 1.0), ("run", 0.0), ("wave", 0.0)]);
    assert_near(actor.time("idle"), 0.5);
}

#[test]
fn without_a_graph_an_instance_loops_one_clip_at_a_set_speed() {
    let mut actor = idling(json!([]));
    actor.advance(0.3);
    actor.crowd.drop_graph(actor.instance, Play::from(actor.clip("run")).with_speed(2.0)).unwrap();
    actor.assert_course("run", 0.3, &[1.0, 1.0]);
    assert_near(actor.time("run"), 0.2);
    assert!(actor.crowd.graph(actor.instance).unwrap().is_none());
    assert!(matches!(actor.crowd.state(actor.instance), Err(Error::Mismatch(_))));

    actor.crowd.set_graph(actor.instance, &actor.graph()).unwrap();
    actor.assert_course("idle", 0.1, &[1.0]);
    assert_near(actor.time("idle"), 0.1);
}

#[test]
fn a_reused_slot_is_back_in_the_crowds_graph_with_no_montage() {
    let mut actor = waving(json!({}));
    actor.crowd.drop_graph(actor.instance, actor.clip("run")).unwrap();
    actor.advance(0.1);
    actor.crowd.despawn(actor.instance).unwrap();
    actor.instance = actor.crowd.spawn();
    actor.assert_course("idle", 0.1, &[1.0]);
    assert_eq!(playing_clip(&actor), None);
}
