//! The line and column of every part of a JSON text.

use std::collections::HashMap;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;

use super::place::Place;
use crate::Position;

#[derive(Debug, Default)]
pub(crate) struct Positions(HashMap<Place, Position>);

impl Positions {
    /// `json` is known to be valid.
    pub(crate) fn new(json: &str) -> Self {
        let mut scan = Scan { json, offset: 0, position: Position::START, found: Self::default() };
        let parsed = jsonc_parser::parse_to_ast(json, &Default::default(), &Default::default());
        if let Some(root) = parsed.ok().and_then(|parsed| parsed.value) {
            scan.visit(Place::default(), root.start(), &root);
        }
        scan.found
    }

    /// Where `place` is or, if the text leaves it out, the part that would hold it.
    pub(crate) fn of(&self, place: &Place) -> Option<Position> {
        place.outwards().find_map(|place| self.0.get(&place).copied())
    }
}

/// One pass through the text, from its start to its end.
struct Scan<'a> {
    json: &'a str,
    offset: usize,
    position: Position,
    found: Positions,
}

impl Scan<'_> {
    fn visit(&mut self, place: Place, start: usize, value: &Value<'_>) {
        self.position = self.position.after(&self.json[self.offset..start]);
        self.offset = start;
        self.found.0.insert(place.clone(), self.position);
        match value {
            Value::Object(object) => object.properties.iter().for_each(|field| {
                self.visit(place.field(field.name.as_str()), field.start(), &field.value);
            }),
            Value::Array(array) => array.elements.iter().enumerate().for_each(|(index, item)| {
                self.visit(place.index(index), item.start(), item);
            }),
            _ => {}
        }
    }
}
