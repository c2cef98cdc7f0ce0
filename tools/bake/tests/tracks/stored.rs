//! Reads value tracks back from an archive, the way its format describes.

use glam::Vec4;
use throng_bake::{Baked, Builder, Time};
use throng_formats::Contents;
use throng_formats::clips::Clip;
use throng_formats::container::{Container, SectionKind};
use throng_formats::values::{Cubic, Segment};

pub fn secs(seconds: f64) -> Time {
    Time::from_secs_f64(seconds).unwrap()
}

pub struct Stored {
    pub contents: Contents,
    pub warnings: Vec<String>,
    keys: Vec<u8>,
}

impl From<Baked> for Stored {
    fn from(baked: Baked) -> Self {
        let container = Container::read(&baked.bytes).unwrap();
        Self {
            contents: Contents::read(&container).unwrap(),
            warnings: baked.warnings.iter().map(ToString::to_string).collect(),
            keys: baked.bytes[container.locate(SectionKind::KEYS).unwrap()].to_vec(),
        }
    }
}

impl Stored {
    pub fn bake(build: impl FnOnce(&mut Builder)) -> Self {
        let mut builder = Builder::new();
        build(&mut builder);
        builder.bake().unwrap().into()
    }

    pub fn clip(&self, name: &str) -> &Clip {
        self.contents.clips.iter().find(|clip| clip.name == name).unwrap()
    }

    pub fn name(&self, index: u32) -> &str {
        &self.contents.names[index as usize]
    }

    /// The polynomial in force for each of the first clip's tracks with this path, and its u.
    pub fn cubics(&self, path: &str, time: Time) -> Vec<(Cubic, f32)> {
        let mut cubics = Vec::new();
        for bundle in &self.contents.clips[0].values {
            let bytes = &self.keys[bundle.offset as usize..][..bundle.key_bytes() as usize];
            let (segments, rows) = bytes.split_at(bundle.segments as usize * size_of::<Segment>());
            let segments = segments.as_chunks::<{ size_of::<Segment>() }>().0;
            let segment = |bytes: &[u8]| bytemuck::pod_read_unaligned::<Segment>(bytes);
            let index = segments.partition_point(|it| segment(it).start <= time.units()) - 1;
            let Segment { start, per_unit } = segment(&segments[index]);
            let rows = rows.chunks(size_of::<Cubic>()).skip(index * bundle.tracks.len());
            for (_, row) in bundle.tracks.iter().zip(rows).filter(|(track, _)| track.path == path) {
                let u = (time.units() - start) as f64 * per_unit;
                cubics.push((bytemuck::pod_read_unaligned(row), u as f32));
            }
        }
        cubics
    }

    /// The sum of those tracks, in `f32` as in play.
    pub fn sample(&self, path: &str, time: Time) -> Vec4 {
        let evaluate = |(rows, u): (Cubic, f32)| {
            rows.into_iter().rfold(Vec4::ZERO, |sum, row| sum * u + Vec4::from(row))
        };
        self.cubics(path, time).into_iter().map(evaluate).sum()
    }
}
