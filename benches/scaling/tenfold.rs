//! What ten times as much of one thing costs, from the model through the bake to a few frames.

use std::process::Command;
use std::time::Instant;

use glam::{DQuat, DVec3};
use serde_json::{Value, json};
use throng::{Archive, Crowd, Graph, PairedAction, Palette, Time};
use throng_bake::model::{Clip, Curve, Joint, Model, Track, Transform};
use throng_bake::{Baker, GraphSource, Proportion};

use crate::{Subject, pool, print_header};

/// Gives a child process the sizes that it is to measure.
const TO_MEASURE: &str = "THRONG_BENCH_SIZES";
/// Each with its usual number.
const DIMENSIONS: [(&str, usize); 9] = [
    ("Joints", 100),
    ("Keys in a clip", 100),
    ("Clips", 50),
    ("States", 100),
    ("Instances", 10_000),
    ("Sets of key times", 1),
    ("Clip sets", 3),
    ("Proportions", 3),
    ("Pairs", 300),
];

type Sizes = [usize; DIMENSIONS.len()];

/// Each size has a process of its own, so that it has its own peak of memory. Only Linux tells that.
pub fn tenfold(_: &Subject) {
    let measure = |sizes: Sizes| -> [f64; 4] {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.env(TO_MEASURE, json!(sizes).to_string()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    };
    let sizes = DIMENSIONS.map(|(_, usual)| usual);
    let usual = measure(sizes);
    print_header(&[
        "Times the usual",
        "Bake",
        "Archive's bytes",
        "Open, spawn and play",
        "Peak memory",
    ]);
    for (index, (name, _)) in DIMENSIONS.into_iter().enumerate() {
        let mut sizes = sizes;
        sizes[index] *= 10;
        let ratios =
            std::iter::zip(measure(sizes), usual).map(|(it, usual)| format!("{:.1}", it / usual));
        println!("| {name}: {} | {} |", sizes[index], Vec::from_iter(ratios).join(" | "));
    }
}

/// Does the part of a process that [`tenfold`] started, if this is one.
pub fn measure_for_parent() -> bool {
    let Ok(sizes) = std::env::var(TO_MEASURE) else { return false };
    let [joints, keys, clips, states, instances, timings, sets, proportions, pairs]: Sizes =
        serde_json::from_str(&sizes).unwrap();
    let model = model(joints, keys, clips, timings);
    pool(1).install(|| {
        let start = Instant::now();
        let baker = (0..proportions).fold(Baker::new(&model), |baker, index| {
            baker.proportion(
                format!("{index}"),
                Proportion::length([&*format!("joint {}", index / 3 * 10 + index % 3)]),
            )
        });
        let bytes = baker.graph(graph(states, clips, sets)).bake().unwrap().bytes;
        let baking = start.elapsed().as_secs_f64();
        play(&Archive::from_bytes(&bytes).unwrap(), instances, pairs);
        let playing = start.elapsed().as_secs_f64() - baking;
        print!("{}", json!([baking, bytes.len(), playing, peak_kilobytes().unwrap_or(0)]));
    });
    true
}

/// Limbs of ten joints, all of which sway in every clip. They share so many `timings`, which are on no grid
/// but for the first.
fn model(joints: usize, keys: usize, clips: usize, timings: usize) -> Model {
    let joint = |index: usize| {
        let parent = if index.is_multiple_of(10) { None } else { Some(index - 1) };
        Joint::new(format!("joint {index}"), parent, Transform::from_translation(DVec3::Y * 0.1))
    };
    let time = |key: usize| Time::TICK * 2 * key as i64;
    let clip = |clip: usize| {
        let sway = |joint: usize| {
            let (mut rng, is_even) =
                (fastrand::Rng::with_seed((joint % timings) as u64), joint.is_multiple_of(timings));
            let keys = (0..keys).map(|key| {
                let time = time(key)
                    + Time::from_units(if is_even { 0 } else { rng.i64(0..Time::TICK.units()) });
                let angle = 0.4 * (6.0 * time.as_secs_f64() + (joint + clip) as f64).sin();
                (time, DQuat::from_rotation_x(angle))
            });
            Track::Rotation(joint, Curve::linear(keys))
        };
        Clip::new(format!("{clip}"), time(keys - 1)).with_tracks((0..joints).map(sway).collect())
    };
    let (joints, clips) = ((0..joints).map(joint).collect(), (0..clips).map(clip).collect());
    Model::new(joints, clips)
}

/// A ring of states, each of which soon gives way to the next.
fn graph(states: usize, clips: usize, sets: usize) -> GraphSource {
    let state =
        |index: usize| json!({"id": format!("s{index}"), "clip": format!("{}", index % clips)});
    let transition = |index: usize| {
        let [from, to] = [index, (index + 1) % states].map(|index| format!("s{index}"));
        json!({"from": from, "to": to, "exit_time": 0.01, "duration": 0.05})
    };
    let set = |set: usize| {
        let replaced =
            (0..clips).map(|clip| (format!("{clip}"), json!(format!("{}", (clip + set) % clips))));
        (format!("set{set}"), Value::from_iter(replaced))
    };
    let graph = json!({
        "id": "ring",
        "clip_sets": Value::from_iter((1..=sets).map(set)),
        "states": Vec::from_iter((0..states).map(state)),
        "transitions": Vec::from_iter((0..states).map(transition)),
    });
    GraphSource::parse(&graph.to_string()).unwrap()
}

fn play(archive: &Archive, instances: usize, pairs: usize) {
    let (graph, palette) = (archive.graph("ring").unwrap(), Palette::model_space(archive));
    let mut crowd = Crowd::new(&graph);
    let everyone = crowd.spawn_many(instances);
    let sets = graph.parameters().find(|it| it.name == Graph::CLIP_SET).unwrap().choices.len();
    let column = crowd.column_mut(graph.parameter::<i32>(Graph::CLIP_SET).unwrap()).unwrap();
    column.iter_mut().zip((0..sets as i32).cycle()).for_each(|(set, next)| *set = next);
    for (name, _) in archive.proportions() {
        crowd.variation_mut(archive.proportion(name).unwrap()).unwrap().fill(1.1);
    }
    let [first, second] = ["0", "1"].map(|name| archive.clip(name).unwrap());
    for &[follower, leader] in &everyone.as_chunks().0[..pairs] {
        crowd.play_pair(follower, leader, PairedAction::new(first, second)).unwrap();
    }
    let mut matrices = palette.buffer(instances);
    for _ in 0..20 {
        crowd.advance(Time::TICK).unwrap();
        crowd.pose(&palette, &mut matrices).unwrap();
    }
}

fn peak_kilobytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    peak.split_whitespace().next()?.parse().ok()
}
