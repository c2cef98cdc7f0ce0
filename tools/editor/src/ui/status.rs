//! The bar at the bottom, and the list of problems that opens from it.

use egui::{Align, Align2, Button, Layout, Panel, RichText, ScrollArea, Sense, Ui};

use super::actions::Action;
use super::theme::{self, ROW};
use super::widgets::{self, Icon, ListRow};
use crate::bake::Problem;
use crate::project::file_name;
use crate::session::{Notice, Session};

/// How long a notice stays, in seconds.
const NOTICE_TIME: f64 = 4.0;

#[derive(Default)]
pub struct Status {
    lists_problems: bool,
    /// The latest notice, and when it came.
    notice: Option<(Notice, f64)>,
}

impl Status {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
        self.show_notice(ui, session);
        let problems = &session.baked.problems;
        Panel::bottom("status").frame(theme::bar().fill(theme::WELL).inner_margin([10, 2])).show(
            ui,
            |ui| {
                ui.horizontal(|ui| {
                    let errors = session.baked.error_count();
                    let (icon, colour) = if problems.is_empty() {
                        (Icon::CircleCheck, theme::GOOD)
                    } else {
                        widgets::severity(errors > 0)
                    };
                    let counts = [(errors, "error"), (problems.len() - errors, "warning")]
                        .into_iter()
                        .filter(|it| it.0 > 0);
                    let counts = Vec::from_iter(counts.map(|(count, noun)| counted(count, noun)));
                    let summary =
                        if counts.is_empty() { "No problems".into() } else { counts.join(", ") };
                    let text = RichText::new(widgets::captioned(icon, &summary)).color(colour);
                    self.lists_problems ^= ui
                        .add(Button::selectable(self.lists_problems, text))
                        .accessible_name("Problems")
                        .clicked();

                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                        ui.label(RichText::new(bake_summary(session)).small().color(theme::FAINT));
                        if let Some(first) = problems.first().filter(|_| !self.lists_problems) {
                            problem_row(ui, first, actions);
                        }
                    });
                });
            },
        );
        if self.lists_problems {
            Panel::bottom("problems")
                .frame(theme::panel())
                .resizable(true)
                .default_size(150.0)
                .size_range(60.0..=400.0)
                .show(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 0.0;
                    if problems.is_empty() {
                        widgets::note(ui, "The bake has no errors or warnings.");
                    }
                    ScrollArea::vertical().auto_shrink(false).show_rows(
                        ui,
                        ROW,
                        problems.len(),
                        |ui, rows| {
                            problems[rows]
                                .iter()
                                .for_each(|problem| problem_row(ui, problem, actions));
                        },
                    );
                });
        }
    }

    fn show_notice(&mut self, ui: &Ui, session: &mut Session) {
        let now = ui.input(|input| input.time);
        self.notice = session
            .notice
            .take()
            .map(|it| (it, now))
            .or(self.notice.take())
            .filter(|it| now - it.1 < NOTICE_TIME);
        let Some((notice, _)) = &self.notice else { return };
        let (icon, colour) = if notice.is_refusal {
            (Icon::CircleAlert, theme::WARNING)
        } else {
            (Icon::CircleCheck, theme::GOOD)
        };
        let area = egui::Area::new(egui::Id::unique("notice"))
            .anchor(Align2::CENTER_BOTTOM, [0.0, -44.0])
            .order(egui::Order::Tooltip);
        area.interactable(false).show(ui.ctx(), |ui| {
            egui::Frame::popup(ui.style())
                .inner_margin([14, 8])
                .stroke((1.0, colour.gamma_multiply(0.5)))
                .show(ui, |ui| {
                    ui.set_max_width(700.0);
                    ui.label(
                        RichText::new(widgets::captioned(icon, &widgets::sentence(&notice.text)))
                            .color(colour),
                    );
                });
        });
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn bake_summary(session: &Session) -> String {
    match &session.baked.archive {
        None if !session.is_baked() => "Baking…".into(),
        None => "Nothing is baked".into(),
        Some(archive) => {
            let (joints, clips, kilobytes) = (
                archive.joints().len(),
                archive.clips().len(),
                archive.bytes().len().div_ceil(1000),
            );
            format!(
                "{} · {} · {kilobytes} kB baked",
                counted(joints, "joint"),
                counted(clips, "clip")
            )
        }
    }
}

/// A problem, which leads to its place when it is clicked.
fn problem_row(ui: &mut Ui, problem: &Problem, actions: &mut Vec<Action>) {
    let place = format!(
        "{}  {}",
        problem.file.as_deref().map(file_name).unwrap_or_default(),
        problem.place
    );
    let cause = widgets::sentence(&problem.cause);
    let row = ListRow {
        note: (&place, theme::FAINT),
        ..ListRow::new(widgets::severity(problem.is_error), &cause, false)
    };
    if row
        .show(ui, &format!("Problem: {}", problem.cause), Sense::click())
        .on_hover_text(problem.to_string())
        .clicked()
    {
        actions.push(Action::Reveal(problem.clone()));
    }
}
