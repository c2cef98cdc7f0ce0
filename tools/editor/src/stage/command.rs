//! What the user does to a crowd. Commands go by names, and are recorded to be given again.

use throng::glam::Vec2;
use throng::{Crowd, Graph, Instance, ParameterKind, ParameterType, Result};

/// A parameter's value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Setting {
    Float(f32),
    Vec2(Vec2),
    Bool(bool),
    Request(i32),
}

/// Something that the user does to every instance.
#[derive(Clone, Debug)]
pub enum Command {
    /// Sets a parameter once.
    Set(String, Setting),
    /// Sets a parameter, and keeps it from being driven at random.
    Hold(String, Setting),
    /// Lets a parameter be driven at random again.
    Release(String),
    /// Goes to a state by its path: by a route if there is one, or else at once.
    Travel(String),
    /// Plays one of the graph's montages.
    Montage(String),
}

/// One instance's value of a parameter.
pub fn read_parameter(
    crowd: &Crowd,
    graph: &Graph,
    instance: Instance,
    name: &str,
) -> Result<Setting> {
    Ok(match graph.parameter_info(name)?.kind {
        ParameterKind::Vec2 => Setting::Vec2(crowd.get(instance, graph.parameter(name)?)?),
        ParameterKind::Bool | ParameterKind::Trigger => {
            Setting::Bool(crowd.get(instance, graph.parameter(name)?)?)
        }
        ParameterKind::Request => Setting::Request(crowd.get(instance, graph.parameter(name)?)?),
        _ => Setting::Float(crowd.get(instance, graph.parameter(name)?)?),
    })
}

impl Setting {
    /// Sets a parameter of every instance.
    pub(super) fn fill(self, crowd: &mut Crowd, graph: &Graph, name: &str) -> Result<()> {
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
            Self::Request(value) => fill(crowd, graph, name, value),
        }
    }
}

impl std::fmt::Display for Setting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Float(value) => write!(f, "{value:.3}"),
            Self::Vec2(value) => write!(f, "{:.3}, {:.3}", value.x, value.y),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Request(value) => write!(f, "{value}"),
        }
    }
}
