//! The built-in character, which is only a skeleton, and a body for it made of tubes.

use std::f32::consts::TAU;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use bevy_throng::throng::Archive;
use fastrand::Rng;
use throng_bake::{Baker, GraphSource, RootAxes, Subset};
use throng_cli::demo;

use self::Stuff::{Hair, Shirt, Shoes, Skin, Trousers};
use crate::{Actor, Wardrobe};

const SIDES: u16 = 8;
const OUTFITS: usize = 24;

#[derive(Clone, Copy)]
enum Stuff {
    Skin,
    Hair,
    Shirt,
    Trousers,
    Shoes,
}

/// The colours that each [`Stuff`] comes in.
const DYES: [&[u32]; 5] = [
    &[0xf1c7a5, 0xd9a273, 0xa9714b, 0x744a30],
    &[0x241a14, 0x4a2f1b, 0x8a5a2b, 0xc9a45c, 0x9a9a98],
    &[0xd1495b, 0xedae49, 0x00798c, 0x3d6fb4, 0x5b9e57, 0xf2efe6, 0xe0763a, 0x7d5ba6],
    &[0x2b3a55, 0x3b3b40, 0x6b5840, 0x4d6a8c, 0xb8ab8e],
    &[0x2a2320, 0x5a3a22, 0xe8e6e0],
];

/// A level section of a tube at rest: its joint, the share of its weight that the joint's parent
/// has, its centre, its half width and depth, and what it is made of.
struct Section(&'static str, f32, [f32; 3], [f32; 2], Stuff);

const TRUNK: &[Section] = &[
    Section("hips", 0.0, [0.0, 0.86, 0.0], [0.12, 0.08], Trousers),
    Section("hips", 0.0, [0.0, 0.96, -0.005], [0.175, 0.12], Trousers),
    Section("hips", 0.0, [0.0, 0.97, -0.005], [0.18, 0.125], Shirt),
    Section("spine", 0.4, [0.0, 1.1, 0.0], [0.15, 0.105], Shirt),
    Section("chest", 0.3, [0.0, 1.24, 0.005], [0.165, 0.12], Shirt),
    Section("upper_chest", 0.0, [0.0, 1.38, 0.0], [0.19, 0.12], Shirt),
    Section("upper_chest", 0.0, [0.0, 1.46, -0.01], [0.17, 0.08], Shirt),
    Section("neck", 0.7, [0.0, 1.495, -0.01], [0.06, 0.06], Shirt),
];

const HEAD: &[Section] = &[
    Section("neck", 0.7, [0.0, 1.48, -0.01], [0.05, 0.05], Skin),
    Section("head", 0.5, [0.0, 1.535, 0.0], [0.048, 0.052], Skin),
    Section("head", 0.0, [0.0, 1.56, 0.022], [0.068, 0.082], Skin),
    Section("head", 0.0, [0.0, 1.64, 0.018], [0.085, 0.1], Skin),
    Section("head", 0.0, [0.0, 1.71, 0.012], [0.075, 0.088], Skin),
];

const HAIR: &[Section] = &[
    Section("head", 0.0, [0.0, 1.57, -0.025], [0.06, 0.055], Hair),
    Section("head", 0.0, [0.0, 1.65, -0.01], [0.096, 0.095], Hair),
    Section("head", 0.0, [0.0, 1.71, 0.008], [0.09, 0.106], Hair),
    Section("head", 0.0, [0.0, 1.76, 0.008], [0.052, 0.062], Hair),
];

const ARM: &[Section] = &[
    Section("middle_2", 0.0, [0.19, 0.72, 0.0], [0.012, 0.03], Skin),
    Section("middle_1", 0.5, [0.19, 0.785, 0.0], [0.022, 0.048], Skin),
    Section("hand", 0.5, [0.19, 0.88, -0.01], [0.026, 0.03], Skin),
    Section("forearm", 0.0, [0.19, 1.06, -0.01], [0.044, 0.046], Skin),
    Section("forearm", 0.5, [0.19, 1.14, -0.01], [0.042, 0.044], Skin),
    Section("upper_arm", 0.0, [0.19, 1.22, -0.01], [0.046, 0.05], Skin),
    Section("upper_arm", 0.0, [0.19, 1.225, -0.01], [0.056, 0.06], Shirt),
    Section("upper_arm", 0.1, [0.19, 1.4, -0.01], [0.062, 0.066], Shirt),
    Section("upper_arm", 0.5, [0.175, 1.46, -0.01], [0.04, 0.05], Shirt),
];

const LEG: &[Section] = &[
    Section("foot", 0.7, [0.09, 0.09, 0.0], [0.046, 0.05], Trousers),
    Section("shin", 0.0, [0.09, 0.38, -0.005], [0.062, 0.068], Trousers),
    Section("shin", 0.5, [0.09, 0.5, 0.005], [0.062, 0.068], Trousers),
    Section("thigh", 0.0, [0.09, 0.62, 0.005], [0.074, 0.08], Trousers),
    Section("thigh", 0.1, [0.09, 0.84, 0.0], [0.09, 0.1], Trousers),
    Section("thigh", 0.6, [0.085, 0.95, 0.0], [0.085, 0.1], Trousers),
];

const SHOE: &[Section] = &[
    Section("foot", 0.0, [0.09, 0.0, 0.065], [0.055, 0.135], Shoes),
    Section("foot", 0.0, [0.09, 0.045, 0.06], [0.055, 0.128], Shoes),
    Section("foot", 0.0, [0.09, 0.1, 0.005], [0.042, 0.055], Shoes),
];

pub fn actor() -> anyhow::Result<Actor> {
    let fingers = ["thumb_*", "index_*", "middle_*", "ring_*", "little_*"];
    let baked = Baker::new(&demo::model())
        .graph(GraphSource::parse(demo::GRAPH)?)
        .root_motion(demo::ROOT_JOINT, RootAxes::ALL)
        .subset("body", Subset::without(fingers))
        .bake()?;
    let archive = Archive::from_bytes(&baked.bytes)?;
    Ok(Actor { archive, scale: 1.0, walk: 1.3, run: 4.0, sword_hand: Some("hand.R") })
}

pub fn wardrobe(archive: &Archive) -> anyhow::Result<Wardrobe> {
    let mut body = Body::default();
    for tube in [TRUNK, HEAD, HAIR] {
        body.add_tube(archive, tube, "", 1.0)?;
    }
    for tube in [ARM, LEG, SHOE] {
        body.add_tube(archive, tube, ".L", 1.0)?;
        body.add_tube(archive, tube, ".R", -1.0)?;
    }
    let mut rng = Rng::with_seed(0);
    let mut outfit = |_| vec![(body.dyed(DYES.map(|dyes| dyes[rng.usize(..dyes.len())])), 0)];
    Ok(Wardrobe {
        materials: vec![StandardMaterial { perceptual_roughness: 0.8, ..default() }],
        outfits: (0..OUTFITS).map(&mut outfit).collect(),
    })
}

#[derive(Default)]
struct Body {
    positions: Vec<Vec3>,
    joints: Vec<[u16; 4]>,
    weights: Vec<[f32; 4]>,
    stuffs: Vec<Stuff>,
    triangles: Vec<u16>,
}

impl Body {
    /// Its sections go upwards, and are described for the left side.
    fn add_tube(
        &mut self,
        archive: &Archive,
        tube: &[Section],
        suffix: &str,
        side: f32,
    ) -> anyhow::Result<()> {
        let first = self.positions.len() as u16;
        for &Section(name, share, [x, y, z], [width, depth], stuff) in tube {
            // The character's skin has all its joints, in their order.
            let joint = archive.joint(&format!("{name}{suffix}"))?;
            let parent = archive.joints().nth(joint).and_then(|it| it.parent).unwrap_or(joint);
            for corner in 0..SIDES {
                let (sin, cos) = (TAU * (f32::from(corner) + 0.5) / f32::from(SIDES)).sin_cos();
                self.positions.push(Vec3::new(x * side + width * sin, y, z + depth * cos));
                self.joints.push([joint as u16, parent as u16, 0, 0]);
                self.weights.push([1.0 - share, share, 0.0, 0.0]);
                self.stuffs.push(stuff);
            }
        }

        let last = self.positions.len() as u16 - SIDES;
        for below in (first..last).step_by(SIDES.into()) {
            for corner in 0..SIDES {
                let (left, right) = (below + corner, below + (corner + 1) % SIDES);
                self.triangles.extend([
                    left,
                    right,
                    right + SIDES,
                    left,
                    right + SIDES,
                    left + SIDES,
                ]);
            }
        }
        for corner in 1..SIDES - 1 {
            self.triangles.extend([first, first + corner + 1, first + corner]);
            self.triangles.extend([last, last + corner, last + corner + 1]);
        }
        Ok(())
    }

    fn dyed(&self, dyes: [u32; 5]) -> Mesh {
        let colour = |&stuff: &Stuff| {
            let [_, red, green, blue] = dyes[stuff as usize].to_be_bytes();
            Color::srgb_u8(red, green, blue).to_linear().to_f32_array()
        };
        let joints = VertexAttributeValues::Uint16x4(self.joints.clone());
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions.clone())
            .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, joints)
            .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, self.weights.clone())
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_COLOR,
                Vec::from_iter(self.stuffs.iter().map(colour)),
            )
            .with_inserted_indices(Indices::U16(self.triangles.clone()))
            .with_computed_smooth_normals()
    }
}
