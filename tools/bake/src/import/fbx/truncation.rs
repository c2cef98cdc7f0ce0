//! Noticing that a file has been cut short. `ufbx` reads such a file as far as it goes, which
//! would make a half-copied one import without some of its bones or curves.

const BIG_ENDIAN_AT: usize = 22;
const VERSION_AT: usize = 23;
const FIRST_RECORD_AT: usize = 27;
/// The first version whose offsets have 64 bits.
const WIDE_VERSION: u64 = 7500;

/// Whether a binary file ends early. Each record starts with the offset of the next, and a zero
/// ends the list.
pub(super) fn binary_is_truncated(bytes: &[u8]) -> bool {
    let number = |at: usize, size: usize| {
        let digits = bytes.get(at..)?.get(..size)?.iter();
        let append = |number: u64, &digit: &u8| number << 8 | u64::from(digit);
        let big_endian = bytes[BIG_ENDIAN_AT] != 0;
        Some(if big_endian { digits.fold(0, append) } else { digits.rfold(0, append) })
    };
    let size = if number(VERSION_AT, 4) >= Some(WIDE_VERSION) { 8 } else { 4 };
    let mut at = FIRST_RECORD_AT;
    loop {
        match number(at, size).and_then(|next| usize::try_from(next).ok()) {
            None => return true,
            Some(next) if next <= at => return false,
            Some(next) => at = next,
        }
    }
}

/// Whether an ASCII file ends early. A whole one closes every brace, and gets as far as one of the
/// sections that follow its objects.
pub(super) fn ascii_is_truncated(text: &str) -> bool {
    let (mut depth, mut has_last_section) = (0_isize, false);
    let mut in_string = false;
    for line in text.lines() {
        let starts = |section| line.trim_start().starts_with(section);
        has_last_section |= depth == 0 && ["Connections:", "Takes:"].into_iter().any(starts);
        for byte in line.bytes() {
            match byte {
                b'"' => in_string = !in_string,
                _ if in_string => {}
                b';' => break,
                b'{' => depth += 1,
                b'}' => depth -= 1,
                _ => {}
            }
        }
    }
    depth > 0 || !has_last_section
}
