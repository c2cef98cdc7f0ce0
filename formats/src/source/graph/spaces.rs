//! Blend spaces.

use super::{Node, Operand};

document! {
    /// Nodes along a line. The two either side of the position share the weight.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct BlendSpace1d {
        /// The blend position. Without one, the node makes the parameter `blend_position`.
        pub position: Option<Operand>,
        /// The initial value of the node's own parameter. Defaults to 0.
        pub default: Option<f64>,
        /// The points, from 1 to 64 of them in any order.
        pub points: Vec<Point<f64>>,
        /// Which points have weight, and how they keep time.
        #[serde(flatten)]
        pub playback: Playback,
    }

    /// Nodes on a plane. The corners of the triangle around the position share the weight.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct BlendSpace2d {
        /// The blend position. Without one, the node makes the parameter `blend_position`.
        pub position: Option<Position>,
        /// The initial value of the node's own parameter. Defaults to the origin.
        pub default: Option<[f64; 2]>,
        /// The points, from 1 to 64 of them in any order.
        pub points: Vec<Point<[f64; 2]>>,
        /// The triangles, as indices into the points. Defaults to their Delaunay triangulation.
        #[serde(default, deserialize_with = "crate::source::whole")]
        pub triangles: Vec<[usize; 3]>,
        /// Which points have weight, and how they keep time.
        #[serde(flatten)]
        pub playback: Playback,
    }

    /// Where a blend is on a plane.
    #[serde(untagged)]
    pub enum Position {
        /// The name of a `Vec2` parameter.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "parameter")))]
        Parameter(String),
        /// An x and a y, each given apart.
        Axes([Operand; 2]),
    }

    /// A node's place in a blend space.
    #[non_exhaustive]
    pub struct Point<At> {
        /// The position at which the point plays alone.
        pub at: At,
        /// The node that the point plays.
        pub node: Node,
        /// The point's part of the path. Defaults to its index.
        pub name: Option<String>,
    }

    /// Which points of a blend space have weight, and how they keep time.
    #[derive(Copy, Default)]
    #[non_exhaustive]
    pub struct Playback {
        /// Which points have weight.
        #[serde(default)]
        pub mode: SpaceMode,
        /// How the points keep time.
        #[serde(default)]
        pub sync: SpaceSync,
        /// How long a cycle takes, under `cyclic_constant`.
        pub cycle_length: Option<f64>,
    }

    /// Which points of a blend space have weight.
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    #[non_exhaustive]
    pub enum SpaceMode {
        /// The points around the position.
        #[default]
        Interpolated,
        /// The nearest point.
        Discrete,
        /// The nearest point, which takes its time from the one before.
        DiscreteCarry,
    }

    /// How the points of a blend space keep time.
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    #[non_exhaustive]
    pub enum SpaceSync {
        /// Only the points with weight play.
        #[default]
        None,
        /// All points play, each at its own pace.
        Independent,
        /// The points are clips that share a phase. A cycle takes the weighted mean of their
        /// lengths.
        CyclicMutable,
        /// The points are clips that share a phase. A cycle takes `cycle_length`.
        CyclicConstant,
        /// The points are looping clips that pass the same sync marker at the same moment.
        Markers,
        /// The points of the segment or the triangle that the position is in play, as in Godot, even
        /// those that have no weight.
        Neighbours,
    }
}
