// What a StandardMaterial3D or an ORMMaterial3D draws. Each uniform is the material's property of that
// name, and each macro in capitals is the number of such a property.

uniform vec4 albedo_color : source_color;
uniform sampler2D albedo_texture : source_color, SAMPLING;
uniform float alpha_scissor_threshold;
uniform float alpha_hash_scale;
uniform vec3 uv1_scale;
uniform vec3 uv1_offset;
uniform vec3 uv2_scale;
uniform vec3 uv2_offset;
uniform float grow_amount;

// Textures are declared only where they are used, since the Compatibility renderer has few units.
#if IS_ORM
uniform sampler2D orm_texture : hint_default_white, SAMPLING;
#else
uniform float metallic;
uniform float metallic_specular;
uniform sampler2D metallic_texture : hint_default_white, SAMPLING;
uniform vec4 metallic_texture_channel;
uniform float roughness;
uniform sampler2D roughness_texture : hint_default_white, SAMPLING;
uniform vec4 roughness_texture_channel;
#endif
#if AO_ENABLED
uniform sampler2D ao_texture : hint_default_white, SAMPLING;
uniform vec4 ao_texture_channel;
uniform float ao_light_affect;
#endif
#if EMISSION_ENABLED
uniform vec4 emission : source_color;
uniform float emission_energy_multiplier;
uniform sampler2D emission_texture : source_color, hint_default_black, SAMPLING;
#endif
#if NORMAL_ENABLED
uniform float normal_scale;
uniform sampler2D normal_texture : hint_normal, SAMPLING;
#endif
#if RIM_ENABLED
uniform float rim;
uniform float rim_tint;
uniform sampler2D rim_texture : hint_default_white, SAMPLING;
#endif
#if CLEARCOAT_ENABLED
uniform float clearcoat;
uniform float clearcoat_roughness;
uniform sampler2D clearcoat_texture : hint_default_white, SAMPLING;
#endif
#if SUBSURF_SCATTER_ENABLED
uniform float subsurf_scatter_strength;
uniform sampler2D subsurf_scatter_texture : hint_default_white, SAMPLING;
#endif
#if BACKLIGHT_ENABLED
uniform vec4 backlight : source_color;
uniform sampler2D backlight_texture : hint_default_black, SAMPLING;
#endif

void vertex() {
	UV = UV * uv1_scale.xy + uv1_offset.xy;
#if AO_ON_UV2 || EMISSION_ON_UV2
	UV2 = UV2 * uv2_scale.xy + uv2_offset.xy;
#endif
#if VERTEX_COLOR_IS_SRGB
	if (!OUTPUT_IS_SRGB) {
		vec3 curved = pow((COLOR.rgb + 0.055) / 1.055, vec3(2.4));
		COLOR.rgb = mix(COLOR.rgb / 12.92, curved, step(0.04045, COLOR.rgb));
	}
#endif
#if GROW
	VERTEX += NORMAL * grow_amount;
#endif
}

void fragment() {
	vec4 base = albedo_color * texture(albedo_texture, UV);
#if VERTEX_COLOR_USE_AS_ALBEDO
	base *= COLOR;
#endif
	ALBEDO = base.rgb;
#if TRANSPARENCY || SHADOW_TO_OPACITY
	ALPHA = base.a;
#endif
#if TRANSPARENCY == 2
	ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#elif TRANSPARENCY == 3
	ALPHA_HASH_SCALE = alpha_hash_scale;
#endif

#if IS_ORM
	vec3 orm = texture(orm_texture, UV).rgb;
	ROUGHNESS = orm.g;
	METALLIC = orm.b;
#else
	ROUGHNESS = roughness * dot(texture(roughness_texture, UV), roughness_texture_channel);
	METALLIC = metallic * dot(texture(metallic_texture, UV), metallic_texture_channel);
	SPECULAR = metallic_specular;
#endif
#if AO_ENABLED
#if IS_ORM
	AO = orm.r;
#elif AO_ON_UV2
	AO = dot(texture(ao_texture, UV2), ao_texture_channel);
#else
	AO = dot(texture(ao_texture, UV), ao_texture_channel);
#endif
	AO_LIGHT_AFFECT = ao_light_affect;
#endif

#if EMISSION_ENABLED
#if EMISSION_ON_UV2
	vec3 glow = texture(emission_texture, UV2).rgb;
#else
	vec3 glow = texture(emission_texture, UV).rgb;
#endif
#if EMISSION_OPERATOR
	EMISSION = emission.rgb * glow * emission_energy_multiplier;
#else
	EMISSION = (emission.rgb + glow) * emission_energy_multiplier;
#endif
#endif
#if NORMAL_ENABLED
	NORMAL_MAP = texture(normal_texture, UV).rgb;
	NORMAL_MAP_DEPTH = normal_scale;
#endif
#if RIM_ENABLED
	vec2 rims = vec2(rim, rim_tint) * texture(rim_texture, UV).xy;
	RIM = rims.x;
	RIM_TINT = rims.y;
#endif
#if CLEARCOAT_ENABLED
	vec2 coat = vec2(clearcoat, clearcoat_roughness) * texture(clearcoat_texture, UV).xy;
	CLEARCOAT = coat.x;
	CLEARCOAT_ROUGHNESS = coat.y;
#endif
#if SUBSURF_SCATTER_ENABLED
	SSS_STRENGTH = subsurf_scatter_strength * texture(subsurf_scatter_texture, UV).r;
#endif
#if BACKLIGHT_ENABLED
	BACKLIGHT = backlight.rgb + texture(backlight_texture, UV).rgb;
#endif
}
