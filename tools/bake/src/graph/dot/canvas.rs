//! Writes Graphviz's DOT language.

use std::fmt::Write;

/// The most characters in a line of a label. Longer lines are cut short.
const MAX_LINE: usize = 80;

const PREAMBLE: &str = r#"  graph [rankdir=LR, compound=true, labelloc=t, fontname=Helvetica, nodesep=0.3];
  node [shape=box, style=filled, fontname=Helvetica, fontsize=11];
  edge [fontname=Helvetica, fontsize=10];
"#;

/// Something that arrows can join.
#[derive(Clone, Copy)]
pub(in crate::graph) struct Shape {
    id: usize,
    /// The id of the frame that the shape stands for, if any.
    frame: Option<usize>,
}

pub(in crate::graph) struct Canvas {
    shapes: String,
    /// The arrows, which are written last: one inside a frame would pull both its ends into that
    /// frame.
    arrows: String,
    count: usize,
}

impl Canvas {
    pub(super) fn new(title: &str) -> Self {
        let title = label(&[title]);
        let shapes = format!("digraph {title} {{\n  label={title};\n{PREAMBLE}");
        Self { shapes, arrows: String::new(), count: 0 }
    }

    pub(in crate::graph) fn shape(&mut self, lines: &[impl AsRef<str>], style: &str) -> Shape {
        self.count += 1;
        let _ = writeln!(self.shapes, "  n{} [label={}, {style}];", self.count, label(lines));
        Shape { id: self.count, frame: None }
    }

    /// Begins a frame around the shapes that follow.
    pub(super) fn open_frame(&mut self, lines: &[impl AsRef<str>], style: &str) -> usize {
        self.count += 1;
        let _ = writeln!(
            self.shapes,
            "  subgraph cluster{} {{\n  graph [label={}, {style}];",
            self.count,
            label(lines)
        );
        self.count
    }

    /// Ends a frame. Arrows from the result leave the frame's edge, on their way from `inside`.
    pub(super) fn close_frame(&mut self, frame: usize, inside: Shape) -> Shape {
        self.shapes.push_str("  }\n");
        Shape { frame: Some(frame), ..inside }
    }

    pub(super) fn arrow(&mut self, from: Shape, to: Shape, lines: &[impl AsRef<str>], style: &str) {
        let tail = from.frame.map(|frame| format!(", ltail=cluster{frame}")).unwrap_or_default();
        let _ = writeln!(
            self.arrows,
            "  n{} -> n{} [label={}, {style}{tail}];",
            from.id,
            to.id,
            label(lines)
        );
    }

    pub(super) fn finish(self) -> String {
        format!("{}{}}}\n", self.shapes, self.arrows)
    }
}

/// Quotes and escapes a label for Graphviz, leaving out empty lines.
fn label(lines: &[impl AsRef<str>]) -> String {
    let escape = |(index, character): (usize, char)| match character {
        _ if index == MAX_LINE => "…".into(),
        '"' | '\\' => format!("\\{character}"),
        '&' => "&amp;".into(),
        _ if character.is_control() => " ".into(),
        _ => character.to_string(),
    };
    let lines = lines.iter().map(AsRef::as_ref).filter(|line| !line.is_empty());
    let lines = lines.map(|line| line.chars().take(MAX_LINE + 1).enumerate().map(escape).collect());
    format!("\"{}\"", lines.collect::<Vec<String>>().join("\\n"))
}
