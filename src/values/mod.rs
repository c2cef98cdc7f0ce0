//! Values: everything that clips animate besides the skeleton, read back as columns.

mod adjust;
mod curves;
mod mix;
mod quaternions;
mod resolve;
mod sample;
mod saving;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Range;

use throng_formats::keys::Row;
use throng_formats::path::PropertyPath;
use throng_formats::setup::Blending;
use throng_formats::values::{self, ValueKind};
use wide::f32x4;

use self::curves::SegmentIndex;
use self::mix::BoundBundle;
pub(crate) use self::mix::{MixInput, PropertyShare, ValueMixer, ValuePlan};
use crate::archive::Archive;
use crate::binding::{Declared, DeclaredProperty, Targets};
use crate::column::{Column, ColumnSlice, Numbers, SpriteFrame, Value};
use crate::drive::Graph;
use crate::error::{BindProblem, Error, Result, find};
use crate::events::Declaration;
use crate::ids::typed_id;
use crate::jobs::Jobs;
use crate::occupancy::Occupancy;
use crate::reserve::{Reserved, reserve};

/// A property of the instances of one crowd, with values of type `T`.
#[derive(Clone, Copy, Debug)]
pub struct Property<T> {
    pub(crate) index: u32,
    pub(crate) tag: u32,
    value: PhantomData<T>,
}

typed_id!(Property: index, tag);

/// Facts about a property.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PropertyInfo<'a> {
    /// The path, as `node:property`.
    pub path: &'a str,
    /// The type of its values.
    pub kind: ValueKind,
}

/// How one property is blended.
#[derive(Clone, Copy)]
struct Channel {
    rest: f32x4,
    /// A mask of the components that some bound track drives.
    driven: f32x4,
    /// A mask of those that are angles.
    angles: f32x4,
    kind: ValueKind,
    only_reset: bool,
}

/// One property's values.
struct PropertyColumn {
    /// `None` if binding left the property out.
    path: Option<String>,
    /// A hash of the archive and the path, since a bind can give an index to another property.
    tag: u32,
    initial: Row,
    values: Column,
    written: Vec<bool>,
}

/// A crowd's properties: the archive's, in its order, and then any others that the game declared.
pub(crate) struct Values {
    archive: Archive,
    pub(crate) blending: Blending,
    channels: Vec<Channel>,
    columns: Vec<PropertyColumn>,
    /// Each clip's value tracks.
    bundles: Vec<Vec<BoundBundle>>,
    /// Whether any is of an angle, or captures.
    adjusts: bool,
}

impl Values {
    /// Every property that the archive has a track for, as the type that its tracks have.
    pub(crate) fn of_archive(archive: &Archive, blending: Blending) -> Self {
        Self::new(archive, blending, None)
    }

    /// Binds to `targets`. Returns values with no slots yet, the problems, and what the game declared
    /// by each of the archive's names.
    pub(crate) fn bound_to(
        &self,
        targets: &Targets,
        graphs: &[Graph],
    ) -> Result<(Self, Vec<BindProblem>, Vec<Declaration>)> {
        let declared = targets.declared(&self.archive)?;
        let problems = declared.problems(&self.archive, graphs);
        if !(problems.is_empty() || targets.lenient) {
            return Err(Error::Bind(problems));
        }
        let declaration = |name: &String| Declaration {
            is_node: declared.has_node(name),
            sound_length: targets.sound_length(name),
        };
        let names = self.archive.contents().names.iter().map(declaration).collect();
        Ok((Self::new(&self.archive, self.blending, Some(&declared)), problems, names))
    }

    fn new(archive: &Archive, blending: Blending, declared: Option<&Declared<'_>>) -> Self {
        let mut values = Self {
            archive: archive.clone(),
            blending,
            channels: Vec::new(),
            columns: Vec::new(),
            bundles: Vec::new(),
            adjusts: false,
        };
        let keyed = &archive.contents().properties;
        for property in keyed {
            let target =
                declared.and_then(|declared| declared.property(&property.node, &property.name));
            values.add(Some(property), target, declared.is_none() || target.is_some());
        }
        if let Some(declared) = declared {
            for DeclaredProperty { node, name, .. } in &declared.properties {
                let path = format!("{node}:{name}");
                if values.properties().all(|property| property.path != path) {
                    values.add(None, declared.property(node, name), true);
                }
            }
        }
        for track in archive
            .contents()
            .clips
            .iter()
            .flat_map(|clip| &clip.values)
            .flat_map(|bundle| &bundle.tracks)
        {
            if declared.is_none_or(|declared| declared.track_fault(archive, track).is_none()) {
                let (channel, lanes) =
                    (&mut values.channels[track.property as usize], mix::lanes(track.component));
                channel.driven |= lanes;
                channel.angles |= if track.is_angle { lanes } else { f32x4::ZERO };
                values.adjusts |= track.is_angle || track.captures;
            }
        }
        let bundles = archive.contents().clips.iter().map(|clip| {
            let index = |bundle| SegmentIndex::new(bundle, clip.length);
            let reference =
                clip.reference().map(|(clip, time)| sample::values_at(archive, clip, time));
            let reference = reference.as_deref().unwrap_or_default();
            clip.values
                .iter()
                .map(|bundle| BoundBundle::new(bundle, index(bundle), &values.channels, reference))
                .collect()
        });
        values.bundles = bundles.collect();
        values
    }

    fn add(
        &mut self,
        keyed: Option<&values::Property>,
        target: Option<&DeclaredProperty<'_>>,
        listed: bool,
    ) {
        let names = target
            .map(|target| (&target.node, target.name))
            .or(keyed.map(|keyed| (&keyed.node, keyed.name.as_str())));
        let kind =
            target.map(|target| target.kind).or_else(|| keyed?.kind).unwrap_or(ValueKind::Vec4);
        let identity = match names {
            _ if kind == ValueKind::Rotation => [0.0, 0.0, 0.0, 1.0],
            Some((_, "scale")) => [1.0; 4],
            _ => [0.0; 4],
        };
        let path = names.map(|(node, name)| format!("{node}:{name}"));
        let saved = path.as_ref().and_then(|path| self.archive.contents().setup.values.get(path));
        let declared_value = target.map(|target| target.value).or(saved.copied());
        let unkeyed = declared_value.unwrap_or(identity);
        let keyed = keyed.filter(|keyed| keyed.kind.is_none_or(|keyed| keyed == kind));
        let rest: Row = std::array::from_fn(|lane| {
            let fits = keyed.filter(|keyed| keyed.kind.is_some() || kind.has_component(lane as u8));
            fits.and_then(|keyed| keyed.reset[lane]).unwrap_or(unkeyed[lane])
        });

        let only_reset = keyed.is_some_and(|keyed| keyed.only_reset);
        let [driven, angles] = [f32x4::ZERO; 2];
        self.channels.push(Channel { rest: rest.into(), driven, angles, kind, only_reset });
        let path = path.filter(|_| listed);
        let mut hasher = DefaultHasher::new();
        (self.archive.fingerprint(), &path).hash(&mut hasher);
        let mut initial = declared_value.unwrap_or(rest);
        if kind == ValueKind::SpriteFrame {
            initial = SpriteFrame::from_track(initial, &self.archive).to_row();
        }
        self.columns.push(PropertyColumn {
            path,
            tag: hasher.finish() as u32,
            initial,
            values: Column::new(kind),
            written: Vec::new(),
        });
    }

    pub(crate) fn resize(&mut self, slots: usize) {
        for PropertyColumn { initial, values, written, .. } in &mut self.columns {
            values.resize(slots, *initial);
            written.resize(slots, false);
        }
    }

    /// Gives some slots their initial values.
    pub(crate) fn reset(&mut self, slots: Range<usize>) {
        self.columns
            .iter_mut()
            .for_each(|column| column.values.fill(slots.clone(), column.initial));
        self.clear_written(slots);
    }

    pub(crate) fn clear_written(&mut self, slots: Range<usize>) {
        self.columns.iter_mut().for_each(|column| column.written[slots.clone()].fill(false));
    }

    pub(crate) fn reserve_slots(&mut self, slots: usize) -> Reserved {
        self.columns.iter_mut().try_for_each(|PropertyColumn { values, written, .. }| {
            values.reserve_slots(slots)?;
            reserve(written, slots)
        })
    }

    pub(crate) fn bytes_per_slot(&self) -> usize {
        self.columns.iter().map(|column| column.values.bytes_per_slot() + size_of::<bool>()).sum()
    }

    pub(crate) fn properties(&self) -> impl Iterator<Item = PropertyInfo<'_>> + Clone {
        let all = self.columns.iter().zip(&self.channels);
        all.filter_map(|(column, channel)| {
            Some(PropertyInfo { path: column.path.as_deref()?, kind: channel.kind })
        })
    }

    pub(crate) fn find<T: Value>(&self, text: &str) -> Result<Property<T>> {
        let parsed = PropertyPath::parse(text).filter(|path| path.component.is_none());
        let path = parsed
            .map_or_else(|| text.to_owned(), |path| format!("{}:{}", path.node, path.property));
        find("property", &path, self.properties().map(|property| property.path))?;
        let index =
            self.columns.iter().take_while(|column| column.path.as_ref() != Some(&path)).count();
        sample::check_kind::<T>(text, self.channels[index].kind)?;
        Ok(Property { index: index as u32, tag: self.columns[index].tag, value: PhantomData })
    }

    pub(crate) fn column<T: Value>(&self, property: Property<T>) -> Result<&[T]> {
        T::of(&self.columns[self.index(property)?].values).ok_or(FOREIGN)
    }

    pub(crate) fn column_mut<T: Value>(&mut self, property: Property<T>) -> Result<&mut [T]> {
        let index = self.index(property)?;
        T::of_mut(&mut self.columns[index].values).ok_or(FOREIGN)
    }

    pub(crate) fn written<T: Value>(&self, property: Property<T>) -> Result<&[bool]> {
        Ok(&self.columns[self.index(property)?].written)
    }

    pub(crate) fn rest<T: Value>(&self, property: Property<T>) -> Result<T> {
        Ok(T::from_track(self.channels[self.index(property)?].rest.into(), &self.archive))
    }

    fn index<T: Value>(&self, Property { index, tag, .. }: Property<T>) -> Result<usize> {
        self.checked_index(index, tag, T::KIND)
    }

    pub(crate) fn checked_index(&self, index: u32, tag: u32, kind: ValueKind) -> Result<usize> {
        let channel = self.channels.get(index as usize).filter(|channel| channel.kind == kind);
        if channel.is_some() && tag == self.columns[index as usize].tag {
            Ok(index as usize)
        } else {
            Err(FOREIGN)
        }
    }

    /// How many indices of properties there are.
    pub(crate) fn property_count(&self) -> usize {
        self.channels.len()
    }

    pub(crate) fn kind(&self, property: usize) -> ValueKind {
        self.channels[property].kind
    }

    pub(crate) fn get(&self, property: usize, slot: usize) -> Row {
        self.columns[property].values.get(slot)
    }

    /// Sets one slot's value, and marks it as written in this step.
    pub(crate) fn set(&mut self, property: usize, slot: usize, value: Row) {
        self.columns[property].values.put(slot, value);
        self.columns[property].written[slot] = true;
    }

    /// Clears the written flags of the properties that have no tracks. The mixer clears the others.
    pub(crate) fn clear_unkeyed_written(&mut self, occupancy: &Occupancy) {
        let keyed = self.archive.contents().properties.len();
        for column in &mut self.columns[keyed..] {
            occupancy.runs().for_each(|slots| column.written[slots].fill(false));
        }
    }

    /// Divides the columns that tracks can write among jobs. `outputs` gets those of the first job,
    /// then those of the second, and so on.
    pub(crate) fn split<'a>(
        &'a mut self,
        jobs: &Jobs,
        outputs: &mut Vec<PropertyShare<'a>>,
    ) -> MixInput<'a> {
        let keyed = self.archive.contents().properties.len();
        outputs.resize_with(jobs.count() * keyed, || PropertyShare {
            values: ColumnSlice::Bool(&mut []),
            written: &mut [],
        });
        for (property, PropertyColumn { values, written, .. }) in
            self.columns[..keyed].iter_mut().enumerate()
        {
            let mut shares =
                outputs.iter_mut().skip(property).step_by(keyed).zip(jobs.split(written));
            values.for_each_slice(jobs, |values| {
                if let Some((output, written)) = shares.next() {
                    *output = PropertyShare { values, written };
                }
            });
        }
        MixInput {
            archive: &self.archive,
            bundles: &self.bundles,
            channels: &self.channels[..keyed],
            blending: self.blending,
            adjusts: self.adjusts,
        }
    }
}

const FOREIGN: Error =
    Error::Mismatch("the property is another crowd's, or from before the last bind");
