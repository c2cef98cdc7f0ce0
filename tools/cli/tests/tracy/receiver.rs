//! Just enough of a viewer for Tracy 0.14. The numbers are from its `TracyProtocol.hpp` and
//! `TracyQueue.hpp`.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::TcpStream;

const PROTOCOL: u32 = 82;
/// The welcome, and what an on-demand client adds to it.
const WELCOME_BYTES: usize = 1170 + 16;
const WELCOME_PID_AT: usize = 48;
const MAX_BLOCK: usize = 256 << 10;
/// A block may refer back this far, into the blocks before it.
const DICTIONARY: usize = 64 << 10;

#[derive(Clone, Copy)]
enum Query {
    Terminate = 0,
    String = 1,
    ThreadName = 2,
    SourceLocation = 3,
    PlotName = 4,
}

/// What the program sent. Names are addresses, which can be asked about.
enum Item {
    Thread(u64),
    ZoneBegin { location: u64 },
    ZoneEnd,
    ZoneText(String),
    Plot { name: u64, value: f64 },
    FrameMark,
    Terminate,
    Location { name: u64, file: u64, line: u64 },
    Answer(String),
    Other,
}

#[derive(Debug)]
pub struct Zone {
    /// The names of the zones that it lies in, then its own, with slashes between.
    pub path: String,
    /// The file and the line that it starts at.
    pub source: (String, usize),
    pub thread: String,
    pub text: Option<String>,
}

#[derive(Default)]
pub struct Capture {
    /// Those that ended.
    pub zones: Vec<Zone>,
    pub plots: HashMap<String, Vec<f64>>,
    pub frames: usize,
}

pub struct Receiver {
    socket: TcpStream,
    /// All that has been decompressed, and how much of it has been read.
    stream: Vec<u8>,
    read: usize,
    answers: HashMap<(u8, u64), String>,
    locations: HashMap<u64, [u64; 3]>,
}

impl Receiver {
    /// Shakes hands, and checks that the other end is the process `pid`.
    pub fn greet(mut socket: TcpStream, pid: u32) -> Self {
        socket.write_all(&[b"TracyPrf".as_slice(), &PROTOCOL.to_le_bytes()].concat()).unwrap();
        let (mut status, mut welcome) = ([0], [0; WELCOME_BYTES]);
        socket.read_exact(&mut status).unwrap();
        assert_eq!(status, [1], "the client does not speak protocol {PROTOCOL}");
        socket.read_exact(&mut welcome).unwrap();
        assert_eq!(welcome[WELCOME_PID_AT..][..8], u64::from(pid).to_le_bytes());
        Self {
            socket,
            stream: Vec::new(),
            read: 0,
            answers: HashMap::new(),
            locations: HashMap::new(),
        }
    }

    /// Listens until the program ends. It then stays to answer questions, until it is dismissed.
    pub fn capture(mut self) -> Capture {
        let items: Vec<_> = std::iter::repeat_with(|| self.item())
            .take_while(|item| !matches!(item, Item::Terminate))
            .collect();

        let (mut capture, mut thread) = (Capture::default(), 0);
        let mut stacks: HashMap<u64, Vec<Zone>> = HashMap::new();
        for item in items {
            let open = stacks.entry(thread).or_default();
            match item {
                Item::Thread(id) => thread = id,
                Item::ZoneBegin { location } => {
                    let outer = open.last().map_or(String::new(), |zone| zone.path.clone() + "/");
                    let [name, file, line] = self.location(location);
                    open.push(Zone {
                        path: outer + &self.name(Query::String, name),
                        source: (self.name(Query::String, file), line as usize),
                        thread: self.name(Query::ThreadName, thread),
                        text: None,
                    });
                }
                Item::ZoneText(text) => open.last_mut().unwrap().text = Some(text),
                Item::ZoneEnd => capture.zones.push(open.pop().unwrap()),
                Item::Plot { name, value } => {
                    capture.plots.entry(self.name(Query::PlotName, name)).or_default().push(value);
                }
                Item::FrameMark => capture.frames += 1,
                _ => {}
            }
        }
        self.ask(Query::Terminate, 0);
        capture
    }

    /// The addresses of a zone's name and file, and its line.
    fn location(&mut self, address: u64) -> [u64; 3] {
        if !self.locations.contains_key(&address) {
            self.ask(Query::SourceLocation, address);
        }
        while !self.locations.contains_key(&address) {
            if let Item::Location { name, file, line } = self.item() {
                self.locations.insert(address, [name, file, line]);
            }
        }
        self.locations[&address]
    }

    fn name(&mut self, query: Query, address: u64) -> String {
        if let Some(known) = self.answers.get(&(query as u8, address)) {
            return known.clone();
        }
        self.ask(query, address);
        let name = loop {
            if let Item::Answer(text) = self.item() {
                break text;
            }
        };
        self.answers.insert((query as u8, address), name.clone());
        name
    }

    fn ask(&mut self, query: Query, address: u64) {
        let packet = [[query as u8].as_slice(), &address.to_le_bytes(), &[0; 4]].concat();
        self.socket.write_all(&packet).unwrap();
    }

    fn item(&mut self) -> Item {
        match self.number(1) {
            0 => Item::ZoneText(String::new()),
            // Times come in three widths.
            kind @ 19..=21 => Item::ZoneBegin { location: self.skip(8 >> (kind - 19)).number(8) },
            kind @ 25..=27 => self.passing(8 >> (kind - 25), Item::ZoneEnd),
            57 => {
                Item::Plot { name: self.number(8), value: f64::from_bits(self.skip(8).number(8)) }
            }
            73 => Item::Terminate,
            75 => Item::Thread(self.number(4)),
            83 => self.passing(16, Item::FrameMark),
            87 => {
                let (name, file, line) = (self.number(8), self.skip(8).number(8), self.number(4));
                self.passing(3, Item::Location { name, file, line })
            }
            // A short string comes before the item that it belongs to.
            114 => {
                let text = self.text(1);
                match self.item() {
                    Item::ZoneText(_) => Item::ZoneText(text),
                    other => other,
                }
            }
            119..=121 => Item::Answer(self.skip(8).text(2)),
            // The client's own messages, keep-alive, and the system's load, power and cores.
            2 => self.passing(9, Item::Other),
            3 => self.passing(12, Item::Other),
            91 => self.passing(16, Item::Other),
            92 => self.passing(19, Item::Other),
            74 => Item::Other,
            97 => self.passing(12, Item::Other),
            98 => self.passing(24, Item::Other),
            111 => self.passing(16, Item::Other),
            kind => panic!("item {kind} of QueueType is new to this receiver"),
        }
    }

    fn passing(&mut self, bytes: usize, item: Item) -> Item {
        self.skip(bytes);
        item
    }

    fn skip(&mut self, bytes: usize) -> &mut Self {
        self.take(bytes);
        self
    }

    fn number(&mut self, bytes: usize) -> u64 {
        self.take(bytes).iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    fn text(&mut self, length_bytes: usize) -> String {
        let length = self.number(length_bytes) as usize;
        String::from_utf8_lossy(self.take(length)).into_owned()
    }

    fn take(&mut self, bytes: usize) -> &[u8] {
        while self.stream.len() < self.read + bytes {
            let mut length = [0; 4];
            self.socket.read_exact(&mut length).unwrap();
            let mut block = vec![0; u32::from_le_bytes(length) as usize];
            self.socket.read_exact(&mut block).unwrap();
            let dictionary = &self.stream[self.stream.len().saturating_sub(DICTIONARY)..];
            let block = lz4_flex::block::decompress_with_dict(&block, MAX_BLOCK, dictionary);
            self.stream.extend(block.unwrap());
        }
        self.read += bytes;
        &self.stream[self.read - bytes..self.read]
    }
}
