//! Graphs: their JSON sources, and compiling them for the runtime.

mod compile;
mod parameters;
mod report;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use throng_formats::graphs::Graph;
use throng_formats::source::ordered;

use crate::model::{Clip, Event};
use crate::names::Names;
use crate::{Diagnostic, Error, text};

/// The most graphs in one archive.
const MAX_GRAPHS: usize = 128;

/// A parsed graph. Its names are checked when it is baked with a model.
#[derive(Clone, Debug, PartialEq)]
pub struct GraphSource {
    document: ordered::Graph,
    file: Option<PathBuf>,
}

impl GraphSource {
    /// Reads a JSON file.
    ///
    /// # Errors
    /// If it cannot be read, or is not a graph.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let source = Self::parse(&text::decode(&text::read_file(path)?));
        Ok(Self { file: Some(path.to_owned()), ..source.map_err(|error| error.in_file(path))? })
    }

    /// Parses JSON text: a graph, or an object with one as its `value`.
    ///
    /// # Errors
    /// If it is neither.
    pub fn parse(json: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        #[serde(expecting = "a graph object")]
        struct Outline {
            value: Option<IgnoredAny>,
            states: Option<IgnoredAny>,
        }
        #[derive(Deserialize)]
        struct Wrapped {
            value: ordered::Graph,
        }

        let document = match text::parse_json(json)? {
            Outline { value: Some(_), states: None } => text::parse_json::<Wrapped>(json)?.value,
            _ => text::parse_json(json)?,
        };
        Ok(Self { document, file: None })
    }

    pub(crate) fn events(&self) -> impl Iterator<Item = Event> {
        let events = self.document.states.iter().flat_map(|state| &state.events);
        events.flat_map(compile::events_of)
    }

    fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        Diagnostic { file: self.file.clone(), ..diagnostic }
    }
}

/// Compiles graphs over `clips`, which are in the archive's order. The result is sorted by id.
pub(crate) fn compile_all(
    sources: &[GraphSource],
    clips: &[&Clip],
    names: &Names,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Graph>, Error> {
    let mut graphs: Vec<Graph> = Vec::new();
    let mut problems = Vec::new();
    for source in sources {
        let (graph, mut report) = compile::compile(&source.document, clips, names);
        if graphs.iter().any(|other| other.id == graph.id) {
            report.problem("id", format!("another graph is called {:?} too", graph.id));
        }
        if graphs.len() == MAX_GRAPHS {
            report.problem("", format!("an archive holds at most {MAX_GRAPHS} graphs"));
        }
        problems.extend(report.problems.into_iter().map(|problem| source.locate(problem)));
        warnings.extend(report.warnings.into_iter().map(|warning| source.locate(warning)));
        graphs.push(graph);
    }
    Error::check(problems)?;
    graphs.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(graphs)
}
