//! Plays the scenes in bare WebAssembly, from archives that the host writes into its memory.

#![allow(unsafe_code, reason = "to export functions by name")]

#[path = "../scenes/mod.rs"]
mod scenes;
#[allow(dead_code, reason = "only its frames are used")]
#[path = "../../snapshots/script.rs"]
mod script;
#[allow(dead_code, reason = "only its descriptions are used")]
#[path = "../../snapshots/witness.rs"]
mod witness;

use std::cell::RefCell;
use std::ffi::{CString, c_char};

thread_local! {
    static ARCHIVES: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

/// Makes room for the next archive, which the host must fill.
// SAFETY: the module has no other symbol of this name.
#[unsafe(no_mangle)]
pub extern "C" fn add_archive(len: usize) -> *mut u8 {
    let mut bytes = vec![0; len];
    let start = bytes.as_mut_ptr();
    ARCHIVES.with_borrow_mut(|archives| archives.push(bytes));
    start
}

/// The text of `hashes.txt`, ended by a zero.
// SAFETY: the module has no other symbol of this name.
#[unsafe(no_mangle)]
pub extern "C" fn hash_scenes() -> *const c_char {
    let archives = ARCHIVES.take().try_into().expect("an archive for each scene");
    CString::new(scenes::hash(&archives)).unwrap().into_raw()
}
