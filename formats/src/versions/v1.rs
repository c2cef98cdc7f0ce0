//! Version 1 of the sections `CLIP`, `GRPH` and `SETP`, as the first release wrote them.
//!
//! The order and the types of these fields and variants never change. Names are not stored, and
//! follow those of the working types, where the meanings are documented.

use super::upgrade::{Upgrade, frozen};
use crate::{Time, clips, ease, events, graphs, keys, setup, values};

frozen! { in clips;
    struct Clip {
        name: String,
        length: Time,
        loop_mode: LoopMode,
        events: Vec<EventKey>,
        offset: u64,
        shape: Shape,
        ranges: u64,
        values: Vec<Bundle>,
        links: Option<Box<Links>>,
    }
    enum LoopMode { None, Linear, PingPong }
    struct Links {
        fade: Option<Time>,
        fades_from: Vec<(u32, Time)>,
        next: Option<u32>,
        children: Vec<ChildTrack>,
        reference: Option<(u32, Time)>,
    } + { capture: Time::ZERO }
    struct ChildTrack { target: u32, keys: Vec<(Time, Option<u32>)> }
}

frozen! { in keys;
    struct Shape {
        frames: u32,
        frame_bytes: u32,
        timed_frames: bool,
        root: [bool; 3],
        groups: [GroupShape; 3],
    }
    struct GroupShape { fixed: u16, keyed: u16, full: u16 }
}

frozen! { in values;
    struct Bundle { tracks: Vec<ValueTrack>, segments: u32, offset: u64 }
    struct ValueTrack {
        path: String,
        property: u32,
        component: Option<u8>,
        from: Time,
        discrete: bool,
    } + { is_angle: false, captures: false }
}

stored! {
    pub struct Setup {
        player: Option<Preset>,
        graphs: Vec<(String, Preset)>,
        values: Vec<(String, [f32; 4])>,
    }
}

impl Upgrade for Setup {
    type Current = setup::Setup;

    fn upgrade(self) -> Self::Current {
        setup::Setup {
            player: self.player.upgrade(),
            graphs: self.graphs.upgrade().into_iter().collect(),
            values: self.values.into_iter().collect(),
            autoplay: None,
        }
    }
}

frozen! { in setup;
    struct Preset { blending: Blending, local_root_motion: bool, time_scale: f32, fade: Time }
    struct Blending { mode: BlendMode, discrete: DiscretePolicy }
    enum BlendMode { Deterministic, Hold }
    enum DiscretePolicy { ForceContinuous, Recessive, Dominant }
}

frozen! { in events;
    struct EventKey { at: i64, track: u32, target: u32, name: u32, action: Action, arguments: u32 }
    enum Action { Method, SpanStart(end: u32), SpanEnd(start: u32), Audio(sound: SoundSettings) }
    struct SoundSettings { volume: f32, blended: bool, start_offset: Time, end_offset: Time }
}

frozen! { in ease;
    enum Ease {
        Linear,
        Step,
        In(family: EaseFamily),
        Out(family: EaseFamily),
        InOut(family: EaseFamily),
        Bezier(controls: [f64; 4]),
        Custom(points: Vec<[f64; 2]>),
        Power(power: f64),
    }
    enum EaseFamily { Quad, Cubic, Quart, Quint, Sine, Expo, Circ, Elastic, Back, Bounce }
}

frozen! { in graphs;
    struct Graph {
        id: String,
        parameters: Vec<Parameter>,
        nodes: Vec<Node>,
        states: Vec<State>,
        transitions: Vec<Transition>,
        groups: Vec<(String, u16)>,
        filters: Vec<(String, u16)>,
        montages: Vec<Montage>,
    } + { clip_sets: None, events_from_each_clip: true, requests_wait: true, fades_overshoot: false }
    struct Parameter {
        name: String,
        kind: ParameterKind,
        default: [f32; 2],
        range: [[f32; 2]; 2],
        choices: Vec<String>,
    }
    enum ParameterKind { Float, Vec2, Bool, Trigger, Request, Seek }
    struct Montage {
        id: String,
        clip: u32,
        blend_in: Time,
        blend_out: Time,
        speed: f32,
        looping: bool,
        additive: bool,
        filter: Option<u16>,
    }

    struct Node { path: String, op: Op }
    enum Op {
        Clip(node: ClipNode),
        Cycle(node: Cycle),
        Space(node: Space),
        Mix(node: Mix),
        OneShot(node: OneShot),
        TimeScale { input: u16, scale: Operand },
        TimeSeek { input: u16, request: u16 },
        Machine(node: Machine),
    }
    enum Operand { Constant(number: f32), Parameter(index: u16, component: u8) }
    struct ClipNode { clip: u32, loop_mode: LoopMode, backward: bool, sync_track: Option<SyncTrack> }
    struct Cycle {
        clips: Vec<(u32, LoopMode)>,
        layout: Layout,
        discrete: bool,
        period: Option<Time>,
        speed: f32,
        speed_factor: Operand,
        sync_track: Option<SyncTrack>,
    } + { backward: 0 }
    struct SyncTrack { pattern: u16, marker_count: u16, total: u16, times: Vec<Vec<Time>> }
    enum Layout {
        Single,
        Line { position: Operand, points: Vec<(f32, u16)> },
        Plane {
            position: [Operand; 2],
            points: Vec<[f32; 2]>,
            triangles: Vec<[u16; 3]>,
            outline: Vec<[u16; 2]>,
        },
    }
    struct Space { inputs: Vec<u16>, layout: Layout, choice: Choice, sync: bool } + { syncs_neighbours: false }
    enum Choice { Interpolated, Discrete, DiscreteCarry }
    struct Mix { kind: MixKind, inputs: Vec<u16>, amount: Operand, filter: Option<u16>, sync: bool }
    enum MixKind { Blend, Add, Subtract }
    struct OneShot {
        base: u16,
        shot: u16,
        request: u16,
        fade_in: Fade,
        fade_out: Fade,
        additive: bool,
        break_loop: bool,
        auto_restart: Option<AutoRestart>,
        filter: Option<u16>,
        sync: bool,
    }
    struct Fade { duration: Time, curve: Ease }
    struct AutoRestart { delay: Time, extra: Time }

    struct Machine {
        first_state: u16,
        state_count: u16,
        initial: u16,
        any_exits: Vec<u16>,
        self_transitions: bool,
        keeps_state: bool,
        request: Option<u16>,
        routing: Option<Routing>,
    } + { sync: false }
    struct Routing { end: u16, entrance: Option<u16>, nested: bool } + { reset_ends: false }
    struct State {
        path: String,
        name: String,
        node: Option<u16>,
        events: Vec<EventKey>,
        exits: Vec<u16>,
        edges: Vec<u16>,
        routes: Vec<Option<u16>>,
    }
    struct Transition {
        to: u16,
        duration: Time,
        curve: Ease,
        inertial: bool,
        entry: Entry,
        wait: Wait,
        conditions: Vec<Condition>,
        expression: Vec<Token>,
        description: String,
    } + { from_any: false, interrupts: false, silences: false, stops_montages: false }
    enum Entry { Restart, Resume, Time, Phase, Marker }
    enum Wait { Nothing, Phase(phase: i64), End { break_loop: bool } }
    struct Condition { parameter: u16, comparison: Comparison, value: f32 }
    enum Comparison { Less, LessOrEqual, Equal, NotEqual, GreaterOrEqual, Greater }
    enum Token {
        Push(operand: Operand),
        Negate,
        Not,
        Add,
        Subtract,
        Multiply,
        Divide,
        Compare(comparison: Comparison),
        And,
        Or,
    }
}
