//! Broken graphs and nodes.

use throng_formats::clips::LoopMode;
use throng_formats::ease::Ease;
use throng_formats::graphs::{
    AutoRestart, Choice, ClipNode, Cycle, Graph, Layout, Mix, Node, OneShot, Op, Operand, Space,
    SyncTrack,
};
use throng_formats::limits::{
    MAX_BLENDED, MAX_CLIP_LENGTH, MAX_DEPTH, MAX_FADE, MAX_GRAPHS, MAX_KEYS_IN_NODES, MAX_NODES,
    MAX_POINTS, MAX_SYNC_MARKERS,
};
use throng_formats::{Contents, Time};

use crate::{assert_refused, grow, repeat_last};

const UNIT: Time = Time::from_units(1);
const ZERO: Operand = Operand::Constant(0.0);
pub const CLIP: Op =
    Op::Clip(ClipNode { clip: 1, loop_mode: LoopMode::None, backward: false, sync_track: None });

/// The graph that has every kind of node. Its parameter 0 is a `Vec2`, 1 a float and 4 a request.
pub fn tree(contents: &mut Contents) -> &mut Graph {
    &mut contents.graphs[1]
}

/// The first node of the tree that matches a pattern.
macro_rules! first {
    ($contents:ident, $pattern:pat $(if $guard:expr)? => $found:expr) => {{
        let mut ops = crate::graphs::tree($contents).nodes.iter_mut().map(|node| &mut node.op);
        ops.find_map(|op| match op {
            $pattern $(if $guard)? => Some($found),
            _ => None,
        })
        .unwrap()
    }};
}

pub(crate) use first;

fn clip(contents: &mut Contents) -> &mut ClipNode {
    first!(contents, Op::Clip(node) if node.sync_track.is_some() => node)
}

fn cycle(contents: &mut Contents) -> &mut Cycle {
    first!(contents, Op::Cycle(cycle) if cycle.sync_track.is_some() && cycle.clips.len() > 1 => cycle)
}

fn markers(contents: &mut Contents) -> &mut SyncTrack {
    cycle(contents).sync_track.as_mut().unwrap()
}

fn mix(contents: &mut Contents) -> &mut Mix {
    first!(contents, Op::Mix(mix) => mix)
}

fn one_shot(contents: &mut Contents) -> &mut OneShot {
    first!(contents, Op::OneShot(shot) => shot)
}

/// Leaves only a graph of these nodes.
pub fn replace(contents: &mut Contents, ops: impl IntoIterator<Item = Op>) -> &mut Graph {
    let nodes = ops.into_iter().enumerate().map(|(index, op)| Node { path: index.to_string(), op });
    contents.graphs = vec![Graph { id: "new".into(), nodes: nodes.collect(), ..Graph::default() }];
    &mut contents.graphs[0]
}

fn time_scale(input: u16) -> Op {
    Op::TimeScale { input, scale: ZERO }
}

fn space(first_input: usize, inputs: usize, layout: Layout) -> Op {
    let inputs = (first_input..first_input + inputs).map(|input| input as u16).collect();
    Op::Space(Space {
        inputs,
        layout,
        choice: Choice::Interpolated,
        sync: true,
        syncs_neighbours: false,
    })
}

/// Leaves only a space of so many clips.
fn blend(contents: &mut Contents, inputs: usize, layout: Layout) {
    replace(contents, [space(1, inputs, layout)].into_iter().chain(vec![CLIP; inputs]));
}

fn line(points: &[(f32, u16)]) -> Layout {
    Layout::Line { position: ZERO, points: points.into() }
}

fn even_line(points: usize) -> Layout {
    line(&Vec::from_iter((0..points as u16).map(|input| (input.into(), input))))
}

/// Three points, of which the last is at `corner`.
fn plane(corner: [f32; 2], triangle: [u16; 3], outline: &[[u16; 2]]) -> Layout {
    let points = vec![[0.0, 0.0], [1.0, 0.0], corner];
    Layout::Plane {
        position: [ZERO; 2],
        points,
        triangles: vec![triangle],
        outline: outline.into(),
    }
}

/// Leaves only a mix that lacks its second input.
fn mix_of_one(contents: &mut Contents) {
    let lone = Mix { inputs: vec![1], ..mix(contents).clone() };
    replace(contents, [Op::Mix(lone), CLIP]);
}

/// Leaves only a space of full spaces, which has more clips playing than the limit.
fn overfill(contents: &mut Contents) {
    let spaces = MAX_BLENDED / MAX_POINTS + 1;
    let inner = (0..spaces)
        .map(|index| space(1 + spaces + index * MAX_POINTS, MAX_POINTS, even_line(MAX_POINTS)));
    let outer = [space(1, spaces, even_line(spaces))].into_iter();
    replace(contents, outer.chain(inner).chain(vec![CLIP; spaces * MAX_POINTS]));
}

/// Leaves only a full space of one clip, which has a key too many for that.
fn overfill_with_keys(contents: &mut Contents) {
    blend(contents, MAX_POINTS, even_line(MAX_POINTS));
    contents.clips[1].events = vec![crate::clips::CALL; MAX_KEYS_IN_NODES / MAX_POINTS + 1];
}

#[test]
fn sizes_and_trees() {
    assert_refused(&[
        (
            |it| grow(&mut it.graphs, MAX_GRAPHS + 1),
            "section GRPH: it has 129 graphs, and the limit is 128",
        ),
        (
            overfill_with_keys,
            "section GRPH: it has 8388672 event keys, counted for each node that plays them, and the limit is 8388608",
        ),
        (|it| it.graphs.reverse(), "section GRPH: its graphs are repeated or out of order"),
        (|it| repeat_last(&mut it.graphs), "section GRPH: its graphs are repeated or out of order"),
        (
            |it| grow(&mut tree(it).nodes, MAX_NODES + 1),
            r#"graph "tree": it has 65536 nodes, and the limit is 65535"#,
        ),
        (
            |it| grow(&mut tree(it).states, MAX_NODES + 1),
            r#"graph "tree": it has 65536 states, and the limit is 65535"#,
        ),
        (
            |it| grow(&mut tree(it).parameters, MAX_NODES + 1),
            r#"graph "tree": it has 65536 parameters, and the limit is 65535"#,
        ),
        (
            |it| grow(&mut tree(it).transitions, MAX_NODES + 1),
            r#"graph "tree": it has 65536 transitions, and the limit is 65535"#,
        ),
        (
            overfill,
            r#"graph "new": it has 1088 clips that can play at once, and the limit is 1024"#,
        ),
        (|it| _ = replace(it, []), r#"graph "new": it has no nodes"#),
        (
            |it| _ = replace(it, [CLIP, CLIP]),
            r#"graph "new", node "1": it is not an input of an earlier node"#,
        ),
        (|it| _ = replace(it, [time_scale(1)]), r#"graph "new", node "0": node 1 does not exist"#),
        (
            |it| _ = replace(it, [time_scale(1), time_scale(0)]),
            r#"graph "new", node "1": node 0 is already in the tree"#,
        ),
        (
            |it| _ = replace(it, (1..=MAX_DEPTH as u16).map(time_scale).chain([CLIP])),
            r#"graph "new", node "64": it is nested more than 64 deep"#,
        ),
        (
            |it| mix(it).inputs[1] = mix(it).inputs[0],
            r#"graph "tree", node "Aim": node 2 is already in the tree"#,
        ),
    ]);
}

#[test]
fn parameters_and_names() {
    assert_refused(&[
        (
            |it| repeat_last(&mut tree(it).parameters),
            r#"graph "tree": two parameters are called "parameters/Gesture/point/seek_request""#,
        ),
        (
            |it| tree(it).parameters[1].default[0] = f32::NAN,
            r#"graph "tree", parameter "lean": a number is not finite"#,
        ),
        (
            |it| tree(it).parameters[1].range[0] = [1.0, 0.0],
            r#"graph "tree", parameter "lean": its range is backwards"#,
        ),
        (
            |it| tree(it).parameters[1].choices.push("fire".into()),
            r#"graph "tree", parameter "lean": it has choices, but is not a request"#,
        ),
        (
            |it| tree(it).parameters[4].default[0] = 4.0,
            r#"graph "tree", parameter "parameters/Shot/request": its default is not a choice"#,
        ),
        (
            |it| repeat_last(&mut tree(it).groups),
            r#"graph "tree": two groups are called "Body/Stunt""#,
        ),
        (
            |it| tree(it).groups[0].1 = 16,
            r#"graph "tree", group "Body/Stunt": state 16 does not exist"#,
        ),
        (
            |it| repeat_last(&mut tree(it).filters),
            r#"graph "tree": two filters are called "upper""#,
        ),
        (
            |it| tree(it).filters[0].1 = it.filters.filters.len() as u16,
            r#"graph "tree", filter "hand": filter 3 does not exist"#,
        ),
        (
            |it| repeat_last(&mut tree(it).montages),
            r#"graph "tree": two montages are called "dance""#,
        ),
        (
            |it| tree(it).montages[0].clip = 14,
            r#"graph "tree", montage "wave": clip 14 does not exist"#,
        ),
        (
            |it| tree(it).montages[0].filter = Some(u16::MAX),
            r#"graph "tree", montage "wave": filter 65535 does not exist"#,
        ),
        (
            |it| tree(it).montages[0].blend_in = -UNIT,
            r#"graph "tree", montage "wave": a fade is outside 0 to 300 s"#,
        ),
        (
            |it| tree(it).montages[0].blend_out = MAX_FADE + UNIT,
            r#"graph "tree", montage "wave": a fade is outside 0 to 300 s"#,
        ),
        (
            |it| tree(it).montages[0].speed = f32::INFINITY,
            r#"graph "tree", montage "wave": its speed is not finite"#,
        ),
    ]);
}

#[test]
fn nodes() {
    assert_refused(&[
        (|it| clip(it).clip = 14, r#"graph "tree", node "Low/base": clip 14 does not exist"#),
        (
            |it| cycle(it).clips[0].0 = 14,
            r#"graph "tree", node "Body/Move": clip 14 does not exist"#,
        ),
        (
            |it| cycle(it).clips[0].0 = 0,
            r#"graph "tree", node "Body/Move": a clip of no length shares its cycle"#,
        ),
        (
            |it| cycle(it).period = Some(Time::ZERO),
            r#"graph "tree", node "Body/Move": its period is impossible"#,
        ),
        (
            |it| cycle(it).period = Some(MAX_CLIP_LENGTH + UNIT),
            r#"graph "tree", node "Body/Move": its period is impossible"#,
        ),
        (
            |it| cycle(it).speed = f32::NAN,
            r#"graph "tree", node "Body/Move": its speed is not finite"#,
        ),
        (
            |it| cycle(it).speed_factor = Operand::Constant(f32::NAN),
            r#"graph "tree", node "Body/Move": a number is not finite"#,
        ),
        (
            |it| mix(it).amount = Operand::Parameter(17, 0),
            r#"graph "tree", node "Aim": parameter 17 does not exist"#,
        ),
        (
            |it| mix(it).amount = Operand::Parameter(0, 2),
            r#"graph "tree", node "Aim": component 2 does not exist"#,
        ),
        (
            |it| mix(it).amount = Operand::Parameter(1, 1),
            r#"graph "tree", node "Aim": component 1 does not exist"#,
        ),
        (
            |it| mix(it).filter = Some(u16::MAX),
            r#"graph "tree", node "Aim": filter 65535 does not exist"#,
        ),
        (mix_of_one, r#"graph "new", node "0": it needs two inputs or three"#),
        (|it| one_shot(it).request = 1, r#"graph "tree", node "Shot": "lean" is not a Request"#),
        (
            |it| repeat_last(&mut tree(it).parameters[4].choices),
            r#"graph "tree", node "Shot": its request needs three choices"#,
        ),
        (
            |it| one_shot(it).fade_in.duration = MAX_FADE + UNIT,
            r#"graph "tree", node "Shot": a fade is outside 0 to 300 s"#,
        ),
        (
            |it| one_shot(it).fade_out.curve = Ease::Power(f64::NAN),
            r#"graph "tree", node "Shot": it has a number that is not finite, or is larger than 1e15"#,
        ),
        (
            |it| one_shot(it).auto_restart = Some(AutoRestart { delay: UNIT, extra: -UNIT }),
            r#"graph "tree", node "Shot": a delay is outside 0 to 14400 s"#,
        ),
        (
            |it| one_shot(it).filter = Some(u16::MAX),
            r#"graph "tree", node "Shot": filter 65535 does not exist"#,
        ),
        (
            |it| *first!(it, Op::TimeScale { scale, .. } => scale) = Operand::Parameter(17, 0),
            r#"graph "tree", node "Pace": parameter 17 does not exist"#,
        ),
        (
            |it| *first!(it, Op::TimeSeek { request, .. } => request) = 4,
            r#"graph "tree", node "Gesture/point": "parameters/Shot/request" is not a Seek"#,
        ),
    ]);
}

#[test]
fn blend_spaces() {
    assert_refused(&[
        (|it| blend(it, 0, even_line(0)), r#"graph "new", node "0": it has nothing to blend"#),
        (
            |it| blend(it, MAX_POINTS + 1, even_line(MAX_POINTS + 1)),
            r#"graph "new", node "0": it has 65 inputs, and the limit is 64"#,
        ),
        (
            |it| blend(it, 2, Layout::Single),
            r#"graph "new", node "0": it needs one point for each input"#,
        ),
        (
            |it| blend(it, 2, line(&[(1.0, 0), (0.0, 1)])),
            r#"graph "new", node "0": its points are repeated or out of order"#,
        ),
        (
            |it| blend(it, 2, line(&[(0.0, 0), (f32::INFINITY, 1)])),
            r#"graph "new", node "0": a point is not finite"#,
        ),
        (
            |it| blend(it, 2, line(&[(0.0, 0), (1.0, 2)])),
            r#"graph "new", node "0": input 2 does not exist"#,
        ),
        (
            |it| blend(it, 2, line(&[(0.0, 0), (1.0, 0)])),
            r#"graph "new", node "0": input 0 has two points"#,
        ),
        (
            |it| blend(it, 3, plane([0.0, f32::NAN], [0, 1, 2], &[[0, 1]])),
            r#"graph "new", node "0": a point is not finite"#,
        ),
        (
            |it| blend(it, 3, plane([0.0, 1.0], [0, 1, 3], &[[0, 1]])),
            r#"graph "new", node "0": point 3 does not exist"#,
        ),
        (
            |it| blend(it, 3, plane([0.0, 1.0], [0, 1, 2], &[[0, 4]])),
            r#"graph "new", node "0": point 4 does not exist"#,
        ),
        (
            |it| blend(it, 3, plane([2.0, 0.0], [0, 1, 2], &[[0, 1]])),
            r#"graph "new", node "0": a triangle is flat"#,
        ),
        (
            |it| blend(it, 3, plane([0.0, 1.0], [0, 1, 2], &[])),
            r#"graph "new", node "0": its outline does not fit its points"#,
        ),
    ]);
}

#[test]
fn sync_markers() {
    assert_refused(&[
        (
            |it| clip(it).backward = true,
            r#"graph "tree", node "Low/base": it plays backwards, but has sync markers"#,
        ),
        (
            |it| clip(it).loop_mode = LoopMode::PingPong,
            r#"graph "tree", node "Low/base", sync markers: a clip does not loop"#,
        ),
        (
            |it| markers(it).marker_count = 1,
            r#"graph "tree", node "Body/Move", sync markers: its pattern has another length elsewhere"#,
        ),
        (
            |it| markers(it).total = MAX_SYNC_MARKERS as u16 + 2,
            r#"graph "tree", node "Body/Move", sync markers: it has 4098 markers, and the limit is 4096"#,
        ),
        (
            |it| markers(it).total = 0,
            r#"graph "tree", node "Body/Move", sync markers: a clip's markers do not fit the pattern"#,
        ),
        (
            |it| markers(it).total += 1,
            r#"graph "tree", node "Body/Move", sync markers: a clip's markers do not fit the pattern"#,
        ),
        (
            |it| repeat_last(&mut markers(it).times),
            r#"graph "tree", node "Body/Move", sync markers: it needs markers for each clip"#,
        ),
        (
            |it| markers(it).times[0].clear(),
            r#"graph "tree", node "Body/Move", sync markers: a clip's markers do not fit the pattern"#,
        ),
        (
            |it| markers(it).times[0].swap(0, 1),
            r#"graph "tree", node "Body/Move", sync markers: its times are repeated or out of order"#,
        ),
        (
            |it| markers(it).times[0][0] = -UNIT,
            r#"graph "tree", node "Body/Move", sync markers: a clip's markers do not span one loop"#,
        ),
        (
            |it| *markers(it).times[0].last_mut().unwrap() += UNIT,
            r#"graph "tree", node "Body/Move", sync markers: a clip's markers do not span one loop"#,
        ),
    ]);
}
