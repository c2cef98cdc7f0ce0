//! Handles that move, turn and scale the picked joint or node of a timeline.

use std::f32::consts::{PI, TAU};

use egui::{Color32, PointerButton, Pos2, Rect, Response, Sense, Stroke, Ui, Vec2, vec2};
use throng::glam::{Affine3A, DVec3, Vec3};

use super::overlay::Overlay;
use crate::clips::{Nudge, Target};
use crate::session::Session;
use crate::ui::graphs::distance_to_line;
use crate::ui::{clips, theme, widgets};

/// The length of an axis on the screen, and how near to it a press must be, in points.
const SIZE: f32 = 74.0;
const REACH: f32 = 9.0;
const AXES: [(&str, Color32); 3] = [("X", theme::ERROR), ("Y", theme::GOOD), ("Z", theme::ACCENT)];

/// What the gizmo does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Move,
    Rotate,
    Scale,
}

#[derive(Default)]
pub struct Gizmo {
    /// The axis that is being dragged.
    held: Option<usize>,
}

impl Gizmo {
    /// Draws the handles and follows a drag on them. Returns whether they have the pointer.
    pub fn show(
        &mut self,
        ui: &Ui,
        response: &Response,
        tool: Tool,
        overlay: &Overlay<'_>,
        session: &mut Session,
    ) -> bool {
        let Some((own, parent)) =
            session.target.as_ref().and_then(|target| frames_of(target, overlay))
        else {
            return false;
        };
        let (lens, origin) = (overlay.lens, Vec3::from(own.translation));
        let Some(centre) = lens.project(origin) else { return false };
        // Moves are along the world's axes, and the rest about the target's own.
        let axes = [0, 1, 2].map(|axis| match tool {
            Tool::Move => Vec3::AXES[axis],
            _ => own.transform_vector3(Vec3::AXES[axis]).normalize_or(Vec3::AXES[axis]),
        });
        let length = SIZE * lens.length_per_point(origin);
        let handles = [0, 1, 2].map(|axis| {
            let (u, v) = axes[axis].any_orthonormal_pair();
            let ring = (0..=48)
                .map(|step| (TAU * step as f32 / 48.0).sin_cos())
                .map(|(sin, cos)| u * cos + v * sin);
            let offsets: Vec<Vec3> = if tool == Tool::Rotate {
                ring.collect()
            } else {
                vec![0.15 * axes[axis], axes[axis]]
            };
            Vec::from_iter(
                offsets.into_iter().filter_map(|offset| lens.project(origin + offset * length)),
            )
        });
        let under = |pointer: Pos2| {
            let distances = handles.iter().map(|line| distance_to_line(line, pointer)).enumerate();
            distances.filter(|it| it.1 < REACH).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
        };

        let mut drag = response.drag_delta();
        if response.drag_started_by(PointerButton::Primary) {
            self.held = ui.input(|input| input.pointer.press_origin()).and_then(under);
            drag = response.total_drag_delta().unwrap_or(drag);
        }
        self.held = self.held.filter(|_| response.dragged());
        let lit = self.held.or_else(|| response.hover_pos().and_then(under));
        for (axis, line) in handles.iter().enumerate() {
            draw_handle(ui, overlay, tool, axis, line, lit == Some(axis));
        }

        let (Some(axis), Some(pointer)) = (self.held, response.interact_pointer_pos()) else {
            return false;
        };
        let arm = handles[axis].last().map_or(Vec2::X, |tip| *tip - centre);
        let share = drag.dot(arm) / arm.length_sq().max(REACH * REACH);
        let nudge = match tool {
            Tool::Move => Nudge::Move(
                parent.inverse().transform_vector3(axes[axis] * length * share).as_dvec3(),
            ),
            Tool::Scale => {
                let is_even = ui.input(|input| input.modifiers.shift);
                Nudge::Grow(
                    DVec3::ONE
                        + if is_even { DVec3::ONE } else { DVec3::AXES[axis] }
                            * f64::from(share.exp_m1()),
                )
            }
            Tool::Rotate => {
                // The window's y runs down, so its angles are clockwise.
                let clockwise = ((pointer - centre).angle() - (pointer - drag - centre).angle()
                    + PI)
                    .rem_euclid(TAU)
                    - PI;
                let facing =
                    axes[axis].dot(lens.eye - origin).signum() * own.matrix3.determinant().signum();
                Nudge::Turn(axis, f64::from(-clockwise * facing))
            }
        };
        if drag != Vec2::ZERO {
            clips::pose(session, |target, editor| target.nudge(editor, nudge));
        }
        true
    }
}

/// The target's transform in the world, and that of the space that it moves in.
fn frames_of(
    target: &Target,
    Overlay { scene, figure, .. }: &Overlay<'_>,
) -> Option<(Affine3A, Affine3A)> {
    let (own, parent) = match target {
        Target::Joint(name) => {
            let index = figure.joints().iter().position(|joint| joint.name == *name)?;
            let joint = &figure.joints()[index];
            let above = joint
                .parent
                .and_then(|parent| scene.joints.get(parent))
                .unwrap_or(&Affine3A::IDENTITY);
            (*scene.joints.get(index)?, *above * joint.offset.as_affine3a())
        }
        Target::Node(name) => scene
            .props
            .iter()
            .find(|prop| prop.node == *name)
            .map(|it| (it.transform, it.parent))?,
    };
    Some((scene.placement * own, scene.placement * parent))
        .filter(|(own, parent)| own.is_finite() && parent.inverse().is_finite())
}

fn draw_handle(
    ui: &Ui,
    overlay: &Overlay<'_>,
    tool: Tool,
    axis: usize,
    line: &[Pos2],
    is_lit: bool,
) {
    let ((name, colour), painter) = (AXES[axis], &overlay.painter);
    let colour = if is_lit { Color32::WHITE } else { colour };
    painter.line(line.to_vec(), Stroke::new(2.5, colour));
    let (Some(&start), Some(&tip)) = (line.first(), line.last()) else { return };
    let along = (tip - start).normalized();
    match tool {
        Tool::Move => {
            let head =
                vec![tip + 11.0 * along, tip + 5.0 * along.rot90(), tip - 5.0 * along.rot90()];
            painter.add(egui::Shape::convex_polygon(head, colour, Stroke::NONE));
        }
        Tool::Scale => {
            _ = painter.rect_filled(Rect::from_center_size(tip, vec2(10.0, 10.0)), 2, colour)
        }
        Tool::Rotate => {}
    }
    let grip = Rect::from_center_size(
        if tool == Tool::Rotate { line[line.len() / 8] } else { tip },
        vec2(2.0, 2.0),
    );
    widgets::hotspot(ui, grip, ui.scope_id().with(("gizmo", axis)), Sense::hover(), || {
        format!("Gizmo {name}")
    });
}
