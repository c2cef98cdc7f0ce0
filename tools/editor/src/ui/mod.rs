//! The window: its panels, and what it does between them on each frame.

mod actions;
mod clips;
mod controls;
mod debugger;
mod dialogs;
mod files;
mod form;
mod graphs;
mod menu_bar;
mod picker;
mod settings;
mod status;
mod theme;
mod time_axis;
mod view;
mod widgets;

use std::path::PathBuf;
use std::time::Duration;

use egui::{CentralPanel, Context, Frame, Panel, Ui, Vec2, ViewportCommand, vec2};

use self::actions::Action;
use self::clips::ClipPanel;
use self::debugger::Debugger;
use self::dialogs::Dialog;
use self::graphs::GraphPanel;
use self::status::Status;
use self::view::View;
use crate::bake::Problem;
use crate::clips::Transport;
use crate::json::Pointer;
use crate::project::{Project, Recovery};
use crate::session::Session;
use crate::stage::TICK_RATE;

/// The size that the window opens at, in points.
pub const WINDOW_SIZE: Vec2 = vec2(1600.0, 960.0);

/// Seconds between looks at the files on disk, which is also when unsaved edits are backed up.
const POLL: f64 = 0.4;

/// The editor's window.
pub struct App {
    session: Session,
    panels: Panels,
    view: View,
    tab: Tab,
    dialog: Option<Dialog>,
    recovery: Option<Recovery>,
    /// What the user has asked for in this frame. It is done once the panels are drawn.
    actions: Vec<Action>,
    /// The text that was last copied here, for the menu's Paste.
    clipboard: Option<String>,
    last_poll: f64,
    title: String,
    /// Whether the user has agreed to close the window.
    may_close: bool,
}

/// What the panels remember of one project.
#[derive(Default)]
struct Panels {
    graphs: GraphPanel,
    clips: ClipPanel,
    debugger: Debugger,
    status: Status,
    /// The part of a file that a problem has just led to, and for how many more frames.
    revealed: Option<(Pointer, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Tab {
    Graphs,
    Clips,
    Debugger,
    Project,
}

impl App {
    /// A window on a project. Unsaved edits are backed up in the folder `recovery`.
    pub fn new(
        creation: &eframe::CreationContext<'_>,
        project: Project,
        recovery: Option<PathBuf>,
    ) -> Self {
        theme::install(&creation.egui_ctx);
        let mut app = Self {
            session: start_session(&creation.egui_ctx, project),
            panels: Panels::default(),
            view: View::new(creation.wgpu_render_state.as_ref()),
            tab: Tab::Graphs,
            dialog: None,
            recovery: recovery.map(Recovery::new),
            actions: Vec::new(),
            clipboard: None,
            last_poll: 0.0,
            title: String::new(),
            may_close: false,
        };
        app.greet();
        app
    }

    /// Plays the graph on so many instances.
    pub fn with_crowd(mut self, count: usize) -> Self {
        self.session.count = count;
        self
    }

    /// The open project, with its bake and its crowd.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// The open project, to change.
    pub fn session_mut(&mut self) -> &mut Session {
        &mut self.session
    }

    /// Keeps up with the disk, the bake and the clock.
    fn update(&mut self, context: &Context) {
        let (time, dt) = context.input(|input| (input.time, input.stable_dt.min(0.1)));
        let typing =
            context.memory(|memory| memory.focused()).filter(|_| context.text_edit_focused());
        self.session.project.set_gesture(context.dragged_id().or(typing).map(|id| id.value()));
        if time - self.last_poll >= POLL {
            self.last_poll = time;
            self.poll_files();
        }
        context.request_repaint_after(Duration::from_secs_f64(POLL));
        self.session.update();

        let dt = dt * self.view.speed;
        match &mut self.session.clip {
            _ if self.dialog.is_some() => {}
            Some(clip) if self.tab == Tab::Clips && clip.is_playing() => {
                let outcome = clip.transport(Transport::Advance(dt.into()));
                self.session.report(outcome);
                context.request_repaint();
            }
            _ if self.tab != Tab::Clips
                && self.session.is_playing
                && self.session.stage.is_some() =>
            {
                self.session.with_stage(|stage| stage.play(dt));
                context.request_repaint();
            }
            _ => {}
        }

        let project = &self.session.project;
        let title = format!(
            "{}{} – Throng",
            project.title(),
            if project.is_modified() { " •" } else { "" }
        );
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    fn show_panels(&mut self, ui: &mut Ui) {
        let Self { session, panels, view, tab, actions, .. } = self;
        let revealed = panels.revealed.as_ref().map(|(pointer, _)| pointer);
        Panel::top("menu")
            .frame(theme::bar().fill(theme::WELL))
            .show(ui, |ui| menu_bar::show(ui, session, *tab, actions));
        panels.status.show(ui, session, actions);

        // The inspector comes first, so that a name being typed is taken before a click selects
        // something else.
        side_panel(Panel::right("inspector").default_size(350.0)).show(ui, |ui| match tab {
            Tab::Graphs => panels.graphs.inspector(ui, session, revealed),
            Tab::Clips => panels.clips.inspector(ui, session, revealed),
            Tab::Debugger => panels.debugger.report(ui, session, actions),
            Tab::Project => settings::form(ui, session, revealed),
        });
        side_panel(Panel::left("lists").default_size(270.0)).show(ui, |ui| match tab {
            Tab::Graphs => {
                graphs::list(ui, session, actions);
                controls::show(ui, session);
            }
            Tab::Clips => panels.clips.lists(ui, session),
            Tab::Debugger => {
                panels.debugger.search(ui, session);
                controls::show(ui, session);
            }
            Tab::Project => settings::files(ui, session, actions),
        });

        let height = ui.available_height();
        let lower = |id: &'static str, share: f32| {
            let sizes = 120.0..=(height - 140.0).max(120.0);
            Panel::bottom(id)
                .frame(Frame::new().fill(theme::CANVAS))
                .resizable(true)
                .default_size(share * height)
                .size_range(sizes)
        };
        match tab {
            Tab::Graphs => {
                _ = lower("canvas", 0.54).show(ui, |ui| panels.graphs.canvas(ui, session, actions))
            }
            Tab::Clips => {
                _ = lower("timeline", 0.42).show(ui, |ui| panels.clips.editor(ui, session))
            }
            Tab::Debugger => {
                lower("recording", 0.6).show(ui, |ui| {
                    panels.debugger.strip(ui, session, actions);
                    panels.graphs.canvas(ui, session, actions);
                });
            }
            Tab::Project => {}
        }
        CentralPanel::no_frame().show(ui, |ui| view.show(ui, session, *tab, actions));
        panels.revealed = panels
            .revealed
            .take()
            .and_then(|(pointer, frames)| Some((pointer, frames.checked_sub(1)?)));
    }

    /// Shows the part of a file that a problem is about.
    fn reveal(&mut self, problem: &Problem) {
        const FRAMES: u32 = 3;
        let Some(file) = &problem.file else { return };
        self.panels.revealed = Some((problem.pointer.clone(), FRAMES));
        self.tab = if self.session.project.graph_files().contains(file) {
            self.panels.graphs.reveal(&mut self.session, file, &problem.pointer);
            Tab::Graphs
        } else if self.panels.clips.reveal(&mut self.session, file, problem) {
            Tab::Clips
        } else {
            Tab::Project
        };
    }

    /// Moves the playhead or the recording by some ticks, and pauses there.
    fn step(&mut self, ticks: i32) {
        if self.tab == Tab::Clips {
            let seconds = self.session.clip.as_ref().map_or(0.0, |clip| clip.playhead());
            clips::transport(&mut self.session, Transport::Pause);
            return clips::transport(
                &mut self.session,
                Transport::Scrub(seconds + f64::from(ticks) / f64::from(TICK_RATE)),
            );
        }
        self.session.is_playing = false;
        self.session.with_stage(|stage| match ticks {
            1 => stage.step(),
            _ => stage.seek(stage.shown().tick.saturating_add_signed(ticks)),
        });
    }
}

impl eframe::App for App {
    /// This runs even while the window is hidden, so that closing it then still asks.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        if context.input(|input| input.viewport().close_requested())
            && !self.may_close
            && self.session.project.is_modified()
        {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            context.send_viewport_cmd(ViewportCommand::Focus);
            self.actions.push(Action::Quit);
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let context = ui.ctx().clone();
        // Fonts that are set within a frame are there only from the next.
        if !context.fonts(|fonts| fonts.families().contains(&theme::bold(0.0).family)) {
            return context.request_repaint();
        }
        self.update(&context);
        if self.dialog.is_none() {
            self.actions.extend(actions::from_input(&context));
        }
        self.show_panels(ui);
        self.show_dialog(&context);
        for action in std::mem::take(&mut self.actions) {
            self.perform(&context, action);
            context.request_repaint();
        }
        // An edit starts its bake now, and not a frame later.
        self.session.update();
    }

    fn on_exit(&mut self) {
        // Edits that the user has not given up stay, to be recovered.
        match &mut self.recovery {
            Some(recovery) if self.may_close => recovery.discard(),
            Some(recovery) => _ = recovery.keep(&self.session.project),
            None => {}
        }
    }
}

fn start_session(context: &Context, project: Project) -> Session {
    let context = context.clone();
    Session::new(project, move || context.request_repaint())
}

fn side_panel(panel: Panel) -> Panel {
    panel.frame(theme::panel()).size_range(220.0..=560.0)
}
