//! A crowd's counters over a whole run, and how they are shown.

use std::io::{self, Write};

use serde_json::{Map, Value, json};
use throng::{Counter, Counters, Stage};
use throng_cli::timing::Timings;

/// The stages that make up a frame. The others are parts of `Advance`.
const OUTERMOST: [Stage; 6] =
    [Stage::Advance, Stage::Pose, Stage::MorphWeights, Stage::Records, Stage::Share, Stage::Flush];

#[derive(Default)]
pub struct StageStats {
    times: [Timings; Stage::ALL.len()],
    totals: [u64; Counter::ALL.len()],
}

impl StageStats {
    pub fn add(&mut self, frame: Counters) {
        for &stage in Stage::ALL {
            self.times[stage as usize].push(frame.time(stage));
        }
        for &count in Counter::ALL {
            let total = &mut self.totals[count as usize];
            *total = frame.count(count) + if count == Counter::CacheBytes { 0 } else { *total };
        }
    }

    /// The sum over the run, or for the bytes of the cache their last value.
    pub fn total(&self, count: Counter) -> u64 {
        self.totals[count as usize]
    }

    /// A JSON field for each stage, with its median time per instance.
    pub fn times_as_json(&self, instances: f64) -> Map<String, Value> {
        let field = |&stage: &Stage| {
            let name = format!("{}_ns", stage.name().replace(' ', "_"));
            (name, json!(self.median(stage) / instances))
        };
        Stage::ALL.iter().map(field).collect()
    }

    pub fn describe_times(&self, instances: f64, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{:<14} {:>10} {:>16}", "median", "ms a frame", "ns an instance")?;
        let mut row = |name: &str, nanoseconds: f64| {
            writeln!(
                out,
                "{name:<14} {:>10.3} {:>16.1}",
                nanoseconds / 1e6,
                nanoseconds / instances
            )
        };
        for &stage in Stage::ALL {
            let indent = if OUTERMOST.contains(&stage) { "" } else { "  " };
            row(&format!("{indent}{}", stage.name()), self.median(stage))?;
        }
        row("total", OUTERMOST.map(|stage| self.median(stage)).iter().sum())
    }

    pub fn median(&self, stage: Stage) -> f64 {
        self.times[stage as usize].median()
    }
}
