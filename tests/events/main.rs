//! Events through the public API: calls, spans, voices and sub-animations, mostly under a player.

mod audio;
mod calls;
mod children;
mod cutting;
mod delivery;
mod drivers;
mod limits;
mod spans;
mod storm;
mod support;
