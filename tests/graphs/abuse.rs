//! Extreme parameters and extreme steps.

use fastrand::Rng;
use glam::Vec2;
use serde_json::json;
use throng::{Archive, Backend, Crowd, Graph, Palette, Selection, Time};

use crate::everything::{self, Controls};
use crate::shorthand::clips;
use crate::support::{Actor, assert_near, switchboard};

const ORDINARY: [f32; 6] = [-1.0, 0.0, 0.3, 0.6, 1.0, 2.0];
const EXTREME: [f32; 9] =
    [f32::MAX, f32::MIN, 1e20, -1e9, 3e3, f32::MIN_POSITIVE, 1e-45, -0.0, 1.0];

/// Stirs a crowd through these steps. Returns whether every number that came out was finite.
fn stays_finite(graph: &Graph, seed: u64, numbers: &[f32], steps: &[Time]) -> bool {
    let (mut crowd, controls, mut rng) =
        (Crowd::new(graph), Controls::of(graph), Rng::with_seed(seed));
    crowd.set_backend(rng.choice(Vec::from_iter(Backend::supported())).unwrap()).unwrap();
    crowd.event_settings_mut().queue_limit = 64;
    let (instances, archive) = (crowd.spawn_many(4), graph.archive());
    let palette = Palette::model_space(archive);
    let (mut matrices, mut morphs) =
        (palette.buffer(4), vec![0.0; 4 * archive.morph_target_count()]);
    let mut is_finite = true;
    for &dt in steps {
        for &instance in instances.iter().cycle().take(16) {
            controls.stir(&mut crowd, instance, rng.u64(..), numbers);
        }
        crowd.advance(dt).unwrap();
        crowd.pose(&palette, &mut matrices).unwrap();
        crowd.morph_weights(Selection::All, &mut morphs).unwrap();
        crowd.flush_events(|_, event| is_finite &= event.weight.is_finite());
        is_finite &= matrices.iter().chain(&morphs).all(|number| number.is_finite());
        for &instance in &instances {
            let (motion, root) =
                (crowd.root_motion()[instance.slot()], crowd.root_pose(instance).unwrap());
            is_finite &= motion.translation.is_finite() && motion.rotation.is_finite();
            is_finite &= root.translation.is_finite() && root.rotation.is_finite();
            is_finite &= crowd.phase(instance).is_ok_and(|phase| (0.0..=1.0).contains(&phase));
        }
    }
    is_finite
}

#[test]
fn extreme_parameters_and_steps_give_finite_results() {
    let archive = Archive::from_bytes(&everything::bytes()).unwrap();
    let graph = archive.graphs().next().unwrap();
    let lengths = [Time::ZERO, Time::from_units(1), Time::TICK, Time::TICK, Time::from_secs(3600)];
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let steps = [(); 50].map(|()| rng.choice(lengths).unwrap());
        let numbers: &[f32] = if seed % 4 == 0 { &ORDINARY } else { &EXTREME };
        assert!(stays_finite(&graph, seed, numbers, &steps), "seed {seed}");
    }
}

#[test]
fn before_any_step_can_refuse_it_a_parameter_that_is_not_finite_shows_as_zero() {
    let archive = Archive::from_bytes(&everything::bytes()).unwrap();
    let (graph, palette) = (archive.graph("everything").unwrap(), Palette::model_space(&archive));
    let shown = |number: f32| {
        let mut crowd = Crowd::new(&graph);
        let instance = crowd.spawn();
        for info in graph.parameters() {
            if let Ok(float) = graph.parameter(info.name) {
                crowd.column_mut(float).unwrap().fill(number);
            } else if let Ok(vector) = graph.parameter(info.name) {
                crowd.column_mut(vector).unwrap().fill(Vec2::splat(number));
            }
        }
        let mut matrices = palette.buffer(1);
        crowd.pose(&palette, &mut matrices).unwrap();
        let phase = crowd.phase(instance).unwrap();
        assert_eq!(crowd.advance(Time::TICK).is_ok(), number.is_finite());
        (matrices.to_vec(), phase)
    };
    assert_ne!(shown(0.0), shown(0.7));
    for number in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!(shown(number), shown(0.0), "{number}");
    }
}

#[test]
fn fades_interrupted_on_every_tick_keep_whole_weights_in_the_same_memory() {
    let names = ["a", "b", "c", "d", "e", "f", "g"];
    let graph = switchboard(json!(names.map(|id| json!({"id": id, "clip": id}))), 5.0);
    let mut actor = Actor::in_graph(clips(&names.join(" "), 1.0), &graph);
    let bytes = actor.crowd.bytes_per_instance();
    for state in names.iter().cycle().skip(1).take(500) {
        actor.set(state, true);
        assert_eq!(actor.advance(Time::TICK).transitions, 1);
        let weights = names.map(|name| actor.weight(name));
        assert_near(weights.iter().sum::<f64>(), 1.0);
        assert!(weights.iter().filter(|&&weight| weight != 0.0).count() <= 5);
    }
    assert_eq!(actor.crowd.bytes_per_instance(), bytes);
}
