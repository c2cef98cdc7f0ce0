//! Suggestions for misspelt names.

/// The least Jaro-Winkler similarity at which one name is probably a typo of another.
const SLIP: f64 = 0.8;

/// An error message that says that `name` is not among `known`, and suggests the closest.
pub fn unknown_name<'a>(
    kind: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    match closest(name, known) {
        Some(closest) => format!("there is no {kind} named {name:?}; the closest is {closest:?}"),
        None => format!("there is no {kind} named {name:?}, nor any other"),
    }
}

/// The known name that `name` is probably a typo of, if any is similar enough.
pub fn close_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest(name, known).filter(|closest| likeness(name, closest) >= SLIP)
}

/// The known name that `name` is almost certainly a typo of: a stricter test than [`close_name`].
/// The two may differ in case and punctuation, and by one letter or, from eight letters up, by two.
pub fn slip_for<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let name = plain(name);
    let slips = known.into_iter().filter_map(|other| {
        let spelling = plain(other);
        let allowed = match spelling.chars().count().max(name.chars().count()) {
            0..3 => 0,
            3..8 => 1,
            _ => 2,
        };
        let edits = strsim::osa_distance(&name, &spelling);
        (edits <= allowed).then_some((edits, other))
    });
    slips.min_by_key(|&(edits, _)| edits).map(|(_, other)| other)
}

fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    known.into_iter().max_by(|a, b| likeness(name, a).total_cmp(&likeness(name, b)))
}

fn likeness(name: &str, other: &str) -> f64 {
    strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase())
}
