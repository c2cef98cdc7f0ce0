//! Updates: a stream of frames of bytes, each written as its difference from those before.
//!
//! A frame is in parts, such as one for each node that is playing. Each part is predicted from one of
//! the frame before, whose numbers are taken to go on changing as they did. What the prediction misses
//! is arithmetic-coded, by chances that both ends learn from the stream.
//!
//! An update is that code and then a `u32` checksum: the CRC-32 of the checksum before it and of the
//! code. So an update fits at only one place in its stream.
//!
//! A stream begins with a *whole* update, for which the archive's fingerprint stands as the checksum
//! before. It has the `u32` that the next update's checksum continues from, and then the code of the
//! frame before last, of the last, and of the chances.

mod coder;
mod model;

use std::ops::Range;

use self::coder::{Decoder, Encoder};
use self::model::{Chances, code_frame};

/// One frame of a stream, with all that the next is predicted by.
#[derive(Clone, Default)]
pub struct Frame {
    /// What is sent.
    pub bytes: Vec<u8>,
    /// The parts, in order. The last ends with the bytes.
    pub parts: Vec<Part>,
    /// What each byte was a frame earlier.
    earlier: Vec<u8>,
    chances: Chances,
    checksum: u32,
}

/// Some of a frame's bytes.
#[derive(Clone, Copy)]
pub struct Part {
    /// Where they end.
    pub end: usize,
    /// Tells the writer which part of the frame before they go on from. It is not sent.
    pub key: u32,
}

impl Frame {
    /// Replaces `out` with the update from the frame before to this one.
    pub fn write(&mut self, old: &Self, out: &mut Vec<u8>) {
        out.clear();
        let mut coder = Encoder::new(out);
        code_frame(&mut coder, old, self);
        coder.finish();
        self.checksum = seal(old.checksum, out);
    }

    /// Makes this what an update makes of the frame before. `None` if it is damaged, or is not the next.
    pub fn read(&mut self, old: &Self, update: &[u8]) -> Option<()> {
        let (code, checksum) = checked(update, old.checksum)?;
        self.checksum = checksum;
        self.decode(&mut Decoder::new(code), old)
    }

    /// Makes this the first frame of a stream.
    pub fn begin(&mut self, archive: u32) {
        self.earlier.clone_from(&self.bytes);
        (self.chances, self.checksum) = (Chances::default(), chained(archive, &self.bytes));
    }

    /// Replaces `out` with a whole update, which needs no frame before.
    pub fn write_whole(&self, archive: u32, out: &mut Vec<u8>) {
        let parts =
            Vec::from_iter(self.parts.iter().zip(0..).map(|(part, key)| Part { key, ..*part }));
        let [mut before, mut last] = [&self.earlier, &self.bytes].map(|bytes| Self {
            bytes: bytes.clone(),
            parts: parts.clone(),
            ..Self::default()
        });
        out.clear();
        out.extend(self.checksum.to_le_bytes());
        let mut coder = Encoder::new(out);
        code_frame(&mut coder, &Self::default(), &mut before);
        code_frame(&mut coder, &before, &mut last);
        self.chances.clone().code(&mut coder);
        coder.finish();
        seal(archive, out);
    }

    /// Makes this the frame of a whole update. `None` if it is damaged, is not whole, or is another
    /// archive's.
    pub fn read_whole(&mut self, update: &[u8], archive: u32) -> Option<()> {
        let (&checksum, code) = checked(update, archive)?.0.split_first_chunk()?;
        let (mut coder, mut before) = (Decoder::new(code), Self::default());
        before.decode(&mut coder, &Self::default())?;
        self.decode(&mut coder, &before)?;
        self.chances.code(&mut coder);
        self.checksum = u32::from_le_bytes(checksum);
        Some(())
    }

    fn decode(&mut self, coder: &mut Decoder<'_>, old: &Self) -> Option<()> {
        self.bytes.clear();
        self.parts.clear();
        code_frame(coder, old, self)
    }

    #[inline]
    fn range(&self, part: usize) -> Range<usize> {
        part.checked_sub(1).map_or(0, |before| self.parts[before].end)..self.parts[part].end
    }
}

/// Ends an update with its checksum, and returns that.
fn seal(previous: u32, update: &mut Vec<u8>) -> u32 {
    let checksum = chained(previous, update);
    update.extend(checksum.to_le_bytes());
    checksum
}

/// An update without its checksum, and that checksum, if it continues from `previous`.
fn checked(update: &[u8], previous: u32) -> Option<(&[u8], u32)> {
    let (body, &checksum) = update.split_last_chunk()?;
    Some((body, u32::from_le_bytes(checksum))).filter(|&(_, it)| it == chained(previous, body))
}

fn chained(previous: u32, code: &[u8]) -> u32 {
    // Taken as bytes, the previous checksum changes even if there is no code.
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&previous.to_le_bytes());
    hasher.update(code);
    hasher.finalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(seed: u32) -> u32 {
        crc32fast::hash(&seed.wrapping_mul(0x9e37_79b9).to_le_bytes())
    }

    fn frame(parts: impl IntoIterator<Item = (u32, Vec<u8>)>) -> Frame {
        let mut frame = Frame::default();
        for (key, bytes) in parts {
            frame.bytes.extend(bytes);
            frame.parts.push(Part { end: frame.bytes.len(), key });
        }
        frame
    }

    /// Sends some frames, and gives the updates' sizes. Now and then the reader joins anew.
    fn sizes(frames: impl Iterator<Item = Frame>) -> Vec<usize> {
        let (mut sent, mut received, mut update) = (Frame::default(), Frame::default(), Vec::new());
        let send = |(number, mut new): (usize, Frame)| {
            if number % 7 == 0 {
                sent.write_whole(9, &mut update);
                assert_eq!(received.read_whole(&update, 8), None);
                received.read_whole(&update, 9).unwrap();
            }
            new.write(&sent, &mut update);
            let mut rebuilt = Frame::default();
            rebuilt.read(&received, &update).unwrap();
            assert_eq!(rebuilt.bytes, new.bytes);
            assert_eq!(Frame::default().read(&rebuilt, &update), None);
            (sent, received) = (new, rebuilt);
            update.len()
        };
        frames.enumerate().map(send).collect()
    }

    #[test]
    fn parts_that_come_go_and_change_at_random_are_rebuilt() {
        let part = |seed: u32| {
            let byte = |at: u32| (noise(seed / (1 + at % 5) + at) >> (8 * (at % 5)).min(31)) as u8;
            (noise(seed) % 4, (0..noise(seed / 16) % 40).map(byte).collect())
        };
        assert_eq!(
            sizes((0..400).map(|it| frame((it..it + noise(it / 3) % 9).map(part)))).len(),
            400
        );
    }

    #[test]
    fn numbers_that_change_steadily_cost_only_the_checksum_and_a_byte() {
        let numbers = |time: i64| {
            (0..20).flat_map(move |it| (1_000_000_000 + (it - 10) * 123_457 * time).to_le_bytes())
        };
        let sizes = sizes((0..100).map(|time| frame([(0, numbers(time).collect())])));
        assert!(sizes[0] > 40 && sizes[2..].iter().all(|&size| size <= 5), "{sizes:?}");
    }

    #[test]
    fn nonsense_with_a_right_checksum_does_not_panic() {
        let mut old = frame([(0, vec![1; 30]), (1, vec![2; 9])]);
        old.begin(0);
        let is_read = |&seed: &u32| {
            let mut update = Vec::from_iter((0..seed % 40).map(|it| noise(40 * seed + it) as u8));
            seal(old.checksum, &mut update);
            Frame::default().read(&old, &update).is_some()
        };
        assert!((0..300).filter(is_read).count() > 30);
    }
}
