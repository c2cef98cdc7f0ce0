//! A shot played over a base on request.

use serde_json::Value;

use super::reading::{Filter, progress, units};
use super::{
    Context, Heading, Knob, Node, Place, Played, Reader, Timing, Tree, step_input, weighted,
};

#[derive(Clone)]
pub struct OneShot {
    source: Value,
    path: String,
    request: String,
    base: Tree,
    shot: Tree,
    filter: Filter,
    /// Since it was fired, if it is running.
    elapsed: Option<i64>,
    /// The weight that a requested fade-out began at, and the time since.
    leaving: Option<(f64, i64)>,
    until_restart: Option<i64>,
    weight: f64,
    /// How its last step was heading.
    heading: Heading,
}

impl OneShot {
    pub fn read(reader: &mut Reader, node: &Value, path: &str) -> Self {
        let mut source = node.clone();
        (source["base"], source["shot"]) = (Value::Null, Value::Null);
        Self {
            source,
            path: path.into(),
            request: reader.own(path, "request", Knob::Request(3), 0.0),
            base: reader.input(node, "base", path),
            shot: reader.input(node, "shot", path),
            filter: reader.filter(&node["filter"]),
            elapsed: None,
            leaving: None,
            until_restart: None,
            weight: 0.0,
            heading: Heading { reversed: false, break_loop: node["break_loop_at_end"] == true },
        }
    }

    fn fade_out(&self) -> i64 {
        units(&self.source["fade_out"], 0.0)
    }

    fn is_over(&self, context: &Context) -> bool {
        self.shot.timing(context, self.heading).remaining == Some(0)
            || self.leaving.is_some_and(|(_, since)| since >= self.fade_out())
    }

    fn read_request(&mut self, context: &mut Context, dt: i64) {
        let request = context.take(&self.request, 0.0) as u8;
        if request == 3 && self.elapsed.is_some() {
            context.reach("a shot is faded out", true);
            self.leaving.get_or_insert((self.weight, 0));
        }
        if self.elapsed.is_some() && self.is_over(context) {
            context.reach("a shot ends", true);
            self.switch_off();
            let restart = self.source.get("auto_restart");
            self.until_restart = restart.map(|restart| units(&restart["delay"], 1.0));
        }
        let is_due = self.until_restart.is_some_and(|wait| wait <= 0);
        self.until_restart = self.until_restart.map(|wait| wait - dt.abs());
        if request == 2 {
            context.reach("a shot is aborted", self.elapsed.is_some());
            self.switch_off();
        } else if request == 1 || is_due {
            context.reach("a shot restarts itself", is_due);
            context.reach("a running shot is fired", self.elapsed.is_some());
            self.shot.restart();
            self.elapsed.get_or_insert(0);
            (self.leaving, self.until_restart) = (None, None);
        }
    }

    /// Works out the weight that the shot will have after a step at its present rate.
    fn weigh(&mut self, context: &Context, dt: i64) {
        let (fade_out, source) = (self.fade_out(), &self.source);
        let Some(elapsed) = &mut self.elapsed else { return };
        *elapsed += dt.abs();
        self.heading.reversed = context.is_reversed;
        let left_after = |time| 1.0 - progress(&source["fade_out_curve"], time, fade_out);
        let Timing { remaining, rate, .. } = self.shot.timing(context, self.heading);

        self.weight = progress(&source["fade_in_curve"], *elapsed, units(&source["fade_in"], 0.0));
        if let Some(remaining) = remaining.filter(|_| fade_out > 0) {
            let own = (remaining as f64 / rate.abs()).round() as i64 - dt.abs();
            let left = if rate == 0.0 { remaining } else { own };
            self.weight = self.weight.min(left_after(fade_out - left));
        }
        if let Some((from, since)) = &mut self.leaving {
            *since += dt.abs();
            self.weight = self.weight.min(*from * left_after(*since));
        }
    }

    fn switch_off(&mut self) {
        (self.elapsed, self.leaving, self.until_restart, self.weight) = (None, None, None, 0.0);
    }

    fn is_additive(&self) -> bool {
        self.source["additive"] == true
    }
}

impl Node for OneShot {
    fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played> {
        if !context.is_held {
            self.read_request(context, dt);
            self.weigh(context, dt);
        }
        let taken = if self.is_additive() { 0.0 } else { self.weight };
        let left = self.filter.taken.map(|share| 1.0 - taken * share);
        let mut played = step_input(&mut self.base, left, self.source["sync"] == true, context, dt);
        if self.elapsed.is_some() {
            context.reach("a shot is added", self.is_additive());
            let dt = self.shot.timing(context, self.heading).short_of_seam(dt);
            let shot = context.sought(false, |context| self.shot.step(context, dt));
            played.extend(weighted(shot, self.filter.overlay.map(|share| self.weight * share)));
        }
        played
    }

    fn timing(&self, context: &Context, heading: Heading) -> Timing {
        let shot_leads = !self.is_additive() && self.weight >= 0.5;
        if shot_leads { &self.shot } else { &self.base }.timing(context, heading)
    }

    fn inputs(&mut self) -> Vec<&mut Tree> {
        vec![&mut self.base, &mut self.shot]
    }

    fn restart(&mut self) {
        self.switch_off();
        self.base.restart();
        self.shot.restart();
    }

    fn put(&mut self, context: &Context, place: Place) {
        self.base.put(context, place);
    }

    fn has_logic(&mut self) -> bool {
        true
    }

    fn activity(&self, context: &Context) -> Option<(&str, bool)> {
        Some((&self.path, self.elapsed.is_some() && !self.is_over(context)))
    }
}
