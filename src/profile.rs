//! Measuring a frame. A [`Meter`] times each stage and counts its work, for the game if it asked
//! and for Tracy if that is built in.

use std::time::{Duration, Instant};

/// A Tracy zone over the rest of the enclosing block, for what is not a [`Stage`]. It leaves no
/// code behind without the `tracy` feature.
macro_rules! zone {
    ($name:literal) => {
        #[cfg(feature = "tracy")]
        let _zone = $crate::profile::open_zone(tracy_client::span_location!($name));
    };
}

pub(crate) use zone;

/// Declares what is measured. Tracy needs each name as a literal, which `$tracy` makes a handle of.
macro_rules! measured {
    (
        $(#[$doc:meta])* $type:ident, $tracy:ident -> $handle:ty;
        $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)+
    ) => {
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

            #[cfg(feature = "tracy")]
            #[inline]
            fn in_tracy(self) -> $handle {
                match self {
                    $(Self::$variant => tracy_client::$tracy!($name),)+
                }
            }
        }
    };
}

measured! {
    /// A part of a frame whose time is [counted](Counters::time).
    Stage, span_location -> &'static tracy_client::SpanLocation;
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
    /// All of [`Crowd::records`](crate::Crowd::records).
    Records = "records",
    /// All of [`Crowd::share`](crate::Crowd::share).
    Share = "share",
    /// Delivering events, the game's handler included.
    Flush = "flush",
}

measured! {
    /// A kind of work whose amount is [counted](Counters::count).
    Counter, plot_name -> tracy_client::PlotName;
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
pub(crate) struct Meter(Option<Counters>);

/// A stage that is underway.
#[must_use]
pub(crate) struct Lap {
    stage: Stage,
    start: Option<Instant>,
    #[cfg(feature = "tracy")]
    _zone: Option<tracy_client::Span>,
}

impl Meter {
    #[inline]
    pub(crate) fn new(on: bool) -> Self {
        Self(on.then(Counters::default))
    }

    #[inline]
    pub(crate) fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// Whether anyone would see a count, which is otherwise not worth working out.
    pub(crate) fn wants_counts(&self) -> bool {
        self.is_on() || has_viewer()
    }

    pub(crate) fn take(&mut self) -> Counters {
        self.0.as_mut().map(std::mem::take).unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn start(&self, stage: Stage) -> Lap {
        Lap {
            stage,
            #[cfg(feature = "tracy")]
            _zone: open_zone(stage.in_tracy()),
            start: (self.is_on() && !cfg!(target_arch = "wasm32")).then(Instant::now),
        }
    }

    #[inline(always)]
    pub(crate) fn stop(&mut self, lap: Lap) {
        if let (Some(start), Some(counters)) = (lap.start, &mut self.0) {
            counters.nanoseconds[lap.stage as usize] += start.elapsed().as_nanos() as u64;
        }
    }

    #[inline(always)]
    pub(crate) fn time(&mut self, stage: Stage, work: impl FnOnce()) {
        let lap = self.start(stage);
        work();
        self.stop(lap);
    }

    /// Each call is a point on a plot, so it gives the amount for a whole pass.
    pub(crate) fn count(&mut self, count: Counter, amount: usize) {
        if let Some(counters) = &mut self.0 {
            counters.counts[count as usize] += amount as u64;
        }
        #[cfg(feature = "tracy")]
        if let Some(client) = tracy_client::Client::running() {
            client.plot(count.in_tracy(), amount as f64);
        }
    }

    #[inline]
    pub(crate) fn add_times(&mut self, job: &Self) {
        if let (Some(sums), Some(job)) = (&mut self.0, &job.0) {
            std::iter::zip(&mut sums.nanoseconds, job.nanoseconds)
                .for_each(|(sum, time)| *sum += time);
        }
    }
}

/// Whether a Tracy viewer is connected.
#[inline(always)]
pub(crate) fn has_viewer() -> bool {
    #[cfg(feature = "tracy")]
    return tracy_client::Client::is_connected();
    #[cfg(not(feature = "tracy"))]
    false
}

/// None, if the game has yet to start Tracy's client.
#[cfg(feature = "tracy")]
#[inline]
pub(crate) fn open_zone(place: &'static tracy_client::SpanLocation) -> Option<tracy_client::Span> {
    tracy_client::Client::running().map(|client| client.span(place, 0))
}
