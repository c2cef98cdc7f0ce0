//! One frame's worth of things to draw, gathered from the stage, a clip or a timeline.

use serde_json::{Map, Value};
use throng::glam::{Affine3A, Vec3};
use throng::{Crowd, Instance, Palette, Posing, Result, Selection, to_affine};
use throng_bake::timeline::Editor;
use throng_cli::values;
use throng_formats::path::ROOT;

use super::props::{self, Prop};
use super::{Figure, Lens};
use crate::clips::{ClipPlayer, as_json};
use crate::stage::Stage;

/// The most instances that are drawn: those in view that are nearest the camera.
const MAX_DRAWN: usize = 1500;
/// The most events that are marked along a path.
const MAX_MARKS: usize = 24;

/// What the viewport shows. Positions are in the world.
#[derive(Default)]
pub struct Scene {
    pub characters: Vec<Character>,
    /// A palette of the figure for each of the characters, `stride` bytes apart.
    pub palettes: Vec<u8>,
    pub stride: usize,
    /// Where the watched character stands, and its pose in model space.
    pub placement: Affine3A,
    pub joints: Vec<Affine3A>,
    pub morph_weights: Vec<f32>,
    /// The watched character's properties, by path.
    pub values: Map<String, Value>,
    pub props: Vec<Prop>,
    /// The root's path, in unbroken runs.
    pub path: Vec<Vec<Vec3>>,
    /// The events along that path, with their names.
    pub marks: Vec<(Vec3, String)>,
}

/// An instance that is drawn.
pub struct Character {
    pub slot: usize,
    pub placement: Affine3A,
}

impl Scene {
    /// One character at rest.
    pub fn at_rest(figure: &Figure) -> Self {
        Self { joints: figure.rest.clone(), ..Self::default() }.alone(figure, None)
    }

    /// The moment that a stage shows: all who are seen through a lens, or else the watched one alone.
    pub fn of_stage(stage: &mut Stage, figure: &Figure, lens: Option<&Lens>) -> Result<Self> {
        let (watched, trail) = (stage.watched(), Vec::from_iter(stage.trail()));
        let events = stage.log().events(watched.slot()).iter().rev();
        let marks = events.filter_map(|event| {
            let (_, at) = trail.iter().rfind(|(tick, _)| *tick == event.tick)?;
            Some((*at, event.name(&stage.shown().graph).to_owned()))
        });
        let marks = marks.take(MAX_MARKS).collect();
        let runs = trail.chunk_by(|a, b| a.0 + 1 == b.0 && a.1.distance(b.1) < figure.size);
        let path = runs.map(|run| run.iter().map(|it| it.1).collect()).collect();

        let moment = stage.shown_mut();
        let placement = moment.placements[watched.slot()].to_affine();
        let mut scene =
            Self { path, marks, ..Self::of_instance(&mut moment.crowd, watched, placement)? };
        let Some(lens) = lens.filter(|_| !figure.is_empty()) else {
            return Ok(scene.alone(figure, None));
        };

        let centre =
            |instance: &Instance| moment.placements[instance.slot()].position + figure.centre;
        let mut drawn = Vec::from_iter(
            moment.instances.iter().copied().filter(|it| lens.sees(centre(it), figure.size)),
        );
        // Near ones first, so that they hide the rest early. The bits of a distance sort as it does.
        drawn.sort_by_cached_key(|instance| centre(instance).distance_squared(lens.eye).to_bits());
        drawn.truncate(MAX_DRAWN);
        let palette = figure.palette(moment.crowd.archive())?;
        (scene.stride, scene.palettes) =
            (palette.stride(), vec![0; palette.stride() * drawn.len()]);
        moment
            .crowd
            .pose(Posing::new(&palette).of(Selection::Compacted(&drawn)), &mut scene.palettes)?;
        let placed = |it: &Instance| Character {
            slot: it.slot(),
            placement: moment.placements[it.slot()].to_affine(),
        };
        scene.characters = drawn.iter().map(placed).collect();
        Ok(scene)
    }

    /// A clip on the runtime's player. `events` are its events' times and names.
    pub fn of_player(
        player: &mut ClipPlayer,
        figure: &Figure,
        events: Vec<(f64, String)>,
    ) -> Result<Self> {
        let marks = events
            .into_iter()
            .map(|(time, name)| (player.root_at(time), name))
            .take(MAX_MARKS)
            .collect();
        let posed = Self::of_instance(&mut player.crowd, player.instance, player.placement)?;
        Ok(Self { path: vec![player.path.clone()], marks, ..posed }.alone(figure, None))
    }

    /// A timeline at its playhead. `node` is shown even if nothing drives it yet.
    pub fn of_timeline(editor: &Editor, figure: &Figure, node: Option<&str>) -> Self {
        let (model, pose) = (editor.model(), editor.pose());
        // The timeline's rig still has the joints that the manifest removes, in the same order.
        let mut posed = model.joints.iter().zip(model.model_space(&pose.rig.joints));
        let joints = figure.joints().iter().zip(&figure.rest).map(|(joint, rest)| {
            posed.find(|(it, _)| it.name == joint.name).map_or(*rest, |(_, it)| it.as_affine3a())
        });
        let driven = model
            .clips
            .iter()
            .filter(|it| it.name == editor.timeline().name)
            .flat_map(|it| &it.values);
        let paths = driven.map(|track| track.path.as_str()).chain(pose.written());
        let values = paths.filter_map(|path| Some((path.to_owned(), as_json(&pose.value(path)?))));
        let morph_weights = pose.rig.morph_weights.iter().map(|&weight| weight as f32).collect();
        Self {
            joints: joints.collect(),
            morph_weights,
            values: values.collect(),
            ..Self::default()
        }
        .alone(figure, node)
    }

    fn of_instance(crowd: &mut Crowd, instance: Instance, placement: Affine3A) -> Result<Self> {
        let (palette, only) =
            (Palette::model_space(crowd.archive()), Selection::Compacted(&[instance]));
        let (mut buffer, mut morph_weights) =
            (palette.buffer(1), vec![0.0; crowd.archive().morph_target_count()]);
        crowd.pose(Posing::new(&palette).of(only), &mut buffer)?;
        crowd.morph_weights(only, &mut morph_weights)?;
        let joints = palette.matrices(&buffer, 0)?.iter().map(to_affine).collect();
        Ok(Self {
            placement,
            joints,
            morph_weights,
            values: values::by_track(crowd, instance)?,
            ..Self::default()
        })
    }

    /// Makes the watched character the only one, with its props.
    fn alone(mut self, figure: &Figure, node: Option<&str>) -> Self {
        self.props = props::of_values(&self.values, node);
        if !figure.is_empty() && self.joints.len() == figure.rest.len() {
            let rows = figure
                .skin(&self.joints)
                .flat_map(|it| [0, 1, 2].map(|row| it.row(row).to_array()));
            self.palettes = bytemuck::cast_slice(&Vec::from_iter(rows)).to_vec();
            self.stride = self.palettes.len();
            // The instance's own node is the character.
            let own = self
                .props
                .iter()
                .find(|prop| prop.node == ROOT)
                .map_or(Affine3A::IDENTITY, |it| it.transform);
            self.joints.iter_mut().for_each(|joint| *joint = own * *joint);
            self.characters.push(Character { slot: 0, placement: self.placement * own });
        }
        self
    }

    /// The middle and the size of the watched character as it is posed, or else of the props, in model
    /// space.
    pub fn extent(&self, figure: &Figure) -> (Vec3, f32) {
        let middle = |transforms: &mut dyn Iterator<Item = &Affine3A>| {
            let points =
                transforms.map(|it| Vec3::from(it.translation)).filter(|it| it.is_finite());
            let (low, high) = points
                .map(|it| (it, it))
                .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
                .unwrap_or_default();
            (low.midpoint(high), (high - low).max_element())
        };
        if figure.is_empty() {
            let (centre, spread) = middle(&mut self.props.iter().map(|prop| &prop.transform));
            return (
                figure.centre.with_y(centre.y / 2.0 + figure.centre.y) + centre.with_y(0.0),
                spread.max(centre.y) + 3.0 * figure.size,
            );
        }
        (
            figure.centre + middle(&mut self.joints.iter()).0 - middle(&mut figure.rest.iter()).0,
            figure.size,
        )
    }

    /// The props that are drawn as boxes.
    pub fn boxes(&self) -> impl Iterator<Item = &Prop> {
        self.props.iter().filter(|prop| prop.node != ROOT || self.characters.is_empty())
    }
}
