//! The lists at the side: clips to open or drag in, and joints and nodes to pose.

use std::collections::{BTreeSet, HashMap};

use egui::{Panel, ScrollArea, Sense, Ui};
use throng_bake::LoopMode;
use throng_formats::path::{self, PropertyPath};

use super::palette::Dragged;
use super::{ClipPanel, editor};
use crate::clips::{Target, timelines};
use crate::json::Pointer;
use crate::project::Origin;
use crate::session::Session;
use crate::ui::picker;
use crate::ui::theme::{self, ROW};
use crate::ui::widgets::{self, Icon, ListRow};

/// A row of the list of clips.
struct Listed {
    name: String,
    is_timeline: bool,
    /// The length, and a mark if it loops.
    note: String,
}

impl ClipPanel {
    pub fn lists(&mut self, ui: &mut Ui, session: &mut Session) {
        let height = ui.available_height();
        let lower =
            Panel::bottom("rig").frame(egui::Frame::new().inner_margin([0, 4])).resizable(true);
        lower
            .default_size(0.42 * height)
            .size_range(90.0..=(0.8 * height).max(90.0))
            .show(ui, |ui| self.rig(ui, session));

        widgets::heading(ui, "Clips and timelines", |ui| {
            if widgets::tool(ui, Icon::Plus, "New timeline", false).clicked() {
                self.add_timeline(session, None);
            }
        });
        widgets::search_box(ui, &mut self.clip_search, "Search clips");
        let listed = listed_clips(session, &self.clip_search);
        if listed.is_empty() {
            widgets::note(
                ui,
                if self.clip_search.is_empty() {
                    "There are none yet."
                } else {
                    "No clip has that in its name."
                },
            );
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().id_salt("clips").auto_shrink(false).show_rows(
            ui,
            ROW,
            listed.len(),
            |ui, rows| {
                listed[rows].iter().for_each(|clip| self.clip_row(ui, session, clip));
            },
        );
    }

    fn clip_row(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        Listed { name, is_timeline, note }: &Listed,
    ) {
        let is_open = session.clip.as_ref().is_some_and(|clip| clip.name(&session.project) == name);
        let icon = if *is_timeline {
            (Icon::ChartGantt, theme::VIOLET)
        } else {
            (Icon::Film, theme::BLUE)
        };
        let row = ListRow { note: (note, theme::FAINT), ..ListRow::new(icon, name, is_open) };
        let response = row.show(ui, &format!("Clip {name}"), Sense::click_and_drag());
        response.dnd_set_drag_payload(Dragged::Clip(name.clone()));
        if response.clicked() && !is_open {
            self.open(session, name);
        }
        response.context_menu(|ui| {
            if widgets::button(ui, Icon::ChartGantt, "New timeline over this")
                .on_hover_text("For posing joints on top of it")
                .clicked()
            {
                self.add_timeline(session, Some(name));
            }
            if *is_timeline && widgets::button(ui, Icon::Trash2, "Delete timeline").clicked() {
                delete_timeline(session, name);
            }
        });
    }

    /// The nodes that properties drive, the joints, and the meshes that could become joints.
    fn rig(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.take_available_space();
        widgets::heading(ui, "Joints and nodes", |ui| {
            let button = widgets::tool(ui, Icon::Plus, "Add a node of the game's", false);
            if let Some(name) = picker::from_button(&button, "", || vec![path::ROOT.into()]) {
                session.target = Some(Target::Node(path::node(&name)));
            }
        });
        widgets::search_box(ui, &mut self.joint_search, "Search joints");
        let mut rows =
            Vec::from_iter(nodes_of(session).into_iter().map(|node| (Target::Node(node), 0)));
        let figure = session.figure.clone();
        let mut depths = Vec::new();
        for joint in figure.iter().flat_map(|figure| figure.joints()) {
            depths.push(joint.parent.map_or(0, |parent| depths[parent] + 1));
            rows.push((
                Target::Joint(joint.name.clone()),
                if self.joint_search.is_empty() { depths[depths.len() - 1] } else { 0 },
            ));
        }
        rows.retain(|(target, _)| widgets::matches(target.name(), &self.joint_search));
        let scenery = figure
            .iter()
            .flat_map(|figure| &figure.parts)
            .filter(|part| part.is_scenery)
            .map(|part| &part.name);
        let scenery = Vec::from_iter(BTreeSet::from_iter(
            scenery.filter(|it| widgets::matches(it, &self.joint_search)),
        ));
        if rows.is_empty() && scenery.is_empty() && self.joint_search.is_empty() {
            widgets::note(ui, "Add a node, such as Door, to key its position, rotation and scale.");
        }

        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().id_salt("rig").auto_shrink(false).show_rows(
            ui,
            ROW,
            rows.len() + scenery.len(),
            |ui, shown| {
                for index in shown {
                    let Some((target, depth)) = rows.get(index) else {
                        scenery_row(ui, session, scenery[index - rows.len()]);
                        continue;
                    };
                    let (icon, noun) = if let Target::Joint(_) = target {
                        ((Icon::Bone, theme::MUTED), "Joint")
                    } else {
                        ((Icon::Box, theme::ORANGE), "Node")
                    };
                    let is_picked = session.target.as_ref() == Some(target);
                    let row = ListRow {
                        indent: 8.0 * (*depth).min(12) as f32,
                        ..ListRow::new(icon, target.label(), is_picked)
                    };
                    if row.show(ui, &format!("{noun} {}", target.name()), Sense::click()).clicked()
                    {
                        session.target = Some(target.clone()).filter(|_| !is_picked);
                    }
                }
            },
        );
    }
}

/// The timelines and then the clips, that fit a search.
fn listed_clips(session: &Session, search: &str) -> Vec<Listed> {
    let own = Vec::from_iter(timelines(&session.project).into_iter().map(|(_, name)| name));
    let archive = session.baked.archive.as_ref();
    let infos = HashMap::<_, _>::from_iter(
        archive.iter().flat_map(|it| it.clips()).map(|it| (it.name, it)),
    );
    let baked = archive
        .iter()
        .flat_map(|it| it.clips())
        .map(|clip| clip.name)
        .filter(|name| own.iter().all(|it| it != name));
    let names = own.iter().map(|name| (name.as_str(), true)).chain(baked.map(|name| (name, false)));
    let listed =
        names.filter(|(name, _)| widgets::matches(name, search)).map(|(name, is_timeline)| {
            let info = infos.get(name);
            let note = info.map_or(String::new(), |it| {
                format!(
                    "{}  {:.2} s",
                    if it.loop_mode == LoopMode::None { ' ' } else { Icon::Repeat.unicode() },
                    it.length.as_secs_f64()
                )
            });
            Listed { name: name.into(), is_timeline, note }
        });
    listed.collect()
}

/// The nodes that the open timeline's clips drive, and the picked one.
fn nodes_of(session: &Session) -> BTreeSet<String> {
    let clips = editor(session).into_iter().flat_map(|editor| &editor.model().clips);
    let driven = clips
        .flat_map(|clip| &clip.values)
        .filter_map(|track| Some(PropertyPath::parse(&track.path)?.node.to_string()));
    let picked = session
        .target
        .iter()
        .filter(|it| matches!(it, Target::Node(_)))
        .map(|it| it.name().to_owned());
    driven.chain(picked).collect()
}

/// A mesh that nothing moves. Listing it in the manifest's `joints.keep` makes it a joint.
fn scenery_row(ui: &mut Ui, session: &mut Session, name: &str) {
    let row = ListRow {
        note: ("make a joint", theme::ACCENT),
        ..ListRow::new((Icon::Box, theme::FAINT), name, false)
    };
    let response = row.show(ui, &format!("Make {name} a joint"), Sense::click());
    if response
        .on_hover_text("Nothing moves this mesh. As a joint, it can be posed and keyed.")
        .clicked()
        && session.project.origin() == Origin::Manifest
    {
        let (manifest, kept) = (
            session.project.manifest_path().to_owned(),
            Pointer::default().to("joints").to("keep"),
        );
        let outcome = session
            .project
            .edit_file(&manifest, "Make a joint", |document| Ok(kept.push(document, name.into())));
        session.report(outcome);
        session.target = Some(Target::Joint(name.into()));
    }
}

fn delete_timeline(session: &mut Session, name: &str) {
    let Some((home, _)) = timelines(&session.project).into_iter().find(|(_, it)| it == name) else {
        return;
    };
    // The open timeline goes by its index, which may change.
    session.clip = None;
    let outcome = session
        .project
        .edit_file(&home.file, "Delete timeline", |document| Ok(home.pointer().remove(document)));
    session.report(outcome);
}
