//! The Debugger tab: the recording, a search of it, and one instance as it was.

mod report;
mod strip;

use egui::{Key, RichText, ScrollArea, Sense, Ui};

use super::theme::{self, ROW};
use super::widgets::{self, Icon, ListRow};
use crate::session::Session;
use crate::stage::{Found, Query, TICK_RATE};

#[derive(Default)]
pub struct Debugger {
    query: String,
    /// What the query found when it was last run.
    found: Option<Result<Vec<Found>, String>>,
}

impl Debugger {
    /// The search box, and the stays that it has found.
    pub fn search(&mut self, ui: &mut Ui, session: &mut Session) {
        let mut is_asked = false;
        widgets::heading(ui, "Search the recording", |ui| {
            is_asked = self.found.is_some()
                && widgets::tool(ui, Icon::RotateCcw, "Search again", false).clicked();
        });
        let response = widgets::search_box(ui, &mut self.query, "in Fall for over 2 s");
        let is_entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let Some(stage) = &mut session.stage else { return };
        if is_asked || is_entered || response.changed() {
            let query = Some(self.query.trim()).filter(|text| !text.is_empty());
            self.found =
                query.map(|text| text.parse::<Query>().and_then(|query| stage.search(&query)));
        }

        let found = match &self.found {
            None => {
                return widgets::note(
                    ui,
                    "Finds the instances that were in a state, for over or under some time.",
                );
            }
            Some(Err(cause)) => {
                ui.label(RichText::new(widgets::sentence(cause)).small().color(theme::WARNING));
                return;
            }
            Some(Ok(found)) => found,
        };
        widgets::note(ui, &format!("{} found", found.len()));
        let mut picked = None;
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ScrollArea::vertical().id_salt("found").max_height(9.0 * ROW).show_rows(
                ui,
                ROW,
                found.len(),
                |ui, rows| {
                    for stay @ Found { slot, ticks } in &found[rows] {
                        let is_shown =
                            *slot == stage.watched().slot() && ticks.contains(&stage.shown().tick);
                        let (name, note) = (
                            format!("#{slot}"),
                            format!(
                                "{} from {}",
                                seconds(ticks.len() as u32),
                                seconds(ticks.start)
                            ),
                        );
                        let row = ListRow {
                            note: (&note, theme::MUTED),
                            ..ListRow::new((Icon::User, theme::MUTED), &name, is_shown)
                        };
                        if row.show(ui, &format!("Found {name}, {note}"), Sense::click()).clicked()
                        {
                            picked = Some(stay);
                        }
                    }
                },
            );
        });
        if let Some(Found { slot, ticks }) = picked {
            stage.watch(*slot);
            session.is_playing = false;
            session.with_stage(|stage| stage.seek(ticks.end - 1));
        }
    }
}

fn seconds(ticks: u32) -> String {
    format!("{:.2} s", f64::from(ticks) / f64::from(TICK_RATE))
}
