//! Columns of values, one for each slot, in the types that games use.

mod saving;

use std::ops::Range;

use glam::{Quat, Vec2, Vec3, Vec4};
use throng_formats::keys::Row;
use throng_formats::values::ValueKind;

use crate::archive::Archive;
use crate::ids::Name;
use crate::jobs::Jobs;
use crate::reserve::{Reserved, reserve};

/// What a sprite shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SpriteFrame {
    /// A frame by number.
    Index(u32),
    /// A frame by name.
    Named(Name),
}

/// A type that a property can have: `f32`, `Vec2`, `Vec3`, `Vec4` (colours too), `Quat`, `bool`,
/// `i32` or [`SpriteFrame`].
pub trait Value: Stored {}

/// How a [`Value`] is kept. Public only in name, which seals that trait.
pub trait Stored: Copy + Send + Numbers {
    const KIND: ValueKind;

    fn of(column: &Column) -> Option<&[Self]>;
    fn of_mut(column: &mut Column) -> Option<&mut [Self]>;
}

/// A value as the numbers that tracks blend.
pub trait Numbers: Sized {
    fn from_row(row: Row) -> Self;
    fn to_row(self) -> Row;

    /// Makes a value from the numbers of one of an archive's tracks, which give a name by its index alone.
    #[inline]
    fn from_track(row: Row, _archive: &Archive) -> Self {
        Self::from_row(row)
    }
}

macro_rules! columns {
    ($($kind:ident: $type:ty),+) => {
        #[derive(Clone)]
        pub enum Column {
            $($kind(Vec<$type>)),+
        }

        /// Some neighbouring slots of a column.
        pub(crate) enum ColumnSlice<'a> {
            $($kind(&'a mut [$type])),+
        }

        impl ColumnSlice<'_> {
            pub(crate) fn get(&self, index: usize) -> Row {
                match self {
                    $(Self::$kind(values) => values[index].to_row()),+
                }
            }
        }

        impl Column {
            #[deny(clippy::wildcard_enum_match_arm)]
            pub(crate) fn new(kind: ValueKind) -> Self {
                match kind {
                    $(ValueKind::$kind => Self::$kind(Vec::new()),)+
                    _ => throng_formats::unlisted_variant(),
                }
            }

            pub(crate) fn bytes_per_slot(&self) -> usize {
                match self {
                    $(Self::$kind(_) => size_of::<$type>()),+
                }
            }

            pub(crate) fn get(&self, slot: usize) -> Row {
                match self {
                    $(Self::$kind(values) => values[slot].to_row()),+
                }
            }

            pub(crate) fn reserve_slots(&mut self, slots: usize) -> Reserved {
                match self {
                    $(Self::$kind(values) => reserve(values, slots)),+
                }
            }

            pub(crate) fn resize(&mut self, slots: usize, row: Row) {
                match self {
                    $(Self::$kind(values) => values.resize(slots, <$type>::from_row(row))),+
                }
            }

            pub(crate) fn fill(&mut self, slots: Range<usize>, row: Row) {
                match self {
                    $(Self::$kind(values) => values[slots].fill(<$type>::from_row(row))),+
                }
            }

            /// Sets a slot, which may be one past the last.
            pub(crate) fn put(&mut self, slot: usize, row: Row) {
                match self {
                    $(Self::$kind(values) => {
                        values.resize(values.len().max(slot + 1), <$type>::from_row(row));
                        values[slot] = <$type>::from_row(row);
                    })+
                }
            }

            /// Hands `each` the slots of each job in turn.
            pub(crate) fn for_each_slice<'a>(&'a mut self, jobs: &Jobs, each: impl FnMut(ColumnSlice<'a>)) {
                match self {
                    $(Self::$kind(values) => jobs.split(values).map(ColumnSlice::$kind).for_each(each)),+
                }
            }
        }

        impl ColumnSlice<'_> {
            /// Has `visitor` work on the values in their own type.
            #[inline]
            pub(crate) fn visit(&mut self, visitor: impl SliceVisitor) {
                match self {
                    $(Self::$kind(values) => visitor.visit(values)),+
                }
            }
        }

        $(
            impl Value for $type {}

            impl Stored for $type {
                const KIND: ValueKind = ValueKind::$kind;

                fn of(column: &Column) -> Option<&[Self]> {
                    if let Column::$kind(values) = column { Some(values) } else { None }
                }

                fn of_mut(column: &mut Column) -> Option<&mut [Self]> {
                    if let Column::$kind(values) = column { Some(values) } else { None }
                }
            }
        )+
    };
}

columns!(Float: f32, Vec2: Vec2, Vec3: Vec3, Vec4: Vec4, Rotation: Quat, Bool: bool, Int: i32, SpriteFrame: SpriteFrame);

/// Work on a [`ColumnSlice`] of any type.
pub(crate) trait SliceVisitor {
    fn visit<T: Value>(self, values: &mut [T]);
}

macro_rules! numbers {
    ($($type:ty: |$row:pat_param| $from:expr, |$value:ident| $to:expr;)+) => {$(
        impl Numbers for $type {
            #[inline]
            fn from_row($row: Row) -> Self {
                $from
            }

            #[inline]
            fn to_row(self) -> Row {
                let $value = self;
                $to
            }
        }
    )+};
}

numbers! {
    f32: |[x, ..]| x, |value| [value, 0.0, 0.0, 0.0];
    Vec2: |[x, y, ..]| Vec2::new(x, y), |value| [value.x, value.y, 0.0, 0.0];
    Vec3: |[x, y, z, _]| Vec3::new(x, y, z), |value| value.extend(0.0).into();
    Vec4: |row| row.into(), |value| value.into();
    Quat: |row| Quat::from_array(row), |value| value.into();
    bool: |[x, ..]| x >= 0.5, |value| f32::from(value).to_row();
    // In f64 the half is added exactly, which rounds as `round` does without calling it.
    i32: |[x, ..]| (f64::from(x) + 0.5_f64.copysign(x.into())) as i32, |value| (value as f32).to_row();
}

/// The first number is the frame's index. For a named frame it is `-1 - index` of the name.
impl Numbers for SpriteFrame {
    #[inline]
    fn from_row([x, y, z, w]: Row) -> Self {
        if x < 0.0 {
            Self::Named(Name::from_numbers([-1.0 - x, y, z, w]))
        } else {
            Self::Index((x + 0.5) as u32)
        }
    }

    #[inline]
    fn to_row(self) -> Row {
        match self {
            Self::Index(index) => (index as f32).to_row(),
            Self::Named(name) => {
                let [index, y, z, w] = name.to_numbers();
                [-1.0 - index, y, z, w]
            }
        }
    }

    #[inline]
    fn from_track([x, ..]: Row, archive: &Archive) -> Self {
        match Self::from_row(x.to_row()) {
            Self::Named(name) => Self::Named(archive.name_at(name.index)),
            numbered => numbered,
        }
    }
}
