//! Blend spaces. One whose points share a phase becomes a single node, a cycle.

mod line;
mod plane;
mod triangles;

pub use self::triangles::delaunay;
use std::fmt::Display;

use throng_formats::graphs::{Choice, ClipNode, Cycle, Layout, Op, Operand, Space};
use throng_formats::limits::{MAX_CLIP_LENGTH, MAX_POINTS};
use throng_formats::source::graph::{Playback, Point, SpaceMode, SpaceSync};

pub(super) use self::line::line;
use crate::Time;
use crate::graph::compile::{ClipEnd, Compiler, NodeAddress};
use crate::graph::dot::captions::{flag, word};
use crate::json::Place;

pub(super) fn refuse_shared_position(compiler: &mut Compiler<'_>, place: &Place, at: impl Display) {
    compiler.report.problem(place, format!("another point is at {at} too"));
}

/// Checks the points' positions and returns them. `convert` gives a position as it is stored, and
/// as a message shows it.
fn positions<At, Stored: PartialEq>(
    compiler: &mut Compiler<'_>,
    points: &[Point<At>],
    address: &NodeAddress,
    convert: impl Fn(&mut Compiler<'_>, &Place, &At) -> (Stored, String),
) -> Option<Vec<Stored>> {
    let list = address.field("points");
    if points.is_empty() {
        compiler.report.problem(&list, "a blend space needs at least one");
    }
    compiler.report.at_most(&list, points.len(), MAX_POINTS).then_some(())?;
    let mut positions = Vec::new();
    for (index, point) in points.iter().enumerate() {
        let place = list.index(index).field("at");
        let (at, shown) = convert(compiler, &place, &point.at);
        if positions.contains(&at) {
            refuse_shared_position(compiler, &place, shown);
        }
        positions.push(at);
    }
    Some(positions)
}

#[deny(clippy::wildcard_enum_match_arm)]
fn compile<'a, At>(
    compiler: &mut Compiler<'a>,
    points: &'a [Point<At>],
    layout: Option<Layout>,
    playback: Playback,
    address: &NodeAddress,
) -> Option<Op> {
    if let Some(layout) = &layout {
        compiler.parameters.widen_to_layout(layout);
    }
    let period = period(compiler, playback, address);
    if !matches!(playback.sync, SpaceSync::None | SpaceSync::Neighbours | SpaceSync::Independent) {
        return cycle(compiler, points, layout, playback, period, address);
    }
    let inputs: Vec<_> =
        (0..points.len()).map(|index| point(compiler, points, index, address)).collect();
    Some(Op::Space(Space {
        inputs: inputs.into_iter().collect::<Option<_>>()?,
        layout: layout?,
        choice: match playback.mode {
            SpaceMode::Interpolated => Choice::Interpolated,
            SpaceMode::Discrete => Choice::Discrete,
            SpaceMode::DiscreteCarry => Choice::DiscreteCarry,
            _ => throng_formats::unlisted_variant(),
        },
        sync: playback.sync == SpaceSync::Independent,
        syncs_neighbours: playback.sync == SpaceSync::Neighbours,
    }))
}

fn point<'a, At>(
    compiler: &mut Compiler<'a>,
    points: &'a [Point<At>],
    index: usize,
    space: &NodeAddress,
) -> Option<u16> {
    let name = points[index].name.clone().unwrap_or_else(|| index.to_string());
    let place = space.place.item("points", index);
    compiler.with_clip_end(ClipEnd::Freezes, |compiler| {
        compiler.listed_input(space, place, &name, &points[index].node)
    })
}

fn period(compiler: &mut Compiler<'_>, playback: Playback, address: &NodeAddress) -> Option<Time> {
    let place = address.field("cycle_length");
    if playback.sync != SpaceSync::CyclicConstant {
        playback.cycle_length?;
        compiler.report.warning(&place, "it has no effect unless \"sync\" is \"cyclic_constant\"");
        return None;
    }
    let period =
        compiler.report.time(&place, playback.cycle_length.unwrap_or(0.0), MAX_CLIP_LENGTH);
    if period == Time::ZERO {
        compiler.report.problem(&place, "\"cyclic_constant\" needs a \"cycle_length\" above 0");
    }
    Some(period)
}

fn cycle<'a, At>(
    compiler: &mut Compiler<'a>,
    points: &'a [Point<At>],
    layout: Option<Layout>,
    playback: Playback,
    period: Option<Time>,
    address: &NodeAddress,
) -> Option<Op> {
    if playback.mode == SpaceMode::DiscreteCarry {
        let cause = "points that share a cycle have no time to carry: use \"discrete\"";
        compiler.report.problem(&address.field("mode"), cause);
    }
    let clips: Vec<_> =
        (0..points.len()).map(|index| plain_clip(compiler, points, index, address)).collect();
    let nodes: Vec<ClipNode> = clips.into_iter().collect::<Option<_>>()?;
    let clips = Vec::from_iter(nodes.iter().map(|node| (node.clip, node.loop_mode)));
    let backward = nodes.iter().rev().fold(0, |bits, node| bits << 1 | u64::from(node.backward));
    let by_markers = playback.sync == SpaceSync::Markers;
    Some(Op::Cycle(Cycle {
        sync_track: by_markers
            .then(|| compiler.shared_sync_tracks(&clips, backward, &address.field("sync")))
            .flatten(),
        backward,
        clips,
        layout: layout?,
        discrete: playback.mode == SpaceMode::Discrete,
        period,
        speed: 1.0,
        speed_factor: Operand::Constant(1.0),
    }))
}

/// Compiles a point of a cycle, which must be a plain clip, and takes that clip back out of the
/// graph's nodes.
fn plain_clip<'a, At>(
    compiler: &mut Compiler<'a>,
    points: &'a [Point<At>],
    index: usize,
    space: &NodeAddress,
) -> Option<ClipNode> {
    let (place, first) = (space.place.item("points", index).field("node"), compiler.nodes.len());
    point(compiler, points, index, space);
    let op = compiler.nodes.drain(first..).next()?.op;
    let Op::Clip(node) = op? else {
        compiler.report.problem(&place, "only a plain clip can share a cycle");
        return None;
    };
    compiler.require_length(&place, node.clip);
    Some(node)
}

fn caption(name: &str, position: String, Playback { mode, sync, .. }: Playback) -> Vec<String> {
    let mode = flag(mode != SpaceMode::Interpolated, &word(mode));
    vec![
        name.into(),
        position,
        mode,
        flag(sync != SpaceSync::None, &format!("sync: {}", word(sync))),
    ]
}
