//! The nodes of a compiled graph. One that has inputs holds their indices.

use super::Machine;
use crate::Time;
use crate::clips::LoopMode;
use crate::ease::Ease;

stored! {
    /// One node.
    pub struct Node {
        /// The names from the root down to it, with `/` between. The root's may be empty.
        pub path: String,
        /// What it does.
        pub op: Op,
    }

    /// What a node does.
    pub enum Op {
        /// Plays a clip.
        Clip(ClipNode),
        /// Plays clips that share one phase.
        Cycle(Cycle),
        /// Blends inputs that each keep their own time, by their places in a space.
        Space(Space),
        /// Blends, adds or subtracts by an amount.
        Mix(Mix),
        /// Plays one input over another on request.
        OneShot(OneShot),
        /// Changes the rate of its input's time.
        TimeScale {
            /// A node.
            input: u16,
            /// The factor.
            scale: Operand,
        },
        /// Has its input jump on request.
        TimeSeek {
            /// A node.
            input: u16,
            /// A parameter of the kind `Seek`.
            request: u16,
        },
        /// Fades from state to state.
        Machine(Machine),
    }

    /// A number that a node reads at every step.
    #[derive(Copy)]
    pub enum Operand {
        /// Always the same.
        Constant(f32),
        /// A parameter, and for a `Vec2` which of its numbers.
        Parameter(u16, u8),
    }

    /// One clip, with its own playhead.
    pub struct ClipNode {
        /// An index into the archive's clips.
        pub clip: u32,
        /// What it does at the ends.
        pub loop_mode: LoopMode,
        /// Whether it plays from its end to its start.
        pub backward: bool,
        /// Its markers, if it has any, loops linearly and plays forwards.
        pub strides: Option<Strides>,
    }

    /// One clip, or a space of them in cyclic sync.
    pub struct Cycle {
        /// For each point of the layout, a clip and what it does at the ends. Given several, none
        /// has zero length.
        pub clips: Vec<(u32, LoopMode)>,
        /// Where they are.
        pub layout: Layout,
        /// Whether only the nearest has weight.
        pub discrete: bool,
        /// How long a cycle takes, if not the weighted mean of the clips' lengths.
        pub period: Option<Time>,
        /// The rate of play.
        pub speed: f32,
        /// A factor of that rate.
        pub speed_factor: Operand,
        /// If it syncs by markers rather than by phase. Every clip then loops linearly.
        pub strides: Option<Strides>,
    }

    /// The sync markers of some clips, which all repeat one pattern of names, such as left, right.
    pub struct Strides {
        /// The same for all nodes of a graph that have this pattern.
        pub pattern: u16,
        /// How many markers the pattern has.
        pub beats: u16,
        /// After how many markers all the clips are back where they began: the least common
        /// multiple of their counts.
        pub total: u16,
        /// For each clip, the times of its markers, a multiple of `beats` of them, from the
        /// earliest that starts the pattern; and then that first one again. They rise: those past
        /// the seam have the clip's length added.
        pub times: Vec<Vec<Time>>,
    }

    /// The places of a blend space's inputs, and the position among them.
    pub enum Layout {
        /// There is one input.
        Single,
        /// Along a line.
        Line {
            /// Where the blend is.
            position: Operand,
            /// Each input's place and index, in rising order of place.
            points: Vec<(f32, u16)>,
        },
        /// On a plane.
        Plane {
            /// Where the blend is.
            position: [Operand; 2],
            /// Each input's place.
            points: Vec<[f32; 2]>,
            /// None is flat. There are none if the points lie on a line.
            triangles: Vec<[u16; 3]>,
            /// The edges that only one triangle has, or else the line's stretches. There are none
            /// if there is one point.
            outline: Vec<[u16; 2]>,
        },
    }

    /// A blend space without cyclic sync.
    pub struct Space {
        /// A node for each point of the layout.
        pub inputs: Vec<u16>,
        /// Where they are.
        pub layout: Layout,
        /// Which of them have weight.
        pub choice: Choice,
        /// Whether inputs with no weight play on.
        pub sync: bool,
    }

    /// Which inputs of a blend space have weight.
    #[derive(Copy, Eq)]
    pub enum Choice {
        /// Those around the position.
        Interpolated,
        /// The nearest.
        Discrete,
        /// The nearest, which takes its time from the one before.
        DiscreteCarry,
    }

    /// Two or three inputs, weighted by an amount.
    pub struct Mix {
        /// How.
        pub kind: MixKind,
        /// Of two, the base is the first; of three, the second.
        pub inputs: Vec<u16>,
        /// Nothing clamps it.
        pub amount: Operand,
        /// An index into the archive's filters.
        pub filter: Option<u16>,
        /// Whether inputs with no weight play on.
        pub sync: bool,
    }

    /// What the other inputs of a mix do to its base.
    #[derive(Copy, Eq)]
    pub enum MixKind {
        /// They take its place.
        Blend,
        /// They add to it.
        Add,
        /// They are taken from it.
        Subtract,
    }

    /// An input that plays over another when it is fired.
    pub struct OneShot {
        /// A node.
        pub base: u16,
        /// A node.
        pub shot: u16,
        /// A parameter whose choices are fire, abort and fade out.
        pub request: u16,
        /// How it comes in.
        pub fade_in: Envelope,
        /// How it goes.
        pub fade_out: Envelope,
        /// Whether it adds to the base, rather than replacing it.
        pub additive: bool,
        /// Whether a shot that loops ends with its first cycle.
        pub break_loop: bool,
        /// If it fires again by itself.
        pub auto_restart: Option<AutoRestart>,
        /// An index into the archive's filters.
        pub filter: Option<u16>,
        /// Whether the base plays on while it has no weight.
        pub sync: bool,
    }

    /// One end of a one-shot.
    pub struct Envelope {
        /// Zero cuts.
        pub duration: Time,
        /// How far the change has got, by how much of that has passed.
        pub curve: Ease,
    }

    /// How long a one-shot waits, after it ends, to fire again.
    #[derive(Copy)]
    pub struct AutoRestart {
        /// At least this.
        pub delay: Time,
        /// And at random up to this much more.
        pub extra: Time,
    }
}

impl Layout {
    /// How many inputs it places.
    pub fn points(&self) -> usize {
        match self {
            Self::Single => 1,
            Self::Line { points, .. } => points.len(),
            Self::Plane { points, .. } => points.len(),
        }
    }

    /// The most inputs that have weight at once.
    pub fn max_weighted(&self) -> usize {
        match self {
            Self::Single => 1,
            Self::Line { .. } => 2,
            Self::Plane { .. } => 3,
        }
    }
}
