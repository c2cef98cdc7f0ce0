//! Opening archives.

mod gaits;
mod info;
mod keys;
mod names;
mod storage;
mod tracks;

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use throng_formats::clips::Clip;
use throng_formats::container::{Container, SectionKind};

use throng_formats::filters::Filter;
use throng_formats::skeleton::Skeleton;
use throng_formats::{Contents, FormatError};

pub use self::gaits::{Contact, Gait, Leg, Side};
pub use self::info::{BakeSettings, ClipInfo, JointInfo, MorphSetInfo, SkinInfo, SubsetInfo};
use self::keys::KeyIndex;
pub(crate) use self::keys::{Cursor, Group, KeyStore, Keys};
use self::names::NameTable;
use self::storage::Storage;
pub(crate) use self::tracks::Track;
use crate::error::{Error, Result};

/// A baked skeleton with its clips and graphs. Clones are cheap, and share the memory.
///
/// ```
/// use throng::Time;
///
/// # let archive = throng::Archive::open("tests/released/1/archive.throng")?;
/// let walk = archive.clip_info(archive.clip("walk")?)?;
/// assert_eq!(walk.length, Time::from_secs(1));
///
/// let refusal = archive.clip("wlak").unwrap_err();
/// assert_eq!(refusal.to_string(), r#"there is no clip named "wlak"; the closest is "walk""#);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone)]
pub struct Archive(Arc<Opened>);

struct Opened {
    storage: Storage,
    path: Option<PathBuf>,
    fingerprint: u32,
    contents: Contents,
    keys: Range<usize>,
    key_indices: Vec<KeyIndex>,
    /// The graphs, laid out for the runtime on first use. The graph driver owns the type.
    compiled_graphs: OnceLock<AssertUnwindSafe<Arc<dyn Any + Send + Sync>>>,
    names: NameTable,
}

impl Archive {
    /// The largest file that [`open`](Self::open) copies into memory, in bytes: 64 MiB.
    pub const LARGEST_COPY: u64 = 64 << 20;

    /// Opens a file and checks its structure.
    ///
    /// A file of up to [`LARGEST_COPY`](Self::LARGEST_COPY) is read into memory, so it may then be
    /// overwritten or deleted freely. A larger one is [mapped](Self::map).
    ///
    /// # Errors
    /// [`Error::Io`] or [`Error::BadArchive`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_file(path.as_ref(), Self::LARGEST_COPY)
    }

    /// Maps a file of any size and checks its structure. Keys are not read until they are sampled,
    /// and processes share them.
    ///
    /// While the archive is in use, replace the file only by renaming another over it, as the bake
    /// does. Writing into a mapped file gives wrong poses, and truncating it kills the process.
    ///
    /// # Errors
    /// [`Error::Io`] or [`Error::BadArchive`].
    pub fn map(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_file(path.as_ref(), 0)
    }

    /// Opens a copy of an archive that is already in memory.
    ///
    /// # Errors
    /// [`Error::BadArchive`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::new(Storage::copy(bytes), None)
    }

    /// Checks every byte against its checksum, keys included. Damaged keys that go unchecked give
    /// wrong poses, and do no other harm.
    ///
    /// # Errors
    /// [`Error::BadArchive`].
    pub fn verify(&self) -> Result<()> {
        Container::read(self.0.storage.bytes())
            .and_then(|container| container.verify())
            .map_err(|error| Error::bad_archive(self.0.path.clone(), error))
    }

    /// The whole archive, for the `throng` command.
    #[doc(hidden)]
    pub fn bytes(&self) -> &[u8] {
        self.0.storage.bytes()
    }

    fn from_file(path: &Path, largest_copy: u64) -> Result<Self> {
        let storage = Storage::open(path, largest_copy);
        Self::new(storage.map_err(|cause| Error::Io { path: path.into(), cause })?, Some(path))
    }

    fn new(storage: Storage, path: Option<&Path>) -> Result<Self> {
        let read = || -> Result<_, FormatError> {
            let container = Container::read(storage.bytes())?;
            Ok((
                Contents::read(&container)?,
                container.locate(SectionKind::KEYS)?,
                container.fingerprint(),
            ))
        };
        let path = path.map(PathBuf::from);
        let (contents, keys, fingerprint) =
            read().map_err(|error| Error::bad_archive(path.clone(), error))?;
        let key_indices = KeyIndex::of_all(&contents.clips, keys.start, contents.skeleton.quads());
        let names = NameTable::new(&contents.names);
        Ok(Self(Arc::new(Opened {
            storage,
            path,
            fingerprint,
            contents,
            keys,
            key_indices,
            compiled_graphs: OnceLock::new(),
            names,
        })))
    }

    /// A hash that tells this archive's ids from another's.
    pub(crate) fn fingerprint(&self) -> u32 {
        self.0.fingerprint
    }

    pub(crate) fn contents(&self) -> &Contents {
        &self.0.contents
    }

    pub(crate) fn skeleton(&self) -> &Skeleton {
        &self.0.contents.skeleton
    }

    #[inline]
    pub(crate) fn stored_clip(&self, clip: u32) -> &Clip {
        &self.0.contents.clips[clip as usize]
    }

    #[inline]
    pub(crate) fn stored_filter(&self, filter: Option<u16>) -> Option<&Filter> {
        self.contents().filters.filters.get(usize::from(filter?))
    }

    /// What `compile` makes of the graphs, which is worked out once and shared by all clones.
    pub(crate) fn compiled_graphs<T: Any + Send + Sync>(
        &self,
        compile: impl FnOnce(&Contents) -> T,
    ) -> Arc<T> {
        let compile = || AssertUnwindSafe(Arc::new(compile(self.contents())) as _);
        let compiled = self.0.compiled_graphs.get_or_init(compile).0.clone();
        compiled.downcast().expect("graphs are only ever compiled to one type")
    }

    pub(crate) fn key_section(&self) -> &[u8] {
        &self.0.storage.bytes()[self.0.keys.clone()]
    }

    pub(crate) fn keys(&self) -> KeyStore<'_> {
        KeyStore { indices: &self.0.key_indices, archive: self.0.storage.words() }
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Archive")
            .field("path", &self.0.path)
            .field("joints", &self.joints().len())
            .field("clips", &self.clips().len())
            .finish_non_exhaustive()
    }
}
