//! Checks each node of a graph, apart from state machines.

use glam::Vec2;

use super::graphs::{Checker, check_curve, check_fade};
use super::{Check, at_most, exists, require, rising, within};
use crate::Time;
use crate::clips::LoopMode;
use crate::graphs::{
    ClipNode, Cycle, Layout, Mix, OneShot, Op, ParameterKind, Random, SyncTrack, Variants,
};
use crate::limits::{MAX_CLIP_LENGTH, MAX_POINTS, MAX_SYNC_MARKERS};

impl Checker<'_> {
    pub(super) fn op(&mut self, op: &Op) -> Check {
        match op {
            Op::Clip(node) => self.clip(node),
            Op::Cycle(cycle) => self.cycle(cycle),
            Op::Space(space) => self.layout(&space.layout, space.inputs.len()),
            Op::Mix(mix) => self.mix(mix),
            Op::OneShot(shot) => self.one_shot(shot),
            Op::TimeScale { scale, .. } => self.operand(*scale),
            Op::MatchSpeed { speed, rates: [low, high], .. } => {
                require(
                    0.0 <= *low && low <= high && high.is_finite(),
                    "its rates are impossible",
                )?;
                self.operand(*speed)
            }
            Op::TimeSeek { request, .. } => self.parameter_of_kind(*request, ParameterKind::Seek),
            Op::Machine(machine) => self.machine(machine),
            Op::Random(random) => check_random(random),
            Op::Variants(variants) => self.variants(variants),
        }
    }

    fn clip(&mut self, node: &ClipNode) -> Check {
        self.clip_length(node.clip)?;
        let Some(sync_track) = &node.sync_track else { return Ok(()) };
        require(!node.backward, "it plays backwards, but has sync markers")?;
        within("sync markers", self.sync_track(sync_track, &[(node.clip, node.loop_mode)], true))
    }

    fn cycle(&mut self, cycle: &Cycle) -> Check {
        for &(clip, _) in &cycle.clips {
            let has_length = self.clip_length(clip)? > Time::ZERO;
            require(has_length || cycle.clips.len() == 1, "a clip of no length shares its cycle")?;
        }
        let is_possible = |period: Time| period > Time::ZERO && period <= MAX_CLIP_LENGTH;
        require(cycle.period.is_none_or(is_possible), "its period is impossible")?;
        require(cycle.speed.is_finite(), "its speed is not finite")?;
        self.operand(cycle.speed_factor)?;
        self.layout(&cycle.layout, cycle.clips.len())?;
        require(cycle.backward == 0 || cycle.layout != Layout::Single, "its one clip is backward")?;
        let Some(sync_track) = &cycle.sync_track else { return Ok(()) };
        within("sync markers", self.sync_track(sync_track, &cycle.clips, false))
    }

    fn variants(&self, Variants { inputs, of_set }: &Variants) -> Check {
        let sets = self.graph.clip_sets.as_ref().map(|sets| sets.replacements.len() + 1);
        require(sets == Some(of_set.len()), "it needs a version for each clip set")?;
        of_set.iter().try_for_each(|&version| exists(version, inputs.len(), "version"))?;
        let mut ops = inputs.iter().map(|&input| &self.graph.nodes[usize::from(input)].op);
        let are_alike = ops.clone().all(|op| matches!(op, Op::Clip(_)))
            || ops.all(|op| matches!(op, Op::Cycle(_)));
        require(are_alike, "its versions are neither all clips nor all cycles")
    }

    fn mix(&self, mix: &Mix) -> Check {
        require((2..=3).contains(&mix.inputs.len()), "it needs two inputs or three")?;
        self.operand(mix.amount)?;
        self.filter(mix.filter)
    }

    fn one_shot(&self, shot: &OneShot) -> Check {
        self.parameter_of_kind(shot.request, ParameterKind::Request)?;
        require(
            self.parameter(shot.request)?.choices.len() == 3,
            "its request needs three choices",
        )?;
        for envelope in [&shot.fade_in, &shot.fade_out] {
            check_fade(envelope.duration)?;
            check_curve(&envelope.curve)?;
        }
        let mut delays =
            shot.auto_restart.iter().flat_map(|restart| [restart.delay, restart.extra]);
        let are_possible = delays.all(|delay| (Time::ZERO..=MAX_CLIP_LENGTH).contains(&delay));
        require(are_possible, format_args!("a delay is outside 0 to {MAX_CLIP_LENGTH}"))?;
        self.filter(shot.filter)
    }

    fn sync_track(
        &mut self,
        sync_track: &SyncTrack,
        clips: &[(u32, LoopMode)],
        may_play_once: bool,
    ) -> Check {
        let marker_count =
            *self.patterns.entry(sync_track.pattern).or_insert(sync_track.marker_count);
        require(
            marker_count == sync_track.marker_count,
            "its pattern has another length elsewhere",
        )?;
        at_most(sync_track.total.into(), MAX_SYNC_MARKERS, "markers")?;
        require(sync_track.times.len() == clips.len(), "it needs markers for each clip")?;
        sync_track.times.iter().zip(clips).try_for_each(|(times, &(clip, loop_mode))| {
            let plays_once = may_play_once && loop_mode == LoopMode::None;
            require(loop_mode == LoopMode::Linear || plays_once, "a clip does not loop")?;
            check_marker_times(times, sync_track, self.clip_length(clip)?, plays_once)
        })
    }

    fn layout(&self, layout: &Layout, inputs: usize) -> Check {
        require(inputs > 0, "it has nothing to blend")?;
        at_most(inputs, MAX_POINTS, "inputs")?;
        require(layout.points() == inputs, "it needs one point for each input")?;
        match layout {
            Layout::Single => Ok(()),
            Layout::Line { position, points } => {
                self.operand(*position)?;
                check_line(points)
            }
            Layout::Plane { position, points, triangles, outline } => {
                position.iter().try_for_each(|&operand| self.operand(operand))?;
                check_plane(points, triangles, outline)
            }
        }
    }
}

fn check_random(Random { inputs, weights, .. }: &Random) -> Check {
    at_most(inputs.len(), MAX_POINTS, "inputs")?;
    require(weights.len() == inputs.len(), "it needs one weight for each input")?;
    let are_possible = weights.iter().all(|weight| (0.0..=f32::MAX).contains(weight));
    require(are_possible && weights.iter().any(|&it| it > 0.0), "its weights are impossible")
}

/// Checks one clip's marker times, the last of which is the first again, a loop later.
fn check_marker_times(
    times: &[Time],
    sync_track: &SyncTrack,
    length: Time,
    plays_once: bool,
) -> Check {
    let count = times.len().saturating_sub(1);
    let (marker_count, total) =
        (usize::from(sync_track.marker_count), usize::from(sync_track.total));
    require(
        (1..=total).contains(&count)
            && count.is_multiple_of(marker_count)
            && total.is_multiple_of(count),
        "a clip's markers do not fit the pattern",
    )?;
    rising(times, "times")?;
    if plays_once {
        let reach = length * (2 * MAX_SYNC_MARKERS as i64);
        let covers = (Time::ZERO - reach..=Time::ZERO).contains(&times[0])
            && length < times[count]
            && times[count] <= reach;
        return require(covers, "a clip's markers do not cover it");
    }
    let is_one_loop = (Time::ZERO..length).contains(&times[0]) && times[count] == times[0] + length;
    require(is_one_loop, "a clip's markers do not span one loop")
}

fn check_line(points: &[(f32, u16)]) -> Check {
    require(points.iter().all(|(place, _)| place.is_finite()), "a point is not finite")?;
    rising(points.iter().map(|(place, _)| place), "points")?;
    let mut has_point = [false; MAX_POINTS];
    points.iter().try_for_each(|&(_, input)| {
        exists(input, points.len(), "input")?;
        let had_point = std::mem::replace(&mut has_point[usize::from(input)], true);
        require(!had_point, format_args!("input {input} has two points"))
    })
}

fn check_plane(points: &[[f32; 2]], triangles: &[[u16; 3]], outline: &[[u16; 2]]) -> Check {
    require(points.as_flattened().iter().all(|it| it.is_finite()), "a point is not finite")?;
    let mut corners = triangles.as_flattened().iter().chain(outline.as_flattened());
    corners.try_for_each(|&corner| exists(corner, points.len(), "point"))?;
    let has_area = |triangle: &[u16; 3]| {
        let [a, b, c] = triangle.map(|corner| Vec2::from(points[usize::from(corner)]).as_dvec2());
        (b - a).perp_dot(c - a) != 0.0
    };
    require(triangles.iter().all(has_area), "a triangle is flat")?;
    require(outline.is_empty() == (points.len() == 1), "its outline does not fit its points")
}
