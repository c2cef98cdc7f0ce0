//! Every argument of every function is spoiled in turn, in every way that applies to it.

use std::cell::{Cell, UnsafeCell};
use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use throng_capi::*;

use crate::hero;
use crate::support::*;

/// How many instances each crowd has, and so how long an array must be.
const LEN: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Null,
    Misaligned,
    Endless,
    Short,
    Destroyed,
    OfAnotherType,
    MadeUp,
    Zeroed,
    UnknownEnum,
    SmallStruct,
    RaggedStruct,
    ForeignId,
    IdOfAnotherKind,
    Despawned,
    NoSuchSlot,
    NoInstance,
}

use Fault::*;

const FAULTS: [(&[Fault], ThrongStatus); 6] = [
    (&[Null, Misaligned, Endless], ThrongStatus::BadPointer),
    (&[Short], ThrongStatus::ShortBuffer),
    (&[Destroyed, OfAnotherType, MadeUp, Zeroed], ThrongStatus::BadHandle),
    (&[UnknownEnum, SmallStruct, RaggedStruct], ThrongStatus::BadValue),
    (&[ForeignId, IdOfAnotherKind], ThrongStatus::Mismatch),
    (&[Despawned, NoSuchSlot, NoInstance], ThrongStatus::StaleInstance),
];

/// Hands out good arguments, but for one.
struct Arguments {
    fault: Option<Fault>,
    /// How many that the fault applies to are yet to be passed over. Below zero, it has struck.
    countdown: Cell<isize>,
    opened: Opened,
    graphs: Driven,
    players: Driven,
    palette: ThrongPalette,
    snapshot: ThrongSnapshot,
    /// Both crowds accept them, since the players have been loaded.
    live: [ThrongInstance; LEN],
    listed: Cell<[ThrongInstance; LEN]>,
    path: CString,
    room: Box<UnsafeCell<[u64; 1024]>>,
}

impl Arguments {
    fn new(path: &CStr, fault: Option<Fault>, passed_over: isize) -> Self {
        let opened = Opened::new();
        let [graphs, players, twin] = [Some("hero"), None, None].map(|graph| opened.crowd(graph));
        let [live, ..] = [graphs, players, twin].map(|crowd| {
            ok(crowd.despawn(&crowd.spawn(1)));
            <[_; LEN]>::try_from(crowd.spawn(LEN)).unwrap()
        });
        ok(players.load(&twin.save()));
        ok(players
            .request(&[request(live[0], ThrongVerb::Play, opened.find(ThrongKind::Clip, "walk"))])
            .0);
        players.advance(0.25);
        players.take_events(9);
        let snapshot = made(|out| unsafe { throng_snapshot_create(out) });
        ok(throng_crowd_snapshot(graphs.0, snapshot));
        Self {
            fault,
            countdown: passed_over.into(),
            opened,
            graphs,
            players,
            palette: opened.joints(ThrongSpace::Model, ThrongFormat::Rows, THRONG_STRIDE_PACKED),
            snapshot,
            live,
            listed: live.into(),
            path: path.into(),
            room: Box::new([0; _].into()),
        }
    }

    /// The fault, if it is one of these and its turn has come.
    fn strike(&self, faults: &[Fault]) -> Option<Fault> {
        let fault = self.fault.filter(|fault| faults.contains(fault))?;
        (self.countdown.replace(self.countdown.get() - 1) == 0).then_some(fault)
    }

    fn pointer<T>(&self, good: *const T) -> *mut T {
        match self.strike(if align_of::<T>() > 1 { &[Null, Misaligned] } else { &[Null] }) {
            Some(Null) => null_mut(),
            Some(_) => good.cast_mut().wrapping_byte_add(1),
            None => good.cast_mut(),
        }
    }

    fn out<T>(&self) -> *mut T {
        self.pointer(self.room.get().cast())
    }

    fn untyped<T>(&self) -> *mut c_void {
        self.out::<T>().cast()
    }

    fn text(&self, text: &CStr) -> *const c_char {
        self.pointer(text.as_ptr())
    }

    fn count(&self, good: usize) -> usize {
        self.strike(&[Endless]).map_or(good, |_| usize::MAX)
    }

    fn capacity(&self, needed: usize) -> usize {
        self.strike(&[Short]).map_or(self.count(needed), |_| needed - 1)
    }

    fn size<T>(&self) -> usize {
        match self.strike(&[SmallStruct, RaggedStruct]) {
            Some(SmallStruct) => 8,
            Some(_) => size_of::<T>() + 1,
            None => size_of::<T>(),
        }
    }

    fn variant<T>(&self, good: T) -> MaybeUninit<T> {
        let unknown = |_| unsafe { std::mem::transmute_copy(&99_u32) };
        self.strike(&[UnknownEnum]).map_or(known(good), unknown)
    }

    fn handle(&self, good: u64, of_another_type: u64, destroy: impl Fn() -> ThrongStatus) -> u64 {
        match self.strike(&[Destroyed, OfAnotherType, MadeUp, Zeroed]) {
            Some(Destroyed) => {
                ok(destroy());
                good
            }
            Some(OfAnotherType) => of_another_type,
            Some(MadeUp) => u64::MAX,
            Some(_) => 0,
            None => good,
        }
    }

    fn archive(&self) -> ThrongArchive {
        let it = self.opened.0;
        ThrongArchive {
            bits: self.handle(it.bits, self.palette.bits, || throng_archive_destroy(it)),
        }
    }

    fn crowd(&self, Driven(it): Driven) -> ThrongCrowd {
        ThrongCrowd { bits: self.handle(it.bits, self.snapshot.bits, || throng_crowd_destroy(it)) }
    }

    fn palette(&self) -> ThrongPalette {
        let it = self.palette;
        ThrongPalette {
            bits: self.handle(it.bits, self.opened.0.bits, || throng_palette_destroy(it)),
        }
    }

    fn snapshot(&self) -> ThrongSnapshot {
        let it = self.snapshot;
        ThrongSnapshot {
            bits: self.handle(it.bits, self.graphs.0.bits, || throng_snapshot_destroy(it)),
        }
    }

    /// For where any kind will do.
    fn any_id(&self, kind: ThrongKind, name: &str) -> ThrongId {
        let opened = self.strike(&[ForeignId]).map_or(self.opened, |_| Opened::new());
        match kind {
            ThrongKind::Parameter | ThrongKind::State => opened.in_hero(kind, name),
            _ => opened.find(kind, name),
        }
    }

    fn id(&self, kind: ThrongKind, name: &str) -> ThrongId {
        match self.strike(&[IdOfAnotherKind]) {
            Some(_) => self.opened.find(ThrongKind::MorphSet, "face"),
            None => self.any_id(kind, name),
        }
    }

    fn instance(&self) -> ThrongInstance {
        match self.strike(&[Despawned, NoSuchSlot, NoInstance]) {
            Some(Despawned) => ThrongInstance { slot: 0, generation: 1 },
            Some(NoSuchSlot) => ThrongInstance { slot: u32::MAX, generation: 1 },
            Some(_) => ThrongInstance::default(),
            None => self.live[0],
        }
    }

    /// The fault comes last, so that a call which acts before it has checked is found out.
    fn instances(&self) -> *const ThrongInstance {
        self.listed.set([self.live[1], self.instance()]);
        self.pointer(self.listed.as_ptr().cast())
    }

    fn selection(&self) -> ThrongSelection {
        let (places, instances) = (self.variant(ThrongPlaces::AtSlots), self.instances());
        ThrongSelection { places, instances, count: self.count(LEN) }
    }
}

type Call = (&'static str, fn(&Arguments) -> ThrongStatus);

/// Each is given as a function and its arguments, after any that must be worked out first.
macro_rules! calls {
    ($a:ident; $($(where $first:ident = $value:expr =>)? fn $function:ident $arguments:tt;)+) => {
        [$((stringify!($function), |$a| {
            $(let $first = $value;)?
            #[allow(unused_unsafe, reason = "those that take no pointer are safe")]
            unsafe { $function $arguments }
        })),+]
    };
}

unsafe extern "C" fn idle(_: *mut c_void, _: ThrongJob, _: *mut c_void, _: u32) {}

fn calls() -> Vec<Call> {
    use ThrongFormat::Rows;
    use ThrongKind::*;
    let calls: [Call; _] = calls! { a;
        fn throng_archive_open(a.text(&a.path), a.out());
        fn throng_archive_map(a.text(&a.path), a.out());
        fn throng_archive_open_bytes(a.pointer(hero::BYTES.as_ptr()).cast(), a.count(hero::BYTES.len()), a.out());
        fn throng_archive_verify(a.archive());
        fn throng_archive_destroy(a.archive());
        where graph = a.id(Graph, "hero") =>
        fn throng_archive_find(a.archive(), a.variant(State), graph, a.text(c"Move"), a.out());
        where skin = a.id(Skin, "glove") =>
        fn throng_archive_list(a.archive(), a.variant(Joint), skin, a.out(), a.capacity(2), a.out());
        where clip = a.any_id(Clip, "walk") =>
        fn throng_archive_describe(a.archive(), clip, a.out(), a.size::<ThrongInfo>());

        where graph = a.id(Graph, "hero") =>
        fn throng_crowd_create_with_graph(a.archive(), graph, a.out());
        fn throng_crowd_create_with_player(a.archive(), a.out());
        fn throng_crowd_destroy(a.crowd(a.graphs));
        fn throng_crowd_spawn(a.crowd(a.graphs), a.out(), a.count(1));
        fn throng_crowd_despawn(a.crowd(a.graphs), a.instances(), a.count(LEN));
        fn throng_crowd_get_instances(a.crowd(a.graphs), a.out(), a.capacity(LEN), a.out());
        fn throng_crowd_get_slot_count(a.crowd(a.graphs), a.out());
        fn throng_crowd_set_backend(a.crowd(a.graphs), a.variant(ThrongBackend::Portable));
        fn throng_crowd_set_root_space(a.crowd(a.graphs), a.variant(ThrongRootSpace::Local));
        fn throng_crowd_set_threads(a.crowd(a.graphs), a.variant(ThrongThreads::Caller));
        fn throng_crowd_set_job_system(a.crowd(a.graphs), a.strike(&[Null]).is_none().then_some(idle as _), null_mut(), 2);

        where play = ThrongRequest {
            verb: a.variant(ThrongVerb::Play),
            loop_mode: a.variant(ThrongLoopMode::None),
            ..request(a.instance(), ThrongVerb::Play, a.id(Clip, "wave"))
        } =>
        fn throng_crowd_request(a.crowd(a.players), a.pointer(&play), a.size::<ThrongRequest>(), a.count(1), a.out());
        where travel = request(a.instance(), ThrongVerb::Travel, a.id(State, "Rest")) =>
        fn throng_crowd_request(a.crowd(a.graphs), &travel, size_of_val(&travel), 1, a.out());
        where speeds = [0.5_f32; LEN] =>
        fn throng_crowd_set_parameter(
            a.crowd(a.graphs), a.id(Parameter, "speed"), a.selection(), a.variant(ThrongType::Float),
            a.pointer(speeds.as_ptr()).cast(), a.capacity(LEN),
        );
        fn throng_crowd_get_values(
            a.crowd(a.graphs), a.id(Property, "Lamp:place"), a.selection(), a.variant(ThrongType::Vec3),
            a.untyped::<f32>(), a.capacity(LEN),
        );
        fn throng_crowd_get_written(a.crowd(a.graphs), a.id(Property, "Lamp:lit"), a.selection(), a.out(), a.capacity(LEN));

        fn throng_crowd_advance(a.crowd(a.graphs), 0.1, a.out(), a.size::<ThrongStepReport>());
        fn throng_crowd_get_root_motion(a.crowd(a.graphs), a.selection(), a.out(), a.capacity(LEN));
        fn throng_crowd_get_states(a.crowd(a.graphs), a.selection(), a.out(), a.size::<ThrongState>(), a.capacity(LEN));
        fn throng_crowd_get_players(a.crowd(a.players), a.selection(), a.out(), a.size::<ThrongPlayer>(), a.capacity(LEN));
        fn throng_crowd_take_events(a.crowd(a.players), a.out(), a.size::<ThrongEvent>(), a.count(9), a.out());
        fn throng_crowd_get_arguments(a.crowd(a.players), 1, a.out(), a.size::<ThrongArgument>(), a.capacity(7), a.out());

        where skin = a.id(Skin, "glove") =>
        fn throng_palette_create_with_skin(a.archive(), skin, a.variant(Rows), 0, a.out());
        fn throng_palette_create_with_joints(a.archive(), a.variant(ThrongSpace::Model), a.variant(Rows), 0, a.out());
        where joint = a.id(Joint, "hand") =>
        fn throng_palette_create_with_sockets(a.archive(), a.pointer(&joint), a.out(), a.count(1), a.variant(Rows), 0, a.out());
        fn throng_palette_get_layout(a.palette(), a.out(), a.out());
        fn throng_palette_destroy(a.palette());
        where world = [ThrongMatrix::default(); LEN] =>
        fn throng_crowd_pose(
            a.crowd(a.graphs), a.palette(), a.selection(), a.pointer(world.as_ptr()), a.capacity(LEN),
            a.untyped::<u8>(), a.capacity(LEN * 3 * 48),
        );
        fn throng_crowd_get_morph_weights(a.crowd(a.graphs), a.selection(), a.out(), a.capacity(LEN * 3));

        fn throng_snapshot_create(a.out());
        fn throng_snapshot_destroy(a.snapshot());
        fn throng_crowd_snapshot(a.crowd(a.graphs), a.snapshot());
        fn throng_crowd_restore(a.crowd(a.graphs), a.snapshot());
        fn throng_crowd_set_resimulating(a.crowd(a.graphs), 1);
        where save = a.graphs.save() =>
        fn throng_crowd_save(a.crowd(a.graphs), a.untyped::<u8>(), a.capacity(save.len()), a.out());
        where save = a.graphs.save() =>
        fn throng_crowd_load(a.crowd(a.graphs), a.pointer(save.as_ptr()).cast(), a.count(save.len()));
    };
    calls.into()
}

#[test]
fn each_spoiled_argument_gives_its_error_and_changes_nothing() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &*hero::BYTES).unwrap();
    let path = CString::new(file.path().to_str().unwrap()).unwrap();
    let saves = |it: &Arguments| [it.graphs.save(), it.players.save()];
    let untouched = saves(&Arguments::new(&path, None, 0));

    let mut struck = Vec::new();
    for (name, call) in calls() {
        for (faults, error) in FAULTS {
            for &fault in faults {
                for passed_over in 0.. {
                    let arguments = Arguments::new(&path, Some(fault), passed_over);
                    let (status, missed) = (call(&arguments), arguments.countdown.get() >= 0);
                    let harmless = missed || fault == Zeroed && name.ends_with("destroy");
                    let expected = if harmless { ThrongStatus::Ok } else { error };
                    assert_eq!(status, expected, "{name}, {fault:?} {passed_over}: {}", message());
                    if missed {
                        break;
                    }
                    assert!(
                        fault == Destroyed || saves(&arguments) == untouched,
                        "{name}, {fault:?}"
                    );
                    struck.push(fault);
                }
            }
        }
    }
    assert!(FAULTS.iter().flat_map(|(faults, _)| *faults).all(|fault| struck.contains(fault)));
}

#[test]
fn that_is_every_function_that_can_fail() {
    let header = include_str!("../../include/throng.h").lines();
    let declared = header.filter_map(|line| line.strip_prefix("ThrongStatus ")?.split('(').next());
    let mut tried = Vec::from_iter(calls().into_iter().map(|(name, _)| name));
    tried.dedup();
    assert_eq!(Vec::from_iter(declared), tried);
}
