//! What a game asks of a player, and what it can learn from one.

use throng_formats::Time;
use throng_formats::clips::LoopMode;

use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::ids::ClipId;
use crate::plan::SeekMode;
use crate::save::{Reader, Writer};

/// A request to [`play`](crate::Crowd::play) a clip. A plain [`ClipId`] converts into one.
///
/// ```
/// use throng::{Crowd, Play, SeekMode, Time};
///
/// # let archive = throng::Archive::open("tests/released/1/archive.throng")?;
/// let mut crowd = Crowd::with_player(&archive);
/// let (hero, roll) = (crowd.spawn(), archive.clip("roll")?);
///
/// crowd.play(hero, Play::new(roll).with_speed(2.0).with_fade(Time::from_millis(100)))?;
/// crowd.seek(hero, 0.25, SeekMode::Silent)?;
/// assert_eq!(crowd.player(hero)?.time, Time::from_millis(250));
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Play {
    /// The clip.
    pub clip: ClipId,
    /// Its rate, to six decimal places. A negative one plays it backwards from its end.
    pub speed: f32,
    /// The length of the cross-fade. Without one, it is the first that is set of the pair of
    /// clips', the clip's own and the [crowd's](crate::Crowd::set_default_fade).
    pub fade: Option<Time>,
    /// What it does at the ends, if not what the clip says.
    pub loop_mode: Option<LoopMode>,
}

impl Play {
    /// A clip from its start, at normal speed.
    pub fn new(clip: ClipId) -> Self {
        Self { clip, speed: 1.0, fade: None, loop_mode: None }
    }

    /// A clip from its end, backwards at normal speed.
    pub fn backwards(clip: ClipId) -> Self {
        Self::new(clip).with_speed(-1.0)
    }

    /// Sets [`speed`](Self::speed).
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Sets [`fade`](Self::fade).
    pub fn with_fade(self, fade: Time) -> Self {
        Self { fade: Some(fade), ..self }
    }

    /// Sets [`loop_mode`](Self::loop_mode).
    pub fn with_loop_mode(self, loop_mode: LoopMode) -> Self {
        Self { loop_mode: Some(loop_mode), ..self }
    }

    /// Returns the clip's index, if it is this archive's and the speed is possible.
    pub(crate) fn check(&self, archive: &Archive) -> Result<u32> {
        if !self.speed.is_finite() {
            return Err(Error::BadValue(format!("a clip's speed cannot be {}", self.speed)));
        }
        archive.clip_index(self.clip)
    }
}

impl From<ClipId> for Play {
    fn from(clip: ClipId) -> Self {
        Self::new(clip)
    }
}

/// Where an instance's player is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlayerState {
    /// The clip that it last played, if any.
    pub clip: Option<ClipId>,
    /// Its position in that clip.
    pub time: Time,
    /// Whether the next step will move it.
    pub playing: bool,
    /// How many clips are in its queue.
    pub queued: usize,
}

/// Something that a game asks of a player.
#[derive(Clone, Copy)]
pub(crate) enum Request {
    Play(Play),
    Queue(ClipId),
    Pause,
    Resume,
    Stop,
    Seek(Time, SeekMode),
    Reset(ClipId),
}

impl Request {
    pub(super) fn write(self, out: &mut Writer<'_>, archive: &Archive) {
        match self {
            Self::Play(Play { clip, speed, fade, loop_mode }) => {
                out.put(0_u8).clip(archive, clip.index() as u32).put(speed).put(fade).put(loop_mode)
            }
            Self::Queue(clip) => out.put(1_u8).clip(archive, clip.index() as u32),
            Self::Pause => out.put(2_u8),
            Self::Resume => out.put(3_u8),
            Self::Stop => out.put(4_u8),
            Self::Seek(time, mode) => out.put(5_u8).put(time).put(mode),
            Self::Reset(clip) => out.put(6_u8).clip(archive, clip.index() as u32),
        };
    }

    /// `None` if its clip is gone.
    pub(super) fn read(input: &mut Reader<'_>, archive: &Archive) -> Result<Option<Self>> {
        let clip = |input: &mut Reader<'_>| {
            input.clip(archive).map(|clip| clip.index.map(|index| archive.clip_id(index)))
        };
        Ok(match input.get::<u8>()? {
            0 => {
                let (clip, speed) = (clip(input)?, input.within(f32::MIN..=f32::MAX, "a speed")?);
                let (fade, loop_mode): (Option<Time>, _) = (input.get()?, input.get()?);
                input.require(fade.is_none_or(|fade| fade >= Time::ZERO), "a fade")?;
                clip.map(|clip| Self::Play(Play { clip, speed, fade, loop_mode }))
            }
            1 => clip(input)?.map(Self::Queue),
            2 => Some(Self::Pause),
            3 => Some(Self::Resume),
            4 => Some(Self::Stop),
            5 => Some(Self::Seek(input.get()?, input.get()?)),
            6 => clip(input)?.map(Self::Reset),
            _ => return Err(input.impossible("a request")),
        })
    }
}

pub(crate) fn check_fade(fade: Time) -> Result<()> {
    if fade < Time::ZERO {
        Err(Error::BadValue(format!("a fade cannot last {fade:?}")))
    } else {
        Ok(())
    }
}
