//! Sharing the pose pass among jobs.

use std::ops::Range;

use super::Crowd;
use crate::jobs::{self, Jobs};
use crate::pose::{MorphJob, PoseJob, Scratch, Subjects};
use crate::profile::zone;
use crate::simd::Output;
use crate::{Backend, Error, Palette, Result};

/// Output larger than this bypasses the cache, where it would only push out the clips.
const STREAMING_BYTES: usize = 1 << 20;

impl Crowd {
    /// Writes every instance's palette at its slot in `out`, which is never read and so may be
    /// mapped GPU memory. Vacant slots are left as they are. Any alignment works, and that of
    /// [`Palette::buffer`] is the fastest.
    ///
    /// # Errors
    /// [`Error::ShortBuffer`], or [`Error::Mismatch`] if the palette is another archive's.
    pub fn pose(&mut self, palette: &Palette, out: &mut [f32]) -> Result<()> {
        zone!("pose");
        if !palette.is_for(&self.archive) {
            return Err(Error::Mismatch("the palette is another archive's"));
        }
        let streaming = self.len() * palette.written_floats() * size_of::<f32>() > STREAMING_BYTES;
        self.write_slots(
            out,
            palette.stride(),
            palette.written_floats(),
            |backend, subjects, scratch, out| {
                zone!("pose job");
                backend.run(PoseJob {
                    subjects,
                    palette,
                    scratch,
                    out: Output::new(out, streaming),
                });
            },
        )
    }

    /// Writes every instance's [morph weights](crate::Archive::morph_targets) at its slot in `out`,
    /// with no padding. Vacant slots are left as they are.
    ///
    /// # Errors
    /// [`Error::ShortBuffer`].
    pub fn morph_weights(&mut self, out: &mut [f32]) -> Result<()> {
        zone!("morph weights");
        let targets = self.archive.morph_targets();
        self.write_slots(out, targets, targets, |backend, subjects, scratch, out| {
            backend.run(MorphJob { subjects, scratch, out });
        })
    }

    /// Gives each job its part of an output that has `len` floats for a slot, `stride` apart.
    fn write_slots(
        &mut self,
        out: &mut [f32],
        stride: usize,
        len: usize,
        work: impl Fn(Backend, Subjects<'_>, &mut Scratch, &mut [f32]) + Sync,
    ) -> Result<()> {
        let Some(last) = self.slots().checked_sub(1).filter(|_| len > 0) else { return Ok(()) };
        let needed = last.saturating_mul(stride).saturating_add(len);
        if out.len() < needed {
            return Err(Error::ShortBuffer { needed, given: out.len() });
        }

        let jobs = Jobs::new(self.threads, self.slots());
        let Self { archive, samples, slots, backend, pose_scratch, .. } = self;
        pose_scratch
            .resize_with(pose_scratch.len().max(jobs.count()), || Scratch::new(archive.skeleton()));
        let shares =
            jobs.ranges().zip(pose_scratch).zip(out.chunks_mut(jobs.len.saturating_mul(stride)));
        jobs::run(shares, &|((job_slots, scratch), out): ((Range<usize>, _), _)| {
            work(
                *backend,
                Subjects { archive, samples, live: slots.live(), slots: job_slots },
                scratch,
                out,
            );
        });
        Ok(())
    }
}
