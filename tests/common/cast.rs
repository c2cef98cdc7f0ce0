//! A character that uses everything at once: blends, fades, events, root motion and morphs.

use glam::{DQuat, DVec3};
use throng::{Archive, LoopMode, RootAxes, Time};
use throng_bake::model::{Clip, Curve, Event, Joint, Model, MorphSet, Track, Transform};
use throng_bake::{Baker, GraphSource};

const JOINTS: usize = 6;
pub const GRAPH: &str = r#"{
  "id": "busy",
  "parameters": [
    {"name": "jump", "kind": "Trigger"},
    {"name": "roll", "kind": "Trigger"},
    {"name": "haste", "kind": "Float", "default": 1}
  ],
  "states": [
    {"id": "move", "blend_param": "speed", "speed_param": "haste",
     "blend": [{"clip": "idle", "at": 0}, {"clip": "walk", "at": 1.5}, {"clip": "run", "at": 4}],
     "events": [{"name": "left", "time": 0.25, "sound": "step"}, {"name": "right", "time": 0.75}]},
    {"id": "jump", "clip": "jump", "looping": false},
    {"id": "roll", "clip": "roll", "looping": false, "speed": 1.3}
  ],
  "transitions": [
    {"to": "roll", "duration": 0.3, "conditions": [{"param": "roll", "op": "True"}]},
    {"to": "jump", "duration": 0.4, "conditions": [{"param": "jump", "op": "True"}]},
    {"to": "move", "exit_time": 0.9}
  ]
}"#;

/// Its graph is called `busy`.
#[allow(dead_code, reason = "some test targets want only the model")]
pub fn archive() -> Archive {
    let model = model();
    let baker = Baker::new(&model)
        .graph(GraphSource::parse(GRAPH).unwrap())
        .root_motion("joint0", RootAxes::ALL);
    Archive::from_bytes(&baker.bake().unwrap().bytes).unwrap()
}

pub fn model() -> Model {
    let joint = |index: usize| {
        let rest = Transform::from_translation(DVec3::Y * 0.2 * index.min(1) as f64);
        Joint::new(format!("joint{index}"), index.checked_sub(1), rest)
    };
    let lengths = [("idle", 1900), ("walk", 1100), ("run", 700), ("jump", 830), ("roll", 610)];
    Model::new(
        (0..JOINTS).map(joint).collect(),
        lengths.map(|(name, millis)| clip(name, millis)).into(),
    )
    .with_morph_sets(vec![MorphSet::new("face", vec![0.0; 2])])
}

fn clip(name: &str, millis: i64) -> Clip {
    let mut rng = fastrand::Rng::with_seed(millis as u64);
    let times = [0, millis / 3, millis].map(Time::from_millis);
    let mut vector = || DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5;
    let mut tracks = vec![
        Track::Translation(0, Curve::linear(times.map(|time| (time, vector())))),
        Track::MorphWeight {
            set: 0,
            target: 1,
            curve: Curve::linear(times.map(|time| (time, vector().x))),
        },
    ];
    tracks.extend((0..JOINTS).map(|joint| {
        let keys = times.map(|time| (time, DQuat::from_scaled_axis(vector())));
        Track::Rotation(joint, Curve::linear(keys))
    }));
    let events = vec![Event::method(times[0], name), Event::audio(times[1], "rustle", 0.5)];
    Clip::new(name, times[2])
        .with_tracks(tracks)
        .with_events(events)
        .with_loop_mode(LoopMode::Linear)
}
