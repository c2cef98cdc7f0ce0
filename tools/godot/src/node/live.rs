//! Keeping a node's character and population as its properties say.
//!
//! Properties are plain fields. Whatever needs the crowd first brings it up to date with them, so they can
//! be set in any order, and in or out of the tree.

use anyhow::{Context, Result, anyhow};
use godot::classes::resource_loader::CacheMode;
use godot::classes::{Engine, PackedScene, ResourceLoader};
use godot::prelude::*;

use super::ThrongCrowd;
use crate::character::{Character, Watch};
use crate::draw::Drawing;
use crate::population::{Population, Recipe};

/// A crowd that runs.
pub(super) struct Live {
    pub population: Population,
    pub drawing: Drawing,
}

/// What has come of a node's properties.
pub(super) struct Attempt {
    scene: Gd<PackedScene>,
    character: Result<Character, String>,
    /// The recipe and the count that were last tried, and the crowd that they gave.
    live: Option<(Recipe, i64, Result<Live, String>)>,
    warnings: Vec<String>,
    /// Only in the editor.
    watch: Option<Watch>,
}

impl Attempt {
    /// Its fault if it has one, and its warnings.
    pub fn messages(&self) -> impl Iterator<Item = &String> {
        let of_live = self.live.as_ref().and_then(|(.., live)| live.as_ref().err());
        self.character.as_ref().err().into_iter().chain(of_live).chain(&self.warnings)
    }

    pub fn tier_counts(&self) -> Option<[usize; 3]> {
        Some(self.live.as_ref()?.2.as_ref().ok()?.drawing.tier_counts())
    }
}

impl ThrongCrowd {
    pub(super) fn live(&mut self) -> Result<&mut Live> {
        if self.attempt.as_ref().map(|attempt| &attempt.scene) != self.character.as_ref() {
            self.forget();
            if let Some(scene) = self.character.clone() {
                self.bake(scene.clone(), &scene);
            }
        }
        self.populate();
        let attempt = self.attempt.as_mut().context("it has no character")?;
        attempt.character.as_ref().map_err(|fault| anyhow!("{fault}"))?;
        let (.., live) = attempt.live.as_mut().context("it has no crowd")?;
        live.as_mut().map_err(|fault| anyhow!("{fault}"))
    }

    pub(super) fn forget(&mut self) {
        self.end_crowd();
        self.attempt = None;
        self.show_messages(&[], None);
    }

    /// Drops the crowd and its waiting signals, but tells the game to stop its sounds.
    fn end_crowd(&mut self) {
        if let Some((.., Ok(live))) = self.attempt.as_mut().and_then(|it| it.live.take()) {
            self.announcements.retain(|it| it.index.is_none());
            self.announcements.extend(live.population.announcer.stops());
            self.base_mut().call_deferred("flush_events", &[]);
        }
    }

    /// In the editor, bakes again once the character's files have changed.
    pub(super) fn reload_if_changed(&mut self, seconds: f64) {
        let Some(Attempt { scene, watch: Some(watch), .. }) = &mut self.attempt else { return };
        if watch.has_changed(seconds) {
            // The editor may not have reloaded every resource in it.
            let (scene, mut loader) = (scene.clone(), ResourceLoader::singleton());
            let saved = loader.load_ex(&scene.get_path()).cache_mode(CacheMode::IGNORE_DEEP).done();
            let saved = saved.and_then(|saved| saved.try_cast().ok()).unwrap_or(scene.clone());
            self.bake(scene, &saved);
        }
    }

    /// Bakes the `content` of the node's `scene`.
    fn bake(&mut self, scene: Gd<PackedScene>, content: &Gd<PackedScene>) {
        let watch = Engine::singleton().is_editor_hint().then(|| Watch::new(scene.get_path()));
        let character = Character::of(content).map_err(|error| format!("{error:#}"));
        let warnings = character.as_ref().map_or(Vec::new(), |it| it.warnings.clone());
        self.show_messages(&warnings, character.as_ref().err());
        self.attempt = Some(Attempt { scene, character, live: None, warnings, watch });
    }

    /// Starts a crowd if the recipe has changed, and fits it to the count.
    fn populate(&mut self) {
        let recipe = Recipe {
            animation: self.animation.clone(),
            spacing: self.spacing,
            desync: self.desync,
        };
        let tried = self.attempt.as_ref().and_then(|attempt| attempt.live.as_ref());
        if tried.is_some_and(|(was, ..)| *was != recipe) {
            self.end_crowd();
        }
        let (count, node) = (self.count, self.to_gd().upcast::<Node3D>());
        let Some(Attempt { character: Ok(character), live, warnings: all, .. }) = &mut self.attempt
        else {
            return;
        };
        if live.as_ref().is_some_and(|(was, counted, _)| *was == recipe && *counted == count) {
            return;
        }
        let mut warnings = Vec::new();
        let mut result = match live.take() {
            Some((.., Ok(live))) => Ok(live),
            _ => Population::new(character, recipe.clone()).and_then(|population| {
                Ok(Live { population, drawing: Drawing::new(character, &node, &mut warnings)? })
            }),
        };
        // A bad count leaves the crowd at the size that it has.
        let miscount = result.as_mut().ok().and_then(|live| live.population.resize(count).err());
        warnings.retain(|warning| !all.contains(warning));
        all.extend(warnings.iter().cloned());
        let (.., result) =
            live.insert((recipe, count, result.map_err(|error| format!("{error:#}"))));
        let fault = result.as_ref().err().cloned().or(miscount.map(|error| format!("{error:#}")));
        self.show_messages(&warnings, fault.as_ref());
    }

    fn show_messages(&mut self, warnings: &[String], fault: Option<&String>) {
        let name = self.base().get_name();
        warnings.iter().for_each(|warning| godot_warn!("{name}: {warning}"));
        fault.iter().for_each(|fault| godot_error!("{name}: {fault}"));
        if Engine::singleton().is_editor_hint() {
            self.base_mut().call_deferred("update_configuration_warnings", &[]);
        }
    }
}
