//! JSON that reads well and diffs well.

use serde::Serialize;
use serde_json::Value;

pub(super) const WIDTH: usize = 100;
const INDENT: usize = 2;

/// Prints a document without its null fields. Each item of a list of lists or of objects has its
/// own line, so a change to one key is a change to one line. Anything else takes one line if it
/// fits.
pub(crate) fn print(document: &impl Serialize) -> String {
    part(&written_value(document), 0) + "\n"
}

/// A document as it is written: without its null fields.
pub fn written_value(document: &impl Serialize) -> Value {
    // By way of text, since `to_value` widens an `f32` to many more digits.
    let json = serde_json::to_string(document).and_then(|text| serde_json::from_str(&text));
    let mut value = json.expect("a document's maps have text for keys");
    drop_nulls(&mut value);
    value
}

/// Prints a value that starts on a line with this indent.
pub(super) fn part(value: &Value, indent: usize) -> String {
    let mut text = String::new();
    write(value, indent, "", &mut text);
    text.split_off(indent)
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(fields) => {
            fields.retain(|_, it| !it.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}

fn write(value: &Value, indent: usize, label: &str, text: &mut String) {
    text.extend([&" ".repeat(indent), label]);
    let Some(([open, close], parts)) = parts(value) else { return *text += &value.to_string() };
    let fits = |line: &String| indent + label.len() + line.len() < WIDTH || parts.is_empty();
    if let Some(line) = on_one_line(value).filter(|line| indent > 0 && fits(line)) {
        return *text += &line;
    }
    text.push(open);
    for (index, (label, part)) in parts.iter().enumerate() {
        *text += if index == 0 { "\n" } else { ",\n" };
        write(part, indent + INDENT, label, text);
    }
    *text += &format!("\n{:indent$}{close}", "");
}

fn on_one_line(value: &Value) -> Option<String> {
    let Some(([open, close], parts)) = parts(value) else { return Some(value.to_string()) };
    let is_nested = |(_, part): &(String, &Value)| part.is_array() || part.is_object();
    if value.is_array() && !parts.is_empty() && parts.iter().all(is_nested) {
        return None;
    }
    let parts = parts.into_iter().map(|(label, part)| Some(label + &on_one_line(part)?));
    Some(format!("{open}{}{close}", parts.collect::<Option<Vec<_>>>()?.join(", ")))
}

/// The items of a list or an object, each with the label that is printed before it.
type Parts<'a> = Vec<(String, &'a Value)>;

/// The brackets and the parts of a list or an object.
fn parts(value: &Value) -> Option<([char; 2], Parts<'_>)> {
    match value {
        Value::Array(items) => {
            Some((['[', ']'], items.iter().map(|it| (String::new(), it)).collect()))
        }
        Value::Object(fields) => {
            let labelled =
                fields.iter().map(|(name, it)| (format!("{}: ", Value::from(name.as_str())), it));
            Some((['{', '}'], labelled.collect()))
        }
        _ => None,
    }
}
