//! Writing and reading an instance's montages.

use throng_formats::Time;
use throng_formats::graphs::Graph;
use throng_formats::limits::MAX_FADE;

use crate::archive::Archive;
use crate::drive::graph::montages::{Leaving, MAX_MONTAGES, Montage, Playing, Stack};
use crate::drive::playback::Playback;
use crate::error::Result;
use crate::ids::FilterId;
use crate::save::{Form, Reader, Writer};

impl Stack {
    pub(super) fn write(&self, out: &mut Writer<'_>, archive: &Archive) {
        out.list(self.0.iter().flatten(), |out, playing| playing.write(out, archive));
    }

    pub(super) fn read(input: &mut Reader<'_>, archive: &Archive) -> Result<Self> {
        let mut stack = Self::default();
        for index in 0..input.count_up_to(MAX_MONTAGES)? {
            stack.0[index] = Playing::read(input, archive)?;
        }
        stack.retain(|_| true);
        Ok(stack)
    }
}

impl Playing {
    fn write(&self, out: &mut Writer<'_>, archive: &Archive) {
        let Self { montage, playback, elapsed, leaving, weight, over } = *self;
        let Montage { clip: _, blend_in, blend_out, speed, looping, additive, filter } = montage;
        playback.write(out, archive);
        out.put([blend_in, blend_out]).put(speed).put([looping, additive, filter.is_some()]);
        filter.inspect(|filter| write_filter(out, archive, filter.index));
        out.put(elapsed).put(leaving.is_some());
        if let Some(Leaving { from, since, duration }) = leaving {
            out.put(from).put([since, duration]);
        }
        out.put(weight).put(over);
    }

    /// `None` if its clip or its filter is gone.
    fn read(input: &mut Reader<'_>, archive: &Archive) -> Result<Option<Self>> {
        let blend = |input: &mut Reader<'_>| input.within(Time::ZERO..=MAX_FADE, "a blend time");
        let share = |input: &mut Reader<'_>| input.within(0.0..=1.0, "a montage's weight");
        let playback = Playback::read(input, archive)?;
        let (blend_in, blend_out) = (blend(input)?, blend(input)?);
        let speed = input.within(f32::MIN..=f32::MAX, "a speed")?;
        let [looping, additive, is_filtered]: [bool; 3] = input.get()?;
        let filter = if is_filtered { read_filter(input, archive)? } else { None };
        let (elapsed, mut leaving) = (input.within(Time::ZERO.., "a montage's age")?, None);
        if input.get()? {
            let (from, since) = (share(input)?, input.within(Time::ZERO..=elapsed, "a fade")?);
            leaving = Some(Leaving { from, since, duration: blend(input)? });
        }
        let (weight, over) = (share(input)?, input.get()?);

        Ok(playback.filter(|_| is_filtered == filter.is_some()).map(|playback| {
            let clip = archive.clip_id(playback.clip);
            let filter = filter.map(|index| FilterId { archive: archive.fingerprint(), index });
            let montage = Montage { clip, blend_in, blend_out, speed, looping, additive, filter };
            Self { montage, playback, elapsed, leaving, weight, over }
        }))
    }
}

/// The filters that a game can get from a graph: by their own names, or else by their montages'.
fn filters_of(graph: &Graph) -> impl Iterator<Item = ((bool, &str), u16)> {
    let named = graph.filters.iter().map(|(name, index)| ((false, name.as_str()), *index));
    let declared = graph.montages.iter();
    named.chain(declared.filter_map(|montage| Some(((true, montage.id.as_str()), montage.filter?))))
}

fn write_filter(out: &mut Writer<'_>, archive: &Archive, filter: u16) {
    if out.form == Form::Snapshot {
        out.put(filter);
        return;
    }
    let mut graphs = archive.contents().graphs.iter().enumerate();
    let found = graphs.find_map(|(index, graph)| {
        Some((index, filters_of(graph).find(|found| found.1 == filter)?.0))
    });
    let (graph, (is_montage, name)) = found.unwrap_or_default();
    out.graph(archive, graph).put(is_montage).text(name);
}

fn read_filter(input: &mut Reader<'_>, archive: &Archive) -> Result<Option<u16>> {
    if input.form == Form::Snapshot {
        return input.get().map(Some);
    }
    let (graph, saved) = (input.graph(archive)?, (input.get()?, input.text()?));
    let found = graph.and_then(|it| {
        Some(filters_of(&archive.contents().graphs[it]).find(|found| found.0 == saved)?.1)
    });
    if found.is_none() {
        input.lose("filter", saved.1)?;
    }
    Ok(found)
}
