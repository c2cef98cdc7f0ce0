//! What a channel animates, whether it names a node and a path or uses `KHR_animation_pointer`.

use serde::Deserialize;

use super::schema::Whole;

#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(from = "Written")]
pub(super) enum Target {
    Transform(Whole, Part),
    /// All of a node's morph weights.
    Weights(Whole),
    /// A node, and one of its morph weights.
    Weight(Whole, usize),
    /// Anything else that a JSON pointer names, such as a material's colour.
    Property(String),
    /// A target that cannot be represented, for this reason.
    Unusable(String),
    /// A channel with no node, which glTF says to ignore.
    Nothing,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Translation,
    Rotation,
    Scale,
}

#[derive(Deserialize)]
struct Written {
    node: Option<Whole>,
    path: String,
    #[serde(default)]
    extensions: Extensions,
}

#[derive(Default, Deserialize)]
struct Extensions {
    #[serde(rename = "KHR_animation_pointer")]
    pointer: Option<Pointer>,
}

#[derive(Deserialize)]
struct Pointer {
    pointer: String,
}

impl From<Written> for Target {
    fn from(Written { node, path, extensions }: Written) -> Self {
        match (&*path, extensions.pointer, node) {
            ("pointer", Some(Pointer { pointer }), _) => Self::from_pointer(pointer),
            ("pointer", None, _) => Self::Unusable("it has no pointer".to_owned()),
            (_, _, None) => Self::Nothing,
            (_, _, Some(node)) => Self::on_node(node, &path)
                .unwrap_or_else(|| Self::Unusable(format!("its path {path:?} is unknown"))),
        }
    }
}

impl Target {
    fn on_node(node: Whole, path: &str) -> Option<Self> {
        Some(match path {
            "translation" => Self::Transform(node, Part::Translation),
            "rotation" => Self::Transform(node, Part::Rotation),
            "scale" => Self::Transform(node, Part::Scale),
            "weights" => Self::Weights(node),
            _ => Self::Weight(node, path.strip_prefix("weights/")?.parse().ok()?),
        })
    }

    fn from_pointer(pointer: String) -> Self {
        let on_node = || {
            let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
            Self::on_node(Whole(node.parse().ok()?), path)
        };
        // In a track's path, a colon would start a component.
        let usable = pointer.starts_with('/') && !pointer.contains(':');
        on_node().unwrap_or_else(|| match usable {
            true => Self::Property(pointer),
            false => Self::Unusable(format!("{pointer:?} must start with `/` and have no `:`")),
        })
    }
}
