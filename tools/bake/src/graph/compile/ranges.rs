//! The range of each parameter: the values that the graph tells apart.

use throng_formats::graphs::{
    Graph, Layout, Op, Operand, Parameter, ParameterKind, Token, Transition,
};

/// Enough of a change in a rate of play to see.
const RATES: [f32; 2] = [0.5, 1.5];

/// Widens each range, from the parameter's default alone.
pub(super) fn widen(graph: &mut Graph) {
    let mut ranges = Ranges(&mut graph.parameters);
    graph.nodes.iter().for_each(|node| ranges.node(&node.op));
    graph.transitions.iter().for_each(|transition| ranges.transition(transition));
    for parameter in &mut graph.parameters {
        parameter.range[0] = match parameter.kind {
            ParameterKind::Bool | ParameterKind::Trigger => [0.0, 1.0],
            ParameterKind::Request => [0.0, parameter.choices.len() as f32],
            ParameterKind::Seek => [-1.0, 1.0],
            _ => parameter.range[0],
        };
    }
}

struct Ranges<'a>(&'a mut [Parameter]);

impl Ranges<'_> {
    fn include(&mut self, operand: Operand, values: impl IntoIterator<Item = f32>) {
        let Operand::Parameter(index, axis) = operand else { return };
        let [low, high] = &mut self.0[usize::from(index)].range[usize::from(axis)];
        for value in values {
            (*low, *high) = (low.min(value), high.max(value));
        }
    }

    /// A threshold is only exercised from both sides.
    fn straddle(&mut self, operand: Operand, threshold: f32) {
        let margin = (threshold.abs() / 2.0).max(0.5);
        self.include(operand, [threshold - margin, threshold + margin]);
    }

    fn node(&mut self, op: &Op) {
        match op {
            Op::Cycle(cycle) => {
                self.layout(&cycle.layout);
                self.include(cycle.speed_factor, RATES);
            }
            Op::Space(space) => self.layout(&space.layout),
            Op::Mix(mix) if mix.inputs.len() == 3 => self.include(mix.amount, [-1.0, 1.0]),
            Op::Mix(mix) => self.include(mix.amount, [0.0, 1.0]),
            Op::TimeScale { scale, .. } => self.include(*scale, RATES),
            Op::Clip(_) | Op::OneShot(_) | Op::TimeSeek { .. } | Op::Machine(_) => {}
        }
    }

    fn layout(&mut self, layout: &Layout) {
        match layout {
            Layout::Single => {}
            Layout::Line { position, points } => {
                self.include(*position, points.iter().map(|it| it.0))
            }
            Layout::Plane { position, points, .. } => {
                for axis in 0..2 {
                    self.include(position[axis], points.iter().map(|point| point[axis]));
                }
            }
        }
    }

    fn transition(&mut self, transition: &Transition) {
        for condition in &transition.conditions {
            self.straddle(Operand::Parameter(condition.parameter, 0), condition.value);
        }
        // Each operand that is not simply compared with a number is tried either side of zero.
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
                    self.straddle(*operand, 0.0);
                    rest
                }
                _ => rest,
            };
        }
    }
}
