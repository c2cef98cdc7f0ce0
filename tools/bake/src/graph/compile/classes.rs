//! Sorts an archive's tracks into the classes that all its filters treat alike.

use std::collections::HashMap;

use throng_formats::filters::{Filter, Filters};
use throng_formats::limits::MAX_CLASSES;

/// The most different filters in one archive.
const MAX_FILTERS: usize = 4096;

/// What a filter does to one track: the overlay's weight, and what that takes from the base.
pub(super) type Effect = [f32; 2];

/// Something for every track of an archive, laid out as in [`Filters`].
#[derive(Default)]
pub(super) struct PerTrack<T> {
    pub(super) joints: Vec<T>,
    pub(super) morphs: Vec<T>,
    pub(super) properties: Vec<[T; 4]>,
    pub(super) targets: Vec<T>,
}

impl<T: Copy> PerTrack<T> {
    fn iter(&self) -> impl Iterator<Item = T> {
        [&self.joints, &self.morphs, self.properties.as_flattened(), &self.targets]
            .into_iter()
            .flatten()
            .copied()
    }

    fn map<U>(&self, mut change: impl FnMut(T) -> U) -> PerTrack<U> {
        PerTrack {
            joints: self.joints.iter().copied().map(&mut change).collect(),
            morphs: self.morphs.iter().copied().map(&mut change).collect(),
            properties: self.properties.iter().map(|lanes| lanes.map(&mut change)).collect(),
            targets: self.targets.iter().copied().map(&mut change).collect(),
        }
    }
}

#[derive(Default)]
pub(super) struct Classes {
    /// The class of each track. Empty until there is a filter.
    tracks: PerTrack<u16>,
    /// For each filter, its effect on each class.
    filters: Vec<Vec<Effect>>,
}

impl Classes {
    /// Adds a filter and returns its index. Classes whose tracks it treats differently are split.
    pub(super) fn add(&mut self, filter: &PerTrack<Effect>) -> Result<u16, String> {
        // For each new class: the class that it comes from, and this filter's effect on it.
        let mut split: Vec<(u16, Effect)> = Vec::new();
        let mut numbers = HashMap::new();
        let mut before = self.tracks.iter();
        let tracks = filter.map(|effect| {
            let class = before.next().unwrap_or(0);
            *numbers.entry((class, effect.map(f32::to_bits))).or_insert_with(|| {
                split.push((class, effect));
                (split.len() - 1) as u16
            })
        });
        drop(before);
        if split.len() > MAX_CLASSES {
            return Err(format!(
                "with this, the archive's filters tell more than {MAX_CLASSES} sets of tracks apart"
            ));
        }

        self.tracks = tracks;
        for earlier in &mut self.filters {
            *earlier = split.iter().map(|&(class, _)| earlier[usize::from(class)]).collect();
        }
        let effects: Vec<Effect> = split.into_iter().map(|(_, effect)| effect).collect();
        let index = self.filters.iter().position(|earlier| *earlier == effects);
        if index.is_none() && self.filters.len() == MAX_FILTERS {
            return Err(format!("an archive holds at most {MAX_FILTERS} different filters"));
        }
        Ok(index.unwrap_or_else(|| {
            self.filters.push(effects);
            self.filters.len() - 1
        }) as u16)
    }

    /// How many different filters have been added.
    pub(super) fn filter_count(&self) -> usize {
        self.filters.len()
    }

    pub(super) fn into_filters(self) -> Filters {
        let filters = self.filters.into_iter().map(|effects| {
            let (overlay, base) = effects.into_iter().map(<(f32, f32)>::from).unzip();
            Filter { overlay, base }
        });
        let PerTrack { joints, morphs, properties, targets } = self.tracks;
        Filters { filters: filters.collect(), joints, morphs, properties, targets }
    }
}
