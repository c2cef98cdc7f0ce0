//! Baking value tracks.
//!
//! All clips together decide the [`properties`]. Then each track is [`fit`] with cubic polynomials,
//! and the tracks of a clip are gathered into [`bundle`]s.

mod bundle;
mod fit;
mod properties;

pub(crate) use self::properties::gather;
use std::collections::HashMap;

use glam::DVec4;
use rayon::prelude::*;
use throng_formats::clips::RESET;
use throng_formats::values::{self, Property};

use self::bundle::{Bundle, FittedTrack};
use self::properties::Driven;
use crate::model::{Clip, Curve, ValueCurve, ValueTrack};
use crate::names::Names;
use crate::profile::zone;
use crate::{Diagnostic, Error, Time};

/// The most steps between two whole keys that get a segment each.
const MAX_TIES: i64 = 32;

pub(crate) struct Values {
    pub(crate) properties: Vec<Property>,
    /// For each clip.
    pub(crate) bundles: Vec<Vec<Bundle>>,
}

/// The clips must have passed their checks.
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
    let tracks: Vec<_> = clip.active_values().map(Driven::new).collect();
    let mut owners = HashMap::new();
    for (index, driven) in tracks.iter().enumerate() {
        owners.extend(driven.lanes.clone().map(|lane| ((&driven.name, lane), index)));
    }

    let mut fitted = Vec::new();
    for (index, driven) in tracks.iter().enumerate() {
        let (track, path) = (driven.track, &driven.track.path);
        let owner = |lane: &usize| owners[&(&driven.name, *lane)];
        let mut components = vec![driven.component];
        if let Some(later) = driven.lanes.clone().map(|lane| owner(&lane)).find(|&it| it != index) {
            // A timeline's track on one component already has all that its others do to it.
            let ValueTrack { path: later, curve, .. } = tracks[later].track;
            if !curve.is_spliced() {
                warnings.push(format!("track {path:?} is overridden by the later track {later:?}"));
            }
            let kept = driven.lanes.clone().filter(|lane| owner(lane) == index);
            components = kept.map(|lane| Some(lane as u8)).collect();
        }
        if let Some((time, _)) = track.curve.keys().find(|key| key.0 > clip.length && !clip.trimmed)
        {
            let end = clip.length;
            warnings
                .push(format!("track {path:?} has a key at {time:?}, after the end at {end:?}"));
        }

        let corners = clip.divided_at(track.curve.corners().into_iter().chain(ties(track)));
        for component in components {
            let mask = component.map_or(DVec4::ONE, |lane| DVec4::AXES[usize::from(lane)]);
            let source =
                |time| driven.stored(track.numbers(clip, time).unwrap_or_default(), names) * mask;
            let pieces =
                fit::fit(&corners, source).map_err(|cause| format!("track {path:?} {cause}"))?;
            let track = values::ValueTrack {
                path: path.clone(),
                property: driven.index_in(properties),
                component,
                from: track.start(),
                discrete: track.discrete,
            };
            fitted.push(FittedTrack { track, pieces });
        }
    }
    Ok(fitted)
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
