//! A graph's parameters: those it declares, and those that every graph has.

use throng_formats::graphs::{Graph, Parameter, ParameterKind};
use throng_formats::source::ordered;

use super::report::Report;

/// What a character controller feeds any graph.
const BUILT_IN: [(&str, ParameterKind, f32); 3] = [
    ("speed", ParameterKind::Float, 0.0),
    ("grounded", ParameterKind::Bool, 1.0),
    ("vertical_speed", ParameterKind::Float, 0.0),
];

pub(super) fn declare(declared: &[ordered::Parameter], report: &mut Report) -> Vec<Parameter> {
    let new = |name: &str, kind, default| Parameter {
        name: name.into(),
        kind,
        default,
        range: [default; 2],
    };
    let mut parameters: Vec<Parameter> = Vec::new();
    for (index, source) in declared.iter().enumerate() {
        let place = format!("parameters[{index}]");
        report.unknown_fields(&place, &source.unknown);
        if source.name.is_empty() {
            report.problem(format!("{place}.name"), "it is empty");
        } else if parameters.iter().any(|other| other.name == source.name) {
            report.problem(format!("{place}.name"), format!("{:?} is declared twice", source.name));
        }
        let kind = match source.kind {
            ordered::ParameterKind::Float => ParameterKind::Float,
            ordered::ParameterKind::Bool => ParameterKind::Bool,
            ordered::ParameterKind::Trigger => ParameterKind::Trigger,
        };
        let default = report.number(format!("{place}.default"), source.default);
        parameters.push(new(&source.name, kind, default));
    }
    for (name, kind, default) in BUILT_IN {
        if parameters.iter().all(|declared| declared.name != name) {
            parameters.push(new(name, kind, default));
        }
    }
    parameters
}

/// Widens each parameter's range to take in the values that the graph tells apart.
pub(super) fn find_ranges(graph: &mut Graph) {
    let mut include = |parameter: Option<u16>, low: f32, high: f32| {
        if let Some(Parameter { range, .. }) =
            parameter.map(|index| &mut graph.parameters[usize::from(index)])
        {
            *range = [range[0].min(low), range[1].max(high)];
        }
    };
    for state in &graph.states {
        state.points.iter().for_each(|point| include(state.blend_parameter, point.at, point.at));
        include(state.speed_parameter, 0.5, 1.5);
    }
    for condition in graph.transitions.iter().flat_map(|transition| &transition.conditions) {
        // A threshold is only exercised from both sides.
        let margin = (condition.value.abs() / 2.0).max(0.5);
        include(Some(condition.parameter), condition.value - margin, condition.value + margin);
    }
}
