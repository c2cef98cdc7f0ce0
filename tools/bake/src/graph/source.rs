//! A graph, and where it was written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::report::{Note, Report};
use super::{Graph, compile, dot, nodes, schema_check};
use crate::json::{self, Place, Positions};
use crate::model::{Event, Model};
use crate::{Diagnostic, Error, text};

/// The field that an editor may wrap a graph in.
pub const WRAPPER: &str = "value";

/// A graph that was read from JSON or made from a [`Graph`]. Its names are checked when it is baked.
///
/// Two are equal if they describe the same graph, however they were written.
#[derive(Clone, Debug)]
pub struct GraphSource {
    graph: Graph,
    file: Option<PathBuf>,
    text: Option<Arc<Text>>,
}

/// What a [`Graph`] does not keep of the text that it was parsed from.
#[derive(Debug)]
struct Text {
    json: Value,
    /// Where the graph is in the document.
    root: Place,
    positions: Positions,
    warnings: Vec<Note>,
}

impl GraphSource {
    /// Reads a JSON file.
    ///
    /// # Errors
    /// If the file cannot be read, or is not a graph.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let source = Self::parse(&text::read(path)?);
        Ok(source.map_err(|error| error.in_file(path))?.in_file(path))
    }

    /// Parses JSON text: a graph, or an object with one as its `value`.
    ///
    /// # Errors
    /// If the text is not JSON, or else with every field that is missing or has the wrong type.
    pub fn parse(json: &str) -> Result<Self, Error> {
        let mut report = Report::default();
        let document = json::parse_value(json)?;
        let positions = Positions::new(json);
        let (graph, root) = match is_wrapped(&document) {
            true => (&document[WRAPPER], Place::default().field(WRAPPER)),
            false => (&document, Place::default()),
        };
        match graph {
            Value::Object(_) => schema_check::check(graph, &root, &mut report),
            _ => report.problem(&root, "expected a graph object"),
        }
        Error::check(report.problems.iter().map(|note| diagnose(note, &positions)).collect())?;

        let graph = Graph::deserialize(graph).map_err(|cause| Diagnostic::new(&root, cause))?;
        let text = Text { json: document, root, positions, warnings: report.warnings };
        Ok(Self { graph, file: None, text: Some(Arc::new(text)) })
    }

    /// Sets the file that the graph's diagnostics name.
    pub fn in_file(self, path: impl Into<PathBuf>) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    /// The graph itself.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Writes the graph as indented JSON. A parsed graph keeps its unknown fields, their order and
    /// its wrapper; one made in code leaves out defaults.
    pub fn to_json(&self) -> String {
        if let Some(text) = &self.text {
            return format!("{:#}\n", text.json);
        }
        let mut json = json!(self.graph);
        schema_check::drop_defaults(&mut json);
        format!("{json:#}\n")
    }

    /// Draws the graph in Graphviz's DOT language.
    pub fn to_dot(&self) -> String {
        dot::draw(&self.graph)
    }

    /// Checks the graph without baking, and returns the warnings that a bake would give. With no
    /// model, every clip, joint and track that it names is taken to exist.
    ///
    /// # Errors
    /// Every problem in the model or the graph.
    pub fn check(&self, model: Option<&Model>) -> Result<Vec<Diagnostic>, Error> {
        compile::check_all(std::slice::from_ref(self), &BTreeMap::new(), model)
    }

    pub(crate) fn events(&self) -> Vec<Event> {
        nodes::events(&self.graph)
    }

    /// The warnings from parsing the graph.
    pub(super) fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let each = |text: &Text| {
            Vec::from_iter(text.warnings.iter().map(|note| diagnose(note, &text.positions)))
        };
        self.text.as_deref().into_iter().flat_map(each).map(|warning| self.named(warning))
    }

    /// Turns a note on the graph into a diagnostic, with its file, line and place in the document.
    pub(super) fn locate(&self, note: Note) -> Diagnostic {
        self.named(match &self.text {
            Some(text) => {
                diagnose(&Note { place: text.root.join(&note.place), ..note }, &text.positions)
            }
            None => note.into(),
        })
    }

    fn named(&self, diagnostic: Diagnostic) -> Diagnostic {
        Diagnostic { file: self.file.clone(), ..diagnostic }
    }
}

impl From<Graph> for GraphSource {
    fn from(graph: Graph) -> Self {
        Self { graph, file: None, text: None }
    }
}

impl PartialEq for GraphSource {
    fn eq(&self, other: &Self) -> bool {
        self.graph == other.graph
    }
}

/// Whether a document has its graph in the field [`WRAPPER`].
pub fn is_wrapped(document: &Value) -> bool {
    let has = |field| document.get(field).is_some();
    has(WRAPPER) && !has("states") && !has("root")
}

fn diagnose(note: &Note, positions: &Positions) -> Diagnostic {
    let position = positions.of(note.focus.as_ref().unwrap_or(&note.place));
    Diagnostic { position, ..Diagnostic::new(&note.place, &note.cause) }
}
