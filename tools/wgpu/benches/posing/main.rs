//! Times the posing shader against a plain one, on characters that each blend two clips.
//!
//! It poses a million of the built-in character, or 10,000 on a software device. `THRONG_MODEL` names
//! another model's file, and `THRONG_INSTANCES` another number.

mod plain;

use std::time::Instant;

use anyhow::{Result, ensure};
use throng::{Archive, Crowd, Layer, MatrixFormat, Palette, Samples, Selection, Time, to_affine};
use throng_bake::Baker;
use throng_cli::demo;
use throng_cli::standard_crowd::usable_clips;
use throng_wgpu::{Gpu, Poser};
use wgpu::{BufferUsages, CommandEncoder};

use self::plain::Plain;

const TURNS: usize = 9;
/// How many instances the two shaders' results are compared on.
const COMPARED: usize = 1000;

fn crowd(instances: usize) -> Result<Crowd> {
    let model = match std::env::var_os("THRONG_MODEL") {
        Some(path) => throng_bake::import(&[path])?.model,
        None => demo::model(),
    };
    let archive = Archive::from_bytes(&Baker::new(&model).bake()?.bytes)?;
    let (clips, mut crowd, mut rng) =
        (usable_clips(&archive), Crowd::with_layers(&archive, 2), fastrand::Rng::with_seed(0));
    for instance in crowd.spawn_many(instances) {
        let share = 0.01 + 0.98 * rng.f32();
        let layers = [1.0 - share, share].map(|weight| {
            let clip = &clips[rng.usize(..clips.len())];
            Layer::new(clip.id)
                .at(Time::from_units(rng.i64(0..clip.length.units())))
                .with_weight(weight)
        });
        crowd.set_layers(instance, &layers)?;
    }
    Ok(crowd)
}

fn main() -> Result<()> {
    let gpu = Gpu::open()?;
    let is_software = gpu.info.device_type == wgpu::DeviceType::Cpu;
    let instances = std::env::var("THRONG_INSTANCES")
        .map_or(Ok(if is_software { 10_000 } else { 1_000_000 }), |it| it.parse())?;
    let mut crowd = crowd(instances)?;
    let archive = crowd.archive().clone();

    // Every joint, bound in the rest pose.
    let (mut resting, rest) = (Crowd::with_layers(&archive, 1), Palette::model_space(&archive));
    let (slot, mut matrices) = (resting.spawn().slot(), rest.buffer(1));
    resting.pose(&rest, &mut matrices)?;
    let binds = Vec::from_iter(
        rest.matrices(&matrices, slot)?.iter().map(|it| glam::Mat4::from(to_affine(it).inverse())),
    );
    let stride = binds.len() * MatrixFormat::Rows3x4.bytes();
    let palette = Palette::new(&archive, binds.iter().copied().enumerate())?.with_stride(stride)?;
    let rows =
        Vec::from_iter(binds.iter().map(|it| std::array::from_fn(|at| it.row(at / 4)[at % 4])));

    let size = (instances * stride) as u64;
    ensure!(
        size <= gpu.device.limits().max_buffer_size,
        "the device has no buffer of {size} bytes: set THRONG_INSTANCES"
    );
    let (palettes, mut samples) =
        (gpu.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_SRC), Samples::new());
    crowd.samples(Selection::All, &mut samples)?;
    let ours = Poser::new(&gpu, Poser::pipeline(&gpu), &palette, gpu.limits())?
        .prepare(&gpu, &samples, &palettes)?;
    let plain = Plain::new(&gpu, &crowd, &rows, &palettes)?;
    let shaders: [&dyn Fn(&mut CommandEncoder); 2] =
        [&|it| ours.record(it), &|it| plain.record(it)];

    let head = gpu.buffer(
        (instances.min(COMPARED) * stride) as u64,
        BufferUsages::COPY_DST | BufferUsages::COPY_SRC,
    );
    let [found, expected] = shaders.map(|shader| {
        gpu.run(|encoder| {
            shader(encoder);
            encoder.copy_buffer_to_buffer(&palettes, 0, &head, 0, head.size());
        })?;
        gpu.download(&head)
    });
    // The plain one resamples at 30 Hz.
    let gaps = Vec::from_iter(
        std::iter::zip(found?, expected?)
            .map(|(a, b)| (f32::from_bits(a) - f32::from_bits(b)).abs()),
    );
    let mean = gaps.iter().sum::<f32>() / gaps.len() as f32;
    ensure!(mean < 0.005, "the shaders disagree by {mean} on average");

    // Several frames go in one submission, so that waiting for it counts for little.
    let (frames, mut times) = (if is_software { 1 } else { 10 }, [Vec::new(), Vec::new()]);
    for _ in 0..TURNS {
        for (shader, times) in shaders.iter().zip(&mut times) {
            let start = Instant::now();
            gpu.run(|encoder| (0..frames).for_each(|_| shader(encoder)))?;
            times.push(start.elapsed().as_secs_f64() / f64::from(frames));
        }
    }
    let [ours, plain] =
        times.map(|mut all| *all.select_nth_unstable_by(TURNS / 2, f64::total_cmp).1);
    println!("{instances} instances of {} joints, on {}\n", binds.len(), gpu.info.name);
    println!(
        "| Shader | Milliseconds | Million joints a second | Against the plain one |\n|-|-|-|-|"
    );
    for (name, seconds) in [("Throng's", ours), ("Three plain passes", plain)] {
        let joints = (instances * binds.len()) as f64 / seconds / 1e6;
        println!("| {name} | {:.2} | {joints:.0} | {:.2} |", seconds * 1e3, plain / seconds);
    }
    Ok(())
}
