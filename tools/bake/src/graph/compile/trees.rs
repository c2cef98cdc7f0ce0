//! Trees, which name nodes. Nothing of them is left in a compiled graph but paths.

use std::collections::HashMap;

use throng_formats::source::graph::{Clip, Node, Tree};

use super::{Compiler, Site};
use crate::json::Place;
use crate::pattern::unknown_clip;

/// A tree that is being compiled.
pub(super) struct Scope<'a> {
    tree: &'a Tree,
    site: Site,
    /// The nodes on the way from its output to the one in hand.
    open: Vec<&'a str>,
    /// Where each node that has been reached was asked for.
    used: HashMap<&'a str, Place>,
}

impl<'a> Compiler<'a> {
    pub(super) fn tree(&mut self, tree: &'a Tree, site: &Site) -> Option<u16> {
        self.check_nesting(&site.place, "trees", self.trees.len())?;
        let (place, names) = (site.field("output"), tree.nodes.keys().map(String::as_str));
        names.clone().for_each(|name| self.report.name(&site.field("nodes").field(name), name));
        self.report.find(&place, "node", &tree.output, names.clone())?;

        self.trees.push(Scope { tree, site: site.clone(), open: Vec::new(), used: HashMap::new() });
        let output = self.tree_node(&tree.output, &place);
        let used = self.trees.pop()?.used;
        for name in names.filter(|name| !used.contains_key(name)) {
            let cause = "it does not lead to the tree's output, so it is left out";
            self.report.warning(&site.field("nodes").field(name), cause);
        }
        output
    }

    /// A node of the innermost tree, or else a clip.
    pub(super) fn named_node(&mut self, name: &'a str, site: &Site) -> Option<u16> {
        if name.is_empty() {
            self.report.problem(&site.place, "this input is not connected");
            return None;
        }
        let Some(Scope { tree, .. }) = self.trees.last() else {
            return self.named_clip(name, site);
        };
        if tree.nodes.contains_key(name) {
            return self.tree_node(name, &site.place);
        }
        let clips = self.assets.clips.iter().map(|clip| clip.name.as_str());
        if self.assets.model.is_some() && clips.clone().all(|clip| clip != name) {
            let known = clips.chain(tree.nodes.keys().map(String::as_str));
            let cause =
                unknown_clip("node or clip", name, known, self.assets.clips.iter().copied());
            self.report.problem(&site.place, cause);
            return None;
        }
        self.named_clip(name, site)
    }

    fn named_clip(&mut self, name: &str, site: &Site) -> Option<u16> {
        self.clip(&Clip::new(name), &site.place, site)
    }

    /// The innermost tree's node of this name, which is asked for at `place`.
    fn tree_node(&mut self, name: &'a str, place: &Place) -> Option<u16> {
        let scope = self.trees.last_mut()?;
        self.report.ok(place, scope.open(name, place))?;
        let site = scope.site.child(scope.site.field("nodes").field(name), name);
        let node = match &scope.tree.nodes[name] {
            Node::Name(clip) => self.named_clip(clip, &site),
            Node::Inline(inline) => self.node_of_kind(&inline.kind, &site),
        };
        self.trees.last_mut()?.open.pop();
        node
    }
}

impl<'a> Scope<'a> {
    fn open(&mut self, name: &'a str, place: &Place) -> Result<(), String> {
        if let Some(first) = self.open.iter().position(|open| *open == name) {
            let cycle = [&self.open[first..], &[name]].concat().join(" <- ");
            return Err(format!(
                "this makes a cycle, {cycle}; a clip of that name is written \
                 {{\"type\": \"clip\", \"clip\": {name:?}}}"
            ));
        }
        if let Some(first) = self.used.get(name) {
            return Err(format!(
                "{name:?} is already used at {first}, and a node feeds only one other: make a copy"
            ));
        }
        self.open.push(name);
        self.used.insert(name, place.clone());
        Ok(())
    }
}
