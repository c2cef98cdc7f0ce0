//! Graph sources: what they compile to, what their authors are told, and the store that edits them.

mod nodes;
mod support;
