/// How alike two names are when one is probably a slip for the other.
const SLIP: f64 = 0.8;

/// Says that `name` is not among `known`, and which of those is closest.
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

/// The one of `known` that `name` is probably a slip for, if any is close enough.
pub fn close_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest(name, known).filter(|closest| likeness(name, closest) >= SLIP)
}

fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    known.into_iter().max_by(|a, b| likeness(name, a).total_cmp(&likeness(name, b)))
}

fn likeness(name: &str, other: &str) -> f64 {
    strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase())
}
