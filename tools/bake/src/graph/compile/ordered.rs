//! Ordered machines, whose states are all cycles.

use std::ops::RangeInclusive;

use throng_formats::events::EventKey;
use throng_formats::graphs::{
    Comparison, Condition, Cycle, Layout, Machine, Op, Operand, PHASE_UNITS, Transition, Wait,
};
use throng_formats::source::graph::{
    self as source, Body, Node, NodeKind, OrderedMachine, OrderedState, OrderedTransition,
    StateEvent, SyncBy,
};

use super::states::{self, StateNames};
use super::{Compiler, Site, parameters, spaces};
use crate::graph::report::MAX_NAME;
use crate::graph::{describe, given};
use crate::json::Place;
use crate::model::Event;
use crate::{LoopMode, Time, events};

pub(in crate::graph) const DEFAULT_FADE_SECONDS: f64 = 0.2;
pub(super) const SPEEDS: RangeInclusive<f64> = 0.0..=10.0;
const MAX_FADE: Time = Time::from_secs(10);
const MAX_POINTS: usize = 16;
const MAX_EVENTS: usize = 32;
/// Editors of this dialect start new graphs with these clips, which a rig may call more plainly.
const FALLBACK_CLIPS: [(&str, &str); 3] =
    [("Idle_Loop", "idle"), ("Walk_Loop", "walk"), ("Jog_Fwd_Loop", "run")];

/// The events of all the ordered machines in a graph.
pub(in crate::graph) fn state_events(graph: &source::Graph) -> Vec<Event> {
    let (mut machines, mut nodes) = match &graph.body {
        Body::Ordered(machine) => (vec![machine], Vec::new()),
        Body::Root { root } => (Vec::new(), vec![root]),
    };
    while let Some(node) = nodes.pop() {
        match Node::kind(node) {
            Some(NodeKind::Ordered(machine)) => machines.push(machine),
            kind => nodes.extend(kind.into_iter().flat_map(NodeKind::children)),
        }
    }
    let states = machines.into_iter().flat_map(|machine| &machine.states);
    states.flat_map(|state| &state.events).flat_map(events_of).collect()
}

/// The call that an event of a state makes, and its sound. Their time is in phase units.
fn events_of(event: &StateEvent) -> impl Iterator<Item = Event> {
    let (at, volume) = (Time::from_units(phase_units(event.time)), event.volume.unwrap_or(1.0));
    let sound = given(&event.sound).map(|sound| Event::audio(at, sound, volume as f32));
    [Event::method(at, &event.name)].into_iter().chain(sound)
}

/// Rounds down, as playheads do, so that 2/3 is reached two thirds of the way through a cycle.
fn phase_units(phase: f64) -> i64 {
    /// In phase units: more than the error in a decimal fraction, as an `f64`.
    const SLACK: f64 = 1e-3;

    // Editors keep phases as f32 and print them long: 0.10000000149 means 0.1.
    let single = phase as f32;
    let printed_long = (f64::from(single) - phase).abs() < 1e-11;
    let meant = if printed_long { single.to_string().parse().unwrap_or(phase) } else { phase };
    ((meant * PHASE_UNITS as f64 + SLACK) as i64).min(PHASE_UNITS)
}

/// The state that a transition leaves, unless it leaves them all.
fn source_of(transition: &OrderedTransition) -> Option<&str> {
    given(&transition.from).filter(|&from| from != "*")
}

impl Compiler<'_> {
    pub(super) fn ordered(&mut self, source: &OrderedMachine, site: &Site) -> Option<Op> {
        self.parameters.add_built_ins();
        let list = site.field("states");
        if source.states.is_empty() {
            let whole = if site.place.is_root() { "graph" } else { "machine" };
            self.report.problem(&list, format!("a {whole} needs at least one"));
        }
        let first = self.graph.states.len();
        let mut machine =
            self.add_states(source.states.iter().map(|state| state.id.as_str()), site);
        let by_markers: Vec<_> =
            source.transitions.iter().filter(|it| it.sync == Some(SyncBy::Markers)).collect();

        let mut names = StateNames::new();
        for (index, state) in source.states.iter().enumerate() {
            let (site, id) = (site.child(list.index(index), &state.id), &state.id);
            self.report.id(&site.field("id"), id);
            names.add(id, first + index, &site.field("id"), &mut self.report);
            let shows_markers = by_markers
                .iter()
                .any(|it| it.to == *id || source_of(it).is_none_or(|from| from == id));
            let node =
                self.add_node(&site, |this| this.state_cycle(state, shows_markers, &site.place));
            self.graph.states[first + index].node = node;
            self.graph.states[first + index].events =
                self.events(&state.events, &site.field("events"));
        }
        for (index, transition) in source.transitions.iter().enumerate() {
            self.ordered_transition(
                transition,
                &names,
                &mut machine,
                &site.place.item("transitions", index),
            );
        }
        if !source.initial.is_empty() {
            machine.initial =
                names.find(&source.initial, &site.field("initial"), &mut self.report)? as u16;
        }
        self.warn_of_unreachable(&machine, (0..source.states.len()).map(|index| list.index(index)));
        Some(Op::Machine(machine))
    }

    /// `shows_markers` is whether a transition may want to know where its markers are.
    fn state_cycle(
        &mut self,
        state: &OrderedState,
        shows_markers: bool,
        place: &Place,
    ) -> Option<Op> {
        let mut parameter = |field, name| self.number(given(name)?, &place.field(field));
        let position = parameter("blend_param", &state.blend_param);
        let speed_factor = parameter("speed_param", &state.speed_param);
        let points = self.state_points(state, place);
        let speed = self.report.within(&place.field("speed"), state.speed.unwrap_or(1.0), SPEEDS);

        let mode = if state.looping == Some(false) { LoopMode::None } else { LoopMode::Linear };
        let (clips, places): (Vec<_>, Vec<_>) =
            points?.into_iter().map(|(clip, at)| ((clip, mode), at)).unzip();
        let strides = match (state.sync, &clips[..]) {
            (Some(SyncBy::Markers), _) => self.shared_strides(&clips, &place.field("sync")),
            (_, &[(clip, _)]) if shows_markers => self.own_strides(clip, mode),
            _ => None,
        };
        Some(Op::Cycle(Cycle {
            layout: if clips.len() == 1 { Layout::Single } else { spaces::line(position?, places) },
            clips,
            discrete: false,
            period: None,
            speed: speed as f32,
            speed_factor: speed_factor.unwrap_or(Operand::Constant(1.0)),
            strides,
        }))
    }

    /// Each clip and its place, in rising order of place.
    fn state_points(&mut self, state: &OrderedState, place: &Place) -> Option<Vec<(u32, f32)>> {
        let (clip, count) = (given(&state.clip), state.blend.len());
        match (clip, count) {
            (None, 0) => self.report.problem(place, "it needs a \"clip\" or a \"blend\""),
            (Some(_), 1..) => self.report.problem(place, "it has both a \"clip\" and a \"blend\""),
            _ => {}
        }
        if count > 1 && given(&state.blend_param).is_none() {
            self.report.problem(place, "its blend needs a \"blend_param\"");
        }
        self.report.at_most(&place.field("blend"), count, MAX_POINTS);

        let mut points =
            Vec::from_iter(clip.map(|name| (self.stock_clip(&place.field("clip"), name), 0.0)));
        for (index, point) in state.blend.iter().enumerate() {
            let place = place.item("blend", index);
            let at = self.report.number(&place.field("at"), point.at);
            if state.blend[..index].iter().any(|other| other.at as f32 == at) {
                self.refuse_shared_place(&place.field("at"), at);
            }
            let clip = self.stock_clip(&place.field("clip"), &point.clip);
            clip.inspect(|&clip| self.require_length(&place.field("clip"), clip));
            points.push((clip, at));
        }
        points.sort_by(|a, b| a.1.total_cmp(&b.1));
        points.into_iter().map(|(clip, at)| Some((clip?, at))).collect()
    }

    fn stock_clip(&mut self, place: &Place, name: &str) -> Option<u32> {
        let mut known = self.assets.clips.iter().map(|clip| clip.name.as_str());
        if !known.clone().any(|clip| clip == name)
            && let Some((_, plain)) = FALLBACK_CLIPS.iter().find(|(usual, _)| *usual == name)
            && let Some(clip) = known.find(|clip| clip.eq_ignore_ascii_case(plain))
        {
            self.report.warning(place, format!("there is no {name:?}, so {clip:?} plays instead"));
            return self.find_clip(place, clip);
        }
        self.find_clip(place, name)
    }

    fn events(&mut self, events: &[StateEvent], list: &Place) -> Vec<EventKey> {
        self.report.at_most(list, events.len(), MAX_EVENTS);
        for (index, event) in events.iter().enumerate() {
            let place = list.index(index);
            if !(1..=MAX_NAME).contains(&event.name.chars().count()) {
                self.report.problem(
                    &place.field("name"),
                    format!("it must have 1 to {MAX_NAME} characters"),
                );
            }
            self.report.within(&place.field("volume"), event.volume.unwrap_or(1.0), 0.0..=1e6);
            self.report.within(&place.field("time"), event.time, 0.0..=1.0);
        }
        events::store(&Vec::from_iter(events.iter().flat_map(events_of)), self.assets.names)
    }

    /// Also lists the transition among the exits of its source, or of the whole machine.
    fn ordered_transition(
        &mut self,
        source: &OrderedTransition,
        names: &StateNames<'_, usize>,
        machine: &mut Machine,
        place: &Place,
    ) {
        let from =
            source_of(source).and_then(|id| names.find(id, &place.field("from"), &mut self.report));
        let to = names.find(&source.to, &place.field("to"), &mut self.report).unwrap_or(0);
        let seconds = source.duration.unwrap_or(DEFAULT_FADE_SECONDS);
        let duration = self.report.time(&place.field("duration"), seconds, MAX_FADE);
        let exit = source
            .exit_time
            .map(|exit| self.report.within(&place.field("exit_time"), exit, 0.0..=1.0));
        let tests = source.conditions.iter().enumerate();
        let conditions: Vec<_> = tests
            .filter_map(|(index, test)| self.test(test, &place.item("conditions", index)))
            .collect();

        let needs = describe::needs_of_ordered(source);
        let transition = Transition {
            to: to as u16,
            duration,
            curve: self.report.curve(&place.field("curve"), &source.curve),
            inertial: source.inertial,
            entry: states::entry(source.sync, None),
            wait: exit.map_or(Wait::Nothing, |exit| Wait::Phase(phase_units(exit))),
            conditions,
            expression: Vec::new(),
            description: describe::transition(
                place,
                source_of(source).unwrap_or("*"),
                &source.to,
                &needs,
            ),
        };
        let index = self.add_transition(transition);
        from.map_or(&mut machine.any_exits, |from| &mut self.graph.states[from].exits).push(index);
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    fn test(&mut self, source: &source::Condition, place: &Place) -> Option<Condition> {
        let value = parameters::scalar(source.value, &place.field("value"), &mut self.report);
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
            self.report.ok(&place.field("param"), self.parameters.plain(&source.param))?;
        Some(Condition { parameter, comparison, value })
    }
}
