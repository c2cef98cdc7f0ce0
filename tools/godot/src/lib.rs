//! Throng in Godot 4: the node `ThrongCrowd`.
//!
//! The [`node`] has the properties and the methods that games see. It bakes its [`character`], keeps
//! a [`population`] of it, and has that [`draw`]n.

mod character;
mod convert;
mod draw;
mod export;
mod node;
mod population;

#[allow(unsafe_code)]
mod entry {
    use godot::init::{ExtensionLibrary, gdextension};

    struct Throng;

    // SAFETY: the trait asks that Godot's objects are used only as the bindings allow. This crate has no
    // other unsafe code, and the runtime's threads never see a Godot object.
    #[gdextension]
    unsafe impl ExtensionLibrary for Throng {}
}
