//! Evaluating a transition's expression for a batch, and using up the triggers that it tested.

use crate::batch::{PerLane, filter, map};
use throng_formats::graphs::{Operand, ParameterKind, Token, Transition};

use crate::drive::graph::memory::InstanceMut;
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
            let (a, b) = (&stack[depth], &stack[depth + 1]);
            stack[depth] = match token {
                Token::Push(operand) => self.numbers(operand, lanes),
                Token::Negate => map(lanes, |it| -a[it]),
                Token::Not => map(lanes, |it| (!is_true(a[it])).into()),
                Token::Add => map(lanes, |it| a[it] + b[it]),
                Token::Subtract => map(lanes, |it| a[it] - b[it]),
                Token::Multiply => map(lanes, |it| a[it] * b[it]),
                Token::Divide => map(lanes, |it| a[it] / b[it]),
                Token::Compare(how) => map(lanes, move |it| how.holds(a[it], b[it]).into()),
                Token::And => map(lanes, |it| (is_true(a[it]) & is_true(b[it])).into()),
                Token::Or => map(lanes, |it| (is_true(a[it]) | is_true(b[it])).into()),
            };
            depth += 1;
        }
        filter(lanes, |lane| is_true(stack[0][lane]))
    }
}
