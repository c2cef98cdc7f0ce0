//! Choosing each instance's tier, from its significance and a budget.

use std::time::Duration;

use crate::batch::{BATCH, bits, each};
use crate::crowd::Crowd;
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::jobs::{self, Jobs};
use crate::occupancy::BatchSet;
use crate::profile::zone;
use crate::simd::vectorised;

/// A time this close to the budget changes nothing, so that noise moves nobody between tiers.
const CLOSE_ENOUGH: f64 = 0.03;
/// The share of each frame's time in the running mean that steers.
const SMOOTHING: f64 = 0.3;
/// The next frame's threshold, as a share of the least significance that was posed in this one.
const THRESHOLD_SHARE: f32 = 0.9;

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

/// Sorts a crowd into tiers, the most significant nearest. What each tier then gets is up to the
/// game.
///
/// ```
/// use throng::{Budget, Crowd, Tier, Tiers};
///
/// # let archive = throng::Archive::open("tests/released/1/archive.throng")?;
/// # let graph = archive.graph("ordered")?;
/// let mut crowd = Crowd::new(&graph);
/// crowd.spawn_many(4);
///
/// let mut tiers = Tiers::new(Budget::Counts { near: 1, middle: 1 });
/// tiers.choose(&crowd, &[0.2, 0.9, 0.0, 0.5])?;
/// assert_eq!(tiers.by_slot(), [Tier::Far, Tier::Near, Tier::Culled, Tier::Middle]);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "LOD", alias = "level of detail")]
pub struct Tiers {
    /// How many instances are posed. It can be changed at any time.
    pub budget: Budget,
    /// To take another's place, an instance must be more significant by this share. It starts at 0.1.
    pub hysteresis: f32,
    /// Under a time budget, how many instances may be near.
    allowance: f64,
    /// The running mean of the time spent, as a share of that budget.
    load: f64,
    tiers: Vec<Tier>,
    /// The batches that had instances at the last choice. All other slots are culled.
    occupied: BatchSet,
    /// The instances that are far, middle and near.
    lists: [Vec<Instance>; 3],
    /// Only instances this significant are ranked, unless they turn out to be too few.
    threshold: f32,
    ranks: Vec<Rank>,
    /// One for each job.
    parts: Vec<Part>,
}

/// What one job finds among its slots.
#[derive(Clone, Debug, Default)]
struct Part {
    contenders: Vec<Rank>,
    /// How many are far, middle and near.
    counts: [usize; 3],
}

impl Tiers {
    /// Tiers that are all empty until the first [choice](Self::choose).
    pub fn new(budget: Budget) -> Self {
        let (tiers, occupied, lists, ranks, parts) = Default::default();
        Self {
            budget,
            hysteresis: 0.1,
            allowance: 256.0,
            load: 1.0,
            tiers,
            occupied,
            lists,
            threshold: 0.0,
            ranks,
            parts,
        }
    }

    /// Chooses this frame's tiers. `significance` is for each slot, in any units, such as size on
    /// screen. An instance whose significance is not above zero is culled.
    ///
    /// # Errors
    /// [`Error::BadValue`] unless there is one for each slot.
    pub fn choose(&mut self, crowd: &Crowd, significance: &[f32]) -> Result<()> {
        zone!("choose tiers");
        if significance.len() != crowd.slot_count() {
            let (given, slots) = (significance.len(), crowd.slot_count());
            return Err(Error::BadValue(format!(
                "{given} significances, for a crowd of {slots} slots"
            )));
        }
        let (near, middle) = self.counts();
        let wanted = near.saturating_add(middle);
        let jobs =
            &Jobs::light(crowd.threads(), crowd.slots().occupancy().batches(), significance.len());
        self.tiers.resize(significance.len(), Tier::Culled);
        self.parts.resize_with(self.parts.len().max(jobs.count()), Part::default);
        self.rank_contenders(crowd, jobs, significance);
        if self.ranks.len() < wanted && self.threshold > 0.0 {
            self.threshold = 0.0;
            self.rank_contenders(crowd, jobs, significance);
        }

        let mut ranks = std::mem::take(&mut self.ranks);
        let posed = most_significant(&mut ranks, wanted);
        let least = posed.iter().max().filter(|_| posed.len() == wanted);
        self.threshold = least.map_or(0.0, |least| least.significance() * THRESHOLD_SHARE);
        for rank in &mut *posed {
            *rank = self.rank(significance, rank.slot(), Tier::Near);
        }
        let near = most_significant(posed, near).len();

        self.mark_seen(crowd, jobs, significance);
        for (index, rank) in posed.iter().enumerate() {
            let tier = if index < near { Tier::Near } else { Tier::Middle };
            let counts = &mut self.parts[jobs.owner(rank.slot())].counts;
            counts[0] -= 1;
            counts[tier as usize - 1] += 1;
            self.tiers[rank.slot()] = tier;
        }
        self.ranks = ranks;
        self.make_lists(crowd, jobs);
        Ok(())
    }

    /// Says how long the tiers that were last chosen took to pose, for a [`Budget::Time`].
    pub fn spent(&mut self, elapsed: Duration) {
        let Budget::Time { time, middle_per_near } = self.budget else { return };
        // One frame that the system held up must not empty the near tier.
        let load = elapsed.max(Duration::from_nanos(1)).div_duration_f64(time).clamp(0.25, 2.0);
        self.load += (load - self.load) * SMOOTHING;
        if (self.load - 1.0).abs() > CLOSE_ENOUGH {
            let seen = self.lists.iter().map(Vec::len).sum::<usize>() as f64;
            let usable = self.allowance.min(seen);
            self.allowance = if self.load > 1.0 && usable > 0.0 {
                // An allowance below one goes on to empty the middle tier.
                (usable / self.load).max(1.0 / (1.0 + f64::from(middle_per_near)))
            } else {
                // While few are seen, the allowance is kept and does not grow beyond them.
                (usable / self.load).min(seen).max(self.allowance)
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

    /// Makes every instance that is seen far, and culls all other slots.
    fn mark_seen(&mut self, crowd: &Crowd, jobs: &Jobs, significance: &[f32]) {
        let occupancy = crowd.slots().occupancy();
        for batch in self.occupied.iter_from(0).filter(|&it| !occupancy.batch_set().contains(it)) {
            self.tiers
                .get_mut(occupancy.batch(batch * BATCH))
                .unwrap_or_default()
                .fill(Tier::Culled);
        }
        self.occupied.0.clone_from(&occupancy.batch_set().0);
        let shares = jobs.ranges().zip(jobs.split(&mut self.tiers)).zip(&mut self.parts);
        jobs::run(crowd.threads(), shares, &|((slots, tiers), part)| {
            let mut seen = 0;
            for first in occupancy.batches_in(slots.clone()) {
                let significance = &significance[occupancy.batch(first)];
                let lanes = occupancy.lanes(first) & bits(significance, |&it| it > 0.0);
                let tiers = &mut tiers[first - slots.start..][..significance.len()];
                tiers.fill(Tier::Far);
                let culled = each(!lanes).take_while(|&lane| lane < significance.len());
                culled.for_each(|lane| tiers[lane] = Tier::Culled);
                seen += lanes.count_ones() as usize;
            }
            part.counts = [seen, 0, 0];
        });
    }

    /// A slot's rank as a contender for a `tier`. Hysteresis favours one that has it already.
    fn rank(&self, significance: &[f32], slot: usize, tier: Tier) -> Rank {
        let favour = if self.tiers[slot] >= tier { self.favour() } else { 1.0 };
        Rank::new(significance[slot] * favour, slot)
    }

    fn favour(&self) -> f32 {
        1.0 + self.hysteresis.max(0.0)
    }

    /// Ranks all that are seen and reach the threshold.
    fn rank_contenders(&mut self, crowd: &Crowd, jobs: &Jobs, significance: &[f32]) {
        let (threshold, favour, occupancy) =
            (self.threshold, self.favour(), crowd.slots().occupancy());
        let mut parts = std::mem::take(&mut self.parts);
        for Part { contenders, .. } in &mut parts {
            contenders.clear();
            contenders.reserve(jobs.len.min(significance.len()));
        }
        jobs::run(crowd.threads(), jobs.ranges().zip(&mut parts), &|(slots, part)| {
            for first in occupancy.batches_in(slots) {
                let contenders =
                    bits(&significance[first..], |&it| (it > 0.0) & (it * favour >= threshold));
                for lane in each(contenders & occupancy.lanes(first)) {
                    let rank = self.rank(significance, first + lane, Tier::Middle);
                    part.contenders
                        .extend(Some(rank).filter(|rank| rank.significance() >= threshold));
                }
            }
        });
        self.ranks.clear();
        self.ranks.reserve(significance.len());
        parts.iter().for_each(|part| self.ranks.extend(&part.contenders));
        self.parts = parts;
    }

    fn make_lists(&mut self, crowd: &Crowd, jobs: &Jobs) {
        let (Self { lists, parts, tiers, .. }, slots) = (self, crowd.slots());
        let parts = &parts[..jobs.count()];
        for (index, list) in lists.iter_mut().enumerate() {
            list.reserve(tiers.len().saturating_sub(list.len()));
            // Only what a list has grown by is written here.
            list.resize(parts.iter().map(|part| part.counts[index]).sum(), Instance::from_bits(0));
        }
        let mut unshared = lists.each_mut().map(Vec::as_mut_slice);
        let shares = jobs.ranges().zip(parts).map(move |(range, part)| {
            (
                range,
                [0, 1, 2]
                    .map(|it| unshared[it].split_off_mut(..part.counts[it]).unwrap_or_default()),
            )
        });
        jobs::run(crowd.threads(), shares, &|(range, mut lists)| {
            vectorised(
                #[inline(always)]
                || {
                    for first in slots.occupancy().batches_in(range) {
                        for (list, tier) in
                            lists.iter_mut().zip([Tier::Far, Tier::Middle, Tier::Near])
                        {
                            let lanes = bits(&tiers[first..], |&other| other == tier);
                            let own = list
                                .split_off_mut(..lanes.count_ones() as usize)
                                .unwrap_or_default();
                            slots.write_occupants(first, lanes, own);
                        }
                    }
                },
            );
        });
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

/// A significance and then a slot, such that the most significant is the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank(u64);

impl Rank {
    fn new(significance: f32, slot: usize) -> Self {
        Self(u64::from(!significance.to_bits()) << 32 | slot as u64)
    }

    fn significance(self) -> f32 {
        f32::from_bits(!(self.0 >> 32) as u32)
    }

    fn slot(self) -> usize {
        self.0 as u32 as usize
    }
}

/// Moves the `count` most significant to the front, in no order, and returns them.
fn most_significant(ranks: &mut [Rank], count: usize) -> &mut [Rank] {
    if count < ranks.len() { ranks.select_nth_unstable(count).0 } else { ranks }
}
