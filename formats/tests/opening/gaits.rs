//! Broken gaits, and nodes that match a speed.

use throng_formats::gaits::{Biped, Contact, Gait, Gaits, Leg};
use throng_formats::graphs::{Op, Operand};
use throng_formats::{Contents, Time};

use crate::assert_refused;
use crate::graphs::{CLIP, replace};

fn gaits(contents: &mut Contents) -> &mut Gaits {
    contents.gaits.insert(Gaits { biped: None, clips: vec![Gait::default(); contents.clips.len()] })
}

fn contact(contents: &mut Contents) -> &mut Contact {
    let all = &mut gaits(contents).clips[0].contacts;
    all.push(Contact { foot: 0, start: Time::ZERO, end: Time::ZERO, slide: 0.0 });
    &mut all[0]
}

fn matching(contents: &mut Contents, rates: [f32; 2]) {
    replace(contents, [Op::MatchSpeed { input: 1, speed: Operand::Constant(1.0), rates }, CLIP]);
}

#[test]
fn gaits_are_checked() {
    const LEG: Leg = Leg { joints: [0; 3], toes: Some(99) };
    let impossible = "section GAIT, gait 0, contact 0: its times or its slide are impossible";
    assert_refused(&[
        (|it| gaits(it).clips.clear(), "section GAIT: it does not have one gait for each clip"),
        (
            |it| gaits(it).biped = Some(Biped { pelvis: 0, legs: [LEG; 2] }),
            "section GAIT: joint 99 does not exist",
        ),
        (
            |it| gaits(it).clips[0].turn = f32::NAN,
            "section GAIT, gait 0: its speed or its turn is not finite",
        ),
        (|it| contact(it).foot = 2, "section GAIT, gait 0, contact 0: foot 2 does not exist"),
        (|it| contact(it).end = Time::from_secs(99), impossible),
        (|it| contact(it).slide = -1.0, impossible),
        (|it| matching(it, [2.0, 1.0]), r#"graph "new", node "0": its rates are impossible"#),
    ]);
}
