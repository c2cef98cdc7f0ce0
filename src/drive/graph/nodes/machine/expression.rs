//! Whether a transition's conditions hold for an instance, and using up the triggers that they tested.

use throng_formats::graphs::{Operand, ParameterKind, Token, Transition};
use throng_formats::limits::MAX_EXPRESSION_DEPTH;

use crate::drive::graph::memory::InstanceMut;
use crate::drive::graph::scheduler::Work;

impl InstanceMut<'_> {
    #[inline(always)]
    pub(super) fn meets(&self, transition: &Transition) -> bool {
        let conditions_hold = transition.conditions.iter().all(|condition| {
            let number = self.parameter(condition.parameter);
            condition.comparison.holds(number, condition.value)
        });
        conditions_hold
            && (transition.expression.is_empty() || self.is_true(&transition.expression))
    }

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

    fn is_true(&self, expression: &[Token]) -> bool {
        let is_true = |number: f32| number.abs() > 0.0;
        let (mut stack, mut depth) = ([0.0; MAX_EXPRESSION_DEPTH + 1], 0);
        for &token in expression {
            depth -= token.operands();
            let (a, b) = (stack[depth], stack[depth + 1]);
            stack[depth] = match token {
                Token::Push(operand) => self.number(operand),
                Token::Negate => -a,
                Token::Not => (!is_true(a)).into(),
                Token::Add => a + b,
                Token::Subtract => a - b,
                Token::Multiply => a * b,
                Token::Divide => a / b,
                Token::Compare(comparison) => comparison.holds(a, b).into(),
                Token::And => (is_true(a) && is_true(b)).into(),
                Token::Or => (is_true(a) || is_true(b)).into(),
            };
            depth += 1;
        }
        is_true(stack[0])
    }
}
