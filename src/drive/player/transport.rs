//! One instance's player, and what playing, queueing and seeking do to it.

use throng_formats::Time;
use throng_formats::clips::LoopMode;
use throng_formats::limits::MAX_FADING;

use super::cross_fade::CrossFade;
use super::request::{Play, PlayerState};
use crate::archive::Archive;
use crate::drive::follow::ChildPlayback;
use crate::drive::playback::Playback;
use crate::error::Result;
use crate::plan::{Contribution, Ending, Motion, PlanWriter, SeekMode};
use crate::save::{Reader, Writer, tags};
use crate::time::{Rate, Sweep, event_weight};

/// The most clips that can wait their turn.
pub(crate) const MAX_QUEUED: usize = 8;
/// The most clips that a player blends.
pub(crate) const MAX_SAMPLES: usize = MAX_FADING + 1;

type Clips = CrossFade<Playback>;

/// One instance's player.
pub(crate) struct Player {
    status: Status,
    /// Apart from the status, since a finished clip may still have a fade or a successor to hold.
    paused: bool,
    /// Whether its clip has just finished, and names one to follow if none is queued.
    linked: bool,
    queued: u8,
    clips: Clips,
    queue: [u32; MAX_QUEUED],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    /// It has never played.
    Empty,
    /// It is part-way through its clip.
    Playing,
    /// It holds the end of its clip.
    Finished,
    /// It reads as rewound, but keeps the pose that it had, to fade from.
    Stopped,
}

impl Player {
    pub(crate) const BYTES: usize = size_of::<Self>() + Clips::BYTES_OUT_OF_LINE;

    pub(crate) fn new() -> Self {
        Self {
            status: Status::Empty,
            paused: false,
            linked: false,
            queued: 0,
            clips: CrossFade::new(Playback::default()),
            queue: [0; MAX_QUEUED],
        }
    }

    /// Makes it as new, without allocating.
    pub(crate) fn clear(&mut self) {
        (self.status, self.paused, self.linked, self.queued) = (Status::Empty, false, false, 0);
        self.clips.cut_to(Playback::default());
    }

    pub(crate) fn queued(&self) -> usize {
        self.queued.into()
    }

    /// The clip that it is part-way through, playing or paused.
    pub(crate) fn underway(&self) -> Option<&Playback> {
        (self.status == Status::Playing).then_some(&self.clips.current)
    }

    /// The clip that it last played.
    pub(crate) fn current(&self) -> Option<&Playback> {
        (self.status != Status::Empty).then_some(&self.clips.current)
    }

    pub(crate) fn describe(&self, archive: &Archive) -> PlayerState {
        let moved = self.current().filter(|_| self.status != Status::Stopped);
        PlayerState {
            clip: self.current().map(|current| archive.clip_id(current.clip)),
            time: moved.map_or(Time::ZERO, |current| current.time(archive)),
            playing: self.is_playing(),
            queued: self.queued(),
        }
    }

    pub(crate) fn pause(&mut self) {
        self.paused = true;
    }

    pub(crate) fn resume(&mut self) {
        self.paused = false;
    }

    pub(crate) fn stop(&mut self) {
        if self.status != Status::Empty {
            (self.status, self.linked, self.queued) = (Status::Stopped, false, 0);
            self.clips.weighted().for_each(|(playback, _)| playback.freeze());
        }
    }

    /// Leaves it where a parent's sub-animation track has put it.
    pub(super) fn follow(&mut self, child: ChildPlayback) {
        self.clear();
        self.status = if child.has_ended { Status::Finished } else { Status::Playing };
        self.clips.cut_to(child.playback);
    }

    /// Whether a step has nothing to do, so that it keeps its pose and its values.
    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        // A fade that outlasts its clip runs on, so that the pose does not jump.
        let fades_on = || self.status == Status::Finished && self.clips.is_fading();
        self.paused || !(self.is_playing() || fades_on())
    }

    #[inline]
    pub(crate) fn is_playing(&self) -> bool {
        !self.paused && (self.status == Status::Playing || self.is_between_clips())
    }

    #[inline]
    fn is_between_clips(&self) -> bool {
        self.status == Status::Finished && (self.queued > 0 || self.linked)
    }
}

/// What a player's clips and fades are looked up in.
#[derive(Clone, Copy)]
pub(crate) struct Transport<'a> {
    pub(super) archive: &'a Archive,
    pub(super) default_fade: Time,
}

impl Transport<'_> {
    /// `reversed` says that the instance's own time runs backwards.
    pub(crate) fn play(&self, player: &mut Player, play: &Play, reversed: bool) {
        let (clip, rate) = (play.clip.index() as u32, Rate::new(play.speed.into()));
        if player.underway().is_some_and(|current| current.clip == clip) {
            player.clips.current.rate = rate;
            player.resume();
        } else {
            player.queued = 0;
            self.start(player, clip, play.loop_mode, rate, play.fade, reversed);
        }
    }

    /// There must be room in the queue.
    pub(crate) fn queue(&self, player: &mut Player, clip: u32, reversed: bool) {
        if player.underway().is_none() && player.queued == 0 {
            self.start(player, clip, None, Rate(Rate::ONE), None, reversed);
        } else if let Some(place) = player.queue.get_mut(usize::from(player.queued)) {
            *place = clip;
            player.queued += 1;
        }
    }

    fn start(
        &self,
        player: &mut Player,
        clip: u32,
        mode: Option<LoopMode>,
        rate: Rate,
        fade: Option<Time>,
        reversed: bool,
    ) {
        let stored = self.archive.stored_clip(clip);
        let next = Playback::starting(self.archive, clip, mode, rate, reversed);
        let fade = player.current().map_or(Time::ZERO, |from| {
            let links = stored.links.as_deref();
            let of_pair = || Some(links?.fades_from.iter().find(|pair| pair.0 == from.clip)?.1);
            fade.or_else(of_pair).or_else(|| links?.fade).unwrap_or(self.default_fade)
        });
        player.clips.fade_to(next, fade);
        (player.status, player.paused, player.linked) = (Status::Playing, false, false);
    }

    #[cold]
    fn start_successor(&self, player: &mut Player, reversed: bool) {
        let mut successor = self.clip_after(player.clips.current.clip);
        if player.queued > 0 {
            successor = Some(player.queue[0]);
            player.queue.rotate_left(1);
            player.queued -= 1;
        }
        if let Some(clip) = successor {
            self.start(player, clip, None, Rate(Rate::ONE), None, reversed);
        }
    }

    fn clip_after(&self, clip: u32) -> Option<u32> {
        self.archive.stored_clip(clip).links.as_ref()?.next
    }

    #[inline]
    pub(super) fn step(&self, player: &mut Player, plan: &mut PlanWriter<'_>) {
        if player.is_between_clips() {
            self.start_successor(player, plan.reversed);
        }
        let weight = step_fading(&mut player.clips, plan);
        let sweep =
            player.clips.current.step(Contribution::plain(weight), event_weight(weight), plan);
        if let Some(sweep) = sweep.filter(|it| it.is_over() && player.status == Status::Playing) {
            self.finish(player, Time::from_units(sweep.to), plan);
        }
    }

    #[cold]
    fn finish(&self, player: &mut Player, at: Time, plan: &mut PlanWriter<'_>) {
        let clip = player.clips.current.clip;
        (player.status, player.linked) = (Status::Finished, self.clip_after(clip).is_some());
        player.clips.current.freeze();
        plan.end(Ending::Player { clip, at });
    }
}

/// Steps the fade and the clips that are fading out. Returns the weight of the current one.
#[inline(always)]
fn step_fading(clips: &mut Clips, plan: &mut PlanWriter<'_>) -> f32 {
    if clips.is_fading() { step_outgoing(clips, plan) } else { 1.0 }
}

#[inline(never)]
fn step_outgoing(clips: &mut Clips, plan: &mut PlanWriter<'_>) -> f32 {
    clips.advance(plan.dt);
    // Only the current clip drives sub-animations.
    let leads = std::mem::take(&mut plan.leads);
    for (playback, weight) in clips.outgoing() {
        playback.step(Contribution::plain(weight), event_weight(weight), plan);
    }
    plan.leads = leads;
    let weight = clips.incoming();
    clips.settle();
    weight
}

impl Player {
    /// A step in which it jumps to a time of its clip.
    pub(super) fn seek(&mut self, time: Time, mode: SeekMode, plan: &mut PlanWriter<'_>) {
        let archive = plan.archive;
        let from = self.describe(archive).time;
        let old = self.clips.current;
        let course = old.course(archive);
        let to = time.clamp(Time::ZERO, Time::from_units(course.length));
        let rate = if self.underway().is_some() { old.rate } else { Rate(Rate::ONE) };
        let mut sought = Playback::new(archive, old.clip, Some(old.mode), to, rate);
        (sought.starting, sought.follows_clip) = (false, old.follows_clip);

        if self.status == Status::Stopped {
            self.clips.cut_to(sought);
        }
        self.clips.current = sought;
        let last = if (rate.0 < 0) != plan.reversed { 0 } else { course.length };
        if old.mode == LoopMode::None && to.units() == last {
            self.status = Status::Finished;
            self.clips.current.freeze();
        } else {
            (self.paused, self.status) = (!self.is_playing(), Status::Playing);
        }
        self.linked = false;

        let weight = step_fading(&mut self.clips, plan);
        let mut sweep = Sweep::jump(course, from.units(), to.units());
        if mode == SeekMode::Replay && old.starting {
            // From just outside the clip, so as to cross the keys that it starts on.
            let outside = if from == Time::ZERO { -1 } else { course.length + 1 };
            sweep = Sweep::jump(course, outside, to.units());
        }
        // The keys that it replays are ordered as if it had played there.
        plan.dt = to - from;
        plan.add_clip(
            old.clip,
            sweep,
            Motion::Sought(mode),
            Contribution::plain(weight),
            event_weight(weight),
        );
    }
}

tags! {
    Status: Self::Empty, Self::Playing, Self::Finished, Self::Stopped;
}

impl Player {
    pub(crate) fn write(&self, out: &mut Writer<'_>, archive: &Archive) {
        out.put(self.status).put(self.paused);
        if self.status != Status::Empty {
            self.clips.write(out.put(self.linked), |out, playback| playback.write(out, archive));
            out.list(&self.queue[..self.queued()], |out, &clip| _ = out.clip(archive, clip));
        }
    }

    /// If its clip is gone it has never played, and has nothing queued.
    pub(crate) fn read(&mut self, input: &mut Reader<'_>, archive: &Archive) -> Result<()> {
        self.clear();
        (self.status, self.paused) = (input.get()?, input.get()?);
        if self.status == Status::Empty {
            return Ok(());
        }
        self.linked = input.get()?;
        let is_there = self.clips.read(input, |input| Playback::read(input, archive))?;
        for _ in 0..input.count_up_to(MAX_QUEUED)? {
            if let Some(clip) = input.clip(archive)?.index {
                self.queue[usize::from(self.queued)] = clip;
                self.queued += 1;
            }
        }
        if !is_there {
            self.clear();
        }
        Ok(())
    }
}
