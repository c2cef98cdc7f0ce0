//! Runs the binary in a scratch folder, and checks what it says on which stream.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A working directory that is deleted with this value.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Runs `throng` with the words of `line`.
    pub fn throng(&self, line: &str) -> Finished {
        self.throng_with(line, &[])
    }

    /// Adds arguments that may hold spaces.
    pub fn throng_with(&self, line: &str, more: &[&str]) -> Finished {
        Finished::run(self.command(line).args(more))
    }

    /// Runs it from a shell, after a `script` that sets its limits.
    #[cfg(target_os = "linux")]
    pub fn throng_after(&self, script: &str, line: &str) -> Finished {
        let script = format!("{script}; exec \"$0\" {line}");
        let words = ["-c", &script, env!("CARGO_BIN_EXE_throng")];
        Finished::run(Command::new("sh").current_dir(&self.0).args(words))
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
        command.current_dir(&self.0).args(line.split_whitespace());
        command
    }
}

#[derive(Debug)]
pub struct Finished {
    line: String,
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    fn run(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            line: format!("{command:?}"),
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Asserts success, with or without warnings.
    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.status, Some(0), "{}: {}", self.line, self.stderr);
        self
    }

    /// The results of a command that must succeed and have nothing else to say.
    #[track_caller]
    pub fn text(self) -> String {
        assert_eq!((self.status, self.stderr.as_str()), (Some(0), ""), "{}", self.line);
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    #[track_caller]
    pub fn json_lines(self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Asserts that the input was refused, with no results and a message that has all of `parts`.
    #[track_caller]
    pub fn fails(self, parts: &[&str]) {
        self.stops_with(1, parts);
    }

    /// Likewise, for wrong usage.
    #[track_caller]
    pub fn shows_misuse(self, parts: &[&str]) {
        self.stops_with(2, parts);
    }

    #[track_caller]
    fn stops_with(self, status: i32, parts: &[&str]) {
        assert_eq!((self.status, self.stdout.as_str()), (Some(status), ""), "{self:#?}");
        assert_mentions(&self.stderr, parts);
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

#[track_caller]
pub fn numbers(value: &Value) -> Vec<f64> {
    items(value).iter().map(number).collect()
}

/// The sum of the root's steps in a trace, which is its travel if it never turns.
pub fn total_translation(ticks: &[Value]) -> [f64; 3] {
    [0, 1, 2].map(|axis| {
        ticks.iter().map(|tick| number(&tick["root_motion"]["translation"][axis])).sum()
    })
}
