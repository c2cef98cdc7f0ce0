//! Rewinding, searching, and asking why.

use egui::Key;

use crate::folder::Folder;

#[test]
fn each_way_out_says_what_holds_it_back_as_it_was_then() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    window.click("Debugger tab").fill("Control pace", "0.25").wait(0.5).press(Key::Space);
    let standing = window.number("Tick");
    window.fill("Control pace", "1").expect("Fires in the next tick").press(Key::Space).wait(1.0);
    window.expect("In Move").expect("Way out to Fall").expect("Fired step").expect("Showing Walk");

    window.fill("Tick", &(standing - 5.0).to_string()).expect("Rewound").expect("In Stand");
    window.expect("pace > 0.5").expect("pace is 0.25").picture("debugger-why");
    assert!(!window.says("Fired step"));
    window.click("Way out to Move").fill("Xfade", "1");
    assert_eq!(window.edited(folder.path("hero.graph.json"))["root"]["transitions"][0]["xfade"], 1);
}

#[test]
fn a_search_of_the_crowd_leads_to_an_instance_and_a_tick() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    window.click("Debugger tab").click("Crowd").press(Key::Space);
    let stage = window.session_mut().stage.as_mut().unwrap();
    assert_eq!(stage.shown().crowd.len(), 1000);
    (0..600).for_each(|_| stage.step().unwrap());

    window.fill("in Fall for over 2 s", "in Flal").expect("the closest is \"Fall\"");
    window.fill("in Fall for over 2 s", "in Fall for over 2 s");
    let found = window
        .controls()
        .into_iter()
        .map(|(name, _)| name)
        .filter(|name| name.starts_with("Found #"))
        .nth(2)
        .unwrap();
    window.click(&found).expect("In Fall").picture("debugger-search");
    let slot = window.session().stage.as_ref().unwrap().watched().slot();
    assert!(found.starts_with(&format!("Found #{slot},")));
    let tick = window.number("Tick");
    window.fill("Tick", &(tick - 120.0).to_string()).expect("In Fall");
}

#[test]
fn a_click_on_the_strip_rewinds_and_one_in_the_crowd_picks() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    window.click("Debugger tab").click("Crowd").wait(2.0);
    let strip = window.rect("Recording");
    window.click_at(strip.lerp_inside([0.1, 0.5]), egui::PointerButton::Primary, 1);
    assert_eq!(window.number("Tick"), 60.0);
    assert_eq!(window.press(Key::ArrowLeft).number("Tick"), 59.0);
    assert_eq!(window.press(Key::Home).number("Tick"), 0.0);
    window.click_at(strip.lerp_inside([0.1, 0.5]), egui::PointerButton::Primary, 1);
    assert_eq!(window.press(Key::ArrowLeft).number("Tick"), 59.0);

    let watched = window.number("Instance");
    window.click_at(
        window.rect("Viewport").lerp_inside([0.25, 0.4]),
        egui::PointerButton::Primary,
        1,
    );
    assert_ne!(window.number("Instance"), watched);
    window.click("To the present").expect("Live");
}
