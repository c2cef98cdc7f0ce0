//! Skinning on the CPU, from the runtime alone.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use bevy_throng::throng::{Crowd, Instance, Layer, LoopMode, Palette, Posing, Selection, Tier};
use fastrand::Rng;

pub const SUBSET: &str = "body";
pub const MORPHS: usize = 2;

pub struct Vertex {
    position: Vec3,
    normal: Vec3,
    tangent: Vec3,
    joints: [u16; 4],
    weights: Vec4,
    /// Its offset in each morph target.
    offsets: [Vec3; MORPHS],
}

/// A point for each joint, which it shares with three others at random.
pub fn cloud(joints: u16) -> Vec<Vertex> {
    let mut rng = Rng::with_seed(0);
    let vertex = |joint| {
        let mut random = || Vec4::from_array([(); 4].map(|()| rng.f32()));
        let (normal, weights) = ((random().xyz() - 0.5).normalize(), random() + Vec4::X * 6.0);
        Vertex {
            position: (random().xyz() - 0.5) * 0.6 + Vec3::Y,
            offsets: [random().xyz() * 0.1, random().xyz() * -0.1],
            normal,
            tangent: normal.any_orthonormal_vector(),
            joints: [joint, rng.u16(..joints), rng.u16(..joints), rng.u16(..joints)],
            weights: weights / weights.element_sum(),
        }
    };
    (0..joints).map(vertex).collect()
}

pub fn mesh(cloud: &[Vertex]) -> Mesh {
    fn each<T>(cloud: &[Vertex], part: fn(&Vertex) -> T) -> Vec<T> {
        cloud.iter().map(part).collect()
    }
    let numbers = Vec::from_iter((0..cloud.len()).map(|number| [number as f32, 0.0]));
    let joints = VertexAttributeValues::Uint16x4(each(cloud, |it| it.joints));
    let target = |target: usize| {
        cloud.iter().map(move |it| [it.offsets[target], Vec3::ZERO, Vec3::ZERO].into())
    };
    Mesh::new(PrimitiveTopology::PointList, RenderAssetUsages::default())
        .with_morph_targets((0..MORPHS).flat_map(target).collect())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, each(cloud, |it| it.position))
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, each(cloud, |it| it.normal))
        .with_inserted_attribute(Mesh::ATTRIBUTE_TANGENT, each(cloud, |it| it.tangent.extend(1.0)))
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, numbers)
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, joints)
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, each(cloud, |it| it.weights))
}

impl Vertex {
    /// Its position, normal and tangent.
    pub fn skinned(&self, body: Mat4, matrices: &[Mat4], morphs: [f32; MORPHS]) -> [Vec3; 3] {
        let share = |index: usize| matrices[usize::from(self.joints[index])] * self.weights[index];
        let skin = body * (0..4).map(share).sum::<Mat4>();
        [
            skin.transform_point3(
                self.position + self.offsets[0] * morphs[0] + self.offsets[1] * morphs[1],
            ),
            (Mat3::from_mat4(skin).inverse().transpose() * self.normal).normalize(),
            skin.transform_vector3(self.tangent).normalize(),
        ]
    }
}

/// The matrix that a tier should give each of the skin's joints.
pub fn matrices(crowd: &mut Crowd, instance: Instance, tier: Tier, is_recorded: bool) -> Vec<Mat4> {
    let archive = crowd.archive().clone();
    let whole = Palette::skin(&archive, 0).unwrap();
    let palette = if tier == Tier::Near { whole } else { whole.with_subset(SUBSET).unwrap() };
    if !is_recorded {
        return pose(crowd, instance, &palette);
    }

    // A record blends the matrices of clips that are posed one by one.
    let mut alone = Crowd::with_layers(&archive, 1);
    let (soloist, mut sums) = (alone.spawn(), vec![Mat4::ZERO; palette.stand_ins().len()]);
    for shown in crowd.shown_clips(instance).unwrap() {
        let layer = Layer::new(shown.clip).at(shown.time).with_loop_mode(LoopMode::None);
        alone.set_layers(soloist, &[layer]).unwrap();
        for (sum, matrix) in sums.iter_mut().zip(pose(&mut alone, soloist, &palette)) {
            *sum += matrix * shown.weight;
        }
    }
    sums
}

fn pose(crowd: &mut Crowd, instance: Instance, palette: &Palette) -> Vec<Mat4> {
    let mut buffer = palette.buffer(1);
    crowd.pose(Posing::new(palette).of(Selection::Compacted(&[instance])), &mut buffer).unwrap();
    let matrix = |&index: &u32| {
        let row = |row: usize| Vec4::from_slice(&buffer[12 * index as usize + 4 * row..]);
        Mat4::from_cols(row(0), row(1), row(2), Vec4::W).transpose()
    };
    palette.stand_ins().iter().map(matrix).collect()
}
