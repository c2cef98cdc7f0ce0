//! Clip documents: that they say what a builder says, and what is made of broken ones.

use fastrand::Rng;
use glam::{DQuat, Vec2, Vec3, Vec4};
use serde_json::{Value, json};
use throng_bake::{
    Baked, Baker, Builder, Call, Ease, EaseFamily, Error, Keys, LoopMode, Sound, Sprites, import,
};

use crate::rig::{RIG, rig};
use crate::stored::Stored;

const PROPS: &str = include_str!("files/props.json");
const EDITS: &str = include_str!("files/edits.json");

/// Bakes a document, after these models.
fn bake(models: &[&str], document: impl AsRef<[u8]>) -> Result<Baked, Error> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("clips.txt");
    std::fs::write(&file, document).unwrap();
    Baker::new(&import(&[models, &[file.to_str().unwrap()]].concat())?.model).bake()
}

#[test]
fn a_document_alone_bakes_to_the_same_bytes_as_its_calls() {
    let mut clips = Builder::new();
    clips.reset_clip().set("Hitbox:open", false);
    clips
        .clip("idle")
        .loop_mode(LoopMode::Linear)
        .track(".:position:y", Keys::cubic([(0.1, 0.0), (0.4, 1.5)]))
        .track(".:offset", Keys::linear([(0.1, Vec2::Y), (0.4, Vec2::new(2.0, 3.0))]).unwrapped())
        .sprites("Body:frame", Sprites::even(0..=7, 0.08))
        .sprites("Eyes:frame", Sprites::timed([("open", 0.5), ("fermé", 0.1)]));

    let turn = DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8);
    let colours = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE].map(|rgb| Vec4::from((rgb, 1.0)));
    let tint = Keys::linear([0.0, 0.1, 0.2, 0.4].into_iter().zip(colours))
        .eases([Ease::Bezier([0.4, 0.0, 0.2, 1.0]), Ease::Custom(vec![[0.5, 0.9]])])
        .ease(Ease::InOut(EaseFamily::Sine));
    let glow = [(0.0, 0.0, (0.0, 0.0), (0.2, 0.0)), (0.4, 1.0, (-0.1, 0.5), (0.0, 0.0))];
    let step = Call::new("step").on("Legs").track(1);
    clips
        .clip("combat/attack")
        .length(0.4)
        .loop_mode(LoopMode::PingPong)
        .track("Sword:turn", [(0.0, DQuat::IDENTITY), (0.2, turn)])
        .track(".:combo", Keys::linear([(0.1, 1), (0.3, 3)]).discrete())
        .track("Body:frame", Keys::frames([(0.0, 8), (0.4, 11)]).continuous())
        .track("Hitbox:open", Keys::nearest([(0.0, false), (0.1, true)]))
        .track("Body:tint", tint)
        .track("Sword:glow", Keys::bezier(glow))
        .call(0.3, step.arg("left").arg(2).arg(0.5).arg(true).arg(Vec2::new(1.0, 2.0)))
        .span(0.1..0.2, Call::new("hitbox").on("Sword").arg(7))
        .sound(0.1, "swish")
        .sound(0.2, Sound::new("clang").on("Sword").volume(0.5).offsets(0.05, 0.1).unblended())
        .play_on(0.0, "Pet", "idle")
        .stop_on(0.3, "Pet")
        .fade(0.1)
        .fade_from("idle", 0.05)
        .next("idle");

    let expected = clips.bake().unwrap().bytes;
    assert!(bake(&[], PROPS).unwrap().bytes == expected);
    let from_notepad = format!("\u{feff}{}", PROPS.replace('\n', "\r\n"));
    let utf16: Vec<u8> = from_notepad.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(bake(&[], utf16).unwrap().bytes == expected);
}

#[test]
fn a_document_after_a_model_bakes_to_the_same_bytes_as_its_calls() {
    let mut clips = rig();
    clips.rename("Take 001", "walk").reset_clip().translation("hip", [(0.0, Vec3::Y)]);
    clips
        .edit("walk")
        .loop_mode(LoopMode::Linear)
        .rotation("hip", [(0.0, DQuat::IDENTITY), (0.5, DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8))])
        .scale("hip", [(0.0, Vec3::splat(2.0))])
        .morph(
            "Face",
            "blink",
            Keys::linear([(0.0, 0.0), (0.5, 1.0)]).ease(Ease::Out(EaseFamily::Quad)),
        )
        .sound(0.25, "step");
    assert!(bake(&[RIG], EDITS).unwrap().bytes == clips.bake().unwrap().bytes);
}

#[test]
fn the_manual_shows_a_document_that_bakes() {
    let manual = include_str!("../../../../docs/tracks.md");
    let document = manual.split("```json").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(Stored::from(bake(&[], document).unwrap()).warnings, [""; 0]);
}

#[test]
fn a_mistake_gives_the_file_the_place_and_a_suggestion() {
    for (right, wrong, place, words) in [
        ("\"clips\"", "\"clip\"", "clip", r#"the closest is "clips""#),
        ("\"length\"", "\"lenght\"", "clips[2].lenght", r#"the closest is "length""#),
        ("\"length\"", "\"lenght\"", "clips[2].lenght", "at line 20"),
        ("\"sine\"", "\"sin\"", "clips[2].tracks[4].ease.in_out", r#"the closest is "sine""#),
        ("\"fade\": 0.1", "\"fade\": \"0.1\"", "clips[2].fade", "expected f64 at line 45"),
        ("[0.4, 1.5]", "[0.4, [1.5]]", "clips[1].tracks[0].keys[1][1]", "a list of 2 to 4"),
        ("[0.4, 1.5]", "[0.4, \"1.5\"]", "clips[1].tracks[0]", "key 1 is text"),
        ("[0.4, 1.5]", "[0.4, true]", "clips[1].tracks[0]", "key 1 is of type Bool, not Float"),
        ("3.0]", "3.5]", "clips[2].tracks[1]", "key 1 is not a whole number"),
        (".:offset", "offset", "clips[1].tracks[1]", "malformed path"),
        ("\"path\": \".:offset\",", "", "clips[1].tracks[1]", "just one of"),
        ("\"path\": \".:offset\"", "\"scale\": \"hup\"", "clips[1].tracks[1]", r#"is "hip""#),
        ("Sword:glow", "Body:tint", "clips[2].tracks[5]", "the property has Vec4 keys"),
        ("[0, 7]", "[0, 4000000000]", "clips[1].sprites[0]", "1 to 4096 frames"),
        ("[0.5, 0.1]", "[0.5]", "clips[1].sprites[1]", "1 intervals for 2 frames"),
        ("\"end\": 0.2", "\"end\": 2", "clips[2].spans[0]", "outside the clip's 0.4s"),
        ("\"next\": \"idle\"", "\"next\": \"idel\"", "clips[2].next", r#"is "idle""#),
        ("{\"idle\"", "{\"Idle\"", "clips[2].fades_from.Idle", r#"is "idle""#),
        ("\"clip\": \"idle\"", "\"clip\": \"idl\"", "clips[2].sub_animations[0]", r#"is "idle""#),
        ("combat/attack", "idle", "clips[2].name", "used twice"),
        ("\"clips\"", r#""edit": [{"name": "Take 1"}], "clips""#, "edit[0].name", "Take 001"),
    ] {
        let error = bake(&[RIG], PROPS.replacen(right, wrong, 1)).unwrap_err();
        let [problem] = error.problems() else { panic!("not one problem: {error}") };
        assert!(problem.file.as_ref().unwrap().ends_with("clips.txt"), "{problem}");
        assert!(problem.place == place && problem.cause.contains(words), "{problem}");
    }
}

/// Replaces, removes or repeats something at a random depth.
fn mutate(value: &mut Value, rng: &mut Rng) {
    let children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if rng.u8(..12) > 0
        && let Some(child) = rng.choice(children)
    {
        return mutate(child, rng);
    }
    let numbers =
        [0.0, -1.0, 1e-7, 0.39, 1.0, 100.0, 14400.0, 16777216.0, 1e11, -1e11, 9e14, 1e300];
    let others = json!([null, true, "", "RESET", "idle", "a:b:x", [], {}, [0, 0, 0, 0], u64::MAX]);
    match value {
        Value::Number(_) if rng.u8(..4) > 0 => *value = json!(rng.choice(numbers)),
        Value::Array(items) if rng.bool() => items.extend(items.first().cloned()),
        Value::Array(items) => _ = items.pop(),
        Value::Object(fields) => fields.retain(|_, _| rng.u8(..4) > 0),
        _ => *value = rng.choice(others.as_array().unwrap()).unwrap().clone(),
    }
}

#[test]
fn a_changed_document_is_refused_or_gives_an_archive_that_opens() {
    let mut outcomes = [0; 2];
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let mut document = serde_json::from_str(if seed % 5 == 0 { EDITS } else { PROPS }).unwrap();
        (0..rng.u8(1..4)).for_each(|_| mutate(&mut document, rng));
        let mut bytes = document.to_string().into_bytes();
        if seed % 7 == 0 {
            *rng.choice(&mut bytes).unwrap() = rng.u8(..);
        }
        let opened = bake(&[RIG], bytes).map(Stored::from);
        outcomes[usize::from(opened.is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 200), "refused and baked: {outcomes:?}");
}
