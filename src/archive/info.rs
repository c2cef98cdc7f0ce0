//! Listing and finding what an archive holds.

use std::ops::Range;

use glam::{Quat, Vec3};
use throng_formats::Time;
use throng_formats::clips::LoopMode;
use throng_formats::skeleton::{Matrix3x4, RootAxes};

use super::Archive;
use crate::error::{Error, Result, find};
use crate::ids::{ClipId, FilterId};

/// Facts about a clip.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ClipInfo<'a> {
    /// The id that layers, players and events use.
    pub id: ClipId,
    /// The name, as authored.
    pub name: &'a str,
    /// The length, which may be zero.
    pub length: Time,
    /// How it plays unless told otherwise.
    pub loop_mode: LoopMode,
    /// How many frames are stored.
    pub frames: usize,
    /// Everything stored for it, padding included.
    pub bytes: usize,
}

/// Facts about a joint.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct JointInfo<'a> {
    /// The name, which is unique in the archive.
    pub name: &'a str,
    /// The index of the parent, which is an earlier joint.
    pub parent: Option<usize>,
    /// The local translation at rest.
    pub translation: Vec3,
    /// The local rotation at rest.
    pub rotation: Quat,
    /// The local scale at rest.
    pub scale: Vec3,
}

/// Facts about a skin.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SkinInfo<'a> {
    /// The name, which is unique in the archive.
    pub name: &'a str,
    /// The indices of its joints, in the order of its palette.
    pub joints: &'a [u32],
    /// The inverse bind matrix of each of those.
    pub inverse_binds: &'a [Matrix3x4],
}

/// Facts about a subset of the joints.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SubsetInfo<'a> {
    /// The name, which is unique in the archive.
    pub name: &'a str,
    /// The indices of its joints, rising. The parent of each is among them.
    pub joints: &'a [u32],
}

/// Facts about one mesh's morph targets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MorphSetInfo<'a> {
    /// The name of the mesh's node.
    pub name: &'a str,
    /// Where its weights are among an instance's.
    pub targets: Range<usize>,
    /// The names of its first targets, as far as the source gives them.
    pub target_names: &'a [String],
}

/// What the bake was asked for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BakeSettings<'a> {
    /// The error allowed at source keys, in metres, for a rig of ordinary size.
    pub tolerance: f64,
    /// The joint that root motion was taken from, and which parts of its movement.
    pub root_motion: Option<(&'a str, RootAxes)>,
}

impl Archive {
    /// The joints, parents before their children.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = JointInfo<'_>> + Clone {
        self.skeleton().joints.iter().map(|joint| JointInfo {
            name: &joint.name,
            parent: joint.parent.map(|parent| parent as usize),
            translation: joint.source_translation.into(),
            rotation: Quat::from_array(joint.source_rotation),
            scale: joint.scale.into(),
        })
    }

    /// The index of a joint.
    ///
    /// # Errors
    /// [`Error::NotFound`], with the closest name.
    pub fn joint(&self, name: &str) -> Result<usize> {
        find("joint", name, self.joints().map(|joint| joint.name))
    }

    /// The skins, in the order of the source.
    pub fn skins(&self) -> impl ExactSizeIterator<Item = SkinInfo<'_>> {
        self.skeleton().skins.iter().map(|skin| SkinInfo {
            name: &skin.name,
            joints: &skin.joints,
            inverse_binds: &skin.inverse_binds,
        })
    }

    /// The subsets of the joints that the bake was asked for, sorted by name.
    pub fn subsets(&self) -> impl ExactSizeIterator<Item = SubsetInfo<'_>> + Clone {
        let subsets = self.skeleton().subsets.iter();
        subsets.map(|subset| SubsetInfo { name: &subset.name, joints: &subset.joints })
    }

    /// The meshes that have morph targets.
    pub fn morph_sets(&self) -> impl Iterator<Item = MorphSetInfo<'_>> {
        self.skeleton().morph_sets.iter().scan(0, |next, set| {
            let targets = *next..*next + set.rest.len();
            *next = targets.end;
            Some(MorphSetInfo { name: &set.name, targets, target_names: &set.names })
        })
    }

    /// How many morph weights an instance has, over all meshes.
    pub fn morph_target_count(&self) -> usize {
        self.skeleton().morph_channels()
    }

    /// The clips, sorted by name.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = ClipInfo<'_>> {
        (0..self.contents().clips.len() as u32).map(|index| self.describe_clip(index))
    }

    /// Finds a clip.
    ///
    /// # Errors
    /// [`Error::NotFound`], with the closest name.
    pub fn clip(&self, name: &str) -> Result<ClipId> {
        let names = self.contents().clips.iter().map(|clip| clip.name.as_str());
        Ok(self.clip_id(find("clip", name, names)? as u32))
    }

    /// Facts about a clip.
    ///
    /// # Errors
    /// [`Error::Mismatch`] if it is another archive's.
    pub fn clip_info(&self, clip: ClipId) -> Result<ClipInfo<'_>> {
        Ok(self.describe_clip(self.clip_index(clip)?))
    }

    /// The path of each value track of each clip, as its author wrote it. A path may come more than
    /// once.
    pub fn track_paths(&self) -> impl Iterator<Item = &str> {
        let bundles = self.contents().clips.iter().flat_map(|clip| &clip.values);
        bundles.flat_map(|bundle| &bundle.tracks).map(|track| track.path.as_str())
    }

    /// Finds a named filter, or bone mask: the archive's own, or else that of the first graph that
    /// has one of that name.
    ///
    /// # Errors
    /// [`Error::NotFound`], with the closest name.
    pub fn filter(&self, name: &str) -> Result<FilterId> {
        let found = find("filter", name, self.filters().map(|(name, _)| name))?;
        Ok(self.filters().nth(found).map_or(self.filter_id(0), |(_, filter)| filter))
    }

    /// The filters that have names: the archive's own, and then those of each graph.
    pub fn filters(&self) -> impl Iterator<Item = (&str, FilterId)> + Clone {
        let of_graphs = self.contents().graphs.iter().flat_map(|graph| &graph.filters);
        let filters = self.contents().filter_names.iter().chain(of_graphs);
        filters.map(|(name, index)| (name.as_str(), self.filter_id(*index)))
    }

    /// What the bake was asked for.
    pub fn bake_settings(&self) -> BakeSettings<'_> {
        let skeleton = self.skeleton();
        let joint_name = |joint: u32| skeleton.joints[joint as usize].name.as_str();
        BakeSettings {
            tolerance: skeleton.tolerance,
            root_motion: skeleton.root_motion.map(|root| (joint_name(root.joint), root.axes)),
        }
    }

    pub(crate) fn check_joint(&self, joint: usize) -> Result<usize> {
        match self.joints().len() {
            joints if joint < joints => Ok(joint),
            joints => {
                Err(Error::NotFound(format!("there is no joint {joint}: the archive has {joints}")))
            }
        }
    }

    pub(crate) fn clip_id(&self, index: u32) -> ClipId {
        ClipId { index, archive: self.fingerprint() }
    }

    pub(crate) fn clip_index(&self, clip: ClipId) -> Result<u32> {
        let ours = clip.archive == self.fingerprint() && clip.index() < self.contents().clips.len();
        if ours {
            Ok(clip.index)
        } else {
            Err(Error::Mismatch("the clip is another archive's, or from before a reload"))
        }
    }

    pub(crate) fn filter_id(&self, index: u16) -> FilterId {
        FilterId { archive: self.fingerprint(), index }
    }

    pub(crate) fn filter_index(&self, filter: FilterId) -> Result<u16> {
        if filter == self.filter_id(filter.index)
            && self.stored_filter(Some(filter.index)).is_some()
        {
            Ok(filter.index)
        } else {
            Err(Error::Mismatch("the filter is another archive's, or from before a reload"))
        }
    }

    fn describe_clip(&self, index: u32) -> ClipInfo<'_> {
        let clip = self.stored_clip(index);
        ClipInfo {
            id: self.clip_id(index),
            name: &clip.name,
            length: clip.length,
            loop_mode: clip.loop_mode,
            frames: clip.shape.frames as usize,
            bytes: clip.stored_bytes(self.skeleton()),
        }
    }
}
