//! Keeping feet in step: by markers within a blend, and by phase or markers across a transition.

use serde_json::{Value, json};
use throng::Time;
use throng_bake::model::{Clip, Event, Marker};

use crate::shorthand::{document, looping, machine, with};
use crate::support::{Actor, assert_near, flush, secs};

/// A loop's name and length, and the times and feet of its footfalls.
type Gait = (&'static str, f64, &'static [(f64, &'static str)]);

const WALK: Gait = ("walk", 1.0, &[(0.0, "left"), (0.5, "right")]);
const MIRRORED: Gait = ("mirrored", 1.0, &[(0.0, "right"), (0.5, "left")]);
const LIMP: Gait = ("limp", 1.3, &[(0.2, "right"), (0.55, "left")]);
const JOG: Gait = ("jog", 1.5, &[(0.1, "right"), (0.5, "left"), (0.8, "right"), (1.25, "left")]);

/// It calls each foot as it is planted.
fn clip((name, seconds, feet): Gait) -> Clip {
    looping(name, seconds)
        .with_markers(feet.iter().map(|&(time, foot)| Marker::new(secs(time), foot)).collect())
        .with_events(feet.iter().map(|&(time, foot)| Event::method(secs(time), foot)).collect())
}

/// The foot last planted, and how far it is from there to the next footfall.
fn stride(actor: &mut Actor, (name, seconds, feet): Gait) -> (&'static str, f64) {
    // A pose on a footfall may be read as a hair before it.
    let time = actor.time(name) + 2e-5;
    let since = |index: usize| (time - feet[index].0).rem_euclid(seconds);
    let last = (0..feet.len()).min_by(|&a, &b| since(a).total_cmp(&since(b))).unwrap();
    let length = (feet[(last + 1) % feet.len()].0 - feet[last].0).rem_euclid(seconds);
    (feet[last].1, since(last) / length)
}

#[track_caller]
fn assert_in_step(actor: &mut Actor, gaits: [Gait; 2]) {
    let [first, second] = gaits.map(|gait| stride(actor, gait));
    assert!(first.0 == second.0 && (first.1 - second.1).abs() < 1e-3, "{first:?} and {second:?}");
}

/// Each clip makes its own calls, to show when it plants a foot.
fn playing(clips: [Clip; 2], root: Value) -> Actor {
    Actor::in_graph(clips, &with(document(root), json!({"events_from_each_clip": true})))
}

fn blended(gaits: [Gait; 2], sync: &str) -> Actor {
    let points = json!([{"at": 0, "node": gaits[0].0}, {"at": 1, "node": gaits[1].0}]);
    let root = json!({"type": "blend_space_1d", "position": "a", "sync": sync, "points": points});
    let mut actor = playing(gaits.map(clip), root);
    actor.set("a", 0.5);
    actor
}

/// Steps, and gives the feet that each clip planted.
fn footfalls(actor: &mut Actor, gaits: [Gait; 2], dt: Time) -> [Vec<String>; 2] {
    actor.advance(dt);
    let heard = flush(&mut actor.crowd);
    gaits.map(|(name, ..)| {
        let is_own = |origin| matches!(origin, throng::EventOrigin::Clip(clip, _) if clip == actor.clip(name));
        heard.iter().filter(|event| is_own(event.origin)).map(|event| event.name.clone()).collect()
    })
}

/// Has played the first gait for so long, and been sent to the second.
fn changing(gaits: [Gait; 2], sync: &str, xfade: f64, after: f64) -> Actor {
    let [from, to] = gaits.map(|gait| gait.0);
    let way = json!([{"from": from, "to": to, "sync": sync, "xfade": xfade}]);
    let mut actor = playing(gaits.map(clip), machine(&format!("{from} {to}"), way));
    actor.step(after);
    actor.travel(to);
    actor
}

#[test]
fn blended_gaits_plant_the_same_foot_on_the_same_step_of_any_size() {
    for gaits in [[WALK, MIRRORED], [WALK, LIMP], [WALK, JOG], [JOG, LIMP]] {
        for dt in [Time::TICK, secs(0.007), secs(0.31), secs(2.9)] {
            let (mut actor, mut planted) = (blended(gaits, "markers"), Vec::new());
            for step in 0..300 {
                actor.set("a", 0.5 + 0.3 * (step as f32 / 7.0).sin());
                let [first, second] = footfalls(&mut actor, gaits, dt);
                assert_eq!(first, second, "step {step} of {dt:?}");
                assert_in_step(&mut actor, gaits);
                planted.extend(first);
            }
            assert!(planted.len() >= 4 && planted.windows(2).all(|pair| pair[0] != pair[1]));
        }
    }
}

#[test]
fn by_phase_alone_walks_that_start_on_opposite_feet_stay_on_them() {
    let mut actor = blended([WALK, MIRRORED], "cyclic_mutable");
    assert_eq!(footfalls(&mut actor, [WALK, MIRRORED], Time::TICK), [["left"], ["right"]]);
}

#[test]
fn each_stride_takes_the_weighted_mean_of_its_times_however_the_steps_are_cut() {
    // From the left foot the limp takes 0.95 s, and from the right 0.35 s.
    for steps in [1, 7, 60] {
        let mut actor = blended([WALK, LIMP], "markers");
        let dt = secs(2.0 * (0.725 + 0.425) + 0.725 + 0.425 / 2.0).units() / steps;
        (0..steps).for_each(|_| _ = actor.advance(Time::from_units(dt)));
        assert_near(actor.time("walk"), 0.75);
        assert_near(actor.time("limp"), 0.375);
    }
}

#[test]
fn an_ordered_state_can_blend_by_markers() {
    let blend = json!([{"clip": "walk", "at": 0}, {"clip": "jog", "at": 2}]);
    let state = json!({"id": "move", "blend": blend, "blend_param": "speed", "sync": "markers", "speed_param": "vertical_speed"});
    let mut actor = Actor::in_graph(
        [WALK, JOG].map(clip),
        &json!({"id": "graph", "events_from_each_clip": true, "states": [state]}),
    );
    actor.set("speed", 0.7);
    for rate in [1.0, -1.7] {
        actor.set("vertical_speed", rate);
        for _ in 0..200 {
            let [first, second] = footfalls(&mut actor, [WALK, JOG], Time::TICK);
            assert_eq!(first, second);
            assert_in_step(&mut actor, [WALK, JOG]);
        }
    }
}

#[test]
fn a_clip_without_markers_takes_one_pattern_to_go_round() {
    let mut actor = blended([WALK, ("idle", 3.0, &[])], "markers");
    actor.advance(0.5);
    assert_near(actor.time("walk"), 0.25);
    assert_near(actor.time("idle"), 0.75);
}

#[test]
fn a_cut_by_phase_or_by_markers_lands_at_the_same_point_of_the_cycle() {
    for (sync, time) in [("phase", 0.325), ("markers", 1.025)] {
        let mut actor = changing([WALK, LIMP], sync, 0.0, 0.25);
        assert_eq!(actor.step(0.0), "");
        assert_near(actor.time("limp"), time);
    }
}

#[test]
fn a_fade_by_phase_keeps_one_phase_throughout() {
    let mut actor = changing([WALK, JOG], "phase", 1.0, 0.3);
    for _ in 0..24 {
        actor.advance(0.04);
        let apart = actor.time("walk") - actor.time("jog") / 1.5;
        assert!((apart - apart.round()).abs() < 1e-3, "{apart}");
    }
}

#[test]
fn a_fade_by_markers_keeps_the_feet_together_throughout() {
    for gaits in [[WALK, MIRRORED], [LIMP, JOG], [JOG, WALK]] {
        for after in [0.13, 0.62, 1.41] {
            let (mut actor, mut planted) = (changing(gaits, "markers", 2.0, after), 0);
            for _ in 0..26 {
                let [first, second] = footfalls(&mut actor, gaits, secs(0.073));
                assert_eq!(first, second);
                assert_in_step(&mut actor, gaits);
                planted += first.len();
            }
            assert!(planted >= 3);
        }
    }
}

#[test]
fn an_interrupted_fade_by_markers_keeps_all_three_gaits_together() {
    let states = ["walk", "limp", "jog"].map(|id| json!({"id": id, "clip": id}));
    let mut graph = crate::support::switchboard(json!(states), 1.0);
    let transitions: &mut Vec<Value> = graph["transitions"].as_array_mut().unwrap();
    transitions.iter_mut().for_each(|transition| transition["sync"] = "markers".into());
    let mut actor = Actor::in_graph([WALK, LIMP, JOG].map(clip), &graph);
    actor.advance(0.37);
    actor.set("limp", true);
    actor.advance(0.45);
    actor.set("jog", true);
    for _ in 0..12 {
        actor.advance(0.07);
        assert_in_step(&mut actor, [WALK, LIMP]);
        assert_in_step(&mut actor, [WALK, JOG]);
    }
}
