//! Transition nodes.

use serde_json::Value;
use throng::ChangeCause;

use super::mixer::{Crossing, Entry, Mixer, State, left_to_the_mixer};
use super::reading::{join, list, text, units};
use super::{Context, Heading, Knob, Node, Place, Played, Reader, Timing, Tree};

#[derive(Clone)]
pub struct Switch {
    mixer: Mixer,
    request: String,
    crossing: Crossing,
    allows_self: bool,
    /// For each input that advances by itself, whether it breaks a loop to do so.
    advances: Vec<Option<bool>>,
}

impl Switch {
    pub fn read(reader: &mut Reader, node: &Value, path: &str) -> Self {
        let inputs = list(&node["inputs"]);
        let request = reader.own(path, "transition_request", Knob::Request(inputs.len()), 0.0);
        let state = |input: &Value| State {
            name: text(&input["name"]).into(),
            node: Some(reader.node(&input["node"], &join(path, text(&input["name"])))),
            is_resumed: input["reset"] == false,
        };
        let mut mixer = Mixer::new(path, inputs.iter().map(state).collect(), 0);
        mixer.current = mixer.find(text(&node["initial"])).unwrap_or(0);
        let advance = |input: &Value| {
            (input["auto_advance"] == true).then_some(input["break_loop_at_end"] == true)
        };
        Self {
            mixer,
            request,
            crossing: Crossing::read(node, units(&node["xfade"], 0.0)),
            allows_self: node["allow_self_transitions"] == true,
            advances: inputs.iter().map(advance).collect(),
        }
    }
}

impl Node for Switch {
    fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played> {
        let current = self.mixer.current;
        let asked = (context.take(&self.request, 0.0) as usize).checked_sub(1);
        let asked = asked.filter(|&input| input != current || self.allows_self);
        let is_ending =
            self.advances[current].filter(|_| !context.is_held).is_some_and(|break_loop| {
                let timing = self.mixer.timing(context, context.heading(break_loop));
                timing.is_ending(self.crossing.overlap(), dt)
            });
        context.reach("an input is requested", asked.is_some());
        context.reach("an input advances by itself", asked.is_none() && is_ending);
        if let Some(to) = asked.or(is_ending.then_some((current + 1) % self.advances.len())) {
            let entry =
                if self.mixer.states[to].is_resumed { Entry::Resume } else { Entry::Restart };
            self.mixer.log(context, to, ChangeCause::Auto);
            let breaks_loop = asked.is_none() && self.advances[current] == Some(true);
            self.mixer.cross(
                context,
                to,
                &Crossing { entry, breaks_loop, ..self.crossing.clone() },
            );
        }
        self.mixer.step(context, dt)
    }

    fn timing(&self, context: &Context, heading: Heading) -> Timing {
        self.mixer.timing(context, heading)
    }

    fn restart(&mut self) {
        self.mixer.restart_in(self.mixer.current);
    }

    fn state(&self) -> Option<(&str, &str)> {
        self.mixer.state()
    }

    fn put(&mut self, context: &Context, place: Place) {
        self.mixer.put(context, place);
    }

    left_to_the_mixer!();
}
