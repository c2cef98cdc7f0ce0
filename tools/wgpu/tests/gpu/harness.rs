//! One device for all the tests, and comparing what it poses with the CPU.

use std::sync::LazyLock;

use glam::Vec3;
use throng::{Archive, Crowd, GpuLimits, Matrix3x4, Palette, Samples, Selection, to_affine};
use throng_bake::Baker;
use throng_wgpu::{Gpu, Poser};
use wgpu::{BufferUsages, ComputePipeline};

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().unwrap());
static PIPELINE: LazyLock<ComputePipeline> = LazyLock::new(|| Poser::pipeline(&GPU));

/// In metres.
pub const TOLERANCE: f32 = 1e-4;
/// What is in a buffer before it is posed.
pub const UNTOUCHED: u32 = 0x4242_4242;

pub fn open(baker: Baker<'_>) -> Archive {
    Archive::from_bytes(&baker.bake().unwrap().bytes).unwrap()
}

pub fn poser(palette: &Palette, limits: GpuLimits) -> Poser {
    Poser::new(&GPU, PIPELINE.clone(), palette, limits).unwrap()
}

/// The words of so many palettes and one more.
pub fn pose_samples(poser: &Poser, palette: &Palette, samples: &Samples) -> Vec<u32> {
    let words = vec![UNTOUCHED; (samples.places() + 1) * palette.stride() / 4];
    let palettes =
        GPU.upload(bytemuck::cast_slice(&words), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let work = poser.prepare(&GPU, samples, &palettes).unwrap();
    GPU.run(|encoder| work.record(encoder)).unwrap();
    GPU.download(&palettes).unwrap()
}

/// The furthest apart that two matrices put a point, within a metre of the origin along any axis.
pub fn distance(a: &Matrix3x4, b: &Matrix3x4) -> f32 {
    let apart =
        |point| to_affine(a).transform_point3(point).distance(to_affine(b).transform_point3(point));
    [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]
        .map(apart)
        .into_iter()
        .max_by(f32::total_cmp)
        .unwrap()
        .abs()
}

/// A palette on both sides.
pub struct Comparison {
    palette: Palette,
    poser: Poser,
    pub samples: Samples,
    pub worst: f32,
}

impl Comparison {
    pub fn new(palette: Palette) -> Self {
        Self { poser: poser(&palette, GPU.limits()), palette, samples: Samples::new(), worst: 0.0 }
    }

    #[track_caller]
    pub fn check(&mut self, crowd: &mut Crowd, case: &str) {
        let mut expected = self.palette.buffer(crowd.slot_count());
        crowd.pose(&self.palette, &mut expected).unwrap();
        crowd.samples(Selection::All, &mut self.samples).unwrap();
        let found = pose_samples(&self.poser, &self.palette, &self.samples);
        for instance in crowd.instances() {
            let found = self.palette.matrices(&found, instance.slot()).unwrap();
            let expected = self.palette.matrices(&expected, instance.slot()).unwrap();
            for (joint, (found, expected)) in found.iter().zip(expected).enumerate() {
                let apart = distance(found, expected);
                assert!(
                    apart < TOLERANCE,
                    "{case}, joint {joint}: {apart} m, {found:?} for {expected:?} in {:?}",
                    crowd.shown_clips(instance)
                );
                self.worst = self.worst.max(apart);
            }
        }
    }
}
