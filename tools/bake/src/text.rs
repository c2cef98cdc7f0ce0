//! Reading and writing files, and turning their bytes into text.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::Diagnostic;

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    std::fs::read(path)
        .map_err(|cause| Diagnostic::new("", format!("cannot be read: {cause}")).in_file(path))
}

pub(crate) fn read_exactly(path: &Path) -> Result<String, Diagnostic> {
    decode_exactly(&read_file(path)?).map(Cow::into_owned).map_err(|problem| problem.in_file(path))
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

/// UTF-8, or whatever a byte-order mark says. What is not that becomes U+FFFD, which suits a
/// model: most of its text is never used.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// As [`decode`], for a file that must lose nothing.
pub(crate) fn decode_exactly(bytes: &[u8]) -> Result<Cow<'_, str>, Diagnostic> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if !is_malformed {
        return Ok(text);
    }
    let sound = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER));
    let place = format!("line {}", sound.count() + 1);
    Err(Diagnostic::new(place, "this is not UTF-8: save the file as that"))
}
