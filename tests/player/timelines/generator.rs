//! Random scenes of nested timelines. Times lie on a coarse grid, so that they often coincide.

use fastrand::Rng;
use glam::{DQuat, DVec2, DVec3};
use throng::LoopMode;
use throng_bake::model::{Joint, Model, MorphSet, Transform};
use throng_bake::timeline::{
    Action, Frame, Interpolation, Particles, Sprites, Timed, Timeline, Track,
};
use throng_bake::{Builder, Call, Ease, EaseFamily, Keys};

pub const GRID: f64 = 0.1;
pub const CLIPS: [&str; 3] = ["a", "b", "c"];
pub const JOINTS: [&str; 2] = ["left", "right"];

pub struct Generator(pub Rng);

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    /// Two joints, a morph target, and clips with every kind of curve and event.
    pub fn model(&mut self) -> Model {
        let rest = Transform::from_translation(DVec3::splat(0.25));
        let face = MorphSet::new("Face", vec![0.5]).with_target_names(vec!["smile".into()]);
        let joints = JOINTS.map(|name| Joint::new(name, None, rest)).into();
        let mut clips = Builder::from(Model::new(joints, vec![]).with_morph_sets(vec![face]));
        for name in CLIPS {
            let steps = self.0.u32(2..8);
            let (length, opens) = (f64::from(steps) * GRID, self.0.u32(0..steps));
            let closes = self.0.u32(opens + 1..=steps);
            let mut clip = (clips.clip(name).length(length).loop_mode(self.mode()))
                .span(
                    f64::from(opens) * GRID..f64::from(closes) * GRID,
                    format!("span {name}").as_str(),
                )
                .call(self.time(steps), Call::new("call").on("Feet"))
                .sound(self.time(steps), "sound");
            for kind in 0..9 {
                let joint = JOINTS[self.0.usize(..2)];
                clip = match kind {
                    _ if self.0.bool() => clip,
                    0 => clip.track(
                        ".:position",
                        self.keys(steps, |it| DVec2::new(it.number(), it.number())),
                    ),
                    1 => clip.track(".:position:y", self.bezier(length)),
                    2 => clip.track(".:rotation", self.keys(steps, Self::rotation)),
                    3 => clip.track(".:count", self.keys(steps, |it| it.0.i32(0..9)).discrete()),
                    4 => clip.track(".:level", self.keys(steps, Self::number).discrete()),
                    5 => clip.track(".:level", self.keys(steps, Self::number)),
                    6 => clip.translation(
                        joint,
                        self.keys(steps, |it| DVec3::new(it.number(), 0.0, it.number())),
                    ),
                    7 => clip.rotation(joint, self.keys(steps, Self::rotation)),
                    _ => clip.morph("Face", "smile", self.keys(steps, Self::number)),
                };
            }
        }
        clips.build().unwrap()
    }

    /// `t0` can play `t1` and `t2`, and `t1` can play `t2`.
    pub fn timelines(&mut self) -> Vec<Timeline> {
        let timeline = |level: usize| {
            let inner = Vec::from_iter((level + 1..3).map(|level| format!("t{level}")));
            let mut timeline = Timeline::new(format!("t{level}"));
            timeline.target = self.target();
            timeline.length = (self.0.u8(..4) == 0).then(|| self.time(20));
            timeline.loop_mode = (level > 0).then(|| self.mode());
            timeline.frames = (0..self.0.usize(1..6)).map(|_| self.frame(&inner)).collect();
            timeline
        };
        (0..3).map(timeline).collect()
    }

    pub fn frame(&mut self, timelines: &[String]) -> Frame {
        let action = match self.0.u8(..14) {
            0 => Action::Position(self.timed(|it| [it.number(), it.number()])),
            1 => Action::Rotation(self.timed(|it| it.rotation().to_array())),
            2 => Action::Scale(self.timed(|it| [(); 3].map(|()| it.number()))),
            3 => Action::Color(self.timed(|it| [(); 4].map(|()| it.number()))),
            4 => Action::Alpha(self.timed(Self::number)),
            5 => Action::timer("timer", self.time(4)),
            6 => Action::Particles(if self.0.bool() { Particles::Start } else { Particles::Stop }),
            7 => Action::Sprites(Sprites::even(".:frame", 1..=self.0.u32(1..5), GRID)),
            8 => {
                let keys = [0.0, GRID + self.time(2), 4.0 * GRID].map(|time| (time, self.number()));
                let mut track = Track::new(".:position:x", keys);
                track.interpolation = self.0.bool().then_some(Interpolation::Cubic);
                track.eases = vec![self.ease()];
                Action::Track(track)
            }
            9..12 if !timelines.is_empty() => {
                Action::play(&timelines[self.0.usize(..timelines.len())])
            }
            _ => Action::play(CLIPS[self.0.usize(..CLIPS.len())]),
        };
        let duration = if self.0.bool() { self.time(30) } else { 0.0 };
        let (loop_mode, target) = (self.0.bool().then(|| self.mode()), self.target());
        let mut frame = Frame::at(self.time(10), action).lasting(duration);
        (frame.loop_mode, frame.target) = (loop_mode, target);
        frame
    }

    pub fn ease(&mut self) -> Ease {
        use EaseFamily::*;

        let families = [Quad, Cubic, Quart, Quint, Sine, Expo, Circ, Elastic, Back, Bounce];
        let family = families[self.0.usize(..families.len())];
        match self.0.u8(..8) {
            0 => Ease::Linear,
            1 => Ease::Step,
            2 => Ease::In(family),
            3 => Ease::Out(family),
            4 => Ease::InOut(family),
            5 => Ease::Bezier([0.4, 0.0, 0.2, 1.0]),
            6 => Ease::Custom(vec![[0.3, 0.8]]),
            _ => Ease::Power(2.5),
        }
    }

    /// Up to so many steps of the grid.
    pub fn time(&mut self, steps: u32) -> f64 {
        f64::from(self.0.u32(0..=steps)) * GRID
    }

    pub fn number(&mut self) -> f64 {
        self.0.f64() * 2.0 - 1.0
    }

    fn rotation(&mut self) -> DQuat {
        DQuat::from_scaled_axis(DVec3::new(self.number(), self.number(), self.number()) * 0.7)
    }

    fn mode(&mut self) -> LoopMode {
        [LoopMode::None, LoopMode::Linear, LoopMode::PingPong][self.0.usize(..3)]
    }

    fn target(&mut self) -> Option<String> {
        (self.0.u8(..6) == 0).then(|| "Arm".into())
    }

    fn timed<V: Into<throng_bake::timeline::Value>>(
        &mut self,
        value: impl Fn(&mut Self) -> V,
    ) -> Timed {
        Timed::new(value(self), value(self), self.time(8)).ease(self.ease())
    }

    fn keys<V: Into<throng_bake::model::Value>>(
        &mut self,
        steps: u32,
        value: impl Fn(&mut Self) -> V,
    ) -> Keys {
        let keys = Vec::from_iter((0..self.0.usize(1..5)).map(|_| (self.time(steps), value(self))));
        match self.0.u8(..4) {
            0 => Keys::nearest(keys),
            1 => Keys::cubic(keys),
            2 => Keys::linear(keys),
            _ => Keys::linear(keys).ease(self.ease()),
        }
    }

    fn bezier(&mut self, length: f64) -> Keys {
        let reach = length / 3.0;
        let key = |time| (time, self.number(), (-reach, self.number()), (reach, self.number()));
        Keys::bezier([0.0, length].map(key))
    }
}
