//! What an import cannot do without, and has not found.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Import;
use super::libraries::Library;
use super::project::{ASK_GODOT, locate};
use super::text::{External, Object, Value};
use crate::{Diagnostic, Error};

/// How many names of one kind a message lists.
const MAX_LISTED: usize = 12;
/// How many files it gives advice on.
const MAX_FILES: usize = 3;

#[derive(Default)]
pub(super) struct Missing {
    /// The names of each kind of thing.
    things: BTreeMap<&'static str, BTreeSet<String>>,
    /// The files that may hold the missing things, by their paths.
    files: BTreeMap<String, Rc<External>>,
    /// Where the first missing thing was asked for.
    first: Option<Diagnostic>,
}

impl Missing {
    pub fn add<'a>(
        &mut self,
        kind: &'static str,
        name: &str,
        asked_at: Value<'_>,
        files: impl IntoIterator<Item = &'a Rc<External>>,
    ) {
        self.things.entry(kind).or_default().insert(name.into());
        self.files.extend(files.into_iter().map(|file| (file.path.clone(), file.clone())));
        self.first.get_or_insert_with(|| asked_at.fault(""));
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_none()
    }

    fn check(&self, was_read: impl Fn(&External) -> bool) -> Result<(), Diagnostic> {
        let Some(first) = self.first.clone() else { return Ok(()) };
        let things = self.things.iter().map(|(kind, names)| format!("the {kind} {}", list(names)));
        let things = Vec::from_iter(things).join(", and ");
        let unread = self.files.values().filter(|file| !was_read(file));
        let remedy = match (remedies(unread), self.files.keys().next()) {
            (Some(files), _) => format!("it needs {files}"),
            (None, Some(model)) => {
                format!("Godot may have renamed or added them on importing {model}: {ASK_GODOT}")
            }
            (None, None) => "bake it with the files that have them".into(),
        };
        Err(Diagnostic { cause: format!("nothing that was read has {things}: {remedy}"), ..first })
    }
}

/// Some files, each with advice on how to have it read. `None` if there are none.
fn remedies<'a>(files: impl Iterator<Item = &'a Rc<External>>) -> Option<String> {
    let mut files = Vec::from_iter(BTreeSet::from_iter(files.map(|file| file.with_remedy())));
    if files.len() > MAX_FILES + 1 {
        let more = files.split_off(MAX_FILES).len();
        files.push(format!("{more} more files"));
    }
    (!files.is_empty()).then(|| files.join(" and "))
}

pub(super) fn list(names: &BTreeSet<String>) -> String {
    let listed = Vec::from_iter(names.iter().take(MAX_LISTED).map(|name| format!("{name:?}")));
    match names.len() - listed.len() {
        0 => listed.join(", "),
        more => format!("{} and {more} more", listed.join(", ")),
    }
}

impl Import<'_> {
    /// The resource that a property holds. If its file cannot be read, the import will fail.
    pub(super) fn needed_resource(
        &mut self,
        value: Value<'_>,
    ) -> Result<Option<Rc<Object>>, Diagnostic> {
        let resource = self.project.resource(value)?;
        Ok(resource.map_err(|file| self.missing.add("resources", &file.path, value, [&file])).ok())
    }

    /// Fails if something is missing, if a library is there but could not be read, or if there is
    /// nothing to bake.
    pub(super) fn finish(self, libraries: &[Library]) -> Result<(), Error> {
        let was_read = |file: &External| self.models.has(file);
        self.missing.check(was_read)?;
        let unread = libraries.iter().flat_map(|library| &library.unread);
        let unread = Vec::from_iter(unread.filter(|(file, ..)| !was_read(file)));
        if self.model.clips.is_empty() && self.model.joints.is_empty() {
            let instanced = self.scene.nodes.iter().filter_map(|node| node.opaque.as_ref());
            let cause = match remedies(unread.iter().map(|(file, ..)| file).chain(instanced)) {
                Some(files) => format!("it has no animations of its own: it needs {files}"),
                None => "it has no animations and no skeleton".into(),
            };
            return Err(Diagnostic::new("", cause).into());
        }
        for (file, _, named_at) in unread {
            let fault = |cause| Diagnostic { cause, ..named_at.clone() };
            if locate(file).is_file() {
                return Err(fault(format!("it needs {}", file.with_remedy())).into());
            }
            let cause = format!("what is in {} is left out", file.with_remedy());
            self.imported.warnings.push(fault(cause));
        }
        Ok(())
    }
}
