//! What a new crowd starts with, where the source says more than its clips and graphs do.

use std::collections::BTreeMap;

use crate::Time;

stored! {
    /// The settings and values that a scene was saved with. A game can change any of them.
    #[derive(Default)]
    pub struct Setup {
        /// For a crowd of players.
        pub player: Option<Preset>,
        /// For a crowd that is made with the graph of this id.
        #[rkyv(with = rkyv::with::AsVec)]
        pub graphs: BTreeMap<String, Preset>,
        /// By `node:property`, the value of a property that the game has not declared.
        #[rkyv(with = rkyv::with::AsVec)]
        pub values: BTreeMap<String, [f32; 4]>,
    }

    /// The settings of a crowd.
    #[derive(Copy)]
    pub struct Preset {
        /// How it blends values.
        pub blending: Blending,
        /// Whether root motion is along the root's own axes, rather than the clip's.
        pub local_root_motion: bool,
        /// The time scale of a new instance.
        pub time_scale: f32,
        /// A player's fade into clips that name none.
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
        /// It goes to the rest value, so the result never depends on what played before. The default
        /// for graphs and layers.
        Deterministic,
        /// It is shared among the clips that do key the property, and if there are none the property
        /// keeps its value. The default for players.
        Hold,
    }

    /// How discrete tracks take part in a blend. Where they do not blend, the heaviest wins, and the
    /// later on a tie. Sprite frames never blend.
    #[derive(Copy, Eq)]
    #[non_exhaustive]
    pub enum DiscretePolicy {
        /// They blend as numbers. The default for graphs and layers.
        ForceContinuous,
        /// They give way to any continuous track. The default for players.
        Recessive,
        /// They win over continuous tracks.
        Dominant,
    }
}

impl Blending {
    /// With these two choices.
    pub const fn new(mode: BlendMode, discrete: DiscretePolicy) -> Self {
        Self { mode, discrete }
    }
}

impl Preset {
    /// Of a crowd of players, unless its archive has another.
    pub const PLAYER: Self = Self {
        blending: Blending { mode: BlendMode::Hold, discrete: DiscretePolicy::Recessive },
        ..Self::GRAPH
    };
    /// Of any other crowd.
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
