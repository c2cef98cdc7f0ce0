//! Putting characters' archives into an exported game, so that it need not bake them.

use godot::classes::{
    EditorExportPlugin, EditorPlugin, IEditorExportPlugin, IEditorPlugin, PackedScene,
};
use godot::prelude::*;

use crate::character::{Character, cache};

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct ThrongEditorPlugin {
    exporter: Option<Gd<ThrongExportPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for ThrongEditorPlugin {
    fn enter_tree(&mut self) {
        let exporter = self.exporter.insert(ThrongExportPlugin::new_gd()).clone();
        self.base_mut().add_export_plugin(&exporter);
    }

    fn exit_tree(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
struct ThrongExportPlugin {
    /// The characters whose archives have been added.
    added: Vec<GString>,
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for ThrongExportPlugin {
    fn get_name(&self) -> GString {
        "Throng".into()
    }

    fn export_begin(&mut self, _: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        self.added.clear();
    }

    /// A scene is a character if a crowd has played it, or if a crowd in an exported scene names it.
    fn export_file(&mut self, path: GString, class: GString, _features: PackedStringArray) {
        if class != "PackedScene" {
            return;
        }
        let Ok(scene) = try_load::<PackedScene>(&path) else { return };
        let was_played = !cache::files_of(&path).is_empty();
        for character in characters_in(&scene).into_iter().chain(was_played.then_some(scene)) {
            self.add(&character);
        }
    }

    fn customize_resource(&mut self, _: Gd<Resource>, _: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}

impl ThrongExportPlugin {
    fn add(&mut self, scene: &Gd<PackedScene>) {
        if self.added.contains(&scene.get_path()) {
            return;
        }
        self.added.push(scene.get_path());
        match Character::of(scene) {
            Ok(Character { cache_file: Some(file), archive, .. }) => {
                self.base_mut().add_file(&file, &archive.bytes().into(), false);
            }
            Ok(_) => {}
            Err(error) => godot_error!("Throng cannot export {}: {error:#}", scene.get_path()),
        }
    }
}

/// The characters of the crowds that a scene itself has.
fn characters_in(scene: &Gd<PackedScene>) -> Vec<Gd<PackedScene>> {
    let Some(state) = scene.get_state() else { return Vec::new() };
    let crowds =
        (0..state.get_node_count()).filter(|&node| state.get_node_type(node) == "ThrongCrowd");
    let character = |node| {
        let mut properties = 0..state.get_node_property_count(node);
        let index = properties.find(|&it| state.get_node_property_name(node, it) == "character")?;
        state.get_node_property_value(node, index).try_to().ok()
    };
    crowds.filter_map(character).collect()
}
