//! What a drawing says of each node and transition.

use serde::Serialize;
use serde_json::json;

use crate::graph::*;

/// Its type, and then whatever steers it.
#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn node(kind: &NodeKind) -> Vec<String> {
    let mix =
        |name: &str, amount, filter| vec![name.into(), steered("amount", amount), filtered(filter)];
    match kind {
        NodeKind::Clip(clip) => {
            let looping = clip.loop_mode.map(|mode| format!("loop: {}", word(mode)));
            vec![clip.clip.clone(), flag(clip.backward, "backward"), looping.unwrap_or_default()]
        }
        NodeKind::Tree(_) => vec!["tree".into()],
        NodeKind::BlendSpace1d(it) => {
            space("1D blend space", steered("position", &it.position), it.playback)
        }
        NodeKind::BlendSpace2d(it) => {
            let position = it.position.as_ref().map(|position| match position {
                Position::Parameter(name) => format!("position: {name}"),
                Position::Axes([x, y]) => format!("position: {}, {}", operand(x), operand(y)),
            });
            space("2D blend space", position.unwrap_or_default(), it.playback)
        }
        NodeKind::Blend2(it) => mix("blend2", &it.amount, &it.filter),
        NodeKind::Add2(it) => mix("add2", &it.amount, &it.filter),
        NodeKind::Sub2(it) => mix("sub2", &it.amount, &it.filter),
        NodeKind::Blend3(it) => mix("blend3", &it.amount, &it.filter),
        NodeKind::Add3(it) => mix("add3", &it.amount, &it.filter),
        NodeKind::OneShot(it) => vec![
            format!("{}one-shot", flag(it.additive, "additive ")),
            format!("in {} s, out {} s", it.fade_in as f32, it.fade_out as f32),
            filtered(&it.filter),
        ],
        NodeKind::Switch(it) => vec!["transition".into(), fade(it.xfade, it.inertial, None)],
        NodeKind::TimeScale(it) => vec!["time scale".into(), steered("scale", &it.scale)],
        NodeKind::TimeSeek(_) => vec!["time seek".into()],
        NodeKind::Machine(it) if it.kind == MachineKind::Root => vec!["machine".into()],
        NodeKind::Machine(it) => vec![format!("{} machine", word(it.kind))],
        NodeKind::Ordered(_) => vec!["ordered machine".into()],
        _ => throng_formats::unlisted_variant(),
    }
}

/// Its inputs, each with what the arrow from it says.
pub(super) fn inputs(kind: &NodeKind) -> Vec<(String, &Node)> {
    let words = |words: &[&str]| words.iter().map(|&word| word.into()).collect();
    let labels: Vec<String> = match kind {
        NodeKind::Blend2(_) | NodeKind::Add2(_) | NodeKind::Sub2(_) => words(&["base", "input"]),
        NodeKind::Blend3(_) | NodeKind::Add3(_) => words(&["negative", "base", "positive"]),
        NodeKind::OneShot(_) => words(&["base", "shot"]),
        NodeKind::Switch(it) => it.inputs.iter().map(|input| input.name.clone()).collect(),
        NodeKind::BlendSpace1d(it) => {
            it.points.iter().map(|it| format!("at {}", it.at as f32)).collect()
        }
        NodeKind::BlendSpace2d(it) => it
            .points
            .iter()
            .map(|it| format!("at {}, {}", it.at[0] as f32, it.at[1] as f32))
            .collect(),
        _ => words(&[""]),
    };
    labels.into_iter().zip(kind.children()).collect()
}

pub(super) fn ordered_state(state: &OrderedState) -> Vec<String> {
    let mut lines = vec![state.id.clone()];
    lines.extend(given(&state.clip).map(|clip| format!("plays {clip}")));
    lines.extend(given(&state.blend_param).map(|name| format!("by {name}:")));
    lines.extend(state.blend.iter().map(|point| format!("{} at {}", point.clip, point.at as f32)));
    lines.push(flag(state.looping == Some(false), "once"));
    lines
}

pub(super) fn ordered_transition(index: usize, transition: &OrderedTransition) -> Vec<String> {
    let mut lines = describe::needs_of_ordered(transition);
    let seconds = transition.duration.unwrap_or(compile::DEFAULT_FADE_SECONDS);
    lines.insert(0, format!("[{index}]"));
    lines.push(fade(seconds, transition.inertial, transition.sync));
    lines
}

pub(super) fn routed_transition(transition: &Transition) -> Vec<String> {
    let mut lines = describe::needs_of_routed(transition);
    lines.extend(transition.priority.filter(|&it| it != 1).map(|it| format!("priority {it}")));
    lines.push(flag(transition.switch == SwitchMode::Sync, "sync"));
    lines.push(fade(transition.xfade, transition.inertial, transition.sync));
    lines
}

fn space(name: &str, position: String, Playback { mode, sync, .. }: Playback) -> Vec<String> {
    let mode = flag(mode != SpaceMode::Interpolated, &word(mode));
    vec![
        name.into(),
        position,
        mode,
        flag(sync != SpaceSync::None, &format!("sync: {}", word(sync))),
    ]
}

fn fade(seconds: f64, inertial: bool, sync: Option<SyncBy>) -> String {
    let length = (seconds != 0.0).then(|| format!("{} s", seconds as f32));
    let parts =
        [length, inertial.then(|| "inertial".into()), sync.map(|by| format!("by {}", word(by)))];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

fn steered(field: &str, by: &Option<Operand>) -> String {
    by.as_ref().map(|by| format!("{field}: {}", operand(by))).unwrap_or_default()
}

fn operand(operand: &Operand) -> String {
    match operand {
        Operand::Constant(number) => number.to_string(),
        Operand::Parameter(name) => name.clone(),
    }
}

fn filtered(filter: &Option<FilterRef>) -> String {
    match filter {
        Some(FilterRef::Name(name)) => format!("filter: {name}"),
        Some(FilterRef::Inline(_)) => "filtered".into(),
        None => String::new(),
    }
}

fn flag(is_set: bool, text: &str) -> String {
    if is_set { text.into() } else { String::new() }
}

/// An option, as JSON spells it.
fn word(option: impl Serialize) -> String {
    json!(option).as_str().unwrap_or_default().into()
}
