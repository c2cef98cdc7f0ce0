//! Skeletal animation for crowds.
//!
//! Bake clips and graphs into an [`Archive`] once. Then, each frame, a [`Crowd`] *decides* for
//! every instance (states, events, root motion) and *poses* them into a buffer of yours.
//!
//! ```no_run
//! use throng::{Archive, Crowd, Palette};
//!
//! let archive = Archive::open("hero.throng")?;
//! let graph = archive.graph("hero")?;
//! let speed = graph.parameter::<f32>("speed")?; // Names are resolved once.
//! let footstep = archive.name("footstep")?;
//! let palette = Palette::skin(&archive, 0)?;
//!
//! let mut crowd = Crowd::new(&graph);
//! let people = crowd.spawn_many(10_000);
//! let mut matrices = palette.buffer(crowd.slot_count());
//! let mut steps = 0;
//!
//! // Each frame:
//! crowd.column_mut(speed)?.fill(1.5);
//! crowd.advance(1.0 / 60.0)?; // A server stops here.
//! let travelled = crowd.root_motion()[people[0].slot()].translation;
//! crowd.pose(&palette, &mut matrices)?;
//! crowd.flush_events(|_crowd, event| steps += u32::from(event.name == footstep));
//! # Ok::<(), throng::Error>(())
//! ```
//!
//! An archive comes from `throng bake hero.glb -o hero.throng`, a command of the `throng-cli`
//! crate, or from code that uses `throng-bake`.
//!
//! | To | Start at |
//! |-|-|
//! | Run state machines and blend trees | [`Crowd::new`], [`Graph`], [`Parameter`] |
//! | Play, queue and fade clips | [`Crowd::with_player`], [`Play`] |
//! | Give every clip its time and weight yourself | [`Crowd::with_layers`], [`Layer`] |
//! | Hear of footsteps, hitboxes and sounds | [`Event`], [`Handlers`] |
//! | Move characters as their clips do | [`RootMotion`] |
//! | Get matrices for skins and sockets | [`Palette`], [`Crowd::pose`], [`Ik`] |
//! | Animate sprites, colours and other values | [`Property`], [`Action`] |
//! | Spend less on those who are far away | [`Tiers`], [`Bounds`], [`BoneTexture`] |
//! | Pause, slow down and step at a fixed rate | [`Clock`] |
//! | Roll back | [`Snapshot`] |
//! | Choose threads, and see where time goes | [`Threads`], [`Counters`] |
//!
//! The manual is in this crate's `docs` folder, and begins with `getting-started.md`.

mod archive;
mod bounds;
mod clock;
mod crowd;
mod detail;
mod error;
mod events;
mod fade;
mod gpu;
mod graph;
mod jobs;
mod layers;
mod plan;
mod playback;
mod player;
mod playhead;
mod pose;
mod profile;
mod reserve;
mod root_motion;
mod save;
mod selection;
mod simd;
mod typed_id;
mod values;

pub use archive::{
    Archive, BakeSettings, ClipId, ClipInfo, JointInfo, MorphSetInfo, Name, SkinInfo, SubsetInfo,
};
pub use bounds::Bounds;
pub use clock::{Clock, ClockStep, Intervals, IntoTime, Oscillators, Pacing, SpeedChange, Speeds};
pub use crowd::{Crowd, Instance, ReloadReport, Snapshot, StepReport, StepTime};
pub use detail::{Budget, Record, RecordedClip, Sharing, ShownClip, Tier, Tiers};
pub use error::{Error, Result};
pub use events::{Event, EventKind, EventOrigin, EventSettings, Handlers, Voice};
pub use glam;
pub use gpu::{BoneTexture, SKINNING_WGSL, TextureClip, TextureSettings};
pub use graph::{
    ChangeCause, FilterId, Graph, Montage, NodeId, Parameter, ParameterInfo, ParameterType,
    StateChange, StateId, StateInfo,
};
pub use jobs::{JobSystem, Threads};
pub use layers::Layer;
pub use player::{Play, PlayerState, SeekMode};
pub use pose::{
    Ik, IkId, IkTarget, MatrixFormat, Palette, PoseBuffer, PoseElement, PoseMemory, Posing,
    to_affine,
};
pub use profile::{Counter, Counters, Stage};
pub use root_motion::{RootMotion, RootPose, RootSpace};
pub use save::ReloadLoss;
pub use selection::Selection;
pub use simd::Backend;
pub use throng_formats::Time;
pub use throng_formats::clips::LoopMode;
pub use throng_formats::ease::{Ease, EaseFamily};
pub use throng_formats::events::Argument;
pub use throng_formats::graphs::ParameterKind;
pub use throng_formats::skeleton::{Matrix3x4, RootAxes, RootRotation};
pub use throng_formats::values::ValueKind;
pub use values::{
    Action, ActionChange, ActionId, ActionState, BindProblem, BlendMode, Blending, DiscretePolicy,
    Property, PropertyInfo, SpriteFrame, Targets, Value,
};
