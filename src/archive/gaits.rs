//! How clips cover the ground, and the joints that they do it with.

use std::ops::Range;

use glam::Vec3;
use throng_formats::{Time, gaits};

use super::Archive;
use crate::error::Result;
use crate::ids::ClipId;

/// How a clip covers the ground, as the bake measured it: from its root motion, or else from its feet
/// if it runs in place, or else from its hips.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Gait<'a> {
    /// The mean velocity over the ground, in the character's own axes.
    pub velocity: Vec3,
    /// The turn about Y from the clip's start to its end, in radians. Left is positive.
    pub turn: f32,
    contacts: &'a [gaits::Contact],
}

/// A time for which a foot is planted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// Which foot it is.
    pub foot: Side,
    /// It ends after the clip does if it goes on over a loop's seam.
    pub during: Range<Time>,
    /// The furthest that the foot gets from where it landed.
    pub slide: f32,
}

/// The character's own left or right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The left.
    Left,
    /// The right.
    Right,
}

/// The joints of one of a humanoid's legs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Leg {
    /// The joint that both legs hang from.
    pub pelvis: usize,
    /// The hip, the knee and the ankle.
    pub joints: [usize; 3],
    /// The joint at the ball of the foot.
    pub toes: Option<usize>,
    /// Whether the ankle hangs from elsewhere than the knee.
    pub is_detached: bool,
}

impl<'a> Gait<'a> {
    /// The length of its `velocity`.
    pub fn speed(&self) -> f32 {
        self.velocity.length()
    }

    /// The times for which a foot is planted, in order of their starts. Only a humanoid has any.
    pub fn contacts(&self) -> impl ExactSizeIterator<Item = Contact> + Clone + use<'a> {
        self.contacts.iter().map(|&gaits::Contact { foot, start, end, slide }| Contact {
            foot: if foot == 0 { Side::Left } else { Side::Right },
            during: start..end,
            slide,
        })
    }

    /// The furthest that a foot slides in any contact.
    pub fn slide(&self) -> f32 {
        self.contacts.iter().map(|contact| contact.slide).fold(0.0, f32::max)
    }
}

impl Archive {
    /// A clip's ground speed, turn and foot contacts. `None` if nothing in the archive walks or
    /// travels, or if it is from the first release.
    ///
    /// # Errors
    /// [`Error::Mismatch`](crate::Error::Mismatch) if the clip is another archive's.
    pub fn gait(&self, clip: ClipId) -> Result<Option<Gait<'_>>> {
        let index = self.clip_index(clip)? as usize;
        Ok(self.contents().gaits.as_ref().map(|all| {
            let gaits::Gait { velocity: [x, z], turn, ref contacts } = all.clips[index];
            Gait { velocity: Vec3::new(x, 0.0, z), turn, contacts }
        }))
    }

    /// The left leg and the right, if the bake found the rig to be a humanoid.
    pub fn legs(&self) -> Option<[Leg; 2]> {
        let biped = self.contents().gaits.as_ref()?.biped.as_ref()?;
        let parent = |&joint: &u32| self.skeleton().joints[joint as usize].parent;
        Some(biped.legs.each_ref().map(|leg| Leg {
            pelvis: biped.pelvis as usize,
            joints: leg.joints.map(|joint| joint as usize),
            toes: leg.toes.map(|joint| joint as usize),
            is_detached:
                !std::iter::successors(Some(leg.joints[2]), parent).any(|it| it == leg.joints[1]),
        }))
    }
}
