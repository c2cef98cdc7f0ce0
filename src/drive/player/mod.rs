//! Players: one clip at a time, with cross-fades and a queue.

mod backlog;
mod cross_fade;
mod request;
mod transport;

use throng_formats::Time;
use throng_formats::clips::RESET;
use throng_formats::setup::Preset;

pub(crate) use self::backlog::Backlog;
pub use self::request::{Play, PlayerState};
pub(crate) use self::request::{Request, check_fade};
pub(crate) use self::transport::Player;
use self::transport::{MAX_QUEUED, MAX_SAMPLES, Transport};
use super::base::BaseDriver;
use super::job::SoloStep;
use crate::archive::Archive;
use crate::batch::{bits, each};
use crate::error::{Error, Result};
use crate::ids::{ClipId, Instance};
use crate::jobs::Share;
use crate::jobs::Threads;
use crate::occupancy::Occupancy;
use crate::plan::{
    BatchWriter, Contribution, Ending, Listing, ListingSize, MAX_WEIGHT, Sample, SampleList,
};
use crate::reserve::{Reserved, reserve};
use crate::save::{Reader, Scope, Writer};

/// The samples of a player's last step. They are kept because a request changes the player at once,
/// but its pose only in the next step.
#[derive(Clone, Copy, Default)]
struct Shown {
    count: usize,
    samples: [KeptSample; MAX_SAMPLES],
}

/// A plain [`Sample`], in half the room.
#[derive(Clone, Copy, Default)]
struct KeptSample {
    time: Time,
    clip: u32,
    weight: f32,
}

impl Shown {
    #[inline]
    fn keep(&mut self, samples: &[Sample]) {
        self.count = samples.len();
        for (kept, &Sample { time, clip, weight, .. }) in std::iter::zip(&mut self.samples, samples)
        {
            *kept = KeptSample { time, clip, weight };
        }
    }

    #[inline]
    fn list(&self, samples: &mut SampleList<'_>) {
        for &KeptSample { time, clip, weight } in &self.samples[..self.count] {
            samples.push(clip, time.units(), Contribution::plain(weight));
        }
    }

    fn write(&self, out: &mut Writer<'_>, archive: &Archive) {
        out.list(&self.samples[..self.count], |out, sample| {
            out.clip(archive, sample.clip).put(sample.time).put(sample.weight);
        });
    }

    /// Leaves out the samples whose clips are gone.
    fn read(&mut self, input: &mut Reader<'_>, archive: &Archive) -> Result<()> {
        self.count = 0;
        for _ in 0..input.count_up_to(MAX_SAMPLES)? {
            let saved = input.clip(archive)?;
            let time = Time::from_units(input.time_in(saved)?);
            let weight = input.within(0.0..=MAX_WEIGHT, "a weight")?;
            if let Some(clip) = saved.index {
                self.samples[self.count] = KeptSample { time, clip, weight };
                self.count += 1;
            }
        }
        Ok(())
    }
}

/// The driver of a crowd of players.
pub(crate) struct Players {
    /// For each slot. Any beyond the last are spare, since a new one allocates.
    pub(crate) players: Vec<Player>,
    shown: Vec<Shown>,
    pub(crate) default_fade: Time,
    /// The global clip `RESET`.
    pub(crate) reset_clip: Option<ClipId>,
    /// The clip that a new instance plays.
    pub(crate) autoplay: Option<ClipId>,
    /// The requests that event handlers made, which wait for the next step.
    pub(crate) deferred: Backlog<(Instance, Request)>,
}

impl Players {
    pub(crate) fn new(archive: &Archive) -> Self {
        let setup = &archive.contents().setup;
        Self {
            players: Vec::new(),
            shown: Vec::new(),
            default_fade: setup.player.unwrap_or(Preset::PLAYER).fade,
            reset_clip: archive.clip(RESET).ok(),
            autoplay: setup.autoplay.as_ref().and_then(|name| archive.clip(name).ok()),
            deferred: Backlog::new(),
        }
    }

    /// `reversed` says that the instance's own time runs backwards.
    pub(crate) fn play(&mut self, archive: &Archive, slot: usize, play: &Play, reversed: bool) {
        self.transport(archive).play(&mut self.players[slot], play, reversed);
    }

    /// There must be [room](Self::check_queue) in the queue.
    pub(crate) fn queue(&mut self, archive: &Archive, slot: usize, clip: ClipId, reversed: bool) {
        self.transport(archive).queue(&mut self.players[slot], clip.index() as u32, reversed);
    }

    /// Fails if an instance's queue is full, or will be once its deferred requests apply.
    pub(crate) fn check_queue(&self, instance: Instance) -> Result<()> {
        let deferred = self.deferred.of(instance.slot()).filter(|(other, _)| *other == instance);
        let waiting =
            deferred.fold(self.players[instance.slot()].queued(), |waiting, (_, request)| {
                match request {
                    Request::Queue(_) => waiting + 1,
                    Request::Stop | Request::Reset(_) => 0,
                    _ => waiting,
                }
            });
        if waiting < MAX_QUEUED {
            return Ok(());
        }
        Err(Error::BadValue(format!("a player's queue holds {MAX_QUEUED} clips")))
    }

    /// Steps one player by itself, in the first lane of a batch.
    pub(super) fn step_alone(&mut self, step: &SoloStep, batch: &mut BatchWriter<'_>) {
        let (transport, slot) = (self.transport(batch.archive), batch.first_slot);
        let (player, mut plan) = (&mut self.players[slot], batch.plan(0));
        match *step {
            SoloStep::Apply => transport.step(player, &mut plan),
            SoloStep::Seek(time, mode) => player.seek(time, mode, &mut plan),
            SoloStep::Follow(ref follow) => {
                player.follow(follow.step(&mut plan, |clip, at| Some(Ending::Player { clip, at })))
            }
        }
        self.shown[slot].keep(batch.listing.of(0));
    }

    /// All the slots, to be split among jobs.
    pub(super) fn job(&mut self) -> PlayerJob<'_> {
        PlayerJob {
            default_fade: self.default_fade,
            players: Share::new(&mut self.players),
            shown: Share::new(&mut self.shown),
        }
    }

    fn transport<'a>(&self, archive: &'a Archive) -> Transport<'a> {
        Transport { archive, default_fade: self.default_fade }
    }
}

impl BaseDriver for Players {
    fn listing_size(&self) -> ListingSize {
        ListingSize { samples: MAX_SAMPLES, masks: 0 }
    }

    fn bytes_per_slot(&self) -> usize {
        Player::BYTES + size_of::<Shown>()
    }

    fn has_own_events(&self) -> bool {
        true
    }

    fn begin_step(&mut self, occupancy: &Occupancy, _threads: &Threads) -> Result<()> {
        self.deferred.reserve(occupancy.slot_count());
        Ok(())
    }

    fn reserve_slots(&mut self, slots: usize) -> Reserved {
        reserve(&mut self.players, slots)?;
        reserve(&mut self.shown, slots)
    }

    fn resize(&mut self, slots: usize) {
        self.players.resize_with(self.players.len().max(slots), Player::new);
        self.shown.resize(slots, Shown::default());
    }

    fn reset(&mut self, instance: Instance) {
        self.players[instance.slot()].clear();
        self.shown[instance.slot()].count = 0;
    }

    fn list(&self, _archive: &Archive, first_slot: usize, lanes: u64, listing: &mut Listing) {
        each(lanes).for_each(|lane| self.shown[first_slot + lane].list(&mut listing.rewrite(lane)));
    }

    fn write(&self, out: &mut Writer<'_>, archive: &Archive, scope: Scope<'_>) {
        if scope.is_whole() {
            out.put(self.default_fade);
        }
        for slot in scope.occupied() {
            self.players[slot].write(out, archive);
            self.shown[slot].write(out, archive);
        }
        let write = |out: &mut Writer<'_>, &(instance, request): &(Instance, Request)| {
            request.write(out.owner(scope, instance), archive);
        };
        match scope.only {
            Some(only) => out.list(self.deferred.of(only.slot()).filter(|it| it.0 == only), write),
            None => out.list(self.deferred.iter(), write),
        }
    }

    fn read(&mut self, input: &mut Reader<'_>, archive: &Archive, scope: Scope<'_>) -> Result<()> {
        if let Some(only) = scope.only {
            while self.deferred.pop(only.slot()).is_some() {}
        } else {
            while self.deferred.pop_oldest().is_some() {}
            self.default_fade = input.within(Time::ZERO.., "a fade")?;
        }
        for slot in scope.occupied() {
            self.players[slot].read(input, archive)?;
            self.shown[slot].read(input, archive)?;
        }
        for _ in 0..input.count()? {
            let instance = input.owner(scope)?;
            if let Some(request) = Request::read(input, archive)? {
                self.deferred.push(instance.slot(), (instance, request));
            }
        }
        Ok(())
    }
}

/// One job's share of a crowd of players.
pub(crate) struct PlayerJob<'a> {
    default_fade: Time,
    players: Share<'a, Player>,
    shown: Share<'a, Shown>,
}

impl PlayerJob<'_> {
    pub(super) fn split_before(&mut self, slot: usize) -> Self {
        Self {
            players: self.players.split_before(slot),
            shown: self.shown.split_before(slot),
            ..*self
        }
    }

    /// A bit for each player of a batch that has nothing to do.
    pub(super) fn idle(&self, first_slot: usize) -> u64 {
        bits(self.players.tail(first_slot), Player::is_idle)
    }

    /// Steps some `lanes`, and lists the `held` ones where they stand.
    #[inline(never)]
    pub(super) fn step(&mut self, lanes: u64, held: u64, batch: &mut BatchWriter<'_>) {
        let transport = Transport { archive: batch.archive, default_fade: self.default_fade };
        let (players, shown) =
            (self.players.tail_mut(batch.first_slot), self.shown.tail_mut(batch.first_slot));
        for lane in each(lanes) {
            transport.step(&mut players[lane], &mut batch.plan(lane));
            shown[lane].keep(batch.listing.of(lane));
        }
        for lane in each(held) {
            let mut plan = batch.plan(lane);
            shown[lane].list(&mut plan.samples);
            // A player that has stopped or finished keeps its pose, but not its spans.
            if players[lane].underway().is_some() {
                plan.hold_listed(0);
            }
        }
    }
}
