//! Posing into memory that is no slice.

use throng::{
    Backend, Crowd, Error, MatrixFormat, Palette, PoseMemory, Posing, Selection, Threads, Time,
    WriteOnlyBytes,
};
use throng_cli::demo;
use throng_cli::random_input::RandomInput;

#[derive(Default)]
struct Mapped<'a>(&'a mut [u8]);

impl WriteOnlyBytes for Mapped<'_> {
    fn size(&self) -> usize {
        self.0.len()
    }

    fn split_off_front(&mut self, bytes: usize) -> Self {
        Self(self.0.split_off_mut(..bytes).unwrap())
    }

    fn write_at(&mut self, start: usize, bytes: &[u8]) {
        self.0[start..][..bytes.len()].copy_from_slice(bytes);
    }
}

#[test]
fn it_gets_the_bytes_that_a_slice_would() {
    let graph = demo::soldier().unwrap().graphs().next().unwrap();
    let mut crowd = Crowd::new(&graph);
    crowd.set_threads(Threads::Pool);
    let mut some = crowd.spawn_many(1203);
    RandomInput::new(&graph, &mut crowd, 0).unwrap().drive(&mut crowd).unwrap();
    crowd.advance(Time::TICK * 9).unwrap();
    fastrand::Rng::with_seed(0).shuffle(&mut some);
    some.truncate(1100);

    let whole = Palette::skin(graph.archive(), 0).unwrap();
    let odd = whole
        .clone()
        .with_format(MatrixFormat::HalfRows3x4)
        .with_stride(24 * whole.len() + 3)
        .unwrap();
    for backend in Backend::supported() {
        crowd.set_backend(backend).unwrap();
        for (palette, selection, is_staggered) in [
            (&whole, Selection::All, false),
            (&odd, Selection::Compacted(&some), false),
            (&odd, Selection::AtSlots(&some), true),
            (&whole, Selection::Compacted(&some), true),
        ] {
            let [found, expected] = [true, false].map(|is_mapped| {
                let (mut bytes, mut memory) =
                    (vec![7; 1203 * palette.stride()], PoseMemory::new(1));
                let posing = Posing::new(palette).of(selection);
                let posing = if is_staggered { posing.staggered(&mut memory) } else { posing };
                if is_mapped {
                    crowd.pose_write_only(posing, Mapped(&mut bytes))
                } else {
                    crowd.pose(posing, &mut bytes)
                }
                .unwrap();
                bytes
            });
            assert!(found == expected, "{backend}");
        }
    }
    assert!(matches!(
        crowd.pose_write_only(&whole, Mapped(&mut [0; 64])),
        Err(Error::ShortBuffer { .. })
    ));
}
