//! Baked archives, kept beside Godot's own imported files and exported with the game.
//!
//! An archive is named after its scene's path and all that went into it, so none is ever out of date.

use godot::classes::file_access::ModeFlags;
use godot::classes::{DirAccess, FileAccess, Os, ProjectSettings};
use godot::prelude::*;
use throng::Archive;

fn folder() -> GString {
    let setting = "application/config/use_hidden_project_data_directory";
    let is_hidden = ProjectSettings::singleton().get_setting(setting).booleanize();
    if is_hidden { "res://.godot/throng" } else { "res://godot/throng" }.into()
}

/// Where the archive of the scene at a `path` is, given its resolved `text`.
pub fn file_for(path: &GString, text: &GString) -> GString {
    let (folder, scene, content) = (folder(), path.md5_text(), text.md5_text());
    GString::from(&format!("{folder}/{scene}-{}-{content}.throng", env!("BAKE_STAMP")))
}

/// The files that there are of the scene at a `path`.
pub fn files_of(path: &GString) -> Vec<GString> {
    let (folder, scene) = (folder(), path.md5_text());
    if !DirAccess::dir_exists_absolute(&folder) {
        return Vec::new();
    }
    let names = DirAccess::get_files_at(&folder).to_vec().into_iter();
    names.filter(|name| name.begins_with(&scene)).map(|name| folder.path_join(&name)).collect()
}

/// `None` if the file is absent or damaged.
pub fn read(file: &GString) -> Option<Archive> {
    let bytes = FileAccess::file_exists(file).then(|| FileAccess::get_file_as_bytes(file))?;
    let archive = Archive::from_bytes(bytes.as_slice()).ok().filter(|it| it.verify().is_ok())?;
    godot::global::print_verbose(vslice![format!("Throng: read {file}")]);
    Some(archive)
}

/// What the bake of an archive warned of. An exported game has no warnings.
pub fn warnings_of(file: &GString) -> Vec<String> {
    let file = warnings_file(file);
    let text = FileAccess::file_exists(&file).then(|| FileAccess::get_file_as_string(&file));
    text.unwrap_or_default().to_string().lines().map(String::from).collect()
}

fn warnings_file(archive: &GString) -> GString {
    GString::from(&format!("{archive}.txt"))
}

/// Replaces the archives of the scene at a `path`. An exported game cannot, and bakes again next time.
pub fn write(path: &GString, file: &GString, bytes: &[u8], warnings: &[String]) {
    if Os::singleton().has_feature("editor") {
        files_of(path).iter().for_each(|old| _ = DirAccess::remove_absolute(old));
        DirAccess::make_dir_recursive_absolute(&folder());
        let warnings = warnings.join("\n");
        for (file, bytes) in [(&warnings_file(file), warnings.as_bytes()), (file, bytes)] {
            if let Some(mut file) = FileAccess::open(file, ModeFlags::WRITE) {
                file.store_buffer(&PackedByteArray::from(bytes));
            }
        }
    }
}
