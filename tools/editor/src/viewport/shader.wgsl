// Draws characters, their shadows and the ground. Throng's skinning functions come before this.

struct View {
    clip_from_world: mat4x4f,
    eye: vec3f,
    // The height of the ground.
    ground: f32,
    // What the camera looks at, and the distance from that at which all has faded away.
    focus: vec3f,
    horizon: f32,
    background: vec3f,
    // The distance between the ground's lines.
    grid: f32,
    palette_stride: u32,
}

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) colour: vec4f,
    @location(4) bindings: vec4u,
    @location(5) weights: vec4f,
}

struct Placed {
    @builtin(instance_index) index: u32,
    @location(6) row0: vec4f,
    @location(7) row1: vec4f,
    @location(8) row2: vec4f,
    @location(9) tint: vec4f,
}

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) colour: vec4f,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read> palettes: array<vec4u>;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;

// Towards the sun.
const SUN = vec3f(-0.25, 0.8, 0.545);

fn throng_stand_in(joint: u32) -> u32 {
    return joint;
}

fn throng_palette_words(first: u32) -> vec4u {
    return palettes[first / 4u];
}

fn throng_clip(index: u32) -> ThrongClip {
    return ThrongClip();
}

fn skinned(vertex: Vertex, placed: Placed) -> Point {
    var position = vertex.position;
    var normal = vertex.normal;
    if vertex.weights.x > 0.0 {
        let palette = ThrongPalette(THRONG_ROWS_3X4, view.palette_stride);
        let skin = throng_skin_from_palette(palette, placed.index, vertex.bindings, vertex.weights);
        position = throng_position(skin, position);
        normal = throng_normal(skin, normal);
    }
    let placement = ThrongMatrix(placed.row0, placed.row1, placed.row2);
    let world = throng_position(placement, position);
    let colour = vertex.colour * placed.tint;
    return Point(view.clip_from_world * vec4f(world, 1.0), world, throng_normal(placement, normal), vertex.uv, colour);
}

fn on_ground(world: vec3f) -> Point {
    return Point(view.clip_from_world * vec4f(world, 1.0), world, vec3f(), vec2f(), vec4f());
}

// Fades a linear colour with distance, and encodes it as egui expects.
fn finish(colour: vec3f, world: vec3f) -> vec4f {
    let fade = smoothstep(0.25, 1.0, distance(world.xz, view.focus.xz) / view.horizon);
    return vec4f(mix(pow(saturate(colour), vec3f(1.0 / 2.2)), view.background, fade), 1.0);
}

// One on a line of a grid, and zero between lines and where they would crowd together.
fn grid_line(place: vec2f) -> f32 {
    let pixel = fwidth(place);
    let to_line = abs(fract(place + 0.5) - 0.5) / pixel;
    return saturate(1.0 - min(to_line.x, to_line.y)) * saturate(1.0 - 3.0 * max(pixel.x, pixel.y));
}

fn ground_colour(world: vec3f) -> vec3f {
    let lines = 0.45 * grid_line(world.xz / view.grid) + grid_line(world.xz / (5.0 * view.grid));
    return vec3f(0.036, 0.043, 0.058) * (1.0 + 1.3 * lines);
}

@vertex
fn solid_vertex(vertex: Vertex, placed: Placed) -> Point {
    return skinned(vertex, placed);
}

@fragment
fn solid_fragment(point: Point) -> @location(0) vec4f {
    let colour = textureSample(image, image_sampler, point.uv).rgb * point.colour.rgb;
    let to_eye = normalize(view.eye - point.world);
    let facet = cross(dpdx(point.world), dpdy(point.world));
    let has_normal = dot(point.normal, point.normal) > 0.01;
    let normal = normalize(select(facet * sign(dot(facet, to_eye)), point.normal, has_normal));

    let sky = mix(vec3f(0.13, 0.13, 0.15), vec3f(0.3, 0.34, 0.42), 0.5 + 0.5 * normal.y);
    let sun = vec3f(0.85, 0.79, 0.68) * saturate(dot(normal, SUN));
    let facing = saturate(dot(normal, to_eye));
    let rim = vec3f(0.04, 0.055, 0.085) * pow(1.0 - facing, 3.0);
    let lit = colour * (sky + sun + 0.16 * facing) + rim;
    // What is transparent shows as a faint shape, so that it can still be picked.
    return finish(mix(vec3f(0.03), lit, mix(0.08, 1.0, saturate(point.colour.a))), point.world);
}

// A shadow is the mesh flattened onto the ground, and painted as darker ground.
@vertex
fn shadow_vertex(vertex: Vertex, placed: Placed) -> Point {
    let world = skinned(vertex, placed).world;
    let fallen = world - SUN * max(world.y - view.ground, 0.0) / SUN.y;
    return on_ground(vec3f(fallen.x, view.ground, fallen.z));
}

@fragment
fn shadow_fragment(point: Point) -> @location(0) vec4f {
    return finish(0.42 * ground_colour(point.world), point.world);
}

@vertex
fn ground_vertex(@builtin(vertex_index) index: u32) -> Point {
    var corners = array(vec2f(-2.0, -1.0), vec2f(2.0, -1.0), vec2f(0.0, 3.0));
    let corner = view.focus.xz + 1.2 * view.horizon * corners[index];
    return on_ground(vec3f(corner.x, view.ground, corner.y));
}

@fragment
fn ground_fragment(point: Point) -> @location(0) vec4f {
    return finish(ground_colour(point.world), point.world);
}
