//! The Graphviz attributes of each sort of shape and arrow.

pub(in crate::graph) const CLIP: &str = r##"shape=note, fillcolor="#fff8dc""##;
pub(in crate::graph) const OPERATOR: &str = r##"fillcolor="#e8e8e8""##;
pub(in crate::graph) const STATE: &str = r##"style="rounded,filled", fillcolor="#cfe2ff""##;
pub(in crate::graph) const TERMINAL: &str = r##"shape=oval, fillcolor="#333333", fontcolor=white"##;
pub(in crate::graph) const UNKNOWN: &str = r##"style="rounded,dashed", color=red, fontcolor=red"##;
pub(in crate::graph) const MACHINE: &str =
    r##"style="rounded,filled", fillcolor="#2b6cb010", color="#2b6cb0", fontsize=12"##;
pub(in crate::graph) const POSE: &str =
    r##"color="#777777", fontcolor="#555555", arrowhead=empty"##;
pub(in crate::graph) const AUTO: &str = r##"color="#2b6cb0", fontcolor="#1a4a80", penwidth=1.5"##;
pub(in crate::graph) const TRAVELLED: &str =
    r##"color="#2b6cb0", fontcolor="#1a4a80", style=dashed"##;
pub(in crate::graph) const DISABLED: &str =
    r##"color="#aaaaaa", fontcolor="#aaaaaa", style=dotted"##;
