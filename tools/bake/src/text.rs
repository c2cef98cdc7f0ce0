//! Reading and writing files, and the JSON in them.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;

use crate::Diagnostic;

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    std::fs::read(path)
        .map_err(|cause| Diagnostic::new("", format!("cannot be read: {cause}")).in_file(path))
}

/// The text of a file that may be written back, and so must lose nothing in decoding.
pub(crate) fn read_exactly(path: &Path) -> Result<String, Diagnostic> {
    match encoding_rs::UTF_8.decode(&read_file(path)?) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Diagnostic::new("", "this is not UTF-8: save it as that").in_file(path)),
    }
}

/// Writes each file beside its path, and only when all are written renames them into place.
pub fn write_files(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<(), Diagnostic> {
    let refusal =
        |path, cause| Diagnostic::new("", format!("cannot be written: {cause}")).in_file(path);
    let mut staged = Vec::new();
    for (path, bytes) in files {
        let path = path.as_ref();
        staged.push((path, stage(path, bytes.as_ref()).map_err(|cause| refusal(path, cause))?));
    }
    staged
        .into_iter()
        .try_for_each(|(path, file)| file.commit().map_err(|cause| refusal(path, cause)))
}

fn stage(path: &Path, bytes: &[u8]) -> io::Result<AtomicWriteFile> {
    // Renaming over a link would replace the link, and leave the file that it names stale.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if target.symlink_metadata().is_ok_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("something other than a file is there"));
    }
    // A rename would go straight past the flag, with which version control locks a file.
    if target.metadata().is_ok_and(|existing| existing.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    let mut file = AtomicWriteFile::open(target)?;
    file.write_all(bytes)?;
    Ok(file)
}

/// UTF-8, or whatever a byte-order mark says.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Parses a whole JSON document. An error gives the path to the field, its line and its column.
pub(crate) fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T, Diagnostic> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut parser).map_err(|error| {
        let at_root = error.path().iter().all(|part| matches!(part, Segment::Unknown));
        let place = if at_root { String::new() } else { error.path().to_string() };
        Diagnostic::new(place, error.into_inner())
    })?;
    parser.end().map_err(|cause| Diagnostic::new("", cause))?;
    Ok(value)
}
