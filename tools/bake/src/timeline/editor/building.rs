//! Building an edit's result as the bake would, but without the work that no edit can affect.

use std::collections::HashSet;
use std::path::Path;

use throng_formats::source::clips::Document;

use super::{Draft, Editor, refusal};
use crate::import::apply_clips;
use crate::model::{Clip, Model};
use crate::timeline::actions::rig_of;
use crate::timeline::{Action, Block, Frame, Timeline, lanes};
use crate::{Builder, Diagnostic, Error};

/// Applies a document to a model, all but its removals.
pub(super) fn apply(base: Model, document: &Document) -> Result<Model, Error> {
    let mut builder = Builder::from(base);
    apply_clips(&Document { remove: Vec::new(), ..document.clone() }, Path::new(""), &mut builder);
    build(builder, &document.remove)
}

impl Editor {
    /// Tries a change on a copy. Returns the new timelines and their clips, or why it is refused.
    pub(super) fn propose(
        &self,
        change: impl FnOnce(&Self, &mut Draft) -> Result<(), Error>,
    ) -> Result<(Draft, Vec<Clip>), Error> {
        self.require_paused()?;
        let mut draft = Draft { timelines: self.document.timelines.clone(), open: self.open };
        let shown = &self.model.clips[self.first_timeline()..];
        draft.timelines.iter_mut().zip(shown).for_each(|(it, clip)| write_lanes(it, clip));
        change(self, &mut draft)?;

        let mut clips = self.flatten(&draft.timelines)?;
        self.require_savable(&draft.timelines)?;
        for (timeline, clip) in draft.timelines.iter_mut().zip(&mut clips) {
            let earlier = shown.iter().find(|earlier| earlier.name == clip.name);
            let earlier = earlier.and_then(|it| it.timeline.as_deref()).unwrap_or_default();
            settle_lanes(timeline, clip, earlier);
        }
        Ok((draft, clips))
    }

    /// The clips that these timelines would have, in place of the document's.
    pub(super) fn flatten(&self, timelines: &[Timeline]) -> Result<Vec<Clip>, Error> {
        let frames = timelines.iter().flat_map(|timeline| &timeline.frames);
        let played = HashSet::<_>::from_iter(frames.filter_map(|frame| match &frame.action {
            Action::Play(name) => Some(name),
            _ => None,
        }));
        let others = self.model.clips[..self.first_timeline()].iter();
        let others = others
            .map(|clip| if played.contains(&clip.name) { clip.clone() } else { outline(clip) });

        let mut builder = Builder::from(Model { clips: others.collect(), ..rig_of(&self.model) });
        builder.timelines_in(timelines, Some(Path::new("")));
        Ok(build(builder, &self.document.remove)?.clips.split_off(self.first_timeline()))
    }

    /// Refuses numbers that JSON cannot hold, even those that the bake ignores, as in a disabled
    /// track.
    fn require_savable(&self, timelines: &[Timeline]) -> Result<(), Error> {
        let reads_back = |frame: &Frame| {
            let read = serde_json::to_value(frame).and_then(serde_json::from_value::<Frame>);
            read.is_ok_and(|read| read == *frame)
        };
        for (number, timeline) in timelines.iter().enumerate() {
            for (index, frame) in timeline.frames.iter().enumerate() {
                if self.frame_at(number, index) != Some(frame) && !reads_back(frame) {
                    let cause = "has a number that is not finite, and so could not be saved";
                    return Err(refusal(format_args!("frame {index} {cause}")));
                }
            }
        }
        Ok(())
    }
}

/// Builds the model without the removals, after checking that it is also valid with them.
fn build(builder: Builder, remove: &[String]) -> Result<Model, Error> {
    let unfiled = |error: Error| error.map(|problem| Diagnostic { file: None, ..problem });
    if !remove.is_empty() {
        let removals = Document { remove: remove.to_vec(), ..Document::default() };
        let mut left = builder.clone();
        apply_clips(&removals, Path::new(""), &mut left);
        left.build().map_err(unfiled)?;
    }
    builder.build().map_err(unfiled)
}

/// The parts of a clip that a timeline can clash with without playing it: its name, its links and
/// the types of its properties. That leaves out the joints' keys, which are most of any library.
fn outline(clip: &Clip) -> Clip {
    let (links, values, timeline) =
        (clip.links.clone(), clip.values.clone(), clip.timeline.clone());
    Clip { links, values, timeline, ..Clip::new(&clip.name, clip.length) }
}

/// Moves overlapping frames apart. Of two, the one that is where it was `earlier` keeps its lane.
fn settle_lanes(timeline: &mut Timeline, clip: &mut Clip, earlier: &[Block]) {
    let place = |block: &Block| (block.start, block.duration, block.lane);
    let blocks = clip.timeline.iter_mut().flatten().zip(&timeline.frames).enumerate();
    let mut blocks = Vec::from_iter(blocks.map(|(index, (block, frame))| {
        block.lane = frame.lane;
        (earlier.get(index).map(place) != Some(place(block)), block)
    }));
    blocks.sort_by_key(|&(has_moved, _)| has_moved);
    lanes::settle(blocks.into_iter().map(|(_, block)| block));
    write_lanes(timeline, clip);
}

/// Puts each frame in the lane that it is shown in, so that it stays there.
fn write_lanes(timeline: &mut Timeline, clip: &Clip) {
    for (frame, block) in timeline.frames.iter_mut().zip(clip.timeline.iter().flatten()) {
        frame.lane = block.lane;
    }
}
