//! Compiles graphs: every dialect becomes one list of nodes, names become indices, and seconds
//! become units.
//!
//! This module has what all kinds of node share, and [`super::nodes`] has each kind's own part. A
//! step that finds a problem reports it and carries on with a stand-in or with `None`, so the
//! result is fit for use only if nothing was reported.

mod classes;
mod clip_ends;
mod clip_sets;
pub(super) mod expression;
mod filters;
mod montages;
pub(super) mod parameters;
pub(super) mod ranges;
pub(super) mod states;
mod sync_markers;
mod walk;

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use throng_formats::limits::MAX_GRAPHS;

use throng_formats::filters::Filters;
use throng_formats::graphs::{Graph, Op};
use throng_formats::limits::{MAX_BLENDED, MAX_NODES};
use throng_formats::source::graph::{self as source, Body};
use throng_formats::values::Property;

use self::classes::Classes;
pub(super) use self::clip_ends::ClipEnd;
use self::filters::FilterCompiler;
use self::parameters::Parameters;
use super::GraphSource;
use super::nodes::{Kind, tree};
use super::report::Report;
use crate::json::Place;
use crate::model::{Clip, Model};
use crate::names::Names;
use crate::profile::zone;
use crate::{Diagnostic, Error, LoopMode, Time, pattern, values};

/// The fade of a montage or an ordered machine's transition that gives none.
pub(super) const DEFAULT_FADE_SECONDS: f64 = 0.2;
/// The rates of play allowed to a montage or an ordered machine's state.
pub(super) const SPEEDS: RangeInclusive<f64> = 0.0..=10.0;

/// What graphs refer to.
#[derive(Clone, Copy)]
pub(crate) struct Assets<'a> {
    /// The model. Without one, every clip, joint and track is taken to exist, so graphs can only be
    /// checked.
    pub(crate) model: Option<&'a Model>,
    /// The clips, in the archive's order.
    pub(crate) clips: &'a [&'a Clip],
    pub(crate) names: &'a Names,
    pub(crate) properties: &'a [Property],
}

/// An archive's graphs and filters, as they are stored.
pub(crate) struct Compiled {
    /// The graphs, sorted by id.
    pub(crate) graphs: Vec<Graph>,
    pub(crate) filters: Filters,
    /// How many of the filters the graphs use. Those come first, so a graph compiles the same
    /// whatever filters the archive has of its own.
    pub(crate) graph_filter_count: usize,
    /// The name and the index of each of the archive's own filters.
    pub(crate) filter_names: Vec<(String, u16)>,
}

/// Compiles an archive's graphs, and then its own filters.
pub(crate) fn compile_all(
    sources: &[GraphSource],
    own_filters: &BTreeMap<String, source::Filter>,
    assets: Assets<'_>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Compiled, Error> {
    zone!("compile graphs");
    let mut classes = Classes::default();
    let mut sync_times = 0;
    let mut graphs: Vec<Graph> = Vec::new();
    let mut problems = Vec::new();
    for source in sources {
        let (graph, mut report) =
            Compiler::new(source.graph(), assets, &mut classes, &mut sync_times).compile();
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

    let graph_filter_count = classes.filter_count();
    let mut report = Report::default();
    let filter_names = FilterCompiler { assets, classes: &mut classes, report: &mut report }
        .add_named(own_filters);
    problems.extend(report.problems.into_iter().map(Diagnostic::from));
    Error::check(problems)?;
    graphs.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(Compiled { graphs, filters: classes.into_filters(), graph_filter_count, filter_names })
}

/// Checks graphs and filters without baking, and returns the warnings that a bake would give.
pub(super) fn check_all(
    sources: &[GraphSource],
    own_filters: &BTreeMap<String, source::Filter>,
    model: Option<&Model>,
) -> Result<Vec<Diagnostic>, Error> {
    model.map_or(Ok(()), Model::check)?;
    let clips = model.map_or(Vec::new(), Model::sorted_clips);
    let names = Names::new(&clips, sources, &[]);
    let properties = values::gather(&clips, &names);
    let assets = Assets { model, clips: &clips, names: &names, properties: &properties };
    let mut warnings = Vec::new();
    compile_all(sources, own_filters, assets, &mut warnings)?;
    Ok(warnings)
}

/// Whether `text` is an expression that a graph with these parameters can evaluate.
pub(crate) fn is_expression(text: &str, parameters: &[source::Parameter]) -> bool {
    expression::parse(text, &mut Parameters::declare(parameters, &mut Report::default())).is_ok()
}

/// Where a node is: in its document, and as the game names it.
#[derive(Clone, Default)]
pub(super) struct NodeAddress {
    /// The JSON path, for diagnostics.
    pub(super) place: Place,
    /// The path of node names, such as `Body/Move`.
    pub(super) path: String,
}

impl NodeAddress {
    pub(super) fn field(&self, name: &str) -> Place {
        self.place.field(name)
    }

    /// The path of something that this node holds.
    pub(super) fn path_to(&self, name: &str) -> String {
        if self.path.is_empty() { name.into() } else { format!("{}/{name}", self.path) }
    }

    pub(super) fn child(&self, place: Place, name: &str) -> Self {
        Self { place, path: self.path_to(name) }
    }
}

/// The state of compiling one graph, which each kind of node adds itself to.
pub(super) struct Compiler<'a> {
    source: &'a source::Graph,
    pub(super) assets: Assets<'a>,
    classes: &'a mut Classes,
    /// How many times the sync tracks of this graph and of the earlier ones have.
    sync_times: &'a mut usize,
    pub(super) report: Report,
    /// The graph so far. Its parameters and nodes are moved in at the end.
    pub(super) graph: Graph,
    pub(super) parameters: Parameters,
    /// The nodes so far, in pre-order.
    pub(super) nodes: Vec<PendingNode>,
    /// The paths of the inputs that have been given names.
    named_inputs: HashSet<String>,
    /// The patterns of sync markers.
    patterns: Vec<Vec<String>>,
    /// The trees around the current node, the innermost last.
    pub(super) trees: Vec<tree::Scope<'a>>,
    /// How many nodes are around the current one.
    depth: usize,
    /// What the end of a clip means at the current node.
    clip_end: ClipEnd,
}

/// A node that has been given its index.
pub(super) struct PendingNode {
    path: String,
    /// The compiled node. `None` until its inputs are done, or if it has a problem.
    pub(super) op: Option<Op>,
}

impl<'a> Compiler<'a> {
    fn new(
        source: &'a source::Graph,
        assets: Assets<'a>,
        classes: &'a mut Classes,
        sync_times: &'a mut usize,
    ) -> Self {
        let mut report = Report::default();
        Self {
            source,
            assets,
            classes,
            sync_times,
            graph: Graph {
                id: source.id.clone(),
                events_from_each_clip: source.events_from_each_clip,
                requests_wait: source.requests_wait,
                fades_overshoot: source.fades_overshoot,
                ..Graph::default()
            },
            parameters: Parameters::declare(&source.parameters, &mut report),
            report,
            nodes: Vec::new(),
            named_inputs: HashSet::new(),
            patterns: Vec::new(),
            trees: Vec::new(),
            depth: 0,
            clip_end: ClipEnd::default(),
        }
    }

    fn compile(mut self) -> (Graph, Report) {
        let top = NodeAddress::default();
        self.report.id(&top.field("id"), &self.source.id);
        self.named_filters();
        match &self.source.body {
            Body::Root { root } => {
                self.node(root, &NodeAddress { place: top.field("root"), ..top })
            }
            Body::Ordered(machine) => Kind::compile(&machine, &mut self, &top),
        };
        self.montages();
        self.clip_sets();
        self.finish()
    }

    fn finish(self) -> (Graph, Report) {
        let Self { mut graph, mut report, mut parameters, nodes, .. } = self;
        let top = Place::default();
        for transition in &graph.transitions {
            parameters.widen_to_transition(transition);
        }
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

        let whole = |PendingNode { path, op }| throng_formats::graphs::Node {
            path,
            op: op.expect("a faulty node has been reported"),
        };
        graph.nodes = nodes.into_iter().map(whole).collect();
        let clips = graph.max_clips()[0];
        if clips > MAX_BLENDED {
            let cause =
                format!("it could play {clips} clips at once, and the limit is {MAX_BLENDED}");
            report.problem(&top, cause);
        }
        (graph, report)
    }

    pub(super) fn find_clip(&mut self, place: &Place, name: &str) -> Option<u32> {
        if self.assets.model.is_none() {
            return Some(0);
        }
        let clips = self.assets.clips.iter().copied();
        let names = clips.clone().map(|clip| clip.name.as_str());
        let found = names.clone().position(|other| other == name).map(|index| index as u32);
        let suggest = || pattern::unknown_clip("clip", name, names, clips);
        found.or_else(|| self.report.unknown(place, "clip", name, suggest))
    }

    /// The clip at an index from [`Self::find_clip`]. `None` if there is no model.
    fn clip_at(&self, index: u32) -> Option<&'a Clip> {
        self.assets.clips.get(index as usize).copied()
    }

    pub(super) fn own_loop_mode(&self, clip: u32) -> LoopMode {
        self.clip_at(clip).map_or(LoopMode::Linear, |clip| clip.loop_mode)
    }

    pub(super) fn require_length(&mut self, place: &Place, clip: u32) {
        if let Some(Clip { name, length: Time::ZERO, .. }) = self.clip_at(clip) {
            self.report
                .problem(place, format!("{name:?} has no length, so it cannot share a cycle"));
        }
    }
}
