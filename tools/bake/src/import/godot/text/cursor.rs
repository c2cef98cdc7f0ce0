//! A place in the text, and the words and strings there.

use std::fmt::Display;
use std::path::Path;
use std::rc::Rc;

use super::Origin;
use crate::{Diagnostic, Position};

/// A position in the text. It always rests on a token or at the end, past any blanks and comments.
pub(super) struct Cursor<'a> {
    rest: &'a str,
    file: Rc<Path>,
    position: Position,
    /// The [`Origin::label`] of what is being read.
    pub(super) label: Option<Rc<str>>,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str, file: &Path) -> Self {
        let mut cursor =
            Self { rest: text, file: file.into(), position: Position::START, label: None };
        cursor.skip_blanks();
        cursor
    }

    pub(super) fn file(&self) -> Rc<Path> {
        self.file.clone()
    }

    pub(super) fn origin(&self) -> Origin {
        Origin { file: self.file(), position: self.position, label: self.label.clone() }
    }

    pub(super) fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    /// Takes `symbol` if it is next.
    pub(super) fn eat(&mut self, symbol: char) -> bool {
        let found = self.peek() == Some(symbol);
        if found {
            self.advance(symbol.len_utf8());
            self.skip_blanks();
        }
        found
    }

    pub(super) fn expect(&mut self, symbol: char) -> Result<(), Diagnostic> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(format_args!("`{symbol}`"))) }
    }

    pub(super) fn expected(&self, what: impl Display) -> Diagnostic {
        self.origin().fault(match self.peek() {
            Some(found) => format!("expected {what}, found `{}`", found.escape_debug()),
            None => format!("expected {what}, but the file ends"),
        })
    }

    /// A name or a number. Empty if neither is next.
    pub(super) fn word(&mut self) -> &'a str {
        self.take_while(|next| next.is_alphanumeric() || "_.+-".contains(next))
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let taken = self.advance_while(wanted);
        self.skip_blanks();
        taken
    }

    pub(super) fn string(&mut self) -> Result<String, Diagnostic> {
        let start = self.origin();
        if self.peek() != Some('"') {
            return Err(self.expected("a string"));
        }
        self.advance(1);
        // An escape may give half of a surrogate pair.
        let mut units = Vec::new();
        loop {
            units.extend(self.advance_while(|next| next != '"' && next != '\\').encode_utf16());
            match self.next() {
                Some('"') => break,
                Some(_) => self.escape(&mut units)?,
                None => return Err(start.fault("this string is never closed")),
            }
        }
        self.skip_blanks();
        String::from_utf16(&units).map_err(|_| start.fault("this string has an unpaired surrogate"))
    }

    fn escape(&mut self, units: &mut Vec<u16>) -> Result<(), Diagnostic> {
        let code = match self.next() {
            Some('b') => 8,
            Some('t') => 9,
            Some('n') => 10,
            Some('f') => 12,
            Some('r') => 13,
            Some('u') => self.hexadecimal(4)?,
            Some('U') => self.hexadecimal(6)?,
            Some(itself) => itself.into(),
            None => return Err(self.expected("an escaped character")),
        };
        match (u16::try_from(code), char::from_u32(code)) {
            (Ok(unit), _) => units.push(unit),
            (_, Some(character)) => units.extend(&*character.encode_utf16(&mut [0; 2])),
            _ => return Err(self.origin().fault(format!("U+{code:X} is not a character"))),
        }
        Ok(())
    }

    fn hexadecimal(&mut self, digits: usize) -> Result<u32, Diagnostic> {
        let code = self.rest.get(..digits).and_then(|text| u32::from_str_radix(text, 16).ok());
        let code =
            code.ok_or_else(|| self.expected(format_args!("{digits} hexadecimal digits")))?;
        self.advance(digits);
        Ok(code)
    }

    fn next(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.advance(next.len_utf8());
        Some(next)
    }

    fn skip_blanks(&mut self) {
        loop {
            self.advance_while(char::is_whitespace);
            if self.peek() != Some(';') {
                return;
            }
            self.advance_while(|next| next != '\n');
        }
    }

    fn advance_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.advance(self.rest.find(|next| !wanted(next)).unwrap_or(self.rest.len()))
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        (self.rest, self.position) = (rest, self.position.after(taken));
        taken
    }
}
