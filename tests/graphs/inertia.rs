//! Inertial transitions and `inertialize`: only the destination plays, and yet the pose never jumps.

use serde_json::json;
use throng::glam::Mat4;
use throng::{
    Archive, Backend, Crowd, Error, Layer, Montage, Palette, PoseMemory, Posing, SeekMode, Time,
};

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

/// A way to drive an instance, and a change that makes its pose jump.
struct Change {
    name: &'static str,
    start: fn(&Archive) -> Actor,
    make: fn(&mut Actor),
}

fn in_graph(archive: &Archive) -> Actor {
    actor(archive, "cut")
}

fn with_player(archive: &Archive) -> Actor {
    let mut actor = Actor::new(Crowd::with_player(archive));
    actor.crowd.play(actor.instance, actor.clip("a")).unwrap();
    actor
}

/// With an additive layer, so that its samples are not plain.
fn with_layers(archive: &Archive) -> Actor {
    let mut actor = Actor::new(Crowd::with_layers(archive, 2));
    let mut added = Layer::new(actor.clip("c")).with_weight(0.5);
    added.additive = true;
    actor.crowd.set_layers(actor.instance, &[Layer::new(actor.clip("a")), added]).unwrap();
    actor
}

const CHANGES: &[Change] = &[
    Change {
        name: "play",
        start: with_player,
        make: |it| it.crowd.play(it.instance, it.clip("b")).unwrap(),
    },
    Change {
        name: "seek",
        start: with_player,
        make: |it| it.crowd.seek(it.instance, 1.0, SeekMode::Silent).unwrap(),
    },
    Change {
        name: "set_layers",
        start: with_layers,
        make: |it| it.crowd.set_layers(it.instance, &[Layer::new(it.clip("b"))]).unwrap(),
    },
    Change {
        name: "set_graph",
        start: in_graph,
        make: |it| {
            it.crowd.set_graph(it.instance, &it.crowd.archive().graph("cut").unwrap()).unwrap()
        },
    },
    Change {
        name: "drop_graph",
        start: in_graph,
        make: |it| it.crowd.drop_graph(it.instance, it.clip("b")).unwrap(),
    },
    Change {
        name: "place",
        start: in_graph,
        make: |it| {
            let state = it.crowd.archive().graph("cut").unwrap().state("c").unwrap();
            it.crowd.place(it.instance, state, 0.3).unwrap();
        },
    },
    Change {
        name: "set_phase",
        start: in_graph,
        make: |it| it.crowd.set_phase(it.instance, 0.5).unwrap(),
    },
    Change { name: "a transition", start: in_graph, make: |it| go(it, "b") },
    Change {
        name: "a montage",
        start: with_player,
        make: |it| {
            let mut montage = Montage::new(it.clip("b"));
            montage.blend_in = Time::ZERO;
            it.crowd.play_montage(it.instance, montage).unwrap();
        },
    },
];

impl Change {
    /// The poses of 0.8 s. At 0.2 s, `script` says when to make the change, `inertialize` and pose.
    fn poses(&self, archive: &Archive, rate: i64, script: &str) -> Vec<Shown> {
        let mut actor = (self.start)(archive);
        actor.crowd.enable_inertialization();
        let frame = |number: i64| {
            for word in script.split(' ').filter(|_| number * 5 == rate) {
                match word {
                    "change" => (self.make)(&mut actor),
                    "hide" => actor.crowd.inertialize(actor.instance, 0.4).unwrap(),
                    _ => _ = show(&mut actor),
                }
            }
            actor.advance(Time::from_units(Time::from_secs(1).units() / rate));
            show(&mut actor)
        };
        (0..rate * 4 / 5).map(frame).collect()
    }
}

#[test]
fn inertialize_hides_a_change_to_any_driver() {
    let archive = archive();
    for change in CHANGES {
        let [coarse, fine] = [60, 240].map(|rate| change.poses(&archive, rate, "change hide"));
        let cut = change.poses(&archive, 60, "change");
        for order in 0..2 {
            let [coarse, fine, cut] = [&coarse, &fine, &cut].map(|poses| jumps(poses)[order]);
            assert!(
                fine < coarse / 3.0 && coarse < cut / 3.0,
                "{}: {coarse}, {fine}, {cut}",
                change.name
            );
        }
        assert!(coarse[36].distance(&cut[36]) <= TOLERANCE, "{}", change.name);
    }
}

#[test]
fn inertialize_works_before_or_after_the_change_and_with_poses_before_the_step() {
    let archive = archive();
    for change in CHANGES {
        let wanted = change.poses(&archive, 60, "change hide");
        for script in ["hide change", "change hide pose", "hide pose change pose pose"] {
            let got = change.poses(&archive, 60, script);
            let agree = got.iter().zip(&wanted).all(|(a, b)| a.distance(b) <= TOLERANCE);
            assert!(agree, "{}: {script}", change.name);
        }
    }
}

#[test]
fn a_cut_that_is_not_inertialized_is_not_taken_for_velocity() {
    let archive = archive();
    let small_seek = Change {
        name: "a small seek",
        start: with_player,
        make: |it| it.crowd.seek(it.instance, 0.3, SeekMode::Silent).unwrap(),
    };
    let queued = Change {
        name: "the end of a clip",
        start: |archive| {
            let mut actor = with_player(archive);
            actor.crowd.seek(actor.instance, 1.8, SeekMode::Silent).unwrap();
            actor.crowd.queue(actor.instance, actor.clip("b")).unwrap();
            actor
        },
        make: |_| {},
    };
    for change in CHANGES.iter().chain([&small_seek, &queued]) {
        // The cut comes in the frame before the inertialized one, or in the frame after.
        for hidden_at in [11, 13] {
            let [plain, hidden] = [false, true].map(|hides| {
                let mut actor = (change.start)(&archive);
                actor.crowd.enable_inertialization();
                Vec::from_iter((0..40).map(|frame| {
                    if frame == 12 {
                        (change.make)(&mut actor);
                    }
                    if hides && frame == hidden_at {
                        actor.crowd.inertialize(actor.instance, 0.4).unwrap();
                    }
                    actor.advance(Time::TICK);
                    show(&mut actor)
                }))
            });
            // Starting from rest, it falls behind by a few frames of motion at most.
            let speed = jumps(&plain[..11])[0].max(jumps(&plain[14..])[0]);
            let apart = plain.iter().zip(&hidden).map(|(a, b)| a.distance(b)).fold(0.0, f64::max);
            assert!(apart < 6.0 * speed, "{} at {hidden_at}: {apart}, {speed}", change.name);
        }
    }
}

#[test]
fn a_staggered_pose_does_not_start_afresh_at_a_hidden_change() {
    let (archive, place) = (archive(), CHANGES.iter().find(|it| it.name == "place").unwrap());
    let palette = Palette::model_space(&archive);
    for hides_first in [false, true] {
        let (mut actor, mut memory) = (in_graph(&archive), PoseMemory::new(1));
        actor.crowd.enable_inertialization();
        let [mut before, mut now, mut previous] = [(); 3].map(|()| palette.buffer(1));
        actor.crowd.pose(Posing::new(&palette).staggered(&mut memory), &mut before).unwrap();
        for hides in [hides_first, !hides_first] {
            if hides {
                actor.crowd.inertialize(actor.instance, 0.4).unwrap();
            } else {
                (place.make)(&mut actor);
            }
        }
        actor.advance(0.1);
        let posing = Posing::new(&palette).with_previous(&mut memory, &mut previous);
        actor.crowd.pose(posing, &mut now).unwrap();
        assert!(*previous == *before && *now != *before);
    }
}

#[test]
fn a_socket_that_decodes_a_few_joints_agrees_with_the_whole_pose() {
    let archive = archive();
    let (socket, whole) =
        (Palette::socket(&archive, 1, Mat4::IDENTITY).unwrap(), Palette::model_space(&archive));
    interrupted(actor(&archive, "inertial"), 60, |actor| {
        let (mut joint, mut all) = ([[0.0; 12]], whole.buffer(1));
        actor.crowd.pose(&socket, &mut joint).unwrap();
        actor.crowd.pose(&whole, &mut all).unwrap();
        for (got, wanted) in joint[0].into_iter().zip(whole.matrices(&all, 0).unwrap()[1]) {
            assert_near(got, wanted.into());
        }
    });
}

#[test]
fn inertialize_needs_the_switch_and_a_possible_duration() {
    let archive = archive();
    let Actor { mut crowd, instance } = with_player(&archive);
    let refusal = crowd.inertialize(instance, 0.2).unwrap_err();
    assert!(refusal.to_string().contains("enable_inertialization"), "{refusal}");

    let tight = crowd.bounds();
    crowd.enable_inertialization();
    assert!(crowd.bounds().radius > tight.radius);
    assert!(crowd.reload(&archive).unwrap().lost.is_empty());
    crowd.inertialize(instance, 0.2).unwrap();
    for duration in [-0.1, f64::NAN, 1e6] {
        assert!(matches!(crowd.inertialize(instance, duration), Err(Error::BadValue(_))));
    }
    crowd.despawn(instance).unwrap();
    assert!(matches!(crowd.inertialize(instance, 0.2), Err(Error::StaleInstance(_))));
}
