//! Builds small FBX files, and writes them as ASCII or binary.

/// The scene's root, as a parent.
pub const ROOT: i64 = 0;
/// Key flags.
pub const STEP: i32 = 0x2;
pub const STEP_NEXT: i32 = 0x102;
pub const LINEAR: i32 = 0x4;
/// With level tangents.
pub const CUBIC: i32 = 0x408;

const TICKS_PER_FRAME: i64 = 46_186_158_000 / 30;

#[derive(Clone)]
pub enum Value {
    Long(i64),
    Double(f64),
    Text(String),
    /// An object's class and name.
    Name(&'static str, String),
    Ints(Vec<i32>),
    Longs(Vec<i64>),
    Doubles(Vec<f64>),
}
use Value::*;

#[derive(Clone)]
pub struct Record {
    name: &'static str,
    values: Vec<Value>,
    children: Vec<Record>,
}

pub fn record(name: &'static str, values: Vec<Value>, children: Vec<Record>) -> Record {
    Record { name, values, children }
}

pub fn leaf(name: &'static str, value: Value) -> Record {
    record(name, vec![value], Vec::new())
}

fn property(name: &str, values: impl IntoIterator<Item = Value>) -> Record {
    let heading = [name, "", "", "A"].map(|text| Text(text.into()));
    record("P", heading.into_iter().chain(values).collect(), Vec::new())
}

pub fn vector(name: &str, numbers: [f64; 3]) -> Record {
    property(name, numbers.map(Double))
}

pub fn number(name: &str, number: f64) -> Record {
    property(name, [Double(number)])
}

pub fn whole(name: &str, number: i64) -> Record {
    property(name, [Long(number)])
}

pub fn properties(list: &[Record]) -> Record {
    record("Properties70", Vec::new(), list.to_vec())
}

/// A scene at 30 frames a second, in centimetres with Y up unless its settings say otherwise.
#[derive(Clone, Default)]
pub struct Fbx {
    pub settings: Vec<Record>,
    objects: Vec<Record>,
    connections: Vec<Record>,
    layer: i64,
}

impl Fbx {
    /// Adds an object, and returns its id.
    pub fn object(
        &mut self,
        [kind, class, subclass]: [&'static str; 3],
        name: &str,
        children: Vec<Record>,
        owner: Option<i64>,
    ) -> i64 {
        let id = self.objects.len() as i64 + 1;
        let values = vec![Long(id), Name(class, name.into()), Text(subclass.into())];
        self.objects.push(record(kind, values, children));
        owner.into_iter().for_each(|owner| self.connect(id, owner, None));
        id
    }

    pub fn connect(&mut self, child: i64, owner: i64, property: Option<&str>) {
        let kind = if property.is_some() { "OP" } else { "OO" };
        let mut values = vec![Text(kind.into()), Long(child), Long(owner)];
        values.extend(property.map(|name| Text(name.into())));
        self.connections.push(record("C", values, Vec::new()));
    }

    pub fn node(&mut self, name: &str, parent: i64, list: &[Record]) -> i64 {
        self.object(["Model", "Model", "Null"], name, vec![properties(list)], Some(parent))
    }

    pub fn bone(&mut self, name: &str, parent: i64, list: &[Record]) -> i64 {
        let node = self.node(name, parent, list);
        self.object(["NodeAttribute", "NodeAttribute", "LimbNode"], "", Vec::new(), Some(node));
        node
    }

    /// Gives a node a triangle, and returns the geometry.
    pub fn mesh(&mut self, node: i64) -> i64 {
        let triangle = vec![
            leaf("Vertices", Doubles(vec![0., 0., 0., 1., 0., 0., 0., 1., 0.])),
            leaf("PolygonVertexIndex", Ints(vec![0, 1, -3])),
        ];
        self.object(["Geometry", "Geometry", "Mesh"], "", triangle, Some(node))
    }

    /// Starts a take, and returns it. Later curves go into its first layer.
    pub fn take(&mut self, name: &str, [start, stop]: [i64; 2]) -> i64 {
        let range = [("LocalStart", start), ("LocalStop", stop)];
        let range = properties(&range.map(|(name, frame)| whole(name, frame * TICKS_PER_FRAME)));
        let take = self.object(["AnimationStack", "AnimStack", ""], name, vec![range], None);
        self.layer(take, &[]);
        take
    }

    pub fn layer(&mut self, take: i64, list: &[Record]) {
        let class = ["AnimationLayer", "AnimLayer", ""];
        self.layer = self.object(class, "", vec![properties(list)], Some(take));
    }

    /// Keys `property/component` at some frames, and returns the curve's fields. Other components
    /// of a scale are one, and of anything else zero.
    pub fn curve(
        &mut self,
        target: i64,
        path: &str,
        flags: i32,
        keys: &[(i64, f64)],
    ) -> &mut Vec<Record> {
        let (property, component) = path.split_once('/').unwrap_or((path, path));
        let default = f64::from(property == "Lcl Scaling");
        let defaults = vec![properties(&["d|X", "d|Y", "d|Z"].map(|name| number(name, default)))];
        let class = ["AnimationCurveNode", "AnimCurveNode", ""];
        let value = self.object(class, "", defaults, Some(self.layer));
        self.connect(value, target, Some(property));
        let fields = vec![
            leaf("KeyTime", Longs(keys.iter().map(|key| key.0 * TICKS_PER_FRAME).collect())),
            leaf("KeyValueFloat", Doubles(keys.iter().map(|key| key.1).collect())),
            leaf("KeyAttrFlags", Ints(vec![flags])),
            leaf("KeyAttrDataFloat", Ints(vec![0; 4])),
            leaf("KeyAttrRefCount", Ints(vec![keys.len() as i32])),
        ];
        let curve = self.object(["AnimationCurve", "AnimCurve", ""], "", fields, None);
        self.connect(curve, value, Some(&format!("d|{component}")));
        &mut self.objects.last_mut().unwrap().children
    }

    fn records(&self) -> [Record; 4] {
        // Of two properties with one name, the later counts.
        let defaults = [("TimeMode", 6), ("CoordAxis", 0), ("UpAxis", 1), ("FrontAxis", 2)];
        let defaults = defaults.map(|(name, number)| whole(name, number));
        let settings = properties(&[&defaults, &self.settings[..]].concat());
        [
            record("FBXHeaderExtension", Vec::new(), vec![leaf("FBXVersion", Long(7400))]),
            record("GlobalSettings", Vec::new(), vec![settings]),
            record("Objects", Vec::new(), self.objects.clone()),
            record("Connections", Vec::new(), self.connections.clone()),
        ]
    }

    pub fn ascii(&self) -> String {
        format!("; FBX 7.4.0 project file\n{}", self.records().map(|it| it.ascii()).concat())
    }

    pub fn binary(&self) -> Vec<u8> {
        let mut file = [&b"Kaydara FBX Binary  \0\x1a\0"[..], &word(7400)].concat();
        self.records().iter().for_each(|record| record.write_binary(&mut file));
        file.extend(END_OF_LIST);
        file
    }
}

const END_OF_LIST: [u8; 13] = [0; 13];

fn word(number: usize) -> [u8; 4] {
    u32::try_from(number).unwrap().to_le_bytes()
}

impl Record {
    fn ascii(&self) -> String {
        fn array(items: &[impl ToString]) -> String {
            let items: Vec<String> = items.iter().map(ToString::to_string).collect();
            format!("*{} {{\na: {}\n}}", items.len(), items.join(","))
        }

        let values = self.values.iter().map(|value| match value {
            Long(number) => number.to_string(),
            Double(number) => format!("{number:?}"),
            Text(text) => format!("\"{text}\""),
            Name(class, name) => format!("\"{class}::{name}\""),
            Ints(items) => array(items),
            Longs(items) => array(items),
            Doubles(items) => array(items),
        });
        let heading = format!("{}: {}", self.name, values.collect::<Vec<_>>().join(", "));
        match self.children.iter().map(Self::ascii).collect::<String>().as_str() {
            "" => format!("{heading}\n"),
            children => format!("{heading} {{\n{children}}}\n"),
        }
    }

    fn write_binary(&self, file: &mut Vec<u8>) {
        fn array<T: bytemuck::Pod>(code: u8, items: &[T]) -> Vec<u8> {
            let bytes = bytemuck::cast_slice(items);
            [&[code][..], &word(items.len()), &word(0), &word(bytes.len()), bytes].concat()
        }

        let text = |text: &str| [b"S", &word(text.len())[..], text.as_bytes()].concat();
        let values: Vec<u8> = (self.values.iter())
            .flat_map(|value| match value {
                Long(number) => [b"L", &number.to_le_bytes()[..]].concat(),
                Double(number) => [b"D", &number.to_le_bytes()[..]].concat(),
                Text(string) => text(string),
                Name(class, name) => text(&format!("{name}\0\x01{class}")),
                Ints(items) => array(b'i', items),
                Longs(items) => array(b'l', items),
                Doubles(items) => array(b'd', items),
            })
            .collect();
        let start = file.len();
        file.extend([0, self.values.len(), values.len()].map(word).as_flattened());
        file.extend([&[self.name.len() as u8], self.name.as_bytes(), &values].concat());
        self.children.iter().for_each(|child| child.write_binary(file));
        file.extend(END_OF_LIST.iter().filter(|_| !self.children.is_empty()));
        let end = word(file.len());
        file[start..start + 4].copy_from_slice(&end);
    }
}
