//! What a run poses: everyone in full, or else something cheaper, which it times against that.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use glam::Mat4;
use serde_json::{Map, Value, json};
use throng::{Archive, Crowd, Graph, Matrix3x4, Palette, PoseBuffer, Selection, Time};
use throng_cli::timing::Timings;
use throng_cli::wander::Wander;

use super::scenario::Scenario;
use super::tiered::Tiered;

const YARDSTICK_INSTANCES: usize = 10_000;
/// The two crowds take turns of so many frames: often enough to meet the same noise, and seldom
/// enough not to push each other out of the cache.
const TURN: u32 = 20;

fn full_palette(archive: &Archive) -> Palette {
    Palette::skin(archive, 0).unwrap_or_else(|_| Palette::model_space(archive))
}

/// The memory that showing one instance takes.
pub fn bytes_per_instance(scenario: &Scenario, archive: &Archive) -> usize {
    if scenario.compares() {
        let stride = full_palette(archive).stride();
        let tiered = scenario.tiers.map_or(0, |tiers| Tiered::bytes_per_instance(tiers, stride));
        tiered + scenario.sockets.as_ref().map_or(0, |_| size_of::<Matrix3x4>())
    } else if scenario.no_pose {
        0
    } else {
        Full::bytes_per_instance(archive)
    }
}

/// Every instance's palette and morph weights.
pub struct Full {
    palette: Palette,
    matrices: PoseBuffer,
    weights: Vec<f32>,
}

impl Full {
    fn bytes_per_instance(archive: &Archive) -> usize {
        full_palette(archive).stride() + archive.morph_target_count() * size_of::<f32>()
    }

    pub fn new(crowd: &Crowd) -> Result<Self> {
        let (palette, slots) = (full_palette(crowd.archive()), crowd.slot_count());
        let weights = vec![0.0; slots * crowd.archive().morph_target_count()];
        Ok(Self { matrices: palette.try_buffer(slots)?, palette, weights })
    }

    pub fn show(&mut self, crowd: &mut Crowd) -> Result<()> {
        crowd.pose(&self.palette, &mut self.matrices)?;
        Ok(crowd.morph_weights(Selection::All, &mut self.weights)?)
    }
}

/// Tiers or sockets, beside a crowd of the same graph and age that is fully posed.
pub struct Comparison {
    tiered: Option<Tiered>,
    /// Each with its joint's name.
    sockets: Vec<(String, Palette, Timings)>,
    placed: Vec<Matrix3x4>,
    yardstick: Yardstick,
    frames: u32,
    whole_frames: Timings,
    budget: Option<Duration>,
    /// Time spent over the budget, in each frame.
    loads: Vec<f64>,
}

struct Yardstick {
    crowd: Crowd,
    wander: Wander,
    full: Full,
    whole_frames: Timings,
    poses: Timings,
}

impl Yardstick {
    /// Returns the median time of a pose, for an instance.
    fn take_turn(&mut self, frames: u32) -> Result<f64> {
        let mut turn = Timings::default();
        for _ in 0..frames {
            self.wander.drive(&mut self.crowd)?;
            let start = Instant::now();
            self.crowd.advance(Time::TICK)?;
            let advancing = start.elapsed();
            self.crowd.pose(&self.full.palette, &mut self.full.matrices)?;
            let whole = start.elapsed();
            self.whole_frames.push(whole);
            self.poses.push(whole - advancing);
            turn.push(whole - advancing);
            self.crowd.flush_events(|_, _| {});
        }
        Ok(turn.median() / YARDSTICK_INSTANCES as f64)
    }
}

impl Comparison {
    /// The memory of the fully posed crowd, given an `empty` one like it.
    pub fn bytes(scenario: &Scenario, empty: &Crowd) -> usize {
        let instances = if scenario.compares() { YARDSTICK_INSTANCES } else { 0 };
        empty.bytes_to_spawn(instances) + instances * Full::bytes_per_instance(empty.archive())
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
                    let socket = Palette::socket(archive, index, Mat4::IDENTITY)?;
                    sockets.push((joint.name.to_owned(), socket, Timings::default()));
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
        other.try_spawn_many(YARDSTICK_INSTANCES)?;
        let (wander, full) = (Wander::new(graph, &mut other, scenario.seed)?, Full::new(&other)?);
        let (whole_frames, poses) = Default::default();
        Ok(Some(Self {
            tiered: tiered.transpose()?,
            placed: vec![[0.0; 12]; if sockets.is_empty() { 0 } else { crowd.slot_count() }],
            sockets,
            yardstick: Yardstick { crowd: other, wander, full, whole_frames, poses },
            frames: scenario.frames,
            whole_frames: Timings::default(),
            budget: None,
            loads: Vec::new(),
        }))
    }

    /// Shows a `frame` of a crowd that took so long to advance.
    pub fn show(&mut self, crowd: &mut Crowd, frame: u32, advancing: Duration) -> Result<()> {
        if frame.is_multiple_of(TURN) {
            let full_cost =
                self.yardstick.take_turn(TURN.min(self.frames - frame))? * crowd.len() as f64;
            self.budget = self
                .tiered
                .as_mut()
                .and_then(|tiered| tiered.set_budget(Duration::from_nanos(full_cost as u64)));
        }
        if let Some(tiered) = &mut self.tiered {
            let spent = tiered.show(crowd)?;
            self.whole_frames.push(advancing + spent);
            self.loads.extend(self.budget.map(|budget| spent.div_duration_f64(budget)));
        }
        for (_, socket, times) in &mut self.sockets {
            times.time(|| crowd.pose(&*socket, &mut self.placed))?;
        }
        Ok(())
    }

    pub fn as_json(&self, instances: usize) -> Map<String, Value> {
        let Yardstick { whole_frames, poses, .. } = &self.yardstick;
        let mut report =
            Map::from_iter([("full_frame_ms".into(), json!(whole_frames.median() / 1e6))]);
        if let Some(tiered) = &self.tiered {
            let [near, middle, far] = tiered.counts();
            report.insert("tiers".into(), json!({"near": near, "middle": middle, "far": far}));
            report.insert(
                "full_frames".into(),
                json!(self.whole_frames.median() / whole_frames.median()),
            );
        }
        let mut settled = self.loads[self.loads.len() / 2..].to_vec();
        settled.sort_by(f64::total_cmp);
        if let Some(last) = settled.len().checked_sub(1) {
            let [low, median, high] = [1, 5, 9].map(|tenths| settled[last * tenths / 10]);
            report.insert("budget_used".into(), json!({"p10": low, "median": median, "p90": high}));
        }
        if !self.sockets.is_empty() {
            let shares = self.sockets.iter().map(|(name, _, times)| {
                let time = times.median() / instances as f64 * YARDSTICK_INSTANCES as f64;
                let [frame, pose] = [whole_frames, poses].map(|full| time / full.median());
                (name.clone(), json!({"frame": frame, "pose": pose}))
            });
            report.insert("sockets".into(), shares.collect());
        }
        report
    }

    pub fn describe(&self, instances: usize, out: &mut impl Write) -> Result<()> {
        let report = Value::from(self.as_json(instances));
        let number = |value: &Value| value.as_f64().unwrap_or(f64::NAN);
        let full = number(&report["full_frame_ms"]);
        writeln!(out, "\n{YARDSTICK_INSTANCES} fully posed instances take {full:.3} ms a frame")?;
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
