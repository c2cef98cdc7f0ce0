//! The grammar of values.

use std::rc::Rc;

use super::{External, Origin, Parser, Variant};
use crate::Diagnostic;

/// How deeply values, and the resources that they name, may nest.
const MAX_NESTING: usize = 128;

impl Parser<'_> {
    /// Parses a value that has `depth` brackets around it.
    pub(super) fn value(&mut self, depth: usize) -> Result<Variant, Diagnostic> {
        let origin = self.cursor.origin();
        self.reach(depth + 1, &origin)?;
        // These prefixes mark a `StringName` or a `NodePath`.
        let is_marked = ['&', '^', '@'].into_iter().any(|mark| self.cursor.eat(mark));
        if is_marked || self.cursor.peek() == Some('"') {
            return self.cursor.string().map(Variant::Text);
        }
        if self.cursor.eat('[') {
            return self.list(']', |this| this.value(depth + 1)).map(Variant::Array);
        }
        if self.cursor.eat('{') {
            return self.list('}', |this| this.pair(depth + 1)).map(Variant::Dictionary);
        }
        if self.cursor.eat('#') {
            return colour(self.cursor.word()).ok_or_else(|| origin.fault("this is not a colour"));
        }
        match self.cursor.word() {
            "" => Err(self.cursor.expected("a value")),
            "null" | "nil" => Ok(Variant::Null),
            "true" => Ok(Variant::Bool(true)),
            "false" => Ok(Variant::Bool(false)),
            "inf_neg" => Ok(Variant::Float(f64::NEG_INFINITY)),
            word => match (word.parse(), word.parse()) {
                (Ok(integer), _) => Ok(Variant::Integer(integer)),
                (_, Ok(number)) => Ok(Variant::Float(number)),
                _ => self.constructor(word, depth + 1, &origin),
            },
        }
    }

    fn reach(&mut self, depth: usize, origin: &Origin) -> Result<(), Diagnostic> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_NESTING {
            return Err(origin.fault(format!("this is nested more than {MAX_NESTING} deep")));
        }
        Ok(())
    }

    /// The items up to `end`. A comma may follow the last.
    fn list<T>(
        &mut self,
        end: char,
        mut item: impl FnMut(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let mut items = Vec::new();
        while !self.cursor.eat(end) {
            items.push(item(self)?);
            if !self.cursor.eat(',') && self.cursor.peek() != Some(end) {
                return Err(self.cursor.expected(format_args!("`,` or `{end}`")));
            }
        }
        Ok(items)
    }

    fn pair(&mut self, depth: usize) -> Result<(Variant, Variant), Diagnostic> {
        let key = self.value(depth)?;
        self.cursor.expect(':')?;
        Ok((key, self.value(depth)?))
    }

    fn constructor(
        &mut self,
        class: &str,
        depth: usize,
        origin: &Origin,
    ) -> Result<Variant, Diagnostic> {
        let is_collection = matches!(class, "Array" | "Dictionary");
        if is_collection && self.cursor.eat('[') {
            self.list(']', |this| this.element_type(depth))?;
        }
        if !self.cursor.eat('(') {
            return Err(origin.fault(format!("expected a value, found `{class}`")));
        }
        if class == "Object" {
            self.cursor.word();
            self.cursor.eat(',');
            self.list(')', |this| this.pair(depth))?;
            return Ok(Variant::Built(class.into(), Vec::new()));
        }

        let mut arguments = self.list(')', |this| this.value(depth))?;
        let only = || arguments.first().filter(|_| arguments.len() == 1);
        let id = || only().and_then(Variant::id).ok_or_else(|| origin.fault("expected one id"));
        let unknown = |id, tag| origin.fault(format!("no [{tag}] above this has the id {id:?}"));
        match (class, arguments.as_slice()) {
            ("SubResource", _) => {
                let id = id()?;
                let found = self.resources.get(&id).cloned();
                let (resource, nesting) = found.ok_or_else(|| unknown(id, "sub_resource"))?;
                self.reach(depth + nesting, origin)?;
                Ok(Variant::Resource(resource))
            }
            ("ExtResource", _) => {
                let id = id()?;
                let found = self.externals.get(&id).cloned();
                found.map(Variant::External).ok_or_else(|| unknown(id, "ext_resource"))
            }
            // A uid may come before the path.
            ("Resource", [.., Variant::Text(path)]) => {
                let external = External { path: path.clone(), from: self.cursor.file() };
                Ok(Variant::External(Rc::new(external)))
            }
            ("NodePath" | "StringName" | "Array" | "Dictionary", [_]) => Ok(arguments.remove(0)),
            _ => Ok(Variant::Built(class.into(), arguments)),
        }
    }

    /// The `int` of `Array[int]`, or a script, as in `Array[ExtResource("1")]`.
    fn element_type(&mut self, depth: usize) -> Result<(), Diagnostic> {
        if self.cursor.word().is_empty() {
            return Err(self.cursor.expected("a type"));
        }
        if self.cursor.eat('(') {
            self.list(')', |this| this.value(depth))?;
        }
        Ok(())
    }
}

/// Parses a colour from the digits `rgb`, `rgba`, `rrggbb` or `rrggbbaa`.
fn colour(digits: &str) -> Option<Variant> {
    let digits: Vec<u32> = digits.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let width = match digits.len() {
        3 | 4 => 1,
        6 | 8 => 2,
        _ => return None,
    };
    let channels = digits.chunks(width).map(|it| f64::from(it[0] * 16 + it[width - 1]) / 255.0);
    let channels = channels.chain([1.0]).take(4).map(Variant::Float);
    Some(Variant::Built("Color".into(), channels.collect()))
}
