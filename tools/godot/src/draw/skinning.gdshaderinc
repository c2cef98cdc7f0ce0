// Skins a MultiMesh's vertex from the texture of poses.

uniform highp sampler2D throng_poses : filter_nearest, repeat_disable;
// The texel that the first palette starts at, and the texels from each to the next.
uniform ivec2 throng_layout;
// Where the mesh is in the character's scene, for a vertex that has no weights.
uniform mat4 throng_placement;

vec4 throng_texel(int index) {
	return texelFetch(throng_poses, ivec2(index & 2047, index >> 11), 0);
}

// `place` has the palette's place in two digits of base 1024.
mat4 throng_skin(vec2 place, uvec4 bones, vec4 weights) {
	if (weights.x == 0.0) {
		return throng_placement;
	}
	int first = throng_layout.x + throng_layout.y * (int(place.x + 0.5) * 1024 + int(place.y + 0.5));
	// Weights are stored in 16 bits, and no longer add up to one.
	vec4 shares = weights / dot(weights, vec4(1.0));
	mat4 rows = mat4(vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0, 0.0, 0.0, 1.0));
	for (int i = 0; i < 4; i++) {
		if (shares[i] > 0.0) {
			int at = first + 3 * int(bones[i]);
			rows[0] += throng_texel(at) * shares[i];
			rows[1] += throng_texel(at + 1) * shares[i];
			rows[2] += throng_texel(at + 2) * shares[i];
		}
	}
	return transpose(rows);
}

// A unit vector, or zero where the skin has collapsed.
vec3 throng_unit(vec3 direction) {
	return direction / max(length(direction), 1e-20);
}

// A normal under any scale.
vec3 throng_normal(mat3 skin, vec3 normal) {
	mat3 cofactors = mat3(cross(skin[1], skin[2]), cross(skin[2], skin[0]), cross(skin[0], skin[1]));
	return throng_unit(cofactors * normal) * (dot(skin[0], cofactors[0]) < 0.0 ? -1.0 : 1.0);
}

#define THRONG_APPLY(matrix) { \
	mat4 throng_matrix = matrix; \
	VERTEX = (throng_matrix * vec4(VERTEX, 1.0)).xyz; \
	NORMAL = throng_normal(mat3(throng_matrix), NORMAL); \
	TANGENT = throng_unit(mat3(throng_matrix) * TANGENT); \
	BINORMAL = throng_unit(mat3(throng_matrix) * BINORMAL); \
}
#define THRONG_MATRIX throng_skin(INSTANCE_CUSTOM.xy, BONE_INDICES, BONE_WEIGHTS)
#define THRONG_SKIN THRONG_APPLY(THRONG_MATRIX)
#define THRONG_SKIN_IN_WORLD THRONG_APPLY(MODEL_MATRIX * THRONG_MATRIX * inverse(MODEL_MATRIX))
