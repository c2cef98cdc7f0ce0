// Throng's posing shader: from each instance's samples and the archive's keys to its palette.
//
// A workgroup poses a few instances, with one invocation for each joint: its *lane*. A lane blends
// its own local transform. The workgroup then multiplies those together in shared memory, and writes
// the matrices out in whole runs.
//
// Every loop is bounded by the tables or the samples, and never by the keys, which may be damaged.

// GpuRig::tables.
@group(0) @binding(0) var<storage> tables: array<vec4u>;
// GpuRig::keys.
@group(0) @binding(1) var<storage> keys: array<u32>;
// Samples::bytes.
@group(0) @binding(2) var<storage> samples: array<u32>;
// The part of the output that a Chunk names.
@group(0) @binding(3) var<storage, read_write> palettes: array<u32>;
// Chunk::uniform: the first place, and how many there are.
@group(0) @binding(4) var<uniform> chunk: vec4u;

const WORKGROUP = 256u;
const NONE = 0xffffffffu;

// The values of MatrixFormat.
const COLUMNS_4X4 = 1u;
const HALF_ROWS_3X4 = 2u;

// An affine transform. Each of its three vectors is a row, with the translation last.
alias Affine = mat3x4f;

var<workgroup> shared_rows: array<vec4f, 3u * WORKGROUP>;

// The tables

struct Header {
    // Lanes for each instance, and rounds of multiplying by an ancestor.
    width: u32,
    rounds: u32,
    format: u32,
    // In words.
    stride: u32,
    // The first row of each table.
    clips: u32,
    filters: u32,
    lanes: u32,
    // The lanes of all slices, which is how far apart a lane's rows are.
    lane_count: u32,
    rotation_quads: u32,
    scalar_quads: u32,
    // The factors in a mask, and the proportions of a body.
    classes: u32,
    proportions: u32,
}

const LAST_KEY_ROW = 3u;
const FIRST_SLICE_ROW = 4u;

// A lane's rows. There are four for its channels, and four more for when it is mirrored.
const LINKS = 0u;
const INVERSE_BIND = 1u;
const CHANNELS = 4u;
const MIRRORED_CHANNELS = 8u;

fn read_header() -> Header {
    let a = tables[0];
    let b = tables[1];
    let c = tables[2];
    return Header(a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y, c.z, c.w);
}

fn floats(row: u32) -> vec4f {
    return bitcast<vec4f>(tables[row]);
}

fn affine_at(row: u32, apart: u32) -> Affine {
    return Affine(floats(row), floats(row + apart), floats(row + 2u * apart));
}

// Decoding keys

// The only read of the keys, which stays within them whatever they hold.
fn key(word: u32) -> u32 {
    return keys[min(word, tables[LAST_KEY_ROW].x)];
}

// The 32 bits from any byte on.
fn key_bits(byte: u32) -> u32 {
    let shift = 8u * (byte & 3u);
    return (key(byte >> 2u) >> shift) | ((key((byte >> 2u) + 1u) << 1u) << (31u - shift));
}

// A place between two frames of a clip.
struct Cursor {
    // The clip's first row in the tables.
    row: u32,
    // The byte that each frame starts at.
    frames: vec2u,
    fraction: f32,
    full_pairs: u32,
}

// A position is a frame, with its fraction in the bits that the clip's frames leave spare.
fn seek(header: Header, clip: u32, position: u32) -> Cursor {
    let row = header.clips + 4u * clip;
    // The first frame's byte, a frame's size, the last frame, and the pairs that store their w.
    let shape = tables[row];
    let bits = min(countLeadingZeros(shape.z), 24u);
    let frame = position >> bits;
    let fraction = f32(position - (frame << bits)) / f32(1u << bits);
    return Cursor(row, shape.x + shape.y * min(vec2u(frame, frame + 1u), vec2u(shape.z)), fraction, shape.w);
}

// Where a clip has a channel's quad. Below `quads` it is at rest, then come the fixed ones.
fn source_of(sources: u32, channel: u32) -> u32 {
    return (key(sources + (channel >> 3u)) >> (4u * (channel & 4u))) & 0xffffu;
}

// One number in both frames. `row` describes eight, and `windows` has the byte that its row starts at.
fn unpack(row: u32, number: u32, windows: vec2u) -> vec2f {
    let field = key(row + 8u + number);
    let mask = (NONE >> (field >> 27u)) << ((field >> 4u) & 7u);
    let at = windows + (field & 15u);
    let steps = vec2f(vec2u(key_bits(at.x), key_bits(at.y)) & vec2u(mask));
    return steps * bitcast<f32>((field << 8u) & 0xffff0000u) + bitcast<f32>(key(row + number));
}

fn sample_scalar(header: Header, cursor: Cursor, channel: u32) -> f32 {
    // The words of the group's rows, its fixed quads, its keyed pairs and its sources.
    let group = tables[cursor.row + 2u];
    let source = source_of(group.w, channel);
    if source < header.scalar_quads {
        return 0.0;
    }
    let stored = source - header.scalar_quads;
    let fixed_quads = (group.z - group.y) / 4u;
    if stored < fixed_quads {
        return bitcast<f32>(key(group.y + 4u * stored + (channel & 3u)));
    }
    let pair = (stored - fixed_quads) >> 1u;
    let side = (stored - fixed_quads) & 1u;
    let windows = cursor.frames + key(group.z + 3u * pair) + (key(group.z + 3u * pair + 1u + side) & 0xffu);
    let ends = unpack(group.x + 16u * pair, 4u * side + (channel & 3u), windows);
    return mix(ends.x, ends.y, cursor.fraction);
}

// A translation's or a scale's difference from rest.
fn sample_vector(header: Header, cursor: Cursor, channel: u32) -> vec3f {
    var vector = vec3f();
    for (var axis = 0u; axis < 3u && channel != NONE; axis++) {
        vector[axis] = sample_scalar(header, cursor, channel + axis);
    }
    return vector;
}

fn sample_rotation(header: Header, cursor: Cursor, channel: u32, rest: vec4f) -> vec4f {
    if channel == NONE {
        return rest;
    }
    let group = tables[cursor.row + 1u];
    let source = source_of(group.w, channel);
    if source < header.rotation_quads {
        return rest;
    }
    let stored = source - header.rotation_quads;
    let fixed_quads = (group.z - group.y) / 16u;
    if stored < fixed_quads {
        let at = group.y + 16u * stored + (channel & 3u);
        return bitcast<vec4f>(vec4u(key(at), key(at + 4u), key(at + 8u), key(at + 12u)));
    }
    let pair = (stored - fixed_quads) >> 1u;
    let side = (stored - fixed_quads) & 1u;
    let number = 4u * side + (channel & 3u);
    let start = cursor.frames + key(group.z + 3u * pair);
    let windows = key(group.z + 3u * pair + 1u + side);
    let rows = group.x + 48u * pair;
    let x = unpack(rows, number, start + (windows & 0xffu));
    let y = unpack(rows + 16u, number, start + ((windows >> 8u) & 0xffu));
    let z = unpack(rows + 32u, number, start + ((windows >> 16u) & 0xffu));
    var w = vec2f(1.0);
    if pair < cursor.full_pairs {
        // These rows follow the three of every pair, each of which has three words in the group.
        w = unpack(group.x + 16u * (group.w - group.z + pair), number, start + (windows >> 24u));
    }
    return slerp(normalize(vec4f(x.x, y.x, z.x, w.x)), normalize(vec4f(x.y, y.y, z.y, w.y)), cursor.fraction);
}

// Neighbouring keys are close, so three terms of a series give their weights.
fn slerp(earlier: vec4f, later: vec4f, fraction: f32) -> vec4f {
    let x = dot(earlier, later) - 1.0;
    let t = vec2f(1.0 - fraction, fraction);
    let linear = t * (t * t - 1.0) * (1.0 / 3.0);
    let weights = t + x * (linear + x * linear * (t * t - 4.0) * 0.1);
    return earlier * weights.x + later * weights.y;
}

// Blending

// A rotation, and how far a translation and a scale are from rest.
struct Local {
    rotation: vec4f,
    translation: vec3f,
    scale: vec3f,
}

// An instance's entry has the word that its samples start at, and these.
const IS_MIRRORED = 0x80000000u;
const HAS_PROPORTIONS = 0x40000000u;

// A sample is a word with its clip, these and its mask; then its position, and its weight.
const HAS_MORE = 0x10000u;
const ADDS = 0x20000u;
const MASK_SHIFT = 18u;
// A mask's factors follow the sample, or are those that last did, or are a filter's.
const OWN_MASK = 1u;
const FIRST_FILTER = 3u;

// Weights that were normalised fall short of one by less than this.
const NEGLIGIBLE_WEIGHT = 1e-6;

fn product(a: vec4f, b: vec4f) -> vec4f {
    return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

// A rotation joins the hemisphere of those so far, which a negative total has turned round.
fn joined(sum: vec4f, total: f32, rotation: vec4f, weight: f32) -> vec4f {
    return sum + rotation * select(weight, -weight, (dot(sum, rotation) < 0.0) != (total < 0.0));
}

// Gives the rest pose whatever weight is left.
fn filled(sum: vec4f, total: f32, rest: vec4f) -> vec4f {
    return joined(sum, total, rest, select(0.0, 1.0 - total, 1.0 - total > NEGLIGIBLE_WEIGHT));
}

fn added(sum: vec4f, difference: vec4f, weight: f32) -> vec4f {
    let along = select(weight, -weight, difference.w < 0.0);
    return normalize(product(sum, vec4f(difference.xyz * along, (abs(difference.w) - 1.0) * abs(weight) + 1.0)));
}

// A sample's pose or, if it `adds`, its difference from its reference. One loop decodes both, which halves
// the shader.
fn sample_local(header: Header, clip_and_position: vec2u, adds: bool, channels: vec3u, rest: vec4f) -> Local {
    var pose = Local();
    var reference = Local(rest, vec3f(), vec3f());
    var next = clip_and_position;
    for (var is_reference = false; next.x != NONE; is_reference = true) {
        let cursor = seek(header, next.x, next.y);
        let found = Local(
            sample_rotation(header, cursor, channels.x, rest),
            sample_vector(header, cursor, channels.y),
            sample_vector(header, cursor, channels.z),
        );
        next.x = NONE;
        if is_reference {
            reference = found;
        } else {
            pose = found;
            if adds {
                next = tables[cursor.row + 3u].xy;
            }
        }
    }
    if !adds {
        return pose;
    }
    // Subtracting first makes no difference exactly none.
    let inverse = reference.rotation * vec4f(-1.0, -1.0, -1.0, 1.0);
    let turn = product(inverse, pose.rotation - reference.rotation) + vec4f(0.0, 0.0, 0.0, 1.0);
    return Local(turn, pose.translation - reference.translation, pose.scale - reference.scale);
}

fn mask_factor(header: Header, mask: u32, own: u32, index: u32) -> f32 {
    if mask < FIRST_FILTER {
        return bitcast<f32>(samples[own + index]);
    }
    let at = (mask - FIRST_FILTER) * header.classes + index;
    return floats(header.filters + at / 4u)[at % 4u];
}

// Blends the samples from a word on, of which those that add come last.
fn blend(header: Header, first: u32, channels: vec3u, classes: vec3u, rest: vec4f) -> Local {
    var sum = Local();
    var total = 0.0;
    var own_mask = 0u;
    var at = first;
    var head = HAS_MORE;
    while (head & HAS_MORE) != 0u {
        head = samples[at];
        let position = samples[at + 1u];
        var weights = vec3f(bitcast<f32>(samples[at + 2u]));
        at += 3u;
        let mask = head >> MASK_SHIFT;
        if mask == OWN_MASK {
            own_mask = at;
            at += header.classes;
        }
        if mask != 0u {
            weights *= vec3f(
                mask_factor(header, mask, own_mask, classes.x),
                mask_factor(header, mask, own_mask, classes.y),
                mask_factor(header, mask, own_mask, classes.z),
            );
        }
        if all(weights == vec3f()) {
            continue;
        }

        let adds = (head & ADDS) != 0u;
        let pose = sample_local(header, vec2u(head & 0xffffu, position), adds, channels, rest);
        if adds {
            sum.rotation = added(filled(sum.rotation, total, rest), pose.rotation, weights.x);
            total = 1.0;
        } else {
            sum.rotation = joined(sum.rotation, total, pose.rotation, weights.x);
            total += weights.x;
        }
        sum.translation += pose.translation * weights.y;
        sum.scale += pose.scale * weights.z;
    }
    sum.rotation = normalize(filled(sum.rotation, total, rest));
    return sum;
}

// A joint's local transform

// A stretch has its proportion in its low byte.
const STRETCHES_SCALE = 0x100u;

fn mirrored(local: Local, row: u32) -> Local {
    return Local(
        local.rotation * mat4x4f(floats(row), floats(row + 1u), floats(row + 2u), floats(row + 3u)),
        vec4f(local.translation, 1.0) * affine_at(row + 4u, 1u),
        vec4f(local.scale, 1.0) * affine_at(row + 7u, 1u),
    );
}

// Applies the stretches from a row on, by the `factors` that start at a word of the samples.
fn stretched(plain: Local, first: u32, factors: u32) -> Local {
    var local = plain;
    for (var row = first; tables[row].w != NONE; row++) {
        let stretch = tables[row];
        let factor = bitcast<f32>(samples[factors + (stretch.w & 0xffu)]);
        if (stretch.w & STRETCHES_SCALE) != 0u {
            local.scale *= factor;
        } else {
            local.translation += (local.translation - bitcast<vec3f>(stretch.xyz)) * (factor - 1.0);
        }
    }
    return local;
}

fn to_affine(local: Local) -> Affine {
    let q = local.rotation;
    let d = q + q;
    return Affine(
        vec4f(vec3f(1.0 - q.y * d.y - q.z * d.z, q.x * d.y - q.w * d.z, q.x * d.z + q.w * d.y) * local.scale, local.translation.x),
        vec4f(vec3f(q.x * d.y + q.w * d.z, 1.0 - q.x * d.x - q.z * d.z, q.y * d.z - q.w * d.x) * local.scale, local.translation.y),
        vec4f(vec3f(q.x * d.z - q.w * d.y, q.y * d.z + q.w * d.x, 1.0 - q.x * d.x - q.y * d.y) * local.scale, local.translation.z),
    );
}

fn concatenate(parent: Affine, child: Affine) -> Affine {
    return Affine(
        child * parent[0].xyz + vec4f(0.0, 0.0, 0.0, parent[0].w),
        child * parent[1].xyz + vec4f(0.0, 0.0, 0.0, parent[1].w),
        child * parent[2].xyz + vec4f(0.0, 0.0, 0.0, parent[2].w),
    );
}

// `lane` is the lane's first row. `links` has the rows of its offset and its stretches, or zero.
fn local_transform(header: Header, entry: u32, lane: u32, links: vec2u) -> Affine {
    let row = lane + select(CHANNELS, MIRRORED_CHANNELS, (entry & IS_MIRRORED) != 0u) * header.lane_count;
    let channels = tables[row];
    let translation = tables[row + 2u * header.lane_count];
    let classes = (vec3u(translation.w) >> vec3u(0u, 10u, 20u)) & vec3u(0x3ffu);
    let start = entry & (HAS_PROPORTIONS - 1u);
    let has_proportions = (entry & HAS_PROPORTIONS) != 0u;

    let first = start + select(0u, header.proportions, has_proportions);
    var local = blend(header, first, channels.xyz, classes, floats(row + header.lane_count));
    local.translation += bitcast<vec3f>(translation.xyz);
    local.scale += floats(row + 3u * header.lane_count).xyz;
    if channels.w != 0u {
        local = mirrored(local, channels.w);
    }
    if has_proportions && links.y != 0u {
        local = stretched(local, links.y, start);
    }
    if links.x != 0u {
        return concatenate(affine_at(links.x, 1u), to_affine(local));
    }
    return to_affine(local);
}

// The hierarchy and the output

fn share(invocation: u32, transform: Affine) {
    shared_rows[3u * invocation] = transform[0];
    shared_rows[3u * invocation + 1u] = transform[1];
    shared_rows[3u * invocation + 2u] = transform[2];
}

fn shared_by(invocation: u32) -> Affine {
    return Affine(shared_rows[3u * invocation], shared_rows[3u * invocation + 1u], shared_rows[3u * invocation + 2u]);
}

// A word of the matrices that start at a shared row.
fn output_word(format: u32, first: u32, word: u32) -> u32 {
    if format == HALF_ROWS_3X4 {
        let row = shared_rows[first + word / 2u];
        return pack2x16float(select(row.xy, row.zw, (word & 1u) != 0u));
    }
    if format == COLUMNS_4X4 {
        if (word & 3u) == 3u {
            return bitcast<u32>(select(0.0, 1.0, (word & 15u) == 15u));
        }
        return bitcast<u32>(shared_rows[first + 3u * (word / 16u) + (word & 3u)][(word / 4u) & 3u]);
    }
    return bitcast<u32>(shared_rows[first + word / 4u][word & 3u]);
}

@compute @workgroup_size(WORKGROUP)
fn pose(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) invocation: u32) {
    let header = read_header();
    let together = WORKGROUP / header.width;
    let member = invocation / header.width;
    let first_invocation = member * header.width;
    let lane = invocation - first_invocation;
    let place = group.x * together + member;

    // Zero where there is no instance.
    var entry = 0u;
    if member < together && place < chunk.y {
        entry = samples[chunk.x + place];
    }
    let row = header.lanes + group.y * header.width + lane;
    let links = tables[row + LINKS * header.lane_count];
    var transform = Affine();
    if entry != 0u {
        transform = local_transform(header, entry, row, links.zw);
    }

    // Each round doubles how many joints a transform spans. A lane that has reached its root links to itself.
    for (var round = 0u; round < header.rounds; round++) {
        share(invocation, transform);
        workgroupBarrier();
        let ancestor = (select(links.x, links.y, round >= 4u) >> (8u * (round & 3u))) & 0xffu;
        if entry != 0u && ancestor != lane {
            transform = concatenate(shared_by(first_invocation + ancestor), transform);
        }
        workgroupBarrier();
    }
    share(invocation, concatenate(transform, affine_at(row + INVERSE_BIND * header.lane_count, header.lane_count)));
    workgroupBarrier();

    // The word of a palette that this slice starts at, and how many it has.
    let slice = tables[FIRST_SLICE_ROW + group.y];
    let words = select(0u, slice.y, entry != 0u);
    for (var word = lane; word < words; word += header.width) {
        palettes[place * header.stride + slice.x + word] = output_word(header.format, 3u * first_invocation, word);
    }
}
