//! Archives as assets.

use std::io;
use std::ops::Deref;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use throng::Archive;

use crate::revision::Revision;

/// A `.throng` file, or any [`Archive`] by way of `from`. When it is reloaded or replaced, its
/// crowds go on with the new one.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct AnimationArchive {
    archive: Archive,
    pub(crate) revision: Revision,
}

impl From<Archive> for AnimationArchive {
    fn from(archive: Archive) -> Self {
        Self { archive, revision: Revision::unique() }
    }
}

impl Deref for AnimationArchive {
    type Target = Archive;

    fn deref(&self) -> &Archive {
        &self.archive
    }
}

#[derive(TypePath)]
pub(crate) struct ArchiveLoader;

impl AssetLoader for ArchiveLoader {
    type Asset = AnimationArchive;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> io::Result<AnimationArchive> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let archive = Archive::from_bytes(&bytes).map_err(io::Error::other)?;
        // Every byte has been read anyway, and a watcher may catch a file half copied.
        archive.verify().map_err(io::Error::other)?;
        Ok(archive.into())
    }

    fn extensions(&self) -> &[&str] {
        &["throng"]
    }
}
