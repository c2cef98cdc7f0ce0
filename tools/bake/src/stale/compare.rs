//! The differences between an archive and a new bake of its sources, as sentences.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec4;
use throng_formats::Contents;
use throng_formats::clips::Clip;
use throng_formats::events::{Argument, EventKey};
use throng_formats::extents::{BoneBounds, Extent};
use throng_formats::filters::{Filter, Filters};
use throng_formats::skeleton::{Joint, Skeleton};
use throng_formats::values::ValueTrack;

use crate::model::Model;

/// Numbers of a rig are the same if they differ by less than this share of the largest.
const ROUNDING: f32 = 1e-5;

/// One of the two bakes.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub(super) contents: &'a Contents,
    pub(super) keys: &'a [u8],
}

/// Fails unless the archive and the model have the same joints, morph targets and clips. All the
/// other comparisons need that.
pub(super) fn check_names(stored: &Contents, model: &Model) -> Result<(), String> {
    let Skeleton { joints, morph_sets, .. } = &stored.skeleton;
    let sets = morph_sets.iter().map(|set| (&set.name, set.rest.len()));
    if !joints.iter().map(|joint| &joint.name).eq(model.joints.iter().map(|joint| &joint.name))
        || !sets.eq(model.morph_sets.iter().map(|set| (&set.name, set.rest.len())))
    {
        return Err("its joints or morph targets are not those of the source".into());
    }
    let mut lengths = BTreeMap::from_iter(model.clips.iter().map(|it| (&it.name, it.length)));
    for Clip { name, length, .. } in &stored.clips {
        if lengths.remove(name) != Some(*length) {
            return Err(format!("no source has a clip {name:?} of {length:?}"));
        }
    }
    match lengths.first_key_value() {
        Some((name, _)) => Err(format!("it lacks the clip {name:?} that its sources have")),
        None => Ok(()),
    }
}

/// The differences in the skeleton, and in the settings that are stored with it.
pub(super) fn rigs(stored: Side<'_>, sources: Side<'_>) -> Vec<String> {
    let [old, new] = [stored, sources].map(|side| &side.contents.skeleton);
    let moved = old.joints.iter().zip(&new.joints).find(|(old, new)| !is_same_joint(old, new));
    let mut differences = Vec::from_iter(
        moved.map(|(joint, _)| format!("joint {:?} has another parent or rest pose", joint.name)),
    );
    let same_skins = all_pairs(&old.skins, &new.skins, |old, new| {
        (&old.name, &old.joints) == (&new.name, &new.joints)
            && all_pairs(&old.inverse_binds, &new.inverse_binds, |old, new| is_near(old, new))
    });
    let same_meshes = old.extents.covers_skin == new.extents.covers_skin
        && all_pairs(&old.extents.bone_bounds, &new.extents.bone_bounds, is_same_flesh);
    differences.extend(others_in_sources([
        ("other skins", same_skins),
        ("meshes with other bounds", same_meshes),
        ("other names or rest weights of morph targets", old.morph_sets == new.morph_sets),
        ("another tolerance", old.tolerance == new.tolerance),
        ("another joint or other axes for root motion", old.root_motion == new.root_motion),
    ]));
    differences
}

/// The differences in subsets. `given` names those that did not come from the sources; with `None`,
/// any may not have.
pub(super) fn subsets(
    stored: Side<'_>,
    sources: Side<'_>,
    given: Option<&BTreeSet<String>>,
) -> Vec<String> {
    let [old, new] = [stored, sources].map(|side| {
        BTreeMap::from_iter(side.contents.skeleton.subsets.iter().map(|it| (&it.name, &it.joints)))
    });
    by_name("subset", &old, &new, is_given(given, &new))
}

/// The differences in proportions. `given` is as for [`subsets`].
pub(super) fn proportions(
    stored: Side<'_>,
    sources: Side<'_>,
    given: Option<&BTreeSet<String>>,
) -> Vec<String> {
    let [old, new] = [stored, sources].map(|side| {
        BTreeMap::from_iter(side.contents.variety.proportions.iter().map(|it| (&it.name, it)))
    });
    by_name("proportion", &old, &new, is_given(given, &new))
}

/// The differences in filters: the first `graph_filter_count`, which are those of the sources'
/// graphs, and the archive's own. `given` names the own filters that did not come from the sources;
/// with `None`, any may not have.
pub(super) fn filters(
    stored: Side<'_>,
    sources: Side<'_>,
    graph_filter_count: usize,
    given: Option<&BTreeSet<String>>,
) -> Vec<String> {
    let (old, new) = (stored.contents, sources.contents);
    // Other names or properties are differences already, and keep the tracks from lining up.
    if old.names != new.names || old.properties != new.properties {
        return Vec::new();
    }
    let is_same = |index| weights(&old.filters, index) == weights(&new.filters, index);
    let of_graphs = ("graphs with other filters", (0..graph_filter_count).all(is_same));

    let [old, new] = [old, new].map(|Contents { filter_names, filters, .. }| {
        let named = filter_names.iter().map(|(name, at)| (name, weights(filters, (*at).into())));
        BTreeMap::from_iter(named)
    });
    let own = by_name("filter", &old, &new, is_given(given, &new));
    others_in_sources([of_graphs]).chain(own).collect()
}

/// The differences in clips and graphs, apart from the keys of joints and morph targets.
pub(super) fn animation(stored: Side<'_>, sources: Side<'_>, unchecked: &[String]) -> Vec<String> {
    let (old, new) = (stored.contents, sources.contents);
    let mut differences = Vec::new();
    let pairs = || old.clips.iter().zip(&new.clips);
    for (clip, _) in pairs().filter(|(old, new)| old.loop_mode != new.loop_mode) {
        differences.push(format!("clip {:?} has another loop mode", clip.name));
    }
    // The new bake has all the old names. With one more, everything that refers to names differs.
    if let Some(name) = new.names.iter().find(|name| old.names.binary_search(name).is_err()) {
        differences.push(format!("the sources have a new event, target or sprite frame, {name:?}"));
        return differences;
    }

    for (old, new) in pairs() {
        let parts = [
            ("events", stored.events(old).eq(sources.events(new))),
            ("value tracks", stored.values(old).eq(sources.values(new))),
            ("fades, successors, sub-animations or reference poses", old.links == new.links),
        ];
        let parts = parts.into_iter().filter(|(_, is_same)| !is_same);
        differences.extend(parts.map(|(part, _)| format!("clip {:?} has other {part}", old.name)));
    }
    let [old_graphs, new_graphs] =
        [old, new].map(|it| BTreeMap::from_iter(it.graphs.iter().map(|graph| (&graph.id, graph))));
    differences.extend(by_name("graph", &old_graphs, &new_graphs, |id| unchecked.contains(id)));
    differences.extend(others_in_sources([
        ("other properties or rest values", old.properties == new.properties),
        ("other settings for a new crowd", old.setup == new.setup),
    ]));
    differences
}

impl<'a> Side<'a> {
    /// A clip's events, with their arguments looked up.
    fn events(self, clip: &'a Clip) -> impl Iterator<Item = (EventKey, &'a [Argument])> {
        clip.events.iter().map(move |key| {
            let arguments = &self.contents.arguments[key.arguments as usize][..];
            (EventKey { arguments: 0, ..key.clone() }, arguments)
        })
    }

    /// A clip's bundles of value tracks, with their keys. Tracks go by their paths.
    fn values(self, clip: &'a Clip) -> impl Iterator<Item = (Vec<ValueTrack>, &'a [u8])> {
        clip.values.iter().map(move |bundle| {
            let tracks = bundle.tracks.iter().map(|it| ValueTrack { property: 0, ..it.clone() });
            (tracks.collect(), &self.keys[bundle.offset as usize..][..bundle.key_bytes() as usize])
        })
    }
}

/// What one filter gives each track, on both sides of the overlay. `None` if there is no such filter.
fn weights(filters: &Filters, index: usize) -> Option<Vec<[f32; 2]>> {
    let Filter { overlay, base } = filters.filters.get(index)?;
    let tables =
        [&filters.joints, &filters.morphs, filters.properties.as_flattened(), &filters.targets];
    let classes = tables.into_iter().flatten().map(|&class| usize::from(class));
    Some(classes.map(|class| [overlay[class], base[class]]).collect())
}

/// Tells whether a name came from outside the sources. With no record of those that were `given`,
/// that is any name which the sources lack.
fn is_given<T>(
    given: Option<&BTreeSet<String>>,
    sources: &BTreeMap<&String, T>,
) -> impl Fn(&String) -> bool {
    move |name| given.map_or(!sources.contains_key(name), |given| given.contains(name))
}

/// The things of one kind that only one side has, or that differ.
fn by_name<T: PartialEq>(
    kind: &str,
    stored: &BTreeMap<&String, T>,
    sources: &BTreeMap<&String, T>,
    is_skipped: impl Fn(&String) -> bool,
) -> Vec<String> {
    let names = BTreeSet::from_iter(stored.keys().chain(sources.keys()).copied());
    let difference = |name: &String| match (stored.get(name), sources.get(name)) {
        (None, _) => Some(format!("it lacks the {kind} {name:?}")),
        (_, None) => Some(format!("no source has the {kind} {name:?}")),
        (old, new) => (old != new).then(|| format!("{kind} {name:?} has changed")),
    };
    names.into_iter().filter(|name| !is_skipped(name)).filter_map(difference).collect()
}

fn others_in_sources<const N: usize>(parts: [(&str, bool); N]) -> impl Iterator<Item = String> {
    let others = parts.into_iter().filter(|(_, is_same)| !is_same);
    others.map(|(part, _)| format!("the sources have {part}"))
}

fn is_same_joint(old: &Joint, new: &Joint) -> bool {
    let [a, b] = [old, new].map(|joint| DVec4::from(joint.source_rotation.map(f64::from)));
    old.parent == new.parent
        && is_near(&old.source_translation, &new.source_translation)
        && is_near(&old.scale, &new.scale)
        && a.distance(b).min(a.distance(-b)) <= f64::from(ROUNDING)
        && all_pairs(old.offset.as_slice(), new.offset.as_slice(), |old, new| is_near(old, new))
}

fn is_same_flesh(old: &BoneBounds, new: &BoneBounds) -> bool {
    let is_same = |old: &Extent, new: &Extent| {
        let [old, new] = [old, new].map(|it| [&it.low[..], &it.high, &[it.radius]].concat());
        is_near(&old, &new)
    };
    old.joint == new.joint
        && is_same(&old.extent, &new.extent)
        && all_pairs(&old.morphs, &new.morphs, |old, new| old.0 == new.0 && is_same(&old.1, &new.1))
}

fn is_near(old: &[f32], new: &[f32]) -> bool {
    let largest = old.iter().fold(ROUNDING, |largest, it| largest.max(it.abs()));
    all_pairs(old, new, |old, new| old == new || (old - new).abs() <= ROUNDING * largest)
}

fn all_pairs<T>(old: &[T], new: &[T], is_same: impl Fn(&T, &T) -> bool) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same(old, new))
}
