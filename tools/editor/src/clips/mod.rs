//! The clip that is open: a timeline that is being authored, or a clip that was imported.

pub mod entry;
mod player;
mod posing;
mod timeline;

pub use self::player::ClipPlayer;
pub use self::posing::{Nudge, Target, as_json};
pub use self::timeline::{OpenTimeline, TimelineHome, timelines};
use crate::bake::Baked;
use crate::project::Project;

/// What the clip panel shows.
pub enum OpenClip {
    Timeline(Box<OpenTimeline>),
    Imported(Box<ClipPlayer>),
}

impl OpenClip {
    /// Opens the timeline or else the clip with this name.
    pub fn new(name: &str, project: &Project, baked: &Baked) -> Option<Self> {
        let mut clip = match timelines(project).into_iter().find(|(_, it)| it == name) {
            Some((home, _)) => Self::Timeline(Box::new(OpenTimeline::new(home))),
            None => Self::Imported(Box::new(ClipPlayer::new(name, baked.archive.as_ref()?))),
        };
        clip.follow(project, baked).then_some(clip)
    }

    /// Catches up with the project and its bake. Returns whether the clip is still there.
    pub fn follow(&mut self, project: &Project, baked: &Baked) -> bool {
        match self {
            Self::Timeline(timeline) => timeline.follow(project, baked),
            Self::Imported(player) => {
                baked.archive.as_ref().is_some_and(|it| player.follow(it).is_ok())
            }
        }
    }

    pub fn name<'a>(&'a self, project: &'a Project) -> &'a str {
        match self {
            Self::Timeline(timeline) => timeline.home.name(project),
            Self::Imported(player) => &player.name,
        }
    }

    pub fn is_playing(&self) -> bool {
        match self {
            Self::Timeline(timeline) => timeline.editor.as_ref().is_some_and(|it| it.is_playing()),
            Self::Imported(player) => player.is_playing,
        }
    }

    /// The playhead, in seconds.
    pub fn playhead(&self) -> f64 {
        match self {
            Self::Timeline(timeline) => {
                timeline.editor.as_ref().map_or(0.0, |it| it.playhead().as_secs_f64())
            }
            Self::Imported(player) => player.playhead,
        }
    }

    /// The length, in seconds.
    pub fn length(&self) -> f64 {
        match self {
            Self::Timeline(timeline) => {
                timeline.editor.as_ref().map_or(0.0, |it| it.length().as_secs_f64())
            }
            Self::Imported(player) => player.length,
        }
    }

    /// Works the transport. A timeline that cannot be built stays as it is.
    pub fn transport(&mut self, order: Transport<'_>) -> anyhow::Result<()> {
        match self {
            Self::Imported(player) => Ok(player.transport(order)?),
            Self::Timeline(timeline) => {
                let Some(editor) = &mut timeline.editor else { return Ok(()) };
                match order {
                    Transport::Play => editor.play(),
                    Transport::Pause => editor.pause(),
                    Transport::Scrub(seconds) => editor.scrub(seconds)?,
                    Transport::Advance(seconds) => editor.advance(seconds)?,
                    Transport::FadeInto(clip, seconds) => editor.preview_fade(clip, seconds)?,
                }
                Ok(())
            }
        }
    }
}

/// An order to a playhead. Times are in seconds.
#[derive(Clone, Copy)]
pub enum Transport<'a> {
    Play,
    Pause,
    Scrub(f64),
    Advance(f64),
    /// Plays on while fading into another clip, over its own fade or the one given.
    FadeInto(&'a str, Option<f64>),
}
