//! Opening and closing archives.

use std::ffi::{c_char, c_void};

use throng::Archive;

use crate::ThrongStatus;
use crate::handles::{Handle, handle};
use crate::id_table::IdTable;
use crate::memory::{Input, Output, text};
use crate::status::guard;

/// A baked skeleton with its clips and graphs. Any number of threads may use it at once.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ThrongArchive {
    /// The handle's number. Zero means none.
    pub bits: u64,
}

handle!(ThrongArchive => IdTable, "archive");

/// Reads a file of up to 64 MiB into memory, after which it may be overwritten. A larger one is
/// mapped, as by `throng_archive_map`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_archive_open(
    path: *const c_char,
    archive: *mut ThrongArchive,
) -> ThrongStatus {
    // SAFETY: the contract.
    unsafe { open_file(path, archive, |path| Archive::open(path)) }
}

/// Maps a file of any size. While it is in use, replace it only by renaming another over it, as the
/// bake does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_archive_map(
    path: *const c_char,
    archive: *mut ThrongArchive,
) -> ThrongStatus {
    // SAFETY: the contract.
    unsafe { open_file(path, archive, |path| Archive::map(path)) }
}

/// # Safety
/// The pointers must keep the interface's contract.
unsafe fn open_file(
    path: *const c_char,
    archive: *mut ThrongArchive,
    open: fn(&str) -> throng::Result<Archive>,
) -> ThrongStatus {
    guard(|| {
        // SAFETY: the contract.
        let (path, out) = unsafe { (text("path", path)?, Output::one("archive", archive)?) };
        out.set(Handle::register(IdTable::new(open(path)?)));
        Ok(())
    })
}

/// Opens a copy of an archive that is in memory, at any alignment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_archive_open_bytes(
    bytes: *const c_void,
    size: usize,
    archive: *mut ThrongArchive,
) -> ThrongStatus {
    guard(|| {
        // SAFETY: the contract.
        let (input, out) =
            unsafe { (Input::new("bytes", bytes.cast(), size)?, Output::one("archive", archive)?) };
        out.set(Handle::register(IdTable::new(Archive::from_bytes(input.slice())?)));
        Ok(())
    })
}

/// Checks every byte against its checksum. Opening leaves out the keys, damage to which gives wrong
/// poses and does no other harm.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_verify(archive: ThrongArchive) -> ThrongStatus {
    guard(|| Ok(archive.get()?.archive.verify()?))
}

/// Gives up an archive's handle. Its crowds and palettes work on, and it is closed with the last of
/// them. For this and every other kind of handle, destroying zero does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn throng_archive_destroy(archive: ThrongArchive) -> ThrongStatus {
    guard(|| archive.destroy())
}
