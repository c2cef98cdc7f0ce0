//! Short ways to write tree documents and to steer them.

use glam::DVec3;
use serde_json::{Value, json};
use throng::{ChangeCause, LoopMode, Result, Targets};
use throng_bake::model::{Clip, Curve, Track, ValueCurve, ValueTrack};

use crate::support::{Actor, assert_near, clip};

pub const FIRE: i32 = 1;
pub const ABORT: i32 = 2;
pub const FADE_OUT: i32 = 3;

/// With the floats `a` and `b`, the vector `at`, the bool `flag` and the trigger `go`.
pub fn document(root: Value) -> Value {
    let kinds =
        [("a", "Float"), ("b", "Float"), ("at", "Vec2"), ("flag", "Bool"), ("go", "Trigger")];
    let parameters = kinds.map(|(name, kind)| json!({"name": name, "kind": kind}));
    json!({"id": "graph", "parameters": parameters, "root": root})
}

pub fn playing(clips: impl IntoIterator<Item = Clip>, root: Value) -> Actor {
    Actor::in_graph(clips, &document(root))
}

/// An object with more fields.
pub fn with(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

pub fn looping(name: &str, seconds: f64) -> Clip {
    clip(name, seconds).with_loop_mode(LoopMode::Linear)
}

/// Clips that last so long, with these names between spaces.
pub fn clips(names: &str, seconds: f64) -> Vec<Clip> {
    names.split(' ').map(|name| clip(name, seconds)).collect()
}

/// A routed machine that begins in its first state. Each plays the clip that it is named after.
pub fn machine(states: &str, transitions: Value) -> Value {
    let nodes = Vec::from_iter(states.split(' ').map(|name| json!({"name": name, "node": name})));
    json!({"type": "machine", "initial": nodes[0]["name"], "states": nodes, "transitions": transitions})
}

pub fn value_track(path: &str, curve: ValueCurve) -> ValueTrack {
    ValueTrack::new(path, curve)
}

pub fn constant<T: throng_bake::model::Keyable>(value: T) -> Curve<T> {
    Curve::linear([(throng::Time::ZERO, value)])
}

/// A loop that holds `Box:x` and `Box:y` at a value.
pub fn holding(name: &str, value: f64) -> Clip {
    let values =
        ["Box:x", "Box:y"].map(|path| value_track(path, ValueCurve::Float(constant(value))));
    looping(name, 1.0).with_values(values.into())
}

/// A clip whose root goes along x.
pub fn moving(mut clip: Clip, speed: f64) -> Clip {
    let end = DVec3::X * speed * clip.length.as_secs_f64();
    let keys = [(throng::Time::ZERO, DVec3::ZERO), (clip.length, end)];
    clip.tracks.push(Track::Translation(crate::support::ROOT, Curve::linear(keys)));
    clip
}

impl Actor {
    /// Binds the values of [`holding`] clips.
    pub fn resting_at(mut self, rest: f32) -> Self {
        self.crowd.bind(&Targets::new().value("Box:x", rest).value("Box:y", rest)).unwrap();
        self
    }

    pub fn value(&self, path: &str) -> f32 {
        self.crowd.values(self.crowd.property(path).unwrap()).unwrap()[self.instance.slot()]
    }

    pub fn try_travel(&mut self, state: &str) -> Result<()> {
        self.crowd.travel(self.instance, self.graph().state(state)?)
    }

    pub fn travel(&mut self, state: &str) {
        self.try_travel(state).unwrap();
    }

    pub fn start(&mut self, state: &str) {
        self.crowd.start_state(self.instance, self.graph().state(state).unwrap()).unwrap();
    }

    pub fn is_active(&self, node: &str) -> bool {
        self.crowd.is_running(self.instance, self.graph().node(node).unwrap()).unwrap()
    }

    /// Steps, and gives the paths of the states entered, with spaces between.
    pub fn hops(&mut self, dt: f64) -> String {
        self.advance(dt);
        let graph = self.graph();
        let made =
            self.crowd.transitions().iter().filter(|fired| fired.cause != ChangeCause::Stalled);
        Vec::from_iter(made.map(|fired| graph.state_info(fired.to).unwrap().path)).join(" ")
    }

    /// Takes a step for each weight that a clip is to have.
    #[track_caller]
    pub fn assert_course(&mut self, clip: &str, dt: f64, weights: &[f64]) {
        for &weight in weights {
            self.advance(dt);
            assert_near(self.weight(clip), weight);
        }
    }
}
