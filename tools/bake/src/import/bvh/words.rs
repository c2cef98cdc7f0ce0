//! Splitting BVH into words, and knowing the line of each.

use std::fmt::Display;

use crate::Diagnostic;

/// The characters that need no space around them, as in `Frames:3` and `JOINT Head{`.
const PUNCTUATION: [char; 3] = ['{', '}', ':'];
/// The most characters of a word that an error quotes.
const QUOTED: usize = 40;

#[derive(Clone)]
pub(super) struct Words<'a> {
    /// The remaining text, which starts with a word unless it is empty.
    rest: &'a str,
    /// The line of the next word.
    next_line: usize,
    /// The line of the word that was taken last.
    line: usize,
}

impl<'a> Words<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut words = Self { rest: text, next_line: 1, line: 1 };
        words.skip_space();
        words
    }

    pub(super) fn line(&self) -> usize {
        self.line
    }

    pub(super) fn next_line(&self) -> usize {
        self.next_line
    }

    /// Whether any line that is left starts with a number.
    pub(super) fn has_line_of_numbers(&self) -> bool {
        self.rest.split(['\r', '\n']).any(|line| parse_number(Words::new(line).peek()).is_some())
    }

    pub(super) fn bytes_left(&self) -> usize {
        self.rest.len()
    }

    /// Whether the word that was taken last ended its line.
    pub(super) fn at_line_end(&self) -> bool {
        self.rest.is_empty() || self.next_line > self.line
    }

    /// Takes the next word if it is `keyword`, in any case.
    pub(super) fn accept(&mut self, keyword: &str) -> bool {
        let found = self.peek().eq_ignore_ascii_case(keyword);
        if found {
            self.take(keyword.len());
        }
        found
    }

    pub(super) fn expect(&mut self, keyword: &str) -> Result<(), Diagnostic> {
        if self.accept(keyword) { Ok(()) } else { Err(self.unexpected(format!("`{keyword}`"))) }
    }

    /// Takes the next word, which `parse` must recognise as `expected`.
    pub(super) fn parse<T>(
        &mut self,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, Diagnostic> {
        let word = self.peek();
        let value = parse(word).ok_or_else(|| self.unexpected(expected))?;
        self.take(word.len());
        Ok(value)
    }

    pub(super) fn number(&mut self) -> Result<f64, Diagnostic> {
        let finite = |word: &str| parse_number(word).filter(|&number| (number as f32).is_finite());
        self.parse("a finite number", finite)
    }

    /// Takes the rest of the line, up to any `{`. Names may have spaces and colons.
    pub(super) fn name(&mut self) -> &'a str {
        if self.at_line_end() {
            return "";
        }
        self.take(self.rest.find(['{', '\r', '\n']).unwrap_or(self.rest.len())).trim_end()
    }

    /// An error at the word that was taken last.
    pub(super) fn fault(&self, cause: impl Display) -> Diagnostic {
        at_line(self.line, cause)
    }

    /// An error saying that the next word is not what was `expected`.
    pub(super) fn unexpected(&self, expected: impl Display) -> Diagnostic {
        match self.peek().chars().take(QUOTED).collect::<String>().as_str() {
            "" => self.fault(format!("expected {expected}, but the file ends")),
            word => at_line(self.next_line, format!("expected {expected}, found {word:?}")),
        }
    }

    fn peek(&self) -> &'a str {
        let length = match self.rest.find(|c| is_space(c) || PUNCTUATION.contains(&c)) {
            Some(0) => 1,
            end => end.unwrap_or(self.rest.len()),
        };
        &self.rest[..length]
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        (self.rest, self.line) = (rest, self.next_line);
        self.skip_space();
        taken
    }

    fn skip_space(&mut self) {
        let rest = self.rest.trim_start_matches(is_space);
        let space = &self.rest[..self.rest.len() - rest.len()];
        // A line ends with LF, with CR and LF, or in files from old Macs with CR alone.
        self.next_line += match space.matches('\n').count() {
            0 => space.matches('\r').count(),
            feeds => feeds,
        };
        self.rest = rest;
    }
}

/// Parses a number, allowing the decimal comma of exporters that print in the user's locale.
fn parse_number(word: &str) -> Option<f64> {
    word.parse().or_else(|_| word.replace(',', ".").parse()).ok()
}

/// Whether a character separates words. Old tools end a file with Ctrl-Z, or pad it with zeros.
fn is_space(character: char) -> bool {
    character.is_whitespace() || ['\0', '\x1a'].contains(&character)
}

pub(super) fn at_line(line: usize, cause: impl Display) -> Diagnostic {
    Diagnostic::new(format_args!("line {line}"), cause)
}
