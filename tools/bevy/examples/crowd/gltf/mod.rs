//! A character from a glTF file. Throng bakes its clips, and Bevy loads its meshes.

mod gaits;
mod parts;

use std::path::Path;

use anyhow::Context;
use bevy::asset::{AssetPath, RecursiveDependencyLoadState};
use bevy::prelude::*;

pub use self::gaits::actor;
use self::parts::Parts;
pub use self::parts::{Outfit, Outfits};
use crate::{Options, Wardrobe};

pub fn assets_beside(model: &Path) -> anyhow::Result<AssetPlugin> {
    let model = std::path::absolute(model)?;
    let folder = model.parent().and_then(Path::to_str).context("its folder's name is not UTF-8")?;
    Ok(AssetPlugin { file_path: folder.into(), ..default() })
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, load)
        .add_systems(PreUpdate, dress.pipe(give_up).run_if(not(resource_exists::<Wardrobe>)));
}

#[derive(Resource)]
struct Loading(Handle<Gltf>);

fn load(mut commands: Commands, options: Res<Options>, server: Res<AssetServer>) {
    let file = options.model.as_deref().and_then(Path::file_name).unwrap_or_default();
    commands.insert_resource(Loading(server.load(AssetPath::from_path_buf(file.into()))));
}

fn dress(
    mut commands: Commands,
    loading: Res<Loading>,
    server: Res<AssetServer>,
    parts: Parts,
) -> Result {
    match server.recursive_dependency_load_state(&loading.0) {
        RecursiveDependencyLoadState::Loaded => {
            commands.insert_resource(parts.wardrobe(&loading.0)?)
        }
        RecursiveDependencyLoadState::Failed(error) => return Err(error.into()),
        _ => {}
    }
    Ok(())
}

fn give_up(In(outcome): In<Result>, mut exit: MessageWriter<AppExit>) {
    if let Err(error) = outcome {
        error!("{error}");
        exit.write(AppExit::error());
    }
}
