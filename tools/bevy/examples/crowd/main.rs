//! Thousands of characters walk round a square, lit and casting shadows.
//!
//! ```sh
//! cargo run --release --example crowd
//! cargo run --release --example crowd -- Knight.glb --hide '_Shield,2H,Offhand'
//! cargo run --release --example crowd -- Knight.glb --battle --count 20000
//! ```

mod battle;
mod gltf;
mod mannequin;
mod parade;
mod screenshot;
mod square;

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_throng::throng::Archive;
use bevy_throng::{CrowdError, CrowdMaterial, Skinning, ThrongPlugins, crowd_mesh};
use clap::Parser;

use self::gltf::{Outfit, Outfits};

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
    /// Has two armies of KayKit's Knight fight, all from one graph.
    #[arg(long, requires = "model")]
    battle: bool,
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

impl Wardrobe {
    /// Adds the outfits as assets for a crowd, in materials of this tint.
    fn sew(
        &self,
        crowd: Entity,
        tint: LinearRgba,
        meshes: &mut Assets<Mesh>,
        materials: &mut Assets<CrowdMaterial>,
    ) -> Result<Vec<Vec<Part>>> {
        let cloths = self.materials.iter().map(|base| {
            let base_color =
                LinearRgba::from_vec4(base.base_color.to_linear().to_vec4() * tint.to_vec4())
                    .into();
            materials.add(CrowdMaterial {
                base: StandardMaterial { base_color, ..base.clone() },
                extension: Skinning::new(crowd),
            })
        });
        let cloths: Vec<_> = cloths.map(MeshMaterial3d).collect();
        let mut sew = |(mesh, cloth): &(Mesh, usize)| {
            Ok((Mesh3d(meshes.add(crowd_mesh(mesh)?)), cloths[*cloth].clone()))
        };
        self.outfits.iter().map(|parts| parts.iter().map(&mut sew).collect()).collect()
    }
}

type Part = (Mesh3d, MeshMaterial3d<CrowdMaterial>);

/// An entity has one mesh, so any others are children.
fn wear(person: &mut EntityCommands, outfit: &[Part]) {
    if let [first, others @ ..] = outfit {
        person.insert(first.clone());
        others.iter().for_each(|part| _ = person.with_child(part.clone()));
    }
}

fn main() -> anyhow::Result<AppExit> {
    let options = Options::parse();
    let mut app = App::new();
    let mut plugins = DefaultPlugins.build();
    if let Some(model) = &options.model {
        if options.battle {
            app.insert_resource(battle::actor(model)?).insert_resource(battle::outfits());
        } else {
            let outfit = Outfit { hidden: options.hide.clone(), is_left_handed: false };
            app.insert_resource(gltf::actor(model)?).insert_resource(Outfits(vec![outfit]));
        }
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

    let scene = if options.battle { battle::plugin } else { parade::plugin };
    Ok(app
        .insert_resource(options)
        .add_plugins((plugins, ThrongPlugins, square::plugin, scene))
        .add_systems(Last, give_up.run_if(on_message::<CrowdError>))
        .run())
}

/// The error has been logged.
fn give_up(mut exit: MessageWriter<AppExit>) {
    exit.write(AppExit::error());
}
