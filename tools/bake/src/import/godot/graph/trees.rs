//! Blend trees, and the nodes with inputs that only they can hold.

use std::collections::HashMap;

use super::Converter;
use super::curves::Direction;
use crate::Diagnostic;
use crate::graph::{
    Mix2, Mix3, Node, NodeKind, OneShot, Switch, SwitchInput, TimeScale, TimeSeek, Tree,
};
use crate::import::godot::text::{Object, Value};

const OUTPUT: &str = "output";

/// The connections of a tree, and the nodes that have been found to lead to its output.
struct Wiring<'t> {
    tree: &'t Object,
    /// For a node's name and the index of an input, the name of what feeds it.
    sources: HashMap<(&'t str, i64), &'t str>,
    reached: Vec<&'t str>,
}

impl<'t> Wiring<'t> {
    fn new(tree: &'t Object) -> Result<Self, Diagnostic> {
        let mut sources = HashMap::new();
        for [to, input, from] in tree.get("node_connections").map_or(Ok(Vec::new()), Value::rows)? {
            sources.insert((to.text()?, input.integer()?), from.text()?);
        }
        Ok(Self { tree, sources, reached: Vec::new() })
    }

    fn source(&mut self, node: &str, input: usize) -> Result<&'t str, Diagnostic> {
        let Some(&source) = self.sources.get(&(node, input as i64)) else {
            return Err(self
                .tree
                .origin
                .fault(format!("input {input} of {node:?} is not connected")));
        };
        self.reached.push(source);
        Ok(source)
    }
}

/// Gives the node that feeds an input.
type Inputs<'a> = &'a mut dyn FnMut(usize) -> Result<Node, Diagnostic>;

impl Converter<'_, '_> {
    /// Converts a blend tree. Nodes that do not lead to the output do nothing, and are skipped.
    pub(super) fn blend_tree(&mut self, object: &Object, path: &str) -> Result<Tree, Diagnostic> {
        let mut wiring = Wiring::new(object)?;
        let mut tree = Tree::new(wiring.source(OUTPUT, 0)?);
        while let Some(name) = wiring.reached.pop() {
            if !tree.nodes.contains_key(name) {
                let held = object.require(&format!("nodes/{name}/node"))?;
                let inputs = &mut |input| Ok(Node::Name(wiring.source(name, input)?.into()));
                let node = match self.import.needed_resource(held)? {
                    Some(node) => self.tree_node(&node, &format!("{path}{name}/"), inputs)?,
                    None => Node::default(),
                };
                tree.nodes.insert(name.into(), node);
            }
        }
        Ok(tree)
    }

    fn tree_node(
        &mut self,
        object: &Object,
        path: &str,
        input: Inputs<'_>,
    ) -> Result<Node, Diagnostic> {
        let kind = match object.class.strip_prefix("AnimationNode").unwrap_or_default() {
            "Blend2" => NodeKind::Blend2(self.mix2(object, path, "blend_amount", input)?),
            "Add2" => NodeKind::Add2(self.mix2(object, path, "add_amount", input)?),
            "Sub2" => NodeKind::Sub2(self.mix2(object, path, "sub_amount", input)?),
            "Blend3" => NodeKind::Blend3(self.mix3(object, path, "blend_amount", input)?),
            "Add3" => NodeKind::Add3(self.mix3(object, path, "add_amount", input)?),
            "OneShot" => NodeKind::OneShot(self.one_shot(object, path, input)?),
            "Transition" => NodeKind::Switch(self.switch(object, path, input)?),
            "TimeScale" => {
                let mut scaled = TimeScale::new(input(0)?);
                scaled.default = self.saved_number(path, "scale")?;
                NodeKind::TimeScale(scaled)
            }
            "TimeSeek" => {
                if let Some(request) = self.saved(path, "seek_request")
                    && request.number()? >= 0.0
                {
                    self.import.warn(request.fault("a new instance starts with no request"));
                }
                NodeKind::TimeSeek(TimeSeek::new(input(0)?))
            }
            _ => return self.root_node(object, path),
        };
        self.count(object)?;
        Ok(kind.into())
    }

    fn mix2(
        &mut self,
        object: &Object,
        path: &str,
        amount: &str,
        input: Inputs<'_>,
    ) -> Result<Mix2, Diagnostic> {
        let mut mix = Mix2::new(input(0)?, input(1)?);
        mix.default = self.saved_number(path, amount)?;
        (mix.filter, mix.sync) = (self.filter(object)?, object.flag_or("sync", false)?);
        Ok(mix)
    }

    fn mix3(
        &mut self,
        object: &Object,
        path: &str,
        amount: &str,
        input: Inputs<'_>,
    ) -> Result<Mix3, Diagnostic> {
        let mut mix = Mix3::new(input(0)?, input(1)?, input(2)?);
        mix.default = self.saved_number(path, amount)?;
        (mix.filter, mix.sync) = (self.filter(object)?, object.flag_or("sync", false)?);
        Ok(mix)
    }

    fn one_shot(
        &mut self,
        object: &Object,
        path: &str,
        input: Inputs<'_>,
    ) -> Result<OneShot, Diagnostic> {
        for parameter in ["active", "request"] {
            self.warn_if_set(
                self.saved(path, parameter),
                "a new instance starts with the shot off",
            )?;
        }
        let mut shot = OneShot::new(input(0)?, input(1)?)
            .fade_in(object.number_or("fadein_time", 0.0)?)
            .fade_out(object.number_or("fadeout_time", 0.0)?)
            .fade_in_curve(self.curve(object.get("fadein_curve"), Direction::Forward)?)
            .fade_out_curve(self.curve(object.get("fadeout_curve"), Direction::Forward)?);
        shot.additive = object.choice_or("mix_mode", &[false, true], false)?;
        shot.break_loop_at_end = object.flag_or("break_loop_at_end", false)?;
        (shot.filter, shot.sync) = (self.filter(object)?, object.flag_or("sync", false)?);
        if object.flag_or("autorestart", false)? {
            let delay = object.number_or("autorestart_delay", 1.0)?;
            shot = shot.auto_restart(delay, object.number_or("autorestart_random_delay", 0.0)?);
        }
        Ok(shot)
    }

    fn switch(
        &mut self,
        object: &Object,
        path: &str,
        input: Inputs<'_>,
    ) -> Result<Switch, Diagnostic> {
        let mut inputs = Vec::new();
        for (index, prefix) in object.numbered("input_", "name")?.iter().enumerate() {
            let flag_or = |name, default| object.flag_or(&format!("{prefix}{name}"), default);
            let name = match object.text_or(&format!("{prefix}name"), "")? {
                "" => format!("state_{index}"),
                name => name.into(),
            };
            let mut choice = SwitchInput::new(&name, input(index)?).reset(flag_or("reset", true)?);
            choice.auto_advance = flag_or("auto_advance", false)?;
            choice.break_loop_at_end = flag_or("break_loop_at_end", false)?;
            inputs.push(choice);
        }
        // A request that was still pending is the first thing that Godot would act on.
        let saved = ["transition_request", "current_state"].map(|name| self.saved(path, name));
        let mut saved = saved.into_iter().flatten().filter_map(|value| value.text().ok());
        let initial = saved.find(|name| inputs.iter().any(|input| input.name == *name));
        let mut switch = Switch::default()
            .xfade(object.number_or("xfade_time", 0.0)?)
            .curve(self.curve(object.get("xfade_curve"), Direction::Backward)?);
        (switch.inputs, switch.initial) = (inputs, initial.map(String::from));
        switch.allow_self_transitions = object.flag_or("allow_transition_to_self", false)?;
        switch.sync = object.flag_or("sync", false)?;
        Ok(switch)
    }
}
