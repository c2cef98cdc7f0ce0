//! Safe calls for the tests to be written in.

use std::ffi::{CStr, CString, c_void};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use throng_capi::*;

use crate::hero;

pub const EVERYONE: ThrongSelection =
    ThrongSelection { places: MaybeUninit::new(ThrongPlaces::All), instances: null(), count: 0 };

pub const UNMOVED: ThrongMatrix =
    ThrongMatrix { rows: [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0] };

pub fn message() -> String {
    unsafe { CStr::from_ptr(throng_error_message()) }.to_str().unwrap().into()
}

#[track_caller]
pub fn ok(status: ThrongStatus) {
    assert_eq!(status, ThrongStatus::Ok, "{}", message());
}

#[track_caller]
pub fn assert_refused(status: ThrongStatus, expected: ThrongStatus, words: &str) {
    assert_eq!(status, expected, "{}", message());
    assert!(message().contains(words), "{}", message());
}

/// The one result of a call.
#[track_caller]
pub fn made<T>(call: impl FnOnce(*mut T) -> ThrongStatus) -> T {
    let mut result = MaybeUninit::uninit();
    ok(call(result.as_mut_ptr()));
    unsafe { result.assume_init() }
}

/// Asks a call how long its list is, and then for the list.
#[track_caller]
pub fn listed<T>(call: impl Fn(*mut T, usize, *mut usize) -> ThrongStatus) -> Vec<T> {
    let mut count = usize::MAX;
    match call(null_mut(), 0, &raw mut count) {
        ThrongStatus::Ok if count == 0 => return Vec::new(),
        status => assert_eq!(status, ThrongStatus::ShortBuffer, "{}", message()),
    }
    let mut items = Vec::with_capacity(count);
    assert_eq!(made(|written| call(items.as_mut_ptr(), count, written)), count);
    unsafe { items.set_len(count) };
    items
}

/// An array of so many defaults, after a call has written to it.
#[track_caller]
pub fn filled<T: Clone + Default>(
    len: usize,
    call: impl FnOnce(*mut T, usize) -> ThrongStatus,
) -> Vec<T> {
    let mut items = vec![T::default(); len];
    ok(call(items.as_mut_ptr(), len));
    items
}

/// The bytes that a call points to.
#[track_caller]
pub fn lent(call: impl FnOnce(*mut *const c_void, *mut usize) -> ThrongStatus) -> Vec<u8> {
    let (mut bytes, mut size) = (null(), 0);
    ok(call(&raw mut bytes, &raw mut size));
    unsafe { std::slice::from_raw_parts(bytes.cast(), size) }.to_vec()
}

pub fn known<T>(variant: T) -> MaybeUninit<T> {
    MaybeUninit::new(variant)
}

pub fn selection(places: ThrongPlaces, list: &[ThrongInstance]) -> ThrongSelection {
    ThrongSelection { places: known(places), instances: list.as_ptr(), count: list.len() }
}

pub fn request(instance: ThrongInstance, verb: ThrongVerb, target: ThrongId) -> ThrongRequest {
    let (verb, loop_mode) = (known(verb), known(ThrongLoopMode::AsBaked));
    ThrongRequest {
        instance,
        verb,
        loop_mode,
        target,
        value: 0.0,
        speed: 0.0,
        fade: 0.0,
        number: 0,
        other: ThrongInstance::default(),
    }
}

/// The archive of the [`hero`].
#[derive(Clone, Copy)]
pub struct Opened(pub ThrongArchive);

impl Opened {
    pub fn new() -> Self {
        Self::of(&hero::BYTES)
    }

    pub fn of(bytes: &[u8]) -> Self {
        Self(made(|out| unsafe {
            throng_archive_open_bytes(bytes.as_ptr().cast(), bytes.len(), out)
        }))
    }

    #[track_caller]
    pub fn within(self, within: ThrongId, kind: ThrongKind, name: &str) -> ThrongId {
        let name = CString::new(name).unwrap();
        made(|id| unsafe { throng_archive_find(self.0, known(kind), within, name.as_ptr(), id) })
    }

    #[track_caller]
    pub fn find(self, kind: ThrongKind, name: &str) -> ThrongId {
        self.within(THRONG_NONE, kind, name)
    }

    /// A state or a parameter of the graph `hero`.
    #[track_caller]
    pub fn in_hero(self, kind: ThrongKind, name: &str) -> ThrongId {
        self.within(self.find(ThrongKind::Graph, "hero"), kind, name)
    }

    pub fn describe(self, id: ThrongId) -> ThrongInfo {
        made(|info| unsafe { throng_archive_describe(self.0, id, info, size_of::<ThrongInfo>()) })
    }

    /// Empty for nothing.
    pub fn name(self, id: ThrongId) -> String {
        if id == THRONG_NONE {
            return String::new();
        }
        unsafe { CStr::from_ptr(self.describe(id).name) }.to_str().unwrap().into()
    }

    /// Of a graph, or else of players.
    pub fn crowd(self, graph: Option<&str>) -> Driven {
        Driven(made(|out| unsafe {
            match graph {
                Some(id) => {
                    throng_crowd_create_with_graph(self.0, self.find(ThrongKind::Graph, id), out)
                }
                None => throng_crowd_create_with_player(self.0, out),
            }
        }))
    }

    pub fn layered(self) -> Driven {
        Driven(made(|out| unsafe { throng_crowd_create_with_layers(self.0, 3, out) }))
    }

    pub fn joints(self, space: ThrongSpace, format: ThrongFormat, stride: usize) -> ThrongPalette {
        made(|out| unsafe {
            throng_palette_create_with_joints(self.0, known(space), known(format), stride, out)
        })
    }
}

#[derive(Clone, Copy)]
pub struct Driven(pub ThrongCrowd);

impl Driven {
    pub fn spawn(self, count: usize) -> Vec<ThrongInstance> {
        filled(count, |out, count| unsafe { throng_crowd_spawn(self.0, out, count) })
    }

    pub fn instances(self) -> Vec<ThrongInstance> {
        listed(|out, len, count| unsafe { throng_crowd_get_instances(self.0, out, len, count) })
    }

    pub fn despawn(self, instances: &[ThrongInstance]) -> ThrongStatus {
        unsafe { throng_crowd_despawn(self.0, instances.as_ptr(), instances.len()) }
    }

    pub fn set<T>(
        self,
        parameter: ThrongId,
        selection: ThrongSelection,
        value_type: ThrongType,
        values: &[T],
    ) -> ThrongStatus {
        let (start, count) = (values.as_ptr().cast(), values.len());
        unsafe {
            throng_crowd_set_parameter(
                self.0,
                parameter,
                selection,
                known(value_type),
                start,
                count,
            )
        }
    }

    /// With how many were done.
    pub fn request(self, requests: &[ThrongRequest]) -> (ThrongStatus, usize) {
        let (start, size, mut done) = (requests.as_ptr(), size_of::<ThrongRequest>(), usize::MAX);
        (unsafe { throng_crowd_request(self.0, start, size, requests.len(), &raw mut done) }, done)
    }

    pub fn advance(self, seconds: f64) -> ThrongStepReport {
        made(|report| unsafe {
            throng_crowd_advance(self.0, seconds, report, size_of::<ThrongStepReport>())
        })
    }

    /// As many as fit in so much room.
    pub fn take_events(self, room: usize) -> Vec<ThrongEvent> {
        let (mut events, size) = (Vec::with_capacity(room), size_of::<ThrongEvent>());
        let out = events.as_mut_ptr();
        unsafe {
            events.set_len(made(|count| throng_crowd_take_events(self.0, out, size, room, count)));
        }
        events
    }

    pub fn pose(
        self,
        palette: ThrongPalette,
        selection: ThrongSelection,
        world: Option<&[ThrongMatrix]>,
        out: &mut [u8],
    ) -> ThrongStatus {
        let (world, count) = world.map_or((null(), 0), |world| (world.as_ptr(), world.len()));
        let (start, size) = (out.as_mut_ptr().cast(), out.len());
        unsafe { throng_crowd_pose(self.0, palette, selection, world, count, start, size) }
    }

    pub fn save(self) -> Vec<u8> {
        listed(|out: *mut u8, capacity, size| unsafe {
            throng_crowd_save(self.0, out.cast(), capacity, size)
        })
    }

    pub fn load(self, bytes: &[u8]) -> ThrongStatus {
        unsafe { throng_crowd_load(self.0, bytes.as_ptr().cast(), bytes.len()) }
    }
}
