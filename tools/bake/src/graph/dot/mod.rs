//! Draws a graph as it is written, mistakes and all. Poses flow from left to right.

mod canvas;
pub(super) mod captions;
pub(super) mod style;

use std::collections::HashMap;

use throng_formats::limits::MAX_DEPTH;
use throng_formats::source::graph::{Body, ClipSet, Graph, Node, Tree};

use self::canvas::Canvas;
pub(super) use self::canvas::Shape;
use super::nodes::{self, Input, ordered};

/// Where drawing stops: deeper than nodes, trees and groups can nest in a valid graph.
const MAX_NESTING: usize = 3 * MAX_DEPTH;

pub(super) fn draw(graph: &Graph) -> String {
    let mut drawing = Drawing { canvas: Canvas::new(&graph.id), trees: Vec::new(), depth: 0 };
    for (name, ClipSet(pairs)) in &graph.clip_sets {
        let pairs = pairs.iter().map(|(old, new)| format!("{new} for {old}"));
        let caption = Vec::from_iter([format!("clip set {name}")].into_iter().chain(pairs));
        drawing.canvas.shape(&caption, style::CLIP);
    }
    let root = match &graph.body {
        Body::Root { root } => drawing.node(root, ""),
        Body::Ordered(machine) => {
            ordered::draw(&mut drawing, machine);
            return drawing.canvas.finish();
        }
    };
    let output = drawing.canvas.shape(&["Output"], style::TERMINAL);
    drawing.canvas.arrow(root, output, &[""], style::POSE);
    drawing.canvas.finish()
}

/// An arrow from a node of a tree, which may not have been drawn yet.
struct Wire<'a> {
    from: &'a str,
    to: Shape,
    label: String,
}

/// A tree that is being drawn, and the arrows that wait for all its nodes to be there.
struct Scope<'a> {
    tree: &'a Tree,
    wires: Vec<Wire<'a>>,
}

/// A drawing under way, which each kind of node adds itself to.
pub(super) struct Drawing<'a> {
    pub(super) canvas: Canvas,
    /// The trees around the current node, the innermost last.
    trees: Vec<Scope<'a>>,
    depth: usize,
}

impl<'a> Drawing<'a> {
    fn node(&mut self, node: &'a Node, name: &str) -> Shape {
        let inline = match node {
            Node::Name(clip) if clip == name => return self.canvas.shape(&[clip], style::CLIP),
            Node::Name(clip) => return self.canvas.shape(&[name, clip], style::CLIP),
            Node::Inline(_) if self.depth == MAX_NESTING => {
                return self.canvas.shape(&["…"], style::UNKNOWN);
            }
            Node::Inline(inline) => inline,
        };
        let name = inline.name.as_deref().filter(|_| name.is_empty()).unwrap_or(name);
        self.depth += 1;
        let kind = nodes::of(&inline.kind);
        let shape = kind.draw(self, &[vec![name.into()], kind.caption()].concat());
        self.depth -= 1;
        shape
    }

    /// Draws a box with an arrow from each input.
    pub(super) fn operator(&mut self, caption: &[String], inputs: Vec<Input<'a>>) -> Shape {
        let shape = self.canvas.shape(caption, style::OPERATOR);
        for Input { label, node } in inputs {
            self.feed(shape, node, label);
        }
        shape
    }

    /// Whether `name` is a node of the innermost tree, rather than a clip.
    pub(super) fn is_tree_node(&self, name: &str) -> bool {
        self.trees.last().is_some_and(|scope| scope.tree.nodes.contains_key(name))
    }

    /// Puts a frame around the shapes that `draw` adds.
    pub(super) fn framed(
        &mut self,
        caption: &[String],
        draw: impl FnOnce(&mut Self) -> Shape,
    ) -> Shape {
        let frame = self.canvas.open_frame(caption, style::MACHINE);
        let inside = draw(self);
        self.canvas.close_frame(frame, inside)
    }

    /// Draws an input, and the arrow that takes its pose to `to`.
    pub(super) fn feed(&mut self, to: Shape, input: &'a Node, label: String) {
        match (input, self.trees.last_mut()) {
            (Node::Name(from), Some(Scope { tree, wires })) if tree.nodes.contains_key(from) => {
                wires.push(Wire { from, to, label });
            }
            _ => {
                let from = self.node(input, "");
                self.canvas.arrow(from, to, &[label], style::POSE);
            }
        }
    }

    /// Draws a tree's named nodes and the arrows between them. Returns its output's shape.
    pub(super) fn tree(&mut self, tree: &'a Tree) -> Shape {
        self.trees.push(Scope { tree, wires: Vec::new() });
        let mut shapes: Named<'_> =
            tree.nodes.iter().map(|(name, node)| (name.as_str(), self.node(node, name))).collect();
        for Wire { from, to, label } in self.trees.pop().into_iter().flat_map(|scope| scope.wires) {
            self.canvas.arrow(shapes[from], to, &[label], style::POSE);
        }
        self.find(&mut shapes, &tree.output)
    }

    /// Draws an arrow between two states of a machine.
    pub(super) fn transition(
        &mut self,
        states: &mut Named<'a>,
        from: &'a str,
        to: &'a str,
        caption: &[String],
        style: &str,
    ) {
        let [from, to] = [from, to].map(|name| self.find(states, name));
        self.canvas.arrow(from, to, caption, style);
    }

    /// The shape with this name, or else a red one that marks the name as unknown.
    fn find(&mut self, shapes: &mut Named<'a>, name: &'a str) -> Shape {
        *shapes.entry(name).or_insert_with(|| self.canvas.shape(&[name], style::UNKNOWN))
    }
}

/// The shapes of a tree's nodes or a machine's states, by name.
pub(super) type Named<'a> = HashMap<&'a str, Shape>;
