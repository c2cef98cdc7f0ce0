//! Cross-fades that can be interrupted at any moment, in bounded memory.

use throng_formats::Time;
use throng_formats::limits::MAX_FADING;

use crate::error::Result;
use crate::save::{Reader, Writer};
use crate::time::{interrupt, share_out};

/// The source that is playing, and those that are still fading out beneath it.
///
/// The current source has weight f = elapsed / duration. The others share 1 − f in the proportions
/// that they had when it began.
pub(crate) struct CrossFade<T> {
    pub(crate) current: T,
    count: u8,
    /// Out of line, so that a crowd that seldom fades passes over far less memory.
    rest: Box<Outgoing<T>>,
}

/// The part of a [`CrossFade`] that is only read during a fade.
struct Outgoing<T> {
    elapsed: Time,
    duration: Time,
    shares: [f32; MAX_FADING],
    /// Oldest first.
    sources: [T; MAX_FADING],
}

impl<T: Copy> CrossFade<T> {
    pub(crate) const BYTES_OUT_OF_LINE: usize = size_of::<Outgoing<T>>();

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
        let (kept, shares) = interrupt(self.rest.shares, self.incoming());
        let (old, mut sources) = (self.rest.sources, [self.current; MAX_FADING]);
        self.cut_to(next);
        if duration > Time::ZERO {
            for (source, index) in std::iter::zip(&mut sources, kept) {
                *source = old.get(index).copied().unwrap_or(*source);
                self.count += 1;
            }
            *self.rest = Outgoing { elapsed: Time::ZERO, duration, shares, sources };
        }
    }

    /// Moves the fade on, whichever way time runs. The outgoing sources stay for the step that ends
    /// it, at no weight.
    #[inline]
    pub(crate) fn advance(&mut self, dt: Time) {
        if self.count > 0 {
            let rest = &mut *self.rest;
            rest.elapsed = (rest.elapsed + dt.max(Time::ZERO - dt)).min(rest.duration);
        }
    }

    /// Lets go of the outgoing sources if the fade is over.
    #[inline]
    pub(crate) fn settle(&mut self) {
        let rest = &self.rest;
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
            let rest = &self.rest;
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
        let Outgoing { sources, shares, .. } = &mut *self.rest;
        let fading = sources.iter_mut().zip(&*shares).take(self.count.into());
        fading
            .map(move |(source, share)| (source, share * (1.0 - incoming)))
            .chain([(&mut self.current, incoming)])
    }

    pub(crate) fn write(&self, out: &mut Writer<'_>, write: impl Fn(&mut Writer<'_>, &T)) {
        write(out, &self.current);
        out.put(self.is_fading());
        if self.is_fading() {
            let Outgoing { elapsed, duration, shares, sources } = &*self.rest;
            let fading = sources.iter().zip(shares).take(self.count.into());
            out.put([*elapsed, *duration]).list(fading, |out, (source, &share)| {
                write(out, source);
                out.put(share);
            });
        }
    }

    /// Returns whether `read` found the current source. The others share the weight of any that it
    /// did not.
    pub(crate) fn read(
        &mut self,
        input: &mut Reader<'_>,
        read: impl Fn(&mut Reader<'_>) -> Result<Option<T>>,
    ) -> Result<bool> {
        let current = read(input)?;
        self.cut_to(current.unwrap_or(self.current));
        if input.get()? {
            let rest = &mut *self.rest;
            rest.elapsed = input.within(Time::ZERO.., "a fade")?;
            rest.duration = input.within(rest.elapsed.max(Time::from_units(1)).., "a fade")?;
            rest.shares = [0.0; MAX_FADING];
            let saved = input.count_up_to(MAX_FADING)?;
            for _ in 0..saved {
                let (source, share) = (read(input)?, input.within(0.0..=1.0, "a clip's share")?);
                if let Some(source) = source {
                    let index = usize::from(self.count);
                    (rest.sources[index], rest.shares[index]) = (source, share);
                    self.count += 1;
                }
            }
            if usize::from(self.count) < saved {
                share_out(&mut rest.shares);
            }
        }
        Ok(current.is_some())
    }
}
