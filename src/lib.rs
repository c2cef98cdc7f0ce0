//! Skeletal animation for crowds.
