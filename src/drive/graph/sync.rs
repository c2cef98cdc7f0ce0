//! Sync by markers.
//!
//! Clips that share a pattern of markers share a position along it, in which the way from each
//! marker to the next is one *stride* of [`PHASE_UNITS`]. So they plant the same foot together,
//! whichever they start on and however many steps each holds. A clip's `times` are as
//! [`SyncTrack::times`] has them.

use throng_formats::Time;
use throng_formats::clips::LoopMode;
use throng_formats::graphs::{PHASE_UNITS, SyncTrack};

use super::weights::Weights;
use crate::time::{Course, FARTHEST, Playhead, Sweep, rescale};

const STRIDE: i128 = PHASE_UNITS as i128;

/// A blend of clips with markers.
#[derive(Clone, Copy)]
pub(crate) struct SyncGroup<'a> {
    pub(super) track: &'a SyncTrack,
    pub(super) weights: Weights,
}

impl<'a> SyncGroup<'a> {
    pub(super) fn alone(track: &'a SyncTrack, input: usize) -> Self {
        Self { track, weights: Weights::only(input as u16) }
    }

    /// How long a stride takes: the weighted mean of the time that each clip gives it.
    #[inline]
    pub(super) fn duration(&self, stride: i64) -> i64 {
        self.weights.mean(|input| {
            let times = &self.track.times[input];
            let index = stride.rem_euclid(times.len() as i64 - 1) as usize;
            (times[index + 1] - times[index]).units()
        })
    }

    /// How long it takes to come back to where it began.
    pub(super) fn lap(&self) -> i128 {
        (0..self.track.total).map(|stride| i128::from(self.duration(stride.into()))).sum()
    }

    /// Moves by `amount`, which is a time multiplied by [`PHASE_UNITS`]. Each stride is taken at
    /// its own pace, so many short steps end where one long one does.
    pub(super) fn advance(&self, playhead: &mut Playhead, amount: i128, course: Course) -> Sweep {
        let start = playhead.position(course);
        let carry = playhead.carry.min(self.duration(start / PHASE_UNITS) - 1);
        let (mut position, mut left) = (i128::from(start), amount + i128::from(carry));
        let backward = left < 0;
        for passed in 0.. {
            if passed == self.track.total + 1 {
                let (lap, length) = (self.lap() * STRIDE, i128::from(course.length));
                position += (left / lap).clamp(-FARTHEST / length, FARTHEST / length) * length;
                left %= lap;
            }
            let stride = (position - i128::from(backward)).div_euclid(STRIDE);
            let duration = i128::from(self.duration(stride as i64));
            let to_edge = (stride + i128::from(!backward)) * STRIDE - position;
            let stops_short =
                if backward { left >= to_edge * duration } else { left < to_edge * duration };
            if stops_short {
                position += left.div_euclid(duration);
                left = left.rem_euclid(duration);
                break;
            }
            position += to_edge;
            left -= to_edge * duration;
        }
        let sweep = playhead.advance(position - i128::from(start), 1, course);
        playhead.carry = left as i64;
        sweep
    }

    /// How long it takes to go so many `strides`, either way, from `position`.
    pub(super) fn time_for(&self, position: i64, strides: f64) -> f64 {
        let (total, backward) = (f64::from(self.track.total), strides < 0.0);
        let (mut at, mut left) = (position as f64 / PHASE_UNITS as f64, strides.abs() % total);
        let mut time = if strides.abs() >= total {
            (strides.abs() - left) / total * self.lap() as f64
        } else {
            0.0
        };
        while left > 0.0 {
            let stride = if backward { at.ceil() - 1.0 } else { at.floor() };
            let edge = if backward { stride } else { stride + 1.0 };
            let covered = (edge - at).abs().min(left);
            time += covered * self.duration(stride as i64) as f64;
            (at, left) = (edge, left - covered);
        }
        time
    }
}

fn length(times: &[Time]) -> i64 {
    (times[times.len() - 1] - times[0]).units()
}

/// A clip's time at a position, counting every loop that it has made.
#[inline(always)]
fn unwrapped(times: &[Time], position: i64) -> i64 {
    let (stride, count) = ((position as u64 / PHASE_UNITS as u64) as u32, times.len() as u32 - 1);
    // Most clips have as many strides as their cycle, which spares a division.
    let (laps, own) = if stride < count { (0, stride) } else { (stride / count, stride % count) };
    let (start, end) = (times[own as usize], times[own as usize + 1]);
    let into = position - i64::from(stride) * PHASE_UNITS;
    i64::from(laps) * length(times)
        + start.units()
        + rescale(into, PHASE_UNITS, (end - start).units())
}

/// A clip's time at a position.
pub(super) fn time_at(times: &[Time], position: i64) -> i64 {
    unwrapped(times, position) % length(times)
}

/// The first position at which a clip is at this time.
pub(super) fn position_at(times: &[Time], time: i64) -> i64 {
    let time = times[0] + Time::from_units((time - times[0].units()).rem_euclid(length(times)));
    let index = times.partition_point(|&marker| marker <= time) - 1;
    let (into, duration) = (time - times[index], times[index + 1] - times[index]);
    index as i64 * PHASE_UNITS + rescale(into.units(), duration.units(), PHASE_UNITS)
}

/// The ground that a clip covers, while the position covers `shared`.
pub(super) fn sweep_of(times: &[Time], shared: &Sweep) -> Sweep {
    let from = unwrapped(times, shared.from);
    let mut distance = i128::from(unwrapped(times, shared.to) - from);
    if shared.wraps > 0 {
        let lap = unwrapped(times, shared.course.length) - times[0].units();
        distance += i128::from(shared.wraps) * i128::from(if shared.backward { -lap } else { lap });
    }
    let course = Course { length: length(times), mode: LoopMode::Linear };
    let sweep = Playhead { unfolded: from % course.length, carry: 0 }.advance(distance, 1, course);
    Sweep { backward: shared.backward, ..sweep }
}
