//! How a run poses its crowd: in full, or in tiers or sockets that are timed against a full pose.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use glam::Mat4;
use serde_json::{Map, Value, json};
use throng::{Archive, Crowd, Graph, Matrix3x4, Palette, PoseBuffer, Selection, Time};
use throng_cli::random_input::RandomInput;
use throng_cli::timing::Timings;

use super::scenario::Scenario;
use super::tiered::Tiered;

const BASELINE_INSTANCES: usize = 10_000;
/// The crowd and its baseline take turns: often enough to meet the same noise, and seldom
/// enough not to push each other out of the cache.
const FRAMES_PER_TURN: u32 = 20;

fn full_palette(archive: &Archive) -> Palette {
    Palette::skin(archive, 0).unwrap_or_else(|_| Palette::model_space(archive))
}

/// The memory that posing one instance takes.
pub fn bytes_per_instance(scenario: &Scenario, archive: &Archive) -> usize {
    if scenario.compares() {
        let stride = full_palette(archive).stride();
        let tiered = scenario.tiers.map_or(0, |tiers| Tiered::bytes_per_instance(tiers, stride));
        tiered + scenario.sockets.as_ref().map_or(0, |_| size_of::<Matrix3x4>())
    } else if scenario.no_pose {
        0
    } else {
        FullPose::bytes_per_instance(archive)
    }
}

/// Every instance's palette and morph weights.
pub struct FullPose {
    palette: Palette,
    matrices: PoseBuffer,
    weights: Vec<f32>,
}

impl FullPose {
    fn bytes_per_instance(archive: &Archive) -> usize {
        full_palette(archive).stride() + archive.morph_target_count() * size_of::<f32>()
    }

    pub fn new(crowd: &Crowd) -> Result<Self> {
        let (palette, slots) = (full_palette(crowd.archive()), crowd.slot_count());
        let weights = vec![0.0; slots * crowd.archive().morph_target_count()];
        Ok(Self { matrices: palette.try_buffer(slots)?, palette, weights })
    }

    pub fn pose(&mut self, crowd: &mut Crowd) -> Result<()> {
        crowd.pose(&self.palette, &mut self.matrices)?;
        Ok(crowd.morph_weights(Selection::All, &mut self.weights)?)
    }
}

/// Tiers or sockets, beside a crowd of the same graph and age that is fully posed.
pub struct Comparison {
    tiered: Option<Tiered>,
    sockets: Vec<Socket>,
    socket_matrices: Vec<Matrix3x4>,
    baseline: Baseline,
    frames: u32,
    frame_times: Timings,
    budget: Option<Duration>,
    /// For each frame, the time spent as a share of the budget.
    budget_used: Vec<f64>,
}

struct Socket {
    joint: String,
    palette: Palette,
    times: Timings,
}

/// The fully posed crowd that tiers and sockets are timed against.
struct Baseline {
    crowd: Crowd,
    input: RandomInput,
    full: FullPose,
    frame_times: Timings,
    poses: Timings,
}

impl Baseline {
    /// Runs some frames. Returns the median time to pose one instance, in nanoseconds.
    fn take_turn(&mut self, frames: u32) -> Result<f64> {
        let mut turn = Timings::default();
        for _ in 0..frames {
            self.input.drive(&mut self.crowd)?;
            let start = Instant::now();
            self.crowd.advance(Time::TICK)?;
            let advancing = start.elapsed();
            self.crowd.pose(&self.full.palette, &mut self.full.matrices)?;
            let whole = start.elapsed();
            self.frame_times.push(whole);
            self.poses.push(whole - advancing);
            turn.push(whole - advancing);
            self.crowd.flush_events(|_, _| {});
        }
        Ok(turn.median() / BASELINE_INSTANCES as f64)
    }
}

impl Comparison {
    /// The memory of the fully posed crowd, given an `empty` one like it.
    pub fn bytes(scenario: &Scenario, empty: &Crowd) -> usize {
        let instances = if scenario.compares() { BASELINE_INSTANCES } else { 0 };
        empty.bytes_to_spawn(instances) + instances * FullPose::bytes_per_instance(empty.archive())
    }

    /// `None` if the scenario has neither tiers nor sockets, or poses nothing.
    pub fn new(scenario: &Scenario, graph: &Graph, crowd: &Crowd) -> Result<Option<Self>> {
        if !scenario.compares() {
            return Ok(None);
        }
        let (archive, mut sockets) = (graph.archive(), Vec::new());
        if let Some(word) = &scenario.sockets {
            for (index, joint) in archive.joints().enumerate() {
                if joint.name.to_lowercase().contains(&word.to_lowercase()) {
                    let palette = Palette::socket(archive, index, Mat4::IDENTITY)?;
                    let joint = joint.name.to_owned();
                    sockets.push(Socket { joint, palette, times: Timings::default() });
                }
            }
            ensure!(!sockets.is_empty(), "no joint has {word:?} in its name, to be a socket");
        }
        let tiered = scenario
            .tiers
            .map(|settings| Tiered::new(crowd, full_palette(archive), settings, scenario.seed));

        let mut other = Crowd::new(graph);
        other.set_backend(crowd.backend())?;
        other.set_counting(true);
        other.try_spawn_many(BASELINE_INSTANCES)?;
        let (input, full) = (
            RandomInput::new(graph, &mut other, scenario.seed)?.holding(&scenario.holds)?,
            FullPose::new(&other)?,
        );
        let (frame_times, poses) = Default::default();
        Ok(Some(Self {
            tiered: tiered.transpose()?,
            socket_matrices: vec![
                [0.0; 12];
                if sockets.is_empty() { 0 } else { crowd.slot_count() }
            ],
            sockets,
            baseline: Baseline { crowd: other, input, full, frame_times, poses },
            frames: scenario.frames,
            frame_times: Timings::default(),
            budget: None,
            budget_used: Vec::new(),
        }))
    }

    /// Poses and times one frame. `advancing` is how long the crowd took to advance in it.
    pub fn pose(&mut self, crowd: &mut Crowd, frame: u32, advancing: Duration) -> Result<()> {
        if frame.is_multiple_of(FRAMES_PER_TURN) {
            let full_cost = self.baseline.take_turn(FRAMES_PER_TURN.min(self.frames - frame))?
                * crowd.len() as f64;
            self.budget = self
                .tiered
                .as_mut()
                .and_then(|tiered| tiered.set_budget(Duration::from_nanos(full_cost as u64)));
        }
        if let Some(tiered) = &mut self.tiered {
            let spent = tiered.pose(crowd)?;
            self.frame_times.push(advancing + spent);
            self.budget_used.extend(self.budget.map(|budget| spent.div_duration_f64(budget)));
        }
        for Socket { palette, times, .. } in &mut self.sockets {
            times.time(|| crowd.pose(&*palette, &mut self.socket_matrices))?;
        }
        Ok(())
    }

    pub fn as_json(&self, instances: usize) -> Map<String, Value> {
        let Baseline { frame_times, poses, .. } = &self.baseline;
        let mut report =
            Map::from_iter([("full_frame_ms".into(), json!(frame_times.median() / 1e6))]);
        if let Some(tiered) = &self.tiered {
            let [near, middle, far] = tiered.counts();
            report.insert("tiers".into(), json!({"near": near, "middle": middle, "far": far}));
            report.insert(
                "full_frames".into(),
                json!(self.frame_times.median() / frame_times.median()),
            );
        }
        let mut settled = self.budget_used[self.budget_used.len() / 2..].to_vec();
        settled.sort_by(f64::total_cmp);
        if let Some(last) = settled.len().checked_sub(1) {
            let [low, median, high] = [1, 5, 9].map(|tenths| settled[last * tenths / 10]);
            report.insert("budget_used".into(), json!({"p10": low, "median": median, "p90": high}));
        }
        if !self.sockets.is_empty() {
            let shares = self.sockets.iter().map(|Socket { joint, times, .. }| {
                let time = times.median() / instances as f64 * BASELINE_INSTANCES as f64;
                let [frame, pose] = [frame_times, poses].map(|full| time / full.median());
                (joint.clone(), json!({"frame": frame, "pose": pose}))
            });
            report.insert("sockets".into(), shares.collect());
        }
        report
    }

    pub fn describe(&self, instances: usize, out: &mut impl Write) -> Result<()> {
        let report = Value::from(self.as_json(instances));
        let number = |value: &Value| value.as_f64().unwrap_or(f64::NAN);
        let full = number(&report["full_frame_ms"]);
        writeln!(out, "\n{BASELINE_INSTANCES} fully posed instances take {full:.3} ms a frame")?;
        if let Some([near, middle, far]) = self.tiered.as_ref().map(Tiered::counts) {
            let ratio = number(&report["full_frames"]);
            writeln!(out, "{near} near, {middle} middle and {far} far take {ratio:.2} times that")?;
        }
        if let Some(used) = report.get("budget_used") {
            let [low, median, high] = ["p10", "median", "p90"].map(|field| number(&used[field]));
            writeln!(
                out,
                "posing settles at {median:.2} of its budget, and 8 frames in 10 take {low:.2} to {high:.2}"
            )?;
        }
        for (name, shares) in report["sockets"].as_object().into_iter().flatten() {
            let [frame, pose] = ["frame", "pose"].map(|field| number(&shares[field]));
            writeln!(
                out,
                "a socket on {name} takes {frame:.2} of that, or {pose:.2} of its poses"
            )?;
        }
        Ok(())
    }
}
