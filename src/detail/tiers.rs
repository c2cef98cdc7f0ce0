//! Choosing each instance's tier, from its significance and a budget.

use std::time::Duration;

use crate::profile::zone;
use crate::{Crowd, Error, Instance, Result};

/// A time this close to the budget changes nothing, so that noise moves nobody between tiers.
const CLOSE_ENOUGH: f64 = 0.03;
/// The share of each frame's time in the running mean that steers.
const SMOOTHING: f64 = 0.3;

/// How much of a pose an instance gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    /// Nothing: it is not seen.
    #[default]
    Culled,
    /// A [`Record`](crate::Record).
    Far,
    /// A cheaper pose: of fewer joints, staggered or shared.
    Middle,
    /// A full pose.
    Near,
}

/// How many instances are near and how many in the middle. All others that are seen are far.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Budget {
    /// At most so many.
    Counts {
        /// In the near tier.
        near: usize,
        /// In the middle tier.
        middle: usize,
    },
    /// As many as keep the time that is [spent](Tiers::spent) at this. One at least stays near.
    Time {
        /// For all tiers together, in a frame.
        time: Duration,
        /// How many are in the middle for each that is near.
        middle_per_near: u16,
    },
}

/// Sorts a crowd into tiers, the most significant nearest. What each tier then gets is up to the game.
#[derive(Clone, Debug)]
pub struct Tiers {
    /// It can be changed at any time.
    pub budget: Budget,
    /// To take another's place, an instance must be more significant by this share. It starts at 0.1.
    pub hysteresis: f32,
    /// Under a time budget: how many may be near, and the running mean of time spent over budget.
    allowance: f64,
    load: f64,
    tiers: Vec<Tier>,
    /// Far, middle and near.
    lists: [Vec<Instance>; 3],
    /// Of those that are seen: significance and then slot, such that the least goes first.
    ranks: Vec<u64>,
}

impl Tiers {
    /// Nobody has a tier until they are [chosen](Self::choose).
    pub fn new(budget: Budget) -> Self {
        let (tiers, lists, ranks) = Default::default();
        Self { budget, hysteresis: 0.1, allowance: 256.0, load: 1.0, tiers, lists, ranks }
    }

    /// Chooses this frame's tiers. `significance` is for each slot, in any units, such as size on
    /// screen. An instance whose significance is not above zero is culled.
    ///
    /// # Errors
    /// [`Error::BadValue`] unless there is one for each slot.
    pub fn choose(&mut self, crowd: &Crowd, significance: &[f32]) -> Result<()> {
        zone!("choose tiers");
        if significance.len() != crowd.slots() {
            let (given, slots) = (significance.len(), crowd.slots());
            return Err(Error::BadValue(format!(
                "{given} significances, for a crowd of {slots} slots"
            )));
        }
        let (near, middle) = self.counts();
        let Self { tiers, lists, ranks, .. } = self;
        tiers.resize(significance.len(), Tier::Culled);

        let favour = 1.0 + self.hysteresis.max(0.0);
        let rank = |slot: usize, tier: Tier| {
            let significance = significance[slot] * if tiers[slot] >= tier { favour } else { 1.0 };
            u64::from(!significance.to_bits()) << 32 | slot as u64
        };
        let slot_of = |rank: u64| rank as u32 as usize;
        let seen = || crowd.instances().filter(|instance| significance[instance.slot()] > 0.0);
        ranks.clear();
        ranks.reserve(tiers.len());
        ranks.extend(seen().map(|instance| rank(instance.slot(), Tier::Middle)));
        let posed = first(ranks, near.saturating_add(middle));
        posed.iter_mut().for_each(|other| *other = rank(slot_of(*other), Tier::Near));
        let near = first(posed, near).len();

        tiers.fill(Tier::Culled);
        for (index, &rank) in posed.iter().enumerate() {
            tiers[slot_of(rank)] = if index < near { Tier::Near } else { Tier::Middle };
        }
        for list in &mut *lists {
            list.clear();
            list.reserve(tiers.len());
        }
        for instance in seen() {
            let tier = &mut tiers[instance.slot()];
            *tier = Tier::Far.max(*tier);
            lists[*tier as usize - 1].push(instance);
        }
        Ok(())
    }

    /// Says how long the tiers that were last chosen took to pose, for a [`Budget::Time`].
    pub fn spent(&mut self, elapsed: Duration) {
        let Budget::Time { time, middle_per_near } = self.budget else { return };
        // One frame that the system held up must not empty the near tier.
        let load = elapsed.max(Duration::from_nanos(1)).div_duration_f64(time).clamp(0.25, 2.0);
        self.load += (load - self.load) * SMOOTHING;
        if (self.load - 1.0).abs() > CLOSE_ENOUGH {
            let usable = self.allowance.min(self.ranks.len() as f64);
            self.allowance = if self.load > 1.0 && usable > 0.0 {
                // Below one, it goes on to empty the middle tier.
                (usable / self.load).max(1.0 / (1.0 + f64::from(middle_per_near)))
            } else {
                // While few are seen, it keeps what it has learnt and learns no more.
                (usable / self.load).min(self.ranks.len() as f64).max(self.allowance)
            };
            self.load = 1.0;
        }
    }

    /// The instances of a tier, in the order of their slots. Those that are culled are not listed.
    pub fn instances(&self, tier: Tier) -> &[Instance] {
        (tier as usize).checked_sub(1).map_or(&[], |list| &self.lists[list])
    }

    /// The tier of each slot.
    pub fn by_slot(&self) -> &[Tier] {
        &self.tiers
    }

    fn counts(&self) -> (usize, usize) {
        match self.budget {
            Budget::Counts { near, middle } => (near, middle),
            Budget::Time { middle_per_near, .. } => {
                let middle = self.allowance * f64::from(middle_per_near);
                (self.allowance.max(1.0) as usize, middle as usize)
            }
        }
    }
}

/// The least so many, which are moved to the front in no order.
fn first(ranks: &mut [u64], count: usize) -> &mut [u64] {
    if count < ranks.len() { ranks.select_nth_unstable(count).0 } else { ranks }
}
