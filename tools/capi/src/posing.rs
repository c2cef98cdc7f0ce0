//! Poses and morph weights, written straight into the caller's memory.

use std::ffi::c_void;

use throng::Posing;
use throng::glam::Affine3A;

use crate::crowd::CrowdState;
use crate::handles::Handle;
use crate::memory::{Input, Output};
use crate::{ThrongCrowd, ThrongMatrix, ThrongPalette, ThrongSelection, ThrongStatus};

/// Writes a palette for each of some instances, none of which may be listed twice.
///
/// `world` has a transform for each slot, whatever the selection, to put before that instance's
/// matrices. For model space, give null and zero.
///
/// `out` is never read, so it may be mapped GPU memory. Any alignment works, and 64 is the fastest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_pose(
    crowd: ThrongCrowd,
    palette: ThrongPalette,
    selection: ThrongSelection,
    world: *const ThrongMatrix,
    world_count: usize,
    out: *mut c_void,
    out_size: usize,
) -> ThrongStatus {
    crowd.call(|CrowdState { crowd, selected, world: converted, .. }| {
        // SAFETY: the contract.
        let (selected, bodies, mut out) = unsafe {
            let bodies = Input::new("world", world, world_count)?;
            (
                selected.choose(crowd, selection)?,
                bodies,
                Output::<u8>::new("out", out.cast(), out_size)?,
            )
        };
        let palette = palette.get()?;
        let mut posing = Posing::new(&palette).of(selected.selection());
        if !world.is_null() {
            let slots = || selected.places().map(|(instance, _)| instance.slot());
            let bodies = bodies.require(slots().max().map_or(0, |last| last + 1))?;
            converted.resize(crowd.slot_count(), Affine3A::IDENTITY);
            slots().for_each(|slot| converted[slot] = bodies.get(slot).affine());
            posing = posing.in_world(converted);
        }
        Ok(crowd.pose(posing, out.slice())?)
    })
}

/// Writes the morph weights of some instances, none of which may be listed twice. Each gets the
/// targets of every morph set, in the order that those are listed. `capacity` is in floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_morph_weights(
    crowd: ThrongCrowd,
    selection: ThrongSelection,
    weights: *mut f32,
    capacity: usize,
) -> ThrongStatus {
    crowd.call(|CrowdState { crowd, selected, .. }| {
        // SAFETY: the contract.
        let (selected, mut out) = unsafe {
            (selected.choose(crowd, selection)?, Output::new("weights", weights, capacity)?)
        };
        Ok(crowd.morph_weights(selected.selection(), out.slice())?)
    })
}
