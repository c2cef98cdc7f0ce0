// Notes what the vertex shader made of each point, whose number is its first texture coordinate.

#import bevy_pbr::mesh_functions::get_tag

#ifdef PREPASS_PIPELINE
#import bevy_pbr::prepass_io::VertexOutput
const PASS = 1u;
#else
#import bevy_pbr::forward_io::VertexOutput
const PASS = 0u;
#endif

struct Point {
    position: vec4f,
    normal: vec4f,
    tangent: vec4f,
    previous: vec4f,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<storage, read_write> points: array<Point>;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var<uniform> points_in_a_mesh: u32;

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4f {
    let point = get_tag(in.instance_index) * points_in_a_mesh + u32(round(in.uv.x));
    var previous = vec4f();
#ifdef PREPASS_PIPELINE
    previous = in.previous_world_position;
#endif
    points[2u * point + PASS] = Point(in.world_position, vec4f(in.world_normal, 0.0), in.world_tangent, previous);
    return vec4f(1.0);
}
