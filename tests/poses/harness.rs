//! Short ways from a model to its poses.

use glam::{DAffine3, DMat4};
use throng::{Archive, Backend, Crowd, Layer, Matrix3x4, Palette};

pub const MAX_LAYERS: usize = 16;

/// A crowd with an instance for each list of layers.
pub fn crowd_of(archive: &Archive, backend: Backend, instances: &[Vec<Layer>]) -> Crowd {
    let mut crowd = Crowd::with_layers(archive, MAX_LAYERS as u8);
    crowd.set_backend(backend).unwrap();
    for layers in instances {
        let instance = crowd.spawn();
        crowd.set_layers(instance, layers).unwrap();
    }
    crowd
}

/// The palette of each slot.
pub fn matrices(crowd: &mut Crowd, palette: &Palette) -> Vec<Vec<DAffine3>> {
    let mut out = palette.buffer(crowd.slots());
    crowd.pose(palette, &mut out).unwrap();
    let of_slot = |slot| palette.matrices(&out, slot).iter().map(affine).collect();
    (0..crowd.slots()).map(of_slot).collect()
}

/// The morph weights of each slot.
pub fn morph_weights(crowd: &mut Crowd) -> Vec<Vec<f64>> {
    let targets = crowd.archive().morph_targets();
    let mut out = vec![f32::NAN; crowd.slots() * targets];
    crowd.morph_weights(&mut out).unwrap();
    let of_slot =
        |slot: usize| out[slot * targets..][..targets].iter().map(|&w| w.into()).collect();
    (0..crowd.slots()).map(of_slot).collect()
}

fn affine(matrix: &Matrix3x4) -> DAffine3 {
    let mut rows = DMat4::IDENTITY.to_cols_array();
    rows[..matrix.len()].copy_from_slice(&matrix.map(f64::from));
    DAffine3::from_mat4(DMat4::from_cols_array(&rows).transpose())
}
