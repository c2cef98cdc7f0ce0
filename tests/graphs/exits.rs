//! `Crowd::exits` says what the next step will do, and why it will not do the rest.

use fastrand::Rng;
use serde_json::{Value, json};
use throng::{ChangeCause, Crowd, Exit, Graph, Instance, Obstacle, RootAxes, Time};

use crate::everything::Controls;
use crate::shorthand::{clips, document, looping, machine};
use crate::support::{baker, open, source};
use crate::{generator, repertoire};

/// One instance, which has taken a step of 0.25 s. `A`, `B` and `C` last a second, and `L` loops.
struct Subject {
    graph: Graph,
    crowd: Crowd,
    instance: Instance,
}

impl Subject {
    fn new(root: Value) -> Self {
        let clips = clips("A B C", 1.0).into_iter().chain([looping("L", 1.0)]).collect();
        let model = throng_bake::model::Model::new(Vec::new(), clips);
        let graph = open(baker(&model).graph(source(&document(root)))).graph("graph").unwrap();
        let mut crowd = Crowd::new(&graph);
        let instance = crowd.spawn_many(70)[67];
        crowd.advance(0.25).unwrap();
        Self { graph, crowd, instance }
    }

    fn set<T: throng::ParameterType>(&mut self, name: &str, value: T) {
        self.crowd.set(self.instance, self.graph.parameter(name).unwrap(), value).unwrap();
    }

    /// Each exit's destination and obstacles.
    fn reasons(&self) -> Vec<String> {
        let describe = |exit: Exit| {
            let obstacles = Vec::from_iter(exit.obstacles.iter().map(Obstacle::to_string));
            format!("{}: {}", self.graph.state_info(exit.to).unwrap().name, obstacles.join("; "))
        };
        self.crowd.exits(self.instance, Time::TICK).unwrap().into_iter().map(describe).collect()
    }
}

#[test]
fn only_the_false_parts_of_an_expression_are_given_with_their_values() {
    let expression = "a < 1 and (b > 2 or not flag) and -(at.x - (a - b)) * 2 >= at.y / (a + 1) + 9 and (a < b) == 0";
    let exit = json!({"from": "A", "to": "B", "advance": "auto", "condition": "go", "expression": expression});
    let mut subject = Subject::new(machine("A B", json!([exit])));
    subject.set("flag", true);
    subject.set("b", 1.5_f32);
    assert_eq!(
        subject.reasons(),
        [[
            "B: needs go, but go is false",
            "needs b > 2 or not flag, but b is 1.5 and flag is true",
            "needs -(at.x - (a - b)) * 2 >= at.y / (a + 1) + 9, but at.x is 0 and a is 0 and b is 1.5 and at.y is 0",
            "needs (a < b) == 0, but a is 0 and b is 1.5",
        ].join("; ")]
    );
}

#[test]
fn an_ordered_machine_gives_exit_times_and_the_exit_that_comes_first() {
    let states = ["A", "B", "C"].map(|name| json!({"id": name, "clip": name}));
    let faster = json!([{"param": "a", "op": "Greater", "value": 0.5}]);
    let transitions = json!([
        {"from": "A", "to": "B", "exit_time": 0.9, "conditions": [{"param": "flag", "op": "False"}]},
        {"to": "A", "conditions": faster},
        {"to": "C", "conditions": faster},
        {"from": "A", "to": "B", "conditions": faster},
    ]);
    let mut subject =
        Subject::new(json!({"type": "ordered", "states": states, "transitions": transitions}));
    subject.set("flag", true);
    let early = "B: needs not flag, but flag is true; needs the phase 0.9, but is at 0.250";
    assert_eq!(
        subject.reasons(),
        [early, "C: needs a > 0.5, but a is 0", "B: needs a > 0.5, but a is 0"]
    );
    subject.set("a", 1.0_f32);
    assert_eq!(subject.reasons(), [early, "C: ", "B: another exit qualifies, and is tried first"]);
    let exits = subject.crowd.exits(subject.instance, Time::TICK).unwrap();
    assert_eq!(exits[2].obstacles, [Obstacle::Outranked { by: exits[1].transition }]);
}

#[test]
fn a_routed_machine_gives_ends_orders_and_fades() {
    let transitions = json!([
        {"from": "A", "to": "B", "advance": "auto", "switch": "at_end"},
        {"from": "A", "to": "L", "xfade": 0.5},
        {"from": "L", "to": "A", "advance": "auto", "switch": "at_end"},
    ]);
    let mut subject = Subject::new(machine("A B L", transitions));
    let (instance, end) = (subject.instance, "waits for the end, which is 0.750 s away");
    assert_eq!(subject.reasons(), [format!("B: {end}"), "L: only a travel takes it".into()]);

    subject.crowd.travel(instance, subject.graph.state("L").unwrap()).unwrap();
    assert_eq!(
        subject.reasons(),
        [format!("B: the machine is travelling another way; {end}"), "L: ".into()]
    );

    subject.crowd.advance(0.125).unwrap();
    subject.crowd.halt_machine(instance, subject.graph.node("").unwrap()).unwrap();
    let reasons = "A: the machine is halted; waits for a fade, which has 0.375 s left; \
                   waits for the end of a state that never ends";
    assert_eq!(subject.reasons(), [reasons]);

    subject.crowd.set_active(instance, false).unwrap();
    assert_eq!(subject.reasons(), [""; 0]);
}

#[test]
fn a_request_is_given_by_its_choices_and_a_machine_that_does_not_run_is_left_out() {
    let inner = machine("B C", json!([{"from": "B", "to": "C"}]));
    let inputs = json!([{"name": "stand", "node": "A"}, {"name": "kneel", "node": inner}]);
    let mut subject = Subject::new(json!({"type": "transition", "inputs": inputs}));
    let request = "parameters/transition_request";
    assert_eq!(
        subject.reasons(),
        [format!("kneel: needs {request} == kneel, but {request} is unset")]
    );
    subject.set(request, 2);
    assert_eq!(subject.reasons(), ["kneel: ", "B: "]);
}

#[test]
fn the_exits_without_obstacles_are_those_that_the_next_step_takes_first() {
    let (model, seeds) = (repertoire::model(), (0..60).chain([629, 1001]));
    let bake = baker(&model).root_motion("root", RootAxes::ALL);
    let archive =
        open(seeds.clone().fold(bake, |bake, seed| bake.graph(source(&generator::document(seed)))));
    let (mut fired, mut held) = (0, 0);
    for seed in seeds {
        let graph = archive.graph(&format!("graph{seed}")).unwrap();
        let (mut crowd, controls, mut rng) =
            (Crowd::new(&graph), Controls::of(&graph), Rng::with_seed(seed));
        let instance = crowd.spawn();
        crowd.set_time_scale(instance, if seed % 5 == 0 { -1.0 } else { 1.0 }).unwrap();
        for step in 0..100 {
            controls.stir(&mut crowd, instance, rng.u64(..), &[-1.0, 0.0, 0.3, 0.6, 1.0, 2.0]);
            let exits = crowd.exits(instance, Time::TICK * 3).unwrap();
            crowd.advance(Time::TICK * 3).unwrap();

            let mut taken = Vec::new();
            let mut machines = Vec::new();
            for change in crowd.transitions().iter().filter(|it| it.cause != ChangeCause::Stalled) {
                let machine = graph.state_info(change.from).unwrap().machine;
                if change.transition.is_some() && !machines.contains(&machine) {
                    machines.push(machine);
                    taken.extend(change.transition);
                }
            }
            let free = exits.iter().filter(|exit| exit.obstacles.is_empty());
            assert_eq!(
                Vec::from_iter(free.map(|exit| exit.transition)),
                taken,
                "seed {seed}, step {step}"
            );
            (fired, held) = (fired + taken.len(), held + exits.len() - taken.len());
        }
    }
    assert!(fired > 300 && held > 3000, "{fired} fired, {held} were held");
}
