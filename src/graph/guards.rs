//! Whether a transition's conditions hold: for one instance, or for a whole batch at once.

use throng_formats::graphs::{Operand, ParameterKind, Token, Transition};
use throng_formats::limits::MAX_EXPRESSION_DEPTH;

use super::memory::{Actor, Batch};
use super::runner::Work;
use crate::jobs::BATCH;

/// Which instances of the batch could take one of a list of exits.
///
/// Testing a list for all lanes at once costs as much as testing a few one by one. So that is done
/// when the third instance asks, and a state with a hundred exits then costs its others one bit.
#[derive(Default)]
pub(super) struct Alerts {
    lists: Vec<Alert>,
    /// Tells what is known of this batch from what is left of the last.
    round: u64,
}

#[derive(Clone, Copy, Default)]
struct Alert {
    round: u64,
    asked: u8,
    lanes: u64,
}

impl Alerts {
    const ASKED_ALONE: u8 = 2;

    /// There is a list for each of a graph's states, and one for each of its nodes.
    pub(super) fn reserve(&mut self, lists: usize) {
        self.lists.resize(self.lists.len().max(lists), Alert::default());
    }

    pub(super) fn forget(&mut self) {
        self.round += 1;
    }

    /// `false` if the instance is sure to meet the conditions of none of these `exits`.
    #[inline(always)]
    pub(super) fn may_leave(
        &mut self,
        actor: &Actor<'_, impl Batch>,
        list: usize,
        exits: &[u16],
    ) -> bool {
        let alert = &mut self.lists[list];
        if alert.round != self.round {
            *alert = Alert { round: self.round, asked: 0, lanes: u64::MAX };
        }
        if alert.asked <= Self::ASKED_ALONE {
            alert.asked += 1;
            if alert.asked > Self::ASKED_ALONE {
                alert.lanes = actor.lanes_meeting(exits);
            }
        }
        alert.lanes >> (actor.slot % BATCH) & 1 != 0
    }
}

impl<W: Batch> Actor<'_, W> {
    #[inline(always)]
    pub(super) fn meets(&self, transition: &Transition) -> bool {
        let conditions_hold = transition.conditions.iter().all(|condition| {
            let number = self.number(Operand::Parameter(condition.parameter, 0));
            condition.comparison.holds(number, condition.value)
        });
        conditions_hold
            && (transition.expression.is_empty() || self.is_true(&transition.expression))
    }

    /// Clears the triggers that a transition tested, and returns whether there were any.
    pub(super) fn spend_triggers(&self, transition: &Transition, work: &mut Work<'_>) -> bool {
        let read = transition.expression.iter().filter_map(|token| match token {
            Token::Push(Operand::Parameter(parameter, _)) => Some(*parameter),
            _ => None,
        });
        let tested = transition.conditions.iter().map(|condition| condition.parameter).chain(read);
        let kind = |parameter: u16| self.graph.parameters[usize::from(parameter)].kind;
        let triggers = tested.filter(|&parameter| kind(parameter) == ParameterKind::Trigger);
        triggers.map(|trigger| self.spend(trigger, work)).count() > 0
    }

    /// Clears a trigger or a request after the step, so that every node sees it.
    pub(super) fn spend(&self, parameter: u16, work: &mut Work<'_>) {
        work.notes.spent.push((self.slot as u32, self.column(parameter)));
    }

    /// Expressions are left to each instance.
    #[inline(never)]
    fn lanes_meeting(&self, exits: &[u16]) -> u64 {
        let first = self.slot / BATCH * BATCH;
        exits.iter().fold(0, |any, &exit| {
            any | self.transition(exit).conditions.iter().fold(u64::MAX, |all, condition| {
                all & self.inputs.lanes_meeting(self.column(condition.parameter), condition, first)
            })
        })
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
