//! A bone texture as a KTX2 file of one level.

use anyhow::Result;
use ktx2::{Format, Header, Index, LevelIndex, dfd};
use throng::{BoneTexture, MatrixFormat};
use throng_bake::FileKind;

pub(super) const KIND: FileKind<'_> =
    FileKind::Binary { name: "a KTX2 texture", signature: b"\xABKTX 20\xBB" };

/// Encodes the file. `table` goes among its metadata, under the key `throng`.
pub(super) fn encode(texture: &BoneTexture, table: &str) -> Result<Vec<u8>> {
    let (format, texel_size) = match texture.format() {
        MatrixFormat::HalfRows3x4 => (Format::R16G16B16A16_SFLOAT, 8),
        _ => (Format::R32G32B32A32_SFLOAT, 16),
    };
    let (description, type_size) = dfd::Basic::from_format(format)?;
    let block = dfd::Block::Basic(description).to_vec();
    let descriptor = [&u32::try_from(4 + block.len())?.to_le_bytes()[..], &block].concat();
    let metadata = [entry("KTXwriter", "throng")?, entry("throng", table)?].concat();

    let descriptor_at = Header::LENGTH + LevelIndex::LENGTH;
    let metadata_at = descriptor_at + descriptor.len();
    // The specification allows no more padding than it takes to align a texel.
    let level_at = (metadata_at + metadata.len()).next_multiple_of(texel_size);
    let [pixel_width, pixel_height] = texture.size();
    let header = Header {
        format: Some(format),
        type_size,
        pixel_width,
        pixel_height,
        pixel_depth: 0,
        layer_count: 0,
        face_count: 1,
        level_count: 1,
        supercompression_scheme: None,
        index: Index {
            dfd_byte_offset: descriptor_at.try_into()?,
            dfd_byte_length: descriptor.len().try_into()?,
            kvd_byte_offset: metadata_at.try_into()?,
            kvd_byte_length: metadata.len().try_into()?,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    let byte_length = texture.texels().len() as u64;
    let level = LevelIndex {
        byte_offset: level_at as u64,
        byte_length,
        uncompressed_byte_length: byte_length,
    };

    let mut file = [&header.as_bytes()[..], &level.as_bytes(), &descriptor, &metadata].concat();
    file.resize(level_at, 0);
    file.extend_from_slice(texture.texels());
    Ok(file)
}

fn entry(key: &str, value: &str) -> Result<Vec<u8>> {
    let text = format!("{key}\0{value}\0");
    let mut bytes = [&u32::try_from(text.len())?.to_le_bytes(), text.as_bytes()].concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    Ok(bytes)
}
