//! What the FBX and BVH tests share: importing bytes, and looking at poses.

use fastrand::Rng;
use glam::{DAffine3, DVec3};
use throng_bake::model::Model;
use throng_bake::{Baker, Error, ImportOptions, Imported, Time, import_with};

pub const METRES: ImportOptions = ImportOptions::new();
pub const KEEP_SPACE: ImportOptions = ImportOptions::new().keep_space();

/// The file has no extension, so its content alone gives its format.
pub fn import(bytes: impl AsRef<[u8]>, options: ImportOptions) -> Result<Imported, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("étape 1");
    std::fs::write(&path, bytes).unwrap();
    let imported = import_with(&[&path], options).inspect_err(|error| {
        assert!(error.problems().iter().all(|problem| problem.file.as_ref() == Some(&path)));
    })?;
    assert_eq!(imported.files, [path]);
    Ok(imported)
}

/// The model, which must import without a warning.
#[track_caller]
pub fn model(bytes: impl AsRef<[u8]>, options: ImportOptions) -> Model {
    let imported = import(bytes, options).unwrap();
    assert_eq!(imported.warnings, []);
    imported.model
}

/// The place and the cause of each warning.
#[track_caller]
pub fn warnings(bytes: impl AsRef<[u8]>, options: ImportOptions) -> Vec<String> {
    let warnings = import(bytes, options).unwrap().warnings;
    warnings.iter().map(|warning| format!("{}: {}", warning.place, warning.cause)).collect()
}

/// The place and the cause of the error.
#[track_caller]
pub fn error(bytes: impl AsRef<[u8]>) -> String {
    let error = import(bytes, METRES).unwrap_err();
    format!("{}: {}", error.problems()[0].place, error.problems()[0].cause)
}

pub fn joint_names(model: &Model) -> Vec<&str> {
    model.joints.iter().map(|joint| joint.name.as_str()).collect()
}

/// A joint in model space, in the last clip or else at rest.
#[track_caller]
pub fn placed(model: &Model, joint: &str, seconds: f64) -> DAffine3 {
    let time = Time::from_secs_f64(seconds).unwrap();
    let pose = model.clips.last().map_or(model.rest_pose(), |clip| model.sample(clip, time));
    let joint = joint_names(model).iter().position(|&name| name == joint).unwrap();
    model.model_space(&pose.joints)[joint]
}

#[track_caller]
pub fn assert_at(model: &Model, joint: &str, seconds: f64, expected: [f64; 3]) {
    let found = placed(model, joint, seconds).translation;
    assert!(found.abs_diff_eq(DVec3::from(expected), 1e-6), "{found} is not {expected:?}");
}

/// Random damage must give an error, or a model that the baker can judge. It must never panic.
pub fn survives_damage(original: &[u8], rounds: u64) {
    const ODDITIES: [&str; 12] =
        ["", "0", "-1", "2", "1e30", "1e-30", "nan", "99999999999999999999", "{", "}", "\n", "é"];
    let is_boundary = |byte: &u8| byte.is_ascii_whitespace() || *byte == b',';
    let mut baked = 0;
    for seed in 0..rounds {
        let mut rng = Rng::with_seed(seed);
        let mut bytes = original.to_vec();
        for _ in 0..rng.usize(1..=2) {
            let at = rng.usize(..bytes.len());
            let word = at..at + bytes[at..].iter().position(is_boundary).unwrap_or(0);
            match rng.u8(..10) {
                0 => bytes.truncate(at + 1),
                1 => bytes.insert(at, rng.u8(..)),
                2..5 => bytes[at] ^= 1 << rng.u8(..8),
                _ => _ = bytes.splice(word, rng.choice(ODDITIES).unwrap().bytes()),
            }
            bytes.push(b'\n');
        }
        let imported = import(&bytes, METRES);
        baked += u64::from(imported.is_ok_and(|it| Baker::new(&it.model).bake().is_ok()));
    }
    assert!((rounds / 20..rounds).contains(&baked), "{baked} of {rounds} were baked");
}
