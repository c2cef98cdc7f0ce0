//! A step that is taken on a copy of an instance, to learn what its machines would decide.

use throng_formats::Time;

use super::exit::Exit;
use super::instance_view::InstanceRef;
use super::nodes::ConditionCache;
use super::walk::Stepper;
use crate::batch::BATCH;
use crate::plan::{BatchWriter, Listing, ListingSize, Steps};
use crate::variety::Variety;

impl InstanceRef<'_> {
    /// The exits of every machine that a step of `dt` runs, outer machines first. The instance's time
    /// may be `reversed`, and its crowd's listings are of this `size`.
    pub(crate) fn exits(
        &self,
        dt: Time,
        reversed: bool,
        size: ListingSize,
        variety: &Variety,
    ) -> Vec<Exit> {
        let (lane, mut listing) = (1 << (self.slot % BATCH), Listing::default());
        listing.prepare(self.archive, size);
        let reversed = if reversed { lane } else { 0 };
        let batch = &mut BatchWriter {
            archive: self.archive,
            first_slot: self.first_slot(),
            steps: &Steps { dt: [dt; BATCH], reversed, has_open_events: 0, warped: 0 },
            wanted: 0,
            wants_eventful: false,
            reports_ends: false,
            parents: 0,
            phase_offsets: &[],
            variety,
            listing: &mut listing,
            slides: &mut Vec::new(),
            intervals: &mut Vec::new(),
            notes: &mut Default::default(),
        };
        let (mut words, mut exits) = (Vec::new(), Vec::new());
        let (instance, conditions) =
            (self.copied(&mut words), &mut ConditionCache::new(self.compiled.conditions.len()));
        Stepper { instance, batch, conditions, exits: Some(&mut exits) }.step(lane);
        exits
    }
}
