//! Baking value tracks.
//!
//! All clips together decide the [`properties`]. Then each track is [`fit`] with cubic polynomials,
//! and the tracks of a clip are gathered into [`bundle`]s.

mod bundle;
mod fit;
mod properties;

pub(crate) use self::properties::gather;
use std::collections::{HashMap, HashSet};

use glam::DVec4;
use rayon::prelude::*;
use throng_formats::clips::RESET;
use throng_formats::values::{self, Property};

use self::bundle::{Bundle, FittedTrack};
use self::fit::Piece;
use self::properties::DrivenProperty;
use crate::model::{Clip, Curve, ValueCurve, ValueTrack};
use crate::names::Names;
use crate::profile::zone;
use crate::{Diagnostic, Error, Time};

/// The most steps between two whole keys that get a segment each.
const MAX_TIES: i64 = 32;

pub(crate) struct Values {
    pub(crate) properties: Vec<Property>,
    /// The bundles of each clip.
    pub(crate) bundles: Vec<Vec<Bundle>>,
}

/// Bakes the value tracks of clips that have passed their checks.
pub(crate) fn bake(
    clips: &[&Clip],
    names: &Names,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Values, Error> {
    zone!("bake values");
    let properties = properties::gather(clips, names);
    let reports: Vec<_> = clips
        .par_iter()
        .map(|clip| {
            let mut warnings = Vec::from_iter(library_reset_notice(clip));
            let tracks = fit_tracks(clip, &properties, names, &mut warnings);
            (tracks.map(|tracks| bundle::gather(tracks, clip.length)), warnings)
        })
        .collect();

    let (mut bundles, mut problems) = (Vec::new(), Vec::new());
    for (clip, (result, found)) in clips.iter().zip(reports) {
        warnings.extend(found.into_iter().map(|cause| Diagnostic::in_clip(clip, cause)));
        match result {
            Ok(of_clip) => bundles.push(of_clip),
            Err(cause) => problems.push(Diagnostic::in_clip(clip, cause)),
        }
    }
    Error::check(problems)?;
    Ok(Values { properties, bundles })
}

fn library_reset_notice(clip: &Clip) -> Option<String> {
    (properties::is_reset(clip) && clip.name != RESET)
        .then(|| format!("it is in a library, so it supplies no rest values; only {RESET:?} does"))
}

/// The tracks of a clip, less the components that later tracks take over.
fn fit_tracks(
    clip: &Clip,
    properties: &[Property],
    names: &Names,
    warnings: &mut Vec<String>,
) -> Result<Vec<FittedTrack>, String> {
    let tracks: Vec<_> = clip.active_values().map(DrivenProperty::new).collect();
    let mut owners = HashMap::new();
    for (index, driven) in tracks.iter().enumerate() {
        owners.extend(driven.lanes.clone().map(|lane| ((&driven.name, lane), index)));
    }

    let (mut fitted, mut joined) = (Vec::new(), HashSet::new());
    for (index, driven) in tracks.iter().enumerate() {
        let (track, path) = (driven.track, &driven.track.path);
        let (kept, lost): (Vec<_>, Vec<_>) = (driven.lanes.clone())
            .map(|lane| (lane, owners[&(&driven.name, lane)]))
            .partition(|&(_, owner)| owner == index);
        let later = Vec::from_iter(lost.iter().map(|&(_, owner)| &tracks[owner]));
        // A timeline's track on one component already has all that its others do to it.
        if let Some(later) = later.iter().find(|later| !later.track.curve.is_spliced()) {
            let later = &later.track.path;
            warnings.push(format!("track {path:?} is overridden by the later track {later:?}"));
        }
        if let Some((time, _)) = track.curve.keys().find(|key| key.0 > clip.length && !clip.trimmed)
        {
            let end = clip.length;
            warnings
                .push(format!("track {path:?} has a key at {time:?}, after the end at {end:?}"));
        }

        let mut add = |component, parts: &[(&DrivenProperty<'_>, DVec4)]| {
            let pieces = fit_parts(clip, parts, names);
            let pieces = pieces.map_err(|cause| format!("track {path:?} {cause}"))?;
            let track = values::ValueTrack {
                path: path.clone(),
                property: driven.index_in(properties),
                component,
                from: track.start(),
                discrete: track.discrete,
                is_angle: track.is_angle,
                captures: track.captures,
            };
            fitted.push(FittedTrack { track, pieces });
            Ok::<_, String>(())
        };
        if !later.iter().all(|later| later.can_join(driven)) {
            for (lane, _) in kept {
                add(Some(lane as u8), &[(driven, DVec4::AXES[lane])])?;
            }
        } else if !joined.contains(&index) {
            let own = (driven, kept.iter().map(|&(lane, _)| DVec4::AXES[lane]).sum());
            let others = later.iter().map(|&later| (later, DVec4::ONE));
            add(driven.component, &Vec::from_iter(others.chain([own])))?;
            joined.extend(lost.iter().map(|&(_, owner)| owner));
        }
    }
    Ok(fitted)
}

/// Fits the sum of some tracks, each times a mask.
fn fit_parts(
    clip: &Clip,
    parts: &[(&DrivenProperty<'_>, DVec4)],
    names: &Names,
) -> Result<Vec<Piece>, String> {
    let tracks = parts.iter().map(|(driven, _)| driven.track);
    let corners = clip.divided_at(tracks.flat_map(|it| [it.curve.corners(), ties(it)].concat()));
    fit::fit(&corners, |time| {
        let part = |&(driven, mask): &(&DrivenProperty<'_>, DVec4)| {
            driven.stored(driven.track.numbers(clip, time).unwrap_or_default(), names) * mask
        };
        parts.iter().map(part).sum()
    })
}

/// The times at which a straight line between whole keys is exactly halfway between whole numbers.
/// A segment starts at each, since a hair's error there would round the other way.
fn ties(track: &ValueTrack) -> Vec<Time> {
    match &track.curve {
        ValueCurve::Bool(curve)
        | ValueCurve::Int(curve)
        | ValueCurve::SpriteFrame { curve, .. }
            if !track.discrete =>
        {
            curve.times_of(ties_in)
        }
        _ => Vec::new(),
    }
}

fn ties_in(curve: &Curve<f64>) -> Vec<Time> {
    let mut times = Vec::new();
    for pair in curve.keys.windows(2) {
        let (span, steps) = ((pair[1].0 - pair[0].0).units(), (pair[1].1 - pair[0].1).abs() as i64);
        if steps <= MAX_TIES {
            let scaled = (0..steps).filter_map(|step| span.checked_mul(2 * step + 1));
            let exact = scaled.filter(|scaled| scaled % (2 * steps) == 0);
            times.extend(exact.map(|scaled| pair[0].0 + Time::from_units(scaled / (2 * steps))));
        }
    }
    times
}
