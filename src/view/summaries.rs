//! The passes that sum up each instance's samples, for those that are shown without a pose of
//! their own.

use bytemuck::Pod;
use throng_formats::Contents;

use super::View;
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::jobs::each;
use crate::lod::{Record, Sharing, Signature};
use crate::plan::Listing;
use crate::selection::Selection;
use crate::sim::{Executor, Simulation};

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
        self.selected.select(selection, &sim.slots)?;
        self.summarise(sim, executor, out, |listing, lane, _| {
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
        self.selected.select(Selection::Compacted(instances), &sim.slots)?;
        self.summarise(
            sim,
            executor,
            sharing.signatures(instances.len()),
            |listing, lane, apart| {
                apart.map_or_else(|| Signature::of(listing, lane, quantisation), Signature::unique)
            },
        )?;
        sharing.group(instances);
        Ok(())
    }

    /// Writes what `summary` makes of each selected instance's lane. It is also given the slot of
    /// one that shows more than its samples say.
    fn summarise<T: Pod>(
        &mut self,
        sim: &Simulation,
        executor: &Executor,
        out: &mut [T],
        summary: impl Fn(&Listing, usize, Option<usize>) -> T + Sync,
    ) -> Result<()> {
        self.selected.check_room(size_of_val(out), size_of::<T>(), size_of::<T>())?;
        self.run_pass(
            sim,
            executor,
            bytemuck::cast_slice_mut(out),
            size_of::<T>(),
            |mut input, _, mut out| {
                for (index, batch) in input.batches.iter().enumerate() {
                    input.list(index, batch.lanes);
                    let adjusted = input.adjusted(batch);
                    // In this order, the processor can predict a summary's branches.
                    for lane in input.listing.by_count(batch.lanes).into_iter().flat_map(each) {
                        let slot = batch.first_slot + lane;
                        let is_apart =
                            adjusted >> lane & 1 != 0 || input.memories.is_settling(slot);
                        let summary = summary(input.listing, lane, is_apart.then_some(slot));
                        out.place(batch.place(lane), size_of::<T>())
                            .copy_from_slice(bytemuck::bytes_of(&summary));
                    }
                }
            },
        );
        Ok(())
    }
}
