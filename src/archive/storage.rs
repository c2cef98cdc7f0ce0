//! The bytes of an archive: a mapped file, or an aligned copy in memory.

use std::fs::File;
use std::io;
use std::path::Path;

use memmap2::Mmap;

use crate::simd::Line;

pub(super) enum Storage {
    Mapped(Mmap),
    Copied { lines: Vec<Line>, len: usize },
}

impl Storage {
    #[allow(unsafe_code)]
    pub(super) fn map(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        if file.metadata()?.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        // SAFETY: the file must not be changed while it is mapped, which `Archive::open` asks of
        // its caller and which the bake honours by renaming a new file into place. Should it be
        // changed once it is open, no index is trusted from the map: the contents have been copied
        // out, and keys are read with clamped offsets.
        unsafe { Mmap::map(&file) }.map(Self::Mapped)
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

    /// Starts on a cache line.
    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Copied { lines, len } => &bytemuck::cast_slice(lines)[..*len],
        }
    }
}
