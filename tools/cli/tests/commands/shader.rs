//! `throng shader`.

use crate::harness::Scratch;

#[test]
fn the_shader_is_written_in_each_language_with_its_bindings() {
    let scratch = Scratch::new();
    assert_eq!(scratch.throng("shader").text(), throng::POSING_WGSL);
    for (language, lines) in [
        ("wgsl", ["@binding(3)", "fn pose("]),
        ("hlsl", ["palettes : register(u3)", "[numthreads(256, 1, 1)]"]),
        ("glsl", ["binding = 3)", "local_size_x = 256"]),
        ("msl", ["palettes [[buffer(3)]]", "kernel void pose("]),
    ] {
        scratch.throng(&format!("shader --to {language} -o pose.txt")).succeeds();
        let source = scratch.read("pose.txt");
        assert!(
            lines.iter().all(|line| String::from_utf8_lossy(&source).contains(line)),
            "{language}"
        );
    }
}

#[test]
fn a_shader_of_the_users_own_is_not_replaced() {
    let scratch = Scratch::new();
    scratch.write("mine.wgsl", "fn main() {}");
    scratch.throng("shader -o mine.wgsl").fails(&["mine.wgsl", "would be lost"]);
}
