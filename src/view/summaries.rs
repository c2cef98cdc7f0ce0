//! The passes that sum up each instance's samples, for those that are shown without a pose of
//! their own.

use bytemuck::Pod;
use throng_formats::Contents;

use super::View;
use super::pass::Pass;
use crate::batch::{each, has};
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::lod::{Record, Sharing, Signature};
use crate::plan::Listing;
use crate::selection::Selection;
use crate::sim::{Executor, Simulation};
use crate::simd::vectorised;

impl View {
    pub(crate) fn records(
        &mut self,
        sim: &Simulation,
        executor: &Executor,
        selection: Selection<'_>,
        out: &mut [Record],
    ) -> Result<()> {
        let Contents { clips, filters, .. } = sim.archive.contents();
        if clips.len() > Record::MAX_CLIPS {
            return Err(Error::BadValue(format!(
                "a record cannot tell {} clips apart",
                clips.len()
            )));
        }
        self.selected.select(selection, &sim.slots, &executor.threads)?;
        self.summarise(sim, executor, out, false, |listing, lane, _, _| {
            Record::new(listing, lane, &filters.joints)
        })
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
        let pass = Pass { out: bytemuck::cast_slice_mut(out), stride, is_inertialized, hook: None };
        self.run_pass(sim, executor, pass, |mut input, _, mut out| {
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
