//! The viewport panel: the scene, the camera's gestures, and picking.

mod gizmo;
mod overlay;
mod toolbar;

use std::collections::BTreeSet;

use eframe::egui_wgpu::RenderState;
use egui::{Color32, PointerButton, Pos2, Rect, Response, Sense, Ui, UiBuilder, pos2};
use throng::glam::Vec3;

use self::gizmo::Gizmo;
pub use self::gizmo::Tool;
use super::Tab;
use super::actions::Action;
use super::widgets::{self, Icon};
use crate::clips::{OpenClip, Target};
use crate::session::Session;
use crate::viewport::{Camera, Figure, Lens, Renderer, Scene};

/// How near a click must be to a joint, in points.
const PICK_RADIUS: f32 = 14.0;

pub struct View {
    /// There is none without a graphics device that suits.
    renderer: Option<Renderer>,
    camera: Option<Camera>,
    /// What the camera was framed for: the figure's size, and whether it is a crowd or only props.
    subject: (f32, bool, bool),
    /// The clip and the playhead of the last frame.
    playhead: Option<(String, f64)>,
    gizmo: Gizmo,
    /// The names of the meshes that are not drawn.
    hidden: BTreeSet<String>,
    pub tool: Tool,
    pub shows_bones: bool,
    shows_path: bool,
    /// The rate of playback.
    pub speed: f32,
}

impl View {
    pub fn new(state: Option<&RenderState>) -> Self {
        Self {
            renderer: state.and_then(Renderer::new),
            camera: None,
            subject: Default::default(),
            playhead: None,
            gizmo: Gizmo::default(),
            hidden: BTreeSet::new(),
            tool: Tool::Move,
            shows_bones: false,
            shows_path: true,
            speed: 1.0,
        }
    }

    /// Has the next frame bring the character into view.
    pub fn frame(&mut self) {
        self.camera = None;
    }

    /// Drops what belongs to a project that has been closed.
    pub fn forget(&mut self) {
        self.frame();
        self.hidden.clear();
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        tab: Tab,
        actions: &mut Vec<Action>,
    ) {
        let rect = ui.available_rect_before_wrap();
        ui.painter().rect_filled(rect, 0, Renderer::BACKGROUND);
        let Some(figure) =
            session.figure.clone().filter(|_| !session.baked.lacks_model && rect.is_positive())
        else {
            return without_figure(ui, session, actions);
        };
        let response = widgets::hotspot(
            ui,
            rect,
            ui.scope_id().with("viewport"),
            Sense::click_and_drag(),
            || "Viewport".into(),
        );
        let (scene, lens) = self.look(session, &figure, tab, rect);

        match &mut self.renderer {
            Some(renderer) => {
                let size = (rect.size() * ui.pixels_per_point()).round();
                let picture = renderer.draw(
                    &figure,
                    &scene,
                    &lens,
                    &self.hidden,
                    [size.x as u32, size.y as u32],
                );
                ui.painter().image(
                    picture,
                    rect,
                    Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
                    Color32::WHITE,
                );
            }
            None => {
                _ = widgets::tag(
                    ui.painter(),
                    rect.center_bottom(),
                    egui::Align2::CENTER_BOTTOM,
                    "This graphics device cannot draw meshes",
                    super::theme::MUTED,
                )
            }
        }

        let is_posable = is_posable(session, tab);
        let overlay = overlay::Overlay {
            painter: ui.painter_at(rect),
            lens: &lens,
            scene: &scene,
            figure: &figure,
        };
        if self.shows_path {
            overlay.path();
        }
        if let Some(OpenClip::Imported(player)) =
            session.clip.as_ref().filter(|_| tab == Tab::Clips)
        {
            overlay.contacts(player);
        }
        overlay.labels(session, tab);
        let is_target_joint = tab == Tab::Clips && matches!(session.target, Some(Target::Joint(_)));
        let shows_bones = self.shows_bones || is_target_joint || self.renderer.is_none();
        if shows_bones {
            let hovered =
                response.hover_pos().and_then(|pointer| nearest_joint(&scene, &lens, pointer));
            overlay.bones(session.target.as_ref(), hovered);
        }
        let is_posing = is_posable && self.gizmo.show(ui, &response, self.tool, &overlay, session);
        if !is_posing {
            self.steer(ui, &response, &lens);
            pick(&response, session, &overlay, shows_bones);
        }
        let mut bar = ui.new_child(UiBuilder::new().max_rect(rect.shrink(10.0)));
        self.toolbar(&mut bar, session, &figure, tab, actions);
    }

    /// Gathers the scene that a tab shows, and has the camera follow it.
    fn look(
        &mut self,
        session: &mut Session,
        figure: &Figure,
        tab: Tab,
        rect: Rect,
    ) -> (Scene, Lens) {
        let crowd =
            session.stage.as_ref().filter(|it| tab != Tab::Clips && it.shown().options.count > 1);
        let placed = crowd.map(|stage| stage.shown().placements[stage.watched().slot()].position);
        let subject = (figure.size, placed.is_some(), tab == Tab::Clips && figure.is_empty());
        self.camera.take_if(|_| self.subject != subject);
        self.subject = subject;

        // A crowd is culled to the view, so the camera has to come first.
        if let Some(position) = placed {
            let camera =
                self.camera.get_or_insert_with(|| Camera::over_crowd(figure.centre, figure.size));
            let lens = camera.lens(position, rect);
            return (scene_of(session, figure, tab, Some(&lens)), lens);
        }
        let scene = scene_of(session, figure, tab, None);
        let (centre, size) = scene.extent(figure);
        let camera = self.camera.get_or_insert_with(|| Camera::framing(centre, size));
        let clip = session.clip.as_ref().filter(|_| tab == Tab::Clips);
        let playhead = clip.map(|it| (it.name(&session.project).to_owned(), it.playhead()));
        let has_moved = std::mem::replace(&mut self.playhead, playhead) != self.playhead;
        // A change of pose alone is not followed, or the figure would run from the gizmo.
        if !figure.is_empty() && (has_moved || !is_posable(session, tab)) {
            camera.keep_near(centre, size);
        }
        let lens = camera.lens(scene.placement.translation.into(), rect);
        (scene, lens)
    }

    fn steer(&mut self, ui: &Ui, response: &Response, lens: &Lens) {
        let Some(camera) = &mut self.camera else { return };
        if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            camera.orbit(response.drag_delta());
        } else if response.dragged() {
            camera.pan(response.drag_delta(), lens);
        }
        if response.hovered() {
            camera.zoom(
                ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp()),
            );
        }
    }
}

/// Whether a tab shows a timeline, which the gizmo can pose.
fn is_posable(session: &Session, tab: Tab) -> bool {
    tab == Tab::Clips && matches!(session.clip, Some(OpenClip::Timeline(_)))
}

/// What a tab shows. A crowd has only those who are seen through the `lens`.
fn scene_of(session: &mut Session, figure: &Figure, tab: Tab, lens: Option<&Lens>) -> Scene {
    let scene = match (&mut session.stage, &mut session.clip) {
        (Some(stage), _) if tab != Tab::Clips => Scene::of_stage(stage, figure, lens),
        (_, Some(OpenClip::Imported(player))) if tab == Tab::Clips => {
            let clips = session.baked.imported.iter().flat_map(|imported| &imported.model.clips);
            let events =
                clips.filter(|clip| clip.name == player.name).flat_map(|clip| &clip.events);
            let events =
                events.map(|event| (event.time.as_secs_f64(), event.name.clone())).collect();
            Scene::of_player(player, figure, events)
        }
        (_, Some(OpenClip::Timeline(timeline))) if tab == Tab::Clips => {
            let node = session
                .target
                .as_ref()
                .filter(|it| matches!(it, Target::Node(_)))
                .map(Target::name);
            Ok(timeline
                .editor
                .as_ref()
                .map_or_else(|| Scene::at_rest(figure), |it| Scene::of_timeline(it, figure, node)))
        }
        _ => Ok(Scene::at_rest(figure)),
    };
    // A stage whose graph has errors goes on with an older archive, which may have another rig.
    scene
        .ok()
        .filter(|scene| scene.joints.len() == figure.rest.len())
        .unwrap_or_else(|| Scene::at_rest(figure))
}

/// A click picks a joint if bones are shown, or else a node or one of a crowd.
fn pick(
    response: &Response,
    session: &mut Session,
    overlay: &overlay::Overlay<'_>,
    shows_bones: bool,
) {
    let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) else {
        return;
    };
    let overlay::Overlay { scene, lens, figure, .. } = overlay;
    let joint = nearest_joint(scene, lens, pointer)
        .filter(|_| shows_bones)
        .and_then(|it| figure.joints().get(it));
    let boxes =
        scene.boxes().map(|prop| (prop, (scene.placement * prop.transform).translation.into()));
    let node = nearest(boxes, lens, pointer, 5.0 * PICK_RADIUS)
        .map(|prop| Target::Node(prop.node.clone()));
    session.target = joint.map(|joint| Target::Joint(joint.name.clone())).or(node);

    let characters =
        scene.characters.iter().map(|it| (it.slot, it.placement.transform_point3(figure.centre)));
    let slot = nearest(characters, lens, pointer, 5.0 * PICK_RADIUS)
        .filter(|_| joint.is_none() && scene.characters.len() > 1);
    if let Some((stage, slot)) = session.stage.as_mut().zip(slot) {
        stage.watch(slot);
    }
}

fn nearest_joint(scene: &Scene, lens: &Lens, pointer: Pos2) -> Option<usize> {
    let joints = scene.joints.iter().map(|joint| (scene.placement * *joint).translation.into());
    nearest(joints.enumerate(), lens, pointer, PICK_RADIUS)
}

fn nearest<T>(
    things: impl Iterator<Item = (T, Vec3)>,
    lens: &Lens,
    pointer: Pos2,
    within: f32,
) -> Option<T> {
    let distances =
        things.filter_map(|(thing, at)| Some((thing, lens.project(at)?.distance(pointer))));
    distances.filter(|it| it.1 < within).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
}

fn without_figure(ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
    if session.baked.lacks_model {
        let advice = "No manifest lists this graph, and it does not fit the built-in character.";
        widgets::empty_state(ui, Icon::PersonStanding, "No model to play on", advice, |ui| {
            if widgets::primary_button(ui, Icon::FolderOpen, "Choose a model…").clicked() {
                actions.push(Action::ChooseModel);
            }
        });
    } else if let Some(problem) = session.baked.problems.first().filter(|_| session.is_baked()) {
        widgets::empty_state(
            ui,
            Icon::CircleAlert,
            "Nothing can be shown yet",
            &problem.to_string(),
            |ui| {
                if widgets::button(ui, Icon::ArrowRight, "Go to the problem").clicked() {
                    actions.push(Action::Reveal(problem.clone()));
                }
            },
        );
    } else {
        widgets::empty_state(
            ui,
            Icon::Box,
            "Reading and baking…",
            "Later edits bake only what they change.",
            |ui| _ = ui.spinner(),
        );
    }
}
