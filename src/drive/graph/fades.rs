//! A machine's cross-fade: the visits that are fading out, and each one's weight and time.

use bytemuck::{Pod, Zeroable};
use throng_formats::graphs::{Entry, Machine};
use throng_formats::limits::MAX_FADING;

use super::machines::Header;
use super::memory::{Actor, ActorMut, Batch, Maybe, Site, words_of};
use super::tasks::{Flags, Task};
use super::waves::Work;
use crate::time::{interrupt, progress};

pub(super) const OUTGOING_WORDS: u32 = words_of::<Outgoing>();

/// The last of a machine's own words, oldest visit first. It means nothing unless a fade is running.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Outgoing {
    /// Of the weight that the current visit leaves. The list ends at the first zero.
    pub(super) shares: [f32; MAX_FADING],
    pub(super) states: [u16; MAX_FADING],
}

impl<W: Batch> Actor<'_, W> {
    /// What is left of a machine's fade.
    pub(super) fn fade_left(&self, header: Header) -> i64 {
        let fade = header.fade.get().map(|fade| self.transition(fade));
        fade.map_or(0, |fade| fade.duration.units() - i64::from(header.elapsed))
    }

    fn incoming(&self, header: Header) -> f32 {
        let fade = header.fade.get().map(|fade| self.transition(fade));
        fade.map_or(1.0, |fade| progress(&fade.curve, header.elapsed.into(), fade.duration))
    }

    pub(super) fn outgoing_at(&self, site: Site) -> u32 {
        site.at + self.place(site.node).own_words - OUTGOING_WORDS
    }
}

impl ActorMut<'_> {
    /// Lets go of the outgoing visits if the last step ended the fade.
    #[inline(always)]
    pub(super) fn settle(&mut self, site: Site) -> Header {
        let mut header: Header = self.load(site.at);
        if header.fade != Maybe::NONE && self.fade_left(header) == 0 {
            header.fade = Maybe::NONE;
            self.store(site.at, header);
        }
        header
    }

    /// Makes outgoing visits of all that have weight, the current one too.
    pub(super) fn fade_out_all(&mut self, machine: &Machine, site: Site) {
        let header: Header = self.load(site.at);
        let (old, place) = (self.load::<Outgoing>(self.outgoing_at(site)), self.place(site.node));
        let (kept, shares) = interrupt(old.shares, self.incoming(header));
        let mut new = Outgoing { shares, states: [0; MAX_FADING] };
        let block = |visit: usize| site.at + place.own_words + visit as u32 * place.visit_words;
        for (index, source) in kept.enumerate() {
            let (state, visit) = match old.states.get(source) {
                Some(&state) => (state, source + 1),
                None => (header.state(machine), 0),
            };
            new.states[index] = state;
            self.copy(block(visit), block(index + 1), place.visit_words);
        }
        self.store(self.outgoing_at(site), new);
    }

    /// Moves the fade on, and gives each visit its task.
    #[inline(always)]
    pub(super) fn share_among_visits(
        &mut self,
        machine: &Machine,
        task: Task,
        work: &mut Work<'_>,
    ) {
        let header: Header = self.load(task.site.at);
        if header.fade != Maybe::NONE {
            self.share_in_fade(machine, task, header, work);
        } else if let Some(shown) = self.shown(machine, task.site) {
            work.tasks.push(self, task.at(shown));
        }
    }

    #[inline(never)]
    fn share_in_fade(
        &mut self,
        machine: &Machine,
        task: Task,
        mut header: Header,
        work: &mut Work<'_>,
    ) {
        let (site, held) = (task.site, task.is(Flags::HELD));
        if !held {
            header.elapsed += task.dt.units().abs().min(self.fade_left(header)) as u32;
            self.store(site.at, header);
        }
        let Some(current) = self.visit(site, header.state(machine), 0) else {
            // `End` has no pose to fade to, so the last state plays on until the fade is over.
            return self
                .shown(machine, site)
                .into_iter()
                .for_each(|shown| work.tasks.push(self, task.at(shown)));
        };

        let (incoming, is_over) = (self.incoming(header), self.fade_left(header) == 0);
        let Outgoing { shares, states } = self.load(self.outgoing_at(site));
        let count = shares.iter().take_while(|&&share| share > 0.0).count();
        let mut visits = [(current, incoming); MAX_FADING + 1];
        for index in 0..count {
            let visit = self.visit(site, states[index], index as u32 + 1).unwrap_or(current);
            visits[index] = (visit, shares[index] * (1.0 - incoming));
        }
        let visits = &mut visits[..=count];
        let mut steps = [task.dt; MAX_FADING + 1];
        let entry = header.fade.get().map(|fade| self.transition(fade).entry);
        if !held && let Some(entry @ (Entry::Phase | Entry::Marker)) = entry {
            self.keep_in_step(visits, entry == Entry::Marker, &mut steps);
        }

        for index in 0..=count {
            let (visit, weight) = visits[index];
            // A state with a home plays once, however many of the visits are to it.
            if let Some(later) = visits[index + 1..].iter_mut().find(|later| later.0.at == visit.at)
            {
                later.1 += weight;
                continue;
            }
            let is_current = index == count;
            let at_end = weight == 0.0 && if is_current { header.elapsed == 0 } else { is_over };
            let mut input = task.at(visit).fading(weight, at_end);
            input.dt = steps[index];
            work.tasks
                .push(self, input.flagged(Flags::SOUGHT, is_current && task.is(Flags::SOUGHT)));
        }
    }
}
