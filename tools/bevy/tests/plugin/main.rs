//! The plugins in a running app. One binary, since each would link all of Bevy.

mod characters;
mod game;
mod gpu;
mod loading;
mod robot;
mod sockets;
mod tiers;
mod variety;
