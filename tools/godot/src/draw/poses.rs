//! The texture of poses. Palettes follow one another along its rows, with three texels to a matrix.

use anyhow::{Context, Result, ensure};
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture};
use godot::prelude::*;
use throng::{Crowd, Instance, Palette, Posing, Selection};

use super::room_for;

/// The texels in a row, which `skinning.gdshaderinc` has too, and the most rows.
const WIDTH: usize = 2048;
const MAX_ROWS: usize = 16384;
const TEXEL_BYTES: usize = 16;
/// Poses are fastest to write as whole cache lines.
const LINE_BYTES: usize = 64;

/// The texel that the first palette starts at, and the texels from each to the next.
pub type Layout = Vector2i;

pub struct Poses {
    palette: Palette,
    texture: Gd<ImageTexture>,
    bytes: PackedByteArray,
}

impl Poses {
    pub fn new(palette: Palette) -> Self {
        Self { palette, texture: ImageTexture::new_gd(), bytes: PackedByteArray::new() }
    }

    pub fn texture(&self) -> &Gd<ImageTexture> {
        &self.texture
    }

    /// Poses some instances straight into the image's bytes, and hands those to the renderer.
    pub fn upload(&mut self, crowd: &mut Crowd, instances: &[Instance]) -> Result<Layout> {
        const ROW_BYTES: usize = WIDTH * TEXEL_BYTES;

        let (stride, room) = (self.palette.stride(), self.bytes.len() / ROW_BYTES);
        let needed = (LINE_BYTES + instances.len() * stride).div_ceil(ROW_BYTES);
        ensure!(
            needed <= MAX_ROWS,
            "{} poses do not fit in a texture: lower `near_count`",
            instances.len()
        );
        let rows = room_for(needed, room).min(MAX_ROWS);
        self.bytes.resize(rows * ROW_BYTES);

        let bytes = self.bytes.as_mut_slice();
        let gap = bytes.as_ptr().align_offset(LINE_BYTES) / TEXEL_BYTES;
        let out = &mut bytes[gap * TEXEL_BYTES..][..instances.len() * stride];
        crowd.pose(Posing::new(&self.palette).of(Selection::Compacted(instances)), out)?;

        // The image shares the bytes. It is gone before they are next written, so they are never copied.
        let image =
            Image::create_from_data(WIDTH as i32, rows as i32, false, Format::RGBAF, &self.bytes);
        let image = image.context("Godot could not make an image of the poses")?;
        if rows == room {
            self.texture.update(&image)
        } else {
            self.texture.set_image(&image)
        }
        Ok(Vector2i::new(gap as i32, (stride / TEXEL_BYTES) as i32))
    }
}
