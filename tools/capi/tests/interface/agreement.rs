//! A crowd that is driven through C gives what its twin gives through Rust, bit for bit.

use std::fmt::Debug;

use throng::glam::{Affine3A, Mat4, Quat, Vec2, Vec3, Vec4};
use throng::{
    Archive, Argument, Backend, Crowd, Event, EventKind, EventOrigin, Instance, LoopMode,
    MatrixFormat, Palette, Play, Posing, RootSpace, SeekMode, Selection, Snapshot, SpriteFrame,
    Time, Value,
};
use throng_capi::*;

use crate::hero;
use crate::support::*;

const INSTANCES: usize = 20;
/// Less than most steps need.
const EVENT_ROOM: usize = 7;

struct Twins {
    opened: Opened,
    c: Driven,
    archive: Archive,
    rust: Crowd,
    /// Those that are left, backwards, so that no place in the list is a slot.
    list: Vec<Instance>,
    c_list: Vec<ThrongInstance>,
    kinds_seen: Vec<ThrongEventKind>,
}

impl Twins {
    /// With a slot vacant, and another on its second instance.
    fn new(graph: Option<&str>) -> Self {
        let (opened, archive) = (Opened::new(), Archive::from_bytes(&hero::BYTES).unwrap());
        let mut rust = match graph {
            Some(id) => Crowd::new(&archive.graph(id).unwrap()),
            None => Crowd::with_player(&archive),
        };
        let c = opened.crowd(graph);
        let (first, c_first) = (rust.spawn_many(INSTANCES), c.spawn(INSTANCES));
        [first[5], first[3]].into_iter().for_each(|gone| rust.despawn(gone).unwrap());
        ok(c.despawn(&[c_first[5], c_first[3]]));
        assert_eq!(c.spawn(1), [rust.spawn().into()]);

        let mut list = Vec::from_iter(rust.instances());
        let mut c_list =
            listed(|out, len, count| unsafe { throng_crowd_get_instances(c.0, out, len, count) });
        assert_eq!(made(|count| unsafe { throng_crowd_get_slot_count(c.0, count) }), INSTANCES);
        assert!(c_list.iter().map(|&it| Instance::from(it)).eq(list.iter().copied()));
        list.reverse();
        c_list.reverse();
        Self { opened, c, archive, rust, list, c_list, kinds_seen: Vec::new() }
    }

    /// Every kind of selection, as each side has it.
    fn selections(&self) -> [(ThrongSelection, Selection<'_>); 4] {
        let (list, c_list) = (&self.list[2..], &self.c_list[2..]);
        [
            (EVERYONE, Selection::All),
            (selection(ThrongPlaces::AtSlots, c_list), Selection::AtSlots(list)),
            (selection(ThrongPlaces::Compacted, c_list), Selection::Compacted(list)),
            (
                ThrongSelection { places: known(ThrongPlaces::AtSlots), ..EVERYONE },
                Selection::AtSlots(&[]),
            ),
        ]
    }

    #[track_caller]
    fn assert_column<T: Clone + Debug + Default + PartialEq>(
        &self,
        read: impl Fn(ThrongSelection, *mut T, usize) -> ThrongStatus,
        expected: impl Fn(Instance) -> T,
    ) {
        for (c_selection, selection) in self.selections() {
            let mut column = vec![T::default(); INSTANCES];
            let (Selection::AtSlots(list) | Selection::Compacted(list)) = selection else {
                self.list.iter().for_each(|&it| column[it.slot()] = expected(it));
                assert_eq!(filled(INSTANCES, |out, len| read(c_selection, out, len)), column);
                continue;
            };
            let compacted = matches!(selection, Selection::Compacted(_));
            for (index, &it) in list.iter().enumerate() {
                column[if compacted { index } else { it.slot() }] = expected(it);
            }
            assert_eq!(filled(INSTANCES, |out, len| read(c_selection, out, len)), column);
        }
    }

    #[track_caller]
    fn assert_values<T: Copy, C: Clone + Debug + Default + PartialEq>(
        &self,
        (id, value_type): (ThrongId, ThrongType),
        column: &[T],
        in_c: impl Fn(T) -> C,
    ) {
        let read = |who, out: *mut C, len| unsafe {
            throng_crowd_get_values(self.c.0, id, who, known(value_type), out.cast(), len)
        };
        self.assert_column(read, |it| in_c(column[it.slot()]));
    }

    #[track_caller]
    fn assert_property<T: Value, C: Clone + Debug + Default + PartialEq>(
        &self,
        path: &str,
        value_type: ThrongType,
        in_c: impl Fn(T) -> C,
    ) {
        let id = self.opened.find(ThrongKind::Property, path);
        let property = self.rust.property(path).unwrap();
        self.assert_values((id, value_type), self.rust.values(property).unwrap(), in_c);
        self.assert_column(
            |who, out, len| unsafe { throng_crowd_get_written(self.c.0, id, who, out, len) },
            |it| self.rust.written(property).unwrap()[it.slot()].into(),
        );
    }

    /// Steps both, and compares all that any crowd has.
    fn step(&mut self, seconds: f64) {
        let (report, step) = (self.c.advance(seconds), self.rust.advance(seconds).unwrap());
        assert_eq!(
            [report.transitions, report.stalled, report.events, report.dropped_events],
            [step.transitions as u64, step.stalled as u64, step.events as u64, step.dropped_events]
        );
        self.assert_events();
        self.assert_column(
            |who, out, len| unsafe { throng_crowd_get_root_motion(self.c.0, who, out, len) },
            |it| {
                let motion = self.rust.root_motion()[it.slot()];
                let (translation, scale) = (motion.translation.into(), motion.scale.into());
                ThrongRootMotion { rotation: motion.rotation.into(), translation, scale }
            },
        );
        self.assert_property("Lamp:glow", ThrongType::Float, |it: f32| it);
        self.assert_property("Lamp:size", ThrongType::Vec2, |it: Vec2| it.to_array());
        self.assert_property("Lamp:place", ThrongType::Vec3, |it: Vec3| it.to_array());
        self.assert_property("Lamp:colour", ThrongType::Vec4, |it: Vec4| it.to_array());
        self.assert_property("Lamp:aim", ThrongType::Rotation, |it: Quat| it.to_array());
        self.assert_property("Lamp:lit", ThrongType::Bool, |it: bool| u8::from(it));
        self.assert_property("Lamp:count", ThrongType::Int, |it: i32| it);
        self.assert_property("Body:frame", ThrongType::SpriteFrame, |frame| match frame {
            SpriteFrame::Index(index) => index as i32,
            SpriteFrame::Named(name) => !(name.index() as i32),
        });
        let mut save = Vec::new();
        self.rust.save(&mut save);
        assert!(self.c.save() == save);
    }

    fn assert_events(&mut self) {
        let all = self.rust.take_events().to_vec();
        all.chunks(EVENT_ROOM).for_each(|expected| self.assert_next_events(expected));
        assert_eq!(self.c.take_events(EVENT_ROOM), []);
    }

    fn assert_next_events(&mut self, expected: &[Event]) {
        let events = self.c.take_events(EVENT_ROOM);
        assert_eq!(events.len(), expected.len());
        for (index, (event, expected)) in std::iter::zip(events, expected).enumerate() {
            let name = |name: throng::Name| {
                self.opened.find(ThrongKind::Name, self.archive.name_text(name))
            };
            let (kind, gain, offset) = match expected.kind {
                EventKind::Method => (ThrongEventKind::Method, 0.0, Time::ZERO),
                EventKind::SpanBegin => (ThrongEventKind::SpanBegin, 0.0, Time::ZERO),
                EventKind::SpanEnd => (ThrongEventKind::SpanEnd, 0.0, Time::ZERO),
                EventKind::Finished => (ThrongEventKind::Finished, 0.0, Time::ZERO),
                EventKind::AudioStart { gain, offset, .. } => {
                    (ThrongEventKind::AudioStart, gain, offset)
                }
                other => panic!("C has no {other:?}"),
            };
            let (origin, position) = match expected.origin {
                EventOrigin::Clip(clip, time) => (self.clip_id(Some(clip)), time.as_secs_f64()),
                EventOrigin::State(state, at) => {
                    (self.state_id(expected.instance, state), at.into())
                }
                other => panic!("C has no {other:?}"),
            };
            let arguments = expected.arguments(&self.archive);
            let converted = ThrongEvent {
                instance: expected.instance.into(),
                kind,
                argument_count: arguments.len() as u32,
                name: name(expected.name),
                target: name(expected.target),
                origin,
                position,
                offset: offset.as_secs_f64(),
                gain,
                weight: expected.weight,
                correction: expected.correction.into(),
                reserved: 0,
            };
            assert_eq!(event, converted);
            assert_eq!(self.arguments(index), arguments);
            self.kinds_seen.push(kind);
        }
    }

    fn arguments(&self, event: usize) -> Vec<Argument> {
        let arguments = listed(|out, len, count| unsafe {
            throng_crowd_get_arguments(
                self.c.0,
                event,
                out,
                size_of::<ThrongArgument>(),
                len,
                count,
            )
        });
        let in_rust = |it: ThrongArgument| match (it.value_type, it.numbers.map(|x| x as f32)) {
            (ThrongType::Bool, _) => Argument::Bool(it.integer == 1),
            (ThrongType::Int, _) => Argument::Int(it.integer),
            (ThrongType::Float, _) => Argument::Float(it.numbers[0]),
            (ThrongType::Vec2, [x, y, 0.0, 0.0]) => Argument::Vec2([x, y]),
            (ThrongType::Vec3, [x, y, z, 0.0]) => Argument::Vec3([x, y, z]),
            (ThrongType::Vec4, numbers) => Argument::Vec4(numbers),
            (ThrongType::Text, _) => {
                let bytes = unsafe { std::slice::from_raw_parts(it.text.cast(), it.text_size) };
                Argument::Text(str::from_utf8(bytes).unwrap().into())
            }
            _ => panic!("{it:?}"),
        };
        arguments.into_iter().map(in_rust).collect()
    }

    fn clip_id(&self, clip: Option<throng::ClipId>) -> ThrongId {
        let name = clip.map(|clip| self.archive.clip_info(clip).unwrap().name);
        name.map_or(THRONG_NONE, |name| self.opened.find(ThrongKind::Clip, name))
    }

    fn state_id(&self, instance: Instance, state: throng::StateId) -> ThrongId {
        let graph = self.rust.graph(instance).unwrap().unwrap();
        let within = self.opened.find(ThrongKind::Graph, graph.id());
        self.opened.within(within, ThrongKind::State, graph.state_info(state).unwrap().path)
    }

    fn assert_states(&self) {
        self.assert_column(
            |who, out, len| unsafe {
                throng_crowd_get_states(self.c.0, who, out, size_of::<ThrongState>(), len)
            },
            |it| ThrongState {
                state: self.rust.state(it).map_or(THRONG_NONE, |state| self.state_id(it, state)),
                phase: self.rust.phase(it).unwrap(),
            },
        );
    }

    /// Everyone walks, each at a speed of its own, and is inside the span.
    fn walking() -> Self {
        let mut twins = Self::new(None);
        let walk = twins.archive.clip("walk").unwrap();
        for &it in &twins.list {
            let speed = 1.0 + it.slot() as f32 / 32.0;
            let play = request(it.into(), ThrongVerb::Play, twins.clip_id(Some(walk)));
            ok(twins.c.request(&[ThrongRequest { speed: speed.into(), ..play }]).0);
            twins.rust.play(it, Play::new(walk).with_speed(speed)).unwrap();
        }
        twins.step(0.35);
        twins
    }
}

/// The same request, as each side makes it.
type Order<'a> = (ThrongRequest, Box<dyn Fn(&mut Crowd, Instance) -> throng::Result<()> + 'a>);

/// Gives each instance one of the orders, and with each turn another, in a way that makes each
/// follow many others.
fn give(twins: &mut Twins, orders: &[Order<'_>], turn: usize) {
    let mut batch = Vec::new();
    for &it in &twins.list {
        let (request, in_rust) =
            &orders[(it.slot() + turn * (1 + it.slot() / 2) + turn / 3) % orders.len()];
        let request = ThrongRequest { instance: it.into(), ..*request };
        match in_rust(&mut twins.rust, it) {
            Ok(()) => batch.push(request),
            Err(error) => {
                assert_ne!(twins.c.request(&[request]).0, ThrongStatus::Ok);
                assert_eq!(message(), format!("requests[0]: {error}"));
            }
        }
    }
    assert_eq!(twins.c.request(&batch), (ThrongStatus::Ok, batch.len()));
}

fn asking(verb: ThrongVerb, target: ThrongId, value: f64) -> ThrongRequest {
    ThrongRequest { value, ..request(ThrongInstance::default(), verb, target) }
}

#[test]
fn players_agree() {
    use ThrongVerb as Verb;
    let mut twins = Twins::new(None);
    let [walk, wave] = ["walk", "wave"].map(|name| twins.archive.clip(name).unwrap());
    let [walk_id, wave_id] = [walk, wave].map(|clip| twins.clip_id(Some(clip)));
    let play = |id, (speed, fade, loop_mode), play: Play| -> Order<'_> {
        let request = ThrongRequest {
            speed,
            fade,
            loop_mode: known(loop_mode),
            ..asking(Verb::Play, id, 0.0)
        };
        (request, Box::new(move |crowd, it| crowd.play(it, play)))
    };
    let seek = |verb, mode| -> Order<'_> {
        let time = Time::from_millis(600);
        (asking(verb, THRONG_NONE, 0.6), Box::new(move |crowd, it| crowd.seek(it, time, mode)))
    };
    let bare = |verb| asking(verb, THRONG_NONE, 0.0);
    let slow_fade = Play::new(walk).with_speed(3.0).with_fade(Time::from_millis(500));
    let orders: [Order<'_>; _] = [
        play(walk_id, (0.0, 0.0, ThrongLoopMode::AsBaked), Play::new(walk)),
        play(wave_id, (0.0, 0.0, ThrongLoopMode::AsBaked), Play::new(wave)),
        play(
            wave_id,
            (0.0, -1.0, ThrongLoopMode::Linear),
            Play::new(wave).with_fade(Time::ZERO).with_loop_mode(LoopMode::Linear),
        ),
        play(walk_id, (3.0, 0.5, ThrongLoopMode::None), slow_fade.with_loop_mode(LoopMode::None)),
        play(
            walk_id,
            (-1.0, 0.0, ThrongLoopMode::PingPong),
            Play::backwards(walk).with_loop_mode(LoopMode::PingPong),
        ),
        (asking(Verb::Queue, wave_id, 0.0), Box::new(|crowd, it| crowd.queue(it, wave))),
        seek(Verb::Seek, SeekMode::LastKey),
        (bare(Verb::Pause), Box::new(Crowd::pause)),
        seek(Verb::SeekSilently, SeekMode::Silent),
        (bare(Verb::Resume), Box::new(Crowd::resume)),
        (bare(Verb::Stop), Box::new(Crowd::stop)),
        seek(Verb::SeekReplaying, SeekMode::Replay),
        (bare(Verb::Reset), Box::new(Crowd::reset)),
    ];
    for turn in 0..30 {
        give(&mut twins, &orders, turn);
        twins.step(0.35);
        twins.assert_column(
            |who, out, len| unsafe {
                throng_crowd_get_players(twins.c.0, who, out, size_of::<ThrongPlayer>(), len)
            },
            |it| {
                let player = twins.rust.player(it).unwrap();
                let (clip, time) = (twins.clip_id(player.clip), player.time.as_secs_f64());
                ThrongPlayer {
                    clip,
                    time,
                    playing: player.playing.into(),
                    queued: player.queued as u32,
                }
            },
        );
    }
    twins.kinds_seen.sort_by_key(|&kind| kind as u32);
    twins.kinds_seen.dedup();
    assert_eq!(twins.kinds_seen.len(), 5);
}

#[test]
fn travels_agree() {
    use ThrongVerb as Verb;
    let mut twins = Twins::new(Some("hero"));
    let (opened, graph) = (twins.opened, twins.archive.graph("hero").unwrap());
    let to = |verb, name, call: fn(&mut Crowd, Instance, _) -> _| -> Order<'_> {
        let (id, state) = (opened.in_hero(ThrongKind::State, name), graph.state(name).unwrap());
        (asking(verb, id, 0.0), Box::new(move |crowd, it| call(crowd, it, state)))
    };
    let orders: [Order<'_>; _] = [
        to(Verb::Travel, "Fight/Slash", Crowd::travel),
        to(Verb::Travel, "Fight", Crowd::travel),
        to(Verb::Travel, "Body/Fight/Draw", Crowd::travel),
        to(Verb::Travel, "Island", Crowd::travel),
        to(Verb::TravelOrTeleport, "Island", Crowd::travel_or_teleport),
        to(Verb::StartState, "Move", Crowd::start_state),
        (asking(Verb::SetPhase, 0, 0.75), Box::new(|crowd, it| crowd.set_phase(it, 0.75))),
        (asking(Verb::SetTimeScale, 0, 1.5), Box::new(|crowd, it| crowd.set_time_scale(it, 1.5))),
        to(Verb::TravelOrTeleport, "Move", Crowd::travel_or_teleport),
    ];
    for turn in 0..20 {
        give(&mut twins, &orders, turn);
        twins.step(0.3);
        twins.assert_states();
    }
}

#[test]
fn parameters_agree() {
    let mut twins = Twins::new(Some("hero"));
    let graph = twins.archive.graph("hero").unwrap();
    let (speed, heading) = (graph.parameter("speed").unwrap(), graph.parameter("heading").unwrap());
    let (rest, shot) = (graph.parameter("rest").unwrap(), graph.parameter("request").unwrap());
    let id = |name| twins.opened.in_hero(ThrongKind::Parameter, name);
    let ids = [
        (id("speed"), ThrongType::Float),
        (id("heading"), ThrongType::Vec2),
        (id("rest"), ThrongType::Bool),
        (id("request"), ThrongType::Int),
    ];
    for turn in 0..12 {
        let numbers = || (0..INSTANCES).map(|place| (place * 7 + turn) % 12);
        let speeds = Vec::from_iter(numbers().map(|number| number as f32 / 11.0));
        let headings = Vec::from_iter(speeds.iter().map(|&speed| [-1.0, speed]));
        let rests = Vec::from_iter(numbers().map(|number| [0_u8, 0, 1, 200][number % 4]));
        let shots = Vec::from_iter(numbers().map(|number| number as i32 % 4));

        let (who, selection) = twins.selections()[turn % 3];
        ok(twins.c.set(ids[0].0, who, ids[0].1, &speeds));
        ok(twins.c.set(ids[1].0, who, ids[1].1, &headings));
        ok(twins.c.set(ids[2].0, who, ids[2].1, &rests));
        ok(twins.c.set(ids[3].0, who, ids[3].1, &shots));
        let places: Vec<_> = match selection {
            Selection::Compacted(list) => list.iter().copied().zip(0..).collect(),
            Selection::AtSlots(list) => list.iter().map(|&it| (it, it.slot())).collect(),
            _ => twins.list.iter().map(|&it| (it, it.slot())).collect(),
        };
        for (it, place) in places {
            twins.rust.set(it, speed, speeds[place]).unwrap();
            twins.rust.set(it, heading, Vec2::from(headings[place])).unwrap();
            twins.rust.set(it, rest, rests[place] != 0).unwrap();
            twins.rust.set(it, shot, shots[place]).unwrap();
        }
        twins.assert_values(ids[0], twins.rust.column(speed).unwrap(), |it| it);
        twins.assert_values(ids[1], twins.rust.column(heading).unwrap(), |it| it.to_array());
        twins.assert_values(ids[2], twins.rust.column(rest).unwrap(), u8::from);
        twins.assert_values(ids[3], twins.rust.column(shot).unwrap(), |it| it);
        twins.step(0.2);
        twins.assert_states();
    }
}

#[test]
fn graphs_with_events_on_states_or_with_no_states_agree() {
    for graph in ["eventful", "stateless"] {
        let mut twins = Twins::new(Some(graph));
        twins.step(0.5);
        twins.assert_states();
        assert!(twins.kinds_seen.contains(&ThrongEventKind::Method));
    }
}

fn rows(transform: Mat4) -> ThrongMatrix {
    ThrongMatrix { rows: *transform.transpose().to_cols_array().first_chunk().unwrap() }
}

fn some_transform(seed: usize) -> Mat4 {
    let turn = Quat::from_scaled_axis(Vec3::new(0.3, seed as f32, 1.0));
    Mat4::from_rotation_translation(turn, Vec3::new(seed as f32, 2.0, 3.0))
}

/// Each kind of palette as each side has it, and whether it can be put in the world.
fn palettes(
    twins: &Twins,
    format: ThrongFormat,
    stride: usize,
) -> [(ThrongPalette, Palette, bool); 4] {
    let Twins { opened, archive, .. } = twins;
    let glove = opened.find(ThrongKind::Skin, "glove");
    let skin = made(|out| unsafe {
        throng_palette_create_with_skin(opened.0, glove, known(format), stride, out)
    });
    let joints = ["hand", "root"].map(|name| opened.find(ThrongKind::Joint, name));
    let offsets = [1, 2].map(some_transform);
    let sockets = made(|out| unsafe {
        let offsets = offsets.map(rows);
        throng_palette_create_with_sockets(
            opened.0,
            joints.as_ptr(),
            offsets.as_ptr(),
            2,
            known(format),
            stride,
            out,
        )
    });
    [
        (skin, Palette::skin(archive, 1).unwrap(), true),
        (sockets, Palette::new(archive, [(2, offsets[0]), (0, offsets[1])]).unwrap(), true),
        (opened.joints(ThrongSpace::Model, format, stride), Palette::model_space(archive), true),
        (opened.joints(ThrongSpace::Local, format, stride), Palette::local_space(archive), false),
    ]
}

fn assert_poses(twins: &mut Twins, c_palette: ThrongPalette, palette: &Palette, in_world: bool) {
    let bodies = Vec::from_iter((0..INSTANCES).map(some_transform));
    let c_world = Vec::from_iter(bodies.iter().copied().map(rows));
    let world = Vec::from_iter(bodies.into_iter().map(Affine3A::from_mat4));
    let mut rust = std::mem::replace(&mut twins.rust, Crowd::with_player(&twins.archive));
    for (who, selection) in twins.selections() {
        // One byte in, since any alignment must work.
        let [mut out, mut expected] =
            [(); 2].map(|()| vec![0xAB_u8; 1 + INSTANCES * palette.stride()]);
        let posing = Posing::new(palette).of(selection);
        rust.pose(if in_world { posing.in_world(&world) } else { posing }, &mut expected[1..])
            .unwrap();
        ok(twins.c.pose(c_palette, who, in_world.then_some(&c_world), &mut out[1..]));
        assert!(out == expected, "{palette:?} {selection:?} {in_world}");
    }
    twins.rust = rust;
}

#[test]
fn poses_agree() {
    let mut twins = Twins::walking();
    let formats = [
        (ThrongFormat::Rows, MatrixFormat::Rows3x4),
        (ThrongFormat::Columns, MatrixFormat::Columns4x4),
        (ThrongFormat::HalfRows, MatrixFormat::HalfRows3x4),
    ];
    for (c_format, format) in formats {
        for stride in [THRONG_STRIDE_PACKED, THRONG_STRIDE_PADDED, 203] {
            for (c_palette, palette, worldly) in palettes(&twins, c_format, stride) {
                let (packed, palette) =
                    (palette.len() * format.bytes(), palette.with_format(format));
                let palette = match stride {
                    THRONG_STRIDE_PADDED => palette,
                    _ => palette.with_stride(stride.max(packed)).unwrap(),
                };
                let mut matrices = 0;
                let c_stride = made(|out| unsafe {
                    throng_palette_get_layout(c_palette, &raw mut matrices, out)
                });
                assert_eq!((matrices, c_stride), (palette.len(), palette.stride()));
                assert_poses(&mut twins, c_palette, &palette, false);
                assert_poses(&mut twins, c_palette, &palette, worldly);
            }
        }
    }
}

#[test]
fn each_backend_agrees_or_is_refused() {
    let mut twins = Twins::walking();
    let c_palette =
        twins.opened.joints(ThrongSpace::Model, ThrongFormat::Rows, THRONG_STRIDE_PADDED);
    let palette = Palette::model_space(&twins.archive);
    for (c_backend, backend) in [
        (ThrongBackend::Avx512, Backend::Avx512),
        (ThrongBackend::Avx2, Backend::Avx2),
        (ThrongBackend::Portable, Backend::Portable),
        (ThrongBackend::Fastest, Backend::fastest()),
    ] {
        let status = unsafe { throng_crowd_set_backend(twins.c.0, known(c_backend)) };
        match twins.rust.set_backend(backend) {
            Ok(()) => ok(status),
            Err(error) => assert_refused(status, ThrongStatus::Unsupported, &error.to_string()),
        }
        assert_poses(&mut twins, c_palette, &palette, true);
    }
}

#[test]
fn root_spaces_agree() {
    let mut twins = Twins::walking();
    for (c_space, space) in [
        (ThrongRootSpace::LocalExact, RootSpace::LocalExact),
        (ThrongRootSpace::Clip, RootSpace::Clip),
        (ThrongRootSpace::Local, RootSpace::Local),
    ] {
        ok(unsafe { throng_crowd_set_root_space(twins.c.0, known(c_space)) });
        twins.rust.set_root_space(space);
        // Over the seam, where they differ.
        twins.step(1.0);
    }
}

#[test]
fn morph_weights_agree() {
    let mut twins = Twins::walking();
    let (mut expected, who) = (vec![0.0; INSTANCES * 3], twins.selections()[2].0);
    twins.rust.morph_weights(Selection::Compacted(&twins.list[2..]), &mut expected).unwrap();
    let weights = filled(expected.len(), |out, len| unsafe {
        throng_crowd_get_morph_weights(twins.c.0, who, out, len)
    });
    assert_eq!(weights, expected);
    assert_ne!(weights[1], weights[4]);
}

#[test]
fn rollbacks_agree() {
    for resimulating in [false, true] {
        let (mut twins, mut snapshot) = (Twins::walking(), Snapshot::new());
        let c_snapshot = made(|out| unsafe { throng_snapshot_create(out) });
        ok(throng_crowd_snapshot(twins.c.0, c_snapshot));
        twins.rust.snapshot(&mut snapshot);
        twins.step(0.5);

        ok(throng_crowd_set_resimulating(twins.c.0, resimulating.into()));
        twins.rust.set_resimulating(resimulating);
        ok(throng_crowd_restore(twins.c.0, c_snapshot));
        twins.rust.restore(&snapshot).unwrap();
        twins.kinds_seen.clear();
        twins.step(1.0);
        assert_eq!(twins.kinds_seen.contains(&ThrongEventKind::AudioStart), !resimulating);
    }
}

#[test]
fn a_save_from_rust_loads_with_its_instances() {
    let (mut twins, mut save) = (Twins::walking(), Vec::new());
    twins.rust.save(&mut save);
    (twins.c, twins.rust) = (twins.opened.crowd(None), Crowd::with_player(&twins.archive));
    ok(twins.c.load(&save));
    twins.rust.load(&save).unwrap();
    twins.step(0.5);
}
