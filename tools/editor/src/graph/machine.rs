//! The states and transitions of a machine, whether it is routed or ordered.

use egui::Pos2;
use serde_json::{Value, json};
use throng_bake::graph::{ANY, END, START};

use super::layout;
use crate::json::{self, Pointer};
use crate::project::Refusal;

/// A machine in a graph file.
#[derive(Clone)]
pub struct Machine {
    pub pointer: Pointer,
    pub is_ordered: bool,
}

impl Machine {
    /// The machine at a pointer.
    pub fn new(pointer: &Pointer, document: &Value) -> Self {
        Self { pointer: pointer.clone(), is_ordered: pointer.get(document)["type"] != "machine" }
    }

    /// The field that names a state.
    pub fn name_field(&self) -> &'static str {
        if self.is_ordered { "id" } else { "name" }
    }

    /// The states that every such machine has.
    pub fn built_in_states(&self) -> &'static [&'static str] {
        if self.is_ordered { &[START, ANY] } else { &[START, ANY, END] }
    }

    pub fn states<'a>(&self, document: &'a Value) -> &'a [Value] {
        json::items(&self.pointer.get(document)["states"])
    }

    pub fn transitions<'a>(&self, document: &'a Value) -> &'a [Value] {
        json::items(&self.pointer.get(document)["transitions"])
    }

    pub fn state(&self, index: usize) -> Pointer {
        self.pointer.to("states").to(index)
    }

    pub fn transition(&self, index: usize) -> Pointer {
        self.pointer.to("transitions").to(index)
    }

    pub fn state_names<'a>(&self, document: &'a Value) -> impl Iterator<Item = &'a str> + use<'a> {
        let field = self.name_field();
        self.states(document).iter().map(move |state| json::text(&state[field]))
    }

    /// The state that the machine begins in, unless only transitions from `Start` say.
    pub fn initial<'a>(&self, document: &'a Value) -> Option<&'a str> {
        let named = self.pointer.get(document)["initial"].as_str().filter(|it| !it.is_empty());
        named.or(self.state_names(document).next().filter(|_| self.is_ordered))
    }

    /// The names of the states that a transition leaves and enters.
    pub fn ends<'a>(&self, transition: &'a Value) -> [&'a str; 2] {
        let from = json::text(&transition["from"]);
        [if from.is_empty() && self.is_ordered { ANY } else { from }, json::text(&transition["to"])]
    }

    /// What a transition waits for, in a few words.
    pub fn summary(&self, transition: &Value) -> String {
        let tests = json::items(&transition["conditions"]).iter().map(|condition| {
            let (name, value) = (json::text(&condition["param"]), &condition["value"]);
            let sign = match json::text(&condition["op"]) {
                "True" => return name.to_owned(),
                "False" => return format!("not {name}"),
                "Greater" => ">",
                "Less" => "<",
                "GreaterOrEqual" => ">=",
                "LessOrEqual" => "<=",
                "Equal" => "==",
                _ => "!=",
            };
            format!("{name} {sign} {}", if value.is_null() { json!(0) } else { value.clone() })
        });
        let written = ["condition", "expression"].map(|it| json::text(&transition[it]).to_owned());
        let waits = [
            transition["exit_time"].as_f64().map(|phase| format!("at {:.0}%", 100.0 * phase)),
            (transition["switch"] == "at_end").then(|| "at end".to_owned()),
            (!self.is_ordered && transition["advance"] != "auto").then(|| {
                if transition["advance"] == "disabled" { "disabled" } else { "by travel" }
                    .to_owned()
            }),
        ];
        let parts = tests.chain(written).chain(waits.into_iter().flatten());
        Vec::from_iter(parts.filter(|part| !part.is_empty())).join(", ")
    }

    /// A name for a new state, as near to `wanted` as the machine allows.
    pub fn free_name(&self, document: &Value, wanted: &str) -> String {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_".contains(it);
        let wanted =
            wanted.replace(|it: char| it == '/' || (self.is_ordered && !is_plain(it)), "_");
        let is_taken = |name: &str| {
            self.built_in_states().contains(&name)
                || self.state_names(document).any(|it| it == name)
        };
        json::unique_name(if wanted.is_empty() { "State" } else { &wanted }, is_taken)
    }

    /// Adds a state that plays a clip and is named after it.
    pub fn add_state(&self, document: &mut Value, clip: &str, at: Pos2) -> Pointer {
        let name = self.free_name(document, clip);
        let state = match self.is_ordered {
            true => json!({"id": name, "clip": clip}),
            false => json!({"name": name, "node": clip}),
        };
        if self.states(document).is_empty() && !self.is_ordered {
            self.pointer.to("initial").set(document, name.as_str().into());
        }
        layout::store(document, &self.pointer, &name, at);
        self.pointer.to("states").push(document, state)
    }

    /// Adds a transition that the machine takes by itself, and returns it. From `Start`, it sets the
    /// initial state instead, unless a routed machine has one.
    pub fn connect(
        &self,
        document: &mut Value,
        from: &str,
        to: &str,
    ) -> Result<Option<Pointer>, Refusal> {
        self.check_ends([from, to])?;
        if from == START && (self.is_ordered || (self.initial(document).is_none() && to != END)) {
            self.pointer.to("initial").set(document, to.into());
            return Ok(None);
        }
        let transition = match self.is_ordered {
            true => json!({"from": from, "to": to}),
            false => json!({"from": from, "to": to, "advance": "auto", "xfade": 0.2}),
        };
        Ok(Some(self.pointer.to("transitions").push(document, transition)))
    }

    /// Moves one `end` of a transition, 0 for its source or 1 for its destination, to another state.
    /// Its settings stay.
    pub fn reconnect(
        &self,
        document: &mut Value,
        transition: &Pointer,
        end: usize,
        state: &str,
    ) -> Result<(), Refusal> {
        let mut ends = self.ends(transition.get(document));
        ends[end] = state;
        self.check_ends(ends)?;
        if ends[0] == START && self.is_ordered {
            return Err("An ordered machine starts in its initial state, by no transition".into());
        }
        transition.to(["from", "to"][end]).set(document, state.into());
        Ok(())
    }

    /// Takes out all that names a state.
    pub(super) fn forget_state(&self, document: &mut Value, name: &str) {
        self.pointer.to("transitions").retain(document, |it| !self.ends(it).contains(&name));
        layout::forget(document, &self.pointer, name);
        let initial = self.pointer.to("initial");
        if initial.get(document) == name {
            let first = self.state_names(document).next().map(Value::from);
            match first {
                Some(first) => initial.set(document, first),
                None => _ = initial.remove(document),
            }
        }
    }

    fn check_ends(&self, [from, to]: [&str; 2]) -> Result<(), Refusal> {
        match (from, to) {
            (_, START) => Err("No transition can lead to Start".into()),
            (_, ANY) => Err("No transition can lead to any state".into()),
            (END, _) if !self.is_ordered => Err("No transition can leave End".into()),
            _ => Ok(()),
        }
    }
}
