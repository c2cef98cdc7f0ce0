//! A call that cannot be honoured is an error, and changes nothing.

use glam::Mat4;
use throng::{Archive, Backend, Crowd, Error, Instance, Layer, Palette, Result, Selection};

use crate::harness::{MAX_LAYERS, UNTOUCHED, crowd_of, matrices, scene};

const INSTANCES: usize = 3;

struct Fixture {
    archive: Archive,
    crowd: Crowd,
    first: Instance,
    /// Unlike any that the crowd is playing.
    layer: Layer,
}

impl Fixture {
    fn new() -> Self {
        let (archive, layers) = scene(5, INSTANCES);
        let crowd = crowd_of(&archive, Backend::fastest(), &layers);
        let first = crowd.instances().next().unwrap();
        let layer = Layer::new(archive.clips().next().unwrap().id);
        Self { archive, crowd, first, layer }
    }

    /// The error of a call that must fail, and must leave the crowd as it was.
    #[track_caller]
    fn refusal(&mut self, call: impl FnOnce(&mut Crowd) -> Result<()>) -> Error {
        let palette = Palette::model_space(&self.archive);
        let observe = |crowd: &mut Crowd| {
            let layers = |each| (each, crowd.layers(each).unwrap().collect::<Vec<_>>());
            let instances: Vec<_> = crowd.instances().map(layers).collect();
            (instances, crowd.backend(), matrices(crowd, &palette))
        };
        let before = observe(&mut self.crowd);
        let error = call(&mut self.crowd).expect_err("the call should be refused");
        assert!(observe(&mut self.crowd) == before, "the crowd changed, despite: {error}");
        error
    }

    /// The error for a list whose last layer is the one at fault.
    #[track_caller]
    fn refusal_of_layer(&mut self, bad: Layer) -> Error {
        let (first, layers) = (self.first, [self.layer, bad]);
        self.refusal(|crowd| crowd.set_layers(first, &layers))
    }
}

#[test]
fn a_buffer_one_float_short_is_left_untouched() {
    let mut fixture = Fixture::new();
    let palette = Palette::model_space(&fixture.archive);
    let targets = fixture.archive.morph_target_count();
    let mut assert_needs = |floats: usize, write: &dyn Fn(&mut Crowd, &mut [f32]) -> Result<()>| {
        let mut out = vec![UNTOUCHED; floats - 1];
        let error = fixture.refusal(|crowd| write(crowd, &mut out));
        let Error::ShortBuffer { needed, given } = error else { panic!("{error}") };
        assert_eq!((needed, given), (4 * floats, 4 * floats - 4));
        assert!(out.iter().all(|&float| float == UNTOUCHED));
    };
    assert_needs(INSTANCES * 64, &|crowd, out| crowd.pose(&palette, out));
    let spaced = palette.clone().with_stride(400).unwrap();
    assert_needs((INSTANCES - 1) * 100 + 60, &|crowd, out| crowd.pose(&spaced, out));
    assert_needs(INSTANCES * targets, &|crowd, out| crowd.morph_weights(Selection::All, out));
}

#[test]
fn a_stride_must_hold_the_matrices_and_fit_the_buffer() {
    let mut fixture = Fixture::new();
    let palette = Palette::model_space(&fixture.archive);
    assert!(matches!(palette.clone().with_stride(239), Err(Error::BadValue(_))));
    let vast = palette.with_stride(usize::MAX / 2 + 1).unwrap();
    let error = fixture.refusal(|crowd| crowd.pose(&vast, &mut [0.0; 256]));
    assert!(matches!(error, Error::ShortBuffer { .. }), "{error}");
}

#[test]
fn a_palette_needs_joints_and_skins_that_exist() {
    let Fixture { archive, .. } = Fixture::new();
    let past_the_end = [(archive.joints().len(), Mat4::IDENTITY)];
    assert!(matches!(Palette::new(&archive, past_the_end), Err(Error::NotFound(_))));
    assert!(matches!(Palette::skin(&archive, archive.skins().len()), Err(Error::NotFound(_))));
}

#[test]
fn the_palettes_and_clips_of_another_archive_are_refused() {
    let mut fixture = Fixture::new();
    let (other, _) = scene(4, 0);
    let mut out = [UNTOUCHED; 256];
    let error = fixture.refusal(|crowd| crowd.pose(&Palette::model_space(&other), &mut out));
    assert!(matches!(error, Error::Mismatch(_)), "{error}");
    assert_eq!(out, [UNTOUCHED; 256]);

    let error = fixture.refusal_of_layer(Layer::new(other.clips().next().unwrap().id));
    assert!(matches!(error, Error::Mismatch(_)), "{error}");
}

#[test]
fn a_stale_handle_never_reaches_the_next_occupant_of_its_slot() {
    let mut fixture = Fixture::new();
    let (stale, layer) = (fixture.first, fixture.layer);
    let assert_stale = |fixture: &mut Fixture| {
        for error in [
            fixture.refusal(|crowd| crowd.set_layers(stale, &[layer])),
            fixture.refusal(|crowd| crowd.layers(stale).map(drop)),
            fixture.refusal(|crowd| crowd.despawn(stale)),
        ] {
            assert!(matches!(error, Error::StaleInstance(which) if which == stale), "{error}");
        }
    };
    fixture.crowd.despawn(stale).unwrap();
    assert_stale(&mut fixture);
    assert_eq!(fixture.crowd.spawn().slot(), stale.slot());
    assert_stale(&mut fixture);
}

#[test]
fn more_layers_than_the_crowd_was_made_for_are_refused() {
    let mut fixture = Fixture::new();
    let (first, layers) = (fixture.first, [fixture.layer; MAX_LAYERS + 1]);
    let error = fixture.refusal(|crowd| crowd.set_layers(first, &layers));
    assert!(matches!(error, Error::BadValue(_)), "{error}");
}

#[test]
fn impossible_weights_and_speeds_are_refused() {
    let mut fixture = Fixture::new();
    let layer = fixture.layer;
    let weights = [-0.001, f32::NAN, f32::INFINITY, f32::MAX].map(|it| layer.with_weight(it));
    let speeds = [f32::NAN, f32::NEG_INFINITY].map(|it| layer.with_speed(it));
    for bad in weights.into_iter().chain(speeds) {
        assert!(matches!(fixture.refusal_of_layer(bad), Error::BadValue(_)), "{bad:?}");
    }
}

#[test]
fn a_backend_is_accepted_only_if_the_processor_has_it() {
    let mut fixture = Fixture::new();
    for backend in [Backend::Portable, Backend::Avx2, Backend::Avx512] {
        if Backend::supported().any(|supported| supported == backend) {
            fixture.crowd.set_backend(backend).unwrap();
            assert_eq!(fixture.crowd.backend(), backend);
        } else {
            let error = fixture.refusal(|crowd| crowd.set_backend(backend));
            assert!(matches!(error, Error::Unsupported(which) if which == backend), "{error}");
        }
    }
}

#[test]
fn matrices_are_only_read_where_they_are() {
    let palette = Palette::model_space(&Fixture::new().archive);
    let buffer = palette.buffer(2);
    assert_eq!(palette.matrices(&buffer, 1).unwrap().len(), palette.len());
    for place in [2, usize::MAX] {
        assert!(matches!(palette.matrices(&buffer, place), Err(Error::ShortBuffer { .. })));
    }
    let misaligned = &bytemuck::cast_slice::<f32, u8>(&buffer)[1..];
    assert!(matches!(palette.matrices(misaligned, 0), Err(Error::Mismatch(_))));
    let halves = palette.with_format(throng::MatrixFormat::HalfRows3x4);
    assert!(matches!(halves.matrices(&buffer, 0), Err(Error::Mismatch(_))));
}
