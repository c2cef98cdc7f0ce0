//! Ordered machines, whose states are all cycles.

use throng_formats::events::EventKey;
use throng_formats::graphs::{
    Comparison, Condition, Cycle, Layout, Machine, Op, Operand, PHASE_UNITS, Transition, Wait,
};
use throng_formats::source::graph::{
    self as source, ANY, OrderedMachine, OrderedState, OrderedTransition, START, StateEvent,
    SyncBy, Value,
};

use super::{Input, Kind, blend_space};
use crate::graph::compile::states::{self, StateNames};
use crate::graph::compile::{
    Compiler, DEFAULT_FADE_SECONDS, NodeAddress, SPEEDS, parameters, ranges,
};
use crate::graph::dot::{Drawing, Named, Shape, captions, style};
use crate::graph::report::MAX_NAME;
use crate::graph::{describe, given};
use crate::json::Place;
use crate::model::Event;
use crate::{LoopMode, Time, events};

const MAX_FADE: Time = Time::from_secs(10);
const MAX_POINTS: usize = 16;
const MAX_EVENTS: usize = 32;
/// The default clips of this dialect's editors, each with a plainer name to try if it is missing.
const FALLBACK_CLIPS: [(&str, &str); 3] =
    [("Idle_Loop", "idle"), ("Walk_Loop", "walk"), ("Jog_Fwd_Loop", "run")];

impl<'a> Kind<'a> for &'a OrderedMachine {
    fn compile(&self, compiler: &mut Compiler<'a>, address: &NodeAddress) -> Option<u16> {
        compiler.add_node(address, |compiler| compile(compiler, self, address))
    }

    /// The states name clips, and hold no nodes.
    fn inputs(&self) -> Vec<Input<'a>> {
        Vec::new()
    }

    fn events(&self) -> Vec<Event> {
        self.states.iter().flat_map(|state| &state.events).flat_map(events_of).collect()
    }

    fn caption(&self) -> Vec<String> {
        vec!["ordered machine".into()]
    }

    fn draw(&self, drawing: &mut Drawing<'a>, caption: &[String]) -> Shape {
        drawing.framed(caption, |drawing| draw(drawing, self))
    }
}

/// The call that an event of a state makes, and its sound. Their time is in phase units.
fn events_of(event: &StateEvent) -> impl Iterator<Item = Event> {
    let (at, volume) = (Time::from_units(phase_units(event.time)), event.volume.unwrap_or(1.0));
    let sound = given(&event.sound).map(|sound| Event::audio(at, sound, volume as f32));
    [Event::method(at, &event.name)].into_iter().chain(sound)
}

/// Converts a phase to units. Rounds down, as playheads do, so that 2/3 is reached two thirds of
/// the way through a cycle.
fn phase_units(phase: f64) -> i64 {
    /// A margin, in phase units, that covers the error of a decimal fraction in an `f64`.
    const SLACK: f64 = 1e-3;

    // Editors keep phases as f32 and print them long: 0.10000000149 means 0.1.
    let single = phase as f32;
    let printed_long = (f64::from(single) - phase).abs() < 1e-11;
    let meant = if printed_long { single.to_string().parse().unwrap_or(phase) } else { phase };
    ((meant * PHASE_UNITS as f64 + SLACK) as i64).min(PHASE_UNITS)
}

/// The state that a transition leaves, unless it leaves them all.
fn source_of(transition: &OrderedTransition) -> Option<&str> {
    given(&transition.from).filter(|&from| from != ANY)
}

fn compile(
    compiler: &mut Compiler<'_>,
    source: &OrderedMachine,
    address: &NodeAddress,
) -> Option<Op> {
    compiler.parameters.add_built_ins();
    let list = address.field("states");
    if source.states.is_empty() {
        let whole = if address.place.is_root() { "graph" } else { "machine" };
        compiler.report.problem(&list, format!("a {whole} needs at least one"));
    }
    let first = compiler.graph.states.len();
    let mut machine =
        compiler.add_states(source.states.iter().map(|state| state.id.as_str()), address);
    let by_markers: Vec<_> =
        source.transitions.iter().filter(|it| it.sync == Some(SyncBy::Markers)).collect();

    let mut names = StateNames::new();
    for (index, state) in source.states.iter().enumerate() {
        let (address, id) = (address.child(list.index(index), &state.id), &state.id);
        compiler.report.id(&address.field("id"), id);
        names.add(id, first + index, &address.field("id"), &mut compiler.report);
        let needs_markers =
            by_markers.iter().any(|it| it.to == *id || source_of(it).is_none_or(|from| from == id));
        let node = compiler.add_node(&address, |compiler| {
            state_cycle(compiler, state, needs_markers, &address.place)
        });
        compiler.graph.states[first + index].node = node;
        compiler.graph.states[first + index].events =
            event_keys(compiler, &state.events, &address.field("events"));
    }
    for (index, transition) in source.transitions.iter().enumerate() {
        add_transition(
            compiler,
            transition,
            &names,
            &mut machine,
            &address.place.item("transitions", index),
        );
    }
    if !source.initial.is_empty() {
        machine.initial =
            names.find(&source.initial, &address.field("initial"), &mut compiler.report)? as u16;
    }
    compiler.warn_of_unreachable(&machine, (0..source.states.len()).map(|index| list.index(index)));
    Some(Op::Machine(machine))
}

/// Compiles a state's clip or blend into a cycle. `needs_markers` is whether a transition into or
/// out of it syncs by markers.
fn state_cycle(
    compiler: &mut Compiler<'_>,
    state: &OrderedState,
    needs_markers: bool,
    place: &Place,
) -> Option<Op> {
    let mut parameter = |field, name| compiler.number(given(name)?, &place.field(field));
    let position = parameter("blend_param", &state.blend_param);
    let speed_factor = parameter("speed_param", &state.speed_param);
    let points = state_points(compiler, state, place);
    let speed = compiler.report.within(&place.field("speed"), state.speed.unwrap_or(1.0), SPEEDS);

    let mode = if state.looping == Some(false) { LoopMode::None } else { LoopMode::Linear };
    let (clips, places): (Vec<_>, Vec<_>) =
        points?.into_iter().map(|(clip, at)| ((clip, mode), at)).unzip();
    let sync_track = match (state.sync, &clips[..]) {
        (Some(SyncBy::Markers), _) => compiler.shared_sync_tracks(&clips, 0, &place.field("sync")),
        (_, &[(clip, _)]) if needs_markers && mode == LoopMode::Linear => {
            compiler.own_sync_track(clip, mode)
        }
        _ => None,
    };
    let layout =
        if clips.len() == 1 { Layout::Single } else { blend_space::line(position?, places) };
    compiler.parameters.widen_to_layout(&layout);
    compiler.parameters.widen(speed_factor, ranges::RATES);
    Some(Op::Cycle(Cycle {
        layout,
        clips,
        backward: 0,
        discrete: false,
        period: None,
        speed: speed as f32,
        speed_factor: speed_factor.unwrap_or(Operand::Constant(1.0)),
        sync_track,
    }))
}

/// A state's clips with their blend positions, in rising order of position.
fn state_points(
    compiler: &mut Compiler<'_>,
    state: &OrderedState,
    place: &Place,
) -> Option<Vec<(u32, f32)>> {
    let (clip, count) = (given(&state.clip), state.blend.len());
    match (clip, count) {
        (None, 0) => compiler.report.problem(place, "it needs a \"clip\" or a \"blend\""),
        (Some(_), 1..) => compiler.report.problem(place, "it has both a \"clip\" and a \"blend\""),
        _ => {}
    }
    if count > 1 && given(&state.blend_param).is_none() {
        compiler.report.problem(place, "its blend needs a \"blend_param\"");
    }
    compiler.report.at_most(&place.field("blend"), count, MAX_POINTS);

    let mut points = Vec::from_iter(
        clip.map(|name| (clip_or_fallback(compiler, &place.field("clip"), name), 0.0)),
    );
    for (index, point) in state.blend.iter().enumerate() {
        let place = place.item("blend", index);
        let at = compiler.report.number(&place.field("at"), point.at);
        if state.blend[..index].iter().any(|other| other.at as f32 == at) {
            blend_space::refuse_shared_position(compiler, &place.field("at"), at);
        }
        let clip = clip_or_fallback(compiler, &place.field("clip"), &point.clip);
        if let Some(clip) = clip {
            compiler.require_length(&place.field("clip"), clip);
        }
        points.push((clip, at));
    }
    points.sort_by(|a, b| a.1.total_cmp(&b.1));
    points.into_iter().map(|(clip, at)| Some((clip?, at))).collect()
}

fn clip_or_fallback(compiler: &mut Compiler<'_>, place: &Place, name: &str) -> Option<u32> {
    let mut known = compiler.assets.clips.iter().map(|clip| clip.name.as_str());
    if !known.clone().any(|clip| clip == name)
        && let Some((_, plain)) = FALLBACK_CLIPS.iter().find(|(usual, _)| *usual == name)
        && let Some(clip) = known.find(|clip| clip.eq_ignore_ascii_case(plain))
    {
        compiler.report.warning(place, format!("there is no {name:?}, so {clip:?} plays instead"));
        return compiler.find_clip(place, clip);
    }
    compiler.find_clip(place, name)
}

fn event_keys(compiler: &mut Compiler<'_>, events: &[StateEvent], list: &Place) -> Vec<EventKey> {
    compiler.report.at_most(list, events.len(), MAX_EVENTS);
    for (index, event) in events.iter().enumerate() {
        let place = list.index(index);
        if !(1..=MAX_NAME).contains(&event.name.chars().count()) {
            compiler
                .report
                .problem(&place.field("name"), format!("it must have 1 to {MAX_NAME} characters"));
        }
        compiler.report.within(&place.field("volume"), event.volume.unwrap_or(1.0), 0.0..=1e6);
        compiler.report.within(&place.field("time"), event.time, 0.0..=1.0);
    }
    events::store(&Vec::from_iter(events.iter().flat_map(events_of)), compiler.assets.names)
}

/// Compiles a transition, and lists it among the exits of its source state or of the whole machine.
fn add_transition(
    compiler: &mut Compiler<'_>,
    source: &OrderedTransition,
    names: &StateNames<'_, usize>,
    machine: &mut Machine,
    place: &Place,
) {
    let from =
        source_of(source).and_then(|id| names.find(id, &place.field("from"), &mut compiler.report));
    let to = names.find(&source.to, &place.field("to"), &mut compiler.report).unwrap_or(0);
    let seconds = source.duration.unwrap_or(DEFAULT_FADE_SECONDS);
    let duration = compiler.report.time(&place.field("duration"), seconds, MAX_FADE);
    let exit = source
        .exit_time
        .map(|exit| compiler.report.within(&place.field("exit_time"), exit, 0.0..=1.0));
    let tests = source.conditions.iter().enumerate();
    let conditions: Vec<_> = tests
        .filter_map(|(index, test)| condition(compiler, test, &place.item("conditions", index)))
        .collect();

    let needs = requirements(source);
    let transition = Transition {
        to: to as u16,
        duration,
        curve: compiler.report.curve(&place.field("curve"), &source.curve),
        inertial: source.inertial,
        entry: states::entry(source.sync, None),
        wait: exit.map_or(Wait::Nothing, |exit| Wait::Phase(phase_units(exit))),
        conditions,
        silences: source.silence,
        stops_montages: source.stop_montages,
        description: describe::transition(
            place,
            source_of(source).unwrap_or(ANY),
            &source.to,
            &needs,
        ),
        ..Transition::default()
    };
    let index = compiler.add_transition(transition);
    from.map_or(&mut machine.any_exits, |from| &mut compiler.graph.states[from].exits).push(index);
}

#[deny(clippy::wildcard_enum_match_arm)]
fn condition(
    compiler: &mut Compiler<'_>,
    source: &source::Condition,
    place: &Place,
) -> Option<Condition> {
    let value = parameters::scalar(source.value, &place.field("value"), &mut compiler.report);
    let (comparison, value) = match source.op {
        source::Op::Greater => (Comparison::Greater, value),
        source::Op::Less => (Comparison::Less, value),
        source::Op::GreaterOrEqual => (Comparison::GreaterOrEqual, value),
        source::Op::LessOrEqual => (Comparison::LessOrEqual, value),
        source::Op::Equal => (Comparison::Equal, value),
        source::Op::NotEqual => (Comparison::NotEqual, value),
        source::Op::True => (Comparison::NotEqual, 0.0),
        source::Op::False => (Comparison::Equal, 0.0),
        _ => throng_formats::unlisted_variant(),
    };
    let parameter =
        compiler.report.ok(&place.field("param"), compiler.parameters.plain(&source.param))?;
    Some(Condition { parameter, comparison, value })
}

/// Draws the states and transitions, and returns the last state's shape.
pub(in crate::graph) fn draw<'a>(drawing: &mut Drawing<'a>, machine: &'a OrderedMachine) -> Shape {
    let mut last = drawing.canvas.shape(&[START], style::TERMINAL);
    // No state can be called either of these.
    let (start, any) = ("", ANY);
    let mut states = Named::from([(start, last)]);
    for state in &machine.states {
        last = drawing.canvas.shape(&state_caption(state), style::STATE);
        states.insert(&state.id, last);
    }
    let ids = machine.states.iter().map(|state| &state.id);
    if let Some(initial) = [&machine.initial].into_iter().chain(ids).find(|id| !id.is_empty()) {
        drawing.transition(&mut states, start, initial, &[], style::AUTO);
    }
    for (index, transition) in machine.transitions.iter().enumerate() {
        let from = given(&transition.from).unwrap_or(any);
        if from == any {
            states
                .entry(any)
                .or_insert_with(|| drawing.canvas.shape(&["Any state"], style::TERMINAL));
        }
        drawing.transition(
            &mut states,
            from,
            &transition.to,
            &transition_caption(index, transition),
            style::AUTO,
        );
    }
    last
}

fn state_caption(state: &OrderedState) -> Vec<String> {
    let mut lines = vec![state.id.clone()];
    lines.extend(given(&state.clip).map(|clip| format!("plays {clip}")));
    lines.extend(given(&state.blend_param).map(|name| format!("by {name}:")));
    lines.extend(state.blend.iter().map(|point| format!("{} at {}", point.clip, point.at as f32)));
    lines.push(captions::flag(state.looping == Some(false), "once"));
    lines
}

fn transition_caption(index: usize, transition: &OrderedTransition) -> Vec<String> {
    let mut lines = requirements(transition);
    let seconds = transition.duration.unwrap_or(DEFAULT_FADE_SECONDS);
    lines.insert(0, format!("[{index}]"));
    lines.push(captions::fade(seconds, transition.inertial, transition.sync));
    lines.push(captions::effects([false, transition.silence, transition.stop_montages]));
    lines
}

/// All that an ordered machine's transition waits for.
fn requirements(transition: &OrderedTransition) -> Vec<String> {
    let phase = transition.exit_time.map(|phase| format!("phase >= {}", phase as f32));
    transition.conditions.iter().map(condition_text).chain(phase).collect()
}

#[deny(clippy::wildcard_enum_match_arm)]
fn condition_text(source::Condition { param, op, value }: &source::Condition) -> String {
    let symbol = match op {
        source::Op::True => return param.clone(),
        source::Op::False => return format!("not {param}"),
        source::Op::Greater => ">",
        source::Op::Less => "<",
        source::Op::GreaterOrEqual => ">=",
        source::Op::LessOrEqual => "<=",
        source::Op::Equal => "==",
        source::Op::NotEqual => "!=",
        _ => throng_formats::unlisted_variant(),
    };
    match value {
        Some(Value::Number(number)) => format!("{param} {symbol} {}", *number as f32),
        Some(Value::Bool(flag)) => format!("{param} {symbol} {flag}"),
        Some(Value::Pair(_)) | None => format!("{param} {symbol} 0"),
    }
}
