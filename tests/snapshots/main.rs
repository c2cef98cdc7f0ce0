//! Snapshots, saves, resimulation and live reload.

mod adjustments;
mod audience;
#[allow(dead_code, reason = "only its model is used")]
#[path = "../common/cast.rs"]
mod cast;
mod clocks;
mod crowds;
mod damage;
mod edits;
#[allow(dead_code, reason = "only its archive is used")]
#[path = "../common/everything.rs"]
mod everything;
#[path = "../graphs/generator/mod.rs"]
mod generator;
mod handles;
mod instances;
mod names;
mod reload;
#[allow(dead_code, reason = "only its model is used")]
#[path = "../graphs/repertoire.rs"]
mod repertoire;
mod replay;
mod replication;
mod saves;
mod script;
#[path = "../common/support.rs"]
mod support;
mod survivors;
mod thousands;
mod witness;
