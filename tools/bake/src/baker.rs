//! The bake itself: a model and its graphs in, an archive out.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use throng_formats::setup::Setup;
use throng_formats::variety::Variety;
use throng_formats::{Contents, clips, keys};

use crate::compress::{self, ChannelOrder, ClipCache, QuantizedClip};
use crate::error_metric::{DEFAULT_TOLERANCE, ErrorMetric, check_tolerance};
use crate::graph::{self, Assets, Compiled, Filter, GraphSource};
use crate::locomotion::gait;
use crate::model::{Clip, Model};
use crate::names::Names;
use crate::output::{FileKind, write_files};
use crate::profile::zone;
use crate::record::{Given, Record};
use crate::root_motion::{self, RootSettings};
use crate::variety::{mirror, proportions};
use crate::{
    Diagnostic, Error, ImportOptions, Imported, Proportion, RootAxes, Subset, events, extents,
    links, seam, skeleton, subsets, values,
};

/// The settings of one bake.
///
/// ```
/// use throng_bake::glam::DVec3;
/// use throng_bake::model::{Clip, Curve, Joint, Model, Track, Transform};
/// use throng_bake::{Baker, Time};
///
/// let mut slide = Clip::new("Slide", Time::from_secs(1));
/// let keys = [(Time::ZERO, DVec3::ZERO), (slide.length, DVec3::X)];
/// slide.tracks.push(Track::Translation(0, Curve::linear(keys)));
/// let door = Joint::new("door", None, Transform::IDENTITY);
/// let model = Model::new(vec![door], vec![slide]);
///
/// let baked = Baker::new(&model).tolerance(0.001).bake()?;
/// assert!(baked.warnings.is_empty());
/// # Ok::<(), throng_bake::Error>(())
/// ```
pub struct Baker<'a> {
    model: &'a Model,
    graphs: Vec<GraphSource>,
    tolerance: f64,
    root_motion: Option<RootSettings>,
    subsets: BTreeMap<String, Subset>,
    filters: BTreeMap<String, Filter>,
    proportions: BTreeMap<String, Proportion>,
    setup: Setup,
    /// The import's first input, which a warning about the whole model names.
    input: Option<&'a Path>,
    /// The options of that import.
    options: Option<ImportOptions>,
    /// Whether the imported files could have held graphs and settings.
    pub(crate) sources_have_settings: bool,
    pub(crate) given: Given,
    /// Names to store even if nothing uses them, so that the others keep another bake's numbers.
    pub(crate) reserved_names: &'a [String],
    warns_of_seams: bool,
    warns_of_growth: bool,
    progress: &'a (dyn Fn(usize) + Sync),
    cache: Option<&'a ClipCache>,
}

impl fmt::Debug for Baker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baker").field("tolerance", &self.tolerance).finish_non_exhaustive()
    }
}

/// A finished archive, still in memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Baked {
    /// The archive. The same inputs always give the same bytes.
    pub bytes: Vec<u8>,
    /// Problems that did not stop the bake.
    pub warnings: Vec<Diagnostic>,
}

/// An archive before it is laid out.
pub(crate) struct Parts {
    pub(crate) contents: Contents,
    pub(crate) record: Record,
    pub(crate) keys: Vec<u8>,
    /// How many of the filters, from the first, the graphs use.
    pub(crate) graph_filter_count: usize,
}

impl<'a> Baker<'a> {
    /// A bake with no graphs, no root motion and the [`DEFAULT_TOLERANCE`].
    pub fn new(model: &'a Model) -> Self {
        Self {
            model,
            graphs: Vec::new(),
            tolerance: DEFAULT_TOLERANCE,
            root_motion: None,
            subsets: BTreeMap::new(),
            filters: BTreeMap::new(),
            proportions: BTreeMap::new(),
            setup: Setup::default(),
            input: None,
            options: None,
            sources_have_settings: false,
            given: Given::default(),
            reserved_names: &[],
            warns_of_seams: false,
            warns_of_growth: true,
            progress: &|_| {},
            cache: None,
        }
    }

    /// A bake with the graphs and settings that the sources give, which warns of loop seams.
    pub(crate) fn of_import(imported: &'a Imported) -> Self {
        let root_motion = imported.root_motion.clone().map(|(joint, axes)| {
            let stays_at_rest =
                imported.scene_root.as_ref() == Some(&joint) && axes == RootAxes::ALL;
            RootSettings { joint, axes, stays_at_rest }
        });
        Self {
            graphs: imported.graphs.clone(),
            tolerance: imported.tolerance.unwrap_or(DEFAULT_TOLERANCE),
            root_motion,
            subsets: imported.subsets.clone(),
            filters: imported.filters.clone(),
            proportions: imported.proportions.clone(),
            setup: imported.setup.clone(),
            input: imported.files.first().map(PathBuf::as_path),
            options: Some(imported.options),
            sources_have_settings: imported.has_settings,
            warns_of_seams: true,
            warns_of_growth: !imported.warned_of_space,
            ..Self::new(&imported.model)
        }
    }

    /// Adds a graph over the model's clips.
    pub fn graph(mut self, graph: impl Into<GraphSource>) -> Self {
        let graph = graph.into();
        self.given.graphs.insert(graph.graph().id.clone());
        self.graphs.push(graph);
        self
    }

    /// Sets how far, in metres, a point 3 cm from any joint may stray at a source key. Ten times
    /// as much is allowed between keys. These lengths grow with a rig over 3 units across.
    pub fn tolerance(mut self, metres: f64) -> Self {
        (self.tolerance, self.given.tolerance) = (metres, true);
        self
    }

    /// Takes these axes of a joint's movement out of the poses, as root motion.
    /// [`Model::default_root_axes`] gives those that suit the joint.
    pub fn root_motion(mut self, joint: impl Into<String>, axes: RootAxes) -> Self {
        let joint = joint.into();
        // The joint and the axes that a Godot scene chose keep the scene's meaning.
        self.root_motion.take_if(|root| (&root.joint, root.axes) != (&joint, axes));
        self.root_motion.get_or_insert(RootSettings { joint, axes, stays_at_rest: false });
        self.given.root_motion = true;
        self
    }

    /// Names a subset of the joints, for posing distant instances more cheaply. It replaces an
    /// earlier one of that name.
    pub fn subset(mut self, name: impl Into<String>, joints: Subset) -> Self {
        let name = name.into();
        self.given.subsets.insert(name.clone());
        self.subsets.insert(name, joints);
        self
    }

    /// Names a filter, or bone mask, for layers and montages. The game finds it with
    /// `Archive::filter`, and needs no graph. It replaces an earlier one of that name.
    pub fn filter(mut self, name: impl Into<String>, filter: Filter) -> Self {
        let name = name.into();
        self.given.filters.insert(name.clone());
        self.filters.insert(name, filter);
        self
    }

    /// Names a factor on parts of the body, which the game can set for each instance. It replaces an
    /// earlier one of that name.
    pub fn proportion(mut self, name: impl Into<String>, proportion: Proportion) -> Self {
        let name = name.into();
        self.given.proportions.insert(name.clone());
        self.proportions.insert(name, proportion);
        self
    }

    /// Warns of each looping clip whose pose jumps visibly from its end to its start.
    pub fn warn_of_seams(mut self) -> Self {
        self.warns_of_seams = true;
        self
    }

    /// Has `report` called, on any thread, with the number of clips done as each one finishes.
    pub fn on_progress(mut self, report: &'a (dyn Fn(usize) + Sync)) -> Self {
        self.progress = report;
        self
    }

    /// Takes unchanged clips from an earlier bake's cache, and leaves this one's in it.
    #[doc(hidden)] // For the editor.
    pub fn cache(mut self, cache: &'a ClipCache) -> Self {
        self.cache = Some(cache);
        self
    }

    /// Bakes the clips in parallel, on the current rayon pool.
    ///
    /// # Errors
    /// Every problem found in the model, the settings or the graphs.
    pub fn bake(self) -> Result<Baked, Error> {
        zone!("bake");
        let (Parts { contents, record, keys, .. }, warnings) = self.parts()?;
        let bytes = contents.write(Some(&record.to_bytes()), &keys);
        let bytes = bytes.map_err(|error| Diagnostic::new(error.place, error.cause))?;
        Ok(Baked { bytes, warnings })
    }

    /// Makes all that goes into the archive, and the warnings.
    pub(crate) fn parts(&self) -> Result<(Parts, Vec<Diagnostic>), Error> {
        let metric = self.metric()?;
        let subsets = subsets::resolve(&self.subsets, self.model)?;
        let root = metric.root.as_ref().map(|root| root.stored.joint as usize);
        let proportions = proportions::resolve(&self.proportions, self.model, &metric.axes, root)?;
        let clips = self.model.sorted_clips();

        let names = Names::new(&clips, &self.graphs, self.reserved_names);
        let mut warnings = Vec::new();
        let values = values::bake(&clips, &names, &mut warnings)?;
        let assets = Assets {
            model: Some(self.model),
            clips: &clips,
            names: &names,
            properties: &values.properties,
        };
        let Compiled { graphs, filters, graph_filter_count, filter_names } =
            graph::compile_all(&self.graphs, &self.filters, assets, &mut warnings)?;

        warnings.extend(growth_notice(&metric, self.input).filter(|_| self.warns_of_growth));
        if self.warns_of_seams {
            warnings.extend(clips.iter().filter_map(|clip| seam::visible_seam(&metric, clip)));
        }
        let quantized = self.quantize(&metric, &clips)?;
        warnings.extend(quantized.iter().flat_map(|clip| clip.warnings.clone()));

        let order = ChannelOrder::new(self.model, &subsets, &quantized);
        let mut skeleton = skeleton::store(&metric, &order, subsets);
        let mut keys = Vec::new();
        let mut entries = Vec::new();
        for ((clip, quantized), bundles) in clips.iter().zip(&quantized).zip(&values.bundles) {
            zone!("pack clip", &clip.name);
            let (shape, bytes) = compress::pack(quantized, &order, skeleton.quads());
            keys.resize(keys.len().next_multiple_of(keys::ALIGNMENT), 0);
            let offset = keys.len() as u64;
            keys.extend(bytes);
            entries.push(clips::Clip {
                name: clip.name.clone(),
                length: clip.length,
                loop_mode: clip.loop_mode,
                events: events::store(&clip.events, &names),
                offset,
                shape,
                ranges: 0,
                values: bundles.iter().map(|bundle| bundle.store(&mut keys)).collect(),
                links: links::store(clip, &clips, &names),
            });
        }
        keys.extend([0; keys::PADDING]);
        extents::store(&metric, &quantized, &mut skeleton, &mut entries, &mut keys);

        let mut contents = Contents {
            skeleton,
            clips: entries,
            graphs,
            arguments: names.argument_lists.lists,
            filters,
            filter_names,
            properties: values.properties,
            names: names.sorted,
            setup: self.setup.clone(),
            variety: Variety { mirror: None, proportions },
            gaits: gait::store(
                metric.feet.as_ref(),
                quantized.iter().map(|clip| clip.gait.clone()),
            ),
        };
        graph::check_key_count(&contents)?;
        graph::check_matched(&contents)?;
        contents.variety.mirror = mirror::store(self.model, &metric.axes, &mut contents);
        let given = if self.sources_have_settings { self.given.clone() } else { Given::default() };
        let record = Record::new(self.options, given, &self.graphs, &clips);
        Ok((Parts { contents, record, keys, graph_filter_count }, warnings))
    }

    /// Checks the model and the settings, and returns the metric that the archive is held to.
    pub(crate) fn metric(&self) -> Result<ErrorMetric<'a>, Error> {
        self.model.check()?;
        check_tolerance(self.tolerance)?;
        let root = self.root_motion.as_ref().map(|root| root.resolve(self.model)).transpose()?;
        let metric = ErrorMetric::new(self.model, self.tolerance, root);
        let check =
            |clip| Ok(root_motion::check(metric.root.as_ref(), metric.feet.as_ref(), clip)?);
        Error::check_all(self.model.clips.iter().map(check))?;
        Ok(metric)
    }

    fn quantize(
        &self,
        metric: &ErrorMetric<'_>,
        clips: &[&Clip],
    ) -> Result<Vec<Arc<QuantizedClip>>, Error> {
        if let Some(cache) = self.cache {
            cache.begin(metric);
        }
        let done = AtomicUsize::new(0);
        let results: Vec<_> = clips
            .par_iter()
            .with_max_len(1)
            .map(|clip| {
                zone!("compress clip", &clip.name);
                let quantized = match self.cache {
                    Some(cache) => cache.quantize(metric, clip),
                    None => compress::quantize(metric, clip).map(Arc::new),
                };
                (self.progress)(done.fetch_add(1, Ordering::Relaxed) + 1);
                quantized
            })
            .collect();
        Error::check(results.iter().filter_map(|result| result.as_ref().err()).cloned().collect())?;
        Ok(results.into_iter().flatten().collect())
    }
}

fn growth_notice(metric: &ErrorMetric<'_>, input: Option<&Path>) -> Option<Diagnostic> {
    (metric.growth > 1.0).then(|| {
        let (growth, tolerance) = (metric.growth, metric.tolerance());
        let cause = format!(
            "the rest pose is over 3 units across, so the tolerance grows {growth:.2} times, to \
             {tolerance:.6} units; if it is not that large in metres, give a --scale"
        );
        Diagnostic { file: input.map(Into::into), ..Diagnostic::new("", cause) }
    })
}

impl Baked {
    /// Writes the archive beside `path` and renames it into place, so that an existing file
    /// survives a failure, and a game that has it mapped is undisturbed.
    ///
    /// # Errors
    /// If a file that is not an archive is there, or the file system refuses.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        zone!("write archive");
        Ok(write_files(FileKind::ARCHIVE, &[(path, &self.bytes)])?)
    }
}
