//! Telling whether an archive is still what its sources bake to.
//!
//! The sources are baked again with the settings that the archive records, and the results are
//! [compared](compare) part by part. Keys of joints and morph targets are left to
//! [`Accuracy`](crate::Accuracy), since two releases may compress them differently and both be right.

mod compare;

use throng_formats::container::{Container, SectionKind};
use throng_formats::{Contents, FormatError};

use self::compare::Side;
use crate::record::{Given, Record};
use crate::{Baker, Diagnostic, Error, GraphSource, ImportOptions, Imported};

/// An archive, and what it records of the bake that made it.
pub struct StoredBake<'a> {
    contents: Contents,
    keys: &'a [u8],
    /// The recorded settings. Archives of the first release have none.
    record: Option<Record>,
}

/// How an archive differs from a new bake of its sources.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Comparison {
    /// A sentence for each difference.
    pub differences: Vec<String>,
    /// The ids of the archive's graphs that came from outside the sources, if no such graph was
    /// given to compare with.
    pub unchecked_graphs: Vec<String>,
}

impl<'a> StoredBake<'a> {
    /// Reads an archive, which must start on a multiple of eight bytes.
    ///
    /// # Errors
    /// If the archive is damaged.
    pub fn read(archive: &'a [u8]) -> Result<Self, Error> {
        let damaged = |cause: serde_json::Error| FormatError {
            place: SectionKind::BAKE.to_string(),
            cause: cause.to_string(),
        };
        let read = || -> Result<Self, FormatError> {
            let container = Container::read(archive)?;
            let record = container.optional(SectionKind::BAKE)?.map(serde_json::from_slice);
            Ok(Self {
                contents: Contents::read(&container)?,
                keys: &archive[container.locate(SectionKind::KEYS)?],
                record: record.transpose().map_err(damaged)?,
            })
        };
        read().map_err(|error| Diagnostic::new(error.place, error.cause).into())
    }

    /// The options that the sources were imported with, if the archive records them.
    pub fn import_options(&self) -> Option<ImportOptions> {
        self.record.as_ref()?.import_options()
    }

    /// Sets up a bake of `imported` with the settings that this one was given, and with `graphs`.
    ///
    /// # Errors
    /// If the sources have other joints, morph targets or clips, so that poses cannot be compared.
    pub fn repeat<'b>(
        &'b self,
        imported: &'b Imported,
        mut graphs: Vec<GraphSource>,
    ) -> Result<Baker<'b>, Error> {
        compare::check_names(&self.contents, &imported.model)
            .map_err(|cause| Diagnostic::new("", cause))?;
        let mut baker = imported.baker();
        let (skeleton, given) = (&self.contents.skeleton, self.given(&baker));
        baker.reserved_names = &self.contents.names;
        if given.is_none_or(|given| given.tolerance) {
            baker = baker.tolerance(skeleton.tolerance);
        }
        if let Some(root) = skeleton.root_motion.filter(|_| given.is_none_or(|it| it.root_motion)) {
            baker = baker.root_motion(&skeleton.joints[root.joint as usize].name, root.axes);
        }
        if let Some(record) = &self.record {
            graphs.sort_by_key(|graph| record.graphs.iter().position(|id| *id == graph.graph().id));
        }
        Ok(graphs.into_iter().fold(baker, Baker::graph))
    }

    /// Carries out a [repeat](Self::repeat) of the bake, and compares the result with this.
    ///
    /// # Errors
    /// If the sources no longer bake.
    pub fn compare(&self, repeat: &Baker<'_>) -> Result<Comparison, Error> {
        let (fresh, _) = repeat.parts()?;
        let given = self.given(repeat);

        let may_be_given = |id: &String| given.is_none_or(|given| given.graphs.contains(id));
        let is_missing = |id: &String| fresh.contents.graphs.iter().all(|graph| graph.id != *id);
        let ids = self.contents.graphs.iter().map(|graph| graph.id.clone());
        let mut unchecked_graphs = Vec::new();
        if repeat.given.graphs.is_empty() {
            unchecked_graphs.extend(ids.filter(|id| may_be_given(id) && is_missing(id)));
        }

        let stored = Side { contents: &self.contents, keys: self.keys };
        let sources = Side { contents: &fresh.contents, keys: &fresh.keys };
        let mut differences = compare::rigs(stored, sources);
        differences.extend(compare::subsets(stored, sources, given.map(|given| &given.subsets)));
        differences.extend(compare::proportions(stored, sources, given.map(|it| &it.proportions)));
        if self.record.as_ref().is_some_and(|it| it.tolerances != fresh.record.tolerances) {
            differences.push("the sources give clips or joints other tolerances".into());
        }
        differences.extend(compare::animation(stored, sources, &unchecked_graphs));
        let given_filters = given.map(|given| &given.filters);
        differences.extend(compare::filters(
            stored,
            sources,
            fresh.graph_filter_count,
            given_filters,
        ));
        Ok(Comparison { differences, unchecked_graphs })
    }

    /// The settings that did not come from the sources. `None` if any of them may not have.
    fn given(&self, repeat: &Baker<'_>) -> Option<&Given> {
        self.record.as_ref().filter(|_| repeat.sources_have_settings).map(|record| &record.given)
    }
}
