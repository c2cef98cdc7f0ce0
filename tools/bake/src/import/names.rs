//! Giving everything a name of its own.

use std::collections::{HashMap, HashSet};

use crate::Diagnostic;
use crate::model::Model;

/// The authored name, or `#index` for lack of one.
pub(super) fn or_index(name: Option<&str>, index: usize) -> String {
    name.filter(|name| !name.is_empty()).map_or_else(|| format!("#{index}"), str::to_owned)
}

/// A warning for the first name that lost characters in decoding, as one saved in a code page does.
pub(super) fn garbled(model: &Model) -> Option<Diagnostic> {
    let morphs = model.morph_sets.iter().flat_map(|set| set.target_names.iter().chain([&set.name]));
    let others = model.clips.iter().map(|clip| &clip.name).chain(morphs).map(String::as_str);
    let mut names = model.joint_names().chain(others);
    let name = names.find(|name| name.contains(char::REPLACEMENT_CHARACTER))?;
    let cause = format!("names such as {name:?} have lost characters: save the file as UTF-8");
    Some(Diagnostic::new("", cause))
}

/// Leaves each name to its first holder and numbers the others, with a warning at their `place`.
pub(super) fn make_unique<'a>(
    kind: &str,
    names: impl IntoIterator<Item = &'a mut String>,
    place: impl Fn(usize) -> String,
    warnings: &mut Vec<Diagnostic>,
) {
    let repeats = number_repeats(kind, names).into_iter();
    warnings.extend(repeats.map(|(index, cause)| Diagnostic::new(place(index), cause)));
}

/// Leaves each name to its first holder and numbers the others. Returns the index of each that it
/// numbered, with a warning's text.
pub(super) fn number_repeats<'a>(
    kind: &str,
    names: impl IntoIterator<Item = &'a mut String>,
) -> Vec<(usize, String)> {
    let mut repeats = Vec::new();
    let names: Vec<&mut String> = names.into_iter().collect();
    // Reserved up front, so that a made-up name never displaces an authored one further on.
    let mut taken: HashSet<String> = names.iter().map(|name| name.to_string()).collect();
    let mut last_number: HashMap<String, usize> = HashMap::new();
    for (index, name) in names.into_iter().enumerate() {
        let Some(number) = last_number.get_mut(name) else {
            last_number.insert(name.clone(), 1);
            continue;
        };
        let numbered = loop {
            *number += 1;
            let candidate = format!("{name}_{number}");
            if taken.insert(candidate.clone()) {
                break candidate;
            }
        };
        let cause = format!("an earlier {kind} is named {name:?}, so this one is {numbered:?}");
        repeats.push((index, cause));
        *name = numbered;
    }
    repeats
}
