//! Random graph documents. Their numbers are exact in binary, so that ties are ties.

mod machines;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::repertoire::{self, CLIPS, VALUES};

const FADES: [f64; 6] = [0.0, 0.0, 0.05, 0.1, 0.25, 0.7];
const FLAGS: [&str; 4] = ["flag0", "flag1", "go0", "go1"];
const NUMBERS: [&str; 3] = ["unit0", "unit1", "signed0"];

pub fn document(seed: u64) -> Value {
    let mut generator = Generator { rng: Rng::with_seed(seed), is_inertial: is_inertial(seed) };
    let mut document = match seed % 16 {
        0 => generator.ordered(),
        4 => json!({"root": generator.random_shots()}),
        8 => json!({"root": generator.marked_gait()}),
        _ if has_offsets(seed) => json!({"root": generator.blend(0)}),
        _ => json!({"root": generator.branch(1 + seed % 3)}),
    };
    document.as_object_mut().unwrap().remove("type");
    document["id"] = format!("graph{seed}").into();
    if seed % 3 == 1 {
        // None of these has markers, so a change of set keeps the phase.
        document["clip_sets"] = json!({"first": {"c1": "c3", "c5": "c7"}, "second": {"c1": "c7", "c3": "c5", "c5": "c7"}});
    }
    document["filters"] = json!({"named": generator.filter()});
    document["parameters"] = json!([
        {"name": "unit0", "kind": "Float", "default": 0.5}, {"name": "unit1", "kind": "Float"},
        {"name": "signed0", "kind": "Float"}, {"name": "rate0", "kind": "Float", "default": 1},
        {"name": "point0", "kind": "Vec2"},
        {"name": "flag0", "kind": "Bool", "default": 1}, {"name": "flag1", "kind": "Bool"},
        {"name": "go0", "kind": "Trigger"}, {"name": "go1", "kind": "Trigger"},
    ]);
    document
}

/// Whether the graph may have inertial transitions, whose poses are not a blend of clips.
pub fn is_inertial(seed: u64) -> bool {
    seed % 7 == 6
}

/// Whether nothing in the graph waits for a loop, so that all take the instance's phase offset.
pub fn has_offsets(seed: u64) -> bool {
    seed % 48 == 12
}

struct Generator {
    rng: Rng,
    is_inertial: bool,
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.rng.usize(..count) == 0
    }

    /// Gives a field one of the choices, one time in so many.
    fn maybe<T: Copy + Into<Value>>(
        &mut self,
        node: &mut Value,
        field: &str,
        odds: usize,
        of: &[T],
    ) {
        if self.one_in(odds) {
            node[field] = self.pick(of).into();
        }
    }

    fn maybe_curve(&mut self, node: &mut Value, field: &str) {
        if self.one_in(3) {
            let curves = [json!({"in": "quad"}), json!({"out": "cubic"}), json!("step")];
            node[field] = self.rng.choice(curves).unwrap();
        }
    }

    fn maybe_crossing(&mut self, node: &mut Value) {
        if self.is_inertial && self.one_in(2) {
            node["inertial"] = true.into();
        } else {
            self.maybe_curve(node, "curve");
        }
    }

    fn maybe_overlay(&mut self, node: &mut Value) {
        self.maybe(node, "sync", 3, &[true]);
        if self.one_in(2) {
            node["filter"] = if self.one_in(4) { "named".into() } else { self.filter() };
        }
    }

    fn node(&mut self, depth: u64) -> Value {
        if depth == 0 || self.one_in(3) { self.clip(true) } else { self.branch(depth) }
    }

    fn branch(&mut self, depth: u64) -> Value {
        let depth = depth - 1;
        match self.rng.u8(..17) {
            0..3 => self.blend(depth),
            3..6 => self.space(depth),
            6..8 => self.one_shot(depth),
            8 => {
                let mut node = json!({"type": "time_scale", "input": self.node(depth)});
                self.maybe(&mut node, "scale", 2, &["rate0"]);
                node
            }
            9 => json!({"type": "time_seek", "input": self.node(depth)}),
            10 => self.transition_node(depth),
            11 => self.ordered(),
            12 => self.tree(depth),
            13 => {
                let inputs = self
                    .pick(&[[1, 0], [0, 2]])
                    .map(|weight| json!({"node": self.node(depth), "weight": weight}));
                json!({"type": "random", "inputs": inputs, "avoid_repeats": self.rng.bool()})
            }
            _ => self.machine(depth),
        }
    }

    /// A one-shot that picks among clips.
    fn random_shots(&mut self) -> Value {
        let inputs =
            [1.0, 0.0, 3.0, 0.5].map(|weight| json!({"node": self.clip(true), "weight": weight}));
        let mut node = self.one_shot(0);
        node["shot"] =
            json!({"type": "random", "inputs": inputs, "avoid_repeats": self.rng.bool()});
        node
    }

    fn clip_name(&mut self) -> String {
        repertoire::name(self.rng.usize(..CLIPS))
    }

    fn clip(&mut self, may_reverse: bool) -> Value {
        let mut node = json!({"type": "clip", "clip": self.clip_name()});
        self.maybe(&mut node, "loop", 3, &["none", "linear", "ping_pong"]);
        self.maybe(&mut node, "backward", 8, &[may_reverse]);
        node
    }

    /// It never lists the legs.
    fn filter(&mut self) -> Value {
        let mut filter = json!({"subtrees": {"chest": self.pick(&[0.25, 0.5, 1.0])}});
        self.maybe(&mut filter["subtrees"], "head", 2, &[0.75, 1.0]);
        self.maybe(&mut filter, "joints", 3, &[&["root"][..]]);
        self.maybe(&mut filter, "tracks", 2, &[&VALUES[..1], &VALUES, &[VALUES[1], "."], &["."]]);
        self.maybe(&mut filter, "events", 2, &[true, false, false]);
        filter
    }

    fn blend(&mut self, depth: u64) -> Value {
        let kind = self.pick(&["blend2", "blend2", "blend3", "add2", "add3", "sub2"]);
        let mut node = json!({"type": kind, "base": self.node(depth)});
        if kind.ends_with('3') {
            (node["negative"], node["positive"]) = (self.node(depth), self.node(depth));
            self.maybe(&mut node, "amount", 2, &["signed0"]);
        } else {
            node["input"] = self.node(depth);
            self.maybe(&mut node, "amount", 2, &["unit0", "unit1"]);
        }
        self.maybe(&mut node, "amount", 6, &[0.0, 0.5, 1.0]);
        if node.get("amount").is_none() {
            self.maybe(&mut node, "default", 2, &[0.25, 1.0]);
        }
        self.maybe_overlay(&mut node);
        node
    }

    /// A blend whose inputs are wired by name.
    fn tree(&mut self, depth: u64) -> Value {
        let (mut output, mut nodes) = (self.blend(depth), json!({}));
        for field in ["negative", "base", "positive", "input"] {
            if let Some(input) = output.get_mut(field) {
                let name = field.to_uppercase();
                nodes[&name] = std::mem::replace(input, name.clone().into());
            }
        }
        nodes["Out"] = output;
        json!({"type": "tree", "nodes": nodes, "output": "Out"})
    }

    fn space(&mut self, depth: u64) -> Value {
        let sync = self.pick(&["none", "none", "independent", "cyclic_mutable", "cyclic_constant"]);
        let is_cyclic = sync.starts_with("cyclic");
        let modes = ["interpolated", "interpolated", "discrete", "discrete_carry"];
        let mut node =
            json!({"sync": sync, "mode": self.pick(&modes[..4 - usize::from(is_cyclic)])});
        if sync == "cyclic_constant" {
            node["cycle_length"] = self.pick(&[0.25, 0.5]).into();
        }
        let places = if self.one_in(2) {
            node["type"] = "blend_space_1d".into();
            self.maybe(&mut node, "position", 2, &["signed0", "unit0", "point0.y"]);
            Vec::from_iter(self.line().into_iter().map(Value::from))
        } else {
            node["type"] = "blend_space_2d".into();
            self.maybe(&mut node, "position", 2, &["point0"]);
            self.maybe(&mut node, "position", 4, &[&["signed0", "unit1"][..]]);
            let mut corners = vec![json!([-0.5, -0.5]), json!([0.5, -0.5]), json!([-0.5, 0.5])];
            if self.one_in(2) {
                corners.push(json!([0.5, 0.5]));
                node["triangles"] = json!([[0, 1, 3], [0, 3, 2]]);
            }
            corners
        };
        let point = |at| json!({"at": at, "node": if is_cyclic { self.clip(false) } else { self.node(depth) }});
        node["points"] = places.into_iter().map(point).collect();
        // Clips that share calls would make them at other times. No set replaces or gives this one.
        if is_cyclic && self.one_in(2) && !node["points"].to_string().contains("c2") {
            node["points"][0]["node"] = json!({"type": "clip", "clip": "c2", "backward": true});
        }
        node
    }

    /// A blend by markers, at a changing rate and beneath an overlay.
    fn marked_gait(&mut self) -> Value {
        let point = |at| json!({"at": at, "node": repertoire::name(self.pick(&[0, 2, 4, 6]))});
        let points = Vec::from_iter([0.5, -0.5, 0.0].map(point));
        let gait = json!({"type": "blend_space_1d", "sync": "markers", "points": points});
        let mut node = self.blend(1);
        node["base"] = json!({"type": "time_scale", "input": gait});
        node
    }

    fn line(&mut self) -> Vec<f64> {
        let mut places = [-0.5, 0.0, 0.5, 0.75][..self.rng.usize(2..=4)].to_vec();
        self.rng.shuffle(&mut places);
        places
    }

    fn one_shot(&mut self, depth: u64) -> Value {
        let mut node = json!({
            "type": "one_shot", "base": self.node(depth), "shot": self.node(depth),
            "fade_in": self.pick(&FADES[..5]), "fade_out": self.pick(&FADES[..5]),
            "additive": self.one_in(3), "break_loop_at_end": self.one_in(2),
        });
        self.maybe_curve(&mut node, "fade_in_curve");
        self.maybe_curve(&mut node, "fade_out_curve");
        self.maybe_overlay(&mut node);
        if self.one_in(3) {
            node["auto_restart"] = json!({"delay": self.pick(&[0.0, 0.1])});
        }
        node
    }

    fn transition_node(&mut self, depth: u64) -> Value {
        let inputs = Vec::from_iter((0..self.rng.usize(2..=3)).map(|index| {
            json!({
                "name": format!("in{index}"), "node": self.node(depth), "reset": !self.one_in(3),
                "auto_advance": self.one_in(3), "break_loop_at_end": self.one_in(2),
            })
        }));
        let mut node = json!({"type": "transition", "inputs": inputs, "xfade": self.pick(&FADES)});
        self.maybe(&mut node, "initial", 3, &["in1"]);
        self.maybe(&mut node, "allow_self_transitions", 2, &[true]);
        self.maybe_crossing(&mut node);
        node
    }
}
