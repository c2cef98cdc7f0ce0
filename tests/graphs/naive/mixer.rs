//! What every kind of machine has: states, one of them current, and others fading out.

use serde_json::Value;
use throng::ChangeCause;

use super::reading::progress;
use super::{Context, Heading, Hop, Place, Played, Timing, Tree, heaviest, weighted};

#[derive(Clone)]
pub struct State {
    pub name: String,
    /// Start and End have none.
    pub node: Option<Tree>,
    /// Whether any transition resumes it.
    pub is_resumed: bool,
}

/// How a transition is made.
#[derive(Clone, Default)]
pub struct Crossing {
    pub fade: i64,
    pub curve: Value,
    pub is_inertial: bool,
    pub entry: Entry,
    pub silences: bool,
    pub breaks_loop: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Entry {
    #[default]
    Restart,
    Resume,
    Time,
    Phase,
}

impl Crossing {
    pub fn read(source: &Value, fade: i64) -> Self {
        let entry = match () {
            () if source["sync"] == "phase" => Entry::Phase,
            () if source["switch"] == "sync" => Entry::Time,
            () if source["reset"] == false => Entry::Resume,
            () => Entry::Restart,
        };
        Self {
            fade,
            curve: source["curve"].clone(),
            is_inertial: source["inertial"] == true,
            entry,
            silences: source["silence"] == true,
            breaks_loop: false,
        }
    }

    /// For how long both sides play.
    pub fn overlap(&self) -> i64 {
        if self.is_inertial { 0 } else { self.fade }
    }
}

#[derive(Clone)]
struct Visit {
    state: usize,
    /// Its own playheads, if the state can play twice at once.
    copy: Option<Tree>,
    share: f64,
    is_silent: bool,
}

#[derive(Clone)]
pub struct Mixer {
    pub path: String,
    pub states: Vec<State>,
    pub current: usize,
    outgoing: Vec<Visit>,
    crossing: Crossing,
    elapsed: i64,
}

impl Mixer {
    pub fn new(path: &str, states: Vec<State>, current: usize) -> Self {
        let (outgoing, crossing) = Default::default();
        Self { path: path.into(), states, current, outgoing, crossing, elapsed: 0 }
    }

    pub fn is_fading(&self) -> bool {
        !self.outgoing.is_empty()
    }

    pub fn drop_sources(&mut self) {
        self.outgoing.clear();
    }

    pub fn log(&self, context: &mut Context, to: usize, cause: ChangeCause) {
        let [from, to] = [self.current, to].map(|state| self.states[state].name.clone());
        context.hops.push(Hop { machine: self.path.clone(), from, to, cause });
    }

    pub fn cross(&mut self, context: &mut Context, to: usize, crossing: &Crossing) {
        let source = self.timing(context, context.heading(false));
        let has_source = self.states[self.current].node.is_some();
        let overlaps = crossing.overlap() > 0 || crossing.breaks_loop && source.has_seam;
        if overlaps && has_source && self.states[to].node.is_some() {
            self.fade_out_current(context);
            self.outgoing.iter_mut().for_each(|visit| visit.is_silent |= crossing.silences);
        } else {
            self.outgoing.clear();
        }
        (self.current, self.crossing, self.elapsed) = (to, crossing.clone(), 0);
        context.reach("an inertial transition", crossing.is_inertial);
        context.reach("a fade has a curve", self.is_fading() && !crossing.curve.is_null());

        let Some(node) = &mut self.states[to].node else { return };
        if crossing.entry != Entry::Resume {
            node.restart();
        }
        match crossing.entry {
            Entry::Time if has_source => node.put(context, Place::Time(source.time)),
            Entry::Phase if has_source => node.put(context, Place::Phase(source.phase)),
            Entry::Resume => node.put(context, Place::AsItWas),
            _ => {}
        }
        context.is_rounded |= crossing.entry == Entry::Phase;
        context.reach("a state resumes", crossing.entry == Entry::Resume);
        context.reach("time is carried to another state", crossing.entry == Entry::Time);
        context.reach("phase is carried to another state", crossing.entry == Entry::Phase);
    }

    fn fade_out_current(&mut self, context: &mut Context) {
        context.reach("a fade is interrupted", self.is_fading());
        let share = self.progress();
        self.outgoing.iter_mut().for_each(|visit| visit.share *= 1.0 - share);
        let State { node, is_resumed, .. } = &mut self.states[self.current];
        let has_one_home = *is_resumed || node.as_mut().is_some_and(|node| node.has_logic());
        let copy = node.clone().filter(|_| !has_one_home);
        self.outgoing.push(Visit { state: self.current, copy, share, is_silent: false });
        self.outgoing.retain(|visit| visit.share > 0.0);
        if self.outgoing.len() > 4 {
            context.reach("a fifth source is dropped", true);
            let least = self.outgoing.iter().map(|visit| visit.share).fold(1.0, f64::min);
            let is_least = |visit: &Visit| visit.share < least * 1.000_01;
            context.is_too_close |=
                self.outgoing.iter().filter(|visit| is_least(visit)).count() > 1;
            let lightest = self.outgoing.iter().position(is_least);
            self.outgoing.remove(lightest.unwrap());
        }
        let total: f64 = self.outgoing.iter().map(|visit| visit.share).sum();
        self.outgoing.iter_mut().for_each(|visit| visit.share /= total);
    }

    fn progress(&self) -> f64 {
        let (curve, fade) = (&self.crossing.curve, self.crossing.overlap());
        if self.is_fading() { progress(curve, self.elapsed, fade) } else { 1.0 }
    }

    pub fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played> {
        self.elapsed += dt.abs();
        let incoming = self.progress();
        let steps = self.steps(context, dt);
        let mut owed = vec![0.0; self.states.len()];
        let mut played = Vec::new();
        let speaker = self.speaker(context);
        for index in 0..self.outgoing.len() {
            let Visit { state, share, is_silent, .. } = self.outgoing[index];
            let comes_again = state == self.current
                || self.outgoing[index + 1..].iter().any(|later| later.state == state);
            let weight = owed[state] + share * (1.0 - incoming);
            let holds = self.crossing.breaks_loop && index + 1 == self.outgoing.len();
            let node = match &mut self.outgoing[index].copy {
                Some(copy) => {
                    context.reach("a state plays twice at once", comes_again);
                    copy
                }
                None if comes_again => {
                    context.reach("two visits share a home", true);
                    owed[state] = weight;
                    continue;
                }
                None => self.states[state].node.as_mut().unwrap(),
            };
            let dt = node.timing(context, context.heading(holds)).short_of_seam(steps[index]);
            context.reach("a broken loop is held", dt != steps[index]);
            let mut beneath = context.sought(false, |context| node.step(context, dt));
            context.reach(
                "a source is silenced",
                is_silent && beneath.iter().any(|it| !it.calls.is_empty()),
            );
            beneath.iter_mut().filter(|_| is_silent).for_each(|each| each.calls.clear());
            hush(&mut beneath, state, &speaker, context);
            played.extend(weighted(beneath, [weight; 7]));
        }
        if let Some(node) = &mut self.states[self.current].node {
            let dt = steps[self.outgoing.len()];
            let mut beneath = node.step(context, dt);
            hush(&mut beneath, self.current, &speaker, context);
            played.extend(weighted(beneath, [incoming + owed[self.current]; 7]));
        }
        if self.elapsed >= self.crossing.overlap() {
            self.outgoing.clear();
        }
        played
    }

    /// In a fade by phase, the heaviest state that is not silent, and its calls.
    fn speaker(&mut self, context: &mut Context) -> Option<(usize, Vec<String>)> {
        if self.crossing.entry != Entry::Phase || !self.is_fading() {
            return None;
        }
        let heard = self.outgoing.iter().filter(|visit| !visit.is_silent);
        let heard = heard.map(|visit| (visit.state, visit.share * (1.0 - self.progress())));
        let (states, weights): (Vec<_>, Vec<_>) =
            heard.chain([(self.current, self.progress())]).unzip();
        let most = weights[heaviest(&weights)];
        context.is_too_close |=
            weights.len() > 2 && weights.iter().filter(|&&it| it > most - 1e-5).count() > 1;
        let state = states[heaviest(&weights)];
        Some((state, self.states[state].node.as_mut()?.calls())).filter(|it| !it.1.is_empty())
    }

    /// Each visit's time for a step. In a fade by phase, all cover one share of their cycles.
    fn steps(&self, context: &Context, dt: i64) -> Vec<i64> {
        if self.crossing.entry != Entry::Phase || !self.is_fading() {
            return vec![dt; self.outgoing.len() + 1];
        }
        let home = |state: usize| self.states[state].node.as_ref().unwrap();
        let outgoing = self.outgoing.iter().map(|visit| {
            (
                visit.copy.as_ref().unwrap_or(home(visit.state)),
                visit.share * (1.0 - self.progress()),
            )
        });
        let all = outgoing.chain([(home(self.current), self.progress())]);
        let periods = Vec::from_iter(all.map(|(node, weight)| {
            let timing = node.timing(context, context.heading(false));
            (timing.length as f64 / timing.rate.abs(), weight)
        }));
        let moving = || periods.iter().filter(|(period, _)| period.is_finite());
        let total: f64 = moving().map(|(_, weight)| weight).sum();
        let mean = moving().map(|(period, weight)| period * weight).sum::<f64>() / total;
        let steps = periods.iter().map(|(period, _)| dt as f64 * period / mean);
        steps.map(|step| if step.is_finite() { step.round() as i64 } else { dt }).collect()
    }

    pub fn timing(&self, context: &Context, heading: Heading) -> Timing {
        let node = self.states[self.current].node.as_ref();
        node.map_or(Timing::default(), |node| node.timing(context, heading))
    }

    pub fn restart_in(&mut self, state: usize) {
        self.current = state;
        self.outgoing.clear();
        self.states[state].node.iter_mut().for_each(|node| node.restart());
    }

    pub fn put(&mut self, context: &Context, place: Place) {
        self.states[self.current].node.iter_mut().for_each(|node| node.put(context, place));
    }

    pub fn nodes(&mut self) -> Vec<&mut Tree> {
        self.states.iter_mut().flat_map(|state| &mut state.node).collect()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.states.iter().position(|state| state.name == name)
    }

    pub fn state(&self) -> Option<(&str, &str)> {
        Some((&self.path, &self.states[self.current].name))
    }
}

/// Takes the calls that the `speaker` makes from what another `state` has played.
fn hush(
    played: &mut [Played],
    state: usize,
    speaker: &Option<(usize, Vec<String>)>,
    context: &mut Context,
) {
    let Some((_, calls)) = speaker.as_ref().filter(|it| it.0 != state) else { return };
    for each in played.iter_mut().filter(|each| !each.is_hushed) {
        context.reach(
            "a fade in step makes a call once",
            each.calls.iter().any(|it| calls.contains(&it.1)),
        );
        each.calls.retain(|(_, name)| !calls.contains(name));
        each.is_hushed = true;
    }
}

/// The methods of [`Node`](super::Node) that a machine leaves to its mixer.
macro_rules! left_to_the_mixer {
    () => {
        fn inputs(&mut self) -> Vec<&mut Tree> {
            self.mixer.nodes()
        }

        fn calls(&mut self) -> Vec<String> {
            super::common_calls(self.inputs())
        }

        fn has_logic(&mut self) -> bool {
            true
        }
    };
}
pub(super) use left_to_the_mixer;
