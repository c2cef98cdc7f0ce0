//! A game round the README's snippet. `.ci/packages` makes a new crate of the two.

use throng::{Result, RootMotion};

#[allow(unused_variables, reason = "the snippet's handler of events is empty")]
fn main() -> Result<()> {
    let (speeds, dt) = (vec![2.0; 10_000], 0.25);
    let mut travelled = 0.0;
    let mut move_bodies = |motions: &[RootMotion]| {
        travelled = motions.iter().map(|motion| motion.translation.z).sum();
    };
    // The hero's two matrices are padded to whole cache lines.
    let mut palettes = vec![[f32::NAN; 32]; 10_000];
    let matrices = palettes.as_flattened_mut();

    include!("snippet.rs");

    assert!((travelled - 5000.0_f32).abs() < 1.0, "the crowd went {travelled} m");
    let head_height = |palette: &[f32; 32]| palette[12 + 7];
    assert!(palettes.iter().map(head_height).all(|height| (height - 1.5).abs() < 1e-3));
    println!("{} heroes went {travelled} m", palettes.len());
    Ok(())
}
