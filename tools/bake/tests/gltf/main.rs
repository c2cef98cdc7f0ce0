//! Importing glTF and GLB, through the public API.

mod accessors;
mod clips;
mod errors;
mod extensions;
mod files;
mod fixture;
mod merging;
mod meshes;
mod mutation;
mod rig;
