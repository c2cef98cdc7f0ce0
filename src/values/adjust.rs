//! What is done to a track's value before it blends, if it is an angle or it captures.

use std::f32::consts::TAU;

use throng_formats::Time;
use throng_formats::values::ValueKind;
use wide::f32x4;

use super::Channel;
use super::quaternions::{normalized, towards};
use crate::archive::{Archive, Track};
use crate::plan::{Interval, Motion, Sample};

/// Angles with whole turns added, so that they are within half a turn of `near`.
pub(super) fn nearest_turn(angles: f32x4, near: f32x4) -> f32x4 {
    angles - ((angles - near) / TAU).round() * TAU
}

/// Angles from 0 to 2π.
pub(super) fn first_turn(angles: f32x4) -> f32x4 {
    angles - (angles / TAU).floor() * TAU
}

/// One step of a clip's capture.
///
/// No captured value is kept. Each step closes a share of the gap between the property and the
/// track, such that the gap shrinks steadily and is gone in time.
#[derive(Clone, Copy)]
pub(super) struct Capture {
    /// Where the clip was before the step.
    pub(super) from: Time,
    /// The share of the gap that the step leaves.
    left: f32,
}

impl Capture {
    /// The capture of a sample that has played forwards, in no graph, and is short of its end.
    pub(super) fn of(
        sample: Sample,
        archive: &Archive,
        intervals: &[Interval],
        slot: usize,
    ) -> Option<Self> {
        let (to, end) = (sample.time.units(), archive.stored_clip(sample.clip).capture().units());
        if to >= end || sample.origin.node().is_some() {
            return None;
        }
        let later = intervals[intervals.partition_point(|it| it.slot < slot)..].iter();
        let mut own = later.take_while(|it| it.slot == slot);
        let Interval { sweep, motion, .. } =
            own.find(|it| it.track == Track::Clip(sample.clip) && it.sweep.to == to)?;
        let plays_on = matches!(motion, Motion::Played { .. }) && sweep.wraps == 0;
        (plays_on && sweep.from <= to).then(|| Self {
            from: Time::from_units(sweep.from),
            left: ((end - to) as f64 / (end - sweep.from) as f64) as f32,
        })
    }

    /// A track's `value`, given the one that it had `before` the step and the one that its property
    /// `held`.
    pub(super) fn apply(
        self,
        channel: &Channel,
        value: f32x4,
        before: f32x4,
        held: f32x4,
    ) -> f32x4 {
        let [value, before, held] = match channel.kind {
            ValueKind::Rotation => [value, before, held].map(|it| towards(value, normalized(it))),
            _ => [value, before, channel.angles.select(nearest_turn(held, before), held)],
        };
        value + (held - before) * self.left
    }
}
