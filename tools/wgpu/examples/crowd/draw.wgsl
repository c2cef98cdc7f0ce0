// Draws each bone as a box, from the palettes that the posing shader wrote. Throng's skinning follows.

struct Scene {
    to_clip_space: mat4x4f,
    stride: u32,
    columns: u32,
}

// A box, in the space that its joint's matrix moves.
struct Bone {
    centre: vec3f,
    joint: u32,
    axes: mat3x3f,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<storage> bones: array<Bone>;
@group(0) @binding(2) var<storage> palettes: array<vec4u>;

fn throng_stand_in(joint: u32) -> u32 { return joint; }
fn throng_palette_words(first: u32) -> vec4u { return palettes[first / 4u]; }
fn throng_clip(index: u32) -> ThrongClip { return ThrongClip(); }

struct Shaded {
    @builtin(position) position: vec4f,
    @location(0) colour: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) slot: u32) -> Shaded {
    // Six faces of two triangles each.
    let bone = bones[index / 36u];
    let face = index / 6u % 6u;
    let corner = vec2f((vec2u(0x1au, 0x34u) >> vec2u(index % 6u)) & vec2u(1u)) * 2.0 - 1.0;
    let normal = bone.axes[face % 3u] * select(1.0, -1.0, face >= 3u);
    let position = bone.centre + normal + bone.axes[(face + 1u) % 3u] * corner.x + bone.axes[(face + 2u) % 3u] * corner.y;

    let skin = throng_palette_matrix(ThrongPalette(THRONG_ROWS_3X4, scene.stride), slot, bone.joint);
    let stands = vec3f(f32(slot % scene.columns), 0.0, -f32(slot / scene.columns)) * 1.4;
    let light = 0.6 + 0.4 * dot(throng_normal(skin, normal), vec3f(0.36, 0.8, 0.48));
    let dye = 0.45 + 0.35 * cos(f32(slot % 97u) * 2.4 + vec3f(0.0, 2.0, 4.0));
    return Shaded(scene.to_clip_space * vec4f(throng_position(skin, position) + stands, 1.0), dye * light);
}

@fragment
fn fragment(in: Shaded) -> @location(0) vec4f {
    return vec4f(in.colour, 1.0);
}
