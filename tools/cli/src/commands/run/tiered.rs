//! Poses a crowd in tiers of detail, by distance from a camera that circles through it.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::Vec2;
use throng::{
    Budget, Crowd, Palette, PoseBuffer, PoseMemory, Posing, Record, Selection, Tier, Tiers,
};

use super::scenario::TierSettings;

/// The mean distance between instances, in metres.
const SPACING: f32 = 1.5;
/// How far the camera moves in a frame, in metres.
const CAMERA_STEP: f32 = 0.1;

pub struct Tiered {
    settings: TierSettings,
    tiers: Tiers,
    /// The palettes and output of the near and middle tiers.
    palettes: [(Palette, PoseBuffer); 2],
    memory: Option<PoseMemory>,
    records: Vec<Record>,
    /// A random position for each slot, so that each tier is spread through the crowd's memory.
    positions: Vec<Vec2>,
    significance: Vec<f32>,
    travelled: f32,
}

impl Tiered {
    /// The most memory that one instance takes, on average, with palettes of this stride.
    pub fn bytes_per_instance(settings: TierSettings, stride: usize) -> usize {
        /// The bytes for an instance's position, significance, rank and entries in lists.
        const CHOOSING: usize = 64;

        // A budget of time may pose any share of the crowd.
        let [near, middle] = settings.budget.map_or([settings.near, settings.middle], |_| [0.5; 2]);
        let remembered = if settings.interval > 1 { 2.0 * middle } else { 0.0 };
        let palettes = 1.25 * (near + middle).min(1.0) + remembered;
        size_of::<Record>() + CHOOSING + (palettes * stride as f64) as usize
    }

    /// The middle tier has the archive's smallest subset of `palette`, if it has any.
    pub fn new(crowd: &Crowd, palette: Palette, settings: TierSettings, seed: u64) -> Result<Self> {
        let (slots, mut rng) = (crowd.slot_count(), fastrand::Rng::with_seed(seed));
        let subset = crowd.archive().subsets().min_by_key(|subset| subset.joints.len());
        let reduced = subset
            .map_or(Ok(palette.clone()), |subset| palette.clone().with_subset(subset.name))?;
        let [near, middle] =
            [settings.near, settings.middle].map(|share| (share * slots as f64).round() as usize);
        let side = side(slots);
        Ok(Self {
            settings,
            tiers: Tiers::new(Budget::Counts { near, middle }),
            palettes: [palette, reduced].map(|palette| (palette.clone(), palette.buffer(0))),
            memory: (settings.interval > 1).then(|| PoseMemory::new(settings.interval)),
            records: vec![Record::default(); slots],
            positions: (0..slots).map(|_| (Vec2::new(rng.f32(), rng.f32()) - 0.5) * side).collect(),
            significance: vec![0.0; slots],
            travelled: 0.0,
        })
    }

    /// Sets and returns the time budget, if the scenario has one. `full_cost` is the time that a
    /// full pose of everyone takes.
    pub fn set_budget(&mut self, full_cost: Duration) -> Option<Duration> {
        let TierSettings { near, middle, budget, .. } = self.settings;
        let time = full_cost.mul_f64(budget?);
        self.tiers.budget = Budget::Time { time, middle_per_near: (middle / near).round() as u16 };
        Some(time)
    }

    /// Chooses tiers and poses them. Returns the time taken, without the camera's part, which is
    /// the game's cost.
    pub fn pose(&mut self, crowd: &mut Crowd) -> Result<Duration> {
        self.travelled += CAMERA_STEP;
        let radius = side(self.positions.len()) / 4.0;
        let camera = Vec2::from_angle(self.travelled / radius) * radius;
        for (significance, position) in self.significance.iter_mut().zip(&self.positions) {
            *significance = 1.0 / (1.0 + position.distance(camera));
        }

        let start = Instant::now();
        let Self { tiers, palettes, memory, records, significance, .. } = self;
        tiers.choose(crowd, significance)?;
        let memories = [None, memory.as_mut()];
        for (((palette, out), tier), memory) in
            palettes.iter_mut().zip([Tier::Near, Tier::Middle]).zip(memories)
        {
            let list = tiers.instances(tier);
            if size_of_val(&**out) < list.len() * palette.stride() {
                *out = palette.try_buffer(list.len() + list.len() / 4)?;
            }
            let posing = Posing::new(palette).of(Selection::Compacted(list));
            match memory {
                Some(memory) => crowd.pose(posing.staggered(memory), out)?,
                None => crowd.pose(posing, out)?,
            }
        }
        crowd.records(Selection::Compacted(tiers.instances(Tier::Far)), records)?;
        let spent = start.elapsed();
        tiers.spent(spent);
        Ok(spent)
    }

    /// How many are near, in the middle and far.
    pub fn counts(&self) -> [usize; 3] {
        [Tier::Near, Tier::Middle, Tier::Far].map(|tier| self.tiers.instances(tier).len())
    }
}

/// The side of the square that a crowd of this size stands in.
fn side(instances: usize) -> f32 {
    SPACING * (instances as f32).sqrt()
}
