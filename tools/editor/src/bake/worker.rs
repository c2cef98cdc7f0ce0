//! One bake of a project, which repeats only the stages that an edit has changed: reading the
//! models, applying the clip documents, and compressing each clip.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use throng::Archive;
use throng_bake::editing::{ClipCache, Sources, parse_clips, parse_strictly};
use throng_bake::{Baker, Diagnostic, GraphSource, Imported, RootAxes};
use throng_cli::demo;
use throng_formats::source::clips::Document;
use throng_formats::source::manifest::Manifest;

use super::{Baked, Problem, Request};
use crate::json::{self, Pointer};
use crate::project::{Content, Origin, stamp};

type Outcome<T> = Result<T, Vec<Problem>>;

#[derive(Default)]
pub(super) struct Worker {
    latest: Baked,
    /// What the sources were read from: the manifest's path, and the fields that they depend on.
    sources_of: Option<(PathBuf, Value)>,
    /// What the import was made from: the manifest without its graphs, and the clip documents.
    import_of: Option<(Value, Vec<Content>)>,
    /// Each graph as it last was without errors, by its file.
    sound_graphs: HashMap<PathBuf, GraphSource>,
    clips: ClipCache,
}

impl Worker {
    pub fn bake(&mut self, request: &Request) -> Baked {
        let mut problems = match self.import(request) {
            Ok(imported) => self.bake_graphs(request, &imported),
            Err(problems) => problems,
        };
        problems.sort_by_key(|problem| !problem.is_error);
        self.latest.problems = problems;
        self.latest.clone()
    }

    fn import(&mut self, request: &Request) -> Outcome<Arc<Imported>> {
        let path = &request.manifest;
        let content = request.content(path)?.ok_or_else(|| fault(path, "the file is gone"))?;
        let manifest: Manifest =
            parse_strictly(&content.to_string()).map_err(|it| request.parse_error(path, it))?;
        let sources = self.sources(request, &manifest, &content)?;

        let mut settings = (*content).clone();
        settings["graphs"].take();
        let edited = request.sources.iter().map(|file| request.content(file));
        let inputs = Some((settings, edited.collect::<Outcome<_>>()?));
        if let Some(imported) = self.latest.imported.as_ref().filter(|_| inputs == self.import_of) {
            return Ok(imported.clone());
        }

        let documents = request.clip_documents(&sources)?;
        let imported = match sources.import(documents.clone(), &manifest, path) {
            // A lone clip document that needs a rig may be for the built-in character.
            Err(error) if request.origin == Origin::LoneClips => {
                let sources = built_in();
                let imported = sources.import(documents, &manifest, path).map_err(|_| error);
                imported.inspect(|_| self.latest.sources = Some(Arc::new(sources)))
            }
            imported => imported,
        };
        let imported = Arc::new(imported.map_err(|error| request.errors(error.problems()))?);
        (self.latest.imported, self.import_of) = (Some(imported.clone()), inputs);
        Ok(imported)
    }

    fn sources(
        &mut self,
        request: &Request,
        manifest: &Manifest,
        content: &Value,
    ) -> Outcome<Arc<Sources>> {
        let inputs = Some((
            request.manifest.clone(),
            json!([content["sources"], content["joints"]["keep"]]),
        ));
        let is_current = inputs == self.sources_of && !request.rereads_models;
        if let Some(sources) = self.latest.sources.as_ref().filter(|_| is_current) {
            return Ok(sources.clone());
        }
        (self.sources_of, self.import_of) = (None, None);
        let before = HashMap::<_, _>::from_iter(request.sources.iter().map(|it| (it, stamp(it))));
        let sources = match request.origin {
            Origin::Manifest => Sources::read(manifest, &request.manifest),
            Origin::BuiltIn | Origin::LoneGraph => Ok(built_in()),
            Origin::LoneClips => Ok(Sources::of_model(Default::default())),
        };
        let files = sources.as_ref().map_or_else(|error| error.files(), |it| &it.imported.files);
        let stamped =
            |file: &PathBuf| (file.clone(), before.get(file).map_or_else(|| stamp(file), |it| *it));
        self.latest.read = files.iter().map(stamped).collect();

        let sources = Arc::new(sources.map_err(|error| request.errors(error.problems()))?);
        (self.latest.sources, self.sources_of) = (Some(sources.clone()), inputs);
        Ok(sources)
    }

    /// Bakes the archive, and returns the problems. A graph with errors is baked as it last was
    /// without, or else left out, so that it stops nothing else from playing.
    fn bake_graphs(&mut self, request: &Request, imported: &Imported) -> Vec<Problem> {
        let (mut graphs, mut problems) = (Vec::new(), request.warnings(&imported.warnings));
        for file in &request.graphs {
            match request.graph(file) {
                Ok(graph) => graphs.push((file, graph)),
                Err(errors) => {
                    problems.extend(errors);
                    graphs.extend(self.sound_graphs.get(file).map(|it| (file, it.clone())));
                }
            }
        }

        let mut outcome = self.archive(imported, &graphs);
        // A graph that has played on the built-in character has only a mistake in it.
        self.latest.lacks_model =
            request.origin == Origin::LoneGraph && outcome.is_err() && self.sound_graphs.is_empty();
        match &outcome {
            Ok(warnings) => problems.extend(request.warnings(warnings)),
            Err(_) if self.latest.lacks_model => {
                problems.extend(graphs.iter().flat_map(|(_, graph)| match graph.check(None) {
                    Ok(warnings) => request.warnings(&warnings),
                    Err(error) => request.errors(error.problems()),
                }));
            }
            Err(errors) => problems.extend(request.errors(errors)),
        }
        while let Err(errors) = outcome {
            let is_blamed = |file: &PathBuf| errors.iter().any(|it| it.file.as_ref() == Some(file));
            if !graphs.iter().any(|(file, _)| is_blamed(file)) {
                return problems;
            }
            graphs.retain_mut(|(file, graph)| {
                let sound =
                    self.sound_graphs.get(*file).filter(|it| is_blamed(file) && *it != graph);
                sound.map(|sound| *graph = sound.clone()).is_some() || !is_blamed(file)
            });
            outcome = self.archive(imported, &graphs);
        }
        self.sound_graphs = graphs.into_iter().map(|(file, graph)| (file.clone(), graph)).collect();
        problems
    }

    /// Makes the latest archive, and returns the warnings or the errors.
    fn archive(
        &mut self,
        imported: &Imported,
        graphs: &[(&PathBuf, GraphSource)],
    ) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        let baker = graphs.iter().map(|it| it.1.clone()).fold(imported.baker(), Baker::graph);
        let baked = baker.cache(&self.clips).bake().map_err(|error| error.problems().to_vec())?;
        // An equal archive is kept, so that moving a state on the canvas does not disturb the crowd.
        if self.latest.archive.as_ref().is_none_or(|archive| archive.bytes() != baked.bytes) {
            self.latest.archive =
                Some(Archive::from_bytes(&baked.bytes).expect("it was just baked"));
        }
        Ok(baked.warnings)
    }
}

impl Request {
    fn content(&self, file: &Path) -> Outcome<Content> {
        self.contents.get(file).cloned().unwrap_or(Ok(None)).map_err(|cause| fault(file, &cause))
    }

    fn graph(&self, file: &Path) -> Outcome<GraphSource> {
        let content = self.content(file)?.ok_or_else(|| fault(file, "there is no such file"))?;
        let parsed = GraphSource::parse(&content.to_string());
        Ok(parsed.map_err(|error| self.errors(error.in_file(file).problems()))?.in_file(file))
    }

    /// The clip documents as they are edited, in the order that they apply.
    fn clip_documents(&self, sources: &Sources) -> Outcome<Vec<(Document, PathBuf)>> {
        let mut documents = Vec::new();
        for file in &self.sources {
            let document = match self.content(file)? {
                Some(content) if self.origin != Origin::Manifest && is_empty(&content) => None,
                Some(content) => Some(
                    parse_clips(&content.to_string()).map_err(|it| self.parse_error(file, it))?,
                ),
                None => sources.documents.iter().find(|it| it.1 == *file).map(|it| it.0.clone()),
            };
            documents.extend(document.map(|document| (document, file.clone())));
        }
        Ok(documents)
    }

    fn parse_error(&self, file: &Path, mut error: Diagnostic) -> Vec<Problem> {
        // The text that was parsed is not the file's, so its line would mislead.
        error.cause.truncate(error.cause.rfind(" at line 1 column ").unwrap_or(error.cause.len()));
        error.file = Some(file.to_owned());
        self.errors(&[error])
    }

    fn errors(&self, errors: &[Diagnostic]) -> Vec<Problem> {
        self.warnings(errors).into_iter().map(|it| Problem { is_error: true, ..it }).collect()
    }

    fn warnings(&self, warnings: &[Diagnostic]) -> Vec<Problem> {
        let problem = |Diagnostic { file, place, cause, .. }: Diagnostic| {
            let content = file.as_ref().and_then(|file| self.content(file).ok()?);
            let pointer = Pointer::of_place(&place, &content.unwrap_or_default());
            Problem { is_error: false, file, pointer, place, cause }
        };
        warnings.iter().cloned().map(problem).collect()
    }
}

fn built_in() -> Sources {
    let mut sources = Sources::of_model(demo::model());
    sources.imported.root_motion = Some((demo::ROOT_JOINT.into(), RootAxes::ALL));
    sources
}

/// Whether a clip document has nothing but empty lists.
fn is_empty(document: &Value) -> bool {
    let mut fields = document.as_object().into_iter().flatten();
    fields.all(|(_, value)| value.is_array() && json::items(value).is_empty())
}

fn fault(file: &Path, cause: &str) -> Vec<Problem> {
    let (pointer, place) = Default::default();
    vec![Problem { is_error: true, file: Some(file.into()), pointer, place, cause: cause.into() }]
}
