//! Parses a transition's expression into postfix order.

use throng_formats::graphs::{Comparison, Function, Operand, Precedence, Token};
use throng_formats::limits::MAX_EXPRESSION_DEPTH;
use throng_formats::unknown_name;

use super::parameters::Parameters;

/// The most characters in an expression.
const MAX_LENGTH: usize = 1024;
/// The operators and brackets. Longer ones come first, so that `<=` is not read as `<`.
const SYMBOLS: [&str; 16] =
    ["<=", ">=", "==", "!=", "&&", "||", "<", ">", "!", "+", "-", "*", "/", "(", ")", ","];

/// Parses an expression into tokens. Fails with the first syntax error and every unknown name
/// before it.
pub(in crate::graph) fn parse(
    text: &str,
    parameters: &mut Parameters,
) -> Result<Vec<Token>, Vec<String>> {
    let length = text.chars().count();
    if length > MAX_LENGTH {
        return Err(vec![format!("it has {length} characters, and the limit is {MAX_LENGTH}")]);
    }
    let mut parser = Parser {
        text,
        rest: text.trim_start(),
        parameters,
        tokens: Vec::new(),
        problems: Vec::new(),
    };
    let outcome = parser.whole();
    parser.problems.extend(outcome.err());
    if parser.problems.is_empty() { Ok(parser.tokens) } else { Err(parser.problems) }
}

/// Fails if evaluating `tokens` takes more room than the runtime has.
pub(in crate::graph) fn check_depth(tokens: &[Token]) -> Result<(), String> {
    let mut in_hand = 0;
    tokens.iter().try_for_each(|token| {
        in_hand = in_hand - token.operands() + 1;
        if in_hand > MAX_EXPRESSION_DEPTH { Err(too_deep()) } else { Ok(()) }
    })
}

fn too_deep() -> String {
    format!("the expression is nested more than {MAX_EXPRESSION_DEPTH} deep")
}

struct Parser<'a> {
    text: &'a str,
    /// What is left of the text, from its next word.
    rest: &'a str,
    parameters: &'a mut Parameters,
    tokens: Vec<Token>,
    problems: Vec<String>,
}

impl<'a> Parser<'a> {
    fn whole(&mut self) -> Result<(), String> {
        self.expression(Precedence::Loosest, 0)?;
        match self.peek() {
            "" => check_depth(&self.tokens),
            "=" => Err(self.expected("`==`")),
            _ => Err(self.expected("an operator")),
        }
    }

    /// Reads up to the next operator that holds no tighter than `outer`.
    fn expression(&mut self, outer: Precedence, depth: usize) -> Result<(), String> {
        self.operand(depth)?;
        let mut previous = Precedence::Loosest;
        while let Some((token, precedence)) = binary(self.peek()).filter(|found| found.1 > outer) {
            if [previous, precedence] == [Precedence::Comparison; 2] {
                return Err(self.expected("`and` between two comparisons"));
            }
            self.take();
            self.expression(precedence, depth)?;
            self.tokens.push(token);
            previous = precedence;
        }
        Ok(())
    }

    fn operand(&mut self, depth: usize) -> Result<(), String> {
        let inner = |parser: &mut Self, precedence| {
            parser.take();
            if depth == MAX_EXPRESSION_DEPTH {
                Err(too_deep())
            } else {
                parser.expression(precedence, depth + 1)
            }
        };
        match self.peek() {
            "(" => {
                inner(self, Precedence::Loosest)?;
                if self.peek() != ")" {
                    return Err(self.expected("an operator or `)`"));
                }
                self.take();
            }
            "not" | "!" => {
                inner(self, Precedence::Not)?;
                self.tokens.push(Token::Not);
            }
            "+" => inner(self, Precedence::Sign)?,
            "-" => {
                inner(self, Precedence::Sign)?;
                match self.tokens.last_mut() {
                    Some(Token::Push(Operand::Constant(number))) => *number = -*number,
                    _ => self.tokens.push(Token::Negate),
                }
            }
            word if is_name(word) && self.rest[word.len()..].trim_start().starts_with('(') => {
                self.call(word, depth)?;
            }
            word => {
                let operand = self.value(word)?;
                self.tokens.push(Token::Push(operand));
                self.take();
            }
        }
        Ok(())
    }

    /// Reads a function's name, and its arguments in their brackets.
    fn call(&mut self, name: &str, depth: usize) -> Result<(), String> {
        let unknown = || unknown_name("function", name, Function::ALL.map(Function::name));
        let function =
            Function::ALL.into_iter().find(|it| it.name() == name).ok_or_else(unknown)?;
        if depth == MAX_EXPRESSION_DEPTH {
            return Err(too_deep());
        }
        self.take();
        let mut count = 0;
        while count == 0 || self.peek() == "," {
            self.take();
            let vector = self.parameters.declared_vec2(self.peek());
            if let Some(vector) = vector.filter(|_| function == Function::Length) {
                self.tokens
                    .extend([0, 1].map(|axis| Token::Push(Operand::Parameter(vector, axis))));
                self.take();
                count += 1;
            } else {
                self.expression(Precedence::Loosest, depth + 1)?;
            }
            count += 1;
        }
        if self.peek() != ")" {
            return Err(self.expected("an operator, `,` or `)`"));
        }
        self.take();
        let (fits, wanted) = match function {
            Function::Abs => (count == 1, "one number"),
            Function::Length => (count >= 2, "a Vec2, or two or more numbers"),
            Function::Min | Function::Max => (count >= 2, "two or more numbers"),
        };
        self.tokens.extend(std::iter::repeat_n(Token::Call(function), (count - 1).max(1)));
        if fits { Ok(()) } else { Err(format!("`{name}` takes {wanted}")) }
    }

    fn value(&mut self, word: &str) -> Result<Operand, String> {
        if let Ok(flag) = word.parse::<bool>() {
            return Ok(Operand::Constant(flag.into()));
        }
        if is_numeric(word) {
            let number = word.parse().ok().filter(|number: &f32| number.abs() <= 1e30);
            return number
                .map(Operand::Constant)
                .ok_or_else(|| self.expected("a number up to 1e30"));
        }
        if !word.starts_with(is_in_word) || binary(word).is_some() {
            return Err(self.expected("a number, a parameter or `(`"));
        }
        let found = self.parameters.number(word).map_err(|unknown| self.problems.push(unknown));
        Ok(found.map_or(Operand::Constant(0.0), |(index, axis)| Operand::Parameter(index, axis)))
    }

    /// The next symbol, name or number, or else the next character. Empty at the end.
    fn peek(&self) -> &'a str {
        let rest = self.rest;
        if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)) {
            return symbol;
        }
        let signs_exponent = |at: usize, c| {
            is_numeric(rest) && matches!(c, '+' | '-') && rest[..at].ends_with(['e', 'E'])
        };
        let ends = |&(at, c): &(usize, char)| {
            at > 0 && !(rest.starts_with(is_in_word) && (is_in_word(c) || signs_exponent(at, c)))
        };
        &rest[..rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)]
    }

    fn take(&mut self) {
        self.rest = self.rest[self.peek().len()..].trim_start();
    }

    fn expected(&self, what: &str) -> String {
        let column = self.text.chars().count() - self.rest.chars().count() + 1;
        match self.peek() {
            "" => format!("expected {what}, but the expression ends"),
            found => format!("expected {what}, found `{found}` at character {column}"),
        }
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

fn is_name(word: &str) -> bool {
    word.starts_with(is_in_word) && !is_numeric(word) && binary(word).is_none()
}

fn is_numeric(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit() || first == '.')
}

fn binary(word: &str) -> Option<(Token, Precedence)> {
    let token = match word {
        "or" | "||" => Token::Or,
        "and" | "&&" => Token::And,
        "<" => Token::Compare(Comparison::Less),
        "<=" => Token::Compare(Comparison::LessOrEqual),
        "==" => Token::Compare(Comparison::Equal),
        "!=" => Token::Compare(Comparison::NotEqual),
        ">=" => Token::Compare(Comparison::GreaterOrEqual),
        ">" => Token::Compare(Comparison::Greater),
        "+" => Token::Add,
        "-" => Token::Subtract,
        "*" => Token::Multiply,
        "/" => Token::Divide,
        _ => return None,
    };
    Some((token, token.precedence()))
}
