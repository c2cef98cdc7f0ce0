//! The nodes of a compiled graph. A node refers to its inputs by their indices.

use super::Machine;
use crate::Time;
use crate::clips::LoopMode;
use crate::ease::Ease;

stored! {
    /// One node.
    pub struct Node {
        /// The names from the root down to the node, with `/` between. The root's path may be
        /// empty.
        pub path: String,
        /// The kind of node, and its settings.
        pub op: Op,
    }

    /// What a node does.
    pub enum Op {
        /// Plays a clip.
        Clip(ClipNode),
        /// Plays clips that share one phase.
        Cycle(Cycle),
        /// Blends inputs that each keep their own time, by their positions in a space.
        Space(Space),
        /// Blends, adds or subtracts by an amount.
        Mix(Mix),
        /// Plays one input over another on request.
        OneShot(OneShot),
        /// Changes the rate of its input's time.
        TimeScale {
            /// The index of the input node.
            input: u16,
            /// The factor that the rate is multiplied by.
            scale: Operand,
        },
        /// Moves its input to another time on request.
        TimeSeek {
            /// The index of the input node.
            input: u16,
            /// A parameter of the kind `Seek`.
            request: u16,
        },
        /// A state machine.
        Machine(Machine),
        /// Plays one input, which it picks whenever it starts.
        Random(Random),
        /// Plays the version of a clip or a cycle that the instance's clip set gives.
        Variants(Variants),
        /// Plays its input at the rate that covers the ground at a speed.
        MatchSpeed {
            /// The index of the input node.
            input: u16,
            /// The speed, whose sign does not count.
            speed: Operand,
            /// The lowest and the highest rate. Neither is negative.
            rates: [f32; 2],
        },
    }

    /// Inputs to pick from at random.
    pub struct Random {
        /// The input nodes.
        pub inputs: Vec<u16>,
        /// How likely each input is, against the others.
        pub weights: Vec<f32>,
        /// Whether the input that last played is left out of the next pick.
        pub avoids_repeats: bool,
    }

    /// A clip node or a cycle that some [clip set](super::ClipSets) changes.
    pub struct Variants {
        /// The different versions of it, which are all of one kind and have this node's path.
        pub inputs: Vec<u16>,
        /// For the graph's own clips and then for each set, the position of its version in `inputs`.
        pub of_set: Vec<u8>,
    }

    /// A number that a node reads at every step.
    #[derive(Copy)]
    pub enum Operand {
        /// A fixed number.
        Constant(f32),
        /// A parameter's index, and the component to read: 0, or 1 for the y of a `Vec2`.
        Parameter(u16, u8),
    }

    /// One clip, with its own playhead.
    pub struct ClipNode {
        /// An index into the archive's clips.
        pub clip: u32,
        /// What the playhead does at the ends of the clip.
        pub loop_mode: LoopMode,
        /// Whether the clip plays from its end to its start.
        pub backward: bool,
        /// The clip's sync markers, if it has any, loops linearly and plays forwards.
        pub sync_track: Option<SyncTrack>,
    }

    /// One clip, or a blend space of clips that share one phase.
    pub struct Cycle {
        /// A clip and its loop mode for each point of the layout. If there are several, none has
        /// zero length.
        pub clips: Vec<(u32, LoopMode)>,
        /// A bit for each clip that plays from its end to its start. Its sync markers count from its
        /// end too.
        pub backward: u64,
        /// The clips' positions in the blend space.
        pub layout: Layout,
        /// Whether only the nearest clip has weight.
        pub discrete: bool,
        /// A fixed length for the cycle. `None` means the weighted mean of the clips' lengths.
        pub period: Option<Time>,
        /// The playback rate.
        pub speed: f32,
        /// A factor that `speed` is multiplied by.
        pub speed_factor: Operand,
        /// The sync markers, if the clips sync by markers rather than by phase. Every clip then
        /// loops linearly.
        pub sync_track: Option<SyncTrack>,
    }

    /// The sync markers of some clips, which all repeat one pattern of names, such as left, right.
    pub struct SyncTrack {
        /// A number that is the same for all the nodes of a graph that have this pattern of names.
        pub pattern: u16,
        /// How many markers the pattern has.
        pub marker_count: u16,
        /// The number of markers after which all the clips are back where they began: the least
        /// common multiple of their counts.
        pub total: u16,
        /// For each clip, the rising times of one loop of its markers, a multiple of `marker_count` of
        /// them. The list starts at the earliest marker that begins the pattern, and ends with that
        /// marker again. Times past the end of the loop have the clip's length added.
        ///
        /// For a clip node that plays once, the list starts at or before zero and ends past its length.
        pub times: Vec<Vec<Time>>,
    }

    /// The positions of a blend space's inputs, and of the blend among them.
    pub enum Layout {
        /// One input, with nothing to blend.
        Single,
        /// A one-dimensional space.
        Line {
            /// The position of the blend.
            position: Operand,
            /// Each input's position and index, in rising order of position.
            points: Vec<(f32, u16)>,
        },
        /// A two-dimensional space.
        Plane {
            /// The position of the blend.
            position: [Operand; 2],
            /// Each input's position.
            points: Vec<[f32; 2]>,
            /// The triangles between the points, none of them flat. There are none if the points
            /// lie on a line.
            triangles: Vec<[u16; 3]>,
            /// The edges that only one triangle has or, without triangles, the segments of the
            /// line. There are none if there is one point.
            outline: Vec<[u16; 2]>,
        },
    }

    /// A blend space whose inputs each keep their own time.
    pub struct Space {
        /// A node for each point of the layout.
        pub inputs: Vec<u16>,
        /// The inputs' positions in the space.
        pub layout: Layout,
        /// Which inputs have weight.
        pub choice: Choice,
        /// Whether inputs with no weight play on.
        pub sync: bool,
        /// Whether those of the position's own segment or triangle do, in any case.
        pub syncs_neighbours: bool,
    }

    /// Which inputs of a blend space have weight.
    #[derive(Copy, Eq)]
    pub enum Choice {
        /// The inputs around the position.
        Interpolated,
        /// The nearest input.
        Discrete,
        /// The nearest input, which takes its time from the input that was nearest before.
        DiscreteCarry,
    }

    /// Two or three inputs, weighted by an amount.
    pub struct Mix {
        /// How the inputs are combined.
        pub kind: MixKind,
        /// The input nodes: the base and the overlay, or the negative overlay, the base and the
        /// positive one.
        pub inputs: Vec<u16>,
        /// The weight of the overlay, which is not clamped.
        pub amount: Operand,
        /// An index into the archive's filters.
        pub filter: Option<u16>,
        /// Whether inputs with no weight play on.
        pub sync: bool,
    }

    /// What the other inputs of a mix do to its base.
    #[derive(Copy, Eq)]
    pub enum MixKind {
        /// The overlay replaces the base.
        Blend,
        /// The overlay is added to the base.
        Add,
        /// The overlay is subtracted from the base.
        Subtract,
    }

    /// An input that plays over another when it is fired.
    pub struct OneShot {
        /// The node that plays all the time.
        pub base: u16,
        /// The node that plays when fired.
        pub shot: u16,
        /// A parameter whose choices are fire, abort and fade out.
        pub request: u16,
        /// The shot's fade in.
        pub fade_in: Fade,
        /// The shot's fade out.
        pub fade_out: Fade,
        /// Whether the shot adds to the base, rather than replacing it.
        pub additive: bool,
        /// Whether a shot that loops ends with its first cycle.
        pub break_loop: bool,
        /// The delay before the shot fires again by itself, if it does.
        pub auto_restart: Option<AutoRestart>,
        /// An index into the archive's filters.
        pub filter: Option<u16>,
        /// Whether the base plays on while it has no weight.
        pub sync: bool,
    }

    /// The fade at one end of a one-shot.
    pub struct Fade {
        /// The length of the fade. Zero makes a cut.
        pub duration: Time,
        /// The easing of the fade.
        pub curve: Ease,
    }

    /// How long a one-shot waits, after it ends, to fire again.
    #[derive(Copy)]
    pub struct AutoRestart {
        /// The shortest wait.
        pub delay: Time,
        /// The most that is added to the wait at random.
        pub extra: Time,
    }
}

impl Layout {
    /// The number of inputs.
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
