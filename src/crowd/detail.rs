//! What instances are playing, for those that are shown without a pose of their own.

use bytemuck::Pod;

use super::Crowd;
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::jobs::each;
use crate::lod::{Record, Sharing, ShownClip, Signature, shown_weight};
use crate::plan::{SampleSource, SampleView};
use crate::profile::stage;
use crate::selection::Selection;

impl Crowd {
    /// Writes a [`Record`] for each of some instances, from which a shader can pose them. `out` is
    /// never read.
    ///
    /// # Errors
    /// As [`pose`](Self::pose), and [`Error::BadValue`] if the archive has over 65,536 clips.
    pub fn records(&mut self, selection: Selection<'_>, out: &mut [Record]) -> Result<()> {
        let (timer, archive) = (self.profiler.start(stage!(Records)), self.archive.clone());
        if archive.clips().len() > Record::MAX_CLIPS {
            let cause = format!("a record cannot tell {} clips apart", archive.clips().len());
            return Err(Error::BadValue(cause));
        }
        let classes = &archive.contents().filters.joints;
        self.summarise(selection, out, |samples, lane, _| Record::new(samples, lane, classes))?;
        self.profiler.stop(timer);
        Ok(())
    }

    /// Finds which of some instances are so alike that one pose will do for them all.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::BadValue`] for one that is listed twice.
    pub fn share(&mut self, instances: &[Instance], sharing: &mut Sharing) -> Result<()> {
        let (timer, quantisation) = (self.profiler.start(stage!(Share)), sharing.quantisation());
        self.summarise(
            Selection::Compacted(instances),
            sharing.signatures(instances.len()),
            |samples, lane, apart| {
                apart.map_or_else(|| Signature::of(samples, lane, quantisation), Signature::unique)
            },
        )?;
        sharing.group(instances);
        self.profiler.stop(timer);
        Ok(())
    }

    /// The clips that make up an instance's pose, for tools and debugging.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn shown_clips(&mut self, instance: Instance) -> Result<Vec<ShownClip>> {
        let archive = self.archive.clone();
        let (source, lane) = self.samples_of(instance)?;
        let samples = source.samples();
        let shown = samples.layered(lane).map(|(sample, layering)| ShownClip {
            clip: archive.clip_id(sample.clip),
            time: sample.time,
            weight: shown_weight(sample.weight, samples.masks.of(layering.mask)),
            additive: layering.adds(),
        });
        Ok(shown.collect())
    }

    /// Writes what `summary` makes of each instance's samples. It is also given the slot of one
    /// that shows more than its samples say.
    fn summarise<T: Pod>(
        &mut self,
        selection: Selection<'_>,
        out: &mut [T],
        summary: impl Fn(&SampleView<'_>, usize, Option<usize>) -> T + Sync,
    ) -> Result<()> {
        self.call_roll(selection)?;
        self.showing.roll.check_room(size_of_val(out), size_of::<T>(), size_of::<T>())?;
        self.show((bytemuck::cast_slice_mut(out), size_of::<T>()), |mut input, _, mut out| {
            for (index, batch) in input.batches.iter().enumerate() {
                input.turn_to(index, batch.lanes);
                let (samples, adjusted) = (input.source.samples(), input.adjusted(batch));
                // In this order, the processor can predict a summary's branches.
                for lane in samples.by_count(batch.lanes).into_iter().flat_map(each) {
                    let slot = batch.first_slot + lane;
                    let is_apart = adjusted >> lane & 1 != 0 || input.memories.is_settling(slot);
                    let summary = summary(&samples, lane, is_apart.then_some(slot));
                    out.place(batch.place(lane), size_of::<T>())
                        .copy_from_slice(bytemuck::bytes_of(&summary));
                }
            }
        });
        Ok(())
    }
}
