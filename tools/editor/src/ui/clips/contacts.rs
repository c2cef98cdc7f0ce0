//! The lane that shows when each foot of a clip is planted, and how far it slides.

use egui::{Color32, Rangef, Rect, Sense, Ui, vec2};
use throng::{Gait, Side};

use crate::ui::time_axis::TimeAxis;
use crate::ui::{theme, widgets};

/// A foot that slides by this many metres is noticed, and by this many is wrong.
const SLIDES: [f32; 2] = [0.01, 0.03];

pub fn colour_of(slide: f32) -> Color32 {
    [theme::GOOD, theme::WARNING, theme::ERROR][SLIDES.partition_point(|&limit| limit <= slide)]
}

/// Draws the left foot above the right. The clip takes up these seconds of the axis.
pub fn show(ui: &Ui, axis: &TimeAxis, lane: Rect, gait: &Gait<'_>, [start, end]: [f64; 2]) {
    let painter = ui.painter_at(axis.rect);
    for (index, contact) in gait.contacts().enumerate() {
        let (foot, rows) = match contact.foot {
            Side::Left => ("Left", Rangef::new(lane.top() + 3.0, lane.center().y - 1.0)),
            Side::Right => ("Right", Rangef::new(lane.center().y + 1.0, lane.bottom() - 3.0)),
        };
        let [from, to] =
            [contact.during.start, contact.during.end].map(|time| start + time.as_secs_f64());
        let (colour, centimetres) = (colour_of(contact.slide), contact.slide * 100.0);
        // A contact that goes on over a loop's seam comes in again at the start.
        for (part, [from, to]) in [[from, to.min(end)], [start, start + to - end]]
            .into_iter()
            .enumerate()
            .filter(|(_, it)| it[0] < it[1])
        {
            let bar = Rect::from_x_y_ranges(axis.x(from)..=axis.x(to), rows);
            painter.rect_filled(bar, 4, theme::wash(colour, 0.45));
            let label = format!("{} · {centimetres:.1} cm", &foot[..1]);
            widgets::clipped_text(
                &painter,
                bar.shrink2(vec2(5.0, 0.0)),
                &label,
                theme::regular(11.0),
                theme::TEXT,
            );
            let name = || format!("{foot} foot slides {centimetres:.1} cm");
            widgets::hotspot(
                ui,
                bar.intersect(axis.rect),
                ui.scope_id().with(("contact", index, part)),
                Sense::hover(),
                name,
            )
            .on_hover_text(name());
        }
    }
}
