//! Where bones are, and the nodes that follow them.

use anyhow::Result;
use godot::prelude::*;
use throng::glam::{Affine3A, Mat4};
use throng::{Matrix3x4, Palette, Posing, Selection, to_affine};

use super::Population;
use crate::convert::rows;

pub(super) struct Socket {
    palette: Palette,
    /// The nodes that follow the bone, each with the index of its instance.
    followers: Vec<(Gd<Node3D>, usize)>,
}

impl Population {
    fn socket(&mut self, bone: &StringName) -> Result<&mut Socket> {
        if !self.sockets.contains_key(bone) {
            let archive = self.crowd.archive();
            let palette =
                Palette::socket(archive, archive.joint(&bone.to_string())?, Mat4::IDENTITY)?;
            let palette = palette.with_stride(size_of::<Matrix3x4>())?;
            self.sockets.insert(bone.clone(), Socket { palette, followers: Vec::new() });
        }
        Ok(self.sockets.get_mut(bone).expect("it has just been added"))
    }

    /// Writes where a bone is, in the space of the crowd's node, for instances from the `first` on.
    pub fn place_bone(
        &mut self,
        bone: &StringName,
        first: usize,
        out: &mut [Matrix3x4],
    ) -> Result<()> {
        self.socket(bone)?;
        let selection = Selection::Compacted(&self.instances[first..first + out.len()]);
        self.crowd
            .pose(Posing::new(&self.sockets[bone].palette).of(selection), out.as_flattened_mut())?;
        for (matrix, transform) in out.iter_mut().zip(&self.transforms[first..]) {
            *matrix = rows(&(*transform * to_affine(matrix)));
        }
        Ok(())
    }

    pub fn bone(&mut self, bone: &StringName, index: usize) -> Result<Affine3A> {
        let mut matrix = [Matrix3x4::default()];
        self.place_bone(bone, index, &mut matrix)?;
        Ok(to_affine(&matrix[0]))
    }

    pub fn attach(&mut self, node: Gd<Node3D>, index: usize, bone: &StringName) -> Result<()> {
        self.socket(bone)?;
        self.detach(&node);
        self.socket(bone).map(|socket| socket.followers.push((node, index)))
    }

    pub fn detach(&mut self, node: &Gd<Node3D>) {
        for socket in self.sockets.values_mut() {
            socket.followers.retain(|(other, _)| other.is_instance_valid() && other != node);
        }
    }

    /// Each node that follows a bone, and where that is. Those that are gone, or whose instances are,
    /// are let go.
    pub fn followers(&mut self) -> Result<Vec<(Gd<Node3D>, Affine3A)>> {
        let (count, mut all) = (self.instances.len(), Vec::new());
        for (bone, Socket { followers, .. }) in &mut self.sockets {
            followers.retain(|(node, index)| node.is_instance_valid() && *index < count);
            all.extend(followers.iter().map(|(node, index)| (node.clone(), bone.clone(), *index)));
        }
        all.into_iter().map(|(node, bone, index)| Ok((node, self.bone(&bone, index)?))).collect()
    }
}
