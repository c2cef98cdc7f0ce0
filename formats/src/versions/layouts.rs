//! Tests that no section's layout changes without its version.

use std::collections::BTreeMap;

use super::v1;
use crate::container::SectionKind;
use crate::{Contents, Time};

/// The checksum of the layout of each version of each section, from version 1. Once a version has
/// been released, its checksum never changes.
const RECORDED: [(SectionKind, &[u32]); 11] = [
    (SectionKind::SKELETON, &[0xb60b_acf5]),
    (SectionKind::CLIPS, &[0xe743_46a3, 0x3a61_da19]),
    (SectionKind::GRAPHS, &[0xee46_6320, 0x7f76_cf04]),
    (SectionKind::ARGUMENTS, &[0xced4_fada]),
    (SectionKind::FILTERS, &[0xb18e_51e8]),
    (SectionKind::FILTER_NAMES, &[0x7cd1_ad57]),
    (SectionKind::PROPERTIES, &[0x4886_d6d2]),
    (SectionKind::NAMES, &[0x95e8_23d6]),
    (SectionKind::SETUP, &[0xf2cd_9a6e, 0x3cb1_6781]),
    (SectionKind::VARIETY, &[0xa815_5e78]),
    (SectionKind::GAITS, &[0x6983_67e5]),
];

/// A stored type that can spell out its layout.
pub(crate) trait Described {
    /// The types of its fields and variants, all the way down. Names are left out, as they are not
    /// stored.
    fn layout() -> String;
}

/// Implements [`Described`] from the declaration of a struct or an enum.
macro_rules! describe {
    ($kind:ident $name:ident $body:tt) => {
        impl $crate::versions::layouts::Described for $name {
            fn layout() -> String {
                use $crate::versions::layouts::describe;
                describe!(@$kind $body)
            }
        }
    };
    (@struct { $($(#[$attribute:meta])* $visibility:vis $field:ident: $type:ty),* $(,)? }) => {
        describe!(@fields $($type,)*)
    };
    (@enum {$(
        $(#[$attribute:meta])* $variant:ident $(($($part:ty),+))?
        $({ $($(#[$inner:meta])* $field:ident: $type:ty),+ $(,)? })?
    ),+ $(,)?}) => {
        format!("<{}>", [$(describe!(@fields $($($part,)+)? $($($type,)+)?)),+].join("|"))
    };
    (@fields $($type:ty,)*) => {{
        let fields: &[String] = &[$(<$type as $crate::versions::layouts::Described>::layout()),*];
        format!("({})", fields.join(","))
    }};
}

pub(crate) use describe;

macro_rules! primitives {
    ($($type:ty),+) => {$(
        impl Described for $type {
            fn layout() -> String {
                stringify!($type).into()
            }
        }
    )+};
}

primitives!(bool, u8, u16, u32, u64, i64, f32, f64, String, Time);

macro_rules! wrappers {
    ($($wrapper:ident),+) => {$(
        impl<T: Described> Described for $wrapper<T> {
            fn layout() -> String {
                format!("{}<{}>", stringify!($wrapper), T::layout())
            }
        }
    )+};
}

wrappers!(Vec, Option, Box);

impl<T: Described, const N: usize> Described for [T; N] {
    fn layout() -> String {
        format!("[{};{N}]", T::layout())
    }
}

impl<A: Described, B: Described> Described for (A, B) {
    fn layout() -> String {
        describe!(@fields A, B,)
    }
}

impl<K: Described, V: Described> Described for BTreeMap<K, V> {
    fn layout() -> String {
        Vec::<(K, V)>::layout()
    }
}

fn checksum<T: Described>(_: &T) -> u32 {
    checksum_of::<T>()
}

fn checksum_of<T: Described>() -> u32 {
    crc32fast::hash(T::layout().as_bytes())
}

#[test]
fn each_section_has_the_layout_recorded_for_its_version() {
    let Contents {
        skeleton,
        clips,
        graphs,
        arguments,
        filters,
        filter_names,
        properties,
        names,
        setup,
        variety,
        gaits,
    } = Contents::default();
    let found = [
        checksum(&skeleton),
        checksum(&clips),
        checksum(&graphs),
        checksum(&arguments),
        checksum(&filters),
        checksum(&filter_names),
        checksum(&properties),
        checksum(&names),
        checksum(&setup),
        checksum(&variety),
        checksum(&gaits),
    ];
    let changed = RECORDED.into_iter().zip(found).filter(|((kind, recorded), found)| {
        recorded.len() != kind.version as usize || recorded.last() != Some(found)
    });
    let changed = Vec::from_iter(changed.map(|((kind, _), found)| format!("{kind} {found:#010x}")));
    assert!(changed.is_empty(), "new layouts need new versions, as README.md says: {changed:?}");
}

#[test]
fn the_frozen_types_have_the_layouts_of_version_1() {
    let frozen = [
        (SectionKind::CLIPS, checksum_of::<Vec<v1::Clip>>()),
        (SectionKind::GRAPHS, checksum_of::<Vec<v1::Graph>>()),
        (SectionKind::SETUP, checksum_of::<v1::Setup>()),
    ];
    for (kind, recorded) in RECORDED {
        let found = frozen.iter().find(|frozen| frozen.0 == kind).map(|frozen| frozen.1);
        assert!(found.is_some() || kind.version == 1, "{kind} needs its version 1 frozen");
        assert!(
            found.is_none_or(|found| found == recorded[0]),
            "the frozen types of {kind} have changed"
        );
    }
}
