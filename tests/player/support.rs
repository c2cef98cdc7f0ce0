//! Short ways to bake a few clips, play them and read what they drive.

#[path = "../common/actor.rs"]
mod actor;

use glam::{Quat, Vec4};
use throng::{Archive, Crowd, Instance, Layer, LoopMode, Play, PlayerState, SeekMode, Value};
use throng_bake::{Builder, Keys};

pub use self::actor::{Actor, secs};

pub const TOLERANCE: f32 = 1e-4;
/// The property that most tests animate.
pub const X: &str = ".:value";

#[track_caller]
pub fn assert_near(found: f32, expected: f32) {
    assert_all_near([found], [expected]);
}

#[track_caller]
pub fn assert_all_near<const N: usize>(found: impl Into<[f32; N]>, expected: [f32; N]) {
    let found = found.into();
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= TOLERANCE);
    assert!(near, "{found:?} is not {expected:?}");
}

/// Either of the two quaternions of a rotation will do.
#[track_caller]
pub fn assert_turned(found: Quat, expected: Quat) {
    assert_all_near(Vec4::from(found) * found.dot(expected).signum(), expected.to_array());
}

pub fn yaw(degrees: f32) -> Quat {
    Quat::from_rotation_y(degrees.to_radians())
}

pub fn bake(author: impl FnOnce(&mut Builder)) -> Archive {
    let mut clips = Builder::new();
    author(&mut clips);
    Archive::from_bytes(&clips.bake().unwrap().bytes).unwrap()
}

/// Keys whose value is their time.
pub fn ramp(length: f64) -> Keys {
    Keys::linear([(0.0, 0.0), (length, length)])
}

/// A clip with one track, read both by playing it and by sampling it.
pub struct Track(Archive);

impl Track {
    pub fn new(keys: impl Into<Keys>) -> Self {
        Self::in_clip(1.0, LoopMode::None, keys)
    }

    pub fn in_clip(length: f64, mode: LoopMode, keys: impl Into<Keys>) -> Self {
        Self(bake(|clips| {
            clips.clip("clip").length(length).loop_mode(mode).track(X, keys);
        }))
    }

    #[track_caller]
    pub fn at<T: Value>(&self, seconds: f64) -> T {
        let mut actor = Actor::playing(&self.0, "clip");
        actor.step(seconds);
        let played: T = actor.get(X);
        let sampled: T = self.0.sample(actor.clip("clip"), X, secs(seconds)).unwrap().unwrap();
        assert_all_near(played.to_row(), sampled.to_row());
        played
    }

    #[track_caller]
    pub fn at_eighths<T: Value>(&self) -> [T; 9] {
        std::array::from_fn(|eighth| self.at(eighth as f64 / 8.0))
    }
}

impl Actor {
    pub fn idle(archive: &Archive) -> Self {
        Self::new(Crowd::with_player(archive))
    }

    pub fn playing(archive: &Archive, clip: &str) -> Self {
        let mut actor = Self::idle(archive);
        actor.play(clip);
        actor
    }

    /// Has a layer for each clip, at its weight.
    pub fn layered(archive: &Archive, layers: &[(&str, f32)]) -> Self {
        let mut actor = Self::new(Crowd::with_layers(archive, 4));
        let layer =
            |&(clip, weight): &(&str, f32)| Layer::new(actor.clip(clip)).with_weight(weight);
        let layers = Vec::from_iter(layers.iter().map(layer));
        actor.crowd.set_layers(actor.instance, &layers).unwrap();
        actor
    }

    pub fn play(&mut self, clip: &str) {
        self.play_as(clip, |play| play);
    }

    pub fn play_as(&mut self, clip: &str, adjust: impl FnOnce(Play) -> Play) {
        self.crowd.play(self.instance, adjust(Play::new(self.clip(clip)))).unwrap();
    }

    pub fn fade_to(&mut self, clip: &str, seconds: f64) {
        self.play_as(clip, |play| play.with_fade(secs(seconds)));
    }

    pub fn queue(&mut self, clip: &str) {
        self.crowd.queue(self.instance, self.clip(clip)).unwrap();
    }

    pub fn seek(&mut self, seconds: f64) {
        self.crowd.seek(self.instance, secs(seconds), SeekMode::Silent).unwrap();
    }

    /// Makes a request that takes nothing but the instance, such as `Crowd::pause`.
    pub fn ask(&mut self, request: fn(&mut Crowd, Instance) -> throng::Result<()>) {
        request(&mut self.crowd, self.instance).unwrap();
    }

    pub fn set_time_scale(&mut self, scale: f32) {
        self.crowd.set_time_scale(self.instance, scale).unwrap();
    }

    /// The value of [`X`] after each of some steps.
    pub fn trace<const N: usize>(&mut self, dt: f64) -> [f32; N] {
        std::array::from_fn(|_| {
            self.step(dt);
            self.get(X)
        })
    }

    #[track_caller]
    pub fn get<T: Value>(&self, path: &str) -> T {
        self.crowd.values(self.crowd.property(path).unwrap()).unwrap()[self.instance.slot()]
    }

    pub fn put<T: Value>(&mut self, path: &str, value: T) {
        let property = self.crowd.property(path).unwrap();
        self.crowd.values_mut(property).unwrap()[self.instance.slot()] = value;
    }

    pub fn written<T: Value>(&self, path: &str) -> bool {
        self.crowd.written(self.crowd.property::<T>(path).unwrap()).unwrap()[self.instance.slot()]
    }

    pub fn rest<T: Value>(&self, path: &str) -> T {
        self.crowd.rest_value(self.crowd.property(path).unwrap()).unwrap()
    }

    pub fn state(&self) -> PlayerState {
        self.crowd.player(self.instance).unwrap()
    }

    #[track_caller]
    pub fn assert_at(&self, clip: &str, seconds: f64) {
        assert_eq!((self.state().clip, self.state().time), (Some(self.clip(clip)), secs(seconds)));
    }
}
