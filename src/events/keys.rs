//! Finds the event keys that an instance's intervals passed, and cues them in order.

use std::ops::Range;

use throng_formats::Time;
use throng_formats::events::{Action, EventKey};

use super::EventSettings;
use super::cues::{Cue, CueFinder, CueKind, fades_out, mask_factor};
use super::limits::{MAX_PER_STEP, Quota};
use crate::archive::Archive;
use crate::plan::{Interval, Listing, Masks, Motion, Muted, SeekMode};
use crate::time::{Leg, first_key_from};

/// A key that was passed. These sort in the order that they fire.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Passed {
    /// The time unit of the step that it falls in, so that keys at one moment tie.
    when: i64,
    interval: u32,
    leg: u64,
    track: u32,
    /// A span that ends where the next begins ends first.
    stays: bool,
    key: u32,
}

impl CueFinder {
    /// Adds the keys that an instance's intervals passed: by time within the step, input, then track.
    #[inline]
    pub(crate) fn find_keys(
        &mut self,
        archive: &Archive,
        settings: &EventSettings,
        intervals: &[Interval],
        samples: &Listing,
        lane: usize,
        quota: &mut Quota,
    ) {
        self.allowance = quota.turn(1).min(MAX_PER_STEP);
        for (interval, index) in intervals.iter().zip(0..) {
            let keys = archive.events(interval.track);
            if keys.is_empty() {
                continue;
            }
            let is_heard =
                !settings.muted && (!settings.dominant || is_dominant(interval, samples, lane));
            let fires = |key: &EventKey| {
                is_heard
                    && !interval.muted.has(keys, key)
                    && interval.event_weight * mask_factor(archive, &samples.masks, interval, key)
                        >= settings.threshold
            };
            match interval.motion {
                Motion::Played { first } => self.pass_keys(interval, index, keys, first, fires),
                Motion::Sought(mode) => self.seek_keys(interval, index, keys, mode, fires),
            }
        }
        if !self.passed.is_empty() {
            quota.spend(self.passed.len().min(self.allowance));
            self.cue_passed(archive, intervals, &samples.masks);
        }
        for interval in intervals.iter().filter(|interval| fades_out(interval)) {
            self.leave_all(interval, archive.events(interval.track));
        }
    }

    /// Lists the keys that an interval played through. The end of a span is listed even if its clip
    /// no longer `fires`, since the span may be open.
    #[inline]
    fn pass_keys(
        &mut self,
        interval: &Interval,
        index: u32,
        keys: &[EventKey],
        first: bool,
        fires: impl Fn(&EventKey) -> bool,
    ) {
        let sweep = &interval.sweep;
        let limit = self.passed.len() + self.allowance.max(1);
        let mut covered = sweep.head_start;
        // Once it has been round twice, a clip that does not fire has nothing left open.
        let goes_on = sweep.wraps <= 2 || keys.iter().any(&fires);
        for number in 0..=if goes_on { sweep.wraps } else { 2 } {
            if self.passed.len() >= limit {
                return self.drop_legs(interval, number, keys);
            }
            let mut leg = sweep.leg(number);
            leg.lands |= number == 0 && first;
            let turns = number > 0 && !leg.lands;
            for key in reached_by(&Leg { lands: leg.lands | turns, ..leg }, keys) {
                let EventKey { at, track, action, .. } = keys[key];
                let (stays, fires) = (!leaves(action, leg.backward), fires(&keys[key]));
                // A key at a turning point fires once, but a span that ends there is entered again.
                let again = turns && at == leg.from;
                let counts =
                    if again { fires && leaves(action, !leg.backward) } else { fires || !stays };
                if counts {
                    let along = covered + at.abs_diff(leg.from) as f64;
                    // Rounded up, but not by the error of the arithmetic. A zero step gives zero.
                    let when = (along / sweep.distance * interval.duration + 0.999) as i64;
                    self.passed.push(Passed {
                        when,
                        interval: index,
                        leg: number,
                        track,
                        stays,
                        key: key as u32,
                    });
                }
            }
            covered += leg.to.abs_diff(leg.from) as f64;
        }
    }

    /// Ends the spans that a playhead is within as its fade ends, since there may be no next step.
    #[cold]
    fn leave_all(&mut self, interval: &Interval, keys: &[EventKey]) {
        let Interval { slot, track, event_weight: weight, sweep, .. } = *interval;
        let backward = sweep.leg(sweep.wraps).backward;
        for key in (0..keys.len() as u32).filter(|&key| covers(keys, key, sweep.to, backward)) {
            self.cues.push(Cue { slot: slot as u32, weight, kind: CueKind::Leave { track, key } });
        }
    }

    /// Counts the keys from leg `first` on as dropped, without visiting each leg.
    #[cold]
    fn drop_legs(&mut self, interval: &Interval, first: u64, keys: &[EventKey]) {
        let count = |number| reached_by(&interval.sweep.leg(number), keys).len() as u64;
        let whole = interval.sweep.wraps - first;
        let counts =
            [(first, whole.div_ceil(2)), (first + 1, whole / 2), (interval.sweep.wraps, 1)];
        for (leg, times) in counts {
            self.dropped = self.dropped.saturating_add(count(leg).saturating_mul(times));
        }
    }

    /// Lists the keys that a seek fires. The spans and sounds that cover its target start part-way.
    #[cold]
    fn seek_keys(
        &mut self,
        interval: &Interval,
        index: u32,
        keys: &[EventKey],
        mode: SeekMode,
        fires: impl Fn(&EventKey) -> bool,
    ) {
        let is_sound = |key: u32| matches!(keys[key as usize].action, Action::Audio(_));
        let start = self.passed.len();
        if mode == SeekMode::Replay {
            self.pass_keys(interval, index, keys, false, &fires);
            let mut position = 0..;
            self.passed.retain(|passed| position.next() < Some(start) || !is_sound(passed.key));
        }
        let reached = &keys[..first_key_from(keys, interval.sweep.to + 1)];
        let replayed = self.passed.len();
        for (key, &EventKey { track, action, .. }) in reached.iter().enumerate().rev() {
            let hides = |later: &Passed| {
                later.track == track
                    && !matches!(keys[later.key as usize].action, Action::SpanStart(_))
            };
            // A muted key is still the last of its track. Another interval may fire it.
            let is_muted = |later: &EventKey| {
                later.track == track
                    && matches!(later.action, Action::Method | Action::Audio(_))
                    && interval.muted.has(keys, later)
            };
            let is_last = !self.passed[replayed..].iter().any(hides)
                && (interval.muted == Muted::NONE || !reached[key + 1..].iter().any(is_muted));
            let wanted = match action {
                Action::Audio(_) => mode != SeekMode::Silent && is_last,
                _ if mode != SeekMode::LastKey => false,
                Action::Method => is_last,
                _ => covers(keys, key as u32, interval.sweep.to, false),
            };
            if wanted && fires(&keys[key]) {
                let (when, stays) = (i64::MAX, true);
                self.passed.push(Passed {
                    when,
                    interval: index,
                    leg: 1,
                    track,
                    stays,
                    key: key as u32,
                });
            }
        }
    }

    fn cue_passed(&mut self, archive: &Archive, intervals: &[Interval], masks: &Masks) {
        self.passed.sort_unstable();
        let (is_full, excess) =
            (self.passed.len() >= self.allowance, self.passed.len().saturating_sub(self.allowance));
        self.dropped = self.dropped.saturating_add(excess as u64);
        for Passed { interval, stays, key, .. } in self.passed.drain(..).take(self.allowance) {
            let interval = &intervals[interval as usize];
            let Interval { slot, track, event_weight, motion, sweep, .. } = *interval;
            let stored @ &EventKey { at, action, .. } = &archive.events(track)[key as usize];
            let weight = event_weight * mask_factor(archive, masks, interval, stored);
            let kind = match (action, motion) {
                (Action::SpanEnd(start), _) if !stays => CueKind::Leave { track, key: start },
                _ if !stays => CueKind::Leave { track, key },
                (Action::Audio(_), Motion::Sought(_)) => {
                    CueKind::Fire { track, key, late: Time::from_units(sweep.to - at) }
                }
                _ => CueKind::Fire { track, key, late: Time::ZERO },
            };
            self.cues.push(Cue { slot: slot as u32, weight, kind });
        }
        if is_full {
            self.leave_outside(archive, intervals);
        }
    }

    /// Ends the spans whose last keys may have been dropped.
    #[cold]
    fn leave_outside(&mut self, archive: &Archive, intervals: &[Interval]) {
        let is_span = |key: &EventKey| matches!(key.action, Action::SpanStart(_));
        for &Interval { slot, track, event_weight: weight, sweep, .. } in intervals {
            if archive.events(track).iter().any(is_span) {
                let backward = sweep.leg(sweep.wraps).backward;
                let kind = CueKind::LeaveOutside { track, position: sweep.to, backward };
                self.cues.push(Cue { slot: slot as u32, weight, kind });
            }
        }
    }
}

/// Whether passing a key this way leaves a span.
#[inline]
fn leaves(action: Action, backward: bool) -> bool {
    matches!((action, backward), (Action::SpanEnd(_), false) | (Action::SpanStart(_), true))
}

/// Whether `key` starts a span that a playhead is within, having come to `position` this way.
pub(super) fn covers(keys: &[EventKey], key: u32, position: i64, backward: bool) -> bool {
    let EventKey { at, action: Action::SpanStart(end), .. } = keys[key as usize] else {
        return false;
    };
    (at..keys[end as usize].at).contains(&(position - i64::from(backward)))
}

/// Whether an interval has the first of the heaviest samples of its blend.
fn is_dominant(interval: &Interval, samples: &Listing, lane: usize) -> bool {
    let blend = samples.of(lane).iter().enumerate().filter(|it| it.1.layering == interval.layering);
    let weights = blend.map(|(index, sample)| (index, sample.weight.abs()));
    let heaviest = weights.reduce(|best, next| if next.1 > best.1 { next } else { best });
    interval.samples().contains(&heaviest.map_or(0, |(index, _)| index))
}

#[inline]
fn reached_by(leg: &Leg, keys: &[EventKey]) -> Range<usize> {
    let reached = leg.reached();
    let first = first_key_from(keys, *reached.start());
    // Nearly every step passes no key, or one.
    first..first + keys[first..].iter().take_while(|key| key.at <= *reached.end()).count()
}
