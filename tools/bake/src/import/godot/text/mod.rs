//! Godot's text format: tags in square brackets, each followed by `name = value` lines.

mod cursor;
mod literals;
mod object;
mod value;

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use self::cursor::Cursor;
pub(super) use self::object::{Object, Origin};
pub(super) use self::value::{External, Value, Variant};
use super::uids::Uids;
use crate::Diagnostic;

/// Godot 4 writes 3, or 4 if the file has base64 or a `PackedVector4Array`.
const FORMATS: [i64; 2] = [3, 4];
/// The field of a tag with which the resolver says what a section is.
const LABEL: &str = "throng_label";
pub(in crate::import) const BINARY: &str = "this is a binary Godot file: bake it with --godot EXE, or save it from Godot as .tscn or .tres";

/// A tag, and the properties after it.
pub(super) struct Section {
    /// The tag, as an object whose class is the tag's name and whose properties are its fields.
    pub tag: Object,
    pub body: Object,
}

/// What a `.tscn` or a `.tres` holds.
pub(super) enum Document {
    /// A scene's `node` sections, parents first.
    Scene(Vec<Section>),
    Resource(Rc<Object>),
}

pub(in crate::import) fn is_binary(bytes: &[u8]) -> bool {
    // `RSCC` is the compressed form.
    bytes.starts_with(b"RSRC") || bytes.starts_with(b"RSCC")
}

pub(in crate::import) fn is_text(text: &str) -> bool {
    let mut lines = text.split(['\n', '\r']).map(str::trim_start);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(';'));
    let tag = first.and_then(|line| line.strip_prefix('[')).map(str::trim_start);
    tag.is_some_and(|tag| tag.starts_with("gd_scene") || tag.starts_with("gd_resource"))
}

/// Reads a scene or a resource.
pub(super) fn parse(bytes: &[u8], file: &Path, uids: &mut Uids) -> Result<Document, Diagnostic> {
    if is_binary(bytes) {
        return Err(Diagnostic::new("", BINARY).in_file(file));
    }
    let text = decode(bytes, file)?;
    let mut parser = Parser::new(&text, file);
    let header = parser.section()?.tag;
    check_header(&header)?;

    let (mut nodes, mut resource) = (Vec::new(), None);
    while !parser.cursor.is_done() {
        let Section { tag, mut body } = parser.section()?;
        match tag.class.as_str() {
            "ext_resource" => {
                let (path, from) = (tag.require("path")?.text()?.into(), parser.cursor.file());
                let external = uids.follow(tag.text_or("uid", "")?, External { path, from });
                parser.externals.insert(tag.require("id")?.id()?, Rc::new(external));
            }
            "sub_resource" => {
                body.class = tag.require("type")?.text()?.into();
                body.id = tag.require("id")?.id()?;
                parser.resources.insert(body.id.clone(), (Rc::new(body), parser.deepest));
            }
            "resource" => {
                body.class = header.require("type")?.text()?.into();
                resource = Some(Rc::new(body));
            }
            "node" => nodes.push(Section { tag, body }),
            "connection" | "editable" => {}
            other => {
                return Err(tag.origin.fault(format!("[{other}] is not a tag that Godot has")));
            }
        }
    }
    match (header.class.as_str(), resource) {
        ("gd_scene", _) if !nodes.is_empty() => Ok(Document::Scene(nodes)),
        ("gd_scene", _) => Err(parser.cursor.expected("a [node]")),
        (_, Some(resource)) => Ok(Document::Resource(resource)),
        (_, None) => Err(parser.cursor.expected("a [resource]")),
    }
}

/// Reads a file of settings, such as a model's `.import`.
pub(super) fn parse_settings(bytes: &[u8], file: &Path) -> Result<Vec<Section>, Diagnostic> {
    let text = decode(bytes, file)?;
    let mut parser = Parser::new(&text, file);
    std::iter::from_fn(|| (!parser.cursor.is_done()).then(|| parser.section())).collect()
}

/// Decodes a file and makes its line ends alike, since a string may run over several lines.
fn decode(bytes: &[u8], file: &Path) -> Result<String, Diagnostic> {
    let text = crate::text::decode(bytes).map_err(|problem| problem.in_file(file))?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn check_header(header: &Object) -> Result<(), Diagnostic> {
    if !["gd_scene", "gd_resource"].contains(&header.class.as_str()) {
        return Err(header.origin.fault("expected [gd_scene] or [gd_resource]"));
    }
    let Some(format) = header.get("format") else { return Ok(()) };
    match format.integer()? {
        known if FORMATS.contains(&known) => Ok(()),
        ..3 => Err(format.fault("this is from Godot 3 or earlier: open and save it in Godot 4")),
        newer => Err(format.fault(format!("format {newer} is too new: only 3 and 4 can be read"))),
    }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    externals: HashMap<String, Rc<External>>,
    /// The sub-resources, each with how deeply it nests. One must come before whatever names it, so
    /// none holds itself.
    resources: HashMap<String, (Rc<Object>, usize)>,
    /// How deeply the current section nests, with the resources that it names.
    deepest: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, file: &Path) -> Self {
        let cursor = Cursor::new(text, file);
        Self { cursor, externals: HashMap::new(), resources: HashMap::new(), deepest: 0 }
    }

    fn section(&mut self) -> Result<Section, Diagnostic> {
        self.deepest = 0;
        self.cursor.expect('[')?;
        let origin = self.cursor.origin();
        let mut tag = Object::new(self.cursor.word(), origin);
        while !self.cursor.eat(']') {
            let (origin, name) = (self.cursor.origin(), self.cursor.word());
            if name.is_empty() {
                return Err(self.cursor.expected("a field or `]`"));
            }
            self.cursor.expect('=')?;
            tag.set(name.into(), self.value(0)?, origin);
        }

        self.cursor.label = tag.get(LABEL).map(Value::text).transpose()?.map(Rc::from);
        tag.origin.label.clone_from(&self.cursor.label);
        let mut body = Object::new("", tag.origin.clone());
        while self.cursor.peek().is_some_and(|next| next != '[') {
            let (origin, name) = (self.cursor.origin(), self.property_name()?);
            self.cursor.expect('=')?;
            body.set(name, self.value(0)?, origin);
        }
        Ok(Section { tag, body })
    }

    fn property_name(&mut self) -> Result<String, Diagnostic> {
        if self.cursor.peek() == Some('"') {
            return self.cursor.string();
        }
        match self.cursor.take_while(|next| next != '=' && !next.is_whitespace()) {
            "" => Err(self.cursor.expected("a property's name")),
            name => Ok(name.into()),
        }
    }
}
