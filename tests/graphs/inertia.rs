//! Inertial transitions: only the destination plays, and yet the pose never jumps.

use serde_json::json;
use throng::{Archive, Backend, Crowd, Time};

use crate::figure::{Shown, figure};
use crate::shorthand::{clips, machine, moving, playing};
use crate::support::{Actor, TOLERANCE, assert_near, baker, calling, open, source, switchboard};

/// Its graphs go from `a` to `b` or `c` over 0.4 s, and are named after how.
fn archive() -> Archive {
    let model = figure("a b c");
    let graph = |id: &str, seconds: f64| {
        let mut graph =
            switchboard(json!(["a", "b", "c"].map(|id| json!({"id": id, "clip": id}))), seconds);
        graph["id"] = id.into();
        let transitions = graph["transitions"].as_array_mut().unwrap();
        transitions.iter_mut().for_each(|each| each["inertial"] = (id == "inertial").into());
        source(&graph)
    };
    open(baker(&model).graph(graph("inertial", 0.4)).graph(graph("cut", 0.0)))
}

fn actor(archive: &Archive, graph: &str) -> Actor {
    Actor::new(Crowd::new(&archive.graph(graph).unwrap()))
}

fn go(actor: &mut Actor, state: &str) {
    let trigger = actor.crowd.graph(actor.instance).unwrap().unwrap().parameter(state).unwrap();
    actor.crowd.set(actor.instance, trigger, true).unwrap();
}

fn show(actor: &mut Actor) -> Shown {
    Shown::of(&mut actor.crowd, actor.instance.slot())
}

/// The poses of a second in which it goes to `b` at 0.2 s, and half-way there to `c`.
fn interrupted(mut actor: Actor, rate: i64, mut between: impl FnMut(&mut Actor)) -> Vec<Shown> {
    let frame = |number: i64| {
        for (state, fifths) in [("b", 1), ("c", 2)] {
            if number * 5 == rate * fifths {
                go(&mut actor, state);
            }
        }
        actor.advance(Time::from_units(Time::from_secs(1).units() / rate));
        between(&mut actor);
        show(&mut actor)
    };
    (0..rate).map(frame).collect()
}

/// The greatest changes from one frame to the next, of position and of velocity.
fn jumps(poses: &[Shown]) -> [f64; 2] {
    let changes = |series: &[Vec<f64>]| -> Vec<Vec<f64>> {
        let change = |pair: &[Vec<f64>]| pair[1].iter().zip(&pair[0]).map(|(a, b)| a - b).collect();
        series.windows(2).map(change).collect()
    };
    let greatest = |series: &[Vec<f64>]| {
        series.concat().into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap()
    };
    let moves = changes(&Vec::from_iter(
        poses.iter().map(|pose| [pose.numbers(), pose.morphs.clone()].concat()),
    ));
    [greatest(&moves), greatest(&changes(&moves)) * poses.len() as f64]
}

#[test]
fn interrupted_half_way_its_jumps_shrink_with_the_step_while_a_cuts_do_not() {
    let archive = archive();
    for backend in Backend::supported() {
        let jumps_at = |graph, rate| {
            let mut actor = actor(&archive, graph);
            actor.crowd.set_backend(backend).unwrap();
            jumps(&interrupted(actor, rate, |_| {}))
        };
        let [coarse, middling, fine] = [60, 240, 960].map(|rate| jumps_at("inertial", rate));
        let [coarse_cut, fine_cut] = [60, 960].map(|rate| jumps_at("cut", rate));
        for order in 0..2 {
            let shrinks =
                middling[order] < coarse[order] / 3.0 && fine[order] < middling[order] / 3.0;
            assert!(shrinks, "{coarse:?}, {middling:?}, {fine:?} on {backend}");
            assert!(
                coarse[order] < coarse_cut[order] / 8.0
                    && fine_cut[order] > 0.9 * coarse_cut[order]
            );
        }
    }
}

#[test]
fn it_has_settled_on_the_destination_when_its_time_is_up_and_not_before() {
    let archive = archive();
    let [smooth, cut] =
        ["inertial", "cut"].map(|graph| interrupted(actor(&archive, graph), 60, |_| {}));
    for (frame, (smooth, cut)) in (1..).zip(smooth.iter().zip(&cut)) {
        let is_settling = (13..48).contains(&frame);
        assert_eq!(smooth.distance(cut) > TOLERANCE, is_settling, "frame {frame}");
    }
}

#[test]
fn every_backend_shows_the_same() {
    let archive = archive();
    let on = |backend| {
        let mut actor = actor(&archive, "inertial");
        actor.crowd.set_backend(backend).unwrap();
        interrupted(actor, 60, |_| {})
    };
    let portable = on(Backend::Portable);
    for backend in Backend::supported() {
        assert!(
            on(backend).iter().zip(&portable).all(|(a, b)| a.distance(b) <= TOLERANCE),
            "{backend}"
        );
    }
}

#[test]
fn posing_twice_or_taking_a_zero_step_changes_nothing() {
    let archive = archive();
    let once = interrupted(actor(&archive, "inertial"), 60, |_| {});
    let again = |actor: &mut Actor| {
        show(actor);
        actor.advance(0.0);
    };
    let twice = interrupted(actor(&archive, "inertial"), 60, again);
    assert!(once.iter().zip(&twice).all(|(a, b)| a.distance(b) <= TOLERANCE));
}

#[test]
fn a_transition_taken_on_a_zero_step_leaves_the_pose_where_it_was() {
    let mut actor = actor(&archive(), "inertial");
    for state in ["b", "c", "a"] {
        actor.advance(0.1);
        let before = show(&mut actor);
        go(&mut actor, state);
        assert_eq!(actor.advance(0.0).transitions, 1);
        assert!(show(&mut actor).distance(&before) <= TOLERANCE);
    }
}

#[test]
fn an_instance_that_was_out_of_sight_comes_back_in_its_new_pose() {
    // Unseen for a moment or for long, the transition is over by the time it is seen again.
    for ticks in [26, 90] {
        let archive = archive();
        let [smooth, cut] = ["inertial", "cut"].map(|graph| {
            let mut actor = actor(&archive, graph);
            actor.advance(Time::TICK);
            show(&mut actor);
            go(&mut actor, "b");
            (0..ticks).for_each(|_| _ = actor.advance(Time::TICK));
            show(&mut actor)
        });
        assert!(smooth.distance(&cut) <= TOLERANCE, "after {ticks} ticks");
    }
}

#[test]
fn a_neighbour_and_an_heir_to_the_slot_have_no_part_in_it() {
    let archive = archive();
    let (mut alone, mut actor) = (actor(&archive, "cut"), actor(&archive, "inertial"));
    let neighbour = actor.crowd.spawn();
    let unmoved = show(&mut alone);
    show(&mut actor);
    go(&mut actor, "b");
    alone.advance(0.1);
    actor.advance(0.1);
    assert!(Shown::of(&mut actor.crowd, neighbour.slot()).distance(&show(&mut alone)) <= TOLERANCE);
    actor.crowd.despawn(actor.instance).unwrap();
    actor.instance = actor.crowd.spawn();
    assert!(show(&mut actor).distance(&unmoved) <= TOLERANCE);
}

#[test]
fn only_the_destination_plays_whether_or_not_poses_are_asked_for() {
    for is_posed in [false, true] {
        let gait = |name, speed| moving(calling(name, 1.0, &[(0.15, name), (0.35, name)]), speed);
        let way = json!([{"from": "A", "to": "B", "xfade": 0.5, "inertial": true}]);
        let mut actor = playing([gait("A", 1.0), gait("B", 3.0)], machine("A B", way));
        actor.step(0.1);
        actor.travel("B");
        for heard in ["", "B", "", "B"] {
            if is_posed {
                actor.joint("A");
            }
            assert_eq!((actor.step(0.1).as_str(), actor.state().as_str()), (heard, "B"));
            assert_near(actor.motion().translation.x, 0.3);
        }
    }
}

#[test]
fn at_the_end_it_lets_the_source_finish_and_then_holds_nothing_up() {
    let ways = json!([
        {"from": "A", "to": "B", "advance": "auto", "switch": "at_end", "xfade": 0.3, "inertial": true},
        {"from": "B", "to": "C", "advance": "auto", "condition": "flag"},
    ]);
    let mut actor = playing(clips("A B C", 0.5), machine("A B C", ways));
    assert_eq!(actor.ticks_until("B"), Some(31));
    actor.set("flag", true);
    assert_eq!(actor.ticks_until("C"), Some(1));
}

#[test]
fn being_put_somewhere_drops_the_offset_of_a_transition() {
    let archive = archive();
    let ways: [fn(&mut Actor, &throng::Graph); 3] = [
        |it, graph| it.crowd.place(it.instance, graph.state("c").unwrap(), 0.5).unwrap(),
        |it, _| it.crowd.set_phase(it.instance, 0.5).unwrap(),
        |it, graph| it.crowd.set_graph(it.instance, graph).unwrap(),
    ];
    for put in ways {
        let [settling, cut] = ["inertial", "cut"].map(|name| {
            let mut actor = actor(&archive, name);
            for state in ["a", "b"] {
                go(&mut actor, state);
                actor.advance(0.05);
                show(&mut actor);
            }
            let before = show(&mut actor);
            put(&mut actor, &archive.graph(name).unwrap());
            actor.advance(Time::TICK);
            [before, show(&mut actor)]
        });
        assert!(settling[0].distance(&cut[0]) > 0.1);
        assert!(settling[1].distance(&cut[1]) < TOLERANCE);
    }
}
