mod ktx;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;
use serde_json::{Value, json};
use throng::{Archive, BoneTexture, MatrixFormat, Palette, TextureSettings};

use super::{in_file, same_file, shortest};

#[derive(clap::Args)]
pub struct Args {
    /// The archive
    archive: PathBuf,
    /// The KTX2 file to write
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
    #[arg(long, value_name = "HZ", default_value_t = TextureSettings::default().rate)]
    rate: f32,
    /// Write half floats
    #[arg(long)]
    half: bool,
    /// The most texels along either side
    #[arg(long, value_name = "N", default_value_t = TextureSettings::default().max_size)]
    max_size: u32,
    /// Print the table of clips, which the file holds too
    #[arg(long)]
    json: bool,
}

pub fn execute(args: Args, out: &mut impl Write) -> Result<()> {
    let output = args.output.display();
    ensure!(!same_file(&args.archive, &args.output), "{output}: the output is also the archive");
    let archive = Archive::open(&args.archive)?;
    let palette = in_file(&args.archive, palette(&archive, &args))?;
    let texture = in_file(&args.archive, texture(&archive, &palette, &args))?;

    let table = table(&archive, &palette, &texture).to_string();
    let save = || {
        let mut file = AtomicWriteFile::open(&args.output)?;
        ktx::write(&texture, &table, &mut file)?;
        anyhow::Ok(file.commit()?)
    };
    save().with_context(|| format!("{output}: cannot be written"))?;

    let ([width, height], bytes) = (texture.size(), texture.texels().len());
    let summary = format!("{output}: {width} × {height} texels; {bytes} bytes");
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
    let mut settings = TextureSettings::default().with_rate(args.rate).with_max_size(args.max_size);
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
    json!({
        "size": texture.size(),
        "matrices": palette.len(),
        "stand_ins": palette.stand_ins(),
        "clips": Value::from_iter(clips),
    })
}
