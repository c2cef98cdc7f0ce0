//! A graph's inputs, kept as one column for each.

use std::marker::PhantomData;
use std::ops::RangeInclusive;

use throng_formats::graphs::{self, Comparison, Condition, ParameterKind};

use super::Graph;
use crate::error::find;
use crate::values::column::{Column, Numbers, Stored};
use crate::{Error, Result, Value, ValueKind};

/// A parameter of one graph: `f32` for a float, `bool` for a bool or a trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parameter<T> {
    index: u16,
    graph: u32,
    value: PhantomData<T>,
}

/// The type of a parameter's values: `f32` or `bool`.
pub trait ParameterType: Value + Into<f32> {}

impl ParameterType for f32 {}
impl ParameterType for bool {}

/// Facts about a parameter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ParameterInfo<'a> {
    /// Unique in the graph.
    pub name: &'a str,
    /// Its type.
    pub kind: ParameterKind,
    /// A new instance's value. For a bool or a trigger, anything but zero is true.
    pub default: f32,
    /// The values of a float that the graph tells apart. Nothing is clamped to it.
    pub range: RangeInclusive<f32>,
}

impl Graph {
    /// Its parameters: those declared, then those that every graph has.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = ParameterInfo<'_>> + Clone {
        self.stored().parameters.iter().map(|parameter| ParameterInfo {
            name: &parameter.name,
            kind: parameter.kind,
            default: parameter.default,
            range: parameter.range[0]..=parameter.range[1],
        })
    }

    /// Finds a parameter: a float as `f32`, a bool or a trigger as `bool`.
    ///
    /// # Errors
    /// [`Error::NotFound`], with the closest name or the right type.
    pub fn parameter<T: ParameterType>(&self, name: &str) -> Result<Parameter<T>> {
        let index = find("parameter", name, self.parameters().map(|parameter| parameter.name))?;
        let kind = self.stored().parameters[index].kind;
        if T::KIND != value_kind(kind) {
            let asked = std::any::type_name::<T>();
            return Err(Error::NotFound(format!(
                "the parameter {name:?} is a {kind:?}, not {asked}"
            )));
        }
        Ok(Parameter { index: index as u16, graph: self.fingerprint(), value: PhantomData })
    }
}

fn value_kind(kind: ParameterKind) -> ValueKind {
    if kind == ParameterKind::Float { ValueKind::Float } else { ValueKind::Bool }
}

/// The value of each parameter in each slot.
pub(crate) struct Columns {
    graph: Graph,
    columns: Vec<Column>,
}

const FOREIGN: Error = Error::Mismatch("the parameter is another graph's");

impl Columns {
    pub(crate) fn new(graph: &Graph) -> Self {
        let column = |parameter: &graphs::Parameter| Column::new(value_kind(parameter.kind));
        Self {
            graph: graph.clone(),
            columns: graph.stored().parameters.iter().map(column).collect(),
        }
    }

    pub(crate) fn graph(&self) -> &Graph {
        &self.graph
    }

    pub(crate) fn bytes_per_slot(&self) -> usize {
        self.columns.iter().map(Column::bytes_per_slot).sum()
    }

    /// Gives a slot the defaults. It may be one past the last.
    pub(crate) fn reset(&mut self, slot: usize) {
        for (column, parameter) in self.columns.iter_mut().zip(&self.graph.stored().parameters) {
            let is_float = parameter.kind == ParameterKind::Float;
            column.put(
                slot,
                if is_float {
                    parameter.default.to_row()
                } else {
                    (parameter.default != 0.0).to_row()
                },
            );
        }
    }

    pub(crate) fn get<T: ParameterType>(&self, parameter: Parameter<T>) -> Result<&[T]> {
        let ours = parameter.graph == self.graph.fingerprint();
        self.columns
            .get(usize::from(parameter.index))
            .filter(|_| ours)
            .and_then(T::of)
            .ok_or(FOREIGN)
    }

    pub(crate) fn get_mut<T: ParameterType>(
        &mut self,
        parameter: Parameter<T>,
    ) -> Result<&mut [T]> {
        let ours = parameter.graph == self.graph.fingerprint();
        self.columns
            .get_mut(usize::from(parameter.index))
            .filter(|_| ours)
            .and_then(T::of_mut)
            .ok_or(FOREIGN)
    }

    /// Fails if a live slot has a float that is not finite.
    pub(crate) fn check(&self, live: &[bool]) -> Result<()> {
        // Without an early exit, the usual case vectorises.
        let finite =
            |values: &[f32]| values.iter().fold(true, |all, value| all & value.is_finite());
        if self.columns.iter().filter_map(f32::of).all(finite) {
            return Ok(());
        }
        (0..live.len()).filter(|&slot| live[slot]).try_for_each(|slot| self.check_slot(slot))
    }

    /// Fails if this slot has a float that is not finite.
    pub(crate) fn check_slot(&self, slot: usize) -> Result<()> {
        for (parameter, index) in self.graph.parameters().zip(0..=u16::MAX) {
            let (name, value) = (parameter.name, self.number(index, slot));
            if !value.is_finite() {
                return Err(Error::BadValue(format!(
                    "the parameter {name:?} is {value} in slot {slot}"
                )));
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn number(&self, parameter: u16, slot: usize) -> f32 {
        match &self.columns[usize::from(parameter)] {
            Column::Float(values) => values[slot],
            Column::Bool(values) => values[slot].into(),
            _ => 0.0,
        }
    }

    #[inline]
    pub(super) fn holds(&self, condition: &Condition, slot: usize) -> bool {
        let (left, right) = (self.number(condition.parameter, slot), condition.value);
        match condition.comparison {
            Comparison::Less => left < right,
            Comparison::LessOrEqual => left <= right,
            Comparison::Equal => left == right,
            Comparison::NotEqual => left != right,
            Comparison::GreaterOrEqual => left >= right,
            Comparison::Greater => left > right,
        }
    }

    /// Clears the triggers that a transition tested.
    pub(crate) fn spend_triggers(&mut self, transition: u16, slot: usize) {
        let graph = self.graph.stored();
        for condition in &graph.transitions[usize::from(transition)].conditions {
            let index = usize::from(condition.parameter);
            if let (ParameterKind::Trigger, Column::Bool(values)) =
                (graph.parameters[index].kind, &mut self.columns[index])
            {
                values[slot] = false;
            }
        }
    }
}
