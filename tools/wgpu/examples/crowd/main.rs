//! Draws a crowd that is posed wholly on the GPU: `cargo run --example crowd -- crowd.png`.

mod picture;

use anyhow::Result;
use throng::{Crowd, Palette, Samples, Selection, Time};
use throng_cli::demo;
use throng_cli::random_input::RandomInput;
use throng_wgpu::{Gpu, Poser};

const COLUMNS: u32 = 30;
const INSTANCES: u32 = COLUMNS * COLUMNS;

fn main() -> Result<()> {
    let path = std::env::args().nth(1).unwrap_or("crowd.png".into());
    let archive = demo::soldier()?;
    let graph = archive.graphs().next().expect("the built-in soldier has a graph");
    let mut crowd = Crowd::new(&graph);
    crowd.spawn_many(INSTANCES as usize);
    let mut input = RandomInput::new(&graph, &mut crowd, 0)?;

    // Once.
    let (gpu, palette) = (Gpu::open()?, Palette::skin(&archive, 0)?);
    let poser = Poser::new(&gpu, Poser::pipeline(&gpu), &palette, gpu.limits())?;
    let palettes =
        gpu.buffer(u64::from(INSTANCES) * palette.stride() as u64, wgpu::BufferUsages::STORAGE);
    let mut samples = Samples::new();

    // In each frame, the CPU decides and the GPU poses.
    for _ in 0..30 {
        input.drive(&mut crowd)?;
        crowd.advance_with(Time::TICK * 4, |_, _| {})?;
        crowd.samples(Selection::All, &mut samples)?;
        let work = poser.prepare(&gpu, &samples, &palettes)?;
        gpu.run(|encoder| work.record(encoder))?;
    }

    picture::draw(&gpu, &archive, palette.stride(), &palettes, &path)?;
    println!(
        "{path}: {INSTANCES} instances on {}, from {} bytes of samples",
        gpu.info.name,
        samples.bytes().len()
    );
    Ok(())
}
