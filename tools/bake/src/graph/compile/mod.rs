//! Compiles graphs: every dialect becomes one list of nodes, names become indices, and seconds
//! become units.
//!
//! A step that finds a problem reports it and carries on with a stand-in or with `None`, so what
//! it makes is fit for use only if nothing was reported.

mod classes;
mod endings;
mod expression;
mod filters;
mod groups;
mod montages;
mod nodes;
mod ordered;
mod parameters;
mod plane;
mod ranges;
mod routed;
mod routes;
mod spaces;
mod states;
mod strides;
mod switch;
mod trees;

use std::collections::HashSet;

use throng_formats::filters::Filters;
use throng_formats::graphs::{Graph, Op};
use throng_formats::limits::{MAX_BLENDED, MAX_NODES};
use throng_formats::source::graph::{self as source, Body};
use throng_formats::values::Property;

use self::classes::Classes;
use self::endings::Ending;
pub(super) use self::ordered::{DEFAULT_FADE_SECONDS, state_events};
use self::parameters::Parameters;
use super::GraphSource;
use super::report::Report;
use crate::json::Place;
use crate::model::{Clip, Model};
use crate::names::Names;
use crate::profile::zone;
use crate::{Diagnostic, Error, LoopMode, Time, pattern};

/// The most graphs in one archive.
pub(super) const MAX_GRAPHS: usize = 128;

/// What graphs refer to.
#[derive(Clone, Copy)]
pub(crate) struct Assets<'a> {
    /// Without one, every clip, joint and track is taken to exist, so graphs can only be checked.
    pub(crate) model: Option<&'a Model>,
    /// In the archive's order.
    pub(crate) clips: &'a [&'a Clip],
    pub(crate) names: &'a Names,
    pub(crate) properties: &'a [Property],
}

/// The graphs, sorted by id, and their filters.
pub(crate) fn compile_all(
    sources: &[GraphSource],
    assets: Assets<'_>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Vec<Graph>, Filters), Error> {
    zone!("compile graphs");
    let mut classes = Classes::default();
    let mut graphs: Vec<Graph> = Vec::new();
    let mut problems = Vec::new();
    for source in sources {
        let (graph, mut report) = Compiler::new(source.graph(), assets, &mut classes).compile();
        let top = Place::default();
        if graphs.iter().any(|other| other.id == graph.id) {
            report.problem(&top.field("id"), format!("another graph is called {:?} too", graph.id));
        }
        if graphs.len() == MAX_GRAPHS {
            report.problem(&top, format!("an archive holds at most {MAX_GRAPHS} graphs"));
        }
        problems.extend(report.problems.into_iter().map(|problem| source.locate(problem)));
        warnings.extend(source.warnings());
        warnings.extend(report.warnings.into_iter().map(|warning| source.locate(warning)));
        graphs.push(graph);
    }
    Error::check(problems)?;
    graphs.sort_by(|a, b| a.id.cmp(&b.id));
    Ok((graphs, classes.into_filters()))
}

/// Whether `text` is an expression that a graph with these parameters can evaluate.
pub(crate) fn is_expression(text: &str, parameters: &[source::Parameter]) -> bool {
    expression::parse(text, &mut Parameters::declare(parameters, &mut Report::default())).is_ok()
}

/// Where a node is: in its document, and as the game names it.
#[derive(Clone, Default)]
struct Site {
    place: Place,
    path: String,
}

impl Site {
    fn field(&self, name: &str) -> Place {
        self.place.field(name)
    }

    /// The path of something that this node holds.
    fn path_to(&self, name: &str) -> String {
        if self.path.is_empty() { name.into() } else { format!("{}/{name}", self.path) }
    }

    fn child(&self, place: Place, name: &str) -> Self {
        Self { place, path: self.path_to(name) }
    }
}

struct Compiler<'a> {
    source: &'a source::Graph,
    assets: Assets<'a>,
    classes: &'a mut Classes,
    report: Report,
    /// So far. Its parameters and nodes are moved in at the end.
    graph: Graph,
    parameters: Parameters,
    /// In pre-order, each with its path. One is `None` until its inputs are done, or if it is faulty.
    nodes: Vec<(String, Option<Op>)>,
    /// The paths of the inputs that have been given names.
    named_inputs: HashSet<String>,
    /// The patterns of sync markers.
    patterns: Vec<Vec<String>>,
    /// The trees around the node in hand, the innermost last.
    trees: Vec<trees::Scope<'a>>,
    /// How many nodes are around it.
    depth: usize,
    ending: Ending,
}

impl<'a> Compiler<'a> {
    fn new(source: &'a source::Graph, assets: Assets<'a>, classes: &'a mut Classes) -> Self {
        let mut report = Report::default();
        Self {
            source,
            assets,
            classes,
            graph: Graph { id: source.id.clone(), ..Graph::default() },
            parameters: Parameters::declare(&source.parameters, &mut report),
            report,
            nodes: Vec::new(),
            named_inputs: HashSet::new(),
            patterns: Vec::new(),
            trees: Vec::new(),
            depth: 0,
            ending: Ending::default(),
        }
    }

    fn compile(mut self) -> (Graph, Report) {
        let top = Site::default();
        self.report.id(&top.field("id"), &self.source.id);
        self.named_filters();
        match &self.source.body {
            Body::Root { root } => self.node(root, &Site { place: top.field("root"), ..top }),
            Body::Ordered(machine) => self.add_node(&top, |this| this.ordered(machine, &top)),
        };
        self.montages();
        self.finish()
    }

    fn finish(self) -> (Graph, Report) {
        let Self { mut graph, mut report, parameters, nodes, .. } = self;
        let top = Place::default();
        graph.parameters = parameters.into_list(&mut report);
        for (what, count) in [
            ("nodes", nodes.len()),
            ("parameters", graph.parameters.len()),
            ("states", graph.states.len()),
            ("transitions", graph.transitions.len()),
        ] {
            report.at_most(&top.field(what), count, MAX_NODES);
        }
        if !report.problems.is_empty() {
            return (graph, report);
        }

        let whole = |(path, op): (_, Option<_>)| throng_formats::graphs::Node {
            path,
            op: op.expect("a faulty node has been reported"),
        };
        graph.nodes = nodes.into_iter().map(whole).collect();
        ranges::widen(&mut graph);
        let clips = graph.max_clips()[0];
        if clips > MAX_BLENDED {
            let cause =
                format!("it could play {clips} clips at once, and the limit is {MAX_BLENDED}");
            report.problem(&top, cause);
        }
        (graph, report)
    }

    fn find_clip(&mut self, place: &Place, name: &str) -> Option<u32> {
        if self.assets.model.is_none() {
            return Some(0);
        }
        let found = pattern::find_clip(name, self.assets.clips.iter().copied());
        self.report.ok(place, found).map(|index| index as u32)
    }

    /// A clip that was found, unless there is no model.
    fn clip_at(&self, index: u32) -> Option<&'a Clip> {
        self.assets.clips.get(index as usize).copied()
    }

    fn own_loop_mode(&self, clip: u32) -> LoopMode {
        self.clip_at(clip).map_or(LoopMode::Linear, |clip| clip.loop_mode)
    }

    fn require_length(&mut self, place: &Place, clip: u32) {
        if let Some(Clip { name, length: Time::ZERO, .. }) = self.clip_at(clip) {
            self.report
                .problem(place, format!("{name:?} has no length, so it cannot share a cycle"));
        }
    }
}
