//! Timelines: actions laid out in time, and flattened into one ordinary clip. An [`Editor`]
//! changes them as an editing tool needs to.
//!
//! ```
//! use throng_bake::timeline::{Action, Frame, Particles, Timed, Timeline};
//! use throng_bake::{Builder, Ease, EaseFamily, Time};
//!
//! let slide = Timed::new([0.0, 0.0], [10.0, 0.0], 2.0).ease(Ease::In(EaseFamily::Quad));
//! let open = Timeline::new("open")
//!     .on("Door")
//!     .frame(Frame::at(1.0, Action::Position(slide)))
//!     .frame(Frame::at(2.5, Action::Particles(Particles::Start)).on("Dust"));
//! let intro = Timeline::new("intro").frame(Frame::at(0.5, Action::play("open")));
//!
//! let mut clips = Builder::new();
//! clips.timelines(&[open, intro]);
//! let model = clips.build()?;
//! assert_eq!(model.clips[1].length, Time::from_millis(3500));
//! # Ok::<(), throng_bake::Error>(())
//! ```

mod actions;
mod editor;
mod flat;
mod lanes;
mod laps;
mod scene;

pub use throng_formats::source::Channel;
pub use throng_formats::source::clips::{BezierKey, Interpolation, Sprites, Track, Value};
pub use throng_formats::source::timeline::{Action, Frame, Particles, Timed, Timeline, Timer};

pub use self::editor::{Editor, LivePose};
pub(crate) use self::scene::flatten;
pub use crate::model::Block;
