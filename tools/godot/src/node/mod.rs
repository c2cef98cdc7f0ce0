//! The node `ThrongCrowd`: its properties and signals, and its part in each frame. Its other methods
//! are in the modules below, by subject.

mod live;
mod parameters;
mod placement;
mod playback;

use anyhow::Result;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{AudioStream, Engine, PackedScene};
use godot::prelude::*;

use self::live::Attempt;
use crate::convert::transform3d;
use crate::draw;
use crate::population::{Announcement, Population};

/// Many copies of one animated character, each with its own parameters, state and place.
///
/// An instance is known by its index, from 0 to `count` - 1. Transforms are in this node's space.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct ThrongCrowd {
    /// A scene or a model with meshes, a skeleton, and an AnimationTree or an AnimationPlayer. None of
    /// its scripts runs for an instance.
    #[export]
    character: Option<Gd<PackedScene>>,
    /// How many instances there are. A change adds or removes the last ones.
    #[export(range = (0.0, 20000.0, or_greater))]
    #[init(val = 100)]
    count: i64,
    /// A clip for everyone to loop, in place of the character's tree or autoplay. A change starts the
    /// crowd again.
    #[export]
    animation: StringName,
    /// How far apart new instances stand. A change starts the crowd again.
    #[export(range = (0.0, 10.0, or_greater, suffix = "m"))]
    #[init(val = 1.5)]
    spacing: f32,
    /// Whether each instance starts its loops at a different point. A change starts the crowd again.
    #[export]
    #[init(val = true)]
    desync: bool,

    #[export_group(name = "Stepping")]
    /// When the crowd advances: in each frame, in each physics tick, or only in `advance`.
    #[export(enum = (Idle, Physics, Manual))]
    #[var(set)]
    step_mode: i64,
    /// When signals are emitted: at the end of the frame, or before the step returns.
    #[export(enum = (Deferred, Immediate))]
    #[var(set)]
    event_mode: i64,
    /// Whether root motion moves the instances. It never does in the editor.
    #[export]
    #[init(val = true)]
    apply_root_motion: bool,

    #[export_group(name = "Drawing")]
    /// How many of the largest instances on screen get poses of their own and the whole mesh.
    #[export(range = (0.0, 20000.0, or_greater))]
    #[init(val = 512)]
    near_count: i64,
    /// How many of the next largest share finely rounded poses. All others share coarse ones.
    #[export(range = (0.0, 20000.0, or_greater))]
    #[init(val = 2048)]
    middle_count: i64,
    /// Whether instances that the viewport's camera cannot see are left out. Turn it off for split
    /// screens and mirrors.
    #[export]
    #[init(val = true)]
    culling: bool,
    /// Whether instances cast shadows.
    #[export]
    #[init(val = true)]
    cast_shadows: bool,
    /// How far outside the view an instance is still drawn, for its shadow.
    #[export(range = (0.0, 50.0, or_greater, suffix = "m"))]
    #[init(val = 5.0)]
    shadow_margin: f32,
    /// The render layers that instances are on.
    #[export(flags_3d_render)]
    #[init(val = 1)]
    layers: u32,

    attempt: Option<Attempt>,
    /// The signals that are yet to be emitted, oldest first.
    announcements: Vec<Announcement>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for ThrongCrowd {
    #[func(gd_self)]
    fn process(mut this: Gd<Self>, delta: f64) {
        let is_in_editor = Engine::singleton().is_editor_hint();
        if is_in_editor {
            this.bind_mut().reload_if_changed(delta);
        }
        if is_in_editor || this.bind().step_mode == Self::STEP_IDLE {
            Self::step(this.clone(), delta);
        }
        if this.is_instance_valid() {
            this.bind_mut().draw();
        }
    }

    #[func(gd_self)]
    fn physics_process(this: Gd<Self>, delta: f64) {
        if !Engine::singleton().is_editor_hint() && this.bind().step_mode == Self::STEP_PHYSICS {
            Self::step(this, delta);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let messages = self.attempt.iter().flat_map(Attempt::messages).map(GString::from);
        let lacking = self.character.is_none().then(|| "Give it a character scene.".into());
        messages.chain(lacking).collect()
    }
}

#[godot_api]
impl ThrongCrowd {
    #[constant]
    const STEP_IDLE: i64 = 0;
    #[constant]
    const STEP_PHYSICS: i64 = 1;
    #[constant]
    const STEP_MANUAL: i64 = 2;
    #[constant]
    const EVENTS_DEFERRED: i64 = 0;
    #[constant]
    const EVENTS_IMMEDIATE: i64 = 1;

    /// An instance has passed a key of a method track. `target` is the track's path.
    #[signal]
    fn method_called(index: i64, target: NodePath, method: StringName, arguments: VarArray);
    /// An instance has passed a key of an audio track. Play `stream` from `offset` seconds, at a linear
    /// `gain`. Later signals for this sound have the same `voice`.
    #[signal]
    fn audio_started(
        index: i64,
        target: NodePath,
        stream: Option<Gd<AudioStream>>,
        voice: i64,
        gain: f64,
        offset: f64,
    );
    /// A sound's clip has a new blend weight.
    #[signal]
    fn audio_gain_changed(voice: i64, gain: f64);
    /// A sound has ended, or is to be cut off.
    #[signal]
    fn audio_stopped(voice: i64);
    /// A clip that does not loop has reached its end.
    #[signal]
    fn animation_finished(index: i64, animation: StringName);
    /// A state machine or a Transition node has changed state. The states are given by their paths.
    #[signal]
    fn state_changed(index: i64, from: StringName, to: StringName);

    #[func]
    fn set_step_mode(&mut self, mode: i64) {
        self.step_mode =
            self.checked("step_mode", mode, Self::STEP_MANUAL).unwrap_or(self.step_mode);
    }

    #[func]
    fn set_event_mode(&mut self, mode: i64) {
        self.event_mode =
            self.checked("event_mode", mode, Self::EVENTS_IMMEDIATE).unwrap_or(self.event_mode);
    }

    /// Steps every instance by `delta` seconds. It is for `STEP_MANUAL`.
    #[func(gd_self)]
    fn advance(mut this: Gd<Self>, delta: f64) {
        if this.bind_mut().with("advance", |_| Ok(true)) {
            Self::step(this, delta);
        }
    }

    /// Emits the deferred signals now.
    #[func(gd_self)]
    fn flush_events(mut this: Gd<Self>) {
        let waiting = std::mem::take(&mut this.bind_mut().announcements);
        for Announcement { signal, index, arguments } in waiting {
            // A handler may do anything to the crowd, so it is not borrowed meanwhile.
            if this.is_instance_valid() && index.is_none_or(|it| (it as i64) < this.bind().count) {
                this.clone().upcast::<Object>().emit_signal(signal, &arguments);
            }
        }
    }

    /// Bakes the character again if it has changed, and starts the crowd again.
    #[func]
    fn reload(&mut self) {
        self.forget();
    }

    /// How many instances were near, in the middle and far in the last frame. The rest were not drawn.
    #[func]
    fn get_tier_counts(&self) -> Vector3i {
        let counts = self.attempt.as_ref().and_then(Attempt::tier_counts).unwrap_or_default();
        Vector3i::from_array(counts.map(|count| count as i32))
    }
}

impl ThrongCrowd {
    /// Runs the body of a method. A fault is a Godot error, and the result is then the default.
    fn with<T: Default>(
        &mut self,
        method: &str,
        body: impl FnOnce(&mut Population) -> Result<T>,
    ) -> T {
        let result = self.live().and_then(|live| body(&mut live.population));
        result.unwrap_or_else(|error| {
            godot_error!("{}.{method}: {error:#}", self.base().get_name());
            T::default()
        })
    }

    /// The value of an enum. One that it lacks is a Godot error.
    fn checked(&self, property: &str, value: i64, last: i64) -> Option<i64> {
        let is_known = (0..=last).contains(&value);
        if !is_known {
            godot_error!("{}: {property} is {value}, and not 0 to {last}", self.base().get_name());
        }
        is_known.then_some(value)
    }

    /// Takes a step, moves the nodes that follow bones, and emits the signals or has that done later.
    fn step(mut this: Gd<Self>, delta: f64) {
        let followers = this.bind_mut().simulate(delta);
        let own = this.clone().upcast::<Node3D>();
        for (mut node, place) in followers {
            let is_in_tree = |node: &Gd<Node3D>| node.is_instance_valid() && node.is_inside_tree();
            if is_in_tree(&own) && is_in_tree(&node) {
                node.set_global_transform(own.get_global_transform() * transform3d(place));
            }
        }
        if !own.is_instance_valid() || this.bind().announcements.is_empty() {
            return;
        }
        let mode = this.bind().event_mode;
        match mode {
            Self::EVENTS_IMMEDIATE => Self::flush_events(this),
            _ => _ = own.upcast::<Object>().call_deferred("flush_events", &[]),
        }
    }

    /// The part of a step that runs none of the game's code. Returns where followers belong.
    fn simulate(&mut self, delta: f64) -> Vec<(Gd<Node3D>, throng::glam::Affine3A)> {
        if self.live().is_err() {
            return Vec::new();
        }
        let is_in_editor = Engine::singleton().is_editor_hint();
        let moves = self.apply_root_motion && !is_in_editor;
        let heard = SIGNALS.map(|signal| !is_in_editor && self.base().has_connections(signal));
        let is_heard =
            |signal: &str| SIGNALS.iter().zip(heard).any(|(it, heard)| heard && *it == signal);
        let mut announcements = std::mem::take(&mut self.announcements);
        let followers = self.with("advance", |population| {
            population.crowd.event_settings_mut().report_ends = is_heard("animation_finished");
            population.crowd.advance(delta)?;
            if moves {
                population.apply_root_motion();
            }
            population.announce(is_heard, &mut announcements)?;
            population.followers()
        });
        self.announcements = announcements;
        followers
    }

    fn draw(&mut self) {
        let node = self.to_gd().upcast::<Node3D>();
        let settings = draw::Settings {
            near: self.near_count.max(0) as usize,
            middle: self.middle_count.max(0) as usize,
            margin: match (self.culling, self.cast_shadows) {
                (false, _) => f32::INFINITY,
                (true, casts) => {
                    if casts {
                        self.shadow_margin
                    } else {
                        0.0
                    }
                }
            },
            shadows: if self.cast_shadows {
                ShadowCastingSetting::ON
            } else {
                ShadowCastingSetting::OFF
            },
            layers: self.layers,
        };
        if node.is_visible_in_tree()
            && let Ok(live) = self.live()
            && let Err(error) = live.drawing.update(&mut live.population, &node, settings)
        {
            godot_error!("{}: {error:#}", node.get_name());
        }
    }
}

const SIGNALS: [&str; 6] = [
    "method_called",
    "audio_started",
    "audio_gain_changed",
    "audio_stopped",
    "animation_finished",
    "state_changed",
];
