//! A clip's playhead.

use serde_json::Value;
use throng::LoopMode;

use super::reading::text;
use super::{Context, Heading, Node, Place, Played, Timing, Tree};
use crate::repertoire;

/// A stretch of time with calls on it.
///
/// Positions count on through the seams of a loop, and are in half units. That gives a loop's end a
/// place of its own, just before the start of its next lap.
#[derive(Clone)]
pub struct Playhead {
    pub clip: Option<usize>,
    pub length: i64,
    pub mode: LoopMode,
    calls: Vec<(i64, String)>,
    /// Whether positions are counted from the clip's end.
    pub backward: bool,
    position: i64,
    /// Where the last step began.
    before: i64,
    /// In units, before rounding.
    exact: f64,
    is_starting: bool,
}

impl Playhead {
    pub fn new(length: i64, mode: LoopMode, calls: Vec<(i64, String)>) -> Self {
        let (clip, backward, position, before, exact) = Default::default();
        Self { clip, length, mode, calls, backward, position, before, exact, is_starting: true }
    }

    pub fn read(node: &Value) -> Self {
        let clip = node.as_str().unwrap_or_else(|| text(&node["clip"]))[1..].parse().unwrap();
        let mode = match node["loop"].as_str() {
            None => repertoire::loop_mode(clip),
            Some("none") => LoopMode::None,
            Some("linear") => LoopMode::Linear,
            Some(_) => LoopMode::PingPong,
        };
        let plain = Self::new(repertoire::length(clip), mode, repertoire::calls(clip).into());
        Self { clip: Some(clip), backward: node["backward"] == true, ..plain }
    }

    /// From where it starts.
    pub fn time(&self) -> i64 {
        let lap = 2 * self.length;
        let halves = match self.mode {
            LoopMode::None => self.position,
            LoopMode::Linear => self.position.rem_euclid(lap) + 1,
            _ => lap - (self.position.rem_euclid(2 * lap) - lap).abs(),
        };
        halves / 2
    }

    /// From 0 to 1, before its time is rounded.
    pub fn exact_phase(&self) -> f64 {
        let is_returning =
            self.mode == LoopMode::PingPong && self.position.div_euclid(2 * self.length) % 2 != 0;
        let rounding = self.exact - self.exact.round();
        (self.time() as f64 + if is_returning { -rounding } else { rounding }) / self.length as f64
    }

    /// Whether the last step passed this time.
    pub fn crossed(&self, time: i64) -> bool {
        !self.crossings(time).is_empty()
    }

    fn mirrored(&self, time: i64) -> i64 {
        if self.backward { self.length - time } else { time }
    }

    fn position_of(&self, time: i64) -> i64 {
        2 * time - i64::from(self.mode == LoopMode::Linear && time == self.length)
    }

    /// The positions after `before`, up to `position`, that are at this time.
    fn crossings(&self, time: i64) -> Vec<i64> {
        let (from, to, lap) = (self.before, self.position, 2 * self.length);
        let laps = from.min(to).div_euclid(lap) - 1..=from.max(to).div_euclid(lap);
        let mut found = Vec::from_iter(laps.filter_map(|count| match self.mode {
            LoopMode::None => (count == 0).then_some(2 * time),
            LoopMode::PingPong if count % 2 != 0 => Some((count + 1) * lap - 2 * time),
            _ => Some(count * lap + self.position_of(time)),
        }));
        found.dedup();
        found.retain(|&at| (from < at && at <= to) || (to <= at && at < from));
        found
    }

    /// Goes so far, unless an end stops it.
    pub fn advance(&mut self, context: &mut Context, distance: f64) -> Played {
        let (first_time, origin) = (self.time(), self.exact);
        if !context.is_held {
            (self.before, self.exact) = (self.position, self.within_reach(origin + distance));
        }
        if distance != 0.0 {
            self.position = 2 * self.exact.round() as i64;
        }
        let time = self.mirrored(self.time());
        let is_stopped = self.exact != origin + distance && self.exact == origin;
        if distance != 0.0 && !is_stopped {
            let marks = self.calls.iter().map(|(key, _)| *key).chain([0, self.length]);
            let is_clamped = self.exact != origin + distance;
            let at = if is_clamped { origin + distance } else { time as f64 };
            marks.for_each(|mark| context.compare(at, mark as f64));
        }
        let mut calls = Vec::new();
        if context.is_sought {
            let last = self.calls.iter().rfind(|(key, _)| *key <= time);
            calls.extend(last.map(|(_, name)| (f64::INFINITY, name.clone())));
        }
        for (key, name) in self.calls.iter().filter(|_| !context.is_sought) {
            if self.is_starting && self.mirrored(*key) == first_time {
                calls.push((0.0, name.clone()));
            }
            let moment = |at: i64| ((at + 1).div_euclid(2) as f64 - origin) / distance;
            let passed = self.crossings(self.mirrored(*key)).into_iter();
            calls.extend(passed.map(|at| (moment(at), name.clone())));
        }
        calls.retain(|_| !context.is_held);
        self.is_starting &= context.is_held;
        let travelled = match self.mode {
            LoopMode::PingPong => (self.time() - first_time) as f64,
            _ => self.exact - origin,
        };
        let travelled = if self.backward { -travelled } else { travelled };
        Played { clip: self.clip, time, weights: [1.0; 7], travelled, calls, is_hushed: false }
    }

    /// Moves a loop that has not begun by the instance's phase offset.
    fn take_offset(&mut self, context: &mut Context) {
        if self.is_starting && self.mode != LoopMode::None && context.phase_offset > 0.0 {
            context.reach("a loop starts at an offset", true);
            self.jump(Place::Phase(context.phase_offset));
        }
    }

    pub fn start_at(&mut self, time: i64) {
        self.jump(Place::Time(time));
        self.is_starting = true;
    }

    pub fn jump(&mut self, place: Place) {
        let target = match place {
            Place::AsItWas => return self.before = self.position,
            Place::Time(time) => time as f64,
            Place::Phase(phase) => phase * self.length as f64,
        };
        self.exact = self.within_reach(target);
        self.position = self.position_of(self.exact.round() as i64);
        (self.before, self.is_starting) = (self.position, self.position == 0);
    }

    fn within_reach(&self, units: f64) -> f64 {
        if self.mode == LoopMode::None { units.clamp(0.0, self.length as f64) } else { units }
    }
}

impl Node for Playhead {
    fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played> {
        context.reach("a clip plays backward", self.backward);
        context.reach("a clip plays ping-pong", self.mode == LoopMode::PingPong);
        context.reach("a step spans whole loops", dt.abs() > 2 * self.length);
        self.take_offset(context);
        vec![self.advance(context, dt as f64)]
    }

    fn calls(&mut self) -> Vec<String> {
        self.calls.iter().map(|(_, name)| name.clone()).collect()
    }

    fn timing(&self, _: &Context, heading: Heading) -> Timing {
        let (time, length) = (self.time(), self.length);
        let is_returning = self.mode == LoopMode::PingPong
            && (self.position - i64::from(heading.reversed)).div_euclid(2 * length) % 2 != 0;
        let ahead = if heading.reversed != is_returning { time } else { length - time };
        let met_a_seam =
            self.crossed(0) || (self.mode == LoopMode::PingPong && self.crossed(length));
        let remaining = match self.mode {
            LoopMode::None => Some(ahead),
            _ if !heading.break_loop => None,
            _ if met_a_seam => Some(0),
            _ if time == 0 => Some(length),
            LoopMode::Linear if ahead < 80 => Some(0),
            _ => Some(ahead),
        };
        let has_seam = self.mode == LoopMode::Linear && !met_a_seam;
        Timing { time, length, phase: time as f64 / length as f64, rate: 1.0, remaining, has_seam }
    }

    fn inputs(&mut self) -> Vec<&mut Tree> {
        Vec::new()
    }

    fn restart(&mut self) {
        self.jump(Place::Time(0));
    }

    fn put(&mut self, _: &Context, place: Place) {
        self.jump(place);
        self.exact = self.exact.round();
    }
}
