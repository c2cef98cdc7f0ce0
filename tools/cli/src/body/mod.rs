//! A solid figure for any skeleton. An archive has no mesh, so one is made up from the rest pose.

mod anatomy;
mod capsules;

use anyhow::Result;
use glam::{Affine3A, Vec3};
use throng::{Archive, Backend, Matrix3x4, Time, to_affine};
use throng_bake::Half;

use self::anatomy::Anatomy;
use crate::poser::Poser;

/// Each joint's transform in the world.
pub type Pose = Vec<Affine3A>;

pub struct Body {
    /// The parts, each drawn as one smooth shape in front of or behind the others.
    pub parts: Vec<Part>,
    /// The joints that are drawn as cubes, such as props.
    pub cubes: Vec<Cube>,
    /// Joints that are no part of the figure, such as IK targets.
    pub helpers: Vec<usize>,
    /// Each limb's first joint.
    limbs: Vec<(usize, Half)>,
    /// The joint that the rest hang from, if there are any bones.
    pub pelvis: Option<usize>,
    /// The greatest extent at rest.
    pub size: f32,
    pub rest: Pose,
}

pub struct Part {
    pub side: Option<Half>,
    pub capsules: Vec<[Ball; 2]>,
    /// A visor, which shows where a head looks.
    pub face: Option<[Ball; 2]>,
}

/// A joint that is drawn as a cube.
#[derive(Clone, Copy)]
pub struct Cube {
    pub joint: usize,
    /// The factor that undoes the joint's scale at rest.
    unscale: Vec3,
}

/// A sphere that a joint carries.
#[derive(Clone, Copy)]
pub struct Ball {
    pub joint: usize,
    /// The centre, in the joint's axes.
    offset: Vec3,
    /// The radius, in the joint's units so that it grows with the joint.
    radius: f32,
}

impl Ball {
    pub fn radius(&self, pose: &Pose) -> f32 {
        self.radius * scale(pose, self.joint)
    }

    pub fn centre(&self, pose: &Pose) -> Vec3 {
        pose[self.joint].transform_point3(self.offset)
    }
}

impl Body {
    pub fn new(archive: &Archive) -> Result<Self> {
        let mut poser = Poser::new(archive, Backend::fastest())?;
        let rest = place(Affine3A::IDENTITY, &poser.pose(None, Time::ZERO)?.joints);
        let anatomy = Anatomy::new(archive, &rest);
        let parts = capsules::parts(&anatomy, &rest);
        let loose = (0..rest.len()).filter(|&joint| !anatomy.has_bone(joint));
        let mut body = Self {
            cubes: Vec::new(),
            helpers: Vec::new(),
            limbs: anatomy.limbs(&rest).collect(),
            pelvis: (0..rest.len()).find(|&joint| anatomy.has_bone(joint)),
            size: anatomy.size,
            parts,
            rest: rest.clone(),
        };
        if body.pelvis.is_some() {
            body.helpers.extend(loose);
        } else {
            let unscale = |joint: usize| rest[joint].to_scale_rotation_translation().0.recip();
            let finite = |scale: Vec3| Vec3::select(scale.is_finite_mask(), scale, Vec3::ONE);
            body.cubes.extend(loose.map(|joint| Cube { joint, unscale: finite(unscale(joint)) }));
            body.size = range_of_motion(archive, &mut poser)?;
        }
        Ok(body)
    }

    /// Whether there is nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.cubes.is_empty()
    }

    /// The level direction that the body faces, if it has a left and a right.
    pub fn facing(&self, pose: &Pose) -> Option<Vec3> {
        facing(self.limbs.iter().copied(), pose)
    }

    /// Spheres that the figure lies among: their centres and radii.
    pub fn extremes(&self, pose: &Pose) -> impl Iterator<Item = (Vec3, f32)> {
        let balls = self.parts.iter().flat_map(|part| part.capsules.as_flattened());
        let corners = self.cubes.iter().flat_map(|&cube| self.corners(cube, pose));
        balls.map(|ball| (ball.centre(pose), ball.radius(pose))).chain(corners.map(|at| (at, 0.0)))
    }

    /// A cube's corners. Bits 0, 1 and 2 of the index are set on the far side of X, Y and Z.
    pub fn corners(&self, Cube { joint, unscale }: Cube, pose: &Pose) -> [Vec3; 8] {
        let half = unscale * self.size * 0.2 / (self.cubes.len() as f32).sqrt();
        std::array::from_fn(|corner| {
            let signs = Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
            pose[joint].transform_point3(signs * half)
        })
    }
}

/// Takes model-space matrices to the world, for a character that stands at `placement`.
pub fn place(placement: Affine3A, matrices: &[Matrix3x4]) -> Pose {
    matrices.iter().map(|rows| placement * to_affine(rows)).collect()
}

pub fn position(pose: &Pose, joint: usize) -> Vec3 {
    pose[joint].translation.into()
}

fn scale(pose: &Pose, joint: usize) -> f32 {
    let axes = pose[joint].matrix3;
    (axes.x_axis.length() + axes.y_axis.length() + axes.z_axis.length()) / 3.0
}

fn facing(limbs: impl Iterator<Item = (usize, Half)>, pose: &Pose) -> Option<Vec3> {
    let mut sums = [(Vec3::ZERO, 0.0); 2];
    for (joint, side) in limbs {
        sums[side as usize].0 += position(pose, joint);
        sums[side as usize].1 += 1.0;
    }
    let [left, right] = sums.map(|(sum, count)| sum / count);
    (left - right).cross(Vec3::Y).try_normalize()
}

fn extent(points: impl IntoIterator<Item = Vec3>) -> f32 {
    let ends = points.into_iter().map(|at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    ends.map_or(0.0, |(min, max)| (max - min).max_element())
}

/// How far the joints move in the clips, which gives a size to a rig without bones.
fn range_of_motion(archive: &Archive, poser: &mut Poser) -> Result<f32> {
    const CLIPS: usize = 16;
    const STEPS: i64 = 12;
    let mut points = Vec::new();
    for clip in archive.clips().take(CLIPS) {
        for step in 0..=STEPS {
            let time = Time::from_units(clip.length.units() / STEPS * step);
            let pose = poser.pose(Some(clip.id), time)?;
            let joints = place(Affine3A::from_translation(pose.root.translation), &pose.joints);
            points.extend(joints.iter().map(|joint| Vec3::from(joint.translation)));
        }
    }
    Ok(Some(extent(points)).filter(|range| range.is_normal()).unwrap_or(1.0))
}
