//! The instance that a test follows. Each kind of test adds its own ways to drive it.

use throng::{ClipId, Crowd, Instance, IntoTime, Time};

pub fn secs(seconds: f64) -> Time {
    Time::from_secs_f64(seconds).unwrap()
}

/// A crowd, and the one instance of it that a test follows.
pub struct Actor {
    pub crowd: Crowd,
    pub instance: Instance,
}

impl Actor {
    pub fn new(mut crowd: Crowd) -> Self {
        Self { instance: crowd.spawn(), crowd }
    }

    pub fn clip(&self, name: &str) -> ClipId {
        self.crowd.archive().clip(name).unwrap()
    }

    /// Steps, and gives the names of the events, with spaces between.
    pub fn step(&mut self, dt: impl IntoTime) -> String {
        self.crowd.advance(dt).unwrap();
        let archive = self.crowd.archive().clone();
        let events = self.crowd.take_events().iter();
        Vec::from_iter(events.map(|event| archive.name_text(event.name))).join(" ")
    }

    /// Takes so many steps, and lists the events as `step:names`, counting from one.
    pub fn log(&mut self, steps: usize, dt: impl IntoTime) -> Vec<String> {
        let heard = (1..=steps).map(|step| (step, self.step(dt)));
        let eventful = heard.filter(|(_, names)| !names.is_empty());
        eventful.map(|(step, names)| format!("{step}:{names}")).collect()
    }
}
