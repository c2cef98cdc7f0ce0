//! State machines.

use super::Converter;
use super::curves::Direction;
use crate::Diagnostic;
use crate::graph::{
    self, Advance, END, Machine, MachineKind, Parameter, ParameterKind, START, State, SwitchMode,
    Transition,
};
use crate::import::godot::text::{Object, Value};

/// Where Godot has `Start` and `End` until they are moved. The cost of a route depends on them.
const START_POSITION: [f64; 2] = [200.0, 100.0];
const END_POSITION: [f64; 2] = [900.0, 100.0];

impl Converter<'_, '_> {
    pub(super) fn machine(&mut self, object: &Object, path: &str) -> Result<Machine, Diagnostic> {
        use MachineKind::{Grouped, Nested, Root};

        let position = |state: &str, default| {
            object.get(&format!("states/{state}/position")).map_or(Ok(default), Value::numbers)
        };
        let mut states = Vec::new();
        for (property, value) in object.under("states/") {
            if let Some(name) =
                property.strip_suffix("/node").filter(|name| ![START, END].contains(name))
            {
                let node = self.held_node(value, &format!("{path}{name}/"))?;
                states.push(State::new(name, node).position(position(name, [0.0; 2])?));
            }
        }
        let mut transitions = Vec::new();
        for [from, to, held] in object.get("transitions").map_or(Ok(Vec::new()), Value::rows)? {
            if let Some(transition) = self.import.needed_resource(held)? {
                transitions.push(self.transition(from.text()?, to.text()?, &transition, path)?);
            }
        }
        let mut machine = Machine::default()
            .kind(object.choice_or("state_machine_type", &[Root, Nested, Grouped], Root)?)
            .start_position(position(START, START_POSITION)?)
            .end_position(position(END, END_POSITION)?);
        machine.allow_self_transitions = object.flag_or("allow_transition_to_self", false)?;
        machine.reset_ends = object.flag_or("reset_ends", false)?;
        (machine.states, machine.transitions) = (states, transitions);
        Ok(machine)
    }

    fn transition(
        &mut self,
        from: &str,
        to: &str,
        object: &Object,
        path: &str,
    ) -> Result<Transition, Diagnostic> {
        use Advance::{Auto, Disabled, Enabled};
        use SwitchMode::{AtEnd, Immediate, Sync};

        self.count(object)?;
        let advance = object.choice_or("advance_mode", &[Disabled, Enabled, Auto], Enabled)?;
        let priority = object.get("priority").map(|value| {
            u64::try_from(value.integer()?).map_err(|_| value.fault("it is negative"))
        });
        let expression = match object.get("advance_expression") {
            Some(written) if advance == Auto => {
                self.expression(written, &format!("{path}{from}_to_{to}"))?
            }
            _ => None,
        };
        let mut transition = Transition::new(from, to)
            .advance(advance)
            .switch(object.choice_or("switch_mode", &[Immediate, Sync, AtEnd], Immediate)?)
            .xfade(object.number_or("xfade_time", 0.0)?)
            .curve(self.curve(object.get("xfade_curve"), Direction::Forward)?)
            .reset(object.flag_or("reset", true)?);
        transition.priority = priority.transpose()?;
        transition.condition = self.condition(object.text_or("advance_condition", "")?, path)?;
        transition.expression = expression;
        transition.break_loop_at_end = object.flag_or("break_loop_at_end", false)?;
        Ok(transition)
    }

    /// Converts an advance condition. Its parameter is declared, to give its first value and so
    /// that it is never taken for a misspelling.
    fn condition(&mut self, name: &str, path: &str) -> Result<Option<String>, Diagnostic> {
        let own = format!("conditions/{name}");
        if !name.is_empty() {
            let first = graph::Value::Bool(self.saved(path, &own).map_or(Ok(false), Value::flag)?);
            let name = format!("parameters/{path}{own}");
            let set = Parameter::new(&name, ParameterKind::Bool, Some(first));
            self.parameters.insert(name, set);
        }
        Ok((!name.is_empty()).then(|| name.into()))
    }
}
