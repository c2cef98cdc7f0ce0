//! What a run did and how long it took, for scripts and for people.

use std::hash::Hasher;
use std::io::Write;

use anyhow::Result;
use serde_json::{Value, json};
use throng::{Counter, Crowd, Event, EventKind, NodeId, Stage};

use super::posing::Comparison;
use super::stages::StageStats;

/// The totals of a run, gathered frame by frame.
#[derive(Default)]
pub struct Report {
    pub stages: StageStats,
    /// The number of events with each name, by the name's index.
    pub events: Vec<u64>,
    /// The root motion of all instances together, in metres.
    pub distance: f64,
    /// A hash of all states, events and root motion, for comparing runs.
    pub hash: fnv::FnvHasher,
    pub frames: u32,
    pub threads: usize,
    pub posed: bool,
    pub comparison: Option<Comparison>,
}

impl Report {
    pub fn record(
        &mut self,
        crowd: &Crowd,
        machines: &[NodeId],
        events: impl Iterator<Item = Event>,
    ) -> Result<()> {
        for (instance, motion) in crowd.instances().zip(crowd.root_motion()) {
            for &machine in machines {
                self.hash.write_u32(crowd.state_in(instance, machine)?.index() as u32);
            }
            self.hash.write_u64(crowd.phase(instance)?.to_bits());
            if *motion != throng::RootMotion::NONE {
                let parts = [
                    motion.translation.extend(0.0),
                    motion.rotation.into(),
                    motion.scale.extend(0.0),
                ];
                parts
                    .iter()
                    .flat_map(glam::Vec4::to_array)
                    .for_each(|part| self.hash.write_u32(part.to_bits()));
                self.distance += motion.translation.as_dvec3().length();
            }
        }
        for event in events {
            self.events[event.name.index()] += 1;
            let gain =
                if let EventKind::AudioStart { gain, .. } = event.kind { gain } else { -1.0 };
            for word in [
                event.instance.slot() as u32,
                event.name.index() as u32,
                event.weight.to_bits(),
                gain.to_bits(),
            ] {
                self.hash.write_u32(word);
            }
        }
        Ok(())
    }
}

const POSE_COUNTERS: [Counter; 4] =
    [Counter::Samples, Counter::CacheHits, Counter::CacheBytes, Counter::BytesWritten];

pub fn as_json(report: &Report, crowd: &Crowd) -> Value {
    let instances = crowd.len().max(1) as f64;
    let mut details = report.stages.times_as_json(instances);
    for count in POSE_COUNTERS {
        details.insert(count.name().replace(' ', "_"), report.stages.total(count).into());
    }
    details.extend(report.comparison.iter().flat_map(|it| it.as_json(crowd.len())));
    json!({
        "backend": crowd.backend().to_string(),
        "threads": report.threads,
        "instances": crowd.len(),
        "frames": report.frames,
        "posed": report.posed,
        "joints": crowd.archive().joints().len(),
        "events": report.events.iter().sum::<u64>(),
        "transitions": report.stages.total(Counter::Transitions),
        "distance": report.distance,
        "hash": format!("{:016x}", report.hash.finish()),
        "advance_ns": report.stages.median(Stage::Advance) / instances,
        "pose_ns": report.stages.median(Stage::Pose) / instances,
        "state_bytes": crowd.bytes_per_instance(),
        "details": details,
    })
}

pub fn describe(report: &Report, crowd: &Crowd, out: &mut impl Write) -> Result<()> {
    let (archive, instances) = (crowd.archive(), crowd.len().max(1) as f64);
    let (joints, seconds) = (archive.joints().len(), f64::from(report.frames) / 60.0);
    writeln!(
        out,
        "{} instances of {joints} joints, for {} frames ({seconds:.1} s of game time)",
        crowd.len(),
        report.frames
    )?;
    writeln!(
        out,
        "backend {}, threads {}, {} bytes of state each\n",
        crowd.backend(),
        report.threads,
        crowd.bytes_per_instance()
    )?;

    report.stages.describe_times(instances, out)?;
    report.comparison.iter().try_for_each(|it| it.describe(crowd.len(), out))?;

    writeln!(out)?;
    for count in POSE_COUNTERS.into_iter().chain([Counter::Transitions]) {
        writeln!(out, "{}: {}", count.name(), report.stages.total(count))?;
    }
    writeln!(out, "events: {}", report.events.iter().sum::<u64>())?;
    for (name, count) in archive.names().zip(&report.events).filter(|&(_, &count)| count > 0) {
        writeln!(out, "  {name}: {count}")?;
    }
    writeln!(
        out,
        "distance travelled: {:.0} m, or {:.2} m each",
        report.distance,
        report.distance / instances
    )?;
    writeln!(out, "hash: {:016x}", report.hash.finish())?;
    Ok(())
}
