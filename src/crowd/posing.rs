//! Poses and morph weights, written into the game's memory.

use std::ops::Range;

use glam::Affine3A;

use super::Crowd;
use super::showing::ShowMemory;
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::plan::SampleSource;
use crate::pose::{
    JobInput, Layout, Moment, MorphJob, PoseElement, PoseJob, PoseMemory, Posing, ReplayJob,
};
use crate::profile::{Counter, stage, zone};
use crate::root_motion::RootPose;
use crate::selection::Selection;
use crate::simd::Output;
use crate::{jobs, root_motion};

/// Output larger than this bypasses the cache, where it would only push out the clips.
const STREAMING_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
enum Destination {
    Game,
    /// What goes there is read back at once, and only then put in the world.
    Memory,
}

impl Crowd {
    /// Writes a [`Palette`](crate::Palette) for every instance at its slot, or as a [`Posing`]
    /// says. `out` is never read, and so may be mapped GPU memory. Any alignment works, and that of
    /// [`Palette::buffer`](crate::Palette::buffer) is the fastest.
    ///
    /// # Errors
    /// [`Error::ShortBuffer`], [`Error::StaleInstance`], [`Error::Mismatch`] if the palette is
    /// another archive's, or [`Error::BadValue`] for an instance that is listed twice or has no
    /// world transform.
    pub fn pose<'a, T: PoseElement>(
        &mut self,
        posing: impl Into<Posing<'a>>,
        out: &mut [T],
    ) -> Result<()> {
        self.pose_into(posing.into(), bytemuck::cast_slice_mut(out))
    }

    /// Writes the [morph weights](crate::Archive::morph_target_count) of some instances, with no padding.
    ///
    /// # Errors
    /// As [`pose`](Self::pose).
    pub fn morph_weights(&mut self, selection: Selection<'_>, out: &mut [f32]) -> Result<()> {
        let timer = self.profiler.start(stage!(MorphWeights));
        let (bytes, backend) = (self.archive.morph_target_count() * size_of::<f32>(), self.backend);
        self.call_roll(selection)?;
        if bytes > 0 {
            self.showing.roll.check_room(size_of_val(out), bytes, bytes)?;
            self.show((bytemuck::cast_slice_mut(out), bytes), |input, scratch, out| {
                backend.run(MorphJob { input, scratch, out });
            });
        }
        self.profiler.stop(timer);
        Ok(())
    }

    /// Where an instance's clips have the root now.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn root_pose(&mut self, instance: Instance) -> Result<RootPose> {
        let archive = self.archive.clone();
        let (source, lane) = self.samples_of(instance)?;
        Ok(root_motion::at_samples(&archive, &source.samples(), lane))
    }

    /// Has some slots forget how they were shown, for when their state is replaced.
    pub(super) fn start_poses_afresh(&mut self, slots: Range<usize>) {
        self.inertia.forget(slots.clone());
        let known = self.showing.fresh_starts.iter_mut().take(slots.end).skip(slots.start);
        known.for_each(|starts| *starts = starts.wrapping_add(1));
    }

    fn pose_into(&mut self, mut posing: Posing<'_>, out: &mut [u8]) -> Result<()> {
        let (timer, layout) = (self.profiler.start(stage!(Pose)), posing.palette.layout());
        if !posing.palette.is_for(&self.archive) {
            return Err(Error::Mismatch(
                "the palette is another archive's, or from before a reload",
            ));
        }
        self.call_roll(posing.selection)?;
        let (roll, previous) = (&self.showing.roll, posing.previous.take());
        posing.check_world(roll.end())?;
        let shortest =
            previous.as_ref().map_or(out.len(), |previous| previous.len().min(out.len()));
        roll.check_room(shortest, layout.stride, layout.written)?;
        let bytes = roll.len() * layout.written * (1 + usize::from(previous.is_some()));

        let samples = match posing.memory.take() {
            _ if posing.palette.is_empty() => 0,
            None => self.pose_roll(&posing, (out, layout), Destination::Game),
            Some(memory) => {
                let samples = self.pose_those_due(&posing, memory)?;
                self.replay(&posing, memory, Moment::Present, out);
                if let Some(previous) = previous {
                    self.replay(&posing, memory, Moment::Previous, previous);
                }
                samples
            }
        };
        self.profiler.count(Counter::Samples, samples);
        self.profiler.count(Counter::BytesWritten, bytes);
        self.profiler.stop(timer);
        Ok(())
    }

    /// Returns how many samples that took, if the profiler wants to know.
    fn pose_roll(
        &mut self,
        posing: &Posing<'_>,
        (out, layout): (&mut [u8], Layout),
        destination: Destination,
    ) -> usize {
        let &Posing { palette, adjusted, .. } = posing;
        let joints = if self.adjustments.is_empty() { 0 } else { self.archive.joints().len() };
        self.ready_scratch();
        self.showing.scratch.iter_mut().for_each(|scratch| scratch.make_room(palette, joints));

        let (world, streaming) = match destination {
            Destination::Game => (posing.world, self.streams(layout)),
            Destination::Memory => (None, false),
        };
        let backend = self.backend;
        self.show((out, layout.stride), |input, scratch, output| {
            let input = JobInput { adjustments: input.adjustments.filter(|_| adjusted), ..input };
            let out = Output::new(output, streaming);
            backend.run(PoseJob { input, palette, layout, world, scratch, out });
        })
    }

    /// Moves a memory on by a frame, and poses into it those of the roll whose turn it is.
    fn pose_those_due(&mut self, posing: &Posing<'_>, memory: &mut PoseMemory) -> Result<usize> {
        let (slots, count) = (&self.slots, self.slot_count());
        let ShowMemory { roll, spare_roll: due, fresh_starts, .. } = &mut self.showing;
        fresh_starts.resize(count.max(fresh_starts.len()), 0);
        let owner = |slot: usize| (slots.occupant(slot), fresh_starts[slot]);
        let world = |slot: usize| posing.world.map_or(Affine3A::IDENTITY, |world| world[slot]);
        memory.begin(posing.palette, count, roll.slots().map(owner));
        let places =
            roll.slots().filter_map(|slot| Some((slot, memory.step(owner(slot), world(slot))?)));
        due.call_to_places(roll, places)?;

        std::mem::swap(roll, due);
        let samples = self.pose_roll(posing, memory.palettes_mut(), Destination::Memory);
        std::mem::swap(&mut self.showing.roll, &mut self.showing.spare_roll);
        Ok(samples)
    }

    fn replay(&mut self, posing: &Posing<'_>, memory: &PoseMemory, moment: Moment, out: &mut [u8]) {
        let (layout, matrices) = (posing.palette.layout(), posing.palette.len());
        let (backend, streaming, in_world) =
            (self.backend, self.streams(layout), posing.world.is_some());
        let ShowMemory { roll, outlets, .. } = &mut self.showing;
        roll.with_output((out, layout.stride), outlets, |output| {
            let shares = roll.shares(&self.threads).split(output);
            jobs::run(&self.threads, shares, &|(batches, output)| {
                zone!("replay job");
                let out = Output::new(output, streaming);
                backend.run(ReplayJob { memory, moment, batches, matrices, layout, in_world, out });
            });
        });
    }

    fn streams(&self, layout: Layout) -> bool {
        self.showing.roll.len() * layout.written > STREAMING_BYTES
    }
}
