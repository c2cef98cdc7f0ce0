//! Having Godot resolve a scene: import its models, load its resources, and write all that is animated
//! as one text file.
//!
//! Importing writes into a project, so Godot runs on a [`ProjectCopy`].

mod project_copy;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use self::project_copy::{OWN, ProjectCopy};
use super::project::locate;
use super::text::External;
use super::uids::Uids;
use crate::Diagnostic;

/// The GDScript class that writes a scene out. The Godot add-on runs it too.
pub const RESOLVER: &str = include_str!("resolver.gd");
/// The scripts that are put in the copy's own folder.
const SCRIPTS: [(&str, &str); 3] = [
    ("resolver.gd", RESOLVER),
    ("stand_ins.gd", include_str!("stand_ins.gd")),
    ("main.gd", include_str!("main.gd")),
];
/// The files that `main.gd` writes there.
const LISTED: &str = "dependencies.json";
const RESOLVED: &str = "resolved.txt";
/// How many of Godot's errors a message quotes.
const MAX_QUOTED: usize = 3;

/// A file that the scene needs, as `main.gd` lists it.
#[derive(Deserialize)]
struct Dependency {
    uid: String,
    path: String,
    /// Whether it is a texture, a sound, a script or the like, of which only the path matters.
    has_stand_in: bool,
}

/// The text of the scene or the resource at `path`. `files` gets those that went into it, and `warnings`
/// names those that were not found.
pub(super) fn resolve(
    godot: &Path,
    path: &Path,
    files: &mut Vec<PathBuf>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<u8>, Diagnostic> {
    let copy = ProjectCopy::of(path, &SCRIPTS)?;
    let (mut uids, mut job) = (Uids::default(), "list");
    loop {
        // An earlier pass's results must not pass for this one's.
        _ = [LISTED, RESOLVED].map(|name| fs::remove_file(copy.own_file(name)));
        let script = ["--script", &copy.script("main.gd"), "--quit-after", "10"];
        let errors = run(godot, &copy, &[&script[..], &["--", job, &copy.scene]].concat())?;
        let failed = |what| Diagnostic::new("", format!("Godot could not {what}{errors}"));
        let listed = fs::read(copy.own_file(LISTED)).ok();
        let listed: Vec<Dependency> = listed
            .and_then(|list| serde_json::from_slice(&list).ok())
            .ok_or_else(|| failed("run the bake's script, which needs the Godot 4 editor"))?;

        // Only an import tells Godot where uids are.
        let mut needs_import = job == "list" && listed.iter().any(|it| !it.uid.is_empty());
        let mut absent = Vec::new();
        for Dependency { uid, path: named, .. } in listed.into_iter().filter(|it| !it.has_stand_in)
        {
            let file = uids.follow(&uid, External { path: named, from: path.into() });
            let source = locate(&file);
            needs_import |= copy.add_asset(&source, &file.path)?;
            files.extend(made_from(&source));
            absent.extend((!copy.has(&file.path)).then_some(file.path));
        }
        if needs_import {
            run(godot, &copy, &["--import"])?;
        } else if job == "resolve" {
            let left_out = |path| format!("{path} was not found, so what is in it is left out");
            warnings.extend(absent.iter().map(|path| Diagnostic::new("", left_out(path))));
            return fs::read(copy.own_file(RESOLVED)).map_err(|_| failed("load it"));
        }
        job = "resolve";
    }
}

/// A file, and those that go into its import: its settings, what they name, and a glTF file's buffer.
fn made_from(file: &Path) -> Vec<PathBuf> {
    let settings = file.with_added_extension("import");
    let text = fs::read_to_string(&settings).unwrap_or_default();
    let named = text.split('"').filter(|it| it.starts_with("res://") && !it.starts_with("res://."));
    let named = named.map(|path| locate(&External { path: path.into(), from: file.into() }));
    named.chain([file.to_owned(), file.with_extension("bin"), settings.clone()]).collect()
}

/// Runs Godot on the copy, and returns its first errors. Its exit status says nothing of the work.
fn run(godot: &Path, copy: &ProjectCopy, arguments: &[&str]) -> Result<String, Diagnostic> {
    let mut command = Command::new(godot);
    command.args(["--headless", "--path"]).arg(copy.root());
    command.arg("--log-file").arg(copy.own_file("log.txt"));
    let output = command.args(arguments).stdin(Stdio::null()).output();
    let output = output
        .map_err(|cause| Diagnostic::new("", format!("cannot run {}: {cause}", godot.display())))?;
    let printed = String::from_utf8_lossy(&output.stderr);
    // GDScript carries on after an error, so the scene would be written with a part missing.
    let lines = Vec::from_iter(printed.lines());
    let is_ours = |[error, place]: &&[&str; 2]| {
        error.starts_with("SCRIPT ERROR") && place.contains(&format!("res://{OWN}/"))
    };
    if let Some([error, _]) = lines.array_windows().find(is_ours) {
        return Err(Diagnostic::new("", format!("Godot could not run the bake's script: {error}")));
    }
    let errors = printed.lines().filter_map(|line| Some(line.split_once("ERROR: ")?.1));
    Ok(errors.take(MAX_QUOTED).map(|error| format!(": {}", error.trim_end_matches('.'))).collect())
}
