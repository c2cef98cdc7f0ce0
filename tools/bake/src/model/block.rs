use crate::{LoopMode, Time};

/// A frame of a timeline as it worked out, ready to be drawn. Times are the timeline's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Block {
    /// When its action starts.
    pub start: Time,
    /// How long that runs. The timeline's length may cut it shorter.
    pub duration: Time,
    /// Whether the duration follows the action's length.
    pub is_auto: bool,
    /// The action's own length, which is one lap if it loops.
    pub action_length: Time,
    /// How the action fills a longer duration.
    pub loop_mode: LoopMode,
    /// Its row. No two blocks overlap in one.
    pub lane: u32,
    /// What a document calls the action, except that `play` is either `clip` or `timeline`.
    pub kind: &'static str,
    /// The clip, the timeline, the method, or whatever it drives, read from the target.
    pub name: String,
    /// The path of the node that it acts on.
    pub target: String,
    /// The keys of a track, the frames of a sprite or the ends of a timed action, in order. They
    /// are those of the first lap, and include any that are cut off.
    pub keys: Vec<Time>,
    /// The name of each call, span and sound, and when it starts, over all laps.
    pub events: Vec<(Time, String)>,
}

impl Block {
    /// When its action stops.
    pub fn end(&self) -> Time {
        self.start + self.duration
    }
}
