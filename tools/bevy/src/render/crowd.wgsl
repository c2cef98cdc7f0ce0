// The vertex shader of every pass: forward, deferred, prepass and shadow. Throng's own shader
// follows it, and frame.rs gives the layout of the buffer.

#import bevy_pbr::{mesh_functions, view_transformations::position_world_to_clip}

#ifdef PREPASS_PIPELINE
#import bevy_pbr::prepass_io::{Vertex, VertexOutput}
#else
#import bevy_pbr::forward_io::{Vertex, VertexOutput}
#endif

#ifdef MORPH_TARGETS
#import bevy_pbr::{mesh_bindings::mesh, morph}
#endif

// The first row has the rows that the present frame and the one before start at.
@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<storage> rows: array<vec4u>;
@group(#{MATERIAL_BIND_GROUP}) @binding(101) var bone_texture: texture_2d<f32>;

// The values of Tier.
const CULLED = 0u;
const FAR = 1u;
const NEAR = 3u;

struct Header {
    stand_ins: u32,
    clips: u32,
    places: u32,
    slots: u32,
}

// The frame that is being skinned from, and the character's tier in it.
var<private> frame_start: u32;
var<private> header: Header;
var<private> tier: u32;

fn frame_row(row: u32) -> vec4u {
    return rows[frame_start + row];
}

fn throng_stand_in(joint: u32) -> u32 {
    if tier == NEAR {
        return joint;
    }
    return frame_row(header.stand_ins + joint / 4u)[joint % 4u];
}

fn throng_palette_words(first: u32) -> vec4u {
    return frame_row(first / 4u);
}

fn throng_clip(index: u32) -> ThrongClip {
    let words = frame_row(header.clips + index);
    return ThrongClip(words.x, words.y, bitcast<f32>(words.z), words.w);
}

// Turns to a frame. Returns a slot's place in it and its instance's number, or zeros if it has no pose.
fn find_place(start: u32, slot: u32) -> vec2u {
    let words = rows[start];
    frame_start = start;
    header = Header(words.x, words.y, words.z, words.w);
    if slot >= header.slots {
        return vec2u();
    }
    let pair = frame_row(header.places + slot / 2u);
    return select(pair.xy, pair.zw, slot % 2u == 1u);
}

// Zero for one who has no pose, whose triangles then have no area.
fn skin_at(place: u32, joints: vec4u, weights: vec4f) -> ThrongMatrix {
    let row = place >> 2u;
    tier = place & 3u;
    if tier == CULLED {
        return ThrongMatrix();
    }
    if tier == FAR && header.clips != 0u {
        let record = ThrongRecord(frame_row(row), frame_row(row + 1u));
        return throng_skin_from_record(bone_texture, record, joints, weights);
    }
    // With a stride of one row, a palette of any length can start at any row.
    return throng_skin_from_palette(ThrongPalette(THRONG_ROWS_3X4, 16u), row, joints, weights);
}

#ifdef MORPH_TARGETS
// With the present weights, or else those of the frame before.
fn morphed(plain: Vertex, instance: u32, is_previous: bool) -> Vertex {
    var shaped = plain;
    let index = plain.index - mesh[instance].first_vertex_index;
    // Bevy has none for a mesh in its first frame.
    let count = select(morph::layer_count(instance) / 2u, 0u, mesh[instance].morph_descriptor_index == 0xffffffffu);
    for (var i = 0u; i < count; i++) {
        let weight = morph::weight_at(select(i, count + i, is_previous), instance);
        if weight == 0.0 {
            continue;
        }
        shaped.position += weight * morph::morph_position(index, i, instance);
#ifdef VERTEX_NORMALS
        shaped.normal += weight * morph::morph_normal(index, i, instance);
#endif
#ifdef VERTEX_TANGENTS
        shaped.tangent += vec4f(weight * morph::morph_tangent(index, i, instance), 0.0);
#endif
    }
    return shaped;
}
#else
fn morphed(plain: Vertex, instance: u32, is_previous: bool) -> Vertex {
    return plain;
}
#endif

@vertex
fn vertex(plain: Vertex, @location(14) joints: vec4u, @location(15) weights: vec4f) -> VertexOutput {
    let instance = plain.instance_index;
    let in = morphed(plain, instance, false);
    let place = find_place(rows[0].x, mesh_functions::get_tag(instance));
    let skin = skin_at(place.x, joints, weights);
    let position = vec4f(throng_position(skin, in.position), 1.0);
    let world_from_local = mesh_functions::get_world_from_local(instance);

    var out: VertexOutput;
    out.world_position = world_from_local * position;
    out.position = position_world_to_clip(out.world_position.xyz);

#ifdef VERTEX_NORMALS
    let normal = throng_normal(skin, in.normal);
    out.world_normal = mesh_functions::mesh_normal_local_to_world(normal, instance);
#endif
#ifdef VERTEX_TANGENTS
    let tangent = vec4f(vec4f(in.tangent.xyz, 0.0) * skin, in.tangent.w);
    out.world_tangent = mesh_functions::mesh_tangent_local_to_world(world_from_local, tangent, instance);
#endif
#ifdef VERTEX_UVS_A
    out.uv = in.uv;
#endif
#ifdef VERTEX_UVS_B
    out.uv_b = in.uv_b;
#endif
#ifdef VERTEX_COLORS
    out.color = in.color;
#endif
#ifdef VERTEX_OUTPUT_INSTANCE_INDEX
    out.instance_index = instance;
#endif
#ifdef VISIBILITY_RANGE_DITHER
    out.visibility_range_dither = mesh_functions::get_visibility_range_dither_level(instance, world_from_local[3]);
#endif

#ifdef PREPASS_PIPELINE
#ifdef MOTION_VECTOR_PREPASS
    // The limbs of one who has only now come into view have not moved.
    var previous = position;
    let earlier = find_place(rows[0].y, mesh_functions::get_tag(instance));
    if place.x != 0u && earlier.x != 0u && earlier.y == place.y {
        let shaped = morphed(plain, instance, true).position;
        previous = vec4f(throng_position(skin_at(earlier.x, joints, weights), shaped), 1.0);
    }
    out.previous_world_position = mesh_functions::get_previous_world_from_local(instance) * previous;
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(out.position.z, 1.0);
#endif
#endif
    return out;
}
