//! The passes that sum up each instance's samples, for those that are shown without a pose of
//! their own.

use bytemuck::Pod;

use super::View;
use super::pass::{Pass, no_extras};
use crate::archive::Archive;
use crate::batch::{each, has};
use crate::error::{Error, Result};
use crate::gpu::{SampleWriter, Samples};
use crate::ids::Instance;
use crate::lod::{OverlayMasks, Record, Sharing, Signature};
use crate::plan::Listing;
use crate::pose::JobInput;
use crate::selection::Selection;
use crate::sim::{Executor, Simulation};
use crate::simd::{Places, vectorised};

impl View {
    pub(crate) fn records(
        &mut self,
        sim: &Simulation,
        executor: &Executor,
        selection: Selection<'_>,
        out: &mut [Record],
    ) -> Result<()> {
        check_clips(&sim.archive)?;
        self.selected.select(selection, &sim.slots, &executor.threads)?;
        let masks = OverlayMasks::of(&sim.archive.contents().filters);
        self.summarise(sim, executor, out, false, |listing, lane, _, _| {
            Record::new(listing, lane, &sim.archive, &masks)
        })
    }

    pub(crate) fn samples(
        &mut self,
        sim: &Simulation,
        executor: &Executor,
        selection: Selection<'_>,
        samples: &mut Samples,
    ) -> Result<()> {
        check_clips(&sim.archive)?;
        self.selected.select(selection, &sim.slots, &executor.threads)?;
        // Jobs may not allocate, so if any runs out of room they all go again with more.
        loop {
            samples.begin(
                &sim.archive,
                self.selected.places(),
                self.selected.shares(&executor.threads).lens(),
            )?;
            let (entries, writers) = samples.writers(&sim.archive);
            let out = bytemuck::cast_slice_mut::<_, u8>(entries);
            let pass = Pass { out, stride: size_of::<u32>(), is_inertialized: false, hook: None };
            self.run_pass(sim, executor, pass, writers, |input, _, entries, writer| {
                write_samples(input, entries, writer)
            });
            if samples.finish() {
                return Ok(());
            }
        }
    }

    pub(crate) fn share(
        &mut self,
        sim: &Simulation,
        executor: &Executor,
        instances: &[Instance],
        sharing: &mut Sharing,
    ) -> Result<()> {
        let quantisation = sharing.quantisation();
        self.selected.select(Selection::Compacted(instances), &sim.slots, &executor.threads)?;
        // An instance that borrows a pose is on show too, and may have to carry on from it.
        self.summarise(
            sim,
            executor,
            sharing.signatures(instances.len()),
            true,
            |listing, lane, slot, is_unique| match is_unique {
                true => Signature::unique(slot),
                false => Signature::of(listing, lane, quantisation).with_body(&sim.variety, slot),
            },
        )?;
        sharing.group(instances);
        Ok(())
    }

    /// Writes what `summary` makes of each selected instance's lane and slot. It is also told whether
    /// the instance has IK, overrides or an inertialization offset.
    fn summarise<T: Pod>(
        &mut self,
        sim: &Simulation,
        executor: &Executor,
        out: &mut [T],
        is_inertialized: bool,
        summary: impl Fn(&Listing, usize, usize, bool) -> T + Sync,
    ) -> Result<()> {
        let stride = size_of::<T>();
        self.selected.check_room(size_of_val(out), stride, stride)?;
        let pass = Pass {
            out: bytemuck::cast_slice_mut::<_, u8>(out),
            stride,
            is_inertialized,
            hook: None,
        };
        self.run_pass(sim, executor, pass, no_extras(), |mut input, _, mut out, ()| {
            for (index, batch) in input.batches.iter().enumerate() {
                input.list(index, batch.lanes);
                let unique = input.adjusted(batch) | input.settling(batch);
                let by_count = input.listing.by_count(batch.lanes);
                vectorised(
                    #[inline(always)]
                    || {
                        // In this order, the processor can predict a summary's branches.
                        for alike in by_count {
                            for lane in each(alike) {
                                let summary = summary(
                                    input.listing,
                                    lane,
                                    batch.first_slot + lane,
                                    has(unique, lane),
                                );
                                out.place(batch.place(lane), size_of::<T>())
                                    .copy_from_slice(bytemuck::bytes_of(&summary));
                            }
                        }
                    },
                );
            }
        });
        Ok(())
    }
}

/// Records and samples have 16 bits for a clip.
fn check_clips(archive: &Archive) -> Result<()> {
    match archive.clips().len() {
        clips if clips > 1 << 16 => {
            Err(Error::BadValue(format!("a shader cannot tell {clips} clips apart")))
        }
        _ => Ok(()),
    }
}

fn write_samples(
    mut input: JobInput<'_, '_>,
    mut entries: Places<'_, &mut [u8]>,
    mut writer: SampleWriter<'_>,
) {
    for (index, batch) in input.batches.iter().enumerate() {
        input.list(index, batch.lanes);
        let varied = input.variety.map_or(0, |all| all.changed_bodies(batch.first_slot));
        vectorised(
            #[inline(always)]
            || {
                for alike in input.listing.by_count(batch.lanes) {
                    for lane in each(alike) {
                        let variety = input.variety.filter(|_| has(varied, lane));
                        let entry =
                            writer.write(input.listing, lane, batch.first_slot + lane, variety);
                        entries
                            .place(batch.place(lane), size_of::<u32>())
                            .copy_from_slice(&entry.to_ne_bytes());
                    }
                }
            },
        );
    }
    writer.finish();
}
