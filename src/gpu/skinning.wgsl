// Skinning from Throng's palettes, and from its records and bone textures.
//
// This declares no bindings. The shader that includes it defines three functions, and one that it
// has no use for may return anything:
//
//   fn throng_stand_in(joint: u32) -> u32           Palette::stand_ins, or with no subset the joint
//   fn throng_palette_words(first: u32) -> vec4u    four 32-bit words of the posed buffer
//   fn throng_clip(index: u32) -> ThrongClip        an entry of BoneTexture::clips

// An affine transform. Each of its three vectors is a row, with the translation last.
alias ThrongMatrix = mat3x4f;

fn throng_position(skin: ThrongMatrix, position: vec3f) -> vec3f {
    return vec4f(position, 1.0) * skin;
}

// The rows of the inverse transpose, times the determinant.
fn throng_cofactors(skin: ThrongMatrix) -> mat3x3f {
    return mat3x3f(cross(skin[1].xyz, skin[2].xyz), cross(skin[2].xyz, skin[0].xyz), cross(skin[0].xyz, skin[1].xyz));
}

// A unit normal, also under uneven scale and mirroring. Zero where the skin has collapsed.
fn throng_normal(skin: ThrongMatrix, normal: vec3f) -> vec3f {
    let cofactors = throng_cofactors(skin);
    let turned = (normal * cofactors) * select(1.0, -1.0, dot(skin[0].xyz, cofactors[0]) < 0.0);
    return turned / max(length(turned), 1e-30);
}

// Palettes

// The values of MatrixFormat.
const THRONG_ROWS_3X4 = 0u;
const THRONG_COLUMNS_4X4 = 1u;
const THRONG_HALF_ROWS_3X4 = 2u;

struct ThrongPalette {
    format: u32,
    // Palette::stride, in bytes: a multiple of 4.
    stride: u32,
}

// A vertex's matrix. `place` is the instance's slot, or its place in a compacted list.
fn throng_skin_from_palette(palette: ThrongPalette, place: u32, joints: vec4u, weights: vec4f) -> ThrongMatrix {
    var skin = ThrongMatrix();
    for (var i = 0; i < 4; i++) {
        if weights[i] != 0.0 {
            skin += throng_palette_matrix(palette, place, joints[i]) * weights[i];
        }
    }
    return skin;
}

// One joint's matrix, as for a mesh that hangs from it.
fn throng_palette_matrix(palette: ThrongPalette, place: u32, joint: u32) -> ThrongMatrix {
    let start = place * (palette.stride / 4u);
    let index = throng_stand_in(joint);
    if palette.format == THRONG_HALF_ROWS_3X4 {
        // These overlap, so as to read nothing past the matrix's six words.
        let early = throng_palette_words(start + 6u * index);
        let late = throng_palette_words(start + 6u * index + 2u);
        return ThrongMatrix(throng_halves(early.xy), throng_halves(early.zw), throng_halves(late.zw));
    }
    if palette.format == THRONG_COLUMNS_4X4 {
        let at = start + 16u * index;
        return transpose(mat4x3f(
            throng_floats(at).xyz,
            throng_floats(at + 4u).xyz,
            throng_floats(at + 8u).xyz,
            throng_floats(at + 12u).xyz,
        ));
    }
    let at = start + 12u * index;
    return ThrongMatrix(throng_floats(at), throng_floats(at + 4u), throng_floats(at + 8u));
}

fn throng_floats(first: u32) -> vec4f {
    return bitcast<vec4f>(throng_palette_words(first));
}

fn throng_halves(words: vec2u) -> vec4f {
    return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}

// Records

// A Record: two clips in each half. It can be a buffer's element, or two instance attributes.
struct ThrongRecord {
    heavier: vec4u,
    lighter: vec4u,
}

// A TextureClip.
struct ThrongClip {
    first_frame: u32,
    last_frame: u32,
    rate: f32,
    matrices: u32,
}

// A vertex's matrix.
fn throng_skin_from_record(bones: texture_2d<f32>, record: ThrongRecord, joints: vec4u, weights: vec4f) -> ThrongMatrix {
    var skin = ThrongMatrix();
    for (var i = 0; i < 4; i++) {
        if weights[i] != 0.0 {
            skin += throng_record_matrix(bones, record, joints[i]) * weights[i];
        }
    }
    return skin;
}

// One joint's matrix, as for a mesh that hangs from it.
fn throng_record_matrix(bones: texture_2d<f32>, record: ThrongRecord, joint: u32) -> ThrongMatrix {
    let index = throng_stand_in(joint);
    let blended = throng_blended_matrix(bones, record, index);
    // An overlay has its sign set, then 14 bits of time, 8 of weight and 8 for its mask.
    let overlay = record.lighter.w;
    if (overlay >> 31u) == 0u {
        return blended;
    }
    let clip = throng_clip(record.lighter.z >> 16u);
    let mask = throng_mask_texel(bones, (overlay & 0xffu) * clip.matrices + index);
    // A clip that the texture lacks starts at the rest pose's frame.
    if mask.x == 0.0 || clip.first_frame == 0u {
        return blended;
    }
    let position = f32((overlay >> 16u) & 0x3fffu) / 16383.0 * f32(clip.last_frame - clip.first_frame);
    var overlaid = throng_clip_matrix(bones, clip, position, index);
    let anchor = u32(mask.y) * 1024u + u32(mask.z);
    if anchor != 0u {
        // The masked joints go with the one that they hang from, which only the blend moves.
        let own = throng_inverse(throng_clip_matrix(bones, clip, position, anchor - 1u));
        overlaid = throng_product(throng_blended_matrix(bones, record, anchor - 1u), throng_product(own, overlaid));
    }
    return blended + (overlaid - blended) * (mask.x * f32((overlay >> 8u) & 0xffu) / 255.0);
}

// A matrix's factor in a mask, and its anchor in two parts. Zero in a texture that has no such mask.
fn throng_mask_texel(bones: texture_2d<f32>, index: u32) -> vec4f {
    let size = textureDimensions(bones);
    let at = max(size.x * size.y - 1u, index) - index;
    let texel = textureLoad(bones, vec2u(at % size.x, at / size.x), 0);
    return select(vec4f(), texel, texel.w == -32768.0);
}

fn throng_product(outer: ThrongMatrix, inner: ThrongMatrix) -> ThrongMatrix {
    return ThrongMatrix(
        inner * outer[0].xyz + vec4f(0.0, 0.0, 0.0, outer[0].w),
        inner * outer[1].xyz + vec4f(0.0, 0.0, 0.0, outer[1].w),
        inner * outer[2].xyz + vec4f(0.0, 0.0, 0.0, outer[2].w),
    );
}

// Zero for a matrix that has collapsed.
fn throng_inverse(skin: ThrongMatrix) -> ThrongMatrix {
    let columns = throng_cofactors(skin);
    let volume = dot(skin[0].xyz, columns[0]);
    let inverse = columns * select(0.0, 1.0 / volume, abs(volume) > 1e-30);
    return transpose(mat4x3f(inverse[0], inverse[1], inverse[2], -(inverse * vec3f(skin[0].w, skin[1].w, skin[2].w))));
}

// The blend of a record's clips, without its overlay.
fn throng_blended_matrix(bones: texture_2d<f32>, record: ThrongRecord, index: u32) -> ThrongMatrix {
    let clips_and_weights = vec4u(record.heavier.xz, record.lighter.xz);
    let times = bitcast<vec4f>(vec4u(record.heavier.yw, record.lighter.yw));

    var sum = ThrongMatrix();
    var left = 0xffff;
    for (var i = 0; i < 4; i++) {
        let weight = i32(clips_and_weights[i] & 0xffffu);
        if weight != 0 {
            let clip = throng_clip(clips_and_weights[i] >> 16u);
            sum += throng_clip_matrix(bones, clip, times[i] * clip.rate, index) * f32(weight);
            left -= weight;
        }
    }
    if left > 0 {
        // The rest pose is the first frame.
        sum += throng_texture_matrix(bones, index) * f32(left);
    }
    return sum * (1.0 / 65535.0);
}

// A clip has frames at both its ends, so no time in it lies across a loop's seam.
fn throng_clip_matrix(bones: texture_2d<f32>, clip: ThrongClip, frames: f32, index: u32) -> ThrongMatrix {
    let position = clamp(frames, 0.0, f32(clip.last_frame - clip.first_frame));
    let frame = clip.first_frame + u32(position);
    let before = throng_texture_matrix(bones, frame * clip.matrices + index);
    let after = throng_texture_matrix(bones, min(frame + 1u, clip.last_frame) * clip.matrices + index);
    return before + (after - before) * fract(position);
}

// Matrices run along the rows, three texels each.
fn throng_texture_matrix(bones: texture_2d<f32>, index: u32) -> ThrongMatrix {
    let in_a_row = textureDimensions(bones).x / 3u;
    let at = vec2u(3u * (index % in_a_row), index / in_a_row);
    return ThrongMatrix(
        textureLoad(bones, at, 0),
        textureLoad(bones, at + vec2u(1u, 0u), 0),
        textureLoad(bones, at + vec2u(2u, 0u), 0),
    );
}
