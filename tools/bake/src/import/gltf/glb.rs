//! The GLB container: a 12-byte header, then chunks that each start with a length and a type.

use std::fmt::Display;

use crate::Diagnostic;

const VERSION_AT: usize = 4;
const LENGTH_AT: usize = 8;
const FIRST_CHUNK_AT: usize = 12;
const CHUNK_HEADER_SIZE: usize = 8;

const JSON: u32 = u32::from_le_bytes(*b"JSON");
const BINARY: u32 = u32::from_le_bytes(*b"BIN\0");

pub(super) struct Chunks<'a> {
    pub json: &'a [u8],
    pub binary: Option<&'a [u8]>,
}

pub(super) fn split(file: &[u8]) -> Result<Chunks<'_>, Diagnostic> {
    let version = word(file, VERSION_AT)?;
    if version != 2 {
        let cause = format!("this is GLB version {version}; only 2 can be imported");
        return Err(fault(VERSION_AT, cause));
    }
    let length = word(file, LENGTH_AT)? as usize;
    let file = file.get(..length).ok_or_else(|| {
        fault(LENGTH_AT, format!("the file is cut short: it has {} of {length} bytes", file.len()))
    })?;

    let (kind, json) = chunk(file, FIRST_CHUNK_AT)?;
    if kind != JSON {
        return Err(fault(FIRST_CHUNK_AT, "the first chunk is not JSON"));
    }
    let mut at = FIRST_CHUNK_AT + CHUNK_HEADER_SIZE + json.len();
    while at < file.len() {
        let (kind, data) = chunk(file, at)?;
        if kind == BINARY {
            return Ok(Chunks { json, binary: Some(data) });
        }
        at += CHUNK_HEADER_SIZE + data.len();
    }
    Ok(Chunks { json, binary: None })
}

/// The type and the data of the chunk that starts at byte `at`.
fn chunk(file: &[u8], at: usize) -> Result<(u32, &[u8]), Diagnostic> {
    let (length, kind) = (word(file, at)? as usize, word(file, at + 4)?);
    let rest = &file[at + CHUNK_HEADER_SIZE..];
    let data = rest.get(..length).ok_or_else(|| {
        fault(at, format!("the chunk claims {length} bytes, but only {} follow", rest.len()))
    })?;
    Ok((kind, data))
}

fn word(file: &[u8], at: usize) -> Result<u32, Diagnostic> {
    let bytes = file.get(at..).and_then(<[u8]>::first_chunk);
    bytes.copied().map(u32::from_le_bytes).ok_or_else(|| fault(at, "the file ends inside a header"))
}

fn fault(at: usize, cause: impl Display) -> Diagnostic {
    Diagnostic::new(format_args!("byte {at}"), cause)
}
