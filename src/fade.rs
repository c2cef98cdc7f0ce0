//! Cross-fades that can be interrupted at any moment, in bounded memory.

use std::borrow::BorrowMut;

use crate::Time;
use crate::events::LEAST_WEIGHT;

/// The most sources that fade out at once. One more pushes out the lightest.
pub(crate) const MAX_FADING: usize = 4;

/// The source that is playing, and those that are still fading out beneath it.
///
/// The current source has weight f = elapsed / duration. The others share 1 − f in the proportions
/// that they had when it began.
///
/// `Rest` may be a box, for a crowd that seldom fades: its steps then pass over far less memory.
#[derive(Clone, Copy)]
pub(crate) struct CrossFade<T, Rest = Outgoing<T>> {
    pub(crate) current: T,
    count: u8,
    rest: Rest,
}

/// The part of a [`CrossFade`] that is only read during a fade.
#[derive(Clone, Copy)]
pub(crate) struct Outgoing<T> {
    elapsed: Time,
    duration: Time,
    shares: [f32; MAX_FADING],
    /// Oldest first.
    sources: [T; MAX_FADING],
}

impl<T: Copy, Rest: BorrowMut<Outgoing<T>> + From<Outgoing<T>>> CrossFade<T, Rest> {
    pub(crate) fn new(current: T) -> Self {
        let (elapsed, duration) = (Time::ZERO, Time::ZERO);
        let rest = Outgoing {
            elapsed,
            duration,
            shares: [0.0; MAX_FADING],
            sources: [current; MAX_FADING],
        };
        Self { current, count: 0, rest: rest.into() }
    }

    /// Goes to `next` with nothing fading.
    pub(crate) fn cut_to(&mut self, next: T) {
        (self.current, self.count) = (next, 0);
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

        self.cut_to(next);
        if duration > Time::ZERO {
            let total: f32 = outgoing[..count].iter().map(|(_, weight)| weight).sum();
            *self.rest.borrow_mut() = Outgoing {
                elapsed: Time::ZERO,
                duration,
                shares: std::array::from_fn(|index| outgoing[index].1 / total),
                sources: std::array::from_fn(|index| outgoing[index].0),
            };
            self.count = count as u8;
        }
    }

    /// Moves the fade on, whichever way time runs. The outgoing sources stay for the step that ends
    /// it, at no weight.
    #[inline]
    pub(crate) fn advance(&mut self, dt: Time) {
        if self.count > 0 {
            let rest = self.rest.borrow_mut();
            rest.elapsed = (rest.elapsed + dt.max(Time::ZERO - dt)).min(rest.duration);
        }
    }

    /// Lets go of the outgoing sources if the fade is over.
    #[inline]
    pub(crate) fn settle(&mut self) {
        let rest = self.rest.borrow();
        if self.is_fading() && rest.elapsed == rest.duration {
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
            let rest = self.rest.borrow();
            (rest.elapsed.units() as f64 / rest.duration.units() as f64) as f32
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
        let Outgoing { sources, shares, .. } = self.rest.borrow_mut();
        let fading = sources.iter_mut().zip(&*shares).take(self.count.into());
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
