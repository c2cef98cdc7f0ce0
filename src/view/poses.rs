//! The passes that write palettes and morph weights.

use glam::Affine3A;

use super::View;
use super::pass::{Pass, no_extras};
use crate::error::{Error, Result};
use crate::jobs;
use crate::pose::{
    Admission, CacheUse, JobInput, Layout, Moment, MorphJob, Owner, PoseJob, PoseMemory, Posing,
    ReplayJob,
};
use crate::profile::{Counter, zone};
use crate::selection::Selection;
use crate::sim::{Executor, Simulation};
use crate::simd::{Backend, Line, MAX_LANES, Memory};

/// Output larger than this bypasses the cache, where it would only push out the clips.
const STREAMING_BYTES: usize = 1 << 20;

/// Where a pass writes its palettes.
#[derive(Clone, Copy)]
enum Destination {
    Game,
    /// A [`PoseMemory`], which is read back at once and only then put in the world.
    Memory(Layout),
}

impl View {
    /// Not generic, so that it is compiled with this crate and not with the game.
    pub(crate) fn pose(
        &mut self,
        sim: &Simulation,
        executor: &mut Executor,
        posing: Posing<'_>,
        out: &mut [u8],
    ) -> Result<()> {
        self.pose_into(sim, executor, posing, out)
    }

    pub(crate) fn pose_into(
        &mut self,
        sim: &Simulation,
        executor: &mut Executor,
        mut posing: Posing<'_>,
        out: impl Memory,
    ) -> Result<()> {
        if !posing.palette.is_for(&sim.archive) {
            return Err(Error::Mismatch(
                "the palette is another archive's, or from before a reload",
            ));
        }
        self.selected.select(posing.selection, &sim.slots, &executor.threads)?;
        posing.check_slots(self.selected.end())?;
        let (layout, previous) = (posing.palette.layout(), posing.previous.take());
        let shortest =
            previous.as_ref().map_or(out.size(), |previous| previous.len().min(out.size()));
        self.selected.check_room(shortest, layout.stride, layout.written)?;

        let bytes = self.selected.len() * layout.written * (1 + usize::from(previous.is_some()));
        match posing.memory.take() {
            _ if posing.palette.is_empty() => {}
            None => self.pose_selected(sim, executor, &mut posing, out, Destination::Game),
            Some(memory) => {
                self.pose_those_due(sim, executor, &mut posing, memory)?;
                self.replay(executor, &posing, memory, Moment::Present, out);
                if let Some(previous) = previous {
                    self.replay(executor, &posing, memory, Moment::Previous, previous);
                }
            }
        }
        executor.profiler.count(Counter::BytesWritten, bytes);
        Ok(())
    }

    pub(crate) fn morph_weights(
        &mut self,
        sim: &Simulation,
        executor: &Executor,
        selection: Selection<'_>,
        out: &mut [f32],
    ) -> Result<()> {
        let (bytes, backend) = (sim.archive.morph_target_count() * size_of::<f32>(), self.backend);
        self.selected.select(selection, &sim.slots, &executor.threads)?;
        if bytes > 0 {
            self.selected.check_room(size_of_val(out), bytes, bytes)?;
            let pass = Pass {
                out: bytemuck::cast_slice_mut::<_, u8>(out),
                stride: bytes,
                is_inertialized: true,
                hook: None,
            };
            self.run_pass(sim, executor, pass, no_extras(), |input, scratch, out, ()| {
                backend.run(MorphJob { input, scratch, out });
            });
        }
        Ok(())
    }

    fn pose_selected<M: Memory>(
        &mut self,
        sim: &Simulation,
        executor: &mut Executor,
        posing: &mut Posing<'_>,
        out: M,
        destination: Destination,
    ) {
        let (&Posing { palette, adjusted, .. }, backend) = (&*posing, self.backend);
        if adjusted {
            self.adjustments.smooth(&self.selected);
        }
        let is_plain =
            self.adjustments.is_empty() && !sim.variety.changes_bodies() && posing.hook.is_none();
        let joints = if is_plain { 0 } else { sim.archive.joints().len() };
        self.prepare_jobs(sim, executor);
        self.jobs
            .iter_mut()
            .for_each(|job| job.pose.make_room(palette, joints, self.adjustments.ik_count()));
        self.admit_keys(sim);

        let (layout, world, streaming) = match destination {
            Destination::Game => (palette.layout(), posing.world, self.streams(palette.layout())),
            Destination::Memory(layout) => (layout, None, false),
        };
        let pass =
            Pass { out, stride: layout.stride, is_inertialized: true, hook: posing.hook.as_mut() };
        let mut staging = self.take_staging::<M>(layout);
        self.run_pass(
            sim,
            executor,
            pass,
            staging.iter_mut(),
            |input, scratch, places, staging| {
                M::write(places, streaming, staging, |out| {
                    let input =
                        JobInput { adjustments: input.adjustments.filter(|_| adjusted), ..input };
                    pose_job(backend, PoseJob { input, palette, layout, world, scratch, out });
                });
            },
        );
        self.staging = staging;

        let mut all = CacheUse::default();
        self.jobs.iter().for_each(|job| all += job.pose.cache_use);
        executor.profiler.count(Counter::Samples, all.samples);
        executor.profiler.count(Counter::CacheHits, all.hits);
        executor.profiler.gauge(Counter::CacheBytes, self.key_cache.bytes());
    }

    /// Moves a memory on by a frame, and poses into it those of the selection whose turn it is.
    fn pose_those_due(
        &mut self,
        sim: &Simulation,
        executor: &mut Executor,
        posing: &mut Posing<'_>,
        memory: &mut PoseMemory,
    ) -> Result<()> {
        let (Self { selected, due, restarts, .. }, slot_count) =
            (&mut *self, sim.slots.slot_count());
        let restarts = restarts.counts(slot_count);
        let owner =
            |slot: usize| Owner { instance: sim.slots.occupant(slot), restarts: restarts[slot] };
        let world = |slot: usize| posing.world.map_or(Affine3A::IDENTITY, |world| world[slot]);
        memory.begin(posing.palette, slot_count, selected.slots().map(owner));
        let entries = selected
            .slots()
            .filter_map(|slot| Some((slot, memory.step(owner(slot), world(slot))?)));
        due.select_at(selected, entries)?;

        let (palettes, layout) = memory.palettes_mut();
        std::mem::swap(&mut self.selected, &mut self.due);
        self.pose_selected(sim, executor, posing, palettes, Destination::Memory(layout));
        std::mem::swap(&mut self.selected, &mut self.due);
        Ok(())
    }

    /// Writes what a memory has for the selection, at one moment.
    fn replay<M: Memory>(
        &mut self,
        executor: &Executor,
        posing: &Posing<'_>,
        memory: &PoseMemory,
        moment: Moment,
        out: M,
    ) {
        let (layout, matrices) = (posing.palette.layout(), posing.palette.len());
        let (backend, streaming, in_world) =
            (self.backend, self.streams(layout), posing.world.is_some());
        let mut staging = self.take_staging::<M>(layout);
        self.selected.with_output(out, layout.stride, &mut self.outputs, |output| {
            let shares = self.selected.shares(&executor.threads).split(output).zip(&mut staging);
            jobs::run(&executor.threads, shares, &|((batches, places), staging)| {
                zone!("replay job");
                M::write(places, streaming, staging, |out| {
                    replay_job(
                        backend,
                        ReplayJob { memory, moment, batches, matrices, layout, in_world, out },
                    );
                });
            });
        });
        self.staging = staging;
    }

    fn admit_keys(&mut self, sim: &Simulation) {
        let jobs = self.jobs.iter_mut().map(|job| &mut job.pose);
        self.backend.run(Admission { archive: &sim.archive, cache: &mut self.key_cache, jobs });
    }

    /// The lines that each job stages its palettes in, if the memory needs any.
    fn take_staging<M: Memory>(&mut self, layout: Layout) -> Vec<Vec<Line>> {
        let mut all = std::mem::take(&mut self.staging);
        all.resize_with(self.jobs.len(), Vec::new);
        let lines = MAX_LANES * layout.written.div_ceil(size_of::<Line>());
        all.iter_mut()
            .filter(|own| M::IS_STAGED && own.len() < lines)
            .for_each(|own| own.resize(lines, Line::ZERO));
        all
    }

    /// Whether the output is large enough to bypass the cache.
    fn streams(&self, layout: Layout) -> bool {
        self.selected.len() * layout.written > STREAMING_BYTES
    }
}

// Every kind of memory shares one copy of these kernels.
#[inline(never)]
fn pose_job(backend: Backend, job: PoseJob<'_, '_, '_, '_>) {
    backend.run(job);
}

#[inline(never)]
fn replay_job(backend: Backend, job: ReplayJob<'_, '_, '_>) {
    backend.run(job);
}
