//! Checks an instance's open spans and voices against what its step played.

use throng_formats::events::Action;

use super::cues::{Cue, CueFinder, CueKind, fades_out, mask_factor};
use super::open::{EntryId, Open, OpenLists};
use crate::archive::Archive;
use crate::plan::{Interval, Masks, Motion, SeekMode};

/// A smaller change of gain is not worth a command.
const LEAST_GAIN_CHANGE: f32 = 0.000_05;

impl CueFinder {
    /// Ends the spans and voices that an instance's step no longer plays, and follows the weights of
    /// its voices. Without `intervals` it is paused or skipped, and only its voices run out.
    pub(crate) fn review(
        &mut self,
        archive: &Archive,
        lists: &OpenLists,
        slot: usize,
        intervals: Option<&[Interval]>,
        masks: &Masks,
    ) {
        for (index, (entry, open)) in lists.of(slot).enumerate() {
            let mut cue = |weight, kind| self.cues.push(Cue { slot: slot as u32, weight, kind });
            let (id, keys) = (open.id, archive.events(open.track));
            let key = &keys[open.key as usize];
            let fires = |interval: &Interval| !interval.muted.has(keys, key);
            let playing = intervals.map(|intervals| {
                let own = intervals.iter().filter(|interval| interval.track == open.track);
                // A voice plays on with its clip, even once that may start no more.
                let takes_muted = open.voice.is_some() && !own.clone().any(fires);
                own.filter(move |interval| takes_muted || fires(interval))
            });

            let over = match (key.action, open.voice, playing) {
                (_, Some(voice), _) if voice.is_over() => true,
                // A seek starts again whatever covers its target.
                (_, Some(_), Some(playing))
                    if playing
                        .clone()
                        .any(|interval| matches!(interval.motion, Motion::Sought(_))) =>
                {
                    true
                }
                (Action::Audio(sound), Some(voice), Some(playing)) if sound.blended => {
                    let weight = |interval: &Interval| {
                        interval.weight.abs() * mask_factor(archive, masks, interval, key)
                    };
                    let weight: f32 = playing.clone().map(weight).sum();
                    // A clip whose fade has yet to start has no weight, but will have.
                    let silent = playing
                        .clone()
                        .all(|interval| interval.event_weight <= 0.0 || fades_out(interval));
                    if !silent && (sound.volume * weight - voice.gain).abs() >= LEAST_GAIN_CHANGE {
                        cue(weight, CueKind::Reweigh { entry, id });
                    }
                    silent
                }
                (Action::SpanStart(end), _, Some(playing)) => {
                    // A clip that fades into itself is inside the span once for each playhead.
                    let end = keys[end as usize].at;
                    let inside = playing.filter(|interval| {
                        interval.stays_within(key.at..=end) && !backs_out(interval, key.at, end)
                    });
                    let twin = |(_, other): &(EntryId, &Open)| {
                        (other.track, other.key) == (open.track, open.key)
                    };
                    inside.count() <= lists.of(slot).skip(index + 1).filter(twin).count()
                }
                _ => false,
            };
            if over {
                cue(open.weight, CueKind::Release { entry, id });
            }
        }
    }
}

/// Whether a playhead sets off outwards from an end of a span, and so does not pass that key.
fn backs_out(Interval { sweep, motion, .. }: &Interval, start: i64, end: i64) -> bool {
    matches!(motion, Motion::Played { .. } | Motion::Sought(SeekMode::Replay))
        && sweep.distance > 0.0
        && sweep.from == if sweep.backward { start } else { end }
}
