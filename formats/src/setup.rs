//! The settings and values that a new crowd starts with, as imported from a scene.

use std::collections::BTreeMap;

use crate::Time;

stored! {
    /// The settings and values that a scene was saved with. A game can change any of them.
    #[derive(Default)]
    pub struct Setup {
        /// The settings of a crowd of players.
        pub player: Option<Preset>,
        /// The settings of a crowd of graphs, by the id of the graph that the crowd is made with.
        #[rkyv(with = rkyv::with::AsVec)]
        pub graphs: BTreeMap<String, Preset>,
        /// Initial values for properties that the game has not declared, by `node:property`.
        #[rkyv(with = rkyv::with::AsVec)]
        pub values: BTreeMap<String, [f32; 4]>,
        /// The name of the clip that a new player starts with. It is ignored if there is no such clip.
        pub autoplay: Option<String>,
    }

    /// The settings of a crowd.
    #[derive(Copy)]
    pub struct Preset {
        /// How the crowd blends values.
        pub blending: Blending,
        /// Whether root motion is along the root's own axes, rather than the clip's.
        pub local_root_motion: bool,
        /// The time scale of a new instance.
        pub time_scale: f32,
        /// A player's fade into clips that have none of their own.
        pub fade: Time,
    }

    /// How a crowd blends values. Joints and morph weights always blend deterministically.
    #[derive(Copy, Eq)]
    #[non_exhaustive]
    pub struct Blending {
        /// What becomes of the weight of clips that do not key a property.
        pub mode: BlendMode,
        /// How discrete tracks take part.
        pub discrete: DiscretePolicy,
    }

    /// What becomes of the weight of clips that do not key a property.
    #[derive(Copy, Eq)]
    #[non_exhaustive]
    pub enum BlendMode {
        /// The weight goes to the rest value, so the result never depends on what played before.
        /// The default for graphs and layers.
        Deterministic,
        /// The weight is shared among the clips that do key the property, and if there are none the
        /// property keeps its value. The default for players.
        Hold,
    }

    /// How discrete tracks take part in a blend. Where they do not blend, the heaviest wins, and
    /// the later on a tie. Sprite frames never blend.
    #[derive(Copy, Eq)]
    #[non_exhaustive]
    pub enum DiscretePolicy {
        /// Discrete tracks blend as numbers. The default for graphs and layers.
        ForceContinuous,
        /// Discrete tracks give way to any continuous track. The default for players.
        Recessive,
        /// Discrete tracks win over continuous tracks.
        Dominant,
    }
}

impl Blending {
    /// Blending with this mode and this policy for discrete tracks.
    pub const fn new(mode: BlendMode, discrete: DiscretePolicy) -> Self {
        Self { mode, discrete }
    }
}

impl Preset {
    /// The default for a crowd of players.
    pub const PLAYER: Self = Self {
        blending: Blending { mode: BlendMode::Hold, discrete: DiscretePolicy::Recessive },
        ..Self::GRAPH
    };
    /// The default for a crowd of graphs or of layers.
    pub const GRAPH: Self = Self {
        blending: Blending {
            mode: BlendMode::Deterministic,
            discrete: DiscretePolicy::ForceContinuous,
        },
        local_root_motion: true,
        time_scale: 1.0,
        fade: Time::ZERO,
    };
}
