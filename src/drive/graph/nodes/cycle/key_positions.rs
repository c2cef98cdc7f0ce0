//! Where along a cycle its clips have event keys, so that the next is found with one search.

use std::collections::BTreeMap;

use throng_formats::Contents;
use throng_formats::graphs::PHASE_UNITS;

use super::strides::{CycleClips, Stride};

/// The keys of all a cycle's clips. With markers, the loop's seam counts as a key too, in each clip that has
/// events, root motion or sub-animations.
pub(super) struct KeyPositions {
    /// Clips with the same number of strides repeat together, and so share a list.
    laps: Vec<Lap>,
}

struct Lap {
    /// The position at which its keys start over.
    length: i64,
    /// In the order that they are passed.
    keys: Vec<KeyPosition>,
}

#[derive(Clone, Copy)]
struct KeyPosition {
    /// The first position at which the key is behind the playhead.
    passed: i64,
    /// A little before this key and all later ones, since times are rounded.
    early: i64,
}

impl KeyPositions {
    pub(super) fn new(inputs: &CycleClips, contents: &Contents) -> Self {
        let mut by_strides = BTreeMap::<_, Vec<_>>::new();
        for (index, input) in inputs.clips.iter().enumerate() {
            let stored = &contents.clips[input.clip as usize];
            let played = stored.events.iter().map(|key| input.played_for(key.at));
            let seam = (inputs.has_markers && stored.needs_interval()).then_some(0);
            let keys = played.chain(seam).filter_map(|time| inputs.stride_at_time(index, time));
            by_strides.entry(input.stride_count).or_default().extend(keys.map(KeyPosition::new));
        }
        let laps = by_strides.into_iter().filter(|(_, keys)| !keys.is_empty());
        let laps = laps.map(|(strides, mut keys)| {
            keys.sort_unstable_by_key(|key| key.passed);
            let mut earliest = i64::MAX;
            for key in keys.iter_mut().rev() {
                earliest = earliest.min(key.early);
                key.early = earliest;
            }
            let length =
                if inputs.has_markers { i64::from(strides) * PHASE_UNITS } else { i64::MAX };
            Lap { length, keys }
        });
        Self { laps: laps.collect() }
    }

    /// A position a little before the next key, or `i64::MAX` if there is none. It does not look into the next
    /// lap, so the caller must also stop at the end of each stride.
    #[inline(always)]
    pub(super) fn next(&self, position: i64) -> i64 {
        let mut next = i64::MAX;
        for Lap { length, keys } in &self.laps {
            let within = if position < *length { position } else { position % length };
            if let Some(key) = keys.get(keys.partition_point(|key| key.passed <= within)) {
                next = next.min(position - within + key.early);
            }
        }
        next
    }
}

impl KeyPosition {
    /// For a key at `time` into the stride with this `number`.
    fn new((number, stride, time): (usize, &Stride, i64)) -> Self {
        let start = number as i64 * PHASE_UNITS;
        let early = (time - 1) as f64 * PHASE_UNITS as f64 / stride.duration;
        Self { passed: start + stride.first_reaching(time), early: start + early as i64 - 1 }
    }
}
