//! Evaluating a transition's expression for a batch, and using up the triggers that it tested.

use throng_formats::graphs::{Function, Operand, ParameterKind, Token, Transition};

use crate::batch::{PerLane, filter};
use crate::drive::graph::instance_view::InstanceMut;
use crate::drive::graph::walk::Work;

impl InstanceMut<'_> {
    /// Clears the triggers that a transition tested, and returns whether there were any.
    pub(super) fn consume_triggers(&self, transition: &Transition, work: &mut Work<'_>) -> bool {
        let read = transition.expression.iter().filter_map(|token| match token {
            Token::Push(Operand::Parameter(parameter, _)) => Some(*parameter),
            _ => None,
        });
        let tested = transition.conditions.iter().map(|condition| condition.parameter).chain(read);
        let kind = |parameter: u16| self.graph.parameters[usize::from(parameter)].kind;
        let triggers = tested.filter(|&parameter| kind(parameter) == ParameterKind::Trigger);
        triggers.clone().for_each(|trigger| work.consume(self, trigger));
        triggers.count() > 0
    }

    /// Those of some `lanes` in which an expression is true. The `stack` has room for any.
    #[inline(always)]
    pub(super) fn evaluate(
        &self,
        expression: &[Token],
        lanes: u64,
        stack: &mut [PerLane<f32>],
    ) -> u64 {
        let (is_true, mut depth) = (|number: f32| number.abs() > 0.0, 0);
        for &token in expression {
            depth -= token.operands();
            let [a, b, ..] = &mut stack[depth..] else { return 0 };
            match token {
                Token::Push(operand) => *a = self.numbers(operand, lanes),
                Token::Negate => combine(a, b, |a, _| -a),
                Token::Not => combine(a, b, |a, _| (!is_true(a)).into()),
                Token::Add => combine(a, b, |a, b| a + b),
                Token::Subtract => combine(a, b, |a, b| a - b),
                Token::Multiply => combine(a, b, |a, b| a * b),
                Token::Divide => combine(a, b, |a, b| a / b),
                Token::Compare(how) => combine(a, b, |a, b| how.holds(a, b).into()),
                Token::And => combine(a, b, |a, b| (is_true(a) & is_true(b)).into()),
                Token::Or => combine(a, b, |a, b| (is_true(a) | is_true(b)).into()),
                Token::Call(Function::Abs) => combine(a, b, |a, _| a.abs()),
                Token::Call(Function::Length) => combine(a, b, |a, b| (a * a + b * b).sqrt()),
                // Unlike `f32::min`, these pick the same zero on every processor.
                Token::Call(Function::Min) => combine(a, b, |a, b| if b < a { b } else { a }),
                Token::Call(Function::Max) => combine(a, b, |a, b| if b > a { b } else { a }),
            }
            depth += 1;
        }
        filter(lanes, |lane| is_true(stack[0][lane]))
    }
}

/// Replaces each of `a` by what `operator` makes of it and of `b`.
#[inline(always)]
fn combine(a: &mut PerLane<f32>, b: &PerLane<f32>, operator: impl Fn(f32, f32) -> f32) {
    std::iter::zip(a, b).for_each(|(a, &b)| *a = operator(*a, b));
}
