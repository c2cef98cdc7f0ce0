use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use throng::Archive;
use throng_bake::graph::{GraphStore, StoredGraph};
use throng_bake::model::Model;
use throng_formats::container::MAGIC;

use super::terminal::one_line;
use super::{files, in_file, warn};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the graphs, their files and their users
    List {
        #[command(flatten)]
        store: Store,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a graph's JSON
    Get(Choice),
    /// Print a drawing of a graph, for Graphviz
    Dot(Choice),
    /// List the clips that a graph could play, and their lengths
    Clips {
        /// An archive, or the files that one is baked from
        #[arg(required = true, value_name = "INPUT")]
        inputs: Vec<PathBuf>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Add a graph, or merge changes into one. Nothing changes unless the result is sound
    Upsert {
        #[command(flatten)]
        store: Store,
        /// A JSON file with the graph's id and the fields to change, or - for standard input
        patch: PathBuf,
        /// Check clips, joints and tracks too, against this input of the bake; may be repeated
        #[arg(long = "source", value_name = "FILE")]
        sources: Vec<PathBuf>,
    },
    /// Delete a graph's file, unless another file in the folder uses the graph
    Remove {
        #[command(flatten)]
        store: Store,
        /// The graph's id
        id: String,
    },
}

#[derive(clap::Args)]
pub struct Store {
    /// A folder of graph files, or one file
    #[arg(value_name = "STORE")]
    path: PathBuf,
}

impl Store {
    /// Opens a store that must exist. Only an upsert has a use for a file that is not there.
    fn open_existing(&self) -> Result<GraphStore> {
        self.path.metadata().with_context(|| format!("{}: cannot be read", self.path.display()))?;
        Ok(GraphStore::open(&self.path)?)
    }
}

#[derive(clap::Args)]
pub struct Choice {
    #[command(flatten)]
    store: Store,
    /// The graph's id [default: the only one]
    id: Option<String>,
}

impl Choice {
    fn graph(&self) -> Result<StoredGraph> {
        let store = self.store.open_existing()?;
        match (&self.id, store.graphs()) {
            (Some(id), _) => Ok(store.get(id)?.clone()),
            (None, [only]) => Ok(only.clone()),
            (None, []) => bail!("{}: it has no graphs", self.store.path.display()),
            (None, all) => {
                let ids = Vec::from_iter(all.iter().map(|graph| graph.id.as_str())).join(", ");
                bail!("{}: name one of its graphs: {ids}", self.store.path.display())
            }
        }
    }
}

pub fn execute(command: Command, out: &mut impl Write) -> Result<()> {
    match command {
        Command::List { store, json } => list(&store.open_existing()?, json, out),
        Command::Get(choice) => Ok(writeln!(out, "{}", choice.graph()?.text.trim_end())?),
        Command::Dot(choice) => Ok(write!(out, "{}", choice.graph()?.source()?.to_dot())?),
        Command::Clips { inputs, json } => clips(&inputs, json, out),
        Command::Upsert { store, patch, sources } => upsert(&store.path, &patch, &sources, out),
        Command::Remove { store, id } => {
            store.open_existing()?.remove(&id)?;
            Ok(writeln!(out, "removed {id}")?)
        }
    }
}

fn shown(files: &[PathBuf]) -> Vec<String> {
    files.iter().map(|file| file.display().to_string()).collect()
}

fn list(store: &GraphStore, json: bool, out: &mut impl Write) -> Result<()> {
    if json {
        let graphs = store.graphs().iter().map(|StoredGraph { id, name, file, users, .. }| {
            json!({ "id": id, "name": name, "file": file.to_string_lossy(), "users": shown(users) })
        });
        return Ok(writeln!(out, "{}", json!({ "graphs": Value::from_iter(graphs) }))?);
    }
    let width = store.graphs().iter().map(|graph| graph.id.chars().count()).max().unwrap_or(0);
    for StoredGraph { id, file, users, .. } in store.graphs() {
        let used_by = if users.is_empty() { "" } else { ", used by " };
        let line = format!("{id:<width$}  {}{used_by}{}", file.display(), shown(users).join(", "));
        writeln!(out, "{}", one_line(&line))?;
    }
    Ok(())
}

fn clips(inputs: &[PathBuf], json: bool, out: &mut impl Write) -> Result<()> {
    let mut clips: Vec<(String, f64)> = match inputs {
        [only] if is_archive(only) => Archive::open(only)?
            .clips()
            .map(|it| (it.name.into(), it.length.as_secs_f64()))
            .collect(),
        _ => {
            import(inputs)?.clips.into_iter().map(|it| (it.name, it.length.as_secs_f64())).collect()
        }
    };
    clips.sort_by(|a, b| a.0.cmp(&b.0));
    if json {
        let clips = clips.iter().map(|(name, length)| json!({ "name": name, "length": length }));
        return Ok(writeln!(out, "{}", json!({ "clips": Value::from_iter(clips) }))?);
    }
    Ok(clips
        .iter()
        .try_for_each(|(name, length)| writeln!(out, "{length:>8.3} s  {}", one_line(name)))?)
}

fn is_archive(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == MAGIC
}

fn import(inputs: &[PathBuf]) -> Result<Model> {
    let imported = throng_bake::import(inputs)?;
    warn(&imported.warnings);
    Ok(imported.model)
}

fn upsert(store: &Path, patch: &Path, sources: &[PathBuf], out: &mut impl Write) -> Result<()> {
    let mut bytes = Vec::new();
    let (name, read) = match patch.to_str() {
        Some("-") => (Path::new("standard input"), io::stdin().read_to_end(&mut bytes)),
        _ => (patch, std::fs::File::open(patch).and_then(|mut file| file.read_to_end(&mut bytes))),
    };
    read.with_context(|| format!("{}: cannot be read", name.display()))?;
    let model = (!sources.is_empty()).then(|| import(sources)).transpose()?;

    let text = in_file(name, files::decode(&bytes))?;
    let done =
        GraphStore::open(store)?.upsert(&text, model.as_ref()).map_err(|it| it.in_file(name))?;
    warn(&done.warnings);
    let verb = if done.created { "added" } else { "changed" };
    Ok(writeln!(out, "{verb} {} in {}", done.id, shown(&done.files).join(", "))?)
}
