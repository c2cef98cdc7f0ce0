use std::fmt;
use std::path::PathBuf;

use throng_formats::FormatError;

use crate::ids::Instance;
use crate::simd::Backend;

/// The result of a call into Throng.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. A failed call changes nothing.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// An archive's file could not be opened.
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The bytes are damaged, or are not an archive that this version reads.
    #[non_exhaustive]
    BadArchive {
        /// The file, if they came from one.
        path: Option<PathBuf>,
        /// The part at fault.
        place: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A save is damaged, is from a newer release, or is of something else. The text says which.
    BadSave(String),
    /// Nothing has the name or index asked for. The text suggests the closest name.
    NotFound(String),
    /// Tracks name nodes, properties or sounds that the game did not declare, or as another type.
    Bind(Vec<BindProblem>),
    /// The instance has been despawned, or is another crowd's.
    StaleInstance(Instance),
    /// An id, a palette or a call is meant for another archive, graph or kind of crowd.
    Mismatch(&'static str),
    /// A number is not finite, or is out of range. The text says which.
    BadValue(String),
    /// No transitions lead from one state to the other.
    #[non_exhaustive]
    NoRoute {
        /// The path of the state that the travel would leave.
        from: String,
        /// The path of the state asked for.
        to: String,
    },
    /// An output buffer is too small.
    ShortBuffer {
        /// How many bytes it must hold.
        needed: usize,
        /// How many it holds.
        given: usize,
    },
    /// This processor cannot run the backend.
    Unsupported(Backend),
    /// There is not enough memory, or a crowd has run out of its 2³² − 1 slots.
    #[non_exhaustive]
    OutOfMemory {
        /// How many instances were asked for.
        instances: usize,
        /// How many bytes they take.
        bytes: usize,
    },
}

impl Error {
    pub(crate) fn bad_archive(
        path: Option<PathBuf>,
        FormatError { place, cause }: FormatError,
    ) -> Self {
        Self::BadArchive { path, place, cause }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io { path, cause } => write!(f, "{}: cannot be read: {cause}", path.display()),
            Self::BadArchive { path: Some(path), place, cause } => {
                write!(f, "{}: {place}: {cause}", path.display())
            }
            Self::BadArchive { path: None, place, cause } => write!(f, "archive {place}: {cause}"),
            Self::BadSave(cause) => write!(f, "the save cannot be loaded: {cause}"),
            Self::NotFound(text) | Self::BadValue(text) => f.write_str(text),
            Self::StaleInstance(instance) => {
                let slot = instance.slot();
                write!(f, "the instance of slot {slot} has been despawned, or is another crowd's")
            }
            Self::Bind(problems) => {
                f.write_str(&Vec::from_iter(problems.iter().map(BindProblem::to_string)).join("\n"))
            }
            Self::Mismatch(text) => f.write_str(text),
            Self::NoRoute { from, to } => write!(f, "there is no route from {from:?} to {to:?}"),
            Self::ShortBuffer { needed, given } => {
                write!(f, "the buffer holds {given} bytes, and {needed} are needed")
            }
            Self::OutOfMemory { instances, bytes } => {
                let megabytes = bytes.div_ceil(1_000_000);
                write!(f, "out of memory: no room for {instances} more instances ({megabytes} MB)")
            }
            Self::Unsupported(backend) => {
                write!(f, "this processor cannot run the {backend} backend")
            }
        }
    }
}

impl std::error::Error for Error {}

/// The index of the item called `name`.
pub(crate) fn find<'a>(
    kind: &str,
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    let found = known.clone().position(|other| other == name);
    found.ok_or_else(|| Error::NotFound(throng_formats::unknown_name(kind, name, known)))
}

/// A track or a key that has nothing to drive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BindProblem {
    /// The name of the clip, or of the graph and the state.
    pub clip: String,
    /// The track's path, or the name of the key's sound.
    pub path: String,
    /// What is wrong, with the closest valid name.
    pub cause: String,
}

impl fmt::Display for BindProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}, track {:?}: {}", self.clip, self.path, self.cause)
    }
}
