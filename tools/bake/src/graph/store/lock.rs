//! Letting one edit at a time into a store, across threads and processes.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::Diagnostic;

/// Waits until no other edit is under way in the store's folder. The lock lasts as long as the
/// returned file, and the system frees it if the process dies.
pub(super) fn lock(store: &Path) -> Result<File, Diagnostic> {
    // Edits replace files, so a lock on one of those would not outlast the first edit.
    let store = store.canonicalize().unwrap_or_else(|_| Path::new(".").join(store));
    let folder = if store.is_dir() { &store } else { store.parent().unwrap_or(&store) };
    open(folder)
        .and_then(|file| file.lock().map(|()| file))
        .map_err(|cause| Diagnostic::new("", format!("cannot be locked: {cause}")).in_file(folder))
}

#[cfg(not(windows))]
fn open(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Opens a lock file in the folder, since Windows cannot lock the folder itself.
#[cfg(windows)]
fn open(folder: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).open(folder.join(".throng.lock"))
}
