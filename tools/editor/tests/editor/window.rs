//! The editor's window, worked through its accessibility tree with real pointer and key events.

use std::path::{Path, PathBuf};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use serde_json::Value;
use throng_editor::{App, Project, Session, WINDOW_SIZE};

pub struct Window {
    pub harness: Harness<'static, App>,
}

impl Window {
    pub fn open(file: Option<&Path>, recovery: Option<PathBuf>) -> Self {
        let project = file.map_or_else(Project::built_in, |file| Project::open(file).unwrap());
        let builder = Harness::builder()
            .with_size(WINDOW_SIZE)
            .with_step_dt(1.0 / 60.0)
            .with_render_cursor(false);
        let builder =
            if std::env::var_os("THRONG_PICTURES").is_some() { builder.wgpu() } else { builder };
        let harness =
            builder.with_max_steps(1).build_eframe(|context| App::new(context, project, recovery));
        let mut window = Self { harness };
        window.settle();
        window
    }

    pub fn session(&self) -> &Session {
        self.harness.state().session()
    }

    pub fn session_mut(&mut self) -> &mut Session {
        self.harness.state_mut().session_mut()
    }

    /// A file as it is edited.
    pub fn edited(&self, file: PathBuf) -> Value {
        self.session().project.value(&file).clone()
    }

    pub fn errors(&self) -> Vec<String> {
        self.session()
            .baked
            .problems
            .iter()
            .filter(|it| it.is_error)
            .map(|it| it.cause.clone())
            .collect()
    }

    /// Lets the bake finish and the panels catch up.
    pub fn settle(&mut self) -> &mut Self {
        self.harness.step();
        self.session_mut().wait_for_bake();
        self.harness.run_steps(2);
        self
    }

    /// Lets some seconds pass, in frames of a sixtieth.
    pub fn wait(&mut self, seconds: f64) -> &mut Self {
        self.harness.run_steps((seconds * 60.0).round() as usize);
        self.settle()
    }

    pub fn says(&self, words: &str) -> bool {
        self.harness.query_all_by_label_contains(words).next().is_some()
    }

    #[track_caller]
    pub fn number(&self, name: &str) -> f64 {
        self.node(name).accesskit_node().numeric_value().unwrap()
    }

    pub fn is_enabled(&self, name: &str) -> bool {
        !self.node(name).accesskit_node().is_disabled()
    }

    #[track_caller]
    pub fn expect(&mut self, words: &str) -> &mut Self {
        assert!(self.says(words), "nothing says {words:?} among {:?}", self.names());
        self
    }

    /// The name and the place of all that is in the window.
    pub fn controls(&self) -> Vec<(String, Rect)> {
        let nodes = self.harness.root().children_recursive();
        let named =
            nodes.filter_map(|node| Some((node.accesskit_node().label().or(node.value())?, node)));
        named
            .filter(|(_, node)| node.accesskit_node().bounding_box().is_some())
            .map(|(name, node)| (name, node.rect()))
            .collect()
    }

    #[track_caller]
    pub fn rect(&self, name: &str) -> Rect {
        self.node(name).rect()
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) -> &mut Self {
        self.reach(name);
        self.click_at(self.rect(name).center(), PointerButton::Primary, 1)
    }

    #[track_caller]
    pub fn right_click(&mut self, name: &str) -> &mut Self {
        self.click_at(self.rect(name).center(), PointerButton::Secondary, 1)
    }

    #[track_caller]
    pub fn double_click(&mut self, name: &str) -> &mut Self {
        self.click_at(self.rect(name).center(), PointerButton::Primary, 2)
    }

    pub fn click_at(&mut self, at: Pos2, button: PointerButton, times: usize) -> &mut Self {
        // A pause keeps this apart from the click before.
        let later = self.harness.ctx.input(|input| input.time) + 0.7;
        self.harness.input_mut().time = Some(later);
        self.move_to(at);
        self.harness.input_mut().time = None;
        for _ in 0..times {
            self.button(at, button, true).button(at, button, false);
        }
        self.settle()
    }

    #[track_caller]
    pub fn hover(&mut self, name: &str) -> &mut Self {
        self.move_to(self.rect(name).center()).wait(0.6)
    }

    #[track_caller]
    pub fn drag(&mut self, from: &str, to: &str) -> &mut Self {
        let (from, to) = (self.rect(from).center(), self.rect(to).center());
        self.pull(from, to).release(to)
    }

    #[track_caller]
    pub fn drag_by(&mut self, name: &str, by: impl Into<Vec2>) -> &mut Self {
        let (from, by) = (self.rect(name).center(), by.into());
        self.pull(from, from + by).release(from + by)
    }

    /// Presses and moves, but does not let go.
    pub fn pull(&mut self, from: Pos2, to: Pos2) -> &mut Self {
        self.move_to(from).button(from, PointerButton::Primary, true);
        for step in 1..=4 {
            self.move_to(from.lerp(to, step as f32 / 4.0));
        }
        self.harness.run_steps(2);
        self
    }

    pub fn release(&mut self, at: Pos2) -> &mut Self {
        self.button(at, PointerButton::Primary, false).settle()
    }

    /// Types into whatever has the keyboard, a letter on each frame.
    pub fn type_text(&mut self, text: &str) -> &mut Self {
        for letter in text.chars() {
            self.harness.event(Event::Text(letter.into()));
            self.harness.step();
        }
        self.settle()
    }

    /// Replaces what a field holds, and presses Enter.
    #[track_caller]
    pub fn fill(&mut self, name: &str, text: &str) -> &mut Self {
        self.click(name).command(Key::A).type_text(text).press(Key::Enter)
    }

    /// Opens a searchable list, types a search and takes the best match.
    #[track_caller]
    pub fn pick(&mut self, name: &str, search: &str) -> &mut Self {
        self.click(name).type_text(search).press(Key::Enter)
    }

    pub fn press(&mut self, key: Key) -> &mut Self {
        self.harness.key_press(key);
        self.settle()
    }

    pub fn command(&mut self, key: Key) -> &mut Self {
        self.harness.key_press_modifiers(Modifiers::COMMAND, key);
        self.settle()
    }

    pub fn picture(&mut self, name: &str) -> &mut Self {
        if let Some(folder) = std::env::var_os("THRONG_PICTURES") {
            self.harness.run_steps(12);
            self.harness
                .render()
                .unwrap()
                .save(Path::new(&folder).join(name).with_extension("png"))
                .unwrap();
        }
        self
    }

    fn names(&self) -> Vec<String> {
        self.controls().into_iter().map(|(name, _)| name).collect()
    }

    /// The last drawn of that name, which is the one in any open menu.
    #[track_caller]
    fn node<'a>(&'a self, name: &'a str) -> Node<'a> {
        let found = self.harness.query_all_by_label(name).last();
        found.unwrap_or_else(|| panic!("there is no {name:?} among {:?}", self.names()))
    }

    /// Scrolls to a control that is below the window.
    #[track_caller]
    fn reach(&mut self, name: &str) {
        if self.rect(name).top() > WINDOW_SIZE.y - 60.0
            && name != "Problems"
            && !name.starts_with("Problem:")
        {
            self.node(name).scroll_to_me();
            self.wait(0.5);
        }
    }

    fn move_to(&mut self, at: Pos2) -> &mut Self {
        self.harness.event(Event::PointerMoved(at));
        self.harness.step();
        self
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) -> &mut Self {
        self.harness.event(Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Modifiers::NONE,
        });
        self.harness.step();
        self
    }
}
