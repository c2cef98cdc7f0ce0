//! A timeline evaluated as it is written: by asking each frame, and each frame within that, what it
//! writes at one moment. Only the curves of plain clips come from the bake's code.

use std::collections::BTreeMap;

use glam::{DQuat, DVec4};
use throng::{LoopMode, Time};
use throng_bake::model::{self, Clip, Curve, EventKind, Keyable, Model, Value};
use throng_bake::timeline::{
    Action, Frame, Interpolation, Particles, Timed, Timeline, Value as Written,
};

use crate::support::secs;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    /// A node, a property and a component. A quaternion is all in the first.
    Value(String, String, usize),
    Translation(usize),
    Rotation(usize),
    Morph,
}

/// Its start, its end if it is a span, its name and its target.
pub type Event = (Time, Option<Time>, String, String);

pub struct Naive<'a> {
    pub model: &'a Model,
    pub timelines: &'a [Timeline],
}

/// A frame, with its defaults filled in.
struct Placed<'a> {
    action: &'a Action,
    start: Time,
    duration: Time,
    period: Time,
    mode: LoopMode,
    target: &'a str,
}

impl Naive<'_> {
    pub fn length(&self, action: &Action) -> Time {
        match action {
            Action::Position(it)
            | Action::Rotation(it)
            | Action::Scale(it)
            | Action::Color(it)
            | Action::Alpha(it) => secs(it.duration),
            Action::Timer(timer) => secs(timer.duration),
            Action::Particles(_) => Time::ZERO,
            Action::Sprites(it) => secs(it.interval.unwrap()) * it.range.unwrap().1.into(),
            Action::Track(track) => secs(track.keys.as_ref().unwrap().last().unwrap().0),
            Action::Play(name) => match self.timeline(name) {
                Some(Timeline { length: Some(length), .. }) => secs(*length),
                Some(it) => {
                    it.frames.iter().map(|it| secs(it.start) + self.duration(it)).max().unwrap()
                }
                None => self.clip(name).length,
            },
            _ => unreachable!(),
        }
    }

    /// All that an action writes at a time within its length.
    pub fn writes(&self, action: &Action, time: Time) -> BTreeMap<Channel, DVec4> {
        let lanes = |property: &str, first: usize, numbers: &[f64]| {
            let lane = |(lane, &number)| {
                (Channel::Value(".".into(), property.into(), first + lane), DVec4::X * number)
            };
            BTreeMap::from_iter(numbers.iter().enumerate().map(lane))
        };
        match action {
            Action::Position(timed) => lanes("position", 0, &between(timed, time)),
            Action::Scale(timed) => lanes("scale", 0, &between(timed, time)),
            Action::Color(timed) => lanes("color", 0, &between(timed, time)),
            Action::Alpha(timed) => lanes("color", 3, &between(timed, time)),
            Action::Rotation(timed) => {
                let [from, to] = [&timed.from, &timed.to].map(|it| DQuat::from_slice(&numbers(it)));
                let turned = from.interpolate(to, progress(timed, time));
                [(Channel::Value(".".into(), "rotation".into(), 0), turned.into())].into()
            }
            Action::Sprites(sprites) => {
                let shown = 1 + time.units() / secs(sprites.interval.unwrap()).units();
                lanes("frame", 0, &[shown.min(sprites.range.unwrap().1.into()) as f64])
            }
            Action::Track(_) => unreachable!("a track depends on its frame's loop"),
            Action::Timer(_) | Action::Particles(_) => BTreeMap::new(),
            Action::Play(name) if self.timeline(name).is_none() => {
                written_by(self.clip(name), time)
            }
            Action::Play(_) => {
                let started = self.frames(action).into_iter().filter(|frame| frame.start <= time);
                started.flat_map(|frame| self.frame_writes(&frame, time)).collect()
            }
            _ => unreachable!(),
        }
    }

    /// All the events of one pass over an action.
    pub fn events(&self, action: &Action) -> Vec<Event> {
        let call = |time, name: &str| vec![(time, None, name.into(), ".".into())];
        match action {
            Action::Timer(timer) => call(secs(timer.duration), &timer.name),
            Action::Particles(Particles::Start) => call(Time::ZERO, "start_particles"),
            Action::Particles(Particles::Stop) => call(Time::ZERO, "stop_particles"),
            Action::Play(name) if self.timeline(name).is_none() => {
                let end = |kind| if let EventKind::Span { end } = kind { Some(end) } else { None };
                let events = self.clip(name).events.iter();
                events
                    .map(|it| (it.time, end(it.kind), it.name.clone(), it.target.clone()))
                    .collect()
            }
            Action::Play(_) => {
                self.frames(action).iter().flat_map(|it| self.frame_events(it)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn frame_writes(&self, frame: &Placed<'_>, time: Time) -> BTreeMap<Channel, DVec4> {
        let at = |local| match frame.action {
            Action::Track(_) => written_by(&track_clip(frame), local),
            action => self.writes(action, local),
        };
        let (mut left, mut lap) = ((time - frame.start).min(frame.duration), 0);
        while frame.mode != LoopMode::None
            && left >= frame.period
            && frame.period * (lap + 1) < frame.duration
        {
            (left, lap) = (left - frame.period, lap + 1);
        }
        let backwards = frame.mode == LoopMode::PingPong && lap % 2 == 1;
        let local = if backwards { frame.period - left } else { left.min(frame.period) };

        let mut writes = at(local);
        // On a later lap, whatever has yet to start holds what it last wrote.
        for (channel, at_end) in at(frame.period).into_iter().filter(|_| lap > 0) {
            writes.entry(channel.clone()).or_insert_with(|| match frame.mode {
                LoopMode::PingPong => {
                    let grid = (0..).map(|step| secs(super::generator::GRID) * step);
                    grid.filter_map(|time| at(time).remove(&channel)).next().unwrap()
                }
                _ => at_end,
            });
        }
        let retarget = |(channel, value)| match channel {
            Channel::Value(node, name, lane) => {
                (Channel::Value(join(frame.target, &node), name, lane), value)
            }
            on_rig => (on_rig, value),
        };
        writes.into_iter().map(retarget).collect()
    }

    fn frame_events(&self, frame: &Placed<'_>) -> Vec<Event> {
        let (mut all, inner) = (Vec::new(), self.events(frame.action));
        for lap in 0.. {
            let begins = frame.period * lap;
            if lap > 0 && (frame.mode == LoopMode::None || begins >= frame.duration) {
                break;
            }
            let turned = frame.mode == LoopMode::PingPong && lap > 0;
            let when =
                |time| begins + if turned && lap % 2 == 1 { frame.period - time } else { time };
            for (time, end, name, target) in inner.iter().cloned() {
                let (from, to) = (when(time), end.map(when));
                let (from, to) =
                    (from.min(to.unwrap_or(from)), to.map(|to| to.max(from).min(frame.duration)));
                if to.map_or(from <= frame.duration && !(turned && from == begins), |to| from < to)
                {
                    all.push((
                        frame.start + from,
                        to.map(|to| frame.start + to),
                        name,
                        join(frame.target, &target),
                    ));
                }
            }
        }
        all
    }

    /// The frames of a timeline that start within it, in order of start.
    fn frames(&self, action: &Action) -> Vec<Placed<'_>> {
        let Action::Play(name) = action else { unreachable!() };
        let (timeline, length) = (self.timeline(name).unwrap(), self.length(action));
        let within = timeline.frames.iter().filter(|frame| secs(frame.start) <= length);
        let mut placed = Vec::from_iter(within.map(|frame| {
            let own = match &frame.action {
                Action::Play(name) => match self.timeline(name) {
                    Some(inner) => inner.loop_mode.map_or(LoopMode::None, Into::into),
                    None => self.clip(name).loop_mode,
                },
                _ => LoopMode::None,
            };
            let (start, period) = (secs(frame.start), self.length(&frame.action));
            let mode = if period == Time::ZERO {
                LoopMode::None
            } else {
                frame.loop_mode.map_or(own, Into::into)
            };
            let target =
                frame.target.as_ref().or(timeline.target.as_ref()).map_or(".", String::as_str);
            Placed {
                action: &frame.action,
                start,
                duration: self.duration(frame).min(length - start),
                period,
                mode,
                target,
            }
        }));
        placed.sort_by_key(|frame| frame.start);
        placed
    }

    fn duration(&self, frame: &Frame) -> Time {
        if frame.duration > 0.0 { secs(frame.duration) } else { self.length(&frame.action) }
    }

    fn timeline(&self, name: &str) -> Option<&Timeline> {
        self.timelines.iter().find(|timeline| timeline.name == name)
    }

    fn clip(&self, name: &str) -> &Clip {
        self.model.clips.iter().find(|clip| clip.name == name).unwrap()
    }
}

fn join(target: &str, node: &str) -> String {
    match (target, node) {
        (".", only) | (only, ".") => only.into(),
        _ => format!("{target}/{node}"),
    }
}

fn numbers(value: &Written) -> Vec<f64> {
    match value {
        Written::Float(number) => vec![*number],
        Written::Vec2(numbers) => numbers.into(),
        Written::Vec3(numbers) => numbers.into(),
        Written::Vec4(numbers) => numbers.into(),
        other => unreachable!("{other:?}"),
    }
}

fn progress(timed: &Timed, time: Time) -> f64 {
    let length = secs(timed.duration);
    if time >= length { 1.0 } else { timed.ease.apply(time.units() as f64 / length.units() as f64) }
}

fn between(timed: &Timed, time: Time) -> Vec<f64> {
    let ends = numbers(&timed.from).into_iter().zip(numbers(&timed.to));
    ends.map(|(from, to)| from + (to - from) * progress(timed, time)).collect()
}

fn track_clip(frame: &Placed<'_>) -> Clip {
    let Action::Track(track) = frame.action else { unreachable!() };
    let keys = track.keys.iter().flatten().map(|(time, value)| (secs(*time), numbers(value)[0]));
    let between = match track.interpolation {
        Some(Interpolation::Cubic) => model::Interpolation::Cubic,
        _ => model::Interpolation::Linear,
    };
    let curve = model::ValueCurve::Float(Curve::new(keys, between).with_eases(track.eases.clone()));
    let values = vec![model::ValueTrack::new(track.path.clone().unwrap(), curve)];
    Clip::new("", frame.period).with_values(values).with_loop_mode(frame.mode)
}

fn written_by(clip: &Clip, time: Time) -> BTreeMap<Channel, DVec4> {
    let mut writes = BTreeMap::from_iter(clip.tracks.iter().map(|track| match track {
        model::Track::Translation(joint, it) => {
            (Channel::Translation(*joint), it.sample_in(clip, time).unwrap().widen())
        }
        model::Track::Rotation(joint, it) => {
            (Channel::Rotation(*joint), it.sample_in(clip, time).unwrap().widen())
        }
        model::Track::MorphWeight { curve, .. } => {
            (Channel::Morph, curve.sample_in(clip, time).unwrap().widen())
        }
        _ => unreachable!(),
    }));
    for track in &clip.values {
        let parts = Vec::from_iter(track.path.split(':'));
        let first = usize::from(parts.get(2) == Some(&"y"));
        let lanes = match track.sample(clip, time) {
            None => vec![],
            Some(Value::Float(number)) => vec![number.widen()],
            Some(Value::Int(number)) => vec![f64::from(number).widen()],
            Some(Value::Vec2(vector)) => vec![vector.x.widen(), vector.y.widen()],
            Some(Value::Rotation(rotation)) => vec![rotation.widen()],
            Some(other) => unreachable!("{other:?}"),
        };
        let channels = (first..).map(|lane| Channel::Value(parts[0].into(), parts[1].into(), lane));
        writes.extend(channels.zip(lanes));
    }
    writes
}
