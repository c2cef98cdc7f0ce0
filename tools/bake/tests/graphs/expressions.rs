//! The grammar of a transition's expression.

use serde_json::{Value, json};
use throng_formats::graphs::{Operand, Token};

use crate::support::*;

fn guarded(expression: &str) -> Value {
    machine("A B", json!([{"from": "A", "to": "B", "expression": expression}]))
}

fn postfix(expression: &str) -> String {
    let graph = compile(guarded(expression));
    let words = graph.transitions[1].expression.iter().map(|token| match *token {
        Token::Push(Operand::Constant(number)) => number.to_string(),
        Token::Push(Operand::Parameter(index, axis)) => {
            graph.parameters[usize::from(index)].name.clone() + ["", ".y"][usize::from(axis)]
        }
        Token::Compare(comparison) => format!("{comparison:?}"),
        other => format!("{other:?}"),
    });
    Vec::from_iter(words).join(" ")
}

#[test]
fn operators_bind_as_usual() {
    for (text, expected) in [
        ("1 + 2 * 3 < 8", "1 2 3 Multiply Add 8 Less"),
        ("(1+2)*3>=x", "1 2 Add 3 Multiply x GreaterOrEqual"),
        ("8 - 4 - 2 / 2 / 1", "8 4 Subtract 2 2 Divide 1 Divide Subtract"),
        ("go or not x > 1 and false", "go x 1 Greater Not 0 And Or"),
        ("!go&&true||move.y != .5", "go Not 1 And move.y 0.5 NotEqual Or"),
        ("-x * -2 == -(1 - 3)", "x Negate -2 Multiply 1 3 Subtract Negate Equal"),
        ("\t1e-2-1 <= +speed\n", "0.01 1 Subtract speed LessOrEqual"),
        (" ", ""),
    ] {
        assert_eq!(postfix(text), expected, "{text}");
    }
}

#[test]
fn a_mistake_says_what_was_expected_and_where() {
    for (text, expected) in [
        ("x >", "expected a number, a parameter or `(`, but the expression ends"),
        ("(x > 1", "expected an operator or `)`, but the expression ends"),
        ("x = 1", "expected `==`, found `=` at character 3"),
        ("x go", "expected an operator, found `go` at character 3"),
        ("x and or go", "expected a number, a parameter or `(`, found `or` at character 7"),
        ("x ≥ 1", "expected an operator, found `≥` at character 3"),
        ("0 < x < 1", "expected `and` between two comparisons, found `<` at character 7"),
        ("x > 1e99", "expected a number up to 1e30, found `1e99` at character 5"),
        ("move > 1", "\"move\" is a Vec2: use move.x or move.y"),
        ("x.y > 1", "\"x\" is a Float, not a Vec2"),
    ] {
        assert_eq!(
            problems(guarded(text)),
            [format!("root.transitions[0].expression: {expected}")]
        );
    }
}

#[test]
fn every_unknown_name_is_reported() {
    let found = problems(guarded("sped > 1 and gronded"));
    let closest = Vec::from_iter(found.iter().map(|line| line.rsplit(' ').next().unwrap()));
    assert_eq!(closest, ["\"speed\"", "\"grounded\""]);
}

#[test]
fn depth_and_length_have_limits() {
    let nested =
        |open: &str, depth| guarded(&format!("{}x{}", open.repeat(depth), ")".repeat(depth)));
    let too_deep = ["root.transitions[0].expression: the expression is nested more than 32 deep"];
    for (open, most) in [("(", 32), ("1+(", 31), ("-(", 16)] {
        assert_eq!(problems(nested(open, most)), [""; 0]);
        assert_eq!(problems(nested(open, most + 1)), too_deep);
    }
    assert_lines(
        &problems(nested("(", 100_000)),
        &["root.transitions[0].expression: it has 200001 characters"],
    );
}

#[test]
fn a_threshold_widens_its_parameters_range() {
    assert_eq!(compile(guarded("x > 4 or -2 > x")).parameters[0].range[0], [-3.0, 6.0]);
}
