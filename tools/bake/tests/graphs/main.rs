//! Graph sources: what they compile to, what their authors are told, and the store that edits them.

mod builder;
mod drawing;
mod expressions;
mod filters;
mod limits;
mod machines;
mod markers;
mod mistakes;
mod mutation;
mod nodes;
mod spaces;
mod store;
mod support;
