//! Expressions, worked out from their text each time. Their tokens have spaces between.

use super::Context;

/// Binary operators, loosest first.
const LEVELS: [&[&str]; 5] =
    [&["or", "||"], &["and", "&&"], &["<", "<=", ">", ">=", "==", "!="], &["+", "-"], &["*", "/"]];

pub fn holds(expression: &str, context: &Context) -> bool {
    let mut tokens = Vec::from_iter(expression.split(' ').rev());
    binary(&mut tokens, 0, context) != 0.0
}

fn binary(tokens: &mut Vec<&str>, level: usize, context: &Context) -> f64 {
    let Some(operators) = LEVELS.get(level) else { return term(tokens, context) };
    let mut left = binary(tokens, level + 1, context);
    while let Some(operator) = tokens.pop_if(|token| operators.contains(token)) {
        let right = binary(tokens, level + 1, context);
        left = match operator {
            "or" | "||" => (left != 0.0 || right != 0.0).into(),
            "and" | "&&" => (left != 0.0 && right != 0.0).into(),
            "<" => (left < right).into(),
            "<=" => (left <= right).into(),
            ">" => (left > right).into(),
            ">=" => (left >= right).into(),
            "==" => (left == right).into(),
            "!=" => (left != right).into(),
            "+" => left + right,
            "-" => left - right,
            "*" => left * right,
            _ => left / right,
        };
    }
    left
}

fn term(tokens: &mut Vec<&str>, context: &Context) -> f64 {
    match tokens.pop().unwrap() {
        "not" | "!" => (term(tokens, context) == 0.0).into(),
        "-" => -term(tokens, context),
        "(" => {
            let inner = binary(tokens, 0, context);
            tokens.pop();
            inner
        }
        "abs" => term(tokens, context).abs(),
        function @ ("length" | "min" | "max") => {
            // Each operand follows a bracket or a comma.
            let [a, b] = [(); 2].map(|()| {
                tokens.pop();
                binary(tokens, 0, context)
            });
            tokens.pop();
            match function {
                "min" => a.min(b),
                "max" => a.max(b),
                _ => f64::from(a.hypot(b) as f32),
            }
        }
        word => word.parse().unwrap_or_else(|_| context.parameters[word]),
    }
}
