//! Cross-fades that can be interrupted at any moment, in bounded memory.

use crate::Time;

/// The most sources that fade out at once. One more pushes out the lightest.
pub(super) const MAX_FADING: usize = 4;

/// The source that is playing, and those that are still fading out beneath it.
///
/// The current source has weight f = elapsed / duration. The others share 1 − f in the proportions
/// that they had when it began.
#[derive(Clone, Copy)]
pub(super) struct CrossFade<T> {
    pub(super) current: T,
    /// Oldest first.
    fading: [T; MAX_FADING],
    shares: [f32; MAX_FADING],
    count: u8,
    elapsed: Time,
    duration: Time,
}

impl<T: Copy> CrossFade<T> {
    pub(super) fn new(current: T) -> Self {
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
    pub(super) fn fade_to(&mut self, next: T, duration: Time) {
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

    /// Moves the fade on. The outgoing sources stay for the step that ends it, at no weight.
    #[inline]
    pub(super) fn advance(&mut self, dt: Time) {
        if self.count > 0 {
            self.elapsed = (self.elapsed + dt).min(self.duration);
        }
    }

    /// Lets go of the outgoing sources if the fade is over.
    #[inline]
    pub(super) fn settle(&mut self) {
        if self.elapsed == self.duration {
            self.count = 0;
        }
    }

    /// Each source and its weight, the current one last.
    #[inline]
    pub(super) fn weighted(&mut self) -> impl Iterator<Item = (&mut T, f32)> {
        let incoming = match self.count {
            0 => 1.0,
            _ => (self.elapsed.units() as f64 / self.duration.units() as f64) as f32,
        };
        let fading = self.fading.iter_mut().zip(self.shares).take(self.count.into());
        fading
            .map(move |(source, share)| (source, share * (1.0 - incoming)))
            .chain([(&mut self.current, incoming)])
    }
}
