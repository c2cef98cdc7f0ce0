use std::path::{Path, PathBuf};

/// The file that a clip came from, if any, for messages about it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Provenance(Option<PathBuf>);

impl Provenance {
    /// A document that is being edited has an empty path, which names no file.
    pub(crate) fn new(file: &Path) -> Self {
        Self((file != Path::new("")).then(|| file.to_owned()))
    }

    pub(crate) fn file(&self) -> Option<PathBuf> {
        self.0.clone()
    }
}

/// Clips are equal if they hold the same animation, wherever it was read.
impl PartialEq for Provenance {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
