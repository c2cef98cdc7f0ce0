//! Noticing a blend space that will freeze, because an imported clip in it does not loop.

use super::Compiler;
use crate::LoopMode;
use crate::json::Place;

/// What becomes of a clip's end, at some place in a graph.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::graph) enum ClipEnd {
    /// It holds its last pose, as may well be meant.
    #[default]
    Holds,
    /// It freezes the blend space around it.
    Freezes,
    /// A one-shot or a transition waits for it.
    Awaited,
}

impl Compiler<'_> {
    /// Compiles nodes whose ends are as `clip_end` says, unless something around them awaits those.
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

    /// For a clip whose node gives no loop mode.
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
