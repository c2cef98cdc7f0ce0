//! A character's materials, with skinning put at the start of their vertex shaders.

use std::collections::HashMap;

use godot::classes::{
    BaseMaterial3D, ImageTexture, Material, RegEx, Shader, ShaderMaterial, StandardMaterial3D,
};
use godot::prelude::*;

use super::mesh::Surfaces;
use super::poses::Layout;
use super::standard;

const SKINNING: &str = include_str!("skinning.gdshaderinc");
/// The most passes of one surface. A material may be its own next pass.
const MAX_PASSES: usize = 8;

pub struct Materials {
    /// The passes of each surface.
    passes: Vec<Vec<Gd<ShaderMaterial>>>,
    layout: Layout,
}

impl Materials {
    pub fn new(surfaces: &Surfaces, poses: &Gd<ImageTexture>, warnings: &mut Vec<String>) -> Self {
        let (mut shaders, mut passes) = (HashMap::new(), Vec::new());
        for surface in &surfaces.all {
            let [own, overlay] = surface.materials.clone();
            let own = own.unwrap_or_else(|| StandardMaterial3D::new_gd().upcast());
            let chains =
                [Some(own), overlay].map(|it| std::iter::successors(it, |it| it.get_next_pass()));
            let mut own = Vec::<Gd<ShaderMaterial>>::new();
            for source in chains.into_iter().flatten().take(MAX_PASSES) {
                let mut pass = skinned(&source, &mut shaders, warnings);
                pass.set_shader_parameter("throng_poses", &poses.to_variant());
                pass.set_shader_parameter("throng_placement", &surface.placement.to_variant());
                own.last_mut().into_iter().for_each(|last| last.set_next_pass(&pass));
                own.push(pass);
            }
            passes.push(own);
        }
        Self { passes, layout: Layout::ZERO }
    }

    pub fn of_surface(&self, index: usize) -> &Gd<ShaderMaterial> {
        &self.passes[index][0]
    }

    pub fn set_layout(&mut self, layout: Layout) {
        if std::mem::replace(&mut self.layout, layout) != layout {
            for pass in self.passes.iter_mut().flatten() {
                pass.set_shader_parameter("throng_layout", &layout.to_variant());
            }
        }
    }
}

/// A copy of a material that skins. `shaders` has those that have been made, by their code.
fn skinned(
    source: &Gd<Material>,
    shaders: &mut HashMap<String, Gd<Shader>>,
    warnings: &mut Vec<String>,
) -> Gd<ShaderMaterial> {
    let custom = source.clone().try_cast::<ShaderMaterial>().ok();
    let custom = custom.and_then(|material| Some((material.get_shader()?, material)));
    let standard = source.clone().try_cast::<BaseMaterial3D>();
    let standard = standard.unwrap_or_else(|_| StandardMaterial3D::new_gd().upcast());
    let code = match &custom {
        Some((shader, _)) => with_whole_includes(shader),
        None => standard::code(&standard, warnings),
    };
    let shader = shaders.entry(code).or_insert_with_key(|code| {
        let mut shader = Shader::new_gd();
        shader.set_code(&with_skinning(code));
        shader
    });

    let mut copy = ShaderMaterial::new_gd();
    copy.set_shader(&*shader);
    copy.set_render_priority(source.get_render_priority());
    for uniform in shader.get_shader_uniform_list().iter_shared() {
        let name = uniform
            .try_to::<VarDictionary>()
            .ok()
            .and_then(|it| it.get("name"))
            .unwrap_or_default()
            .to_string();
        let value = match &custom {
            Some((shader, material)) => Some(material.get_shader_parameter(&name))
                .filter(|value| !value.is_nil())
                .unwrap_or_else(|| shader.get_default_texture_parameter(&name).to_variant()),
            None => standard::uniform(&standard, &name),
        };
        copy.set_shader_parameter(&name, &value);
    }
    copy
}

fn pattern(text: &str) -> Gd<RegEx> {
    RegEx::create_from_string(text).expect("the pattern is valid")
}

/// A shader's code, with the paths that it includes made whole, since the copy has no file.
fn with_whole_includes(shader: &Gd<Shader>) -> String {
    let file = shader.get_path().get_slice("::", 0).unwrap_or_default();
    let whole = format!("#include \"{}/", file.get_base_dir().trim_suffix("/"));
    let relative = pattern(r#"#include\s+"(?!\w+://)"#);
    relative.sub_ex(&shader.get_code(), &whole).all(true).done().to_string()
}

/// Puts the skinning before `vertex()`, and a call of it at that function's start.
fn with_skinning(code: &str) -> String {
    let code = pattern(r"(?s)//[^\n]*|/\*.*?\*/").sub_ex(code, " ").all(true).done();
    let call =
        if code.contains("world_vertex_coords") { "THRONG_SKIN_IN_WORLD" } else { "THRONG_SKIN" };
    let start = format!("\n{SKINNING}\nvoid vertex() {{\n{call}\n");
    let function = pattern(r"\bvoid\s+vertex\s*\(\s*\)\s*\{");
    match function.search(&code) {
        Some(_) => function.sub_ex(&code, &start).all(true).done().to_string(),
        None => format!("{code}{start}}}\n"),
    }
}
