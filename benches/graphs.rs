//! The graphs whose steps are timed.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use throng::{Archive, Crowd, Graph, Threads, Time};
use throng_bake::GraphSource;
use throng_bake::model::Model;
use throng_cli::demo;
use throng_cli::random_input::RandomInput;

/// Long enough for a graph's instances to spread over its states.
const SETTLING_FRAMES: usize = 600;
/// The built-in character's nearest to each clip that `hero.json` names.
const STAND_INS: [(&str, &str); 7] = [
    ("Idle_Loop", "Idle"),
    ("Walk_Loop", "Walk"),
    ("Jog_Fwd_Loop", "Run"),
    ("Sprint_Loop", "Run"),
    ("Jump_Start", "Jump"),
    ("Roll_RM", "Walk"),
    ("Sword_Attack_RM", "Attack"),
];

/// The standard graph `hero`, and `200-states`, over a model.
pub fn heroes(model: &Model) -> Archive {
    let mut text = include_str!("hero.json").to_owned();
    for (clip, stand_in) in STAND_INS {
        if model.clips.iter().all(|other| other.name != clip) {
            text = text.replace(clip, stand_in);
        }
    }
    let hero: Value = serde_json::from_str(&text).unwrap();
    let graphs =
        [multiplied(&hero, 50), hero].map(|graph| GraphSource::parse(&graph.to_string()).unwrap());
    demo::bake(model, graphs).unwrap()
}

/// So many copies of a graph in one, so that as many clips play as in the graph itself. A return
/// to the first state leads on to the next copy's.
fn multiplied(graph: &Value, copies: usize) -> Value {
    let list = |field: &str| graph[field].as_array().unwrap();
    let named =
        |id: &Value, copy: usize| json!(format!("{}-{}", id.as_str().unwrap(), copy % copies));
    let (mut states, mut transitions) = (Vec::new(), Vec::new());
    for copy in 0..copies {
        for state in list("states") {
            let id = &state["id"];
            states.push(state.clone());
            states.last_mut().unwrap()["id"] = named(id, copy);
            let leaves =
                |exit: &&Value| exit["from"] == *id || exit["from"] == "*" && exit["to"] != *id;
            for mut exit in list("transitions").iter().filter(leaves).cloned() {
                exit["to"] = named(&exit["to"], copy + usize::from(exit["to"] == graph["initial"]));
                exit["from"] = named(id, copy);
                transitions.push(exit);
            }
        }
    }
    let id = format!("{}-states", states.len());
    json!({"id": id, "parameters": graph["parameters"], "states": states, "transitions": transitions})
}

/// A crowd on one thread, out of step and spread over all its graph's states.
pub struct Stepper {
    pub crowd: Crowd,
    input: RandomInput,
}

impl Stepper {
    pub fn new(graph: &Graph, instances: usize) -> Self {
        let mut crowd = Crowd::new(graph);
        crowd.set_threads(Threads::Caller);
        let states: Vec<_> = graph.states().map(|path| graph.state(path).unwrap()).collect();
        let mut rng = fastrand::Rng::with_seed(0);
        for instance in crowd.spawn_many(instances) {
            let state = states[rng.usize(..states.len())];
            if !graph.state_info(state).unwrap().routed {
                crowd.place(instance, state, 0.0).unwrap();
            }
        }
        let mut stepper = Self { input: RandomInput::new(graph, &mut crowd, 0).unwrap(), crowd };
        for _ in 0..SETTLING_FRAMES {
            stepper.step();
        }
        stepper
    }

    /// Times the step alone: setting parameters and handling events are the game's costs.
    pub fn step(&mut self) -> Duration {
        self.input.drive(&mut self.crowd).unwrap();
        let start = Instant::now();
        self.crowd.advance(Time::TICK).unwrap();
        let elapsed = start.elapsed();
        self.crowd.flush_events(|_, _| {});
        elapsed
    }
}
