//! The line and column of every part of a JSON text.

use std::collections::HashMap;
use std::sync::OnceLock;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;

use super::place::Place;
use crate::Position;

/// Finds the lines and columns for diagnostics. The text is indexed at the first look-up, so a
/// document with nothing to report is never read again.
#[derive(Debug)]
pub(crate) struct Positions {
    json: String,
    index: OnceLock<HashMap<Place, Position>>,
}

impl Positions {
    /// Keeps `json` for later look-ups. It must be valid, or no place will be found.
    pub(crate) fn new(json: &str) -> Self {
        Self { json: json.into(), index: OnceLock::new() }
    }

    /// The position of `place` or, if the text leaves that out, of the part that would hold it.
    pub(crate) fn of(&self, place: &Place) -> Option<Position> {
        let index = self.index.get_or_init(|| index(&self.json));
        place.outwards().find_map(|place| index.get(&place).copied())
    }
}

fn index(json: &str) -> HashMap<Place, Position> {
    let mut scan = Scan { json, offset: 0, position: Position::START, found: HashMap::new() };
    let parsed = jsonc_parser::parse_to_ast(json, &Default::default(), &Default::default());
    if let Some(root) = parsed.ok().and_then(|parsed| parsed.value) {
        scan.visit(Place::default(), root.start(), &root);
    }
    scan.found
}

/// One pass through the text, from its start to its end.
struct Scan<'a> {
    json: &'a str,
    offset: usize,
    position: Position,
    found: HashMap<Place, Position>,
}

impl Scan<'_> {
    fn visit(&mut self, place: Place, start: usize, value: &Value<'_>) {
        self.position = self.position.after(&self.json[self.offset..start]);
        self.offset = start;
        self.found.insert(place.clone(), self.position);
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
