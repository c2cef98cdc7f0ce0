//! Drawing the window to a file, with no display.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use eframe::egui_wgpu::{WgpuSetup, wgpu};
use egui_kittest::Harness;
use egui_kittest::wgpu::default_wgpu_setup;
use throng_bake::{FileKind, write_files};

use crate::project::Project;
use crate::stage::TICK_RATE;
use crate::ui::{App, WINDOW_SIZE};

const PNG: FileKind<'_> = FileKind::Binary { name: "a PNG file", signature: b"\x89PNG" };
/// How long the graph plays before the picture is taken.
const TICKS: u32 = 3 * TICK_RATE;
/// Frames for the panels to find their sizes.
const FRAMES: usize = 3;

/// Draws the window as it is after a project has played for a while on `count` instances.
///
/// # Errors
/// If the project's sources cannot be read, there is no graphics adapter, or `out` cannot be written.
pub fn screenshot(project: Project, count: usize, out: &Path) -> Result<()> {
    PNG.check_replaceable(out).map_err(|problem| anyhow!("{problem}"))?;
    let setup = default_wgpu_setup();
    ensure!(
        has_adapter(&setup),
        "there is no graphics adapter: install a driver, such as Mesa's software Vulkan"
    );
    let mut harness = Harness::builder()
        .with_size(WINDOW_SIZE)
        .with_step_dt(0.0)
        .with_accessibility_check(false)
        .allow_missing_glyphs()
        .wgpu_setup(setup)
        .build_eframe(|context| App::new(context, project, None).with_crowd(count));

    let session = harness.state_mut().session_mut();
    session.wait_for_bake();
    if let (None, Some(problem)) = (&session.baked.sources, session.baked.problems.first()) {
        bail!("{problem}");
    }
    if let Some(stage) = &mut session.stage {
        (0..TICKS).try_for_each(|_| stage.step())?;
    }
    harness.run_steps(FRAMES);

    let mut png = Cursor::new(Vec::new());
    harness.render().map_err(anyhow::Error::msg)?.write_to(&mut png, image::ImageFormat::Png)?;
    write_files(PNG, &[(out, png.into_inner())]).map_err(|problem| anyhow!("{problem}"))
}

/// The harness panics without an adapter, so that is asked first.
fn has_adapter(setup: &WgpuSetup) -> bool {
    let adapters =
        async { setup.new_instance().await.enumerate_adapters(wgpu::Backends::all()).await };
    !pollster::block_on(adapters).is_empty()
}
