//! The WGSL's functions for records, line for line.

use glam::{DAffine3, Mat4, Vec4};
use half::f16;
use throng::{BoneTexture, MatrixFormat, Record, TextureClip};

pub fn record_matrix(bones: &BoneTexture, record: &Record, index: usize) -> DAffine3 {
    let (mut sum, mut left) = (Mat4::ZERO, 0xffff);
    for entry in record.clips {
        let weight = (entry.clip_and_weight & 0xffff) as i32;
        if weight != 0 {
            let clip = bones.clips()[(entry.clip_and_weight >> 16) as usize];
            sum += clip_matrix(bones, clip, entry.time, index as u32) * weight as f32;
            left -= weight;
        }
    }
    if left > 0 {
        sum += texture_matrix(bones, index as u32) * left as f32;
    }
    DAffine3::from_mat4((sum / 65535.0).transpose().as_dmat4())
}

fn clip_matrix(bones: &BoneTexture, clip: TextureClip, time: f32, index: u32) -> Mat4 {
    let position = (time * clip.rate).clamp(0.0, (clip.last_frame - clip.first_frame) as f32);
    let frame = clip.first_frame + position as u32;
    let before = texture_matrix(bones, frame * clip.matrices + index);
    let after = texture_matrix(bones, (frame + 1).min(clip.last_frame) * clip.matrices + index);
    before + (after - before) * position.fract()
}

fn texture_matrix(bones: &BoneTexture, index: u32) -> Mat4 {
    let in_a_row = bones.size()[0] / 3;
    let (x, y) = (3 * (index % in_a_row), index / in_a_row);
    Mat4::from_cols(load(bones, x, y), load(bones, x + 1, y), load(bones, x + 2, y), Vec4::W)
}

fn load(bones: &BoneTexture, x: u32, y: u32) -> Vec4 {
    let first = 4 * (y * bones.size()[0] + x) as usize;
    Vec4::from([0, 1, 2, 3].map(|part| match bones.format() {
        MatrixFormat::HalfRows3x4 => {
            f16::from_le_bytes(bones.texels().as_chunks().0[first + part]).into()
        }
        _ => f32::from_le_bytes(bones.texels().as_chunks().0[first + part]),
    }))
}
