//! A graph's parameters: those it declares, those that are built in, and those that nodes make.

use std::collections::HashMap;

use throng_formats::graphs::{ClipSets, Operand, Parameter, ParameterKind};
use throng_formats::source::graph::{self as source, Value};
use throng_formats::{close_name, slip_for, unknown_name};

use super::{Compiler, NodeAddress, ranges};
use crate::graph::report::Report;
use crate::json::Place;

/// The parameters that any graph may use without declaring them, with their defaults.
const BUILT_IN: [(&str, ParameterKind, f32); 3] = [
    ("speed", ParameterKind::Float, 0.0),
    ("grounded", ParameterKind::Bool, 1.0),
    ("vertical_speed", ParameterKind::Float, 0.0),
];

#[derive(Default)]
pub(in crate::graph) struct Parameters {
    pub(super) list: Vec<Parameter>,
    indices: HashMap<String, usize>,
    /// The number of parameters that the source declares. They start the list.
    declared: usize,
}

impl Parameters {
    pub(super) fn declare(sources: &[source::Parameter], report: &mut Report) -> Self {
        let mut parameters = Self::default();
        for (index, source::Parameter { name, kind, default, .. }) in sources.iter().enumerate() {
            let place = Place::default().item("parameters", index);
            if name.is_empty() {
                report.problem(&place.field("name"), "it is empty");
            } else if parameters.indices.contains_key(name) {
                report.problem(&place.field("name"), format!("{name:?} is declared twice"));
            }
            #[deny(clippy::wildcard_enum_match_arm)]
            let kind = match kind {
                source::ParameterKind::Float => ParameterKind::Float,
                source::ParameterKind::Vec2 => ParameterKind::Vec2,
                source::ParameterKind::Bool => ParameterKind::Bool,
                source::ParameterKind::Trigger => ParameterKind::Trigger,
                _ => throng_formats::unlisted_variant(),
            };
            let place = place.field("default");
            let default = match kind {
                ParameterKind::Vec2 => pair(*default, &place, report),
                _ => [scalar(*default, &place, report), 0.0],
            };
            parameters.add(parameter(name, kind, default));
        }
        Self { declared: parameters.list.len(), ..parameters }
    }

    pub(super) fn into_list(mut self, report: &mut Report) -> Vec<Parameter> {
        // A condition makes its own parameter unless the name is declared, even if it is built in.
        for twin in &self.list[self.declared..] {
            if let Some((_, name)) = twin.name.rsplit_once("/conditions/")
                && self.indices.get(name).is_some_and(|index| *index >= self.declared)
            {
                let cause = format!(
                    "{:?} is not the built-in {name:?}: declare that to make them one",
                    twin.name
                );
                report.warning(&Place::default().field("parameters"), cause);
            }
        }
        for parameter in &mut self.list {
            if let Some(range) = ranges::of_kind(parameter) {
                parameter.range[0] = range;
            }
        }
        self.list
    }

    pub(in crate::graph) fn add_built_ins(&mut self) {
        for (name, kind, default) in BUILT_IN {
            self.add(parameter(name, kind, [default, 0.0]));
        }
    }

    /// A declared or built-in parameter that is one number, or a part of a `Vec2`.
    pub(in crate::graph) fn number(&mut self, name: &str) -> Result<(u16, u8), String> {
        if let Some((whole, axis @ ("x" | "y"))) = name.rsplit_once('.')
            && self.declared(name).is_none()
        {
            return Ok((self.vec2(whole)?, u8::from(axis == "y")));
        }
        match self.find(name)? {
            (_, ParameterKind::Vec2) => {
                Err(format!("{name:?} is a Vec2: use {name}.x or {name}.y"))
            }
            (index, _) => Ok((index, 0)),
        }
    }

    /// A declared or built-in parameter that is not a `Vec2`.
    pub(in crate::graph) fn plain(&mut self, name: &str) -> Result<u16, String> {
        match self.find(name)? {
            (_, ParameterKind::Vec2) => {
                Err(format!("{name:?} is a Vec2, which cannot be tested here"))
            }
            (index, _) => Ok(index),
        }
    }

    pub(in crate::graph) fn vec2(&mut self, name: &str) -> Result<u16, String> {
        match self.find(name)? {
            (index, ParameterKind::Vec2) => Ok(index),
            (_, kind) => Err(format!("{name:?} is a {kind:?}, not a Vec2")),
        }
    }

    pub(super) fn declared_vec2(&self, name: &str) -> Option<u16> {
        self.declared(name).filter(|found| found.1 == ParameterKind::Vec2).map(|found| found.0)
    }

    fn declared(&self, name: &str) -> Option<(u16, ParameterKind)> {
        let index = *self.indices.get(name).filter(|index| **index < self.declared)?;
        Some((index as u16, self.list[index].kind))
    }

    fn declared_flags(&self) -> impl Iterator<Item = &str> {
        let is_flag =
            |it: &&Parameter| matches!(it.kind, ParameterKind::Bool | ParameterKind::Trigger);
        self.list[..self.declared].iter().filter(is_flag).map(|it| it.name.as_str())
    }

    fn find(&mut self, name: &str) -> Result<(u16, ParameterKind), String> {
        if let Some(found) = self.declared(name) {
            return Ok(found);
        }
        if let Some(&(_, kind, default)) = BUILT_IN.iter().find(|built_in| built_in.0 == name) {
            return Ok((self.add(parameter(name, kind, [default, 0.0])) as u16, kind));
        }
        let declared = self.list[..self.declared].iter().map(|other| other.name.as_str());
        Err(unknown_name("parameter", name, declared.chain(BUILT_IN.map(|built_in| built_in.0))))
    }

    /// The index of the parameter of this name, which is added unless it is there.
    fn add(&mut self, parameter: Parameter) -> usize {
        *self.indices.entry(parameter.name.clone()).or_insert_with(|| {
            self.list.push(parameter);
            self.list.len() - 1
        })
    }
}

fn parameter(name: &str, kind: ParameterKind, default: [f32; 2]) -> Parameter {
    let range = default.map(|number| [number; 2]);
    Parameter { name: name.into(), kind, default, range, choices: Vec::new() }
}

pub(in crate::graph) fn scalar(value: Option<Value>, place: &Place, report: &mut Report) -> f32 {
    match value.unwrap_or(Value::Number(0.0)) {
        Value::Number(number) => report.number(place, number),
        Value::Bool(flag) => flag.into(),
        Value::Pair(_) => {
            report.problem(place, "expected a number, true or false");
            0.0
        }
    }
}

pub(in crate::graph) fn pair(value: Option<Value>, place: &Place, report: &mut Report) -> [f32; 2] {
    let Value::Pair(pair) = value.unwrap_or(Value::Pair([0.0; 2])) else {
        report.problem(place, "expected a list of 2, since this is a Vec2");
        return [0.0; 2];
    };
    pair.map(|number| report.number(place, number))
}

/// The parameter that a node makes if it is given no operand.
pub(in crate::graph) struct OwnParameter {
    parameter: Parameter,
    has_default: bool,
}

impl Compiler<'_> {
    pub(in crate::graph) fn own_float(
        &mut self,
        name: &str,
        default: Option<f64>,
        usual: f64,
        address: &NodeAddress,
    ) -> OwnParameter {
        let first = self.report.number(&address.field("default"), default.unwrap_or(usual));
        let parameter = own(name, ParameterKind::Float, [first, 0.0], address);
        OwnParameter { parameter, has_default: default.is_some() }
    }

    /// The operand that is given in a node's `field`, or else the node's own parameter.
    pub(in crate::graph) fn operand_or(
        &mut self,
        given: &Option<source::Operand>,
        own: OwnParameter,
        field: &str,
        address: &NodeAddress,
    ) -> Option<Operand> {
        let Some(operand) = given else {
            return Some(Operand::Parameter(self.adopt(own.parameter, address)?, 0));
        };
        self.warn_of_default(own.has_default, field, address);
        self.operand(operand, &address.field(field))
    }

    pub(in crate::graph) fn operand(
        &mut self,
        operand: &source::Operand,
        place: &Place,
    ) -> Option<Operand> {
        match operand {
            source::Operand::Constant(it) => {
                Some(Operand::Constant(self.report.number(place, *it)))
            }
            source::Operand::Parameter(name) => self.number(name, place),
        }
    }

    pub(in crate::graph) fn number(&mut self, name: &str, place: &Place) -> Option<Operand> {
        let (index, axis) = self.report.ok(place, self.parameters.number(name))?;
        Some(Operand::Parameter(index, axis))
    }

    pub(in crate::graph) fn own_request<'c>(
        &mut self,
        name: &str,
        choices: impl IntoIterator<Item = &'c str>,
        address: &NodeAddress,
    ) -> Option<u16> {
        let choices = choices.into_iter().map(str::to_owned).collect();
        self.adopt(
            Parameter { choices, ..own(name, ParameterKind::Request, [0.0; 2], address) },
            address,
        )
    }

    /// The parameter that picks one of some clip sets.
    pub(super) fn own_clip_set(&mut self, choices: Vec<String>, place: Place) -> Option<u16> {
        let made = parameter(ClipSets::PARAMETER, ParameterKind::Choice, [0.0; 2]);
        self.adopt(Parameter { choices, ..made }, &NodeAddress { place, path: String::new() })
    }

    pub(in crate::graph) fn own_seek(&mut self, name: &str, address: &NodeAddress) -> Option<u16> {
        self.adopt(own(name, ParameterKind::Seek, [-1.0, 0.0], address), address)
    }

    /// What a routed transition's `condition` tests. `address` has the path of its machine.
    pub(in crate::graph) fn condition(&mut self, name: &str, address: &NodeAddress) -> Option<u16> {
        match self.parameters.declared(name) {
            Some((index, ParameterKind::Bool | ParameterKind::Trigger)) => Some(index),
            Some((_, kind)) => {
                let cause = format!("{name:?} is a {kind:?}: test it in an \"expression\"");
                self.report.problem(&address.place, cause);
                None
            }
            None => {
                let made =
                    own(&format!("conditions/{name}"), ParameterKind::Bool, [0.0; 2], address);
                if self.parameters.declared(&made.name).is_none() {
                    self.check_for_misspelling(name, &made.name, &address.place);
                }
                self.adopt(made, address)
            }
        }
    }

    /// Reports a condition whose name looks like a misspelling of a declared parameter, since it
    /// would test a bool that nothing sets.
    fn check_for_misspelling(&mut self, name: &str, made: &str, place: &Place) {
        let declared = &self.parameters.list[..self.parameters.declared];
        if let Some(meant) = slip_for(name, declared.iter().map(|it| it.name.as_str())) {
            let cause = format!(
                "{name:?} is not declared: write {meant:?}, or if it is another, declare {made:?} \
                 as a Bool"
            );
            self.report.problem(place, cause);
        } else if let Some(meant) = close_name(name, self.parameters.declared_flags()) {
            self.report.warning(place, format!("this makes {made:?}; is {meant:?} meant?"));
        }
    }

    /// Adds a node's own parameter. A declaration of the same name and kind takes its place.
    pub(in crate::graph) fn adopt(
        &mut self,
        parameter: Parameter,
        address: &NodeAddress,
    ) -> Option<u16> {
        let kind = parameter.kind;
        let index = self.parameters.add(parameter);
        let Parameter { name, kind: found, .. } = &self.parameters.list[index];
        let clash = || format!("this makes {name:?} a {kind:?}, but it is already a {found:?}");
        self.report.ok(&address.place, (*found == kind).then_some(index as u16).ok_or_else(clash))
    }

    pub(in crate::graph) fn warn_of_default(
        &mut self,
        is_unused: bool,
        field: &str,
        address: &NodeAddress,
    ) {
        if is_unused {
            self.report
                .warning(&address.field("default"), format!("it has no effect beside {field:?}"));
        }
    }
}

/// A parameter that the node at `address` makes for itself.
pub(in crate::graph) fn own(
    name: &str,
    kind: ParameterKind,
    default: [f32; 2],
    address: &NodeAddress,
) -> Parameter {
    parameter(&format!("parameters/{}", address.path_to(name)), kind, default)
}
