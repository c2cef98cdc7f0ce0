//! The walk over a graph's nodes, and those that are neither spaces nor machines.

use throng_formats::graphs::{AutoRestart, ClipNode, Envelope, Mix, MixKind, OneShot, Op};
use throng_formats::limits::{MAX_CLIP_LENGTH, MAX_DEPTH};
use throng_formats::source::graph::{self as source, Mix2, Mix3, Node, NodeKind};

use super::{Compiler, Ending, Site};

use crate::json::Place;

/// What the two- and three-input mixes have in common.
struct MixSource<'a> {
    inputs: Vec<(&'static str, &'a Node)>,
    amount: &'a Option<source::Operand>,
    default: Option<f64>,
    filter: &'a Option<source::FilterRef>,
    sync: bool,
}

impl<'a> From<&'a Mix2> for MixSource<'a> {
    fn from(Mix2 { base, input, amount, default, filter, sync, .. }: &'a Mix2) -> Self {
        let inputs = vec![("base", base), ("input", input)];
        Self { inputs, amount, default: *default, filter, sync: *sync }
    }
}

impl<'a> From<&'a Mix3> for MixSource<'a> {
    fn from(
        Mix3 { negative, base, positive, amount, default, filter, sync, .. }: &'a Mix3,
    ) -> Self {
        let inputs = vec![("negative", negative), ("base", base), ("positive", positive)];
        Self { inputs, amount, default: *default, filter, sync: *sync }
    }
}

impl<'a> Compiler<'a> {
    /// Compiles a node and all that is beneath it.
    pub(super) fn node(&mut self, node: &'a Node, site: &Site) -> Option<u16> {
        match node {
            Node::Name(name) => self.named_node(name, site),
            Node::Inline(inline) => self.node_of_kind(&inline.kind, site),
        }
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    pub(super) fn node_of_kind(&mut self, kind: &'a NodeKind, site: &Site) -> Option<u16> {
        let mix =
            |this: &mut Self, kind, mix| this.add_node(site, |this| this.mix(kind, mix, site));
        match kind {
            NodeKind::Tree(tree) => self.tree(tree, site),
            NodeKind::Clip(clip) => self.clip(clip, &site.field("clip"), site),
            NodeKind::Blend2(two) => mix(self, MixKind::Blend, two.into()),
            NodeKind::Add2(two) => mix(self, MixKind::Add, two.into()),
            NodeKind::Sub2(two) => mix(self, MixKind::Subtract, two.into()),
            NodeKind::Blend3(three) => mix(self, MixKind::Blend, three.into()),
            NodeKind::Add3(three) => mix(self, MixKind::Add, three.into()),
            NodeKind::BlendSpace1d(it) => self.add_node(site, |this| this.line_space(it, site)),
            NodeKind::BlendSpace2d(it) => self.add_node(site, |this| this.plane_space(it, site)),
            NodeKind::OneShot(it) => self.add_node(site, |this| this.one_shot(it, site)),
            NodeKind::TimeScale(it) => self.add_node(site, |this| this.time_scale(it, site)),
            NodeKind::TimeSeek(it) => self.add_node(site, |this| this.time_seek(it, site)),
            NodeKind::Switch(it) => self.add_node(site, |this| this.switch(it, site)),
            NodeKind::Machine(it) => self.add_node(site, |this| this.routed(it, site)),
            NodeKind::Ordered(it) => self.add_node(site, |this| this.ordered(it, site)),
            _ => throng_formats::unlisted_variant(),
        }
    }

    /// Gives a node its index before `compile` gives its inputs theirs.
    pub(super) fn add_node(
        &mut self,
        site: &Site,
        compile: impl FnOnce(&mut Self) -> Option<Op>,
    ) -> Option<u16> {
        self.check_nesting(&site.place, "nodes", self.depth)?;
        let index = self.nodes.len();
        self.nodes.push((site.path.clone(), None));
        self.depth += 1;
        self.nodes[index].1 = compile(self);
        self.depth -= 1;
        Some(index as u16)
    }

    /// Fails if there is no room for one more inside `around` others.
    pub(super) fn check_nesting(&mut self, place: &Place, what: &str, around: usize) -> Option<()> {
        let refusal = || format!("{what} are nested more than {MAX_DEPTH} deep here");
        self.report.ok(place, (around < MAX_DEPTH).then_some(()).ok_or_else(refusal))
    }

    /// The site of a node that is the `name`d one among its parent's inputs or points.
    pub(super) fn named_site(&mut self, parent: &Site, place: Place, name: &str) -> Site {
        let site = parent.child(place, name);
        self.report.name(&site.field("name"), name);
        if !self.named_inputs.insert(site.path.clone()) {
            self.report
                .problem(&site.field("name"), format!("another input is called {name:?} too"));
        }
        site
    }

    fn input(&mut self, parent: &Site, field: &str, node: &'a Node) -> Option<u16> {
        let place = parent.field(field);
        let site = match node {
            Node::Inline(it) => self.named_site(parent, place, it.name.as_deref().unwrap_or(field)),
            Node::Name(_) => parent.child(place, field),
        };
        self.node(node, &site)
    }

    /// `named_at` is the place of the clip's name.
    pub(super) fn clip(
        &mut self,
        node: &source::Clip,
        named_at: &Place,
        site: &Site,
    ) -> Option<u16> {
        self.add_node(site, |this| {
            let clip = this.find_clip(named_at, &node.clip)?;
            if node.loop_mode.is_none() {
                this.warn_of_freezing(clip, named_at);
            }
            let loop_mode = node.loop_mode.unwrap_or(this.own_loop_mode(clip));
            let strides = if node.backward { None } else { this.own_strides(clip, loop_mode) };
            Some(Op::Clip(ClipNode { clip, loop_mode, backward: node.backward, strides }))
        })
    }

    fn mix(&mut self, kind: MixKind, mix: MixSource<'a>, site: &Site) -> Option<Op> {
        let own_name = match kind {
            MixKind::Blend => "blend_amount",
            MixKind::Add => "add_amount",
            MixKind::Subtract => "sub_amount",
        };
        let own = self.own_float(own_name, mix.default, 0.0, site);
        let amount = self.operand_or(mix.amount, own, "amount", site);
        let filter = self.filter(mix.filter, &site.field("filter"));
        let inputs: Vec<_> =
            mix.inputs.iter().map(|(field, node)| self.input(site, field, node)).collect();
        let inputs = inputs.into_iter().collect::<Option<_>>()?;
        Some(Op::Mix(Mix { kind, inputs, amount: amount?, filter, sync: mix.sync }))
    }

    fn one_shot(&mut self, node: &'a source::OneShot, site: &Site) -> Option<Op> {
        let request = self.own_request("request", ["fire", "abort", "fade_out"], site);
        let mut envelope = |field: &str, seconds, curve| Envelope {
            duration: self.report.fade(&site.field(field), seconds),
            curve: self.report.curve(&site.field(&format!("{field}_curve")), curve),
        };
        let fade_in = envelope("fade_in", node.fade_in, &node.fade_in_curve);
        let fade_out = envelope("fade_out", node.fade_out, &node.fade_out_curve);
        let mut wait = |field, seconds| {
            self.report.time(&site.field("auto_restart").field(field), seconds, MAX_CLIP_LENGTH)
        };
        let auto_restart = node.auto_restart.map(|restart| AutoRestart {
            delay: wait("delay", restart.delay.unwrap_or(1.0)),
            extra: wait("random_delay", restart.random_delay),
        });
        let filter = self.filter(&node.filter, &site.field("filter"));
        let base = self.input(site, "base", &node.base);
        let shot = self.with_ending(Ending::Awaited, |this| this.input(site, "shot", &node.shot));
        Some(Op::OneShot(OneShot {
            base: base?,
            shot: shot?,
            request: request?,
            fade_in,
            fade_out,
            additive: node.additive,
            break_loop: node.break_loop_at_end,
            auto_restart,
            filter,
            sync: node.sync,
        }))
    }

    fn time_scale(&mut self, node: &'a source::TimeScale, site: &Site) -> Option<Op> {
        let own = self.own_float("scale", node.default, 1.0, site);
        let scale = self.operand_or(&node.scale, own, "scale", site);
        Some(Op::TimeScale { input: self.input(site, "input", &node.input)?, scale: scale? })
    }

    fn time_seek(&mut self, node: &'a source::TimeSeek, site: &Site) -> Option<Op> {
        let request = self.own_seek("seek_request", site);
        Some(Op::TimeSeek { input: self.input(site, "input", &node.input)?, request: request? })
    }
}
