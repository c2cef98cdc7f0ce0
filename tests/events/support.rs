//! A crowd with one player to follow, and events written as short words.

use throng::{
    Archive, ClipId, Crowd, Event, EventKind, EventSettings, Instance, IntoTime, Play, SeekMode,
    Targets, Time,
};
use throng_bake::Builder;

#[track_caller]
pub fn assert_near(found: f32, expected: f32) {
    assert!((found - expected).abs() <= 1e-4, "{found} is not {expected}");
}

pub fn secs(seconds: f64) -> Time {
    Time::from_secs_f64(seconds).unwrap()
}

pub fn bake(author: impl FnOnce(&mut Builder)) -> Archive {
    let mut clips = Builder::new();
    author(&mut clips);
    Archive::from_bytes(&clips.bake().unwrap().bytes).unwrap()
}

/// The events' names, after `+` for a beginning, `-` for an end and `~` for a change of gain.
pub fn words(archive: &Archive, events: &[Event]) -> String {
    let word = |event: &Event| {
        let sign = match event.kind {
            EventKind::SpanBegin | EventKind::AudioStart { .. } => "+",
            EventKind::SpanEnd | EventKind::AudioStop { .. } => "-",
            EventKind::AudioGain { .. } => "~",
            _ => "",
        };
        format!("{sign}{}", archive.name_text(event.name))
    };
    Vec::from_iter(events.iter().map(word)).join(" ")
}

pub struct Actor {
    pub archive: Archive,
    pub crowd: Crowd,
    pub instance: Instance,
}

impl Actor {
    pub fn new(mut crowd: Crowd) -> Self {
        Self { archive: crowd.archive().clone(), instance: crowd.spawn(), crowd }
    }

    /// A player that has been asked to play the clip `a`.
    pub fn playing(author: impl FnOnce(&mut Builder)) -> Self {
        let mut actor = Self::new(Crowd::with_player(&bake(author)));
        actor.play("a");
        actor
    }

    pub fn bound(mut self, targets: Targets) -> Self {
        self.crowd.bind(&targets).unwrap();
        self
    }

    pub fn clip(&self, name: &str) -> ClipId {
        self.archive.clip(name).unwrap()
    }

    pub fn settings(&mut self) -> &mut EventSettings {
        self.crowd.event_settings_mut()
    }

    pub fn play(&mut self, name: &str) {
        self.play_as(name, |play| play);
    }

    pub fn fade(&mut self, name: &str, seconds: f64) {
        self.play_as(name, |play| play.with_fade(secs(seconds)));
    }

    pub fn play_as(&mut self, name: &str, how: impl FnOnce(Play) -> Play) {
        self.crowd.play(self.instance, how(Play::new(self.clip(name)))).unwrap();
    }

    /// Starts again from the end.
    pub fn play_backwards(&mut self, name: &str) {
        self.crowd.stop(self.instance).unwrap();
        self.play_as(name, |play| play.with_speed(-1.0));
    }

    pub fn reverse(&mut self) {
        self.crowd.set_time_scale(self.instance, -1.0).unwrap();
    }

    pub fn flush(&mut self) -> String {
        words(&self.archive, self.crowd.take_events())
    }

    pub fn stop(&mut self) -> String {
        self.crowd.stop(self.instance).unwrap();
        self.flush()
    }

    pub fn seek(&mut self, seconds: f64, mode: SeekMode) -> String {
        self.crowd.seek(self.instance, secs(seconds), mode).unwrap();
        self.flush()
    }

    pub fn events(&mut self, dt: impl IntoTime) -> Vec<Event> {
        self.crowd.advance(dt).unwrap();
        self.crowd.take_events().to_vec()
    }

    pub fn step(&mut self, dt: impl IntoTime) -> String {
        self.crowd.advance(dt).unwrap();
        self.flush()
    }

    pub fn steps<const N: usize>(&mut self, dt: f64) -> [String; N] {
        std::array::from_fn(|_| self.step(dt))
    }

    /// Takes so many steps, and lists those with events as `step:words`, counting from one.
    pub fn log(&mut self, steps: usize, dt: impl IntoTime) -> Vec<String> {
        let heard = (1..=steps).map(|step| (step, self.step(dt)));
        let eventful = heard.filter(|(_, words)| !words.is_empty());
        eventful.map(|(step, words)| format!("{step}:{words}")).collect()
    }
}
