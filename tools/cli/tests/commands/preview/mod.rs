//! `throng preview`, judged by the pixels that it writes.

mod crowds;
mod figures;
mod lanes;
mod picture;
mod refusals;
