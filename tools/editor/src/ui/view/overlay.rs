//! What is drawn flat over the scene: bones, the root's path, planted feet, events and names.

use std::f32::consts::TAU;

use egui::{Align2, Color32, Painter, Pos2, Rect, Stroke, pos2, vec2};
use throng::glam::{Affine3A, Vec3};

use crate::clips::{ClipPlayer, Target};
use crate::session::Session;
use crate::ui::clips::contacts;
use crate::ui::time_axis::diamond;
use crate::ui::{Tab, theme, widgets};
use crate::viewport::{Figure, Lens, Scene};

pub struct Overlay<'a> {
    pub painter: Painter,
    pub lens: &'a Lens,
    pub scene: &'a Scene,
    pub figure: &'a Figure,
}

impl Overlay<'_> {
    /// The root's path, and a mark where each event fired.
    pub fn path(&self) {
        let lift = Vec3::Y * self.figure.ground;
        for run in &self.scene.path {
            self.line(
                run.iter().map(|&point| point + lift),
                Stroke::new(2.0, theme::LIVE.gamma_multiply(0.7)),
            );
        }
        let mut taken: Vec<Rect> = Vec::new();
        for (at, name) in self
            .scene
            .marks
            .iter()
            .filter_map(|(at, name)| Some((self.lens.project(*at + lift)?, name)))
        {
            diamond(&self.painter, at, 5.0, theme::PINK);
            // The latest events come first, and keep their names where names would overlap.
            if taken
                .iter()
                .all(|rect| !rect.expand2(vec2(40.0, 10.0)).contains(at + vec2(0.0, 16.0)))
            {
                taken.push(widgets::tag(
                    &self.painter,
                    at + vec2(0.0, 8.0),
                    Align2::CENTER_TOP,
                    name,
                    theme::PINK,
                ));
            }
        }
    }

    /// A ring round each foot that the open clip has planted, in the colour of its sliding.
    pub fn contacts(&self, player: &ClipPlayer) {
        let Some(legs) = player.crowd.archive().legs() else { return };
        for contact in player.planted() {
            let leg = legs[contact.foot as usize];
            let [Some(ankle), Some(toes)] = [leg.joints[2], leg.toes.unwrap_or(leg.joints[2])]
                .map(|it| self.scene.joints.get(it))
            else {
                continue;
            };
            let centre = self
                .scene
                .placement
                .transform_point3(ankle.translation.midpoint(toes.translation).into());
            self.ring(centre, 0.09, contacts::colour_of(contact.slide));
        }
    }

    /// The names of the props, and a ring round the instance that is watched in a crowd.
    pub fn labels(&self, session: &Session, tab: Tab) {
        let mut taken: Vec<Rect> = Vec::new();
        for prop in self.scene.boxes() {
            let Some(at) = self.place(prop.transform) else { continue };
            // The labels of boxes that are in one place go beneath one another.
            let below = |at: Pos2, label: &Rect| {
                if label.expand(2.0).contains(at) { pos2(at.x, label.bottom() + 2.0) } else { at }
            };
            let at = taken.iter().fold(at + vec2(0.0, 10.0), below);
            let target = Target::Node(prop.node.clone());
            let name = target.label();
            let text = prop
                .frame
                .as_ref()
                .map_or(name.to_owned(), |frame| format!("{name} · frame {frame}"));
            let is_picked = session.target.as_ref() == Some(&target);
            let colour = if is_picked { theme::ACCENT } else { theme::TEXT };
            taken.push(widgets::tag(&self.painter, at, Align2::CENTER_TOP, &text, colour));
        }
        let Some(stage) = session.stage.as_ref().filter(|_| tab != Tab::Clips) else { return };
        if stage.shown().options.count > 1 {
            let (centre, size) = (Vec3::from(self.scene.placement.translation), self.figure.size);
            self.ring(centre, 0.36, theme::LIVE);
            if let Some(above) =
                self.lens.project(centre + Vec3::Y * (self.figure.centre.y + 0.55 * size))
            {
                widgets::tag(
                    &self.painter,
                    above,
                    Align2::CENTER_BOTTOM,
                    &format!("#{}", stage.watched().slot()),
                    theme::LIVE,
                );
            }
        }
        if stage.is_rewound() {
            let at = self.lens.rect.left_bottom() + vec2(12.0, -10.0);
            widgets::tag(
                &self.painter,
                at,
                Align2::LEFT_BOTTOM,
                "Rewound: a control or an edit goes on from here",
                theme::ACCENT,
            );
        }
    }

    pub fn bones(&self, target: Option<&Target>, hovered: Option<usize>) {
        let places = Vec::from_iter(self.scene.joints.iter().map(|&joint| self.place(joint)));
        let joints = || {
            self.figure
                .joints()
                .iter()
                .zip(&places)
                .enumerate()
                .filter_map(|(index, (joint, at))| Some((index, joint, (*at)?)))
        };
        for (_, joint, at) in joints() {
            if let Some(parent) = joint.parent.and_then(|parent| places[parent]) {
                self.painter
                    .line_segment([parent, at], Stroke::new(3.5, Color32::from_black_alpha(110)));
                self.painter
                    .line_segment([parent, at], Stroke::new(1.5, theme::TEXT.gamma_multiply(0.85)));
            }
        }
        for (index, joint, at) in joints() {
            let is_picked = matches!(target, Some(Target::Joint(name)) if *name == joint.name);
            let (radius, colour) = if is_picked || hovered == Some(index) {
                (5.0, theme::ACCENT)
            } else {
                (3.0, theme::TEXT)
            };
            self.painter.circle(at, radius, colour, Stroke::new(1.0, theme::WELL));
            if is_picked || hovered == Some(index) {
                widgets::tag(
                    &self.painter,
                    at + vec2(-10.0, 8.0),
                    Align2::RIGHT_TOP,
                    &joint.name,
                    theme::TEXT,
                );
            }
        }
    }

    /// Where a joint or a prop of the watched character is in the window.
    fn place(&self, transform: Affine3A) -> Option<Pos2> {
        self.lens.project((self.scene.placement * transform).translation.into())
    }

    /// A circle on the ground beneath a point. Its radius is a share of the figure's size.
    fn ring(&self, centre: Vec3, radius: f32, colour: Color32) {
        let (centre, radius) = (centre.with_y(self.figure.ground), radius * self.figure.size);
        let ring = (0..=40).map(|step| (TAU * step as f32 / 40.0).sin_cos());
        self.line(
            ring.map(|(sin, cos)| centre + radius * Vec3::new(sin, 0.0, cos)),
            Stroke::new(2.0, colour),
        );
    }

    fn line(&self, points: impl Iterator<Item = Vec3>, stroke: Stroke) {
        let mut points = Vec::from_iter(points.filter_map(|point| self.lens.project(point)));
        points.dedup_by(|a, b| a.distance(*b) < 1.0);
        self.painter.line(points, stroke);
    }
}
