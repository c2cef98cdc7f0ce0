//! A StandardMaterial3D or an ORMMaterial3D as shader code, since Godot does not give out its own.

use godot::classes::BaseMaterial3D;
use godot::prelude::*;

/// Its uniforms are named after the material's properties.
const TEMPLATE: &str = include_str!("standard.gdshaderinc");

/// Properties, each with a render mode for each of its values. An empty one is the default.
const RENDER_MODES: [(&str, &[&str]); 14] = [
    ("blend_mode", &["", "blend_add", "blend_sub", "blend_mul", "blend_premul_alpha"]),
    ("cull_mode", &["", "cull_front", "cull_disabled"]),
    ("depth_draw_mode", &["", "depth_draw_always", "depth_draw_never"]),
    (
        "diffuse_mode",
        &["diffuse_burley", "diffuse_lambert", "diffuse_lambert_wrap", "diffuse_toon"],
    ),
    ("specular_mode", &["specular_schlick_ggx", "specular_toon", "specular_disabled"]),
    ("shading_mode", &["unshaded", "", "vertex_lighting"]),
    ("transparency", &["", "", "", "", "depth_prepass_alpha"]),
    ("no_depth_test", &["", "depth_test_disabled"]),
    ("depth_test", &["", "depth_test_inverted"]),
    ("disable_ambient_light", &["", "ambient_light_disabled"]),
    ("disable_fog", &["", "fog_disabled"]),
    ("disable_receive_shadows", &["", "shadows_disabled"]),
    ("disable_specular_occlusion", &["", "specular_occlusion_disabled"]),
    ("shadow_to_opacity", &["", "shadow_to_opacity"]),
];
/// The properties that the template tests, each of which becomes a macro in capitals.
const SWITCHES: [&str; 15] = [
    "ao_enabled",
    "ao_on_uv2",
    "backlight_enabled",
    "clearcoat_enabled",
    "emission_enabled",
    "emission_on_uv2",
    "emission_operator",
    "grow",
    "normal_enabled",
    "rim_enabled",
    "shadow_to_opacity",
    "subsurf_scatter_enabled",
    "transparency",
    "vertex_color_is_srgb",
    "vertex_color_use_as_albedo",
];
/// The features that the template lacks.
const LACKING: [&str; 14] = [
    "albedo_texture_force_srgb",
    "albedo_texture_msdf",
    "alpha_antialiasing_mode",
    "anisotropy_enabled",
    "billboard_mode",
    "detail_enabled",
    "distance_fade_mode",
    "fixed_size",
    "heightmap_enabled",
    "proximity_fade_enabled",
    "refraction_enabled",
    "stencil_mode",
    "subsurf_scatter_transmittance_enabled",
    "uv1_triplanar",
];
const FILTERS: [&str; 6] = [
    "nearest",
    "linear",
    "nearest_mipmap",
    "linear_mipmap",
    "nearest_mipmap_anisotropic",
    "linear_mipmap_anisotropic",
];
/// What each choice of a texture's channel takes of a texel: red, green, blue, alpha or grey.
const CHANNELS: [[f32; 4]; 5] = [
    [1.0, 0.0, 0.0, 0.0],
    [0.0, 1.0, 0.0, 0.0],
    [0.0, 0.0, 1.0, 0.0],
    [0.0, 0.0, 0.0, 1.0],
    [1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0, 0.0],
];

/// A flag or a choice, as a number.
fn setting(material: &Gd<BaseMaterial3D>, name: &str) -> usize {
    material.get(name).try_to_relaxed::<i64>().unwrap_or_default() as usize
}

pub fn code(material: &Gd<BaseMaterial3D>, warnings: &mut Vec<String>) -> String {
    let setting = |name| setting(material, name);
    for name in LACKING.into_iter().filter(|&name| setting(name) != 0) {
        let warning = format!(
            "a material's `{name}` is left out: convert it to a ShaderMaterial to keep that"
        );
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    let modes = RENDER_MODES.iter().filter_map(|(name, modes)| modes.get(setting(name)).copied());
    let modes = Vec::from_iter(modes.filter(|mode| !mode.is_empty())).join(", ");
    let switches =
        SWITCHES.map(|name| format!("#define {} {}\n", name.to_uppercase(), setting(name)));
    let filter = FILTERS.get(setting("texture_filter")).unwrap_or(&FILTERS[3]);
    let repeat = if setting("texture_repeat") != 0 { "enable" } else { "disable" };
    format!(
        "shader_type spatial;\nrender_mode {modes};\n{}#define IS_ORM {}\n\
         #define SAMPLING filter_{filter}, repeat_{repeat}\n{TEMPLATE}",
        switches.concat(),
        u8::from(material.is_class("ORMMaterial3D")),
    )
}

/// The value of one of the template's uniforms.
pub fn uniform(material: &Gd<BaseMaterial3D>, name: &str) -> Variant {
    match CHANNELS.get(setting(material, name)).filter(|_| name.ends_with("_channel")) {
        Some(&channel) => Vector4::from_array(channel).to_variant(),
        None => material.get(name),
    }
}
