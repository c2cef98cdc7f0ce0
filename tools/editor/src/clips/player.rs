//! Playing one baked clip on the runtime's player.

use throng::glam::{Affine3A, Vec3};
use throng::{Archive, Contact, Crowd, Gait, Instance, LoopMode, Play, Result, SeekMode, Time};
use throng_cli::poser::Poser;

use super::Transport;

/// How many stretches a clip's root path is drawn in.
const PATH_STEPS: i64 = 48;

/// One instance that plays one clip. Times are in seconds.
pub struct ClipPlayer {
    pub name: String,
    pub crowd: Crowd,
    pub instance: Instance,
    pub playhead: f64,
    pub length: f64,
    pub loops: bool,
    pub is_playing: bool,
    /// Where root motion has taken the instance.
    pub placement: Affine3A,
    /// Where root motion takes it, at even times from the clip's start to its end.
    pub path: Vec<Vec3>,
}

impl ClipPlayer {
    pub(super) fn new(name: &str, archive: &Archive) -> Self {
        let mut crowd = Crowd::with_player(archive);
        let (instance, name, placement) = (crowd.spawn(), name.to_owned(), Affine3A::IDENTITY);
        Self {
            name,
            crowd,
            instance,
            playhead: 0.0,
            length: 0.0,
            loops: false,
            is_playing: true,
            placement,
            path: Vec::new(),
        }
    }

    pub fn gait(&self) -> Option<Gait<'_>> {
        let archive = self.crowd.archive();
        archive.gait(archive.clip(&self.name).ok()?).ok()?
    }

    /// The contacts that the playhead is in.
    pub fn planted(&self) -> impl Iterator<Item = Contact> {
        let is_in = |contact: &Contact| {
            let during = contact.during.start.as_secs_f64()..=contact.during.end.as_secs_f64();
            during.contains(&self.playhead)
                || self.loops && during.contains(&(self.playhead + self.length))
        };
        self.gait().into_iter().flat_map(|gait| gait.contacts()).filter(is_in)
    }

    /// Goes on with the latest archive, unless that lacks the clip.
    pub(super) fn follow(&mut self, archive: &Archive) -> Result<()> {
        if std::ptr::eq(self.crowd.archive().bytes(), archive.bytes()) && !self.path.is_empty() {
            return Ok(());
        }
        let clip = archive.clip_info(archive.clip(&self.name)?)?;
        let mut poser = Poser::new(archive, self.crowd.backend())?;
        let times =
            (0..=PATH_STEPS).map(|step| Time::from_units(clip.length.units() / PATH_STEPS * step));
        self.path = times
            .map(|time| Ok(poser.pose(Some(clip.id), time)?.root.translation))
            .collect::<Result<_>>()?;
        (self.length, self.loops) = (clip.length.as_secs_f64(), clip.loop_mode != LoopMode::None);
        self.start_at(archive, self.playhead)
    }

    /// Where the root is at a time of the clip.
    pub fn root_at(&self, seconds: f64) -> Vec3 {
        let steps = (seconds / self.length.max(1e-9)).clamp(0.0, 1.0) * PATH_STEPS as f64;
        self.path[steps.floor() as usize]
            .lerp(self.path[steps.ceil() as usize], steps.fract() as f32)
    }

    pub(super) fn transport(&mut self, order: Transport<'_>) -> Result<()> {
        let archive = self.crowd.archive().clone();
        match order {
            Transport::Play => {
                self.is_playing = true;
                if !self.crowd.player(self.instance)?.playing {
                    self.start_at(
                        &archive,
                        if self.playhead < self.length { self.playhead } else { 0.0 },
                    )?;
                }
            }
            Transport::Pause => self.is_playing = false,
            Transport::Scrub(seconds) => self.start_at(&archive, seconds)?,
            Transport::Advance(seconds) if self.is_playing => {
                self.crowd.advance_with(seconds, |_, _| {})?;
                self.is_playing = self.crowd.player(self.instance)?.playing;
                self.follow_player()?;
            }
            Transport::Advance(_) => {}
            Transport::FadeInto(clip, seconds) => {
                self.start_at(&archive, self.playhead)?;
                let mut play = Play::new(archive.clip(clip)?);
                play.fade = seconds.and_then(Time::from_secs_f64);
                self.crowd.play(self.instance, play)?;
                self.is_playing = true;
            }
        }
        Ok(())
    }

    /// Plays the clip alone from a time. A new crowd has no fade or value left from before.
    fn start_at(&mut self, archive: &Archive, seconds: f64) -> Result<()> {
        self.crowd = Crowd::with_player(archive);
        self.instance = self.crowd.spawn();
        self.crowd
            .play(self.instance, Play::new(archive.clip(&self.name)?).with_fade(Time::ZERO))?;
        self.crowd.advance_with(Time::ZERO, |_, _| {})?;
        self.crowd.seek(self.instance, seconds.clamp(0.0, self.length), SeekMode::Silent)?;
        self.follow_player()
    }

    fn follow_player(&mut self) -> Result<()> {
        let player = self.crowd.player(self.instance)?;
        if player.clip == self.crowd.archive().clip(&self.name).ok() {
            let root = self.crowd.root_pose(self.instance)?;
            self.playhead = player.time.as_secs_f64();
            self.placement = Affine3A::from_rotation_translation(root.rotation, root.translation);
        } else {
            self.placement *= self.crowd.root_motion()[self.instance.slot()].to_affine();
        }
        Ok(())
    }
}
