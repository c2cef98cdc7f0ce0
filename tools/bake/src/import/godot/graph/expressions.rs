//! Advance expressions. In Godot they read a script; here, what they read becomes parameters.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::{PI, TAU};

use super::Converter;
use crate::Diagnostic;
use crate::graph::{Parameter, ParameterKind, is_expression};
use crate::import::godot::missing::list;
use crate::import::godot::text::Value;

/// Godot's constants. The largest number that a graph takes stands for infinity.
const CONSTANTS: [(&str, f64); 3] = [("PI", PI), ("TAU", TAU), ("INF", 1e30)];
const KEYWORDS: [&str; 5] = ["and", "or", "not", "true", "false"];
/// The operators beside which a name is a number. Any other name is a bool.
const ARITHMETIC: [char; 7] = ['<', '>', '=', '+', '-', '*', '/'];

impl Converter<'_, '_> {
    /// Converts an advance expression. One that cannot be evaluated becomes a bool, which is named
    /// after its `transition`.
    pub(super) fn expression(
        &mut self,
        written: Value<'_>,
        transition: &str,
    ) -> Result<Option<String>, Diagnostic> {
        // A call without arguments, such as `is_on_floor()`, is as good as a variable.
        let mut text = with_constants_worked_out(&written.text()?.trim().replace("()", ""));
        if text.is_empty() {
            return Ok(None);
        }
        let mut parameters = variables(&text);
        // Godot divides whole numbers without a remainder, which a graph cannot.
        let divides_whole_numbers =
            text.contains('/') && !text.contains('.') && parameters.is_empty();
        if divides_whole_numbers || !is_expression(&text, &parameters) {
            text = transition.replace(|character| !is_in_name(character) || character == '.', "_");
            if !text.starts_with(starts_name) {
                text.insert(0, '_');
            }
            parameters = variables(&text);
            self.import.warn(written.fault(format!(
                "only Godot can evaluate {:?}: have the game set the bool {text:?} in its place",
                written.text()?
            )));
        } else if !parameters.is_empty() {
            let names = BTreeSet::from_iter(parameters.iter().map(|it| it.name.clone()));
            let cause = format!("there is no script to read: have the game set {}", list(&names));
            self.import.warn(written.fault(cause));
        }
        for parameter in parameters {
            let kind = parameter.kind;
            let declared = self.parameters.entry(parameter.name.clone()).or_insert(parameter);
            if kind == ParameterKind::Float {
                declared.kind = kind;
            }
        }
        Ok(Some(text))
    }
}

/// Writes out Godot's constants, and the products and quotients of whole numbers.
fn with_constants_worked_out(text: &str) -> String {
    let (mut words, mut rest) = (Vec::<String>::new(), text);
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|it| !is_in_name(it)).unwrap_or(rest.len()).max(first.len_utf8());
        let word;
        (word, rest) = rest.split_at(end);
        let constant = CONSTANTS.iter().find(|constant| constant.0 == word);
        words.push(constant.map_or_else(|| word.into(), |constant| format!("{:?}", constant.1)));

        let mut last = words.iter().enumerate().rev().filter(|(_, word)| !word.trim().is_empty());
        let (Some((_, right)), Some((_, operator)), Some((start, left))) =
            (last.next(), last.next(), last.next())
        else {
            continue;
        };
        // After another product, the left one is not the whole operand.
        let is_whole_operand = last.next().is_none_or(|(_, it)| !["*", "/", "%"].contains(&&**it));
        let result = match (left.parse::<i64>(), &**operator, right.parse()) {
            (Ok(left), "*", Ok(right)) => left.checked_mul(right),
            (Ok(left), "/", Ok(right)) => left.checked_div(right),
            (Ok(left), "%", Ok(right)) => left.checked_rem(right),
            _ => None,
        };
        if let Some(result) = result.filter(|_| is_whole_operand) {
            words.splice(start.., [result.to_string()]);
        }
    }
    words.concat()
}

fn starts_name(character: char) -> bool {
    character.is_alphabetic() || character == '_'
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '.'
}

fn variables(text: &str) -> Vec<Parameter> {
    let (mut are_numbers, mut rest) = (BTreeMap::new(), text);
    while let Some(start) = rest.find(is_in_name) {
        let (before, from_word) = rest.split_at(start);
        let (word, after) =
            from_word.split_at(from_word.find(|it| !is_in_name(it)).unwrap_or(from_word.len()));
        if word.starts_with(starts_name) && !KEYWORDS.contains(&word) {
            let before = before.trim_end_matches(|it: char| it.is_whitespace() || it == '(');
            let next = after.trim_start_matches(|it: char| it.is_whitespace() || ")!".contains(it));
            *are_numbers.entry(word).or_default() |=
                before.ends_with(ARITHMETIC) || next.starts_with(ARITHMETIC);
        }
        rest = after;
    }
    let parameter = |(name, is_number): (&str, bool)| {
        let kind = if is_number { ParameterKind::Float } else { ParameterKind::Bool };
        Parameter::new(name, kind, None)
    };
    are_numbers.into_iter().map(parameter).collect()
}
