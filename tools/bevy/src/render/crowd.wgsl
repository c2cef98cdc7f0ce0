// The vertex shader of every pass: forward, deferred, prepass and shadow. Throng's own shader
// follows it, and frame.rs gives the layout of the buffer.

#import bevy_pbr::{mesh_functions, view_transformations::position_world_to_clip}

#ifdef PREPASS_PIPELINE
#import bevy_pbr::prepass_io::{Vertex, VertexOutput}
#else
#import bevy_pbr::forward_io::{Vertex, VertexOutput}
#endif

struct Frame {
    stand_ins: u32,
    clips: u32,
    places: u32,
    slots: u32,
    // The tables count the header as a row, and these do not.
    rows: array<vec4u>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<storage> frame: Frame;
@group(#{MATERIAL_BIND_GROUP}) @binding(101) var bone_texture: texture_2d<f32>;

// The values of Tier.
const CULLED = 0u;
const FAR = 1u;
const NEAR = 3u;

var<private> tier: u32;

fn frame_row(row: u32) -> vec4u {
    return frame.rows[row - 1u];
}

fn table_word(table: u32, index: u32) -> u32 {
    return frame_row(table + index / 4u)[index % 4u];
}

fn throng_stand_in(joint: u32) -> u32 {
    if tier == NEAR {
        return joint;
    }
    return table_word(frame.stand_ins, joint);
}

fn throng_palette_words(first: u32) -> vec4u {
    return frame_row(first / 4u);
}

fn throng_clip(index: u32) -> ThrongClip {
    let words = frame_row(frame.clips + index);
    return ThrongClip(words.x, words.y, bitcast<f32>(words.z), words.w);
}

// Zero for one who has no pose, whose triangles then have no area.
fn skin_of(slot: u32, joints: vec4u, weights: vec4f) -> ThrongMatrix {
    if slot >= frame.slots {
        return ThrongMatrix();
    }
    let place = table_word(frame.places, slot);
    let row = place >> 2u;
    tier = place & 3u;
    if tier == CULLED {
        return ThrongMatrix();
    }
    if tier == FAR {
        let record = ThrongRecord(frame_row(row), frame_row(row + 1u));
        return throng_skin_from_record(bone_texture, record, joints, weights);
    }
    // With a stride of one row, a palette of any length can start at any row.
    return throng_skin_from_palette(ThrongPalette(THRONG_ROWS_3X4, 16u), row, joints, weights);
}

@vertex
fn vertex(in: Vertex, @location(14) joints: vec4u, @location(15) weights: vec4f) -> VertexOutput {
    let instance = in.instance_index;
    let skin = skin_of(mesh_functions::get_tag(instance), joints, weights);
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
    out.previous_world_position = mesh_functions::get_previous_world_from_local(instance) * position;
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(out.position.z, 1.0);
#endif
#endif
    return out;
}
