//! The settings of a run, which a JSON file can hold so that a profile can be repeated.

use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::machine::{MAX_INSTANCES, MAX_THREADS};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a scenario object")]
pub struct Scenario {
    /// None means the archive's only one.
    pub graph: Option<String>,
    #[serde(deserialize_with = "instances")]
    pub instances: u32,
    pub frames: u32,
    /// None means one for each core.
    #[serde(deserialize_with = "threads")]
    pub threads: Option<u16>,
    pub seed: u64,
    pub no_pose: bool,
}

impl Default for Scenario {
    fn default() -> Self {
        Self { graph: None, instances: 10_000, frames: 600, threads: None, seed: 0, no_pose: false }
    }
}

impl Scenario {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).context("cannot be read")?;
        // UTF-8, or whatever a byte-order mark says.
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        Ok(serde_json::from_str(&text)?)
    }
}

fn instances<'de, D: Deserializer<'de>>(json: D) -> Result<u32, D::Error> {
    within("instances", 0..=MAX_INSTANCES, u32::deserialize(json)?)
}

fn threads<'de, D: Deserializer<'de>>(json: D) -> Result<Option<u16>, D::Error> {
    Option::deserialize(json)?.map(|count| within("threads", 1..=MAX_THREADS, count)).transpose()
}

/// Checked while parsing, so that the error has a line number.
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
