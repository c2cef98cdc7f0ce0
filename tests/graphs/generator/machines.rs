//! Random state machines, and what guards their transitions.

use serde_json::{Value, json};

use super::{FADES, FLAGS, Generator, NUMBERS};

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];
/// No run of ticks ends on the first two.
const PHASES: [f64; 3] = [67.0 / 256.0, 199.0 / 256.0, 1.0];

impl Generator {
    pub(super) fn ordered(&mut self) -> Value {
        let ids = &NAMES[..self.rng.usize(2..=4)];
        let states = Vec::from_iter(ids.iter().map(|id| self.ordered_state(id)));
        let transitions = Vec::from_iter((0..2 * ids.len()).map(|_| self.ordered_transition(ids)));
        let mut node = json!({"type": "ordered", "states": states, "transitions": transitions});
        self.maybe(&mut node, "initial", 2, ids);
        node
    }

    fn ordered_state(&mut self, id: &str) -> Value {
        let mut state = json!({"id": id, "looping": !self.one_in(3)});
        if self.one_in(2) {
            state["clip"] = self.clip_name().into();
        } else {
            let points =
                self.line().into_iter().map(|at| json!({"clip": self.clip_name(), "at": at}));
            state["blend"] = points.collect();
            state["blend_param"] = self.pick(&NUMBERS).into();
        }
        self.maybe(&mut state, "speed", 3, &[0.5, 2.0]);
        self.maybe(&mut state, "speed_param", 4, &["rate0"]);
        if self.one_in(2) {
            state["events"] =
                json!([{"name": id, "time": self.pick(&[0.0, PHASES[0], PHASES[1]])}]);
        }
        state
    }

    fn ordered_transition(&mut self, ids: &[&str]) -> Value {
        let mut transition = json!({"to": self.pick(ids), "duration": self.pick(&FADES)});
        self.maybe(&mut transition, "from", 2, ids);
        self.maybe(&mut transition, "exit_time", 3, &PHASES);
        self.maybe(&mut transition, "sync", 5, &["phase"]);
        self.maybe(&mut transition, "silence", 5, &[true]);
        self.maybe_crossing(&mut transition);
        let least = usize::from(transition.get("exit_time").is_none());
        transition["conditions"] =
            (0..self.rng.usize(least..=2)).map(|_| self.condition()).collect();
        transition
    }

    fn condition(&mut self) -> Value {
        if self.one_in(2) {
            return json!({"param": self.pick(&FLAGS), "op": "True"});
        }
        let comparisons =
            ["Greater", "Less", "GreaterOrEqual", "LessOrEqual", "Equal", "NotEqual", "False"];
        json!({"param": self.pick(&NUMBERS), "op": self.pick(&comparisons), "value": 0.5})
    }

    pub(super) fn machine(&mut self, depth: u64) -> Value {
        let names = &NAMES[..self.rng.usize(2..=5 - depth.min(2) as usize)];
        let (is_placed, has_group) = (self.one_in(3), self.one_in(4));
        let mut states = Vec::new();
        for (&name, x) in names.iter().zip([0, 3, 1, 7, 5]) {
            let node = if has_group && name == "b" { self.group(depth) } else { self.node(depth) };
            states.push(json!({"name": name, "node": node}));
            if is_placed {
                states.last_mut().unwrap()["position"] = json!([x, 0]);
            }
        }
        let mut transitions = Vec::new();
        for &from in names {
            for &to in names.iter().chain(&["End"]) {
                let is_rare = from == to || to == "End";
                if self.one_in(if is_rare { 6 } else { 2 })
                    && !(has_group && [from, to] == ["b"; 2])
                {
                    transitions.push(self.transition(from, to));
                }
            }
        }
        for _ in 0..self.pick(&[0, 0, 1, 2]) {
            let to = self.pick(names);
            let mut transition = self.transition("*", to);
            transition["condition"] = self.pick(&FLAGS[1..]).into();
            transitions.push(transition);
        }
        self.rng.shuffle(&mut transitions);
        json!({
            "type": "machine", "kind": self.pick(&["root", "nested"]), "initial": self.pick(names),
            "allow_self_transitions": self.one_in(3), "states": states, "transitions": transitions,
        })
    }

    fn group(&mut self, depth: u64) -> Value {
        let states = ["x", "y"].map(|name| json!({"name": name, "node": self.node(depth)}));
        let mut exit =
            json!({"from": "y", "to": "End", "advance": self.pick(&["auto", "enabled"])});
        self.maybe(&mut exit, "switch", 2, &["at_end"]);
        self.maybe(&mut exit, "condition", 2, &FLAGS);
        let transitions = [self.transition("x", "y"), self.transition("y", "x"), exit];
        json!({
            "type": "machine", "kind": "grouped", "initial": "x",
            "states": states, "transitions": transitions,
        })
    }

    fn transition(&mut self, from: &str, to: &str) -> Value {
        let advance = self.pick(&["auto", "auto", "auto", "enabled", "enabled", "disabled"]);
        let switch = self.pick(&["immediate", "immediate", "sync", "at_end", "at_end"]);
        let mut transition = json!({
            "from": from, "to": to, "advance": advance, "switch": switch, "xfade": self.pick(&FADES[..5]),
            "reset": !self.one_in(4), "break_loop_at_end": self.one_in(2),
        });
        self.maybe(&mut transition, "priority", 2, &[2, 3]);
        self.maybe(&mut transition, "condition", 2, &["flag0", "flag1", "go0", "go1", "own"]);
        if switch != "sync" {
            self.maybe(&mut transition, "sync", 6, &["phase"]);
        }
        if self.one_in(2) {
            transition["expression"] = self.test(2).into();
        }
        self.maybe(&mut transition, "interrupt", 3, &[true, true, false]);
        self.maybe(&mut transition, "silence", 3, &[true, false]);
        self.maybe_crossing(&mut transition);
        transition
    }

    fn test(&mut self, depth: u8) -> String {
        match self.rng.u8(..if depth == 0 { 2 } else { 5 }) {
            0 => self.pick(&FLAGS).into(),
            1 => {
                let comparison = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
                format!("{} {comparison} {}", self.sum(2), self.sum(0))
            }
            2 => format!("{} ( {} )", self.pick(&["not", "!"]), self.test(depth - 1)),
            _ => {
                let joint = self.pick(&["and", "or", "&&", "||"]);
                format!("{} {joint} {}", self.test(depth - 1), self.test(depth - 1))
            }
        }
    }

    fn sum(&mut self, depth: u8) -> String {
        match self.rng.u8(..if depth == 0 { 1 } else { 7 }) {
            0 => self.pick(&["unit0", "unit1", "signed0", "point0.x", "0.5", "- 0.25"]).into(),
            1 => format!("( {} )", self.sum(depth - 1)),
            2 => format!("{} / 2", self.sum(depth - 1)),
            3 => format!("abs ( {} )", self.sum(depth - 1)),
            4 => {
                let function = self.pick(&["length", "min", "max"]);
                format!("{function} ( {} , {} )", self.sum(depth - 1), self.sum(depth - 1))
            }
            _ => {
                let operator = self.pick(&["+", "-", "*"]);
                format!("{} {operator} {}", self.sum(depth - 1), self.sum(depth - 1))
            }
        }
    }
}
