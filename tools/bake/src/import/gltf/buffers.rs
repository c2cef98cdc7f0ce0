//! The bytes behind buffer views. A buffer is loaded on first use, so those that hold only
//! meshes or images need not exist.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::meshopt::Compressed;
use super::schema::{Document, Slice, Whole};
use crate::Diagnostic;
use crate::import::format::{LFS_POINTER, is_lfs_pointer};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

// A view may claim any size, and many views may share their compressed bytes.
const BASE_EXPANSION: usize = 1 << 26;
const EXPANSION_PER_BYTE: usize = 64;

/// An index into [`Buffers::blobs`].
type BlobIndex = usize;

pub(super) struct Buffers<'a> {
    document: &'a Document,
    folder: &'a Path,
    glb_chunk: Option<&'a [u8]>,
    blobs: Vec<Cow<'a, [u8]>>,
    loaded_bytes: usize,
    /// The outcome for each buffer that has been asked for.
    by_buffer: HashMap<usize, Result<BlobIndex, Diagnostic>>,
    /// Holds one copy of a file, however many buffers name it.
    by_file: HashMap<PathBuf, BlobIndex>,
    /// The bytes of each compressed view that has been asked for.
    expanded: HashMap<usize, Vec<u8>>,
    expanded_bytes: usize,
}

pub(super) struct View<'a> {
    pub bytes: &'a [u8],
    /// The bytes from one element to the next, unless they are packed.
    pub stride: Option<usize>,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(
        document: &'a Document,
        folder: &'a Path,
        glb_chunk: Option<&'a [u8]>,
    ) -> Self {
        Self {
            document,
            folder,
            glb_chunk,
            blobs: Vec::new(),
            loaded_bytes: 0,
            by_buffer: HashMap::new(),
            by_file: HashMap::new(),
            expanded: HashMap::new(),
            expanded_bytes: 0,
        }
    }

    pub(super) fn loaded_bytes(&self) -> usize {
        self.loaded_bytes
    }

    /// The buffer view whose index was found at `place`.
    pub(super) fn view(
        &mut self,
        index: Whole,
        place: impl Display,
    ) -> Result<View<'_>, Diagnostic> {
        let view = index.look_up(&self.document.buffer_views, "buffer view", place)?;
        let place = format_args!("bufferViews[{}]", index.0);
        let required = |name: &&String| self.document.extensions_required.contains(*name);
        if let Some(extension) = view.extensions.others.keys().find(required) {
            let cause = format!("is encoded with {extension}, which is not supported");
            return Err(Diagnostic::new(place, cause + "; export the file without it"));
        }
        let bytes = match &view.extensions.meshopt {
            Some(compressed) => self.expand_once(index.0, compressed, place)?,
            None => self.slice(view.slice(), place)?,
        };
        // glTF 1 wrote zero for packed elements, and some converters still do.
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride != 0);
        Ok(View { bytes, stride })
    }

    fn slice(&mut self, slice: Slice, place: impl Display) -> Result<&[u8], Diagnostic> {
        let buffers = &self.document.buffers;
        let buffer = slice.buffer.look_up(buffers, "buffer", format_args!("{place}.buffer"))?;
        let blob = self.load_once(slice.buffer.0)?;
        let (blob, size) = (&self.blobs[blob], buffer.byte_length.0);
        let bytes = blob.get(..size).ok_or_else(|| {
            let cause = format!("is {size}, but the data has only {} bytes", blob.len());
            Diagnostic::new(format_args!("buffers[{}].byteLength", slice.buffer.0), cause)
        })?;
        let start = slice.byte_offset.0;
        let end = start.saturating_add(slice.byte_length.0);
        bytes.get(start..end).ok_or_else(|| {
            Diagnostic::new(place, format!("ends at byte {end} of a buffer of {size}"))
        })
    }

    fn expand_once(
        &mut self,
        view: usize,
        compressed: &Compressed,
        place: impl Display,
    ) -> Result<&[u8], Diagnostic> {
        if !self.expanded.contains_key(&view) {
            // Loading the buffer is what earns the room to expand it.
            self.slice(compressed.slice, &place)?;
            let earned = self.loaded_bytes.saturating_mul(EXPANSION_PER_BYTE);
            let total = self.expanded_bytes.saturating_add(compressed.expanded_size());
            if total > BASE_EXPANSION.saturating_add(earned) {
                let cause = format!(
                    "the file expands to too many bytes: the limit is {BASE_EXPANSION} \
                     plus {EXPANSION_PER_BYTE} for each byte of its buffers"
                );
                return Err(Diagnostic::new(place, cause));
            }
            let bytes =
                compressed.expand(self.slice(compressed.slice, &place)?).map_err(|cause| {
                    Diagnostic::new(&place, format!("its meshopt data cannot be decoded: {cause}"))
                })?;
            self.expanded_bytes = total;
            self.expanded.insert(view, bytes);
        }
        Ok(&self.expanded[&view])
    }

    /// The files that buffers name, whether or not they are needed.
    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let uris = self.document.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
        let is_data =
            |uri: &str| uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"));
        uris.filter(move |uri| !is_data(uri)).map(|uri| self.path_of(uri))
    }

    fn path_of(&self, uri: &str) -> PathBuf {
        // Some Windows exporters write their own separator.
        self.folder.join(percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/"))
    }

    fn load_once(&mut self, buffer: usize) -> Result<BlobIndex, Diagnostic> {
        if !self.by_buffer.contains_key(&buffer) {
            let place = format_args!("buffers[{buffer}].uri");
            let outcome = self.load(buffer).map_err(|cause| Diagnostic::new(place, cause));
            self.by_buffer.insert(buffer, outcome);
        }
        self.by_buffer[&buffer].clone()
    }

    fn load(&mut self, buffer: usize) -> Result<BlobIndex, String> {
        let Some(uri) = &self.document.buffers[buffer].uri else {
            let chunk = self.glb_chunk.filter(|_| buffer == 0);
            let chunk = chunk.ok_or("is missing, and no GLB chunk holds this buffer")?;
            return Ok(self.keep(chunk.into()));
        };
        self.load_uri(uri)
    }

    /// The bytes that an image's URI leads to.
    pub(super) fn at_uri(&mut self, uri: &str) -> Option<&[u8]> {
        let blob = self.load_uri(uri).ok()?;
        Some(&self.blobs[blob])
    }

    fn load_uri(&mut self, uri: &str) -> Result<BlobIndex, String> {
        match uri.split_once(':') {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("data") => {
                Ok(self.keep(decode_data_uri(rest)?.into()))
            }
            Some((_, rest)) if rest.starts_with("//") => {
                Err(format!("{uri:?} is neither a relative path nor a data URI"))
            }
            _ => {
                let path = self.path_of(uri);
                self.load_file(&path)
                    .map_err(|cause| format!("{} cannot be read: {cause}", path.display()))
            }
        }
    }

    fn load_file(&mut self, path: &Path) -> std::io::Result<BlobIndex> {
        let path = fs::canonicalize(path)?;
        if let Some(&blob) = self.by_file.get(&path) {
            return Ok(blob);
        }
        // A pipe or a device might never end.
        if !path.is_file() {
            return Err(std::io::Error::other("it is not a regular file"));
        }
        let bytes = fs::read(&path)?;
        if is_lfs_pointer(&bytes) {
            return Err(std::io::Error::other(LFS_POINTER));
        }
        let blob = self.keep(bytes.into());
        self.by_file.insert(path, blob);
        Ok(blob)
    }

    fn keep(&mut self, bytes: Cow<'a, [u8]>) -> BlobIndex {
        self.loaded_bytes += bytes.len();
        self.blobs.push(bytes);
        self.blobs.len() - 1
    }
}

/// Decodes what follows `data:`.
fn decode_data_uri(uri: &str) -> Result<Vec<u8>, String> {
    let (_media_type, payload) = uri.split_once(";base64,").ok_or("the data URI is not base64")?;
    let payload: Cow<[u8]> = percent_decode_str(payload).into();
    BASE64.decode(payload).map_err(|cause| format!("the data URI has bad base64: {cause}"))
}
