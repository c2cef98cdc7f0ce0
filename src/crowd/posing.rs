//! Sharing the pose pass among jobs.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::iter::Either;

use super::playing::Playing;
use super::{Control, Crowd};
use crate::graph::Troupe;
use crate::jobs::{self, BATCH, Jobs};
use crate::plan::{SampleView, Samples};
use crate::pose::{MorphJob, PoseJob, Scratch, Subjects};
use crate::profile::{self, zone};
use crate::simd::Output;
use crate::{Backend, Count, Error, Instance, Palette, Result, RootPose, Stage, root_motion};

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
        let lap = self.meter.start(Stage::Pose);
        if !palette.is_for(&self.archive) {
            return Err(Error::Mismatch("the palette is another archive's"));
        }
        let bytes = self.len() * palette.written_floats() * size_of::<f32>();
        let streaming = bytes > STREAMING_BYTES;
        let samples = self.write_slots(
            out,
            palette.stride(),
            palette.written_floats(),
            |backend, subjects, scratch, out| {
                backend.run(PoseJob {
                    subjects,
                    palette,
                    scratch,
                    out: Output::new(out, streaming),
                });
            },
        )?;
        self.meter.count(Count::Samples, samples);
        self.meter.count(Count::BytesWritten, bytes);
        self.meter.stop(lap);
        Ok(())
    }

    /// Writes every instance's [morph weights](crate::Archive::morph_targets) at its slot in `out`,
    /// with no padding. Vacant slots are left as they are.
    ///
    /// # Errors
    /// [`Error::ShortBuffer`].
    pub fn morph_weights(&mut self, out: &mut [f32]) -> Result<()> {
        let lap = self.meter.start(Stage::MorphWeights);
        let targets = self.archive.morph_targets();
        self.write_slots(out, targets, targets, |backend, subjects, scratch, out| {
            backend.run(MorphJob { subjects, scratch, out });
        })?;
        self.meter.stop(lap);
        Ok(())
    }

    /// Where an instance's clips have the root now.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn root_pose(&mut self, instance: Instance) -> Result<RootPose> {
        let slot = self.slots.find(instance)?;
        let (jobs, lane, mut wanted) =
            (Jobs::around(slot, self.slots()), slot % BATCH, [false; BATCH]);
        wanted[lane] = true;
        let Some(mut source) = self.control.sources(jobs).next() else {
            return Err(Error::StaleInstance(instance));
        };
        let samples = source.batch(0, jobs.first(), &wanted[..=lane]);
        Ok(root_motion::at_samples(&self.archive, &samples, lane))
    }

    /// Has some slots forget how they were shown, for when their state is replaced.
    pub(super) fn start_poses_afresh(&mut self, slots: Range<usize>) {
        self.inertia.forget(slots);
    }

    /// Gives each job its part of an output that has `len` floats for a slot, `stride` apart.
    /// Returns how many samples the jobs were given, if the meter wants to know.
    fn write_slots(
        &mut self,
        out: &mut [f32],
        stride: usize,
        len: usize,
        work: impl Fn(Backend, Subjects<'_, '_>, &mut Scratch, &mut [f32]) + Sync,
    ) -> Result<usize> {
        let Some(last) = self.slots().checked_sub(1).filter(|_| len > 0) else { return Ok(0) };
        let needed = last.saturating_mul(stride).saturating_add(len);
        if out.len() < needed {
            return Err(Error::ShortBuffer { needed, given: out.len() });
        }

        let jobs = Jobs::new(self.threads, self.slots());
        let (counting, all_samples) = (self.meter.wants_counts(), AtomicUsize::new(0));
        let Self { archive, control, slots, backend, inertia, pose_scratch, .. } = self;
        pose_scratch
            .resize_with(pose_scratch.len().max(jobs.count()), || Scratch::new(archive.contents()));
        let shares = jobs.ranges().zip(control.sources(jobs)).zip(inertia.runs(jobs));
        let shares = shares.zip(pose_scratch).zip(out.chunks_mut(jobs.len.saturating_mul(stride)));
        jobs::run(shares, &|((((job, mut source), mut memories), scratch), out)| {
            zone!("pose job");
            let mut job_samples = 0;
            let (first_slot, at_once) = (job.start, source.at_once(job.len()));
            let parts = slots.live()[job]
                .chunks(at_once)
                .zip(out.chunks_mut(at_once.saturating_mul(stride)));
            for ((live, out), first) in parts.zip((0..).step_by(at_once)) {
                let samples = source.batch(first, first_slot + first, live);
                if counting {
                    job_samples += samples.count(live);
                }
                zone!("pose batch");
                work(
                    *backend,
                    Subjects { archive, samples, live, memories: &mut memories, first },
                    scratch,
                    out,
                );
            }
            all_samples.fetch_add(job_samples, Ordering::Relaxed);
        });
        Ok(all_samples.into_inner())
    }
}

/// Where one job gets the samples of the last step from.
enum Source<'a> {
    Kept(&'a Samples),
    /// Graphs write theirs again, a batch at a time.
    Graphs(Troupe<'a>),
}

impl Source<'_> {
    /// How many of so many instances it gives at a time. A profile shows every batch.
    fn at_once(&self, instances: usize) -> usize {
        if matches!(self, Self::Kept(_)) && !profile::has_viewer() { instances } else { BATCH }
    }

    /// As [`Troupe::show`].
    fn batch(&mut self, first: usize, first_slot: usize, wanted: &[bool]) -> SampleView<'_> {
        match self {
            Self::Kept(samples) => samples.view(first_slot),
            Self::Graphs(troupe) => {
                zone!("list samples");
                troupe.show(first, first_slot, wanted)
            }
        }
    }
}

impl Control {
    fn sources(&mut self, jobs: Jobs) -> impl ExactSizeIterator<Item = Source<'_>> + Send {
        match self {
            Self::Graphs(cast) => Either::Left(cast.troupes(jobs).map(Source::Graphs)),
            Self::Layers { samples, .. } | Self::Player(Playing { samples, .. }) => {
                Either::Right(jobs.ranges().map(|_| Source::Kept(samples)))
            }
        }
    }
}
