//! Handing events to the caller.

use std::ffi::c_char;

use throng::{Argument, Event, EventKind, EventOrigin};

use crate::crowd::CrowdState;
use crate::memory::{Growing, Output};
use crate::{
    THRONG_NONE, ThrongCrowd, ThrongId, ThrongInstance, ThrongKind, ThrongStatus, ThrongType,
};

/// What an event asks of the game. Ignore any that you do not know.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThrongEventKind {
    /// Something that this interface has no kind for, from a save that Rust wrote.
    Other = 0,
    /// Call a method.
    Method = 1,
    /// A span, such as a hitbox's window, has begun. Once this is taken, its end is sure to come.
    SpanBegin = 2,
    /// A span is over: it was played through or interrupted, or its instance was despawned.
    SpanEnd = 3,
    /// Start a sound.
    AudioStart = 4,
    /// A player has reached the end of a clip that does not loop.
    Finished = 5,
}

/// Something that the game should do for an instance.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ThrongEvent {
    /// The instance that the event happened to. The end of a span may come after it is despawned.
    pub instance: ThrongInstance,
    /// The kind of event.
    pub kind: ThrongEventKind,
    /// The number of arguments that throng_crowd_get_arguments() gives.
    pub argument_count: u32,
    /// The name of the method, the span or the sound, or "finished".
    pub name: ThrongId,
    /// The name of the node that the event is sent to, such as "." or "Feet/Left".
    pub target: ThrongId,
    /// The clip or the state that has the event's key.
    pub origin: ThrongId,
    /// Where the key is: at a time of the clip, or at a phase of the state.
    pub position: f64,
    /// How far into a sound to start.
    pub offset: f64,
    /// A sound's volume times the weight.
    pub gain: f32,
    /// The blend weight of the event's clip or state.
    pub weight: f32,
    /// 1 if the event passed no key, but ends or begins a span to make up for a restore or a load.
    pub correction: u32,
    /// Reserved. Ignore it.
    pub reserved: u32,
}

impl Growing for ThrongEvent {
    const FIRST_SIZE: usize = 72;
}

/// An argument of a method or a span. Fields that its type does not use are zero.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ThrongArgument {
    /// The argument's type: Float, Vec2, Vec3, Vec4, Bool, Int or Text.
    pub value_type: ThrongType,
    /// Reserved. Ignore it.
    pub reserved: u32,
    /// An Int, or a Bool as 1 or 0.
    pub integer: i64,
    /// A Float or a vector.
    pub numbers: [f64; 4],
    /// Text, with no zero after it. It is good until the crowd is destroyed.
    pub text: *const c_char,
    /// The length of `text`, in bytes.
    pub text_size: usize,
}

impl Growing for ThrongArgument {
    const FIRST_SIZE: usize = 48 + 2 * size_of::<usize>();
}

/// Takes waiting events, as many as fit: by step, then slot, then time within the step. The rest
/// go on waiting, so to take them all, call it until `count` is less than `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_take_events(
    crowd: ThrongCrowd,
    events: *mut ThrongEvent,
    event_size: usize,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    crowd.call(|CrowdState { crowd, id_table, states, selected, taken, .. }| {
        // SAFETY: the contract.
        let (out, count) = unsafe {
            (Output::growing("events", events, event_size, capacity)?, Output::one("count", count)?)
        };
        let names = id_table.section(ThrongKind::Name, THRONG_NONE)?;
        let clips = id_table.section(ThrongKind::Clip, THRONG_NONE)?;
        taken.clear();
        taken.reserve(capacity.min(crowd.slot_count()));
        taken.extend_from_slice(crowd.take_events_up_to(capacity));

        let convert = |event: &Event| {
            let (kind, gain, offset) = kind_of(event.kind);
            let (origin, position) = match event.origin {
                EventOrigin::Clip(clip, time) => (clips.id(clip.index()), time.as_secs_f64()),
                EventOrigin::State(state, phase) => {
                    (id_table.state_id(states, state), phase.into())
                }
                _ => (THRONG_NONE, 0.0),
            };
            ThrongEvent {
                instance: selected.numbering.to_c(event.instance),
                kind,
                argument_count: event.arguments(&id_table.archive).len() as u32,
                name: names.id(event.name.index()),
                target: names.id(event.target.index()),
                origin,
                position,
                offset,
                gain,
                weight: event.weight,
                correction: event.correction.into(),
                reserved: 0,
            }
        };
        out.list(&count, taken.iter().map(convert))
    })
}

/// Lists the arguments of an event, given its index among those that were last taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_arguments(
    crowd: ThrongCrowd,
    event: usize,
    arguments: *mut ThrongArgument,
    argument_size: usize,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    crowd.call(|CrowdState { id_table, taken, .. }| {
        // SAFETY: the contract.
        let (out, count) = unsafe {
            let out = Output::growing("arguments", arguments, argument_size, capacity)?;
            (out, Output::one("count", count)?)
        };
        let event = taken.get(event).ok_or_else(|| {
            let cause = format!("there is no event {event}: the crowd last gave {}", taken.len());
            ThrongStatus::BadValue.because(cause)
        })?;
        out.list(&count, event.arguments(&id_table.archive).iter().map(argument_of))
    })
}

/// An event's kind in C, with a sound's gain and offset.
fn kind_of(kind: EventKind) -> (ThrongEventKind, f32, f64) {
    let kind = match kind {
        EventKind::AudioStart { gain, offset, .. } => {
            return (ThrongEventKind::AudioStart, gain, offset.as_secs_f64());
        }
        EventKind::Method => ThrongEventKind::Method,
        EventKind::SpanBegin => ThrongEventKind::SpanBegin,
        EventKind::SpanEnd => ThrongEventKind::SpanEnd,
        EventKind::Finished => ThrongEventKind::Finished,
        _ => ThrongEventKind::Other,
    };
    (kind, 0.0, 0.0)
}

fn argument_of(argument: &Argument) -> ThrongArgument {
    let blank = |value_type| ThrongArgument {
        value_type,
        reserved: 0,
        integer: 0,
        numbers: [0.0; 4],
        text: std::ptr::null(),
        text_size: 0,
    };
    let vector = |value_type, parts: &[f32]| ThrongArgument {
        numbers: std::array::from_fn(|index| parts.get(index).map_or(0.0, |&part| part.into())),
        ..blank(value_type)
    };
    match argument {
        &Argument::Bool(flag) => ThrongArgument { integer: flag.into(), ..blank(ThrongType::Bool) },
        &Argument::Int(integer) => ThrongArgument { integer, ..blank(ThrongType::Int) },
        &Argument::Float(x) => {
            ThrongArgument { numbers: [x, 0.0, 0.0, 0.0], ..blank(ThrongType::Float) }
        }
        Argument::Vec2(parts) => vector(ThrongType::Vec2, parts),
        Argument::Vec3(parts) => vector(ThrongType::Vec3, parts),
        Argument::Vec4(parts) => vector(ThrongType::Vec4, parts),
        Argument::Text(text) => ThrongArgument {
            text: text.as_ptr().cast(),
            text_size: text.len(),
            ..blank(ThrongType::Text)
        },
        _ => blank(ThrongType::None),
    }
}
