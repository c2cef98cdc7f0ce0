mod ktx;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;
use serde_json::{Value, json};
use throng::{Archive, BoneTexture, MatrixFormat, Palette, TextureSettings};

use super::{files, in_file, positive, shortest};

#[derive(clap::Args)]
pub struct Args {
    /// The archive
    archive: PathBuf,
    /// The KTX2 file. An existing one is replaced only on success, and no other kind of file
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The index of the skin [default: 0, or with no skins every joint in model space]
    #[arg(long, value_name = "N")]
    skin: Option<usize>,
    /// Only the joints of this subset
    #[arg(long, value_name = "NAME")]
    subset: Option<String>,
    /// A clip to include; may be repeated. The others show the rest pose [default: all]
    #[arg(long = "clip", value_name = "NAME")]
    clips: Vec<String>,
    /// The least frames a second
    #[arg(long, value_name = "HZ", default_value_t = TextureSettings::default().rate.into())]
    #[arg(value_parser = positive)]
    rate: f64,
    /// Write half floats
    #[arg(long)]
    half: bool,
    /// The most texels along either side
    #[arg(long, value_name = "N", default_value_t = TextureSettings::default().max_size)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    max_size: u32,
    /// Print JSON, which the file holds too
    #[arg(long)]
    json: bool,
}

pub fn execute(args: Args, out: &mut impl Write) -> Result<()> {
    files::check_output([&args.archive], ktx::KIND, &args.output)?;
    let archive = Archive::open(&args.archive)?;
    let palette = in_file(&args.archive, palette(&archive, &args))?;
    let texture = in_file(&args.archive, texture(&archive, &palette, &args))?;

    let table = table(&archive, &palette, &texture).to_string();
    files::write(ktx::KIND, &args.output, &ktx::encode(&texture, &table)?)?;

    let ([width, height], bytes) = (texture.size(), texture.texels().len());
    let summary = format!("{}: {width} × {height} texels; {bytes} bytes", args.output.display());
    Ok(writeln!(out, "{}", if args.json { table } else { summary })?)
}

fn palette(archive: &Archive, args: &Args) -> throng::Result<Palette> {
    let palette = match args.skin {
        None if archive.skins().len() == 0 => Palette::model_space(archive),
        skin => Palette::skin(archive, skin.unwrap_or(0))?,
    };
    let palette = args.subset.iter().try_fold(palette, |all, name| all.with_subset(name))?;
    Ok(if args.half { palette.with_format(MatrixFormat::HalfRows3x4) } else { palette })
}

fn texture(archive: &Archive, palette: &Palette, args: &Args) -> throng::Result<BoneTexture> {
    let clips: Vec<_> =
        args.clips.iter().map(|name| archive.clip(name)).collect::<Result<_, _>>()?;
    let clips = (!clips.is_empty()).then_some(&clips[..]);
    let mut settings =
        TextureSettings::default().with_rate(args.rate as f32).with_max_size(args.max_size);
    settings.clips = clips;
    BoneTexture::new(archive, palette, settings)
}

fn table(archive: &Archive, palette: &Palette, texture: &BoneTexture) -> Value {
    let clips = archive.clips().zip(texture.clips()).map(|(clip, frames)| {
        json!({
            "name": clip.name,
            "first_frame": frames.first_frame,
            "last_frame": frames.last_frame,
            "rate": shortest(frames.rate),
        })
    });
    let [width, height] = texture.size();
    json!({
        "width": width,
        "height": height,
        "matrices": palette.len(),
        "stand_ins": palette.stand_ins(),
        "clips": Value::from_iter(clips),
    })
}
