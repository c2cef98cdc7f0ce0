//! Calls that begin each part of a graph, and those that set more than one field of it.

use super::*;

impl Graph {
    /// A graph that plays `root`.
    pub fn new(id: impl Into<String>, root: impl Into<Node>) -> Self {
        let body = match root.into() {
            Node::Inline(node) => match node.kind {
                NodeKind::Ordered(machine) => Body::Ordered(machine),
                kind => Body::Root { root: kind.into() },
            },
            root => Body::Root { root },
        };
        Self {
            schema: None,
            throng_version: None,
            id: id.into(),
            name: None,
            library_asset_id: None,
            parameters: Vec::new(),
            filters: BTreeMap::new(),
            montages: Vec::new(),
            clip_sets: BTreeMap::new(),
            events_from_each_clip: false,
            requests_wait: false,
            fades_overshoot: false,
            body,
        }
    }

    /// Declares a number.
    pub fn float(self, name: &str, default: f64) -> Self {
        self.declare(name, ParameterKind::Float, Some(Value::Number(default)))
    }

    /// Declares a pair of numbers.
    pub fn vec2(self, name: &str, default: [f64; 2]) -> Self {
        self.declare(name, ParameterKind::Vec2, Some(Value::Pair(default)))
    }

    /// Declares a bool.
    pub fn bool(self, name: &str, default: bool) -> Self {
        self.declare(name, ParameterKind::Bool, Some(Value::Bool(default)))
    }

    /// Declares a trigger.
    pub fn trigger(self, name: &str) -> Self {
        self.declare(name, ParameterKind::Trigger, None)
    }

    /// Names a filter.
    pub fn filter(mut self, name: &str, filter: Filter) -> Self {
        self.filters.insert(name.into(), filter);
        self
    }

    /// Adds a clip set: pairs of one of the graph's clips, and the clip that plays instead.
    pub fn clip_set<'a>(
        mut self,
        name: &str,
        pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        let pairs = pairs.into_iter().map(|(old, new)| (old.into(), new.into()));
        self.clip_sets.insert(name.into(), ClipSet(pairs.collect()));
        self
    }

    fn declare(mut self, name: &str, kind: ParameterKind, default: Option<Value>) -> Self {
        self.parameters.push(Parameter::new(name, kind, default));
        self
    }
}

impl Parameter {
    /// An input of a type, which without a default starts at zero.
    pub fn new(name: &str, kind: ParameterKind, default: Option<Value>) -> Self {
        Self { name: name.into(), kind, default }
    }
}

impl Filter {
    /// Lists a joint and all those beneath it.
    pub fn subtree(self, joint: &str, weight: f64) -> Self {
        Self { subtrees: self.subtrees.with(joint, weight), ..self }
    }

    /// Lists one joint.
    pub fn joint(self, joint: &str, weight: f64) -> Self {
        Self { joints: self.joints.with(joint, weight), ..self }
    }

    /// Lists a property or a component of one, a mesh's morph targets, or a target of events.
    pub fn track(self, path: &str, weight: f64) -> Self {
        Self { tracks: self.tracks.with(path, weight), ..self }
    }

    /// Turns `events` off, so that the overlay fires only those whose targets are listed.
    pub fn without_events(self) -> Self {
        Self { events: false, ..self }
    }
}

impl Weights {
    fn with(self, name: &str, weight: f64) -> Self {
        let mut weights = match self {
            Self::Full(names) => names.into_iter().map(|name| (name, 1.0)).collect(),
            Self::Each(weights) => weights,
        };
        weights.insert(name.into(), weight);
        Self::Each(weights)
    }
}

impl Montage {
    /// A montage that plays `clip` once, over everything.
    pub fn new(id: &str, clip: &str) -> Self {
        Self { id: id.into(), clip: clip.into(), ..Self::default() }
    }
}

impl Node {
    /// Gives an input its own part of the path, and so of its parameters' names.
    pub fn named(name: &str, node: impl Into<Self>) -> Self {
        let kind = match node.into() {
            Self::Name(clip) => NodeKind::Clip(Clip::new(&clip)),
            Self::Inline(node) => node.kind,
        };
        Self::Inline(Box::new(InlineNode { name: Some(name.into()), kind }))
    }
}

impl Clip {
    /// Plays a clip forwards, under its own loop mode.
    pub fn new(clip: &str) -> Self {
        Self { clip: clip.into(), ..Self::default() }
    }
}

impl Random {
    /// Adds an input, and how likely it is against the others.
    pub fn input(mut self, node: impl Into<Node>, weight: f64) -> Self {
        self.inputs.push(RandomInput { node: node.into(), weight: Some(weight), name: None });
        self
    }
}

impl Tree {
    /// A tree that is yet to be given its nodes, and among them `output`.
    pub fn new(output: &str) -> Self {
        Self { output: output.into(), ..Self::default() }
    }

    /// Names a node.
    pub fn node(mut self, name: &str, node: impl Into<Node>) -> Self {
        self.nodes.insert(name.into(), node.into());
        self
    }
}

impl Mix2 {
    /// A mix of two inputs. [`blended`](Self::blended), [`added`](Self::added) or
    /// [`subtracted`](Self::subtracted) makes it a node.
    pub fn new(base: impl Into<Node>, input: impl Into<Node>) -> Self {
        Self { base: base.into(), input: input.into(), ..Self::default() }
    }

    /// A `blend2` node: the input takes the base's place.
    pub fn blended(self) -> Node {
        NodeKind::Blend2(self).into()
    }

    /// An `add2` node: the input adds to the base.
    pub fn added(self) -> Node {
        NodeKind::Add2(self).into()
    }

    /// A `sub2` node: the input is taken from the base.
    pub fn subtracted(self) -> Node {
        NodeKind::Sub2(self).into()
    }
}

impl Mix3 {
    /// A mix of three inputs. [`blended`](Self::blended) or [`added`](Self::added) makes it a node.
    pub fn new(
        negative: impl Into<Node>,
        base: impl Into<Node>,
        positive: impl Into<Node>,
    ) -> Self {
        let (negative, base, positive) = (negative.into(), base.into(), positive.into());
        Self { negative, base, positive, ..Self::default() }
    }

    /// A `blend3` node: the overlays take the base's place.
    pub fn blended(self) -> Node {
        NodeKind::Blend3(self).into()
    }

    /// An `add3` node: the overlays add to the base.
    pub fn added(self) -> Node {
        NodeKind::Add3(self).into()
    }
}

impl OneShot {
    /// Cuts to `shot` when it is fired, and back when that ends.
    pub fn new(base: impl Into<Node>, shot: impl Into<Node>) -> Self {
        Self { base: base.into(), shot: shot.into(), ..Self::default() }
    }

    /// Makes the shot fire again, `delay` and up to `random_delay` more after it ends.
    pub fn auto_restart(self, delay: f64, random_delay: f64) -> Self {
        Self { auto_restart: Some(AutoRestart { delay: Some(delay), random_delay }), ..self }
    }
}

impl TimeScale {
    /// Plays `input` at the rate of the node's own parameter.
    pub fn new(input: impl Into<Node>) -> Self {
        Self { input: input.into(), ..Self::default() }
    }
}

impl MatchSpeed {
    /// Plays `input` at the speed of the node's own parameter.
    pub fn new(input: impl Into<Node>) -> Self {
        Self { input: input.into(), ..Self::default() }
    }
}

impl TimeSeek {
    /// Plays `input`.
    pub fn new(input: impl Into<Node>) -> Self {
        Self { input: input.into() }
    }
}

impl BlendSpace1d {
    /// Adds a point.
    pub fn point(mut self, at: f64, node: impl Into<Node>) -> Self {
        self.points.push(Point::new(at, node.into()));
        self
    }
}

impl BlendSpace2d {
    /// Adds a point.
    pub fn point(mut self, at: [f64; 2], node: impl Into<Node>) -> Self {
        self.points.push(Point::new(at, node.into()));
        self
    }
}

impl<At> Point<At> {
    /// A point at a position. A node that is [named](Node::named) gives the point its name.
    pub fn new(at: At, mut node: Node) -> Self {
        let name = if let Node::Inline(inline) = &mut node { inline.name.take() } else { None };
        Self { at, node, name }
    }
}

impl SwitchInput {
    /// An input that restarts when it is picked.
    pub fn new(name: &str, node: impl Into<Node>) -> Self {
        Self { name: name.into(), node: node.into(), ..Self::default() }
    }
}

impl State {
    /// A state without a position.
    pub fn new(name: &str, node: impl Into<Node>) -> Self {
        Self { name: name.into(), node: node.into(), position: None }
    }
}

impl Transition {
    /// A cut that only a travel takes.
    pub fn new(from: &str, to: &str) -> Self {
        Self { from: from.into(), to: to.into(), ..Self::default() }
    }

    /// A cut that the machine also takes unprompted.
    pub fn auto(from: &str, to: &str) -> Self {
        Self::new(from, to).advance(Advance::Auto)
    }
}

impl OrderedState {
    /// A state that loops one clip.
    pub fn clip(id: &str, clip: &str) -> Self {
        Self { id: id.into(), clip: Some(clip.into()), ..Self::default() }
    }

    /// A state that blends clips by their places along `parameter`.
    pub fn blend<'a>(
        id: &str,
        parameter: &str,
        points: impl IntoIterator<Item = (f64, &'a str)>,
    ) -> Self {
        let blend = points.into_iter().map(|(at, clip)| BlendPoint { clip: clip.into(), at });
        Self {
            id: id.into(),
            blend: blend.collect(),
            blend_param: Some(parameter.into()),
            ..Self::default()
        }
    }
}

impl StateEvent {
    /// A call of the method `name` at a phase.
    pub fn new(phase: f64, name: &str) -> Self {
        Self { name: name.into(), time: phase, ..Self::default() }
    }
}

impl OrderedTransition {
    /// A transition between two states. `from` may be `*`, for any state.
    pub fn new(from: &str, to: &str) -> Self {
        Self { from: Some(from.into()), to: to.into(), ..Self::default() }
    }

    /// Adds a comparison that must hold.
    pub fn when(self, parameter: &str, op: Op, value: f64) -> Self {
        self.test(parameter, op, Some(Value::Number(value)))
    }

    /// Adds a bool or a trigger that must be as `flag` is.
    pub fn when_flag(self, parameter: &str, flag: bool) -> Self {
        self.test(parameter, if flag { Op::True } else { Op::False }, None)
    }

    fn test(mut self, parameter: &str, op: Op, value: Option<Value>) -> Self {
        self.conditions.push(Condition { param: parameter.into(), op, value });
        self
    }
}
