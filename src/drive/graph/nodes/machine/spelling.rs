//! Conditions and expressions as text, with the values that an instance gives them.

use throng_formats::graphs::{
    self, Comparison, Condition, Function, Operand, ParameterKind, Precedence, Token,
};

use crate::drive::graph::exit::Obstacle;
use crate::drive::graph::instance_view::InstanceMut;

/// The parts that `and` joins at the top of an expression, each an expression of its own.
pub(super) fn conjuncts(expression: &[Token]) -> Vec<&[Token]> {
    let (mut parts, mut unsplit) = (Vec::new(), vec![expression]);
    while let Some(expression) = unsplit.pop() {
        match expression {
            [] => {}
            [operands @ .., Token::And] => {
                let (left, right) = operands.split_at(start_of_last(operands));
                unsplit.extend([right, left]);
            }
            _ => parts.push(expression),
        }
    }
    parts
}

/// Where the last whole term of some tokens starts.
fn start_of_last(tokens: &[Token]) -> usize {
    let mut wanted = 1;
    let completes = |token: &Token| {
        wanted = wanted + token.operands() - 1;
        wanted == 0
    };
    tokens.iter().rposition(completes).unwrap_or(0)
}

impl InstanceMut<'_> {
    pub(super) fn unmet_condition(&self, condition: Condition) -> Obstacle {
        let Condition { parameter, comparison, value } = condition;
        let stored = &self.graph.parameters[usize::from(parameter)];
        let test = match (is_flag(stored) && value == 0.0, comparison) {
            (true, Comparison::NotEqual) => stored.name.clone(),
            (true, Comparison::Equal) => format!("not {}", stored.name),
            _ => format!("{} {} {}", stored.name, symbol(comparison), value_text(stored, value)),
        };
        Obstacle::Condition { test, values: vec![self.reading(parameter, 0)] }
    }

    pub(super) fn unmet_expression(&self, expression: &[Token]) -> Obstacle {
        let (mut terms, mut values) = (Vec::<(String, Precedence)>::new(), Vec::new());
        for &token in expression {
            let mut pop = |is_loose: &dyn Fn(Precedence) -> bool| match terms.pop() {
                Some((text, precedence)) if is_loose(precedence) => format!("({text})"),
                term => term.map(|term| term.0).unwrap_or_default(),
            };
            let (sign, precedence) = (operator(token), token.precedence());
            let text = match token {
                Token::Push(Operand::Constant(number)) => number.to_string(),
                Token::Push(Operand::Parameter(parameter, component)) => {
                    let reading = self.reading(parameter, component);
                    if !values.contains(&reading) {
                        values.push(reading.clone());
                    }
                    reading.0
                }
                Token::Call(_) if token.operands() == 1 => format!("{sign}({})", pop(&|_| false)),
                Token::Call(function) => {
                    let (second, first) = (pop(&|_| false), pop(&|_| false));
                    match first
                        .strip_suffix(".x")
                        .filter(|&it| second.strip_suffix(".y") == Some(it))
                    {
                        Some(vector) if function == Function::Length => format!("{sign}({vector})"),
                        _ => format!("{sign}({first}, {second})"),
                    }
                }
                Token::Negate | Token::Not => format!("{sign}{}", pop(&|it| it < precedence)),
                _ => {
                    let right = pop(&|it| it <= precedence);
                    // Comparisons do not chain.
                    let left = pop(&|it| {
                        it < precedence || it == precedence && it == Precedence::Comparison
                    });
                    format!("{left} {sign} {right}")
                }
            };
            terms.push((text, precedence));
        }
        Obstacle::Condition { test: terms.pop().map(|term| term.0).unwrap_or_default(), values }
    }

    /// The name and the value of one of a parameter's numbers.
    fn reading(&self, parameter: u16, component: u8) -> (String, String) {
        let stored = &self.graph.parameters[usize::from(parameter)];
        let axis = match stored.kind {
            ParameterKind::Vec2 if component == 0 => ".x",
            ParameterKind::Vec2 => ".y",
            _ => "",
        };
        let value = self.number(Operand::Parameter(parameter, component));
        (format!("{}{axis}", stored.name), value_text(stored, value))
    }
}

fn is_flag(parameter: &graphs::Parameter) -> bool {
    matches!(parameter.kind, ParameterKind::Bool | ParameterKind::Trigger)
}

/// A number, or the word that it stands for in a flag or a request.
fn value_text(parameter: &graphs::Parameter, value: f32) -> String {
    let choice =
        std::iter::zip(1..=u16::MAX, &parameter.choices).find(|it| f32::from(it.0) == value);
    match choice {
        Some((_, name)) => name.clone(),
        None if is_flag(parameter) && [0.0, 1.0].contains(&value) => (value == 1.0).to_string(),
        None if !parameter.choices.is_empty() && value == 0.0 => "unset".into(),
        None => value.to_string(),
    }
}

fn operator(token: Token) -> &'static str {
    match token {
        Token::Push(_) => "",
        Token::Negate => "-",
        Token::Not => "not ",
        Token::Add => "+",
        Token::Subtract => "-",
        Token::Multiply => "*",
        Token::Divide => "/",
        Token::Compare(comparison) => symbol(comparison),
        Token::And => "and",
        Token::Or => "or",
        Token::Call(function) => function.name(),
    }
}

fn symbol(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Less => "<",
        Comparison::LessOrEqual => "<=",
        Comparison::Equal => "==",
        Comparison::NotEqual => "!=",
        Comparison::GreaterOrEqual => ">=",
        Comparison::Greater => ">",
    }
}
