//! Questions about what one instance shows. They change nothing, so any thread can ask at any time.

use std::cell::RefCell;

use crate::batch::BATCH;
use crate::error::Result;
use crate::ids::Instance;
use crate::lod::{ShownClip, shown_weight};
use crate::plan::{Listing, Sample, SampleSource};
use crate::root_motion::{RootPose, at_samples, vary};
use crate::sim::Simulation;

thread_local! {
    /// One for each thread, so that a query takes no lock. It allocates on first use.
    static LISTING: RefCell<Listing> = RefCell::default();
}

/// Lists one instance's samples, and hands `read` the listing and its lane.
fn with_samples<T>(
    sim: &Simulation,
    instance: Instance,
    read: impl FnOnce(&Listing, usize) -> T,
) -> Result<T> {
    let slot = sim.slots.find(instance)?;
    Ok(LISTING.with_borrow_mut(|listing| {
        let lane = slot % BATCH;
        listing.prepare(&sim.archive, sim.drivers.listing_size());
        sim.drivers.list(slot - lane, 1 << lane, listing);
        read(listing, lane)
    }))
}

pub(crate) fn root_pose(sim: &Simulation, instance: Instance) -> Result<RootPose> {
    let mut pose =
        with_samples(sim, instance, |listing, lane| at_samples(&sim.archive, listing, lane))?;
    vary(&mut pose.rotation, &mut pose.translation, &sim.variety, instance.slot());
    Ok(pose)
}

pub(crate) fn shown_clips(sim: &Simulation, instance: Instance) -> Result<Vec<ShownClip>> {
    with_samples(sim, instance, |listing, lane| {
        let graph = sim.drivers.base.graphs().ok().and_then(|all| all.graph_of(instance.slot()));
        let shown =
            listing.of(lane).iter().map(|sample @ Sample { layering, origin, .. }| ShownClip {
                clip: sim.archive.clip_id(sample.clip),
                time: sample.time,
                weight: shown_weight(
                    sample.weight,
                    listing.masks.of(layering.mask).and_then(|mask| {
                        mask.get(..sim.archive.contents().filters.shown_classes())
                    }),
                ),
                additive: layering.adds(),
                node: graph.zip(origin.node()).map(|(graph, node)| graph.node_id(node)),
            });
        shown.collect()
    })
}
