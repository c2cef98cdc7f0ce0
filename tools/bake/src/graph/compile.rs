//! Compiles an ordered state machine: names become indices, and seconds become units.

use throng_formats::events::EventKey;
use throng_formats::graphs::{
    Comparison, Condition, Graph, PHASE_UNITS, Parameter, Point, State, Transition,
};
use throng_formats::limits::MAX_STATES;
use throng_formats::source::ordered::{self, Op};

use super::parameters;
use super::report::{MAX_NAME, Report};
use crate::model::{Clip, Event};
use crate::names::Names;
use crate::{Time, events};

const MAX_POINTS: usize = 16;
const MAX_EVENTS: usize = 32;
const DEFAULT_FADE_SECONDS: f64 = 0.2;
/// Editors of this dialect start new graphs with these clips, which a rig may call more plainly.
const FALLBACK_CLIPS: [(&str, &str); 3] =
    [("Idle_Loop", "idle"), ("Walk_Loop", "walk"), ("Jog_Fwd_Loop", "run")];

/// The graph is only fit for use if the report has no problems.
pub(super) fn compile(source: &ordered::Graph, clips: &[&Clip], names: &Names) -> (Graph, Report) {
    let mut report = Report::default();
    let parameters = parameters::declare(&source.parameters, &mut report);
    let mut compiler = Compiler { source, clips, names, parameters, report };
    let mut graph = compiler.graph();
    parameters::find_ranges(&mut graph);
    (graph, compiler.report)
}

/// The call that an event of a state makes, and its sound. Their time is in phase units.
pub(super) fn events_of(event: &ordered::Event) -> impl Iterator<Item = Event> {
    let (at, volume) = (Time::from_units(phase_units(event.time)), event.volume.unwrap_or(1.0));
    let sound = given(&event.sound).map(|sound| Event::audio(at, sound, volume as f32));
    [Event::method(at, &event.name)].into_iter().chain(sound)
}

/// Editors write an empty string for a name that is not set.
fn given(name: &Option<String>) -> Option<&str> {
    name.as_deref().filter(|name| !name.is_empty())
}

/// Rounds down, as playheads do, so that 2/3 is reached two thirds of the way through a cycle.
fn phase_units(phase: f64) -> i64 {
    /// In phase units: more than the error in a decimal fraction, as an `f64`.
    const SLACK: f64 = 1e-3;

    // Editors keep phases as f32 and print them long: 0.10000000149 means 0.1.
    let single = phase as f32;
    let printed_long = (f64::from(single) - phase).abs() < 1e-11;
    let meant = if printed_long { single.to_string().parse().unwrap_or(phase) } else { phase };
    (meant * PHASE_UNITS as f64 + SLACK) as i64
}

struct Compiler<'a> {
    source: &'a ordered::Graph,
    clips: &'a [&'a Clip],
    names: &'a Names,
    parameters: Vec<Parameter>,
    report: Report,
}

impl Compiler<'_> {
    fn graph(&mut self) -> Graph {
        let source = self.source;
        self.report.id("id", &source.id);
        self.report.unknown_fields("", &source.unknown);
        self.report.at_most("parameters", self.parameters.len(), MAX_STATES);
        self.report.at_most("states", source.states.len(), MAX_STATES);
        self.report.at_most("transitions", source.transitions.len(), MAX_STATES);
        if source.states.is_empty() {
            self.report.problem("states", "a graph needs at least one");
        }

        let mut states: Vec<_> = (0..source.states.len()).map(|index| self.state(index)).collect();
        let transitions =
            (0..source.transitions.len()).map(|index| self.transition(index, &mut states));
        let transitions = transitions.collect();
        let initial = match source.initial.as_str() {
            "" => None,
            id => self.find_state("initial".into(), id),
        };
        Graph {
            id: source.id.clone(),
            parameters: self.parameters.clone(),
            states,
            transitions,
            initial: initial.unwrap_or(0),
        }
    }

    fn state(&mut self, index: usize) -> State {
        let (state, place) = (&self.source.states[index], format!("states[{index}]"));
        self.report.unknown_fields(&place, &state.unknown);
        self.report.id(format!("{place}.id"), &state.id);
        if self.source.states[..index].iter().any(|other| other.id == state.id) {
            self.report.problem(
                format!("{place}.id"),
                format!("another state is called {:?} too", state.id),
            );
        }
        let mut parameter =
            |field, name| self.find_parameter(format!("{place}.{field}"), given(name)?);
        State {
            id: state.id.clone(),
            blend_parameter: parameter("blend_param", &state.blend_param),
            speed_parameter: parameter("speed_param", &state.speed_param),
            points: self.points(&place, state),
            looping: state.looping.unwrap_or(true),
            speed: self.report.within(
                format!("{place}.speed"),
                state.speed.unwrap_or(1.0),
                0.0..=10.0,
            ) as f32,
            events: self.events(&place, &state.events),
            exits: Vec::new(),
        }
    }

    fn points(&mut self, place: &str, state: &ordered::State) -> Vec<Point> {
        let (clip, count) = (given(&state.clip), state.blend.len());
        match (clip, count) {
            (None, 0) => self.report.problem(place, "it needs a \"clip\" or a \"blend\""),
            (Some(_), 1..) => self.report.problem(place, "it has both a \"clip\" and a \"blend\""),
            _ => {}
        }
        if count > 1 && given(&state.blend_param).is_none() {
            self.report.problem(place, "its blend needs a \"blend_param\"");
        }
        self.report.at_most(format!("{place}.blend"), count, MAX_POINTS);

        let clip = clip.and_then(|name| self.find_clip(format!("{place}.clip"), name));
        let mut points = Vec::from_iter(clip.map(|clip| Point { clip, at: 0.0 }));
        for (index, point) in state.blend.iter().enumerate() {
            let place = format!("{place}.blend[{index}]");
            self.report.unknown_fields(&place, &point.unknown);
            let at = self.report.number(format!("{place}.at"), point.at);
            if state.blend[..index].iter().any(|other| other.at as f32 == at) {
                self.report.problem(format!("{place}.at"), format!("another point is at {at} too"));
            }
            let Some(clip) = self.find_clip(format!("{place}.clip"), &point.clip) else { continue };
            if self.clips[clip as usize].length == Time::ZERO {
                let cause = format!("{:?} has no length, so it cannot share a cycle", point.clip);
                self.report.problem(format!("{place}.clip"), cause);
            }
            points.push(Point { clip, at });
        }
        points.sort_by(|a, b| a.at.total_cmp(&b.at));
        points
    }

    fn events(&mut self, place: &str, events: &[ordered::Event]) -> Vec<EventKey> {
        self.report.at_most(format!("{place}.events"), events.len(), MAX_EVENTS);
        for (index, event) in events.iter().enumerate() {
            let place = format!("{place}.events[{index}]");
            self.report.unknown_fields(&place, &event.unknown);
            if !(1..=MAX_NAME).contains(&event.name.chars().count()) {
                self.report.problem(
                    format!("{place}.name"),
                    format!("it must have 1 to {MAX_NAME} characters"),
                );
            }
            self.report.within(format!("{place}.volume"), event.volume.unwrap_or(1.0), 0.0..=1e6);
            self.report.within(format!("{place}.time"), event.time, 0.0..=1.0);
        }
        events::store(&Vec::from_iter(events.iter().flat_map(events_of)), self.names)
    }

    /// Also lists the transition among the exits of the states that it can leave.
    fn transition(&mut self, index: usize, states: &mut [State]) -> Transition {
        let (source, place) = (&self.source.transitions[index], format!("transitions[{index}]"));
        self.report.unknown_fields(&place, &source.unknown);
        let from = given(&source.from).filter(|&from| from != "*");
        let from = from.and_then(|from| self.find_state(format!("{place}.from"), from));
        let to = self.find_state(format!("{place}.to"), &source.to).unwrap_or(0);
        for (state, id) in states.iter_mut().zip(0..=u16::MAX) {
            if from.map_or(id != to, |from| id == from) {
                state.exits.push(index as u16);
            }
        }

        let seconds = source.duration.unwrap_or(DEFAULT_FADE_SECONDS);
        let seconds = self.report.within(format!("{place}.duration"), seconds, 0.0..=10.0);
        let exit = source
            .exit_time
            .map(|exit| self.report.within(format!("{place}.exit_time"), exit, 0.0..=1.0));
        let conditions = source.conditions.iter().enumerate();
        Transition {
            to,
            // Editors keep durations as f32 and print them long: 0.10000000149 means 0.1.
            duration: Time::from_secs_f32(seconds as f32).unwrap_or_default(),
            exit_phase: exit.map(phase_units),
            conditions: conditions
                .filter_map(|(index, test)| {
                    self.condition(&format!("{place}.conditions[{index}]"), test)
                })
                .collect(),
        }
    }

    fn condition(&mut self, place: &str, source: &ordered::Condition) -> Option<Condition> {
        self.report.unknown_fields(place, &source.unknown);
        let value = self.report.number(format!("{place}.value"), source.value);
        let (comparison, value) = match source.op {
            Op::Greater => (Comparison::Greater, value),
            Op::Less => (Comparison::Less, value),
            Op::GreaterOrEqual => (Comparison::GreaterOrEqual, value),
            Op::LessOrEqual => (Comparison::LessOrEqual, value),
            Op::Equal => (Comparison::Equal, value),
            Op::NotEqual => (Comparison::NotEqual, value),
            Op::True => (Comparison::NotEqual, 0.0),
            Op::False => (Comparison::Equal, 0.0),
        };
        let parameter = self.find_parameter(format!("{place}.param"), &source.param)?;
        Some(Condition { parameter, comparison, value })
    }

    fn find_state(&mut self, place: String, id: &str) -> Option<u16> {
        let known = self.source.states.iter().map(|state| state.id.as_str());
        self.report.find(place, "state", id, known).map(|index| index as u16)
    }

    fn find_parameter(&mut self, place: String, name: &str) -> Option<u16> {
        let known = self.parameters.iter().map(|parameter| parameter.name.as_str());
        self.report.find(place, "parameter", name, known).map(|index| index as u16)
    }

    fn find_clip(&mut self, place: String, name: &str) -> Option<u32> {
        let known = self.clips.iter().map(|clip| clip.name.as_str());
        let mut name = name;
        if !known.clone().any(|clip| clip == name)
            && let Some((_, plain)) = FALLBACK_CLIPS.iter().find(|(usual, _)| *usual == name)
            && let Some(clip) = known.clone().find(|clip| clip.eq_ignore_ascii_case(plain))
        {
            self.report.warning(&place, format!("there is no {name:?}, so {clip:?} plays instead"));
            name = clip;
        }
        self.report.find(place, "clip", name, known).map(|index| index as u32)
    }
}
