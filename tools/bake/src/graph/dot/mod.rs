//! Draws a graph as it is written, mistakes and all. Poses flow from left to right.

mod canvas;
mod captions;

use std::collections::HashMap;

use throng_formats::limits::MAX_DEPTH;

use self::canvas::{Canvas, Shape};
use super::*;

const CLIP: &str = r##"shape=note, fillcolor="#fff8dc""##;
const OPERATOR: &str = r##"fillcolor="#e8e8e8""##;
const STATE: &str = r##"style="rounded,filled", fillcolor="#cfe2ff""##;
const TERMINAL: &str = r##"shape=oval, fillcolor="#333333", fontcolor=white"##;
const UNKNOWN: &str = r##"style="rounded,dashed", color=red, fontcolor=red"##;
const MACHINE: &str =
    r##"style="rounded,filled", fillcolor="#2b6cb010", color="#2b6cb0", fontsize=12"##;
const POSE: &str = r##"color="#777777", fontcolor="#555555", arrowhead=empty"##;
const AUTO: &str = r##"color="#2b6cb0", fontcolor="#1a4a80", penwidth=1.5"##;
const TRAVELLED: &str = r##"color="#2b6cb0", fontcolor="#1a4a80", style=dashed"##;
const DISABLED: &str = r##"color="#aaaaaa", fontcolor="#aaaaaa", style=dotted"##;

/// Deeper than nodes, trees and groups can be together in a sound graph.
const MAX_NESTING: usize = 3 * MAX_DEPTH;

pub(super) fn draw(graph: &Graph) -> String {
    let mut drawing = Drawing { canvas: Canvas::new(&graph.id), trees: Vec::new(), depth: 0 };
    let root = match &graph.body {
        Body::Root { root } => drawing.node(root, ""),
        Body::Ordered(machine) => {
            drawing.ordered(machine);
            return drawing.canvas.finish();
        }
    };
    let output = drawing.canvas.shape(&["Output"], TERMINAL);
    drawing.canvas.arrow(root, output, &[""], POSE);
    drawing.canvas.finish()
}

/// An arrow from a node of a tree, which may not have been drawn yet.
struct Wire<'a> {
    from: &'a str,
    to: Shape,
    label: String,
}

struct Drawing<'a> {
    canvas: Canvas,
    /// The trees around the node in hand, the innermost last.
    trees: Vec<(&'a Tree, Vec<Wire<'a>>)>,
    depth: usize,
}

impl<'a> Drawing<'a> {
    fn node(&mut self, node: &'a Node, name: &str) -> Shape {
        let inline = match node {
            Node::Name(clip) if clip == name => return self.canvas.shape(&[clip], CLIP),
            Node::Name(clip) => return self.canvas.shape(&[name, clip], CLIP),
            Node::Inline(_) if self.depth == MAX_NESTING => {
                return self.canvas.shape(&["…"], UNKNOWN);
            }
            Node::Inline(inline) => inline,
        };
        let name = inline.name.as_deref().filter(|_| name.is_empty()).unwrap_or(name);
        self.depth += 1;
        let shape = self
            .node_of_kind(&inline.kind, [vec![name.into()], captions::node(&inline.kind)].concat());
        self.depth -= 1;
        shape
    }

    fn node_of_kind(&mut self, kind: &'a NodeKind, caption: Vec<String>) -> Shape {
        match kind {
            NodeKind::Clip(_) => self.canvas.shape(&caption, CLIP),
            NodeKind::Tree(tree) => self.tree(tree),
            NodeKind::Machine(machine) => self.framed(&caption, |this| this.routed(machine)),
            NodeKind::Ordered(machine) => self.framed(&caption, |this| this.ordered(machine)),
            _ => {
                let shape = self.canvas.shape(&caption, OPERATOR);
                captions::inputs(kind)
                    .into_iter()
                    .for_each(|(label, input)| self.feed(shape, input, label));
                shape
            }
        }
    }

    fn framed(&mut self, caption: &[String], draw: impl FnOnce(&mut Self) -> Shape) -> Shape {
        let frame = self.canvas.open_frame(caption, MACHINE);
        let inside = draw(self);
        self.canvas.close_frame(frame, inside)
    }

    fn feed(&mut self, to: Shape, input: &'a Node, label: String) {
        match (input, self.trees.last_mut()) {
            (Node::Name(from), Some((tree, wires))) if tree.nodes.contains_key(from) => {
                wires.push(Wire { from, to, label });
            }
            _ => {
                let from = self.node(input, "");
                self.canvas.arrow(from, to, &[label], POSE);
            }
        }
    }

    fn tree(&mut self, tree: &'a Tree) -> Shape {
        self.trees.push((tree, Vec::new()));
        let mut shapes: Named<'_> =
            tree.nodes.iter().map(|(name, node)| (name.as_str(), self.node(node, name))).collect();
        for Wire { from, to, label } in self.trees.pop().into_iter().flat_map(|(_, wires)| wires) {
            self.canvas.arrow(shapes[from], to, &[label], POSE);
        }
        self.find(&mut shapes, &tree.output)
    }

    /// Returns the shape that the machine's pose is drawn from: the last that it lists.
    fn routed(&mut self, machine: &'a Machine) -> Shape {
        let mut last = self.canvas.shape(&[START], TERMINAL);
        let mut states = Named::from([(START, last)]);
        for State { name, node, .. } in &machine.states {
            let in_tree =
                |name| self.trees.last().is_some_and(|(tree, _)| tree.nodes.contains_key(name));
            last = match node {
                Node::Name(clip) if !in_tree(clip) && clip == name => {
                    self.canvas.shape(&[name], STATE)
                }
                Node::Name(clip) if !in_tree(clip) => {
                    self.canvas.shape(&[name, &format!("plays {clip}")], STATE)
                }
                _ => {
                    let state = self.canvas.shape(&[name], STATE);
                    self.feed(state, node, String::new());
                    state
                }
            };
            states.insert(name, last);
        }
        if machine.transitions.iter().any(|transition| transition.to == END) {
            last = self.canvas.shape(&[END], TERMINAL);
            states.insert(END, last);
        }
        if let Some(initial) = given(&machine.initial) {
            self.transition(&mut states, START, initial, &[], AUTO);
        }
        for transition @ Transition { from, to, advance, .. } in &machine.transitions {
            let style = match advance {
                Advance::Auto => AUTO,
                Advance::Enabled => TRAVELLED,
                Advance::Disabled => DISABLED,
            };
            self.transition(&mut states, from, to, &captions::routed_transition(transition), style);
        }
        last
    }

    fn ordered(&mut self, machine: &'a OrderedMachine) -> Shape {
        let mut last = self.canvas.shape(&[START], TERMINAL);
        // No state can be called either of these.
        let (start, any) = ("", "*");
        let mut states = Named::from([(start, last)]);
        for state in &machine.states {
            last = self.canvas.shape(&captions::ordered_state(state), STATE);
            states.insert(&state.id, last);
        }
        let ids = machine.states.iter().map(|state| &state.id);
        if let Some(initial) = [&machine.initial].into_iter().chain(ids).find(|id| !id.is_empty()) {
            self.transition(&mut states, start, initial, &[], AUTO);
        }
        for (index, transition) in machine.transitions.iter().enumerate() {
            let from = given(&transition.from).unwrap_or(any);
            if from == any {
                states.entry(any).or_insert_with(|| self.canvas.shape(&["Any state"], TERMINAL));
            }
            self.transition(
                &mut states,
                from,
                &transition.to,
                &captions::ordered_transition(index, transition),
                AUTO,
            );
        }
        last
    }

    fn transition(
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

    /// The shape of this name, or else one that shows that there is none.
    fn find(&mut self, shapes: &mut Named<'a>, name: &'a str) -> Shape {
        *shapes.entry(name).or_insert_with(|| self.canvas.shape(&[name], UNKNOWN))
    }
}

type Named<'a> = HashMap<&'a str, Shape>;
