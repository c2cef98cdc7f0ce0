// The usual way to pose on a GPU: three passes, each with an invocation for each joint, over keys that
// are plain floats.

struct Key {
    rotation: vec4f,
    translation: vec4f,
    scale: vec4f,
}

struct Joint {
    inverse_bind: mat3x4f,
    // Its own index, for a root.
    parent: u32,
}

// Two clips, each as a frame and how far it is to the next, and the weight of the second.
struct Playing {
    frames: vec2u,
    fractions: vec2f,
    weight: f32,
}

@group(0) @binding(0) var<storage> keys: array<Key>;
@group(0) @binding(1) var<storage> joints: array<Joint>;
@group(0) @binding(2) var<storage> instances: array<Playing>;
@group(0) @binding(3) var<storage, read_write> locals: array<mat3x4f>;
@group(0) @binding(4) var<storage, read_write> models: array<mat3x4f>;
@group(0) @binding(5) var<storage, read_write> palettes: array<mat3x4f>;

fn between(a: Key, b: Key, share: f32) -> Key {
    let near = select(b.rotation, -b.rotation, dot(a.rotation, b.rotation) < 0.0);
    return Key(normalize(mix(a.rotation, near, share)), mix(a.translation, b.translation, share), mix(a.scale, b.scale, share));
}

fn product(outer: mat3x4f, inner: mat3x4f) -> mat3x4f {
    return mat4x4f(inner[0], inner[1], inner[2], vec4f(0.0, 0.0, 0.0, 1.0)) * outer;
}

@compute @workgroup_size(64)
fn blend(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&palettes) {
        return;
    }
    let count = arrayLength(&joints);
    let playing = instances[id.x / count];
    let at = playing.frames * count + id.x % count;
    let key = between(
        between(keys[at.x], keys[at.x + count], playing.fractions.x),
        between(keys[at.y], keys[at.y + count], playing.fractions.y),
        playing.weight,
    );
    let q = key.rotation;
    let turn = mat3x3f(vec3f(0.0, q.z, -q.y), vec3f(-q.z, 0.0, q.x), vec3f(q.y, -q.x, 0.0));
    let axes = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0) + (turn * q.w + turn * turn) * 2.0;
    locals[id.x] = transpose(mat4x3f(axes[0] * key.scale.x, axes[1] * key.scale.y, axes[2] * key.scale.z, key.translation.xyz));
}

@compute @workgroup_size(64)
fn hierarchy(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&palettes) {
        return;
    }
    var joint = id.x % arrayLength(&joints);
    let first = id.x - joint;
    var model = locals[id.x];
    while joints[joint].parent != joint {
        joint = joints[joint].parent;
        model = product(locals[first + joint], model);
    }
    models[id.x] = model;
}

@compute @workgroup_size(64)
fn bind(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&palettes) {
        palettes[id.x] = product(models[id.x], joints[id.x % arrayLength(&joints)].inverse_bind);
    }
}
