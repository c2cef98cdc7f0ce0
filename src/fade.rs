//! Cross-fades that can be interrupted at any moment, in bounded memory.

use crate::Time;
use crate::events::LEAST_WEIGHT;

/// The most sources that fade out at once. One more pushes out the lightest.
pub(crate) const MAX_FADING: usize = 4;

/// The source that is playing, and those that are still fading out beneath it.
///
/// The current source has weight f = elapsed / duration. The others share 1 − f in the proportions
/// that they had when it began.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct CrossFade<T> {
    /// First, with the current source: a step without a fade reads nothing else.
    count: u8,
    pub(crate) current: T,
    elapsed: Time,
    duration: Time,
    shares: [f32; MAX_FADING],
    /// Oldest first.
    fading: [T; MAX_FADING],
}

impl<T: Copy> CrossFade<T> {
    pub(crate) fn new(current: T) -> Self {
        let (elapsed, duration) = (Time::ZERO, Time::ZERO);
        Self {
            current,
            fading: [current; MAX_FADING],
            shares: [0.0; MAX_FADING],
            count: 0,
            elapsed,
            duration,
        }
    }

    /// Starts to fade everything out and `next` in. A duration of zero cuts.
    pub(crate) fn fade_to(&mut self, next: T, duration: Time) {
        let mut outgoing = [(self.current, 0.0); MAX_FADING + 1];
        let mut count = 0;
        // A source that is left before it has any weight has nothing to fade out.
        for (source, weight) in self.weighted().filter(|&(_, weight)| weight > 0.0) {
            outgoing[count] = (*source, weight);
            count += 1;
        }
        if count > MAX_FADING {
            let lightest = (0..count).min_by(|&a, &b| outgoing[a].1.total_cmp(&outgoing[b].1));
            outgoing[lightest.unwrap_or(0)..].rotate_left(1);
            count = MAX_FADING;
        }

        *self = Self { duration, ..Self::new(next) };
        if duration > Time::ZERO {
            let total: f32 = outgoing[..count].iter().map(|(_, weight)| weight).sum();
            self.fading = std::array::from_fn(|index| outgoing[index].0);
            self.shares = std::array::from_fn(|index| outgoing[index].1 / total);
            self.count = count as u8;
        }
    }

    /// Moves the fade on, whichever way time runs. The outgoing sources stay for the step that ends
    /// it, at no weight.
    #[inline]
    pub(crate) fn advance(&mut self, dt: Time) {
        if self.count > 0 {
            self.elapsed = (self.elapsed + dt.max(Time::ZERO - dt)).min(self.duration);
        }
    }

    /// Lets go of the outgoing sources if the fade is over.
    #[inline]
    pub(crate) fn settle(&mut self) {
        if self.elapsed == self.duration {
            self.count = 0;
        }
    }

    #[inline]
    pub(crate) fn is_fading(&self) -> bool {
        self.count > 0
    }

    /// The weight of the current source.
    #[inline]
    pub(crate) fn incoming(&self) -> f32 {
        if self.is_fading() {
            (self.elapsed.units() as f64 / self.duration.units() as f64) as f32
        } else {
            1.0
        }
    }

    /// Each source that is fading out, and its weight.
    #[inline]
    pub(crate) fn outgoing(&mut self) -> impl Iterator<Item = (&mut T, f32)> {
        let count = self.count.into();
        self.weighted().take(count)
    }

    /// Each source and its weight, the current one last.
    #[inline]
    pub(crate) fn weighted(&mut self) -> impl Iterator<Item = (&mut T, f32)> {
        let incoming = self.incoming();
        let fading = self.fading.iter_mut().zip(&self.shares).take(self.count.into());
        fading
            .map(move |(source, share)| (source, share * (1.0 - incoming)))
            .chain([(&mut self.current, incoming)])
    }
}

/// The weight for the events of a `share` of a source. A source has no weight only at an end of its
/// fade, where the keys that it starts or ends on must still fire.
#[inline]
pub(crate) fn event_weight(source: f32, share: f32) -> f32 {
    if source == 0.0 && share >= LEAST_WEIGHT { LEAST_WEIGHT } else { source * share }
}
