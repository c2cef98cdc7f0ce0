//! Checks the small sections: names, properties, filters and the setup.

use super::{Check, at_most, exists, named, numbered, require, rising, within};
use crate::container::SectionKind;
use crate::filters::{Filter, Filters};
use crate::limits::MAX_CLASSES;
use crate::setup::{Preset, Setup};
use crate::values::{Property, ValueKind};
use crate::{Contents, Time, events, path};

pub(super) fn names(names: &[String]) -> Check {
    rising(names, "names")?;
    [events::FINISHED, path::ROOT].into_iter().try_for_each(|name| {
        require(names.iter().any(|other| other == name), format_args!("it lacks {name:?}"))
    })
}

pub(super) fn properties(Contents { properties, names, .. }: &Contents) -> Check {
    let paths = properties.iter().map(|property| (&property.node, &property.name));
    within(SectionKind::PROPERTIES, rising(paths, "properties"))?;
    for Property { node, name, kind, reset, .. } in properties {
        if let (Some(ValueKind::SpriteFrame), Some(frame @ ..=-1.0)) = (kind, reset[0]) {
            let has_name = exists((-1.0 - frame) as u64, names.len(), "name");
            within(format_args!("property \"{node}:{name}\""), has_name)?;
        }
    }
    Ok(())
}

pub(super) fn filters(contents: &Contents) -> Check {
    let Contents { filters, skeleton, properties, names, .. } = contents;
    if filters.filters.is_empty() {
        return require(*filters == Filters::default(), "it has classes, but no filters");
    }
    let classes = filters.classes();
    at_most(classes, MAX_CLASSES, "classes")?;
    numbered("filter", &filters.filters, |_, filter| check_filter(filter, classes))?;

    let tables = [
        ("joints", filters.joints.as_slice(), skeleton.joints.len()),
        ("morph targets", &filters.morphs, skeleton.morph_channels()),
        ("properties", filters.properties.as_flattened(), 4 * properties.len()),
        ("event targets", &filters.targets, names.len()),
    ];
    for (tracks, table, len) in tables {
        within(tracks, require(table.len() == len, "each needs one class"))?;
        within(tracks, table.iter().try_for_each(|&class| exists(class, classes, "class")))?;
    }
    let is_whole = |(property, classes): (&Property, &[u16; 4])| {
        property.kind != Some(ValueKind::Rotation) || *classes == [classes[0]; 4]
    };
    let are_whole = properties.iter().zip(&filters.properties).all(is_whole);
    require(are_whole, "the components of a rotation are in different classes")
}

fn check_filter(Filter { overlay, base }: &Filter, classes: usize) -> Check {
    require([overlay.len(), base.len()] == [classes; 2], "it needs a weight for each class")?;
    let are_fractions = overlay.iter().chain(base).all(|weight| (0.0..=1.0).contains(weight));
    require(are_fractions, "a weight is outside 0 to 1")
}

pub(super) fn filter_names(Contents { filter_names, filters, .. }: &Contents) -> Check {
    rising(filter_names.iter().map(|(name, _)| name), "names")?;
    filter_names.iter().try_for_each(|(name, index)| {
        named("filter", name, exists(*index, filters.filters.len(), "filter"))
    })
}

pub(super) fn setup(Setup { player, graphs, values, .. }: &Setup) -> Check {
    within("player", player.iter().try_for_each(check_preset))?;
    graphs.iter().try_for_each(|(id, preset)| named("graph", id, check_preset(preset)))?;
    values.iter().try_for_each(|(path, value)| {
        named("value", path, require(value.iter().all(|it| it.is_finite()), "it is not finite"))
    })
}

fn check_preset(preset: &Preset) -> Check {
    require(preset.time_scale.is_finite(), "its time scale is not finite")?;
    require(preset.fade >= Time::ZERO, "its fade is negative")
}
