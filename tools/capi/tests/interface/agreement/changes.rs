//! Changes of graph, time, targets and archive, and instances that travel between crowds.

use std::ptr::null;

use throng::glam::Vec3;
use throng::{Archive, Baseline, BlendMode, DiscretePolicy, Play, Targets, Time};
use throng_bake::model::{Joint, Model, Transform};
use throng_bake::{Baker, Builder};
use throng_capi::*;

use super::twins::{INSTANCES, Twins};
use crate::support::*;

fn losses(twins: &Twins) -> String {
    let text = listed(|out: *mut u8, len, size| unsafe {
        throng_crowd_get_losses(twins.c.0, out.cast(), len, size)
    });
    String::from_utf8(text).unwrap()
}

#[test]
fn graphs_and_their_machines_agree() {
    use ThrongVerb::*;
    let mut twins = Twins::new(Some("hero"));
    let (c, opened, [a, b, d, e, f]) =
        (twins.c.0, twins.opened, std::array::from_fn(|at| twins.list[at]));
    let (body, rest) =
        (opened.in_hero(ThrongKind::Node, "Body"), opened.in_hero(ThrongKind::State, "Rest"));
    let [eventful, hero] = ["eventful", "hero"].map(|name| opened.find(ThrongKind::Graph, name));
    let ask = |instance, verb, target| request(twins.in_c(instance), verb, target);
    ok(twins
        .c
        .request(&[
            ask(a, SetGraph, eventful),
            ThrongRequest {
                speed: 2.0,
                ..ask(b, DropGraph, opened.find(ThrongKind::Clip, "walk"))
            },
            ThrongRequest { value: 0.5, ..ask(d, Place, rest) },
            ThrongRequest { number: u64::MAX, ..ask(d, SetSeed, 0) },
            ask(e, HaltMachine, body),
            ask(f, Travel, opened.in_hero(ThrongKind::State, "Rest")),
            ask(f, SkipWait, body),
        ])
        .0);
    let (graph, rust) = (twins.archive.graph("hero").unwrap(), &mut twins.rust);
    let (machine, state) = (graph.node("Body").unwrap(), graph.state("Rest").unwrap());
    rust.set_graph(a, &twins.archive.graph("eventful").unwrap()).unwrap();
    rust.drop_graph(b, throng::Play::new(twins.archive.clip("walk").unwrap()).with_speed(2.0))
        .unwrap();
    rust.place(d, state, 0.5).unwrap();
    rust.set_seed(d, u64::MAX).unwrap();
    rust.halt_machine(e, machine).unwrap();
    rust.travel(f, state).unwrap();
    rust.skip_wait(f, machine).unwrap();
    twins.step(0.3);

    let size = size_of::<ThrongStateChange>();
    let changes =
        listed(|out, len, count| unsafe { throng_crowd_get_transitions(c, out, size, len, count) });
    assert_eq!(changes.len(), twins.rust.transitions().len());
    let change = changes.iter().rfind(|it| it.instance == twins.in_c(f)).unwrap();
    assert_eq!((change.to, change.cause), (rest, ThrongChangeCause::Travel));
    let list = [a, b, d, e].map(|it| twins.in_c(it));
    let [all, last] = [&list[..], &list[2..]].map(|list| selection(ThrongPlaces::Compacted, list));
    assert_eq!(
        filled(4, |out, len| unsafe { throng_crowd_get_graphs(c, all, out, len) }),
        [eventful, 0, hero, hero]
    );
    let states = filled(4, |out, len| unsafe {
        throng_crowd_get_states(c, all, out, size_of::<ThrongState>(), len)
    });
    assert_eq!(
        [states[0].state, states[1].state],
        [opened.within(eventful, ThrongKind::State, "wait"), 0]
    );
    assert_eq!(
        filled(2, |out, len| unsafe { throng_crowd_get_states_in(c, body, last, out, len) })[0],
        rest
    );
    assert_eq!(
        filled(2, |out, len| unsafe { throng_crowd_get_running(c, body, last, out, len) }),
        [1, 0]
    );
}

#[test]
fn time_groups_inactive_instances_and_attachments_agree() {
    use ThrongVerb::*;
    let mut twins = Twins::walking();
    let (c, [a, b, d]) = (twins.c.0, std::array::from_fn(|at| twins.list[at]));
    let ask =
        |instance, verb, number| ThrongRequest { number, ..request(twins.in_c(instance), verb, 0) };
    assert_refused(
        twins.c.request(&[ask(a, SetTimeGroup, 1 << 16)]).0,
        ThrongStatus::BadValue,
        "65536",
    );
    let attach = ThrongRequest {
        target: twins.opened.find(ThrongKind::Name, "Feet"),
        other: twins.in_c(d),
        ..ask(a, Attach, 0)
    };
    let detach = ask(d, Detach, 0);
    ok(twins.c.request(&[ask(a, SetTimeGroup, 1), ask(b, SetActive, 0), attach]).0);
    twins.rust.set_time_group(a, 1).unwrap();
    twins.rust.set_active(b, false).unwrap();
    twins.rust.attach(a, twins.archive.name("Feet").unwrap(), d).unwrap();
    ok(unsafe { throng_crowd_advance_groups(c, [0.1, 0.3].as_ptr(), 2, std::ptr::null_mut(), 0) });
    twins.rust.advance([0.1, 0.3]).unwrap();
    twins.assert_saves();
    twins.assert_column(
        |who, out, len| unsafe {
            throng_crowd_get_time_scales(c, who, out, size_of::<ThrongTimeScale>(), len)
        },
        |it| ThrongTimeScale { scale: 1.0, group: (it == a).into(), active: (it != b).into() },
    );
    twins.assert_column(
        |who, out, len| unsafe { throng_crowd_get_root_poses(c, who, out, len) },
        |it| {
            let pose = twins.rust.root_pose(it).unwrap();
            ThrongRootMotion {
                rotation: pose.rotation.into(),
                translation: pose.translation.into(),
                scale: pose.scale.into(),
            }
        },
    );
    ok(twins.c.request(&[detach]).0);
    twins.rust.detach(d).unwrap();
    ok(unsafe {
        throng_crowd_set_blending(
            c,
            known(ThrongBlendMode::Deterministic),
            known(ThrongDiscretePolicy::Dominant),
        )
    });
    let blending = twins.rust.blending_mut();
    (blending.mode, blending.discrete) = (BlendMode::Deterministic, DiscretePolicy::Dominant);
    ok(throng_crowd_set_default_fade(c, 0.25));
    twins.rust.set_default_fade(0.25).unwrap();
    twins.step(0.1);
}

#[test]
fn a_bound_crowd_has_only_its_targets_and_stops_its_sounds() {
    let mut twins = Twins::new(None);
    let (c, opened, place) = (twins.c.0, twins.opened, [1.0_f32, 2.0, 3.0]);
    let node = ThrongTarget {
        length: 0.0,
        value_type: known(ThrongType::None),
        reserved: 0,
        path: c"Feet".as_ptr(),
        value: null(),
    };
    let property = ThrongTarget {
        value_type: known(ThrongType::Vec3),
        path: c"Lamp:place".as_ptr(),
        value: place.as_ptr().cast(),
        ..node
    };
    let targets =
        [node, property, ThrongTarget { length: 0.375, path: c"rustle".as_ptr(), ..node }];
    let bind =
        |lenient| unsafe { throng_crowd_bind(c, targets.as_ptr(), size_of_val(&node), 3, lenient) };
    assert_refused(bind(0), ThrongStatus::Mismatch, "Lamp:glow");
    ok(bind(1));
    let in_rust = Targets::new().lenient().node("Feet").value("Lamp:place", Vec3::from(place));
    let problems = twins.rust.bind(&in_rust.sound("rustle", Time::from_millis(375))).unwrap();
    assert_eq!(losses(&twins), problems.iter().map(|it| format!("{it}\n")).collect::<String>());

    let [id, glow] =
        ["Lamp:place", "Lamp:glow"].map(|path| opened.find(ThrongKind::Property, path));
    twins.assert_values((id, ThrongType::Vec3), &[place; INSTANCES], |it| it);
    let set = |id, value_type| unsafe {
        throng_crowd_set_values(
            c,
            id,
            EVERYONE,
            known(value_type),
            [[4.0_f32; 3]; INSTANCES].as_ptr().cast(),
            INSTANCES,
        )
    };
    assert_refused(set(glow, ThrongType::Float), ThrongStatus::NotFound, "bound without");
    ok(set(id, ThrongType::Vec3));
    twins.assert_values((id, ThrongType::Vec3), &[[4.0_f32; 3]; INSTANCES], |it| it);

    ok(twins
        .c
        .request(&[request(
            twins.in_c(twins.list[0]),
            ThrongVerb::Play,
            opened.find(ThrongKind::Clip, "walk"),
        )])
        .0);
    twins.rust.play(twins.list[0], Play::new(twins.archive.clip("walk").unwrap())).unwrap();
    for _ in 0..4 {
        twins.c.advance(0.15);
        twins.rust.advance(0.15).unwrap();
        twins.assert_events();
    }
    assert!(twins.kinds_seen.contains(&ThrongEventKind::AudioStop));
}

#[test]
fn a_reload_ends_spans_with_the_old_ids_and_goes_on_with_the_new() {
    let mut clips =
        Builder::from(Model::new(vec![Joint::new("root", None, Transform::IDENTITY)], vec![]));
    clips.clip("other").length(1.0).call(0.1, "beep");
    let bytes = Baker::new(&clips.build().unwrap()).bake().unwrap().bytes;
    let (mut twins, new) = (Twins::new(None), Opened::of(&bytes));
    let (it, in_c, walk) =
        (twins.list[0], twins.in_c(twins.list[0]), twins.opened.find(ThrongKind::Clip, "walk"));
    ok(twins.c.request(&[request(in_c, ThrongVerb::Play, walk)]).0);
    twins.rust.play(it, twins.archive.clip("walk").unwrap()).unwrap();
    twins.step(0.5);

    ok(throng_crowd_reload(twins.c.0, new.0));
    let report = twins.rust.reload(&Archive::from_bytes(&bytes).unwrap()).unwrap();
    assert_eq!(losses(&twins), report.lost.iter().map(|it| format!("{it}\n")).collect::<String>());
    assert!(losses(&twins).contains("walk"));
    twins.assert_saves();
    assert_eq!(twins.c.request(&[request(in_c, ThrongVerb::Play, walk)]).0, ThrongStatus::Mismatch);
    ok(twins.c.request(&[request(in_c, ThrongVerb::Play, new.find(ThrongKind::Clip, "other"))]).0);
    twins.c.advance(0.2);
    let events = Vec::from_iter(twins.c.take_events(9).iter().map(|it| (it.kind, it.name)));
    let [hitbox, beep] =
        [(twins.opened, "hitbox"), (new, "beep")].map(|(it, name)| it.find(ThrongKind::Name, name));
    assert_eq!(events, [(ThrongEventKind::SpanEnd, hitbox), (ThrongEventKind::Method, beep)]);
}

#[test]
fn saved_and_replicated_instances_agree() {
    let (mut sender, mut receiver) = (Twins::walking(), Twins::new(None));
    let (from, to) = (sender.list[0], [receiver.list[0], receiver.list[1]]);
    let (c_from, c_to, mut bytes) = (sender.in_c(from), to.map(|it| receiver.in_c(it)), Vec::new());
    let save = listed(|out: *mut u8, len, size| unsafe {
        throng_crowd_save_instance(sender.c.0, c_from, out.cast(), len, size)
    });
    sender.rust.save_instance(from, &mut bytes).unwrap();
    assert_eq!(save, bytes);
    ok(unsafe {
        throng_crowd_load_instance(receiver.c.0, c_to[0], save.as_ptr().cast(), save.len())
    });
    receiver.rust.load_instance(to[0], &save).unwrap();

    let [sent, received] = [(); 2].map(|()| made(|out| unsafe { throng_baseline_create(out) }));
    let [mut sent_in_rust, mut received_in_rust] = [(); 2].map(|()| Baseline::new());
    for _ in 0..3 {
        sender.step(0.1);
        let update = lent(|out, size| unsafe {
            throng_crowd_write_update(sender.c.0, c_from, sent, out, size)
        });
        sender.rust.write_update(from, &mut sent_in_rust, &mut bytes).unwrap();
        assert_eq!(update, bytes);
        ok(unsafe {
            throng_crowd_apply_update(
                receiver.c.0,
                c_to[1],
                received,
                update.as_ptr().cast(),
                update.len(),
            )
        });
        receiver.rust.apply_update(to[1], &mut received_in_rust, &update).unwrap();
        receiver.step(0.1);
    }
    sent_in_rust.write_whole(&mut bytes);
    assert_eq!(lent(|out, size| unsafe { throng_baseline_write_whole(sent, out, size) }), bytes);
}
