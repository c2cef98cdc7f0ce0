//! Parsing a file with `ufbx`, and saying where that failed.

use std::borrow::Cow;

use ufbx::{
    AllocatorOpts, ErrorType, LoadOpts, ProgressCb, ProgressResult, SceneRoot, WarningType,
};

use super::truncation;
use crate::{Diagnostic, text};

// Arrays are compressed, so the file's size does not bound memory by itself.
const BASE_MEMORY: usize = 64 << 20;
const MEMORY_PER_BYTE: usize = 256;

const CUT_SHORT: &str = "the file is cut short, or a section of it never ends";

pub(in crate::import) fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(b"Kaydara FBX Binary")
}

pub(in crate::import) fn is_ascii(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.find(|line| line.starts_with("; FBX") || !line.starts_with(';'));
    first.is_some_and(|line| line.starts_with("; FBX") || line.starts_with("FBXHeaderExtension"))
}

pub(super) fn scene(bytes: &[u8], warnings: &mut Vec<Diagnostic>) -> Result<SceneRoot, Diagnostic> {
    let text = (!is_binary(bytes)).then(|| decode(bytes));
    let bytes = text.as_ref().map_or(bytes, |text| text.as_bytes());
    text.as_deref().map_or(Ok(()), refuse_decimal_commas)?;
    let is_truncated = text
        .as_deref()
        .map_or_else(|| truncation::binary_is_truncated(bytes), truncation::ascii_is_truncated);
    let scene = match ufbx::load_memory(bytes, options(bytes)) {
        Ok(scene) if !is_truncated => scene,
        Ok(_) => return Err(Diagnostic::new(place(bytes, bytes.len()), CUT_SHORT)),
        Err(error) => {
            let reached = progress_before_failure(bytes);
            let cause = if is_truncated { CUT_SHORT.to_owned() } else { cause(&error) };
            return Err(Diagnostic::new(place(bytes, reached), cause));
        }
    };
    for kind in [WarningType::UnsupportedVersion, WarningType::DuplicateObjectId] {
        let found = scene.metadata.warnings.iter().find(|warning| warning.type_ == kind);
        warnings.extend(found.map(|warning| Diagnostic::new("", &warning.description)));
    }
    Ok(scene)
}

/// Parses the scene again, with its vertices and without its animation.
pub(super) fn geometry(bytes: &[u8], with_images: bool) -> Option<SceneRoot> {
    let text = (!is_binary(bytes)).then(|| decode(bytes));
    let bytes = text.as_ref().map_or(bytes, |text| text.as_bytes());
    let options = LoadOpts {
        ignore_geometry: false,
        ignore_animation: true,
        ignore_embedded: !with_images,
        ..options(bytes)
    };
    ufbx::load_memory(bytes, options).ok()
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = text::decode_lossy(bytes);
    // `ufbx` would take a NUL for the end of the file.
    let text = if text.contains('\0') { text.replace('\0', " ").into() } else { text };
    // To `ufbx` only a line feed ends a comment.
    if text.contains('\n') { text } else { text.replace('\r', "\n").into() }
}

/// Refuses decimal commas in a node's transform, where `ufbx` would read `0,5` as two numbers.
fn refuse_decimal_commas(text: &str) -> Result<(), Diagnostic> {
    let is_too_long = |line: &str| {
        let numbers = line.split(',').filter(|field| field.trim().parse::<f64>().is_ok());
        line.trim_start().starts_with("P: \"Lcl ") && numbers.count() > 3
    };
    let Some(index) = text.lines().position(is_too_long) else { return Ok(()) };
    let cause = "it has over three numbers, as if with decimal commas: export the file as binary";
    Err(Diagnostic::new(format_args!("line {}", index + 1), cause))
}

fn options<'a>(bytes: &[u8]) -> LoadOpts<'a> {
    let memory_limit = BASE_MEMORY.saturating_add(bytes.len().saturating_mul(MEMORY_PER_BYTE));
    let allocator = || AllocatorOpts { memory_limit, ..AllocatorOpts::default() };
    LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        ignore_geometry: true,
        ignore_embedded: true,
        temp_allocator: allocator(),
        result_allocator: allocator(),
        ..LoadOpts::default()
    }
}

/// Finds the byte at which a file fails to parse. `ufbx` gives no position with an error, but it
/// does report progress, so the file is read again, slowly.
fn progress_before_failure(bytes: &[u8]) -> usize {
    let mut reached = 0;
    let mut follow = |progress: &ufbx::Progress| {
        reached = progress.bytes_read as usize;
        ProgressResult::Continue
    };
    let progress_cb = ProgressCb::Mut(&mut follow);
    _ = ufbx::load_memory(
        bytes,
        LoadOpts { progress_cb, progress_interval_hint: 1, ..options(bytes) },
    );
    reached
}

fn place(bytes: &[u8], reached: usize) -> String {
    if is_binary(bytes) {
        return format!("near byte {reached}");
    }
    let line_ends = bytes.iter().take(reached).filter(|&&byte| byte == b'\n');
    format!("near line {}", line_ends.count() + 1)
}

fn cause(error: &ufbx::Error) -> String {
    match error.type_ {
        // This description says nothing more.
        _ if error.description == "Failed to load" => "this is not valid FBX".to_owned(),
        ErrorType::MemoryLimit => format!(
            "the file needs too much memory: \
             the limit is {BASE_MEMORY} bytes plus {MEMORY_PER_BYTE} for each of its own"
        ),
        _ => format!("this is not valid FBX: {}", error.description),
    }
}
