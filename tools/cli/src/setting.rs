//! The value of a parameter whose type is only known at run time.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, bail};
use glam::Vec2;
use throng::{Crowd, Graph, Instance, ParameterKind, ParameterType, Result};

/// A parameter's value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Float(f32),
    Vec2(Vec2),
    Bool(bool),
    /// Of a request or a choice.
    Int(i32),
}

/// A flag's value of the form `NAME=VALUE`.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub name: String,
    value: String,
}

impl Setting {
    /// One instance's value of a parameter.
    ///
    /// # Errors
    /// If there is no such parameter or instance.
    pub fn read(crowd: &Crowd, graph: &Graph, instance: Instance, name: &str) -> Result<Self> {
        Ok(match graph.parameter_info(name)?.kind {
            ParameterKind::Vec2 => Self::Vec2(crowd.get(instance, graph.parameter(name)?)?),
            ParameterKind::Bool | ParameterKind::Trigger => {
                Self::Bool(crowd.get(instance, graph.parameter(name)?)?)
            }
            ParameterKind::Request | ParameterKind::Choice => {
                Self::Int(crowd.get(instance, graph.parameter(name)?)?)
            }
            _ => Self::Float(crowd.get(instance, graph.parameter(name)?)?),
        })
    }

    /// Sets a parameter of every instance.
    ///
    /// # Errors
    /// If there is no such parameter of this type.
    pub fn fill(self, crowd: &mut Crowd, graph: &Graph, name: &str) -> Result<()> {
        fn fill<T: ParameterType>(
            crowd: &mut Crowd,
            graph: &Graph,
            name: &str,
            value: T,
        ) -> Result<()> {
            crowd.column_mut(graph.parameter(name)?).map(|column| column.fill(value))
        }
        match self {
            Self::Float(value) => fill(crowd, graph, name, value),
            Self::Vec2(value) => fill(crowd, graph, name, value),
            Self::Bool(value) => fill(crowd, graph, name, value),
            Self::Int(value) => fill(crowd, graph, name, value),
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Float(value) => write!(f, "{value:.3}"),
            Self::Vec2(value) => write!(f, "{:.3}, {:.3}", value.x, value.y),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
        }
    }
}

impl FromStr for Assignment {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let (name, value) = text.rsplit_once('=').ok_or("it must have a value, as in speed=2.5")?;
        Ok(Self { name: name.into(), value: value.into() })
    }
}

impl Assignment {
    /// Reads the value, as the kind that the graph's parameter has.
    ///
    /// # Errors
    /// If there is no such parameter, or it cannot have the value.
    pub fn setting(&self, graph: &Graph) -> anyhow::Result<Setting> {
        let (info, text) = (graph.parameter_info(&self.name)?, self.value.as_str());
        let refusal = |expected| format!("it is {expected}, and cannot be {text}");
        let number = text.parse::<f32>().or_else(|_| text.parse::<bool>().map(f32::from)).ok();
        Ok(match info.kind {
            ParameterKind::Bool | ParameterKind::Trigger => match number {
                Some(number @ (0.0 | 1.0)) => Setting::Bool(number == 1.0),
                _ => bail!(refusal("true or false")),
            },
            ParameterKind::Vec2 => {
                let pair = serde_json::from_str(text).map(Vec2::from_array).ok();
                Setting::Vec2(pair.filter(|it| it.is_finite()).with_context(|| refusal("[x,y]"))?)
            }
            ParameterKind::Request | ParameterKind::Choice => {
                let numbered =
                    text.parse().ok().filter(|it| (0..=info.choices.len() as i32).contains(it));
                Setting::Int(
                    graph.choice(&self.name, text).or_else(|unknown| numbered.ok_or(unknown))?,
                )
            }
            _ => Setting::Float(
                number.filter(|it| it.is_finite()).with_context(|| refusal("a number"))?,
            ),
        })
    }
}
