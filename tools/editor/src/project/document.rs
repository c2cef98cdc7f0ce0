//! One JSON file: as it is on disk, and as it has been edited.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use serde_json::Value;
use throng_bake::decode_text;
use throng_bake::editing::parse_value;

use super::Content;

/// When a file was modified and how long it is, if it is there.
pub type Stamp = Option<(SystemTime, u64)>;

/// Reads a file's stamp.
pub fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

#[derive(Clone, Default)]
pub(super) struct Document {
    /// The content as edited.
    pub content: Content,
    /// The content that the edits started from, which Revert goes back to.
    pub base: Content,
    /// Whether `content` differs from `base`.
    pub is_modified: bool,
    /// The file as it was last read.
    pub disk: Disk,
    /// Whether the file has changed on disk under unsaved edits, and the user has yet to choose.
    pub is_in_conflict: bool,
}

/// A file as it is on disk.
#[derive(Clone, Default)]
pub(super) struct Disk {
    pub stamp: Stamp,
    pub text: Option<String>,
    pub content: Content,
    /// Why a file that is there has no content.
    pub fault: Option<String>,
}

impl Document {
    pub fn read(path: &Path) -> Self {
        let disk = Disk::read(path);
        Self { content: disk.content.clone(), base: disk.content.clone(), disk, ..Self::default() }
    }

    /// A file that is not on disk yet. Until it is edited, there is nothing in it to lose.
    pub fn unwritten(value: Value) -> Self {
        let content = Some(Arc::new(value));
        Self { base: content.clone(), content, ..Self::default() }
    }

    pub fn set_content(&mut self, content: Content) {
        self.is_modified = content != self.base;
        self.content = content;
    }

    pub fn set_base(&mut self, base: Content) {
        self.is_modified = base != self.content;
        self.base = base;
    }
}

impl Disk {
    pub fn read(path: &Path) -> Self {
        let mut disk = Self { stamp: stamp(path), ..Self::default() };
        disk.fault = disk.parse(path).err();
        disk
    }

    fn parse(&mut self, path: &Path) -> Result<(), String> {
        let bytes = match std::fs::read(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
            read => read.map_err(|cause| format!("cannot be read: {cause}"))?,
        };
        let text = self.text.insert(decode_text(&bytes).map_err(|it| it.to_string())?.into());
        let value = parse_value(text).map_err(|problem| problem.to_string())?;
        if !value.is_object() {
            return Err("expected an object".into());
        }
        self.content = Some(Arc::new(value));
        Ok(())
    }
}
