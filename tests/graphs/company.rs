//! A batch walks its graph together, by paths that depend on how many lanes are at a node. None of
//! that may show in what an instance does.

use fastrand::Rng;
use serde_json::json;
use throng::{Crowd, Graph, Instance, Palette, RootAxes, Threads, Time};

use crate::everything::Controls;
use crate::support::{baker, open, source};
use crate::{generator, repertoire};

/// Some instances, so many slots apart.
struct Party {
    crowd: Crowd,
    members: Vec<Instance>,
}

impl Party {
    fn new(graph: &Graph, count: usize, spacing: usize) -> Self {
        let mut crowd = Crowd::new(graph);
        crowd.set_threads(Threads::Caller);
        let mut members = Vec::new();
        for group in crowd.spawn_many(count * spacing).chunks(spacing) {
            group[1..].iter().for_each(|&other| crowd.despawn(other).unwrap());
            crowd.set_seed(group[0], members.len() as u64).unwrap();
            let scale = [0.5, -1.0, 0.0].get(members.len() % 17).unwrap_or(&1.0);
            crowd.set_time_scale(group[0], *scale).unwrap();
            members.push(group[0]);
        }
        Self { crowd, members }
    }

    /// Takes a step with random input, and describes each member's pose, motion, phase and events.
    fn step(&mut self, controls: &Controls, palette: &Palette, seed: u64) -> Vec<String> {
        let (Self { crowd, members }, mut rng) = (self, Rng::with_seed(seed));
        for &member in members.iter() {
            if rng.u8(..3) == 0 {
                controls.stir(crowd, member, rng.u64(..), &[-1.0, 0.0, 0.3, 0.6, 1.0, 2.0]);
            }
        }
        let steps =
            [Time::ZERO, Time::TICK, Time::TICK, Time::from_millis(70), Time::from_units(1)];
        crowd.advance(rng.choice(steps).unwrap()).unwrap();

        let (mut out, mut heard) = (palette.buffer(crowd.slot_count()), Vec::new());
        crowd.pose(palette, &mut out).unwrap();
        crowd.flush_events(|_, event| heard.push((event.instance, (event.name, event.weight))));
        let describe = |&member: &Instance| {
            let pose = palette.matrices(&out, member.slot()).unwrap();
            let events = Vec::from_iter(heard.iter().filter(|it| it.0 == member).map(|it| it.1));
            format!("{:?}", (pose, crowd.root_motion()[member.slot()], crowd.phase(member), events))
        };
        members.iter().map(describe).collect()
    }
}

#[test]
fn instances_do_the_same_side_by_side_as_each_alone_in_its_batch() {
    let (model, seeds) = (repertoire::model(), 270..300);
    let bake = baker(&model).root_motion("root", RootAxes::ALL);
    let archive =
        open(seeds.clone().fold(bake, |bake, seed| bake.graph(source(&generator::document(seed)))));
    let palette = Palette::model_space(&archive);
    for seed in seeds {
        let graph = archive.graph(&format!("graph{seed}")).unwrap();
        let (controls, count) = (Controls::of(&graph), [70, 20, 40][seed as usize % 3]);
        let [mut together, mut apart] = [1, 64].map(|spacing| Party::new(&graph, count, spacing));
        for step in 0..30 {
            let [together, apart] = [&mut together, &mut apart]
                .map(|it| it.step(&controls, &palette, seed * 100 + step));
            for (index, (together, apart)) in std::iter::zip(together, apart).enumerate() {
                assert_eq!(together, apart, "seed {seed}, step {step}, instance {index}");
            }
        }
    }
}

/// The first lane's latch is in the word where the others have their playheads.
#[test]
fn a_marked_cycle_reads_no_lane_that_is_in_another_state() {
    let gait = json!({"type": "blend_space_1d", "sync": "markers", "position": "a",
        "points": [{"at": 0, "node": "c0"}, {"at": 1, "node": "c2"}]});
    let aim = json!({"type": "blend2", "base": "c1", "input": "c3", "amount": "a"});
    let root = json!({"type": "machine", "initial": "aim",
        "states": [{"name": "aim", "node": aim}, {"name": "gait", "node": gait}],
        "transitions": [{"from": "aim", "to": "gait"}]});
    let graph = graph_of(&root);
    let (mut crowd, gait) = (Crowd::new(&graph), graph.state("gait").unwrap());
    let all = crowd.spawn_many(5);
    crowd.advance(Time::TICK).unwrap();
    all[1..].iter().for_each(|&instance| crowd.travel(instance, gait).unwrap());
    crowd.advance(Time::TICK).unwrap();
    assert!(all[1..].iter().all(|&instance| crowd.phase(instance).unwrap() > 0.0));
}

#[test]
fn the_deepest_graphs_fit_in_a_small_stack() {
    const DEPTH: usize = 63;
    for is_machine in [false, true] {
        let node = |level: usize| {
            let below = if level + 1 == DEPTH { "c0".into() } else { format!("n{}", level + 1) };
            let machine = json!({"type": "machine", "initial": "s", "states": [{"name": "s", "node": below}]});
            let blend = json!({"type": "blend2", "base": below, "input": "c2", "amount": "a"});
            (format!("n{level}"), if is_machine { machine } else { blend })
        };
        let nodes = serde_json::Map::from_iter((0..DEPTH).map(node));
        let graph = graph_of(&json!({"type": "tree", "output": "n0", "nodes": nodes}));
        let (mut party, palette) =
            (Party::new(&graph, 20, 1), Palette::model_space(graph.archive()));
        let frame = move || party.step(&Controls::of(&graph), &palette, 0).len();
        let thread = std::thread::Builder::new().stack_size(512 << 10).spawn(frame).unwrap();
        assert_eq!(thread.join().unwrap(), 20);
    }
}

/// A graph with one parameter, `a`.
fn graph_of(root: &serde_json::Value) -> Graph {
    let parameters = json!([{"name": "a", "kind": "Float", "default": 0.5}]);
    let document = json!({"id": "g", "parameters": parameters, "root": root});
    open(baker(&repertoire::model()).graph(source(&document))).graph("g").unwrap()
}
