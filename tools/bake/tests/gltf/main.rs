//! Importing glTF and GLB, through the public API.

mod corpus;
