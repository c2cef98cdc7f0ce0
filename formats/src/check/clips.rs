//! Checks the directory of clips.

use super::{Check, at_most, events, exists, named, numbered, require, rising, within};
use crate::clips::{ChildTrack, Clip, Links};
use crate::container::SectionKind;
use crate::limits::{MAX_CLIP_LENGTH, MAX_FRAMES};
use crate::values::{self, Bundle, ValueKind, ValueTrack};
use crate::{Contents, Time, keys};

struct Checker<'a> {
    contents: &'a Contents,
    key_bytes: u64,
    quads: [usize; 3],
    /// For each property, the parts that the clip being checked has tracks for.
    driven: Vec<Driven>,
}

#[derive(Clone, Copy, Default)]
struct Driven {
    whole: bool,
    components: [bool; 4],
}

pub(super) fn check(contents: &Contents, key_bytes: usize) -> Check {
    within(SectionKind::CLIPS, rising(contents.clips.iter().map(|clip| &clip.name), "clips"))?;
    let mut checker = Checker {
        contents,
        key_bytes: key_bytes as u64,
        quads: contents.skeleton.quads(),
        driven: vec![Driven::default(); contents.properties.len()],
    };
    contents.clips.iter().try_for_each(|clip| named("clip", &clip.name, checker.clip(clip)))
}

impl Checker<'_> {
    fn clip(&mut self, clip: &Clip) -> Check {
        let is_possible = (Time::ZERO..=MAX_CLIP_LENGTH).contains(&clip.length);
        require(is_possible, format_args!("its length is outside 0 to {MAX_CLIP_LENGTH}"))?;
        self.keys(clip)?;
        self.values(&clip.values)?;
        clip.links.iter().try_for_each(|links| self.links(links, clip.length))?;
        events::check(&clip.events, clip.length.units(), self.contents)
    }

    fn keys(&self, clip: &Clip) -> Check {
        let shape = &clip.shape;
        require(shape.frames > 0, "it has no frames")?;
        at_most(shape.frames as usize, MAX_FRAMES, "frames")?;
        for (group, quads) in shape.groups.iter().zip(self.quads) {
            at_most(group.stored(), quads, "quads in a group")?;
            at_most(group.full.into(), group.keyed.into(), "full quads in a group")?;
        }
        require(clip.offset.is_multiple_of(keys::ALIGNMENT as u64), "its keys are misaligned")?;
        // The frames are checked alone first, so that working out the layout cannot overflow.
        self.is_stored(0, u64::from(shape.frames) * u64::from(shape.frame_bytes), "keys")?;
        self.is_stored(clip.offset, (shape.layout(self.quads).len + keys::PADDING) as u64, "keys")?;
        self.is_stored(clip.ranges, clip.range_bytes(&self.contents.skeleton) as u64, "ranges")
    }

    fn is_stored(&self, offset: u64, len: u64, what: &str) -> Check {
        let is_inside = offset.saturating_add(len) <= self.key_bytes;
        require(is_inside, format_args!("its {what} lie outside the key section"))
    }

    fn values(&mut self, bundles: &[Bundle]) -> Check {
        numbered("bundle", bundles, |_, bundle| self.bundle(bundle))?;
        let tracks = bundles.iter().flat_map(|bundle| &bundle.tracks);
        tracks.clone().try_for_each(|track| named("track", &track.path, self.track(track)))?;
        tracks.for_each(|track| self.driven[track.property as usize] = Driven::default());
        Ok(())
    }

    fn bundle(&self, bundle: &Bundle) -> Check {
        require(bundle.segments > 0 && !bundle.tracks.is_empty(), "it is empty")?;
        require(bundle.offset.is_multiple_of(values::ALIGNMENT as u64), "it is misaligned")?;
        self.is_stored(bundle.offset, bundle.key_bytes(), "segments")
    }

    fn track(&mut self, track: &ValueTrack) -> Check {
        const OVERLAPS: &str = "another track drives the same component";

        exists(track.property, self.contents.properties.len(), "property")?;
        require(track.from >= Time::ZERO, "it starts before the clip")?;
        let kind = self.contents.properties[track.property as usize].kind;
        let driven = &mut self.driven[track.property as usize];
        let Some(component) = track.component else {
            driven.whole = true;
            require(kind.is_some(), "its property has no type")?;
            return require(!driven.components.contains(&true), OVERLAPS);
        };
        let has_component = kind.unwrap_or(ValueKind::Vec4).has_component(component);
        require(has_component, format_args!("component {component} does not exist"))?;
        let was_driven = std::mem::replace(&mut driven.components[usize::from(component)], true);
        require(!was_driven && !driven.whole, OVERLAPS)
    }

    fn links(&self, links: &Links, length: Time) -> Check {
        let clips = &self.contents.clips;
        let faded_from = links.fades_from.iter().map(|&(clip, _)| clip);
        rising(faded_from.clone(), "fades from other clips")?;
        faded_from.chain(links.next).try_for_each(|clip| exists(clip, clips.len(), "clip"))?;
        let mut fades = links.fades_from.iter().map(|&(_, fade)| fade).chain(links.fade);
        require(fades.all(|fade| fade >= Time::ZERO), "a fade is negative")?;
        require((Time::ZERO..=length).contains(&links.capture), "its capture lies outside it")?;

        if let Some((clip, time)) = links.reference {
            within("reference pose", exists(clip, clips.len(), "clip"))?;
            let is_inside = (Time::ZERO..=clips[clip as usize].length).contains(&time);
            within("reference pose", require(is_inside, "it lies outside its clip"))?;
        }
        rising(links.children.iter().map(|track| track.target), "sub-animation targets")?;
        numbered("sub-animation", &links.children, |_, track| self.child_track(track, length))
    }

    fn child_track(&self, ChildTrack { target, keys }: &ChildTrack, length: Time) -> Check {
        exists(*target, self.contents.names.len(), "target")?;
        rising(keys.iter().map(|&(time, _)| time), "keys")?;
        keys.iter().try_for_each(|&(time, clip)| {
            require((Time::ZERO..=length).contains(&time), "a key lies outside the clip")?;
            clip.map_or(Ok(()), |clip| exists(clip, self.contents.clips.len(), "clip"))
        })
    }
}
