//! The bytes of an archive: a mapped file, or an aligned copy in memory.

use std::fs::{File, Metadata};
use std::io;
use std::io::Read;
use std::path::Path;

use memmap2::Mmap;

use crate::simd::Line;

pub(super) enum Storage {
    Mapped(Mmap),
    Copied { lines: Vec<Line>, len: usize },
}

impl Storage {
    /// Copies a file of up to `largest_copy` bytes, and maps a larger one.
    pub(super) fn open(path: &Path, largest_copy: u64) -> io::Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        if metadata.len() > largest_copy { Self::map(&file) } else { Self::read(&file, &metadata) }
    }

    /// Copies a file, and fails if it has changed since its metadata was `before`.
    fn read(mut file: &File, before: &Metadata) -> io::Result<Self> {
        let len = before.len() as usize;
        let mut lines = vec![Line::ZERO; len.div_ceil(size_of::<Line>())];
        let read = file.read_exact(&mut bytemuck::cast_slice_mut(&mut lines)[..len]);
        // Keys are not checked on opening, so half of one archive and half of another would pass.
        let after = file.metadata()?;
        if (after.len(), after.modified().ok()) != (before.len(), before.modified().ok()) {
            return Err(io::Error::other("it changed while it was being read"));
        }
        read.map(|()| Self::Copied { lines, len })
    }

    #[allow(unsafe_code)]
    fn map(file: &File) -> io::Result<Self> {
        // SAFETY: the file must not be changed while it is mapped, which `Archive::map` asks of
        // its caller and which the bake honours by renaming a new file into place. Should it be
        // changed once it is open, no index is trusted from the map: the contents have been copied
        // out, and keys are read with clamped offsets.
        unsafe { Mmap::map(file) }.map(Self::Mapped)
    }

    pub(super) fn copy(bytes: &[u8]) -> Self {
        let mut lines = vec![Line::ZERO; bytes.len().div_ceil(size_of::<Line>())];
        bytemuck::cast_slice_mut(&mut lines)[..bytes.len()].copy_from_slice(bytes);
        Self::Copied { lines, len: bytes.len() }
    }

    /// All the whole words.
    #[inline(always)]
    pub(super) fn words(&self) -> &[u32] {
        let bytes = self.bytes();
        bytemuck::cast_slice(&bytes[..bytes.len() & !3])
    }

    /// All the bytes, which start on a cache line.
    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Copied { lines, len } => &bytemuck::cast_slice(lines)[..*len],
        }
    }
}
