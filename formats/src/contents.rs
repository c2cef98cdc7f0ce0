//! The sections of an archive that are decoded on opening.

use rkyv::util::AlignedVec;

use crate::clips::Clip;
use crate::container::{self, Container, SectionKind};
use crate::filters::Filters;
use crate::gaits::Gaits;
use crate::graphs::Graph;
use crate::setup::Setup;
use crate::skeleton::Skeleton;
use crate::values::Property;
use crate::variety::Variety;
use crate::versions::{Stored, read, read_optional, read_upgrading, v1};
use crate::{FormatError, check, events};

/// Everything in an archive but its keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    /// What the clips animate.
    pub skeleton: Skeleton,
    /// The clips, sorted by name.
    pub clips: Vec<Clip>,
    /// The graphs, sorted by id.
    pub graphs: Vec<Graph>,
    /// The distinct lists of arguments that events have. Sharing them spares opening an allocation
    /// for every event.
    pub arguments: Vec<Vec<events::Argument>>,
    /// The filters, or bone masks, of the archive and all its graphs.
    pub filters: Filters,
    /// The archive's own named filters, sorted by name, each with its index in `filters`.
    pub filter_names: Vec<(String, u16)>,
    /// The properties that value tracks drive, sorted by node and then by name.
    pub properties: Vec<Property>,
    /// The names of events, sounds, their targets and sprite frames, sorted.
    pub names: Vec<String>,
    /// What a new crowd starts with.
    pub setup: Setup,
    /// How instances can differ in handedness and in build.
    pub variety: Variety,
    /// How each clip covers the ground, unless none does or the bake did not measure that.
    pub gaits: Option<Gaits>,
}

impl Contents {
    /// Makes an archive of these contents, the record of their bake, and the key section that
    /// their clips point into.
    pub fn write(&self, record: Option<&[u8]>, keys: &[u8]) -> Result<Vec<u8>, FormatError> {
        let mut described = vec![
            section(SectionKind::SKELETON, &self.skeleton)?,
            section(SectionKind::CLIPS, &self.clips)?,
            section(SectionKind::GRAPHS, &self.graphs)?,
            section(SectionKind::ARGUMENTS, &self.arguments)?,
            section(SectionKind::FILTERS, &self.filters)?,
            section(SectionKind::PROPERTIES, &self.properties)?,
            section(SectionKind::NAMES, &self.names)?,
            section(SectionKind::SETUP, &self.setup)?,
        ];
        if !self.filter_names.is_empty() {
            described.push(section(SectionKind::FILTER_NAMES, &self.filter_names)?);
        }
        if self.variety != Variety::default() {
            described.push(section(SectionKind::VARIETY, &self.variety)?);
        }
        if let Some(gaits) = &self.gaits {
            described.push(section(SectionKind::GAITS, gaits)?);
        }
        let mut sections = Vec::from_iter(described.iter().map(|(kind, body)| (*kind, &body[..])));
        sections.extend(record.map(|record| (SectionKind::BAKE, record)));
        sections.push((SectionKind::KEYS, keys));
        Ok(container::write(&sections))
    }

    /// Reads the contents and checks every index, order and limit in them, without touching the
    /// keys. The container's bytes must start on a multiple of eight, as a mapped file does.
    pub fn read(container: &Container<'_>) -> Result<Self, FormatError> {
        let contents = Self {
            skeleton: read(container, SectionKind::SKELETON)?,
            clips: read_upgrading::<Vec<v1::Clip>>(container, SectionKind::CLIPS)?,
            graphs: read_upgrading::<Vec<v1::Graph>>(container, SectionKind::GRAPHS)?,
            arguments: read(container, SectionKind::ARGUMENTS)?,
            filters: read(container, SectionKind::FILTERS)?,
            filter_names: read_optional(container, SectionKind::FILTER_NAMES)?.unwrap_or_default(),
            properties: read(container, SectionKind::PROPERTIES)?,
            names: read(container, SectionKind::NAMES)?,
            setup: read_upgrading::<v1::Setup>(container, SectionKind::SETUP)?,
            variety: read_optional(container, SectionKind::VARIETY)?.unwrap_or_default(),
            gaits: read_optional(container, SectionKind::GAITS)?,
        };
        check::contents(&contents, container.locate(SectionKind::KEYS)?.len())?;
        Ok(contents)
    }
}

fn section(
    kind: SectionKind,
    value: &impl Stored,
) -> Result<(SectionKind, AlignedVec), FormatError> {
    Ok((kind, value.encode().map_err(|cause| FormatError::new(kind, cause))?))
}
