use std::path::{Path, PathBuf};

/// Where a clip came from, and what its import had to choose for it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Provenance {
    pub(crate) file: Option<PathBuf>,
    /// The library that a manifest put the clip in.
    pub(crate) library: Option<String>,
    /// Whether a manifest gave the clip its name.
    pub(crate) is_named_by_author: bool,
    /// For a clip that is named after its file, the name that it shared with clips of other files.
    pub(crate) shared_name: Option<String>,
    /// The shared name with `_2`, `_3` and so on in the order of the files, as older documents have
    /// it.
    pub(crate) numbered_name: Option<String>,
    /// Whether only the clip's name decided its loop mode, as no model format states one.
    pub(crate) loop_is_guessed: bool,
}

impl Provenance {
    /// The provenance of a clip from `file`. An empty path, as an editor's document has, names no
    /// file.
    pub(crate) fn new(file: &Path) -> Self {
        Self { file: (file != Path::new("")).then(|| file.to_owned()), ..Self::default() }
    }

    pub(crate) fn file(&self) -> Option<PathBuf> {
        self.file.clone()
    }
}

/// Clips are equal if they hold the same animation, wherever it was read.
impl PartialEq for Provenance {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
