//! Starts voices and follows their gain, within the polyphony and the voice budget.

use throng_formats::Time;
use throng_formats::events::{Action, SoundSettings};

use super::open::{EntryId, Open, VoiceState};
use super::stage::EventStage;
use super::{EventKind, Voice};

/// A voice's claim on the budget.
#[derive(Clone, Copy)]
pub(super) struct Rank {
    /// The loudness, or below zero for a stale voice.
    priority: f32,
    id: u64,
    entry: EntryId,
}

impl Open {
    /// The command that starts its sound.
    #[inline]
    pub(super) fn audio_start(
        &self,
        sound: SoundSettings,
        offset: Time,
        duration: Option<Time>,
    ) -> EventKind {
        EventKind::AudioStart { voice: Voice(self.id), gain: self.gain(sound), offset, duration }
    }

    #[inline]
    fn gain(&self, sound: SoundSettings) -> f32 {
        sound.volume * if sound.blended { self.weight } else { 1.0 }
    }
}

impl EventStage {
    /// Counts time off the voices. They play at the pace of their clock, whatever their clip does.
    pub(crate) fn age_voices(&mut self, elapsed: impl Fn(usize) -> Time) {
        if self.open.voice_count() == 0 {
            return;
        }
        for (_, open) in self.open.all_mut() {
            if let Some(VoiceState { left, .. }) = &mut open.voice {
                *left -= elapsed(open.instance.slot());
            }
        }
    }

    /// Keeps the loudest voices that the budget allows, the older on a tie.
    pub(crate) fn keep_voice_budget(&mut self) {
        if let Some(budget) = self.settings.voice_budget.filter(|&it| self.open.voice_count() > it)
        {
            self.cull_voices(budget);
        }
        self.unjudged = self.queue.next_number();
    }

    /// Stops all but the first `budget` voices by rank. One that has only just started is withdrawn.
    fn cull_voices(&mut self, budget: usize) {
        let mut ranking = std::mem::take(&mut self.ranking);
        ranking.extend(self.open.all_mut().filter_map(|(entry, open)| {
            let priority = priority(open.voice?, self.audibility[open.instance.slot()]);
            Some(Rank { priority, id: open.id, entry })
        }));
        ranking.select_nth_unstable_by(budget, |a, b| {
            b.priority.total_cmp(&a.priority).then(a.id.cmp(&b.id))
        });
        ranking[budget..].sort_unstable_by_key(|rank| rank.id);
        for &Rank { id, entry, .. } in &ranking[budget..] {
            if id < self.unjudged {
                self.release(entry, None);
            } else {
                self.open.remove(entry);
                self.queue.withdraw(id);
                self.tally.events -= 1;
                self.tally.refused_voices += 1;
            }
        }
        ranking.clear();
        self.ranking = ranking;
    }

    /// Starts a sound `late` into itself, if its target has a voice to spare.
    pub(super) fn start_voice(
        &mut self,
        open: Open,
        sound: SoundSettings,
        length: Option<Time>,
        late: Time,
    ) {
        let offset = sound.start_offset + late;
        let duration = length.map(|length| length - offset - sound.end_offset);
        // Without a length there is no telling whether a sound still covers a later time.
        if duration.map_or(late > Time::ZERO, |duration| duration <= Time::ZERO) {
            return;
        }
        if self.voices_beside(&open).count() >= self.settings.polyphony {
            let stale = self.voices_beside(&open).find(|(_, voice)| voice.is_stale());
            let Some((entry, _)) = stale else {
                self.tally.refused_voices += 1;
                return;
            };
            self.release(entry, None);
        }

        let (kind, gain) = (open.audio_start(sound, offset, duration), open.gain(sound));
        if self.offer(self.event(&open, open.key, kind), None)
            && (duration.is_some() || self.settings.voice_budget.is_some())
        {
            let left = duration.unwrap_or(VoiceState::ASSUMED_LENGTH);
            let voice = Some(VoiceState { gain, left, is_timed: duration.is_some() });
            self.open.push(Open { voice, ..open });
        }
    }

    /// The voices that play on the same target of the same instance, oldest first.
    fn voices_beside(&self, open: &Open) -> impl Iterator<Item = (EntryId, VoiceState)> {
        let target = self.key(open).target;
        self.open.of(open.instance.slot()).filter_map(move |(entry, other)| {
            Some((entry, other.voice.filter(|_| self.key(other).target == target)?))
        })
    }

    /// Gives a voice the gain that goes with a new blend weight.
    pub(super) fn reweigh(&mut self, entry: EntryId, weight: f32) {
        let Some(&mut old) = self.open.get_mut(entry) else { return };
        let (Action::Audio(sound), Some(voice)) = (self.key(&old).action, old.voice) else {
            return;
        };
        let gain = sound.volume * weight;
        let open = Open { weight, voice: Some(VoiceState { gain, ..voice }), ..old };
        if self.offer(
            self.event(&open, open.key, EventKind::AudioGain { voice: Voice(open.id), gain }),
            Some(open.id),
        ) && let Some(stored) = self.open.get_mut(entry)
        {
            *stored = open;
        }
    }
}

fn priority(voice: VoiceState, audibility: f32) -> f32 {
    // Stale voices go first, the oldest before the others.
    if voice.is_stale() {
        return voice.left.as_secs_f64() as f32 - 1.0;
    }
    let loudness = voice.gain * audibility;
    // NaN is silence too. `max` would give either zero for −0, by processor.
    if loudness > 0.0 { loudness } else { 0.0 }
}
