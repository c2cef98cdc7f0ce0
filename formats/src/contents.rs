use rkyv::api::high::{HighDeserializer, HighSerializer, HighValidator};
use rkyv::bytecheck::CheckBytes;
use rkyv::rancor::BoxedError;
use rkyv::ser::allocator::ArenaHandle;
use rkyv::util::AlignedVec;

use crate::FormatError;
use crate::clips::Clip;
use crate::container::{self, Container, SectionKind};
use crate::filters::Filters;
use crate::graphs::Graph;
use crate::setup::Setup;
use crate::skeleton::Skeleton;
use crate::values::Property;
use crate::{events, path};

/// Everything in an archive but its keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    /// What the clips animate.
    pub skeleton: Skeleton,
    /// Sorted by name.
    pub clips: Vec<Clip>,
    /// Sorted by id.
    pub graphs: Vec<Graph>,
    /// Each list of arguments that an event has, once, so that opening need not allocate for
    /// every footstep.
    pub arguments: Vec<Vec<events::Argument>>,
    /// What the graphs' overlays are confined to.
    pub filters: Filters,
    /// What value tracks drive.
    pub properties: Vec<Property>,
    /// The names of events, sounds, their targets and sprite frames, sorted.
    pub names: Vec<String>,
    /// What a new crowd starts with.
    pub setup: Setup,
}

impl Contents {
    /// Makes an archive of these contents, the record of their bake, and the key section that
    /// their clips point into.
    pub fn write(&self, record: Option<&[u8]>, keys: &[u8]) -> Result<Vec<u8>, FormatError> {
        let described = [
            section(SectionKind::SKELETON, &self.skeleton)?,
            section(SectionKind::CLIPS, &self.clips)?,
            section(SectionKind::GRAPHS, &self.graphs)?,
            section(SectionKind::ARGUMENTS, &self.arguments)?,
            section(SectionKind::FILTERS, &self.filters)?,
            section(SectionKind::PROPERTIES, &self.properties)?,
            section(SectionKind::NAMES, &self.names)?,
            section(SectionKind::SETUP, &self.setup)?,
        ];
        let mut sections = Vec::from_iter(described.iter().map(|(kind, body)| (*kind, &body[..])));
        sections.extend(record.map(|record| (SectionKind::BAKE, record)));
        sections.push((SectionKind::KEYS, keys));
        Ok(container::write(&sections))
    }

    /// Reads the contents and checks every index in them, without touching the keys. The container's
    /// bytes must start on a multiple of eight, as a mapped file does.
    pub fn read(container: &Container<'_>) -> Result<Self, FormatError> {
        let contents = Self {
            skeleton: deserialize(container, SectionKind::SKELETON)?,
            clips: deserialize(container, SectionKind::CLIPS)?,
            graphs: deserialize(container, SectionKind::GRAPHS)?,
            arguments: deserialize(container, SectionKind::ARGUMENTS)?,
            filters: deserialize(container, SectionKind::FILTERS)?,
            properties: deserialize(container, SectionKind::PROPERTIES)?,
            names: deserialize(container, SectionKind::NAMES)?,
            setup: deserialize(container, SectionKind::SETUP)?,
        };
        contents.check(container.locate(SectionKind::KEYS)?.len())?;
        Ok(contents)
    }

    fn check(&self, key_bytes: usize) -> Result<(), FormatError> {
        self.skeleton.check().map_err(|cause| FormatError::new("skeleton", cause))?;
        if ![events::FINISHED, path::ROOT]
            .iter()
            .all(|name| self.names.iter().any(|other| other == name))
        {
            return Err(FormatError::new(
                SectionKind::NAMES,
                "it lacks the names that every archive has",
            ));
        }
        self.setup.check().map_err(|cause| FormatError::new(SectionKind::SETUP, cause))?;
        let quads = self.skeleton.quads();
        for clip in &self.clips {
            clip.check(quads, key_bytes, self)
                .map_err(|cause| FormatError::new(format_args!("clip {:?}", clip.name), cause))?;
        }
        self.filters.check(self).map_err(|cause| FormatError::new(SectionKind::FILTERS, cause))?;
        for graph in &self.graphs {
            graph
                .check(self)
                .map_err(|cause| FormatError::new(format_args!("graph {:?}", graph.id), cause))?;
        }
        Ok(())
    }
}

fn section<T>(kind: SectionKind, value: &T) -> Result<(SectionKind, AlignedVec), FormatError>
where
    T: for<'a> rkyv::Serialize<HighSerializer<AlignedVec, ArenaHandle<'a>, BoxedError>>,
{
    Ok((kind, rkyv::to_bytes(value).map_err(|cause| FormatError::new(kind, cause))?))
}

fn deserialize<T>(container: &Container<'_>, kind: SectionKind) -> Result<T, FormatError>
where
    T: rkyv::Archive,
    T::Archived: for<'a> CheckBytes<HighValidator<'a, BoxedError>>
        + rkyv::Deserialize<T, HighDeserializer<BoxedError>>,
{
    rkyv::from_bytes(container.checked(kind)?).map_err(|cause| FormatError::new(kind, cause))
}
