//! Measuring a frame. A [`Profiler`] times each stage and counts its work, for the game if it asked
//! and for Tracy if that is built in.

use std::time::{Duration, Instant};

/// A Tracy zone over the rest of the enclosing block, for what is not a [`Stage`]. It leaves no
/// code behind without a Tracy feature.
macro_rules! zone {
    ($name:literal) => {
        #[cfg(feature = "tracy-zones")]
        let _zone = $crate::profile::open_zone(tracy_client::span_location!($name));
    };
}

/// A [`Stage`] that starts here, so that Tracy shows this line as its zone's source.
macro_rules! stage {
    ($stage:ident) => {
        $crate::profile::StageSite {
            stage: $crate::profile::Stage::$stage,
            #[cfg(feature = "tracy-zones")]
            location: tracy_client::span_location!($crate::profile::stage_name!($stage)),
        }
    };
}

pub(crate) use {stage, zone};

/// Declares what is measured. Tracy needs each name as a literal, which the macro `$name_of` gives.
macro_rules! measured {
    (
        $(#[$doc:meta])* $type:ident, $name_of:ident;
        $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)+
    ) => {
        #[cfg(feature = "tracy-zones")]
        macro_rules! $name_of {
            $(($variant) => { $name };)+
        }

        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_doc])* $variant,)+
        }

        impl $type {
            /// Every one, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// What it is called, in Tracy too.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }
    };
}

measured! {
    /// A part of a frame whose time is [counted](Counters::time).
    Stage, stage_name;
    /// All of [`Crowd::advance`](crate::Crowd::advance), the next five included.
    Advance = "advance",
    /// Transitions, playheads and fades. Summed over threads.
    Decide = "decide",
    /// Sampling and blending value tracks. Summed over threads.
    Values = "values",
    /// Working out root motion. Summed over threads.
    RootMotion = "root motion",
    /// The search for event keys. Summed over threads.
    Cues = "cues",
    /// What the calling thread does after the jobs: listing transitions, stepping sub-animations
    /// and queueing events.
    Gather = "gather",
    /// All of [`Crowd::pose`](crate::Crowd::pose).
    Pose = "pose",
    /// All of [`Crowd::morph_weights`](crate::Crowd::morph_weights).
    MorphWeights = "morph weights",
    /// All of [`Crowd::samples`](crate::Crowd::samples) and [`Crowd::records`](crate::Crowd::records).
    Records = "records",
    /// All of [`Crowd::share`](crate::Crowd::share).
    Share = "share",
    /// Delivering events, the game's handler included.
    Flush = "flush",
}

measured! {
    /// A kind of work whose amount is [counted](Counters::count).
    Counter, counter_name;
    /// The instances that there were at each step.
    Instances = "instances",
    /// Changes of state.
    Transitions = "transitions",
    /// Events that steps queued.
    Events = "events",
    /// Clips that were sampled for poses.
    Samples = "samples",
    /// Bytes that poses were written to, padding included.
    BytesWritten = "bytes written",
    /// Those of the samples whose key frames were in the [cache](crate::Crowd::set_key_cache_limit).
    CacheHits = "cache hits",
    /// The bytes that the cache held in the last pose pass. Unlike the others, this is not a sum.
    CacheBytes = "cache bytes",
}

#[cfg(feature = "tracy-zones")]
#[allow(clippy::single_component_path_imports, reason = "`stage!` names it by its path")]
pub(crate) use stage_name;

#[cfg(feature = "tracy-zones")]
impl Counter {
    fn plot(self) -> tracy_client::PlotName {
        use tracy_client::plot_name;

        match self {
            Self::Instances => plot_name!(counter_name!(Instances)),
            Self::Transitions => plot_name!(counter_name!(Transitions)),
            Self::Events => plot_name!(counter_name!(Events)),
            Self::Samples => plot_name!(counter_name!(Samples)),
            Self::BytesWritten => plot_name!(counter_name!(BytesWritten)),
            Self::CacheHits => plot_name!(counter_name!(CacheHits)),
            Self::CacheBytes => plot_name!(counter_name!(CacheBytes)),
        }
    }
}

/// What a crowd has done, and how long it took. See
/// [`Crowd::set_counting`](crate::Crowd::set_counting).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    nanoseconds: [u64; Stage::ALL.len()],
    counts: [u64; Counter::ALL.len()],
}

impl Counters {
    /// The time spent in a stage. Always zero on `wasm32`, which may have no clock.
    pub fn time(&self, stage: Stage) -> Duration {
        Duration::from_nanos(self.nanoseconds[stage as usize])
    }

    /// How much there was of a kind of work.
    pub fn count(&self, count: Counter) -> u64 {
        self.counts[count as usize]
    }
}

/// Keeps counters, if it is on. A crowd has one, and so has each job, so that threads share nothing.
#[derive(Default)]
pub(crate) struct Profiler(Option<Counters>);

/// A stage, and the line that starts it. [`stage!`] makes one.
pub(crate) struct StageSite {
    pub(crate) stage: Stage,
    #[cfg(feature = "tracy-zones")]
    pub(crate) location: &'static tracy_client::SpanLocation,
}

/// A stage that is underway.
#[must_use]
pub(crate) struct StageTimer {
    stage: Stage,
    start: Option<Instant>,
    #[cfg(feature = "tracy-zones")]
    _zone: Option<tracy_client::Span>,
}

impl Profiler {
    #[inline]
    pub(crate) fn new(on: bool) -> Self {
        Self(on.then(Counters::default))
    }

    #[inline]
    pub(crate) fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn take(&mut self) -> Counters {
        self.0.as_mut().map(std::mem::take).unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn start(&self, site: StageSite) -> StageTimer {
        StageTimer {
            stage: site.stage,
            #[cfg(feature = "tracy-zones")]
            _zone: open_zone(site.location),
            start: (self.is_on() && !cfg!(target_arch = "wasm32")).then(Instant::now),
        }
    }

    /// Returns when it stopped, if it was counting.
    #[inline(always)]
    pub(crate) fn stop(&mut self, timer: StageTimer) -> Option<Instant> {
        let (start, counters, now) = (timer.start?, self.0.as_mut()?, Instant::now());
        counters.nanoseconds[timer.stage as usize] += (now - start).as_nanos() as u64;
        Some(now)
    }

    /// Stops any stage that is `underway` and starts the next, with one reading of the clock.
    #[inline(always)]
    pub(crate) fn switch(&mut self, underway: &mut Option<StageTimer>, site: StageSite) {
        *underway = Some(match underway.take().map(|timer| self.stop(timer)) {
            Some(start) => StageTimer { start, ..Self(None).start(site) },
            None => self.start(site),
        });
    }

    /// Adds to a counter. Call it once for a whole pass, since each call is a point on Tracy's plot.
    pub(crate) fn count(&mut self, count: Counter, amount: usize) {
        if let Some(counters) = &mut self.0 {
            counters.counts[count as usize] += amount as u64;
        }
        #[cfg(feature = "tracy-zones")]
        if let Some(client) = tracy_client::Client::running() {
            client.plot(count.plot(), amount as f64);
        }
    }

    /// Sets a counter that is a level rather than a sum.
    pub(crate) fn gauge(&mut self, count: Counter, level: usize) {
        if let Some(counters) = &mut self.0 {
            counters.counts[count as usize] = 0;
        }
        self.count(count, level);
    }

    #[inline]
    pub(crate) fn add_times(&mut self, job: &Self) {
        if let (Some(sums), Some(job)) = (&mut self.0, &job.0) {
            std::iter::zip(&mut sums.nanoseconds, job.nanoseconds)
                .for_each(|(sum, time)| *sum += time);
        }
    }
}

/// Opens a Tracy zone. `None` if the game has yet to start Tracy's client.
#[cfg(feature = "tracy-zones")]
#[inline]
pub(crate) fn open_zone(
    location: &'static tracy_client::SpanLocation,
) -> Option<tracy_client::Span> {
    tracy_client::Client::running().map(|client| client.span(location, 0))
}
