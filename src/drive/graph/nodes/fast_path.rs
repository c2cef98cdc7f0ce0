//! The usual step of a leaf, in which it passes no key and no seam.
//!
//! Whenever a leaf takes a full step, it notes the position of its next event. Until it gets there,
//! a step is one division, and ends where the full step would.
//!
//! The next event is the same from anywhere on the way to it, so a save need only say that there is
//! one.

use throng_formats::clips::LoopMode;
use throng_formats::graphs::PHASE_UNITS;
use throng_formats::{Contents, Time};

use super::leaf::{FIRST_PLAYHEAD, LeafPlayhead, NEXT_EVENT_BITS, PackedPlayhead};
use crate::batch::{each, filter};
use crate::drive::graph::tasks::Tasks;
use crate::drive::graph::walk::{Lister, Stepper};
use crate::plan::Slide;
use crate::time::{Course, Playhead, Rate, floor, nearest, to_f64};

/// For fewer lanes, stepping them one at a time is quicker than stepping the whole batch in vectors.
const MANY: u32 = 14;

/// A steady speed along a course: a step moves by its time × `factor` ÷ `divisor`.
#[derive(Clone, Copy)]
pub(crate) struct Speed {
    pub(super) factor: u64,
    pub(super) divisor: u64,
}

impl Speed {
    /// Along a course that is measured in time.
    pub(super) const NORMAL: Self = Self { factor: 1, divisor: 1 };

    /// How far a step goes, without what earlier ones have left over.
    #[inline(always)]
    fn distance(self, dt: Time) -> Distance {
        let amount = (dt.units() as u64).saturating_mul(self.factor);
        let (whole, left_over) = ((amount / self.divisor) as i64, (amount % self.divisor) as i64);
        Distance { whole, left_over, is_usual: amount < 1 << 61 }
    }
}

/// How far a step goes along a course.
#[derive(Clone, Copy)]
pub(crate) struct Distance {
    whole: i64,
    /// In parts of the speed's divisor.
    left_over: i64,
    /// Whether the step is neither negative nor enormous.
    is_usual: bool,
}

impl Distance {
    /// How far a cycle of some `period` goes in `dt` at a `rate`, which is in millionths, with a `carry`
    /// that earlier steps have left over.
    ///
    /// Vectors can divide only floats, so this is long division in base one million. Every number is
    /// whole and below 2⁵², which makes it exact.
    #[inline(always)]
    pub(super) fn of_cycle(dt: f64, rate: f64, period: f64, carry: i64) -> Self {
        const MILLION: f64 = (PHASE_UNITS / Rate::ONE) as f64;
        const LARGEST: f64 = (1_u64 << 51) as f64 / MILLION;

        let divide =
            |amount: f64| (floor(amount / period), amount - floor(amount / period) * period);
        let (millions, rest) = divide(dt * rate);
        let carry = if to_f64(carry) < period { to_f64(carry) } else { period - 1.0 };
        let (units, left_over) = divide(rest * MILLION + carry);
        let is_small = (dt * rate < LARGEST * MILLION) & (millions < LARGEST) & (period < LARGEST);
        Self {
            whole: nearest(millions * MILLION + units),
            left_over: nearest(left_over),
            is_usual: (dt >= 0.0) & (rate >= 0.0) & is_small,
        }
    }

    /// The same with what a playhead has left over, which takes no division.
    #[inline(always)]
    fn carrying(self, head: PackedPlayhead, speed: Speed) -> Self {
        let divisor = speed.divisor as i64;
        let sum = self.left_over + head.unpack().playhead.carry.min(divisor - 1);
        let is_over = sum >= divisor;
        let left_over = sum - if is_over { divisor } else { 0 };
        Self { whole: self.whole.wrapping_add(is_over.into()), left_over, ..self }
    }
}

/// What the fast path needs to know of a leaf.
#[derive(Clone, Copy)]
pub(crate) struct FastPath {
    /// Where the playhead stops, if it does not loop.
    limit: i64,
    /// Takes a position down to the bits that are kept of the next event's.
    shift: u32,
    length: i64,
    /// Whether the first clip slides the root.
    slides: bool,
    /// The first clip, and its time for each unit of position.
    clip: u32,
    time_per_unit: f64,
}

impl FastPath {
    pub(super) fn new(contents: &Contents, clip: u32, course: Course) -> Self {
        let (stored, length) = (&contents.clips[clip as usize], course.length);
        Self {
            limit: if course.mode == LoopMode::None { length } else { i64::MAX },
            shift: (length.max(1).ilog2() + 2).saturating_sub(NEXT_EVENT_BITS),
            length,
            slides: stored.only_slides(),
            clip,
            time_per_unit: stored.length.units() as f64 / length.max(1) as f64,
        }
    }

    /// What is kept of the next event's position. It is rounded down.
    pub(super) fn upper_bits(&self, position: i64) -> u32 {
        (position.max(0) >> self.shift).min((1 << NEXT_EVENT_BITS) - 1) as u32
    }

    /// Lists a leaf that has only its first clip, at a time in proportion to its position.
    #[inline(always)]
    pub(super) fn list_lone(&self, lister: &mut Lister<'_, '_>, tasks: &Tasks<'_>) {
        let (path, tasks, mut samples) = (*self, *tasks, lister.listing.appender());
        let course = Course { length: path.length, mode: LoopMode::None };
        let heads = lister.instance.lanes(tasks.at, FIRST_PLAYHEAD);
        for lane in each(tasks.lanes) {
            let time = path.clip_time(heads.get(lane).unpack().playhead.position(course));
            samples.push(lane, path.clip, time, tasks.part(lane));
        }
    }

    /// Steps such a leaf at a steady speed, in those of some `lanes` that can. Returns which did.
    #[inline(always)]
    pub(super) fn step_lone(
        &self,
        Stepper { instance, batch, .. }: &mut Stepper<'_, '_, '_>,
        tasks: &Tasks<'_>,
        lanes: u64,
        speed: Speed,
    ) -> u64 {
        let Some(first) = each(lanes).next() else { return 0 };
        let (path, tasks, reports_ends, first_slot) =
            (*self, *tasks, batch.reports_ends, batch.first_slot);
        let mut heads = instance.lanes_mut(tasks.at, FIRST_PLAYHEAD);
        // Most instances take the same step, so that is divided once for them all.
        let (usual_dt, usual) = (tasks.dt[first], speed.distance(tasks.dt[first]));
        let alike = if path.slides || lanes.count_ones() < MANY {
            0
        } else {
            filter(lanes, |lane| tasks.dt[lane] == usual_dt)
        };
        let mut stepped = heads.update(
            alike,
            #[inline(always)]
            move |_, head| path.advanced(head, usual.carrying(head, speed), reports_ends),
        );
        for lane in each(lanes & !alike) {
            let (old, dt) = (heads.get(lane), tasks.dt[lane]);
            let distance = if dt == usual_dt { usual } else { speed.distance(dt) };
            let (new, true) = path.advanced(old, distance.carrying(old, speed), reports_ends)
            else {
                continue;
            };
            heads.set(lane, new);
            stepped |= 1 << lane;
            if path.slides {
                let times = [old, new].map(|head| path.clip_time(head.unpack().playhead.unfolded));
                let (part, _) = tasks.of(lane).share(1.0);
                batch.slides.push(Slide::new(first_slot + lane, path.clip, times, part));
            }
        }
        stepped
    }

    /// A playhead after it has gone a distance, and whether that stops short of its next event. If the
    /// game `reports_ends`, the end of a clip is one.
    #[inline(always)]
    pub(super) fn advanced(
        &self,
        head: PackedPlayhead,
        by: Distance,
        reports_ends: bool,
    ) -> (PackedPlayhead, bool) {
        let head = head.unpack();
        let to = head.playhead.unfolded.wrapping_add(by.whole).min(self.limit);
        let is_clear = (((to as u64 >> self.shift) as i64) < head.next_event.into())
            & by.is_usual
            & !(reports_ends & (to == self.limit));
        let playhead = Playhead { unfolded: to, carry: by.left_over };
        (
            LeafPlayhead { playhead, backward: false, wraps: 0, met_seam: false, ..head }.pack(),
            is_clear,
        )
    }

    #[inline(always)]
    fn clip_time(&self, position: i64) -> i64 {
        nearest(position as f64 * self.time_per_unit)
    }
}
