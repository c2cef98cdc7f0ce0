//! Montages: clips that a game plays over whatever else an instance is doing.

use throng_formats::clips::LoopMode;
use throng_formats::ease::Ease;
use throng_formats::limits::{MAX_FADE, MAX_FADING};
use throng_formats::{Time, graphs};

use super::Graph;
use crate::archive::Archive;
use crate::drive::playback::Playback;
use crate::error::{Error, Result, find};
use crate::ids::{ClipId, FilterId};
use crate::plan::{Layering, Mask, Masks, Plan};
use crate::time::{Rate, event_weight, progress};

/// The most that an instance plays at once, with those that are fading out.
pub(super) const MAX_MONTAGES: usize = MAX_FADING + 1;

/// A request to [play a clip](crate::Crowd::play_montage) over a graph, which runs on beneath it.
/// A plain [`ClipId`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Montage {
    /// The clip.
    pub clip: ClipId,
    /// The time that it takes to come in, and that an earlier montage takes to go.
    pub blend_in: Time,
    /// The time that it takes to go, which is over when the clip is.
    pub blend_out: Time,
    /// Its rate, to six decimal places. A negative one plays it backwards from its end.
    pub speed: f32,
    /// Whether it repeats until it is stopped.
    pub looping: bool,
    /// Whether it adds to the pose, rather than replacing it.
    pub additive: bool,
    /// What it is confined to.
    pub filter: Option<FilterId>,
}

impl Montage {
    /// A clip played once over everything, at normal speed, blending in and out over 0.2 s.
    pub fn new(clip: ClipId) -> Self {
        let blend = Time::from_millis(200);
        Self {
            clip,
            blend_in: blend,
            blend_out: blend,
            speed: 1.0,
            looping: false,
            additive: false,
            filter: None,
        }
    }

    /// Sets [`blend_in`](Self::blend_in).
    pub fn with_blend_in(self, blend_in: Time) -> Self {
        Self { blend_in, ..self }
    }

    /// Sets [`blend_out`](Self::blend_out).
    pub fn with_blend_out(self, blend_out: Time) -> Self {
        Self { blend_out, ..self }
    }

    /// Sets [`speed`](Self::speed).
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Sets [`looping`](Self::looping).
    pub fn looping(self) -> Self {
        Self { looping: true, ..self }
    }

    /// Sets [`additive`](Self::additive).
    pub fn additive(self) -> Self {
        Self { additive: true, ..self }
    }

    /// Sets [`filter`](Self::filter).
    pub fn with_filter(self, filter: FilterId) -> Self {
        Self { filter: Some(filter), ..self }
    }

    pub(crate) fn check(&self, archive: &Archive) -> Result<()> {
        archive.clip_index(self.clip)?;
        let filters = archive.contents().filters.filters.len();
        let is_ours = |filter: FilterId| {
            filter.archive == archive.fingerprint() && usize::from(filter.index) < filters
        };
        if !self.filter.is_none_or(is_ours) {
            return Err(Error::Mismatch(
                "the filter is another archive's, or from before a reload",
            ));
        }
        if !self.speed.is_finite() {
            return Err(Error::BadValue(format!("a montage's speed cannot be {}", self.speed)));
        }
        [self.blend_in, self.blend_out].into_iter().try_for_each(Self::check_blend)
    }

    pub(crate) fn check_blend(time: Time) -> Result<()> {
        if (Time::ZERO..=MAX_FADE).contains(&time) {
            return Ok(());
        }
        Err(Error::BadValue(format!("a montage blends over 0s to {MAX_FADE:?}, not {time:?}")))
    }
}

impl From<ClipId> for Montage {
    fn from(clip: ClipId) -> Self {
        Self::new(clip)
    }
}

impl Graph {
    /// The montages that it declares, with their ids.
    pub fn montages(&self) -> impl ExactSizeIterator<Item = (&str, Montage)> + Clone {
        self.stored().montages.iter().map(|stored| (stored.id.as_str(), self.describe(stored)))
    }

    /// Finds a montage that it declares.
    ///
    /// # Errors
    /// [`Error::NotFound`], with the closest id.
    pub fn montage(&self, id: &str) -> Result<Montage> {
        let found = find("montage", id, self.montages().map(|(id, _)| id))?;
        Ok(self.describe(&self.stored().montages[found]))
    }

    fn describe(&self, stored: &graphs::Montage) -> Montage {
        let graphs::Montage { clip, blend_in, blend_out, speed, looping, additive, filter, .. } =
            *stored;
        let filter = filter.map(|index| FilterId { archive: self.archive.fingerprint(), index });
        Montage {
            clip: self.archive.clip_id(clip),
            blend_in,
            blend_out,
            speed,
            looping,
            additive,
            filter,
        }
    }
}

/// One instance's montages, oldest first.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stack(pub(super) [Option<Playing>; MAX_MONTAGES]);

#[derive(Clone, Copy)]
pub(super) struct Playing {
    pub(super) montage: Montage,
    pub(super) playback: Playback,
    pub(super) elapsed: Time,
    pub(super) leaving: Option<Leaving>,
    /// As the last step left it.
    pub(super) weight: f32,
    /// Whether that step was its last.
    pub(super) over: bool,
}

/// A fade-out that was asked for.
#[derive(Clone, Copy)]
pub(super) struct Leaving {
    pub(super) from: f32,
    pub(super) since: Time,
    pub(super) duration: Time,
}

impl Playing {
    /// Works out the weight that it will have once it has taken this step.
    fn weigh(&mut self, archive: &Archive, dt: Time, reversed: bool) {
        let Montage { blend_in, blend_out, looping, .. } = self.montage;
        let (dt, linear) =
            (dt.units().abs(), |elapsed, duration| progress(&Ease::Linear, elapsed, duration));
        self.elapsed += Time::from_units(dt);
        self.weight = linear(self.elapsed.units(), blend_in);

        let rate = self.playback.rate;
        if !looping && rate.0 != 0 && blend_out > Time::ZERO {
            let (time, course) =
                (self.playback.time(archive).units(), self.playback.course(archive));
            let ahead = if (rate.0 < 0) != reversed { time } else { course.length - time };
            let remaining = (ahead as f64 / rate.factor().abs() + 0.5) as i64 - dt;
            self.weight = self.weight.min(linear(remaining, blend_out));
        }
        if let Some(Leaving { from, since, duration }) = self.leaving {
            let gone = linear((self.elapsed - since).units(), duration);
            self.weight = self.weight.min(from * (1.0 - gone));
            self.over = gone == 1.0;
        }
    }

    fn takes_from_base(&self) -> bool {
        !self.montage.additive && self.weight > 0.0
    }
}

impl Stack {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0[0].is_none()
    }

    /// The newest, unless it has ended or been stopped.
    pub(crate) fn current(&self) -> Option<Montage> {
        let newest = self.0.iter().flatten().last();
        newest
            .filter(|newest| !newest.over && newest.leaving.is_none())
            .map(|newest| newest.montage)
    }

    /// The others fade out as it fades in. If there is no room, the lightest goes at once.
    pub(crate) fn play(&mut self, archive: &Archive, montage: Montage, reversed: bool) {
        self.stop(Some(montage.blend_in));
        let (clip, rate) = (montage.clip.index() as u32, Rate::new(montage.speed.into()));
        let mode = if montage.looping { LoopMode::Linear } else { LoopMode::None };
        let playback = Playback::starting(archive, clip, Some(mode), rate, reversed);
        let weight = |index: usize| self.0[index].map_or(-1.0, |playing| playing.weight);
        let free = (0..MAX_MONTAGES).min_by(|&a, &b| weight(a).total_cmp(&weight(b))).unwrap_or(0);
        self.0[free..].rotate_left(1);
        self.0[MAX_MONTAGES - 1] = Some(Playing {
            montage,
            playback,
            elapsed: Time::ZERO,
            leaving: None,
            weight: 0.0,
            over: false,
        });
        self.retain(|_| true);
    }

    /// Fades them all out, over `blend` or else their own times, unless they would go sooner.
    pub(crate) fn stop(&mut self, blend: Option<Time>) {
        for playing in self.0.iter_mut().flatten() {
            let duration = blend.unwrap_or(playing.montage.blend_out);
            let sooner = |old: Leaving| old.since + old.duration <= playing.elapsed + duration;
            if !playing.leaving.is_some_and(sooner) {
                playing.leaving =
                    Some(Leaving { from: playing.weight, since: playing.elapsed, duration });
            }
        }
    }

    /// Works out their weights for a step.
    pub(super) fn weigh(&mut self, archive: &Archive, dt: Time, reversed: bool) {
        // One that was stopped before its first step has no keys to fire.
        self.retain(|playing| {
            !(playing.over || playing.playback.starting && playing.leaving.is_some())
        });
        self.0.iter_mut().flatten().for_each(|playing| playing.weigh(archive, dt, reversed));
    }

    /// The weight and the mask that they leave for what plays beneath them.
    pub(super) fn left_over(&self, archive: &Archive, masks: &mut Masks) -> (f32, Mask) {
        let (scale, blending) =
            (self.scale(), self.0.iter().flatten().filter(|playing| playing.takes_from_base()));
        let left = |class: usize| {
            let taken = blending.clone().map(|playing| {
                let filter = archive.filter(playing.montage.filter.map(|filter| filter.index));
                playing.weight * filter.map_or(1.0, |filter| filter.base[class])
            });
            (1.0 - scale * taken.sum::<f32>()).max(0.0)
        };
        if blending.clone().all(|playing| playing.montage.filter.is_none()) {
            return (left(0), Mask::NONE);
        }
        (1.0, masks.product(Mask::NONE, (0..archive.contents().filters.classes()).map(left)))
    }

    /// Adds them to the plan, and unless they are `held` moves them on.
    pub(super) fn play_all(&mut self, held: bool, masks: &mut Masks, plan: &mut Plan<'_>) {
        let scale = self.scale();
        for Playing { montage, playback, weight, over, .. } in self.0.iter_mut().flatten() {
            let mask = montage
                .filter
                .map_or(Mask::NONE, |filter| masks.filtered(Mask::NONE, filter.index));
            plan.samples.layering =
                Layering { mask, additive: if montage.additive { u16::MAX } else { 0 } };
            let weight = if montage.additive { *weight } else { *weight * scale };
            if held {
                playback.show(plan.archive, weight, &mut plan.samples);
            } else if let Some(travel) = playback.step(weight, event_weight(weight), plan) {
                *over |= travel.is_over();
            }
        }
    }

    /// Keeps those that replace the pose from weighing more than one together.
    fn scale(&self) -> f32 {
        let blending = self.0.iter().flatten().filter(|playing| playing.takes_from_base());
        1.0 / blending.map(|playing| playing.weight).sum::<f32>().max(1.0)
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&Playing) -> bool) {
        let mut kept = 0;
        for index in 0..MAX_MONTAGES {
            if let Some(playing) = self.0[index].take().filter(&keep) {
                self.0[kept] = Some(playing);
                kept += 1;
            }
        }
    }
}
