//! The settings of a run, which have a name or are in a JSON file, so that a profile can be repeated.

use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use throng_cli::setting::Assignment;

use crate::commands::files;
use crate::commands::machine::{MAX_INSTANCES, MAX_THREADS};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a scenario object")]
pub struct Scenario {
    /// The graph's id. `None` means the archive's only graph.
    pub graph: Option<String>,
    #[serde(deserialize_with = "instances")]
    pub instances: u32,
    pub frames: u32,
    /// The number of threads. `None` means one for each core.
    #[serde(deserialize_with = "threads")]
    pub threads: Option<u16>,
    pub seed: u64,
    #[serde(skip)]
    pub holds: Vec<Assignment>,
    pub no_pose: bool,
    /// Poses the crowd in tiers of detail, instead of in full.
    pub tiers: Option<TierSettings>,
    /// Poses only sockets: one on each joint that has this word in its name.
    pub sockets: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object of tier settings")]
pub struct TierSettings {
    /// The near tier's share of the crowd. Under a budget only its ratio to `middle` counts.
    #[serde(deserialize_with = "share")]
    pub near: f64,
    /// The middle tier's share of the crowd.
    #[serde(deserialize_with = "share")]
    pub middle: f64,
    /// The middle tier is posed on one frame in so many.
    #[serde(deserialize_with = "interval")]
    pub interval: u8,
    /// The time allowed for posing, as a share of what a full pose of everyone takes.
    #[serde(deserialize_with = "budget")]
    pub budget: Option<f64>,
}

impl Default for TierSettings {
    fn default() -> Self {
        Self { near: 0.05, middle: 0.15, interval: 1, budget: None }
    }
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            graph: None,
            instances: 10_000,
            frames: 600,
            threads: None,
            seed: 0,
            holds: Vec::new(),
            no_pose: false,
            tiers: None,
            sockets: None,
        }
    }
}

impl Scenario {
    /// The scenario of that name, or else the one in that file.
    pub fn find(name: &Path) -> Result<Self> {
        let named = Self::named().into_iter().find(|(other, _)| name.as_os_str() == *other);
        named.map_or_else(|| Self::read(name), |(_, scenario)| Ok(scenario))
    }

    /// Whether the run poses tiers or sockets, which are timed against a fully posed crowd.
    pub fn compares(&self) -> bool {
        let is_idle = self.no_pose || self.frames == 0 || self.instances == 0;
        !is_idle && (self.tiers.is_some() || self.sockets.is_some())
    }

    /// The built-in scenarios. A test keeps them equal to the files in `profiles/`, which lie
    /// outside this crate's package and so cannot be included.
    fn named() -> [(&'static str, Self); 8] {
        let one_core = || Self { threads: Some(1), ..Self::default() };
        let tiered = |instances, tiers| Self { instances, tiers: Some(tiers), ..Self::default() };
        let tiers = TierSettings::default();
        [
            ("all-cores", Self { instances: 100_000, frames: 3600, ..Self::default() }),
            ("budget", tiered(10_000, TierSettings { budget: Some(0.5), ..tiers })),
            ("million", tiered(1_000_000, TierSettings { near: 0.005, middle: 0.015, ..tiers })),
            ("one-core", Self { frames: 18_000, ..one_core() }),
            ("server", Self { instances: 100_000, frames: 7200, no_pose: true, ..one_core() }),
            ("shipping", Self { graph: Some("soldier".into()), ..one_core() }),
            ("sockets", Self { sockets: Some("hand".into()), ..Self::default() }),
            ("tiers", tiered(100_000, tiers)),
        ]
    }

    fn read(path: &Path) -> Result<Self> {
        let names = || Self::named().map(|(name, _)| name).join(", ");
        let bytes = fs::read(path)
            .with_context(|| format!("cannot be read, and is not one of {}", names()))?;
        let text = files::decode(&bytes)?;
        // Serde would take a list for the fields in their order.
        ensure!(!text.trim_start().starts_with('['), "expected a scenario object, found a list");
        Ok(serde_json::from_str(&text)?)
    }
}

fn instances<'de, D: Deserializer<'de>>(json: D) -> Result<u32, D::Error> {
    within("instances", 0..=MAX_INSTANCES, u32::deserialize(json)?)
}

fn threads<'de, D: Deserializer<'de>>(json: D) -> Result<Option<u16>, D::Error> {
    Option::deserialize(json)?.map(|count| within("threads", 1..=MAX_THREADS, count)).transpose()
}

fn interval<'de, D: Deserializer<'de>>(json: D) -> Result<u8, D::Error> {
    within("interval", 1..=u8::MAX.into(), u8::deserialize(json)?)
}

fn share<'de, D: Deserializer<'de>>(json: D) -> Result<f64, D::Error> {
    let share = Some(f64::deserialize(json)?).filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| D::Error::custom("a share must be from 0 to 1"))
}

fn budget<'de, D: Deserializer<'de>>(json: D) -> Result<Option<f64>, D::Error> {
    match Option::deserialize(json)? {
        Some(share) if share <= 0.0 || share > 1.0 => {
            Err(D::Error::custom("a budget must be above 0, and at most 1"))
        }
        budget => Ok(budget),
    }
}

/// Checks a count's range during parsing, so that the error has a line number.
fn within<T, E>(field: &str, range: RangeInclusive<i64>, count: T) -> Result<T, E>
where
    T: Copy + Into<i64>,
    E: Error,
{
    if range.contains(&count.into()) {
        return Ok(count);
    }
    Err(E::custom(format!("{field} must be from {} to {}", range.start(), range.end())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_are_the_files_in_profiles() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../profiles");
        let mut files: Vec<_> =
            fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        files.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        files.sort();

        let read = files.iter().map(|path| (path.clone(), Scenario::read(path).unwrap()));
        let named = Scenario::named()
            .map(|(name, scenario)| (folder.join(name).with_extension("json"), scenario));
        assert_eq!(Vec::from_iter(read), named);
    }
}
