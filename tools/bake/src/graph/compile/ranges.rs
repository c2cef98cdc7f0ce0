//! The range of each parameter: the values that the graph tells apart, which tools drive it over.
//!
//! A range starts as the default alone. Each node and transition widens those that it reads.

use throng_formats::graphs::{Layout, Operand, Parameter, ParameterKind, Token, Transition};

use super::parameters::Parameters;

/// The range of a rate of play: wide enough for a change to be seen.
pub(in crate::graph) const RATES: [f32; 2] = [0.5, 1.5];

/// The range of a parameter whose kind alone decides it.
pub(super) fn of_kind(parameter: &Parameter) -> Option<[f32; 2]> {
    match parameter.kind {
        ParameterKind::Bool | ParameterKind::Trigger => Some([0.0, 1.0]),
        ParameterKind::Request | ParameterKind::Choice => {
            Some([0.0, parameter.choices.len() as f32])
        }
        ParameterKind::Seek => Some([-1.0, 1.0]),
        _ => None,
    }
}

impl Parameters {
    /// Widens a range to hold `values`, if `operand` is a parameter.
    pub(in crate::graph) fn widen(
        &mut self,
        operand: Option<Operand>,
        values: impl IntoIterator<Item = f32>,
    ) {
        let Some(Operand::Parameter(index, axis)) = operand else { return };
        let [low, high] = &mut self.list[usize::from(index)].range[usize::from(axis)];
        for value in values {
            (*low, *high) = (low.min(value), high.max(value));
        }
    }

    /// Widens the range of a blend space's position to hold all its points.
    pub(in crate::graph) fn widen_to_layout(&mut self, layout: &Layout) {
        match layout {
            Layout::Single => {}
            Layout::Line { position, points } => {
                self.widen(Some(*position), points.iter().map(|&(at, _)| at));
            }
            Layout::Plane { position, points, .. } => {
                for axis in 0..2 {
                    self.widen(Some(position[axis]), points.iter().map(|point| point[axis]));
                }
            }
        }
    }

    /// Widens a range to both sides of a threshold, so that a test against it can go either way.
    fn straddle(&mut self, operand: Operand, threshold: f32) {
        let margin = (threshold.abs() / 2.0).max(0.5);
        self.widen(Some(operand), [threshold - margin, threshold + margin]);
    }

    /// Widens the ranges of the parameters that a transition tests.
    pub(super) fn widen_to_transition(&mut self, transition: &Transition) {
        for condition in &transition.conditions {
            self.straddle(Operand::Parameter(condition.parameter, 0), condition.value);
        }
        // Each operand that is not simply compared with a number is tried either side of zero. If a
        // function may have changed it, it is also tried either side of each number, with both signs.
        let has_call = transition.expression.iter().any(|token| matches!(token, Token::Call(_)));
        let numbers = transition.expression.iter().filter_map(|token| match token {
            Token::Push(Operand::Constant(number)) if has_call => Some(*number),
            _ => None,
        });
        let mut tokens = &transition.expression[..];
        while let [first, rest @ ..] = tokens {
            tokens = match (first, rest) {
                (
                    Token::Push(operand),
                    [Token::Push(Operand::Constant(at)), Token::Compare(_), rest @ ..],
                )
                | (
                    Token::Push(Operand::Constant(at)),
                    [Token::Push(operand), Token::Compare(_), rest @ ..],
                ) => {
                    self.straddle(*operand, *at);
                    rest
                }
                (Token::Push(operand), _) => {
                    let thresholds =
                        numbers.clone().flat_map(|number| [-number, number]).chain([0.0]);
                    thresholds.for_each(|threshold| self.straddle(*operand, threshold));
                    rest
                }
                _ => rest,
            };
        }
    }
}
