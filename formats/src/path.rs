//! The paths by which tracks name what they drive: `node/child:property:component`.

use std::fmt;

/// The names of each component.
const COMPONENTS: [[&str; 2]; 4] = [["x", "r"], ["y", "g"], ["z", "b"], ["w", "a"]];

/// The node that stands for the instance itself.
pub const ROOT: &str = ".";

/// A path to a property, or to one component of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PropertyPath<'a> {
    /// The node's path, normalised by [`node`].
    pub node: String,
    /// The property's name, which may contain colons, as in `material:albedo`.
    pub property: &'a str,
    /// The component, from 0 for `x` or `r` to 3 for `w` or `a`.
    pub component: Option<u8>,
}

impl<'a> PropertyPath<'a> {
    /// Splits a path into its parts. Returns `None` unless the path has a colon with a property
    /// after it.
    pub fn parse(path: &'a str) -> Option<Self> {
        let (node_part, rest) = path.split_once(':')?;
        let split = rest.rsplit_once(':').and_then(|(property, last)| {
            Some((property, COMPONENTS.iter().position(|names| names.contains(&last))? as u8))
        });
        let (property, component) = split.map_or((rest, None), |(name, index)| (name, Some(index)));
        (!property.is_empty()).then(|| Self { node: node(node_part), property, component })
    }
}

/// Writes the path in its normal form.
impl fmt::Display for PropertyPath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.node, self.property)?;
        let names = self.component.and_then(|component| COMPONENTS.get(usize::from(component)));
        names.map_or(Ok(()), |[name, _]| write!(f, ":{name}"))
    }
}

/// Normalises a node's path: `./Arm/../Sword/` is `Sword`, and the empty path is [`ROOT`]. A path
/// that climbs above the root starts with `..`, and one from the scene's top with `/`.
pub fn node(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !["", ROOT].contains(part)) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    match (path.starts_with('/'), parts.join("/")) {
        (true, joined) => format!("/{joined}"),
        (false, joined) if joined.is_empty() => ROOT.into(),
        (false, joined) => joined,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_has_one_spelling() {
        for (written, plain) in
            [("", "."), ("./Arm/../Sword/", "Sword"), ("A/../..", ".."), ("/root", "/root")]
        {
            assert_eq!(node(written), plain);
        }
    }

    #[test]
    fn only_a_third_part_can_be_a_component() {
        let parts = |path| PropertyPath::parse(path).map(|path| (path.property, path.component));
        assert_eq!(parts("Sword:position:y"), Some(("position", Some(1))));
        assert_eq!(parts("Sword:x"), Some(("x", None)));
        assert_eq!(parts(".:material:albedo"), Some(("material:albedo", None)));
        assert_eq!(parts("Sword"), None);
    }
}
