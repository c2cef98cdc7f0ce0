//! Opening accepts what the first release baked, and refuses each broken index, order and limit.

mod clips;
mod gaits;
mod graphs;
mod machines;
mod skeleton;
mod tables;
mod variety;

use throng_formats::container::{Container, SectionKind};
use throng_formats::{Contents, FormatError};

/// An edit that breaks one rule, and the error that opening then gives.
type Case = (fn(&mut Contents), &'static str);

/// The first release's archive, which has some of everything.
fn released() -> Vec<u8> {
    std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/released/1/archive.throng"))
        .unwrap()
}

fn open(bytes: &[u8]) -> Result<Contents, FormatError> {
    Contents::read(&Container::read(bytes)?)
}

/// Writes the released archive again, with its contents edited.
fn rewritten(edit: impl FnOnce(&mut Contents)) -> Vec<u8> {
    let bytes = released();
    let mut contents = open(&bytes).unwrap();
    edit(&mut contents);
    contents
        .write(None, Container::read(&bytes).unwrap().checked(SectionKind::KEYS).unwrap())
        .unwrap()
}

#[track_caller]
fn assert_refused(cases: &[Case]) {
    let wrong = cases.iter().enumerate().filter_map(|(index, &(edit, expected))| {
        let found =
            open(&rewritten(edit)).map_or_else(|error| error.to_string(), |_| "opened".into());
        (found != expected).then(|| format!("case {index}: {found}"))
    });
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// Lengthens a list by repeating its last item.
fn grow<T: Clone>(list: &mut Vec<T>, len: usize) {
    list.resize(len, list.last().unwrap().clone());
}

fn repeat_last<T: Clone>(list: &mut Vec<T>) {
    grow(list, list.len() + 1);
}

/// Reading goes through the frozen types and writing through the working ones, so this also shows
/// that the two agree on which field is which.
#[test]
fn the_released_archive_is_written_back_as_it_was() {
    let (stored, written) = (released(), rewritten(|_| {}));
    assert_eq!(open(&written).unwrap(), open(&stored).unwrap());
    let [stored, written] = [&stored, &written].map(|bytes| Container::read(bytes).unwrap());
    for kind in SectionKind::ALL {
        let is_same_version = stored.version(kind) == written.version(kind);
        assert!(!is_same_version || stored.checked(kind) == written.checked(kind), "{kind}");
    }
}
