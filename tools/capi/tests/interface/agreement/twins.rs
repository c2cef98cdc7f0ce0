//! One crowd in C and one in Rust, stepped together and compared.

use std::fmt::Debug;

use throng::glam::{Quat, Vec2, Vec3, Vec4};
use throng::{
    Archive, Argument, Crowd, Event, EventKind, EventOrigin, Instance, Palette, Play, Selection,
    SpriteFrame, Time, Value,
};
use throng_capi::*;

use crate::hero;
use crate::support::*;

pub const INSTANCES: usize = 20;
/// Less than most steps need.
const EVENT_ROOM: usize = 7;

pub struct Twins {
    pub opened: Opened,
    pub c: Driven,
    pub archive: Archive,
    pub rust: Crowd,
    /// Those that are left, backwards, so that no place in the list is a slot.
    pub list: Vec<Instance>,
    c_list: Vec<ThrongInstance>,
    pub kinds_seen: Vec<ThrongEventKind>,
}

impl Twins {
    /// With a slot vacant, and another on its second instance.
    pub fn new(graph: Option<&str>) -> Self {
        let (opened, archive) = (Opened::new(), Archive::from_bytes(&hero::BYTES).unwrap());
        let rust = match graph {
            Some(id) => Crowd::new(&archive.graph(id).unwrap()),
            None => Crowd::with_player(&archive),
        };
        Self::of(opened, opened.crowd(graph), rust)
    }

    pub fn layered() -> Self {
        let (opened, archive) = (Opened::new(), Archive::from_bytes(&hero::BYTES).unwrap());
        Self::of(opened, opened.layered(), Crowd::with_layers(&archive, 3))
    }

    fn of(opened: Opened, c: Driven, mut rust: Crowd) -> Self {
        let archive = rust.archive().clone();
        let (first, c_first) = (rust.spawn_many(INSTANCES), c.spawn(INSTANCES));
        [first[5], first[3]].into_iter().for_each(|gone| rust.despawn(gone).unwrap());
        ok(c.despawn(&[c_first[5], c_first[3]]));
        assert_eq!(c.spawn(1)[0].slot as usize, rust.spawn().slot());

        let mut list = Vec::from_iter(rust.instances());
        let mut c_list = c.instances();
        assert_eq!(made(|count| unsafe { throng_crowd_get_slot_count(c.0, count) }), INSTANCES);
        assert!(c_list.iter().map(|it| it.slot as usize).eq(list.iter().map(|it| it.slot())));
        list.reverse();
        c_list.reverse();
        Self { opened, c, archive, rust, list, c_list, kinds_seen: Vec::new() }
    }

    /// The C crowd's handle for an instance.
    pub fn in_c(&self, instance: Instance) -> ThrongInstance {
        self.c.instances().into_iter().find(|it| it.slot as usize == instance.slot()).unwrap()
    }

    /// Every kind of selection, as each side has it.
    pub fn selections(&self) -> [(ThrongSelection, Selection<'_>); 4] {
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
    pub fn assert_column<T: Clone + Debug + Default + PartialEq>(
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
    pub fn assert_values<T: Copy, C: Clone + Debug + Default + PartialEq>(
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
    pub fn step(&mut self, seconds: f64) {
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
        self.assert_saves();
    }

    pub fn assert_events(&mut self) {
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
                EventKind::AudioGain { gain, .. } => (ThrongEventKind::AudioGain, gain, Time::ZERO),
                EventKind::AudioStop { .. } => (ThrongEventKind::AudioStop, 0.0, Time::ZERO),
                EventKind::MontageEnded { .. } => (ThrongEventKind::MontageEnded, 0.0, Time::ZERO),
                EventKind::OneShotEnded { .. } => (ThrongEventKind::OneShotEnded, 0.0, Time::ZERO),
                other => panic!("C has no {other:?}"),
            };
            let (voice, duration) = match expected.kind {
                EventKind::AudioStart { voice, duration, .. } => (voice.id(), duration),
                EventKind::AudioGain { voice, .. } | EventKind::AudioStop { voice, .. } => {
                    (voice.id(), None)
                }
                _ => (0, None),
            };
            let interrupted = matches!(
                expected.kind,
                EventKind::MontageEnded { interrupted: true, .. }
                    | EventKind::OneShotEnded { interrupted: true, .. }
            );
            let (origin, position) = match expected.origin {
                EventOrigin::Clip(clip, time) => (self.clip_id(Some(clip)), time.as_secs_f64()),
                EventOrigin::State(state, at) => {
                    (self.state_id(expected.instance, state), at.into())
                }
                EventOrigin::Node(_) => (self.opened.in_hero(ThrongKind::Node, ""), 0.0),
                other => panic!("C has no {other:?}"),
            };
            let arguments = expected.arguments(&self.archive);
            let converted = ThrongEvent {
                instance: self.in_c(expected.instance),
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
                voice,
                duration: duration.map_or(0.0, Time::as_secs_f64),
                interrupted: interrupted.into(),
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

    /// Compares the saves, which have all that a step depends on.
    #[track_caller]
    pub fn assert_saves(&self) {
        let mut save = Vec::new();
        self.rust.save(&mut save);
        assert!(self.c.save() == save);
    }

    /// Compares the poses in model space, and returns them.
    #[track_caller]
    pub fn assert_poses(&mut self) -> Vec<u8> {
        let palette = Palette::model_space(&self.archive);
        let in_c = self.opened.joints(ThrongSpace::Model, ThrongFormat::Rows, THRONG_STRIDE_PADDED);
        let [mut found, mut expected] = [(); 2].map(|()| vec![0_u8; INSTANCES * palette.stride()]);
        ok(self.c.pose(in_c, EVERYONE, None, &mut found));
        self.rust.pose(&palette, &mut expected).unwrap();
        assert!(found == expected);
        found
    }

    pub fn clip_id(&self, clip: Option<throng::ClipId>) -> ThrongId {
        let name = clip.map(|clip| self.archive.clip_info(clip).unwrap().name);
        name.map_or(THRONG_NONE, |name| self.opened.find(ThrongKind::Clip, name))
    }

    pub fn state_id(&self, instance: Instance, state: throng::StateId) -> ThrongId {
        let graph = self.rust.graph(instance).unwrap().unwrap();
        let within = self.opened.find(ThrongKind::Graph, graph.id());
        self.opened.within(within, ThrongKind::State, graph.state_info(state).unwrap().path)
    }

    pub fn assert_states(&self) {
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
    pub fn walking() -> Self {
        let mut twins = Self::new(None);
        let walk = twins.archive.clip("walk").unwrap();
        for &it in &twins.list {
            let speed = 1.0 + it.slot() as f32 / 32.0;
            let play = request(twins.in_c(it), ThrongVerb::Play, twins.clip_id(Some(walk)));
            ok(twins.c.request(&[ThrongRequest { speed: speed.into(), ..play }]).0);
            twins.rust.play(it, Play::new(walk).with_speed(speed)).unwrap();
        }
        twins.step(0.35);
        twins
    }
}
