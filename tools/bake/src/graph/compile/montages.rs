//! The clips that a graph offers to play over itself.

use throng_formats::graphs::Montage;
use throng_formats::source::graph as source;

use super::{Compiler, DEFAULT_FADE_SECONDS, SPEEDS};
use crate::json::Place;

const MAX_MONTAGES: usize = 64;

impl Compiler<'_> {
    pub(super) fn montages(&mut self) {
        let (montages, list) = (&self.source.montages, Place::default().field("montages"));
        self.report.at_most(&list, montages.len(), MAX_MONTAGES);
        for (index, montage) in montages.iter().enumerate() {
            let montage = self.montage(montage, &list.index(index));
            self.graph.montages.push(montage);
        }
    }

    fn montage(&mut self, montage: &source::Montage, place: &Place) -> Montage {
        let id = &montage.id;
        self.report.id(&place.field("id"), id);
        if self.graph.montages.iter().any(|other| other.id == *id) {
            self.report
                .problem(&place.field("id"), format!("another montage is called {id:?} too"));
        }
        let clip = self.find_clip(&place.field("clip"), &montage.clip).unwrap_or(0);
        let mut fade = |field, seconds: Option<f64>| {
            self.report.fade(&place.field(field), seconds.unwrap_or(DEFAULT_FADE_SECONDS))
        };
        Montage {
            id: id.clone(),
            clip,
            blend_in: fade("blend_in", montage.blend_in),
            blend_out: fade("blend_out", montage.blend_out),
            speed: self.report.within(&place.field("speed"), montage.speed.unwrap_or(1.0), SPEEDS)
                as f32,
            looping: montage.looping,
            additive: montage.additive,
            filter: self.filter(&montage.filter, &place.field("filter")),
        }
    }
}
