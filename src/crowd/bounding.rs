//! The bounds of a whole crowd's instances.

use super::{Control, Crowd};
use crate::bounds::Bounds;

impl Crowd {
    /// Bounds that hold for any instance, whatever it is told to play: any blend of the archive's
    /// clips, and in a crowd of graphs all that have been [added](Self::add_graph), with any clip
    /// as any kind of montage.
    ///
    /// [`Graph::bounds`](crate::Graph::bounds) and [`Archive::bounds`](crate::Archive::bounds) are
    /// tighter, for a game that knows what it will play.
    pub fn bounds(&self) -> Bounds {
        let graphs = if let Control::Graphs(cast) = &self.control { cast.graphs() } else { &[] };
        Bounds::of_anything(&self.archive, graphs)
    }
}
