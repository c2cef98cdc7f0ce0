//! Which interface a library has.

/// Goes up whenever the interface gains a function, a field or a value of an enum.
pub const THRONG_INTERFACE_VERSION: u32 = 2;

/// The library's own THRONG_INTERFACE_VERSION. It serves any program whose header's is no higher.
#[unsafe(no_mangle)]
pub extern "C" fn throng_interface_version() -> u32 {
    THRONG_INTERFACE_VERSION
}
