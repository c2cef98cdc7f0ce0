//! The `throng-editor` command.

use std::process::{Command, Output};

use crate::folder::{Folder, MANIFEST};

fn run(folder: &Folder, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_throng-editor"));
    command
        .current_dir(folder.path(""))
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .args(arguments)
        .output()
        .unwrap()
}

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &[&str], words: &str) {
    let output = run(folder, arguments);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains(words), "{message}");
}

#[test]
fn bad_input_is_refused_with_its_file_and_cause() {
    let folder = Folder::hero();
    folder.write("cut.json", &MANIFEST[..60]);
    folder.write("notes.txt", "remember the milk");
    assert_refused(&folder, &["gone.glb"], "gone.glb: cannot be read");
    assert_refused(&folder, &["cut.json"], "cut.json: EOF while parsing a string at line 3");
    assert_refused(&folder, &["notes.txt"], "notes.txt: this is not glTF");
    assert_refused(&folder, &["--screenshot", "hero.json"], "it is not a PNG file");
    assert_refused(&folder, &["hero.json"], "the window cannot be opened");
    assert_eq!(folder.text("hero.json"), MANIFEST);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_screenshot_shows_the_character_with_no_display() {
    let folder = Folder::empty();
    // The built-in character's right limbs are orange, and nothing else in the viewport is.
    let orange = |arguments: &[&str]| {
        assert!(run(&folder, arguments).status.success());
        let picture = image::open(folder.path("window.png")).unwrap().into_rgb8();
        assert_eq!(picture.dimensions(), (1600, 960));
        let in_view = picture
            .enumerate_pixels()
            .filter(|(x, y, _)| (280..1240).contains(x) && (90..440).contains(y));
        Vec::from_iter(
            in_view
                .filter(|(.., it)| it[0] > 150 && it[1] < it[0] / 3 * 2 && it[2] < it[0] / 2)
                .map(|(x, ..)| x),
        )
    };
    let one = orange(&["--screenshot", "window.png"]);
    assert!(one.len() > 1000 && one.iter().all(|x| (660..860).contains(x)), "{}", one.len());
    let crowd = orange(&["--screenshot", "window.png", "--crowd", "200"]);
    assert!(crowd.iter().any(|x| *x < 400) && crowd.iter().any(|x| *x > 1100));
}
