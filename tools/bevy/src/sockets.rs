//! Entities that follow joints.

use std::borrow::Cow;

use bevy::math::Affine3A;
use bevy::prelude::*;
use throng::{Archive, Instance, Matrix3x4, Palette, Posing, Selection};

use crate::error::Errors;
use crate::revision::Revision;
use crate::{Crowd, Member};

/// Makes a child of a character follow one of its joints, whether or not the character is seen. The
/// child's [`Transform`] is overwritten each frame.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_throng::Socket;
/// # fn arm(mut commands: Commands, knight: Entity, sword: impl Bundle) {
/// let grip = Socket::new("hand.R").with_offset(Transform::from_xyz(0.0, 0.1, 0.0));
/// commands.entity(knight).with_child((grip, sword));
/// # }
/// ```
#[derive(Component, Clone, Debug)]
#[require(Transform, SocketBinding)]
#[non_exhaustive]
pub struct Socket {
    /// The joint's name.
    pub joint: Cow<'static, str>,
    /// The offset from the joint, in the joint's axes.
    pub offset: Transform,
}

impl Socket {
    /// A socket at the joint itself.
    pub fn new(joint: impl Into<Cow<'static, str>>) -> Self {
        Self { joint: joint.into(), offset: Transform::IDENTITY }
    }

    /// Sets the offset from the joint.
    #[must_use]
    pub fn with_offset(self, offset: Transform) -> Self {
        Self { offset, ..self }
    }
}

/// Where among its crowd's [`Sockets`] a socket's joint is.
#[derive(Component, Default)]
pub(crate) struct SocketBinding {
    revision: Option<Revision>,
    /// The joint's index among the sockets. `None` if there is no such joint.
    index: Option<usize>,
    /// The character that holds the socket in this frame.
    holder: Option<Member>,
}

/// The joints of a crowd that sockets have followed. Each is posed for all its holders at once.
#[derive(Component, Default)]
pub(crate) struct Sockets {
    revision: Option<Revision>,
    joints: Vec<Followed>,
}

struct Followed {
    joint: usize,
    palette: Palette,
    holders: Vec<Instance>,
    /// The joint's matrix for each slot.
    matrices: Vec<Matrix3x4>,
}

impl Sockets {
    fn find(&mut self, archive: &Archive, name: &str) -> throng::Result<usize> {
        let joint = archive.joint(name)?;
        if let Some(index) = self.joints.iter().position(|followed| followed.joint == joint) {
            return Ok(index);
        }
        let palette = Palette::socket(archive, joint, throng::glam::Mat4::IDENTITY)?;
        self.joints.push(Followed { joint, palette, holders: Vec::new(), matrices: Vec::new() });
        Ok(self.joints.len() - 1)
    }
}

pub(crate) fn gather(
    mut sockets: Query<(Entity, Ref<Socket>, Option<&ChildOf>, &mut SocketBinding)>,
    members: Query<&Member>,
    mut crowds: Query<(&Crowd, &mut Sockets)>,
    mut errors: Errors,
) {
    for (entity, socket, parent, mut binding) in &mut sockets {
        binding.holder = parent.and_then(|parent| members.get(parent.parent()).ok().copied());
        if socket.is_changed() {
            binding.revision = None;
        }
        let Some(holder) = binding.holder else { continue };
        let Ok((crowd, mut sockets)) = crowds.get_mut(holder.crowd()) else { continue };
        let Some(loaded) = &crowd.loaded else { continue };

        let revision = Some(loaded.revision);
        if sockets.revision != revision {
            *sockets = Sockets { revision, joints: Vec::new() };
        }
        if binding.revision != revision {
            let index = sockets.find(loaded.runtime.archive(), &socket.joint);
            binding.index =
                index.map_err(|error| errors.report(entity, crowd.error_text(error))).ok();
            binding.revision = revision;
        }
        if let Some(index) = binding.index {
            sockets.joints[index].holders.push(holder.instance());
        }
    }
}

pub(crate) fn pose(mut crowds: Query<(Entity, &mut Crowd, &mut Sockets)>, mut errors: Errors) {
    for (entity, mut crowd, mut sockets) in &mut crowds {
        for Followed { palette, holders, matrices, .. } in &mut sockets.joints {
            let Some(runtime) = crowd.runtime_mut().filter(|_| !holders.is_empty()) else {
                continue;
            };
            // A character may hold two things in one hand.
            holders.sort_unstable();
            holders.dedup();
            matrices.resize(runtime.slot_count(), [0.0; 12]);
            let posing = Posing::new(palette).of(Selection::AtSlots(holders));
            if let Err(error) = runtime.pose(posing, matrices) {
                errors.report(entity, crowd.error_text(error));
            }
            holders.clear();
        }
    }
}

pub(crate) fn place(
    mut sockets: Query<(&Socket, &SocketBinding, &mut Transform)>,
    crowds: Query<&Sockets>,
) {
    for (socket, binding, mut transform) in &mut sockets {
        if let Some((holder, index)) = binding.holder.zip(binding.index)
            && let Ok(sockets) = crowds.get(holder.crowd())
            && let Some(followed) = sockets.joints.get(index)
            && let Some(joint) = followed.matrices.get(holder.slot())
        {
            transform.set_if_neq(decompose(affine(joint) * socket.offset.compute_affine()));
        }
    }
}

fn affine(rows: &Matrix3x4) -> Affine3A {
    Affine3A::from_cols_array(&std::array::from_fn(|at| rows[at % 3 * 4 + at / 3]))
}

fn decompose(affine: Affine3A) -> Transform {
    // Clips hide a prop by scaling its joint to nothing, which leaves no rotation to find.
    if !affine.matrix3.determinant().is_normal() {
        return Transform::from_translation(affine.translation.into()).with_scale(Vec3::ZERO);
    }
    let (scale, rotation, translation) = affine.to_scale_rotation_translation();
    Transform { translation, rotation: rotation.normalize(), scale }
}
