//! An ordinary archive is safe from changes to its file. The keys of a mapped one stay on disk
//! until they are sampled.

#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use throng::{Archive, Crowd, Palette, Time};
use throng_bake::{Baker, Builder, GraphSource, RootAxes};
use throng_cli::{demo, library};
use throng_formats::Contents;
use throng_formats::container::{Container, SectionKind};

const SETS: usize = 3;
/// Linux maps a page's neighbours along with it, up to 2 MiB of them where pages are 4 KiB. This
/// leaves more than that between the contents, which are read, and the first keys.
const KEY_BYTES: usize = SETS * (8 << 20);

/// Clips with poses, root motion, values and events, and a graph.
fn baked() -> Vec<u8> {
    let mut builder = Builder::from(demo::model());
    builder.edit("Attack").track("Sword:glow", [(0.0, 0.0), (0.2, 1.0)]);
    let model = builder.build().unwrap();
    let baker = Baker::new(&model).graph(GraphSource::parse(demo::GRAPH).unwrap());
    baker.root_motion(demo::ROOT_JOINT, RootAxes::ALL).bake().unwrap().bytes
}

/// How many pages this process has touched, or been given, in a range of a file that it maps.
fn pages_present(file: &Path, bytes: Range<usize>) -> usize {
    let maps = fs::read_to_string("/proc/self/smaps").unwrap();
    let mut entry = maps.lines().skip_while(|line| !line.ends_with(file.to_str().unwrap()));
    let (start, _) = entry.next().expect("the file is not mapped").split_once('-').unwrap();
    let start = usize::from_str_radix(start, 16).unwrap();
    let page = entry.find_map(|line| line.strip_prefix("KernelPageSize:")).unwrap();
    let page = 1024 * page.trim_end_matches("kB").trim().parse::<usize>().unwrap();

    // A word for each page, whose top bit says that it is present.
    let pages = (start + bytes.start) / page..(start + bytes.end).div_ceil(page);
    let mut words = vec![[0; 8]; pages.len()];
    let pagemap = File::open("/proc/self/pagemap").unwrap();
    pagemap.read_exact_at(words.as_flattened_mut(), 8 * pages.start as u64).unwrap();
    words.into_iter().filter(|&word| u64::from_ne_bytes(word) >> 63 == 1).count()
}

#[test]
fn overwriting_an_open_archive_changes_no_pose() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let bytes = baked();
    fs::write(&file, &bytes).unwrap();
    let archive = Archive::open(&file).unwrap();
    let pose = |archive: &Archive| {
        let mut crowd = Crowd::new(&archive.graph("demo").unwrap());
        let palette = Palette::model_space(archive);
        let mut matrices = palette.buffer(1);
        crowd.spawn();
        crowd.advance(Time::TICK * 10).unwrap();
        crowd.pose(&palette, &mut matrices).unwrap();
        palette.matrices(&matrices, 0).unwrap().to_vec()
    };
    for replacement in [vec![0x55; bytes.len()], Vec::new()] {
        fs::write(&file, replacement).unwrap();
        assert_eq!(pose(&archive), pose(&Archive::from_bytes(&bytes).unwrap()));
    }
}

#[test]
fn only_an_archive_over_the_limit_is_mapped_unasked() {
    let baked = baked();
    let container = Container::read(&baked).unwrap();
    let contents = Contents::read(&container).unwrap();
    let mut keys = container.checked(SectionKind::KEYS).unwrap().to_vec();
    let others = contents.write(None, &[]).unwrap().len();
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().canonicalize().unwrap();
    let is_mapped = [0, 1].map(|excess| {
        keys.resize(Archive::LARGEST_COPY as usize - others + excess, 0);
        fs::write(&path, contents.write(None, &keys).unwrap()).unwrap();
        let _archive = Archive::open(&path).unwrap();
        fs::read_to_string("/proc/self/maps").unwrap().contains(path.to_str().unwrap())
    });
    assert_eq!(is_mapped, [false, true]);
}

#[test]
fn no_key_page_is_touched_before_the_first_frame() {
    let baked = baked();
    let clips = SETS * Archive::from_bytes(&baked).unwrap().clips().len();
    let bytes = library::repeated(&baked, clips, KEY_BYTES).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().canonicalize().unwrap();
    fs::write(&path, &bytes).unwrap();
    // The first set's keys end the first share of the section, which ends the file.
    let first_keys = bytes.len() - KEY_BYTES + KEY_BYTES / SETS - baked.len();
    let key_pages = || pages_present(&path, first_keys..bytes.len());

    let archive = Archive::map(&path).unwrap();
    assert_eq!(archive.clips().len(), clips);
    assert_eq!(key_pages(), 0, "opening");

    let mut crowd = Crowd::new(&archive.graph("demo").unwrap());
    let _others = [Crowd::with_layers(&archive, 2), Crowd::with_player(&archive)];
    assert_eq!(key_pages(), 0, "making crowds");

    let palette = Palette::model_space(&archive);
    let _skin = Palette::skin(&archive, 0).unwrap();
    assert_eq!(key_pages(), 0, "making palettes");

    crowd.spawn();
    crowd.advance(Time::TICK).unwrap();
    crowd.pose(&palette, &mut palette.buffer(1)).unwrap();
    assert_ne!(key_pages(), 0, "the probe is blind");
    let last_set = bytes.len() - baked.len()..bytes.len();
    assert_eq!(pages_present(&path, last_set), 0, "clips that nobody plays");
}

#[test]
fn bounds_touch_no_key_page() {
    const GAP: usize = KEY_BYTES / SETS;
    // The same archive, with its keys far from both its contents and its ranges.
    let baked = baked();
    let container = Container::read(&baked).unwrap();
    let mut contents = Contents::read(&container).unwrap();
    let first_range = contents.clips.iter().map(|clip| clip.ranges as usize).min().unwrap();
    let (keys, ranges) = container.checked(SectionKind::KEYS).unwrap().split_at(first_range);
    for clip in &mut contents.clips {
        clip.offset += GAP as u64;
        clip.values.iter_mut().for_each(|bundle| bundle.offset += GAP as u64);
        clip.ranges += 2 * GAP as u64;
    }
    let gap = vec![0; GAP];
    let bytes = contents.write(None, &[&gap, keys, &gap, ranges].concat()).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().canonicalize().unwrap();
    fs::write(&path, &bytes).unwrap();
    let key_pages = || pages_present(&path, bytes.len() - GAP - baked.len()..bytes.len() - GAP);

    let bounds_of = |archive: &Archive| {
        let (graph, clips) = (archive.graph("demo").unwrap(), archive.clips().map(|clip| clip.id));
        [graph.bounds(), Crowd::new(&graph).bounds(), archive.bounds(clips).unwrap()]
    };
    let archive = Archive::map(&path).unwrap();
    assert_eq!(bounds_of(&archive), bounds_of(&Archive::from_bytes(&baked).unwrap()));
    assert_eq!(key_pages(), 0);

    let (mut crowd, palette) =
        (Crowd::new(&archive.graph("demo").unwrap()), Palette::model_space(&archive));
    crowd.spawn();
    crowd.pose(&palette, &mut palette.buffer(1)).unwrap();
    assert_ne!(key_pages(), 0, "the probe is blind");
}
