//! The names and the hierarchy of a document's nodes.

use std::collections::HashMap;

use super::schema::Document;
use crate::Diagnostic;
use crate::import::{names, tree};

/// A unique name for each node. Those that share one go by their indices.
pub(super) fn names(document: &Document, warnings: &mut Vec<Diagnostic>) -> Vec<String> {
    let authored = || document.nodes.iter().map(|node| node.name.as_deref());
    let mut holders: HashMap<&str, usize> = HashMap::new();
    for name in authored().flatten() {
        *holders.entry(name).or_default() += 1;
    }
    let mut names: Vec<String> = authored()
        .enumerate()
        .map(|(index, name)| names::or_index(name.filter(|name| holders[name] == 1), index))
        .collect();
    names::make_unique("node", &mut names, |index| format!("nodes[{index}]"), warnings);
    names
}

/// By node, each name that [`names`] gave to none of its holders, where one of the `candidates`
/// has a higher `rank` than any other candidate that holds it.
pub(super) fn shared_names<'a>(
    document: &'a Document,
    names: &[String],
    candidates: impl Iterator<Item = usize>,
    rank: impl Fn(usize) -> u8,
) -> HashMap<usize, &'a str> {
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
    for node in candidates {
        // A name such as `#3` may be another node's by now.
        let is_lost =
            |name: &&str| !name.is_empty() && !name.starts_with('#') && *name != names[node];
        if let Some(name) = document.nodes[node].name.as_deref().filter(is_lost) {
            holders.entry(name).or_default().push(node);
        }
    }
    let sole_best = |(name, mut nodes): (&'a str, Vec<usize>)| {
        let best = nodes.iter().map(|&node| rank(node)).max()?;
        nodes.retain(|&node| rank(node) == best);
        (nodes.len() == 1).then_some((nodes[0], name))
    };
    holders.into_iter().filter_map(sole_best).collect()
}

/// The parent of each node. Fails unless the nodes form trees.
pub(super) fn parents(document: &Document) -> Result<Vec<Option<usize>>, Diagnostic> {
    let mut parents = vec![None; document.nodes.len()];
    for (parent, node) in document.nodes.iter().enumerate() {
        for (slot, child) in node.children.iter().enumerate() {
            let place = format_args!("nodes[{parent}].children[{slot}]");
            child.look_up(&document.nodes, "node", place)?;
            if let Some(other) = parents[child.0].replace(parent)
                && other != parent
            {
                let cause = format!("node {} is already a child of node {other}", child.0);
                return Err(Diagnostic::new(place, cause));
            }
        }
    }
    match tree::find_cycle(&parents) {
        Some(node) => Err(Diagnostic::new(format_args!("nodes[{node}]"), "is its own ancestor")),
        None => Ok(parents),
    }
}
