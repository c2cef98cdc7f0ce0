//! What an instance showed in its last two frames, kept as samples: far smaller than two poses.

use throng_formats::Time;
use throng_formats::clips::LoopMode;

use crate::archive::Archive;
use crate::plan::{Contribution, Layering, Listing, ListingSize, Mask, Sample};

/// A frame that was shown longer ago than this says nothing of how the instance is moving.
const LONGEST_GAP: Time = Time::from_millis(500);
/// An instance whose time stands still is no longer shown after this many steps with no frame.
const LONGEST_STANDSTILL: u8 = 60;
/// A playhead that moves faster than this many times normal speed has jumped.
const FASTEST_PLAYHEAD: i64 = 8;
/// A weight that changes by more than this in a second, or nearly all at once, has jumped.
const FASTEST_FADE: f32 = 30.0;
const LARGEST_WEIGHT_CHANGE: f32 = 0.9;

/// A sample is stored as its time in two words, its clip and its weight.
const SAMPLE_WORDS: usize = 4;
/// Frames grow by this many words at a time, so that they seldom have to.
const GROWTH: usize = 2 * SAMPLE_WORDS;

/// A jump in an instance's samples, and what is to be done about it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cut {
    /// The jump shows, and any offset goes on decaying.
    Hard,
    /// The jump shows, and any offset is dropped.
    Restart,
    /// An offset hides the jump, and decays over this time.
    Inertialized(Time),
}

/// One instance's last two frames.
#[derive(Clone, Default)]
pub(super) struct History {
    /// The instance's own time, which only runs forwards, and starts when the history does.
    now: Time,
    /// Each frame's samples are in its half of the buffer.
    frames: [Option<Frame>; 2],
    buffer: Box<[u32]>,
    /// Which of the frames is the later.
    last: u8,
    /// Whether a cut is known to lie between the two frames.
    was_cut: bool,
    /// The cut since the last frame.
    pending: Option<Cut>,
    /// Whether that cut may still be to come, so that a frame does not use it up.
    lasts_through_step: bool,
    /// How many steps since the last frame have taken none of the instance's time.
    still_steps: u8,
}

#[derive(Clone, Copy)]
struct Frame {
    time: Time,
    samples: u16,
    /// If not, each sample is followed by its additive number and by its mask's factors.
    is_plain: bool,
}

/// One of a history's two frames.
#[derive(Clone, Copy)]
pub(super) enum Age {
    Last,
    Previous,
}

impl History {
    pub(super) fn new(buffer: Box<[u32]>) -> Self {
        Self { buffer, ..Self::default() }
    }

    /// The length of a buffer that holds any two frames of a crowd.
    pub(super) fn largest_buffer_len(archive: &Archive, size: ListingSize) -> usize {
        2 * size.samples * sample_words(false, archive.contents().filters.classes())
    }

    pub(super) fn take_buffer(&mut self) -> Box<[u32]> {
        std::mem::take(&mut self.buffer)
    }

    /// Moves the frames to a longer buffer.
    pub(super) fn grow(&mut self, len: usize) {
        let (mut buffer, half) = (vec![0; len], self.buffer.len() / 2);
        buffer[..half].copy_from_slice(&self.buffer[..half]);
        buffer[len / 2..][..half].copy_from_slice(&self.buffer[half..]);
        self.buffer = buffer.into();
    }

    pub(super) fn now(&self) -> Time {
        self.now
    }

    /// When a frame was shown, if there is such a frame.
    pub(super) fn time_of(&self, age: Age) -> Option<Time> {
        self.frames[self.index_of(age)].map(|frame| frame.time)
    }

    pub(super) fn was_cut(&self) -> bool {
        self.was_cut
    }

    pub(super) fn pending_cut(&self) -> Option<Cut> {
        self.pending
    }

    /// Whether the instance has stopped being shown.
    pub(super) fn is_stale(&self) -> bool {
        self.still_steps > LONGEST_STANDSTILL
            || self.time_of(Age::Last).is_none_or(|time| self.now - time > LONGEST_GAP)
    }

    pub(super) fn advance(&mut self, elapsed: Time) {
        self.now += elapsed;
        self.still_steps += u8::from(elapsed == Time::ZERO);
        self.lasts_through_step = false;
    }

    /// Joins a cut that has been made with any other since the last frame.
    ///
    /// A restart wins over an inertialized cut, unless the game asked to hide this step. A hard cut
    /// replaces nothing.
    pub(super) fn note_cut(&mut self, cut: Cut) {
        self.pending = match (self.pending, cut) {
            // The game has asked to hide whatever happens up to the end of the step.
            (Some(Cut::Inertialized(_)), Cut::Restart) if self.lasts_through_step => self.pending,
            (Some(Cut::Restart), _) | (Some(_), Cut::Hard) => self.pending,
            _ => Some(cut),
        };
        self.lasts_through_step &= self.pending != Some(Cut::Restart);
    }

    /// Has a cut apply to every frame up to the first after the next step. It overrides a restart.
    pub(super) fn expect_cut(&mut self, cut: Cut) {
        if cut != Cut::Hard || matches!(self.pending, None | Some(Cut::Hard)) {
            (self.pending, self.lasts_through_step) = (Some(cut), true);
        }
    }

    /// Makes a lane's samples the last frame, in place of any that was shown at the same time. If
    /// they do not fit, changes nothing and returns the length of buffer that they need.
    #[inline]
    pub(super) fn record(
        &mut self,
        listing: &Listing,
        lane: usize,
        classes: usize,
    ) -> Result<(), usize> {
        let (samples, is_plain) = (listing.of(lane), listing.is_plain(lane));
        let (stride, half) = (sample_words(is_plain, classes), self.buffer.len() / 2);
        if samples.len() * stride > half {
            return Err(2 * (samples.len() * stride).next_multiple_of(GROWTH));
        }
        if self.time_of(Age::Last) != Some(self.now) {
            (self.last, self.was_cut) = (self.last ^ 1, false);
        }
        self.still_steps = 0;
        self.was_cut |= self.pending.is_some();
        self.pending = self.pending.filter(|_| self.lasts_through_step);

        let index = self.index_of(Age::Last);
        self.frames[index] =
            Some(Frame { time: self.now, samples: samples.len() as u16, is_plain });
        let rows = self.buffer[index * half..].chunks_exact_mut(stride);
        for (&Sample { time, clip, weight, layering, .. }, row) in samples.iter().zip(rows) {
            let [low, high] = bytemuck::cast(time.units());
            row[..SAMPLE_WORDS].copy_from_slice(&[low, high, clip, weight.to_bits()]);
            if let [additive, factors @ ..] = &mut row[SAMPLE_WORDS..] {
                *additive = layering.additive.into();
                match listing.masks.of(layering.mask) {
                    Some(mask) => factors.copy_from_slice(bytemuck::cast_slice(mask)),
                    None => factors.fill(1.0_f32.to_bits()),
                }
            }
        }
        Ok(())
    }

    /// Writes a frame's samples to a lane of a listing.
    pub(super) fn list(&self, age: Age, listing: &mut Listing, lane: usize, classes: usize) {
        let (index, mut list) = (self.index_of(age), listing.rewrite(lane));
        let Some(Frame { samples, is_plain, .. }) = self.frames[index] else { return };
        let words = &self.buffer[index * self.buffer.len() / 2..];
        for row in words.chunks_exact(sample_words(is_plain, classes)).take(samples.into()) {
            let mut part = Contribution::plain(f32::from_bits(row[3]));
            if let [additive, factors @ ..] = &row[SAMPLE_WORDS..] {
                let factors = factors.iter().copied().map(f32::from_bits);
                let mask = if factors.clone().all(|factor| factor == 1.0) {
                    Mask::NONE
                } else {
                    list.masks.product(Mask::NONE, factors)
                };
                part.layering = Layering { mask, additive: *additive as u16 };
            }
            list.push(row[2], bytemuck::cast([row[0], row[1]]), part);
        }
    }

    #[inline]
    fn index_of(&self, age: Age) -> usize {
        usize::from(self.last ^ age as u8) % 2
    }
}

#[inline]
fn sample_words(is_plain: bool, classes: usize) -> usize {
    if is_plain { SAMPLE_WORDS } else { SAMPLE_WORDS + 1 + classes }
}

/// Whether playing and fading could have turned one lane's samples into another's in `elapsed`.
///
/// This finds the cuts that a driver makes without saying so: a queued clip that starts with no
/// fade, a parameter that leaps, a one-shot that is aborted.
pub(super) fn is_continuous(
    archive: &Archive,
    listing: &Listing,
    lanes: [usize; 2],
    elapsed: Time,
) -> bool {
    let reach = FASTEST_PLAYHEAD * elapsed.units();
    let largest_change = (FASTEST_FADE * elapsed.as_secs_f32()).min(LARGEST_WEIGHT_CHANGE);
    lanes.iter().flat_map(|&lane| listing.of(lane)).all(|sample| {
        let clip = archive.stored_clip(sample.clip);
        let is_near = |other: &&Sample| {
            let apart = (other.time - sample.time).units().abs();
            let wraps = clip.loop_mode == LoopMode::Linear && clip.length.units() - apart <= reach;
            other.clip == sample.clip && (apart <= reach || wraps)
        };
        let [first, second] = lanes
            .map(|lane| listing.of(lane).iter().filter(is_near).map(|it| it.weight).sum::<f32>());
        (first - second).abs() <= largest_change
    })
}
