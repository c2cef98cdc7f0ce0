//! What the nodes above have given a node: for the instances of a batch, and for one of them.

use throng_formats::Time;

use super::instance_view::InstanceMut;
use super::memory::Address;
use crate::archive::Track;
use crate::batch::{BATCH, PerLane, has, map};
use crate::plan::{Contribution, Layering, Mask, Muted, Origin};
use crate::time::LEAST_WEIGHT;

/// A node, and what each of the instances that are there brings to it.
#[derive(Clone, Copy)]
pub(crate) struct Tasks<'a> {
    pub(super) at: Address,
    pub(super) lanes: u64,
    /// The weights, without any fade that is [at an end](Self::faded).
    pub(super) weights: &'a PerLane<f32>,
    pub(super) masks: &'a PerLane<Mask>,
    /// The [`Layering::additive`] of every lane.
    pub(super) additive: u16,
    /// Which visit of the nearest machine above this is.
    pub(super) visit: u16,
    pub(super) dt: &'a PerLane<Time>,
    /// The lanes whose time runs backwards, even if this step takes none.
    pub(super) reversed: u64,
    /// The lanes whose playheads have just jumped.
    pub(super) sought: u64,
    /// The lanes to which a fade gives no weight. The keys that it starts or ends on must still fire.
    pub(super) faded: u64,
    /// What fades above keep each lane from firing, if they do in any.
    pub(super) mutings: Option<&'a PerLane<Muting>>,
}

/// The events that a state in a fade does not fire.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Muting {
    Nothing,
    /// The calls that this state, the heaviest of a fade that keeps in step, makes too.
    CallsOf(u16),
    Everything,
}

/// One lane of some [`Tasks`].
#[derive(Clone, Copy)]
pub(crate) struct Task {
    pub(super) at: Address,
    pub(super) dt: Time,
    pub(super) part: Contribution,
    pub(super) reversed: bool,
    pub(super) sought: bool,
    faded: bool,
    pub(super) muting: Muting,
}

impl<'a> Tasks<'a> {
    /// The whole pose and no time, for some `lanes` at the root.
    #[inline(always)]
    pub(super) fn new(root: Address, lanes: u64) -> Self {
        Self {
            at: root,
            lanes,
            weights: &[1.0; BATCH],
            masks: &[Mask::NONE; BATCH],
            additive: 0,
            visit: 0,
            dt: &[Time::ZERO; BATCH],
            reversed: 0,
            sought: 0,
            faded: 0,
            mutings: None,
        }
    }

    /// The same tasks, for an input.
    #[inline(always)]
    pub(super) fn to(&self, at: Address) -> Self {
        Self { at, ..*self }
    }

    #[inline(always)]
    pub(super) fn among(&self, lanes: u64) -> Self {
        Self { lanes: self.lanes & lanes, ..*self }
    }

    /// Each lane's weight times a factor of its own.
    #[inline(always)]
    pub(super) fn weights_times(&self, factor: impl Fn(usize) -> f32) -> PerLane<f32> {
        let weights = self.weights;
        map(self.lanes, move |lane| Contribution::plain(weights[lane]).times(factor(lane)).weight)
    }

    #[inline(always)]
    pub(super) fn part(&self, lane: usize) -> Contribution {
        Contribution {
            weight: self.weights[lane],
            layering: Layering { mask: self.masks[lane], additive: self.additive },
            origin: Origin::new(self.at.node, self.visit),
        }
    }

    #[inline(always)]
    pub(super) fn of(&self, lane: usize) -> Task {
        Task {
            at: self.at,
            dt: self.dt[lane],
            part: self.part(lane),
            reversed: has(self.reversed, lane),
            sought: has(self.sought, lane),
            faded: has(self.faded, lane),
            muting: self.mutings.map_or(Muting::Nothing, |mutings| mutings[lane]),
        }
    }
}

impl Task {
    /// The events of a track that the fades above do not let it fire.
    #[inline(always)]
    pub(super) fn muted(&self, instance: &InstanceMut<'_>, track: Track) -> Muted {
        match self.muting {
            Muting::Nothing => Muted::NONE,
            Muting::Everything => Muted::ALL,
            Muting::CallsOf(state) => {
                let calls = &instance.compiled.calls[usize::from(state)];
                let events = Muted::each(instance.archive.events(track));
                let common = events.filter(|(_, key)| calls.binary_search(&key.identity()).is_ok());
                common.fold(Muted::NONE, |all, (event, _)| all.with(event))
            }
        }
    }

    /// What a clip that has a `share` of a leaf gives the pose, and its weight for events.
    #[inline(always)]
    pub(super) fn share(&self, share: f32) -> (Contribution, f32) {
        let part = self.part.scaled(share);
        if self.faded {
            (Contribution { weight: 0.0, ..part }, part.weight.abs().min(LEAST_WEIGHT))
        } else {
            (part, part.weight.abs())
        }
    }
}
