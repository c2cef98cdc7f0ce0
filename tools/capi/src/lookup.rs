//! Finding, listing and describing what an archive holds.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use throng_formats::path::PropertyPath;
use throng_formats::unknown_name;

use crate::handles::Handle;
use crate::id_table::{IdTable, Item};
use crate::memory::{Growing, Output, text, variant};
use crate::status::{Result, guard};
use crate::{THRONG_NONE, ThrongArchive, ThrongId, ThrongKind, ThrongStatus, ThrongType};

/// Facts about an id. Those that do not apply are zero.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ThrongInfo {
    /// A joint's parent, or what anything else is found within.
    pub parent: ThrongId,
    /// A clip's length.
    pub length: f64,
    /// The kind of thing.
    pub kind: ThrongKind,
    /// The type of a parameter, a property or a variation.
    pub value_type: ThrongType,
    /// The thing's index in the list of its kind.
    pub index: u32,
    /// How many targets a morph set has.
    pub target_count: u32,
    /// The name or path, good until the archive's handle is destroyed.
    pub name: *const c_char,
}

impl Growing for ThrongInfo {
    const FIRST_SIZE: usize = 32 + size_of::<usize>();
}

/// Finds something by name. If there is no such thing, the message suggests the closest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_archive_find(
    archive: ThrongArchive,
    kind: MaybeUninit<ThrongKind>,
    within: ThrongId,
    name: *const c_char,
    id: *mut ThrongId,
) -> ThrongStatus {
    guard(|| {
        // SAFETY: the contract.
        let (kind, name, out) =
            unsafe { (variant("kind", kind)?, text("name", name)?, Output::one("id", id)?) };
        let id_table = archive.get()?;
        let ids = list(&id_table, kind, within)?;
        let name = full_name(&id_table, kind, within, name)?;
        let known = ids.iter().filter_map(|&id| Some((id, id_table.entry(id).ok()?.name())));
        let (found, _) = known.clone().find(|&(_, other)| other == name).ok_or_else(|| {
            let names = known.map(|(_, name)| name);
            ThrongStatus::NotFound.because(unknown_name(kind.noun(), &name, names))
        })?;
        out.set(found);
        Ok(())
    })
}

/// Lists everything of a kind. For this and every other list, `count` is set even if the list does
/// not fit, so a capacity of zero asks for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_archive_list(
    archive: ThrongArchive,
    kind: MaybeUninit<ThrongKind>,
    within: ThrongId,
    ids: *mut ThrongId,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    guard(|| {
        // SAFETY: the contract.
        let (kind, out, count) = unsafe {
            (
                variant("kind", kind)?,
                Output::new("ids", ids, capacity)?,
                Output::one("count", count)?,
            )
        };
        out.list(&count, list(&*archive.get()?, kind, within)?.into_iter())
    })
}

/// Says what an id is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_archive_describe(
    archive: ThrongArchive,
    id: ThrongId,
    info: *mut ThrongInfo,
    info_size: usize,
) -> ThrongStatus {
    guard(|| {
        // SAFETY: the contract.
        let out = unsafe { Output::growing("info", info, info_size, 1)? };
        out.set(describe(&*archive.get()?, id)?);
        Ok(())
    })
}

fn list(id_table: &IdTable, kind: ThrongKind, within: ThrongId) -> Result<Vec<ThrongId>> {
    if kind != ThrongKind::Joint || within == THRONG_NONE {
        return Ok(id_table.section(kind, within)?.0.collect());
    }
    let skin = id_table.archive.skins().nth(id_table.index(within, ThrongKind::Skin)?);
    let joints = id_table.section(kind, THRONG_NONE)?;
    Ok(skin.iter().flat_map(|skin| skin.joints).map(|&joint| joints.id(joint as usize)).collect())
}

/// What a thing is listed as, given any of the names that the runtime takes for it.
fn full_name(id_table: &IdTable, kind: ThrongKind, within: ThrongId, name: &str) -> Result<String> {
    Ok(match (kind, PropertyPath::parse(name)) {
        (ThrongKind::Parameter, _) => id_table.graph(within)?.parameter_info(name)?.name.into(),
        (ThrongKind::State, _) => {
            let graph = id_table.graph(within)?;
            let state = graph.state(name)?;
            let group = state.group().and_then(|group| graph.groups().nth(group));
            group.unwrap_or(graph.state_info(state)?.path).into()
        }
        (ThrongKind::Node, _) => {
            let graph = id_table.graph(within)?;
            graph.node_path(graph.node(name)?)?.into()
        }
        (ThrongKind::Property, Some(PropertyPath { node, property, component: None })) => {
            format!("{node}:{property}")
        }
        _ => name.into(),
    })
}

fn describe(id_table: &IdTable, id: ThrongId) -> Result<ThrongInfo> {
    let (archive, entry) = (&id_table.archive, id_table.entry(id)?);
    let mut info = ThrongInfo {
        parent: entry.within,
        length: 0.0,
        kind: entry.kind,
        value_type: ThrongType::None,
        index: entry.index as u32,
        target_count: 0,
        name: entry.c_name.as_ptr().cast(),
    };
    match (&entry.item, entry.kind) {
        (&Item::Clip(clip), _) => info.length = archive.clip_info(clip)?.length.as_secs_f64(),
        (Item::Parameter(parameter), _) => info.value_type = parameter.value_type(),
        (Item::Property(property), _) => info.value_type = property.value_type(),
        (Item::Variation(variation), _) => info.value_type = variation.value_type(),
        (_, ThrongKind::Joint) => {
            let joints = id_table.section(ThrongKind::Joint, THRONG_NONE)?;
            let parent = archive.joints().nth(entry.index).and_then(|joint| joint.parent);
            info.parent = parent.map_or(THRONG_NONE, |parent| joints.id(parent));
        }
        (_, ThrongKind::MorphSet) => {
            let set = archive.morph_sets().nth(entry.index);
            info.target_count = set.map_or(0, |set| set.targets.len() as u32);
        }
        _ => {}
    }
    Ok(info)
}
