use crate::{LoopMode, Time};

/// A frame of a timeline with its times worked out, ready to be drawn. Times are the timeline's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Block {
    /// When the frame's action starts.
    pub start: Time,
    /// How long the action runs. The timeline's length may cut it shorter.
    pub duration: Time,
    /// Whether the duration follows the action's length.
    pub is_auto: bool,
    /// The action's own length, which is one lap if it loops.
    pub action_length: Time,
    /// How the action fills a longer duration.
    pub loop_mode: LoopMode,
    /// The row that the block is drawn in. No two blocks overlap in one.
    pub lane: u32,
    /// What a document calls the action, except that `play` is either `clip` or `timeline`.
    pub kind: &'static str,
    /// The name of the clip, timeline or method, or else the path that the action drives, relative
    /// to the target.
    pub name: String,
    /// The path of the node that the action acts on.
    pub target: String,
    /// The keys of a track, the frames of a sprite or the ends of a timed action, in order. They
    /// are those of the first lap, and include any that are cut off.
    pub keys: Vec<Time>,
    /// The name of each call, span and sound, and when it starts, over all laps.
    pub events: Vec<(Time, String)>,
}

impl Block {
    /// When the frame's action stops.
    pub fn end(&self) -> Time {
        self.start + self.duration
    }
}
