//! A graph's parameters, as variants and as packed arrays.

use std::ops::Range;

use anyhow::{Result, anyhow};
use godot::prelude::*;
use throng::glam::Vec2;
use throng::{Crowd, Graph, Parameter, ParameterKind};

use super::Population;
use crate::convert::check_finite;

/// A parameter of any type.
#[derive(Clone, Copy)]
pub enum Column {
    Float(Parameter<f32>),
    Vec2(Parameter<Vec2>),
    Bool(Parameter<bool>),
    /// A request, and how many things it can ask for.
    Request(Parameter<i32>, usize),
}

impl Column {
    fn find(graph: &Graph, path: &str) -> Result<Self> {
        let info = graph.parameter_info(path)?;
        Ok(match info.kind {
            ParameterKind::Vec2 => Self::Vec2(graph.parameter(path)?),
            ParameterKind::Bool | ParameterKind::Trigger => Self::Bool(graph.parameter(path)?),
            ParameterKind::Request | ParameterKind::Choice => {
                Self::Request(graph.parameter(path)?, info.choices.len())
            }
            _ => Self::Float(graph.parameter(path)?),
        })
    }

    /// One slot's value.
    pub fn get(self, crowd: &Crowd, slot: usize) -> Result<Variant> {
        Ok(match self {
            Self::Float(it) => crowd.column(it)?[slot].to_variant(),
            Self::Vec2(it) => Vector2::from_array(crowd.column(it)?[slot].into()).to_variant(),
            Self::Bool(it) => crowd.column(it)?[slot].to_variant(),
            Self::Request(it, _) => crowd.column(it)?[slot].to_variant(),
        })
    }

    /// The first `count` slots' values, as a packed array.
    pub fn get_all(self, crowd: &Crowd, count: usize) -> Result<Variant> {
        Ok(match self {
            Self::Float(it) => PackedFloat32Array::from(&crowd.column(it)?[..count]).to_variant(),
            Self::Vec2(it) => {
                let all = crowd.column(it)?[..count].iter().map(|it| Vector2::new(it.x, it.y));
                PackedVector2Array::from_iter(all).to_variant()
            }
            Self::Bool(it) => {
                PackedByteArray::from(bytemuck::cast_slice(&crowd.column(it)?[..count]))
                    .to_variant()
            }
            Self::Request(it, _) => {
                PackedInt32Array::from(&crowd.column(it)?[..count]).to_variant()
            }
        })
    }
}

/// A value as a type, or a fault that says what was `wanted`.
fn read<T: FromGodot>(value: &Variant, wanted: &str) -> Result<T> {
    value.try_to_relaxed().map_err(|_| {
        let found = godot::global::type_string(value.get_type().ord().into());
        anyhow!("expected {wanted}, found {found}")
    })
}

fn check_requests(requests: &[i32], choices: usize) -> Result<()> {
    let stray = requests.iter().find(|it| !(0..=choices as i32).contains(it));
    stray.map_or(Ok(()), |stray| Err(anyhow!("the request {stray} is not 0 to {choices}")))
}

impl Population {
    /// Looks a path up once.
    pub fn column(&mut self, path: &StringName) -> Result<Column> {
        if let Some(&column) = self.columns.get(path) {
            return Ok(column);
        }
        let column = Column::find(self.graph()?, &path.to_string())?;
        self.columns.insert(path.clone(), column);
        Ok(column)
    }

    /// Gives some slots one value. A request is a number, or the name of what it asks for.
    pub fn fill(&mut self, path: &StringName, slots: Range<usize>, value: &Variant) -> Result<()> {
        match self.column(path)? {
            Column::Float(it) => {
                let number = read(value, "a float")?;
                check_finite([number])?;
                self.crowd.column_mut(it)?[slots].fill(number);
            }
            Column::Vec2(it) => {
                let vector = read::<Vector2>(value, "a Vector2")?.to_array();
                check_finite(vector)?;
                self.crowd.column_mut(it)?[slots].fill(vector.into());
            }
            Column::Bool(it) => self.crowd.column_mut(it)?[slots].fill(read(value, "a bool")?),
            Column::Request(it, choices) => {
                let request = match value.get_type() {
                    VariantType::STRING | VariantType::STRING_NAME => match &*value.to_string() {
                        "" => 0,
                        name => self.graph()?.choice(&path.to_string(), name)?,
                    },
                    _ => read(value, "an int or a name")?,
                };
                check_requests(&[request], choices)?;
                self.crowd.column_mut(it)?[slots].fill(request);
            }
        }
        Ok(())
    }

    /// Gives each instance its own value, from a packed array.
    pub fn assign(&mut self, path: &StringName, values: &Variant) -> Result<()> {
        let count = self.instances.len();
        match self.column(path)? {
            Column::Float(it) => {
                let values: PackedFloat32Array = read(values, "a PackedFloat32Array")?;
                self.check_length(values.len(), 1)?;
                check_finite(values.as_slice().iter().copied())?;
                self.crowd.column_mut(it)?[..count].copy_from_slice(values.as_slice());
            }
            Column::Vec2(it) => {
                let values: PackedVector2Array = read(values, "a PackedVector2Array")?;
                self.check_length(values.len(), 1)?;
                let values = values.as_slice().iter().map(Vector2::to_array);
                check_finite(values.clone().flatten())?;
                self.crowd
                    .column_mut(it)?
                    .iter_mut()
                    .zip(values)
                    .for_each(|(own, new)| *own = new.into());
            }
            Column::Bool(it) => {
                let values: PackedByteArray = read(values, "a PackedByteArray")?;
                self.check_length(values.len(), 1)?;
                let column = self.crowd.column_mut(it)?.iter_mut();
                column.zip(values.as_slice()).for_each(|(own, &new)| *own = new != 0);
            }
            Column::Request(it, choices) => {
                let values: PackedInt32Array = read(values, "a PackedInt32Array")?;
                self.check_length(values.len(), 1)?;
                check_requests(values.as_slice(), choices)?;
                self.crowd.column_mut(it)?[..count].copy_from_slice(values.as_slice());
            }
        }
        Ok(())
    }

    /// One instance's parameter, or what Godot gives as one: a OneShot's `active`, or a Transition's
    /// `current_state`.
    pub fn parameter(&mut self, path: &StringName, index: i64) -> Result<Variant> {
        let instance = self.instance(index)?;
        let unknown = match self.column(path) {
            Ok(column) => return column.get(&self.crowd, instance.slot()),
            Err(unknown) => unknown,
        };
        let path = path.to_string();
        match path.strip_prefix("parameters/").unwrap_or(&path).rsplit_once('/') {
            Some((node, "active")) => {
                Ok(self.crowd.is_running(instance, self.graph()?.node(node)?)?.to_variant())
            }
            Some((node, "current_state")) => Ok(self.state(index, node)?.to_variant()),
            _ => Err(unknown),
        }
    }

    /// The name of the state that a machine is in. An empty path is the outermost machine's.
    pub fn state(&self, index: i64, machine: &str) -> Result<&str> {
        let (instance, graph) = (self.instance(index)?, self.graph()?);
        let state = match machine {
            "" => self.crowd.state(instance)?,
            path => self.crowd.state_in(instance, graph.node(path)?)?,
        };
        Ok(graph.state_info(state)?.name)
    }
}
