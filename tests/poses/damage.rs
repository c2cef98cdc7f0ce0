//! A damaged archive is refused, or gives wrong poses. It never does worse.

use std::panic::catch_unwind;

use fastrand::Rng;
use glam::{DVec3, Mat4};
use throng::{
    Archive, Backend, Crowd, Error, Graph, Layer, LoopMode, Palette, ParameterKind, RootAxes, Time,
};
use throng_bake::model::{Event, Track};
use throng_bake::{Baker, GraphSource, Subset};
use throng_formats::Contents;
use throng_formats::container::{self, Container, SectionKind};
use throng_formats::graphs::{Cycle, Layout, Machine, Op, Wait};

use crate::excerpts;
use crate::harness::{crowd_of, matrices, morph_weights};
use crate::limb::{CLIP, HIP, bend, limb, linear};
use crate::random::{self, Shape};
use crate::scribble::scribble;

const GRAPH: &str = r#"{
    "id": "graph",
    "parameters": [{ "name": "go", "kind": "Trigger", "default": 0 }],
    "states": [
        { "id": "move", "blend_param": "speed",
          "blend": [{ "clip": "clip 0", "at": 0 }, { "clip": "clip 1", "at": 1 }] },
        { "id": "act", "clip": "clip 2", "looping": false,
          "events": [{ "name": "hit", "time": 0.5 }] }
    ],
    "transitions": [
        { "from": "move", "to": "act", "duration": 0.1,
          "conditions": [{ "param": "go", "op": "True", "value": 0 }] },
        { "from": "act", "to": "move", "exit_time": 0.8, "duration": 0.2 }
    ],
    "initial": "move"
}"#;

const SECTIONS: [SectionKind; 9] = [
    SectionKind::SKELETON,
    SectionKind::CLIPS,
    SectionKind::GRAPHS,
    SectionKind::ARGUMENTS,
    SectionKind::FILTERS,
    SectionKind::PROPERTIES,
    SectionKind::NAMES,
    SectionKind::SETUP,
    SectionKind::KEYS,
];

/// A small archive with some of everything: skins, morphs, events, root motion and a graph.
fn specimen() -> Vec<u8> {
    let mut model = random::model(&mut Rng::with_seed(1), Shape::Forest, 6);
    for clip in &mut model.clips {
        let step = Event::method(Time::from_millis(100), "step");
        clip.events.push(step.with_arguments(vec!["left".into(), 0.5.into()]));
        clip.tracks.push(Track::Translation(0, linear([(0, DVec3::ZERO), (300, DVec3::Z)])));
    }
    let baker = Baker::new(&model).tolerance(0.01).root_motion("joint 0", RootAxes::ALL);
    let baker = baker.subset("most", Subset::without(["joint 5"]));
    baker.graph(GraphSource::parse(GRAPH).unwrap()).bake().unwrap().bytes
}

/// The same archive with one section edited, and every checksum right.
fn with_section(bytes: &[u8], kind: SectionKind, edit: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let container = Container::read(bytes).unwrap();
    let mut body = container.checked(kind).unwrap().to_vec();
    edit(&mut body);
    let body_of = |each| if each == kind { &body[..] } else { container.checked(each).unwrap() };
    container::write(&SECTIONS.map(|each| (each, body_of(each))))
}

fn with_contents(bytes: &[u8], edit: impl FnOnce(&mut Contents)) -> Vec<u8> {
    let container = Container::read(bytes).unwrap();
    let mut contents = Contents::read(&container).unwrap();
    edit(&mut contents);
    contents.write(None, container.checked(SectionKind::KEYS).unwrap()).unwrap()
}

/// Whether the bytes open. If they do, everything in them is played, which must not panic.
#[track_caller]
fn opens_and_plays(bytes: &[u8], case: impl std::fmt::Debug) -> bool {
    let outcome = catch_unwind(|| Archive::from_bytes(bytes).map(play));
    match outcome {
        Ok(Ok(())) => true,
        Ok(Err(Error::BadArchive { .. })) => false,
        Ok(Err(other)) => panic!("{case:?}: {other}"),
        Err(_) => panic!("{case:?} caused a panic"),
    }
}

fn play(archive: Archive) {
    let skins = (0..archive.skins().len()).map(|skin| Palette::skin(&archive, skin).unwrap());
    let whole = Palette::model_space(&archive);
    let subsets = archive.subsets().map(|subset| whole.clone().with_subset(subset.name).unwrap());
    let socket = Palette::socket(&archive, 1, Mat4::IDENTITY);
    let palettes: Vec<_> = skins.chain(subsets).chain(socket).chain([whole.clone()]).collect();
    let layers = |mode, speed| -> Vec<_> {
        let layer = |clip| Layer::new(clip).with_loop_mode(mode).with_speed(speed).with_weight(0.3);
        archive.clips().map(|clip| layer(clip.id)).collect()
    };
    let instances = [
        layers(LoopMode::None, 1.0),
        layers(LoopMode::Linear, -1.0),
        layers(LoopMode::PingPong, 3.0),
    ];
    let mut crowds = vec![crowd_of(&archive, Backend::Portable, &instances)];
    crowds.extend(archive.graphs().map(|graph| steered(&graph)));

    for crowd in &mut crowds {
        crowd.bounds();
        for seconds in [0.0, 0.05, 0.33, 0.4, 50.0] {
            crowd.advance(seconds).unwrap();
            crowd.flush_events(|_, event| assert!(event.name.index() < archive.names().len()));
            let first = crowd.instances().next().unwrap();
            crowd.root_pose(first).unwrap();
            for backend in Backend::supported() {
                crowd.set_backend(backend).unwrap();
                palettes.iter().for_each(|palette| drop(matrices(crowd, palette)));
                morph_weights(crowd);
            }
        }
    }
}

/// Two instances: one left alone, and one with its parameters set.
fn steered(graph: &Graph) -> Crowd {
    let mut crowd = Crowd::new(graph);
    let instance = crowd.spawn_many(2)[1];
    for info in graph.parameters() {
        // Damage may give two parameters one name, so that the second cannot be found.
        if info.kind == ParameterKind::Float {
            if let Ok(parameter) = graph.parameter(info.name) {
                crowd.set(instance, parameter, 0.4).unwrap();
            }
        } else if let Ok(parameter) = graph.parameter(info.name) {
            crowd.set(instance, parameter, true).unwrap();
        }
    }
    crowd
}

fn is_noticed(bytes: &[u8]) -> bool {
    let verified = Archive::from_bytes(bytes).and_then(|archive| archive.verify());
    matches!(verified, Err(Error::BadArchive { .. }))
}

#[test]
fn every_flipped_bit_is_noticed() {
    let mut bytes = specimen();
    assert!(!is_noticed(&bytes));
    for bit in 0..8 * bytes.len() {
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(is_noticed(&bytes), "bit {bit}");
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn any_change_of_length_is_noticed_on_opening() {
    let bytes = specimen();
    let longer = [&bytes[..], &[0; 64]].concat();
    for len in (0..=longer.len()).filter(|&len| len != bytes.len()) {
        assert!(!opens_and_plays(&longer[..len], len), "{len} bytes");
    }
}

#[test]
fn damaged_keys_open_and_play() {
    let bytes = specimen();
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let damaged = with_section(&bytes, SectionKind::KEYS, |keys| match seed {
            0 => keys.fill(0),
            1 => keys.fill(0xff),
            2..50 => rng.fill(keys),
            _ => (0..10).for_each(|_| scribble(&mut rng, keys)),
        });
        assert!(opens_and_plays(&damaged, seed), "opening should not read keys");
    }
}

#[test]
fn a_few_joints_play_wherever_damage_says_that_their_quads_are() {
    let bytes = excerpts::wide();
    let Contents { skeleton, clips, .. } =
        Contents::read(&Container::read(&bytes).unwrap()).unwrap();
    let groups = clips[0].shape.layout(skeleton.quads()).groups;
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let damaged = with_section(&bytes, SectionKind::KEYS, |keys| {
            let keys = &mut keys[clips[0].offset as usize..];
            for (group, quads) in groups.iter().zip(skeleton.quads()) {
                for source in keys[group.sources.clone()].as_chunks_mut().0 {
                    if seed % 2 == 0 {
                        *source = rng.u16(quads as u16 / 2..=2 * quads as u16 + 4).to_le_bytes();
                    }
                }
                for byte in &mut keys[group.keyed.clone()] {
                    if rng.u64(..100) < seed / 2 {
                        *byte = rng.choice([0, 1, 0x80, 0xff]).unwrap();
                    }
                }
            }
        });
        let archive = Archive::from_bytes(&damaged).unwrap();
        let layers = random::crowd(&mut rng, &archive, 3, 2);
        for palette in [3, 4, 6, 70].map(|step| excerpts::sparse_palette(&archive, step)) {
            for backend in Backend::supported() {
                matrices(&mut crowd_of(&archive, backend, &layers), &palette);
            }
        }
    }
}

#[test]
fn every_index_is_checked_on_opening() {
    let edits: &[fn(&mut Contents)] = &[
        |it| it.skeleton.joints[2].parent = Some(2),
        |it| it.skeleton.joints[2].channels.rotation = Some(it.skeleton.rotation_channels),
        |it| it.skeleton.joints[2].channels.scale = Some(it.skeleton.scalar_channels - 2),
        |it| it.skeleton.joints[2].channels.translation = Some(u32::MAX),
        |it| it.skeleton.skins[0].joints[0] = it.skeleton.joints.len() as u32,
        |it| it.skeleton.skins[0].inverse_binds.clear(),
        |it| it.skeleton.morph_sets.clear(),
        |it| it.skeleton.rotation_channels = u32::MAX,
        |it| it.clips[0].shape.frames = 0,
        |it| it.clips[0].shape.frame_bytes = u32::MAX,
        |it| it.clips[0].shape.groups[0].keyed = u16::MAX,
        |it| it.clips[0].offset = 4,
        |it| it.clips[0].offset = u64::MAX - 7,
        |it| it.clips[0].length = Time::from_units(-1),
        |it| it.clips.truncate(2),
        |it| it.names.clear(),
        |it| machine(it).initial = 2,
        |it| it.graphs[0].parameters.clear(),
        |it| it.graphs[0].transitions.clear(),
        |it| it.clips[0].events[0].arguments = it.arguments.len() as u32,
        |it| cycle(it).clips.clear(),
        |it| it.graphs[0].transitions[0].duration = Time::from_units(i64::MAX),
        |it| it.graphs[0].transitions[1].wait = Wait::Phase(i64::MIN),
    ];
    let bytes = specimen();
    for (index, edit) in edits.iter().enumerate() {
        assert!(!opens_and_plays(&with_contents(&bytes, edit), index), "edit {index} opened");
    }
}

#[test]
fn contents_that_are_strange_but_in_bounds_play() {
    let edits: &[fn(&mut Contents)] = &[
        |it| {
            it.clips.iter_mut().for_each(|clip| (clip.length, clip.events) = (Time::ZERO, vec![]));
            // Clips with no length cannot share a cycle.
            cycle(it).clips.truncate(1);
            cycle(it).layout = Layout::Single;
        },
        |it| (it.clips[0].length, it.clips[0].events) = (Time::from_units(1), vec![]),
        |it| it.clips.iter_mut().for_each(|clip| clip.shape.frames = 1),
        |it| it.clips.iter_mut().for_each(|clip| clip.shape.frame_bytes = 0),
        |it| it.clips.iter_mut().for_each(|clip| clip.shape.groups = Default::default()),
        |it| it.clips[0].shape.timed_frames ^= true,
        |it| it.clips[0].offset += 32,
        |it| it.skeleton.root_motion = None,
        |it| it.skeleton.joints[1].channels = it.skeleton.joints[0].channels,
        |it| it.skeleton.joints.iter_mut().for_each(|joint| joint.rotation = [0.0; 4]),
        |it| cycle(it).speed = f32::MAX,
        |it| {
            let Layout::Line { points, .. } = &mut cycle(it).layout else { panic!("not a line") };
            points[0].0 = f32::MIN;
        },
    ];
    let bytes = specimen();
    for (index, edit) in edits.iter().enumerate() {
        assert!(opens_and_plays(&with_contents(&bytes, edit), index), "edit {index} was refused");
    }
}

#[test]
fn baking_over_a_mapped_file_leaves_the_open_archive_intact() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("limb.throng");
    let bake_and_open = |keys: i64| {
        let swing = linear((0..keys).map(|key| (key, bend((key * key + keys) as f64))));
        let model = limb(1000, [Track::Rotation(HIP, swing)]);
        Baker::new(&model).bake().unwrap().write(&path).unwrap();
        Archive::open(&path).unwrap()
    };
    let last_pose = |archive: &Archive| {
        let layer = Layer::new(archive.clip(CLIP).unwrap()).at(Time::from_millis(999));
        let mut crowd = crowd_of(archive, Backend::fastest(), &[vec![layer]]);
        matrices(&mut crowd, &Palette::model_space(archive))
    };

    let old = bake_and_open(1000);
    let before = last_pose(&old);
    let new = bake_and_open(1);
    old.verify().unwrap();
    assert_eq!(last_pose(&old), before);
    assert_ne!(last_pose(&new), before);
}

fn machine(contents: &mut Contents) -> &mut Machine {
    let Op::Machine(machine) = &mut contents.graphs[0].nodes[0].op else { panic!("not a machine") };
    machine
}

/// That of the first state.
fn cycle(contents: &mut Contents) -> &mut Cycle {
    let Op::Cycle(cycle) = &mut contents.graphs[0].nodes[1].op else { panic!("not a cycle") };
    cycle
}
