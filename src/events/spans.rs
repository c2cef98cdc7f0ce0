//! One instance's open spans, in an update.
//!
//! Updates come many times a second, so a span that both sides have open goes on undisturbed.

use throng_formats::Time;
use throng_formats::events::Action;

use super::cues::{Cue, CueKind};
use super::open::Open;
use super::stage::EventStage;
use crate::error::Result;
use crate::ids::Instance;
use crate::save::{Reader, Writer};

impl EventStage {
    pub(crate) fn write_spans(&self, out: &mut Writer<'_>, instance: Instance) {
        let spans = self.open.of(instance.slot()).filter(|(_, open)| open.voice.is_none());
        out.list(spans, |out, (_, open)| {
            _ = out.key(&self.archive, open.track, open.key).put(open.weight)
        });
    }

    /// Ends the spans that an update lacks, and begins those that it adds.
    pub(crate) fn read_spans(&mut self, input: &mut Reader<'_>, instance: Instance) -> Result<()> {
        let (archive, slot, count) = (self.archive.clone(), instance.slot(), input.count()?);
        let next = |input: &mut Reader<'_>| -> Result<_> {
            Ok((input.key(&archive)?, input.get::<f32>()?))
        };
        let is_listed = |open: &Open| {
            let mut list = input.fork();
            (0..count).any(|_| next(&mut list).is_ok_and(|it| it.0 == Some((open.track, open.key))))
        };
        self.release_where(slot, |open| open.voice.is_none() && !is_listed(open));

        for _ in 0..count {
            let (Some((track, key)), weight) = next(input)? else { continue };
            input.require(
                matches!(archive.events(track)[key as usize].action, Action::SpanStart(_)),
                "a span",
            )?;
            let is_open =
                self.open.of(slot).any(|(_, open)| (open.track, open.key) == (track, key));
            if !is_open && !self.settings.muted {
                let kind = CueKind::Fire { track, key, late: Time::ZERO };
                self.act_on(instance, Cue { slot: slot as u32, weight, kind }, |_| false);
            }
        }
        Ok(())
    }
}
