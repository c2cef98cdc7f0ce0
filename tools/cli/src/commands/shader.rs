use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use naga::back::{glsl, hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ResourceBinding, ShaderStage};
use throng::POSING_WGSL;
use throng_bake::FileKind;

use super::files;

/// How the shader starts in every language.
const TITLE: &str = "// Throng's posing shader";
const ENTRY_POINT: &str = "pose";

#[derive(clap::Args)]
pub struct Args {
    /// The language
    #[arg(long, value_name = "LANGUAGE", default_value = "wgsl")]
    to: Language,
    /// The file. An existing one is replaced only if this command wrote it [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    Wgsl,
    Hlsl,
    Glsl,
    Msl,
}

pub fn execute(args: Args, out: &mut impl Write) -> Result<()> {
    let source = source(args.to)?;
    let Some(path) = &args.output else { return Ok(out.write_all(source.as_bytes())?) };
    let kind = FileKind::Text { name: "Throng's shader", is_one: &|text| text.starts_with(TITLE) };
    files::write(kind, path, source.as_bytes())?;
    Ok(writeln!(out, "{}: {} bytes", path.display(), source.len())?)
}

fn source(language: Language) -> Result<String> {
    let translate = match language {
        Language::Wgsl => return Ok(POSING_WGSL.into()),
        Language::Hlsl => to_hlsl,
        Language::Glsl => to_glsl,
        Language::Msl => to_msl,
    };
    let module = naga::front::wgsl::parse_str(POSING_WGSL)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module)?;
    let source = translate(&module, &info)?;
    Ok(format!("{TITLE}, from `throng shader`. Its bindings keep their numbers.\n{source}"))
}

/// Each binding, with its number.
fn bindings(module: &Module) -> impl Iterator<Item = (ResourceBinding, u8)> {
    module.global_variables.iter().filter_map(|(_, it)| it.binding).map(|it| (it, it.binding as u8))
}

// The shader writes its shared memory before it reads it, and its loops all end.

fn to_hlsl(module: &Module, info: &ModuleInfo) -> Result<String> {
    let options = hlsl::Options {
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let mut source = String::new();
    hlsl::Writer::new(&mut source, &options, &Default::default()).write(module, info, None)?;
    Ok(source)
}

fn to_glsl(module: &Module, info: &ModuleInfo) -> Result<String> {
    let options = glsl::Options {
        version: glsl::Version::Desktop(450),
        binding_map: bindings(module).collect(),
        zero_initialize_workgroup_memory: false,
        ..Default::default()
    };
    let stage = glsl::PipelineOptions {
        shader_stage: ShaderStage::Compute,
        entry_point: ENTRY_POINT.into(),
        multiview: None,
    };
    let mut source = String::new();
    glsl::Writer::new(&mut source, module, info, &options, &stage, Default::default())?.write()?;
    Ok(source)
}

fn to_msl(module: &Module, info: &ModuleInfo) -> Result<String> {
    let target = |(binding, slot)| {
        (binding, msl::BindTarget { buffer: Some(slot), mutable: true, ..Default::default() })
    };
    let resources = msl::EntryPointResources {
        resources: bindings(module).map(target).collect(),
        sizes_buffer: Some(bindings(module).count() as u8),
        ..Default::default()
    };
    let options = msl::Options {
        lang_version: (2, 0),
        per_entry_point_map: [(ENTRY_POINT.into(), resources)].into(),
        fake_missing_bindings: false,
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    Ok(msl::write_string(module, info, &options, &Default::default())?.0)
}
