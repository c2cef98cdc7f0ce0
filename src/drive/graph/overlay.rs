//! Sharing out tasks between an overlay and the base beneath it, for mixes and one-shots.

use super::tasks::Tasks;
use super::walk::Walk;
use crate::batch::{PerLane, each, filter, has};
use crate::plan::{Contribution, Layering, Mask};

/// How an overlay lies on its base.
#[derive(Clone, Copy)]
pub(crate) struct Overlay {
    pub(super) filter: Option<u16>,
    /// Whether an input that has no weight plays on.
    pub(super) sync: bool,
}

impl Overlay {
    /// Enters the base with what the overlay leaves. Its weight is zero outside the `covered` lanes.
    #[inline(always)]
    pub(super) fn enter_base<'a, W: Walk<'a>>(
        self,
        walk: &mut W,
        base: &Tasks<'_>,
        weights: &PerLane<f32>,
        covered: u64,
    ) {
        if covered == 0 {
            return walk.enter(base);
        }
        let keeps_time = self.sync && W::STEPS;
        let Some(stored) = walk.instance().archive.stored_filter(self.filter) else {
            let hidden = if keeps_time { 0 } else { filter(covered, |lane| weights[lane] == 1.0) };
            let base = base.among(!hidden);
            return walk
                .enter(&Tasks { weights: &base.weights_times(|it| 1.0 - weights[it]), ..base });
        };
        let (masks, hidden) = new_masks(
            base,
            covered,
            |lane| weights[lane],
            |part, weight| part.beneath(weight, Some(stored), walk.masks()),
        );
        let base = Tasks { masks: &masks, ..*base };
        if keeps_time && hidden != 0 {
            let weights = base.weights_times(|lane| (!has(hidden, lane)).into());
            walk.enter(&Tasks { weights: &weights, ..base });
        } else {
            walk.enter(&base.among(!hidden));
        }
    }

    /// Enters the overlay, whose tasks have its weight already. It adds if it has an `additive` number.
    #[inline(always)]
    pub(super) fn enter_overlay<'a>(
        self,
        walk: &mut impl Walk<'a>,
        overlay: &Tasks<'_>,
        additive: Option<u16>,
    ) {
        let overlay = Tasks { additive: additive.unwrap_or(overlay.additive), ..*overlay };
        if self.filter.is_none() || overlay.lanes == 0 {
            return walk.enter(&overlay);
        }
        let (masks, _) = new_masks(
            &overlay,
            overlay.lanes,
            |_| 1.0,
            |part, _| Some(part.overlaid(self.filter, None, walk.masks())),
        );
        walk.enter(&Tasks { masks: &masks, ..overlay });
    }
}

/// The masks that `change` makes of those of some `lanes`, given each one's `weight`, and the lanes
/// that it leaves nothing of. Neighbours that are alike share their new mask.
#[inline(always)]
fn new_masks(
    tasks: &Tasks<'_>,
    lanes: u64,
    weight: impl Fn(usize) -> f32,
    mut change: impl FnMut(Contribution, f32) -> Option<Contribution>,
) -> (PerLane<Mask>, u64) {
    let (mut masks, mut hidden) = (*tasks.masks, 0);
    let (mut last, mut new) = ((Mask::NONE, f32::NAN), None);
    for lane in each(lanes) {
        let (mask, weight) = (masks[lane], weight(lane));
        if last != (mask, weight) {
            let layering = Layering { mask, additive: 0 };
            let changed = change(Contribution { layering, ..Contribution::FULL }, weight);
            (last, new) = ((mask, weight), changed.map(|part| part.layering.mask));
        }
        masks[lane] = new.unwrap_or(mask);
        hidden |= u64::from(new.is_none()) << lane;
    }
    (masks, hidden)
}
