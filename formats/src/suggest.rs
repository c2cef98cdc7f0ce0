/// Says that `name` is not among `known`, and which of those is closest.
pub fn unknown_name<'a>(
    kind: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    match known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(closest) => format!("there is no {kind} named {name:?}; the closest is {closest:?}"),
        None => format!("there is no {kind} named {name:?}, nor any other"),
    }
}
