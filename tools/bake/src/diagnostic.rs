//! Messages about input: where the trouble is, and what it is.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::model::Clip;

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The file concerned, if the input came from one.
    pub file: Option<PathBuf>,
    /// The line and column, for a graph, a manifest or a Godot file.
    pub position: Option<Position>,
    /// The place in that file, such as `animations[2].samplers[0]`. Empty for the whole file.
    pub place: String,
    /// What is wrong.
    pub cause: String,
}

/// A place in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line, counted from 1.
    pub line: usize,
    /// The column, in characters, counted from 1.
    pub column: usize,
}

impl Position {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    /// Where `text` ends, if it starts here.
    pub(crate) fn after(self, text: &str) -> Self {
        text.chars().fold(self, |Self { line, column }, character| match character {
            '\n' => Self { line: line + 1, column: 1 },
            _ => Self { line, column: column + 1 },
        })
    }
}

impl Diagnostic {
    pub(crate) fn new(place: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { file: None, position: None, place: place.to_string(), cause: cause.to_string() }
    }

    pub(crate) fn in_clip(clip: &Clip, cause: impl fmt::Display) -> Self {
        Self {
            file: clip.provenance.file(),
            ..Self::new(format_args!("clip {:?}", clip.name), cause)
        }
    }

    /// Names the file, unless one is named already.
    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file.as_deref().map(Path::display), self.position) {
            (Some(file), Some(Position { line, column })) => write!(f, "{file}:{line}:{column}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        if !self.place.is_empty() {
            write!(f, "{}: ", self.place)?;
        }
        f.write_str(&self.cause)
    }
}

/// Why an import or a bake failed: one problem or several, displayed a line each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    problems: Vec<Diagnostic>,
    files: Vec<PathBuf>,
}

impl Error {
    /// The problems, in the order they were found.
    pub fn problems(&self) -> &[Diagnostic] {
        &self.problems
    }

    /// The files that a failed import had read or looked for. A change to any of them may mend it.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Fails if there is any problem.
    pub(crate) fn check(problems: Vec<Diagnostic>) -> Result<(), Self> {
        if problems.is_empty() { Ok(()) } else { Err(Self { problems, files: Vec::new() }) }
    }

    /// Runs every step, and fails with the problems of all that failed.
    pub(crate) fn check_all(steps: impl Iterator<Item = Result<(), Self>>) -> Result<(), Self> {
        Self::check(steps.filter_map(Result::err).flat_map(|error| error.problems).collect())
    }

    pub(crate) fn and(mut self, more: &[Diagnostic]) -> Self {
        self.problems.extend_from_slice(more);
        self
    }

    pub(crate) fn without_positions(mut self) -> Self {
        self.problems.iter_mut().for_each(|problem| problem.position = None);
        self
    }

    /// Names the file in each problem that has none.
    #[doc(hidden)]
    pub fn in_file(self, file: &Path) -> Self {
        self.map(|problem| problem.in_file(file))
    }

    /// Blames a place in a document for each problem.
    pub(crate) fn under(self, place: &str) -> Self {
        self.map(|problem| Diagnostic::new(place, problem))
    }

    pub(crate) fn after_reading(self, files: Vec<PathBuf>) -> Self {
        Self { files, ..self }
    }

    pub(crate) fn map(self, change: impl FnMut(Diagnostic) -> Diagnostic) -> Self {
        Self { problems: self.problems.into_iter().map(change).collect(), ..self }
    }
}

impl From<Diagnostic> for Error {
    fn from(problem: Diagnostic) -> Self {
        Self { problems: vec![problem], files: Vec::new() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.problems.iter().map(Diagnostic::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Error {}
