//! Thousands of characters walk round a square, lit and casting shadows.
//!
//! ```sh
//! cargo run --release --example crowd
//! cargo run --release --example crowd -- Knight.glb --hide '_Shield,2H,Offhand'
//! ```

mod gltf;
mod mannequin;
mod parade;
mod screenshot;
mod square;

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_throng::throng::Archive;
use bevy_throng::{CrowdError, ThrongPlugins};
use clap::Parser;

/// Thousands of characters walk round a square.
#[derive(Parser, Resource, Clone)]
struct Options {
    /// A glTF file with a skin and a walk. Without one, the built-in character is drawn.
    model: Option<PathBuf>,
    /// How many characters there are.
    #[arg(long, default_value_t = 5000)]
    count: usize,
    /// Leaves out the model's meshes whose nodes have any of these in their names.
    #[arg(long, value_delimiter = ',')]
    hide: Vec<String>,
    /// Opens no window, but writes a picture to this PNG file.
    #[arg(long)]
    screenshot: Option<PathBuf>,
}

/// How the character moves. Its graph has the id [`Actor::GRAPH`], and a `speed`.
#[derive(Resource)]
struct Actor {
    archive: Archive,
    /// What makes it as tall as a person.
    scale: f32,
    /// Its speeds, before that scale.
    walk: f32,
    run: f32,
    /// The joint that holds a sword, if it has the triggers `attack` and `jump`.
    sword_hand: Option<&'static str>,
}

impl Actor {
    const GRAPH: &str = "demo";
}

/// How the character can look. The crowd is spawned when this is inserted.
#[derive(Resource)]
struct Wardrobe {
    materials: Vec<StandardMaterial>,
    /// Each is some meshes, with the index of each one's material.
    outfits: Vec<Vec<(Mesh, usize)>>,
}

fn main() -> anyhow::Result<AppExit> {
    let options = Options::parse();
    let mut app = App::new();
    let mut plugins = DefaultPlugins.build();
    if let Some(model) = &options.model {
        app.insert_resource(gltf::actor(model)?);
        plugins = plugins.set(gltf::assets_beside(model)?);
        app.add_plugins(gltf::plugin);
    } else {
        let actor = mannequin::actor()?;
        app.insert_resource(mannequin::wardrobe(&actor.archive)?).insert_resource(actor);
    }
    if options.screenshot.is_some() {
        plugins = screenshot::without_window(plugins);
        app.add_plugins(screenshot::plugin);
    }

    Ok(app
        .insert_resource(options)
        .add_plugins((plugins, ThrongPlugins, square::plugin, parade::plugin))
        .add_systems(Last, give_up.run_if(on_message::<CrowdError>))
        .run())
}

/// The error has been logged.
fn give_up(mut exit: MessageWriter<AppExit>) {
    exit.write(AppExit::error());
}
