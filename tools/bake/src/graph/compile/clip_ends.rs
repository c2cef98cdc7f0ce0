//! Noticing a blend space that will freeze, because an imported clip in it does not loop.

use super::Compiler;
use crate::LoopMode;
use crate::json::Place;

/// What it means for a clip to reach its end, at some place in a graph.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::graph) enum ClipEnd {
    /// The clip holds its last pose, as may well be meant.
    #[default]
    Holds,
    /// The clip freezes the blend space around it.
    Freezes,
    /// A one-shot or a transition waits for the end.
    Awaited,
}

impl Compiler<'_> {
    /// Runs `compile` with `clip_end` in force. An enclosing [`ClipEnd::Awaited`] takes precedence.
    pub(in crate::graph) fn with_clip_end<T>(
        &mut self,
        clip_end: ClipEnd,
        compile: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.clip_end;
        self.clip_end = if outer == ClipEnd::Awaited { outer } else { clip_end };
        let compiled = compile(self);
        self.clip_end = outer;
        compiled
    }

    /// Warns if a clip would freeze its blend space only because the import guessed that it does
    /// not loop. Called for nodes that give no loop mode.
    pub(in crate::graph) fn warn_of_freezing(&mut self, clip: u32, place: &Place) {
        if let Some(clip) = self.clip_at(clip).filter(|_| self.clip_end == ClipEnd::Freezes)
            && clip.provenance.loop_is_guessed
            && clip.loop_mode == LoopMode::None
            && clip.moves()
        {
            let cause = format!(
                "{:?} does not loop, so the blend space freezes at its end: give the clip or its \
                 node \"loop\": \"linear\", or \"none\" if that is meant",
                clip.name
            );
            self.report.warning(place, cause);
        }
    }
}
