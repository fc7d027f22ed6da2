//! Writes JSON on one line, or with a line for each node so that files diff well.

use std::fmt::{self, Formatter, Write};

use super::{Json, Kind};

impl fmt::Display for Json {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let indent = out.alternate().then_some(0);
        write_value(self, indent, out)
    }
}

fn holds_nodes(value: &Json) -> bool {
    match &value.kind {
        Kind::List(items) => items.iter().any(|item| matches!(item.kind, Kind::Object(_))),
        Kind::Object(entries) => entries.iter().any(|(_, value)| holds_nodes(value)),
        Kind::Null | Kind::Bool(_) | Kind::Integer(_) | Kind::Number(_) | Kind::Text(_) => false,
    }
}

/// Without an `indent`, it takes one line.
fn write_value(value: &Json, indent: Option<usize>, out: &mut Formatter<'_>) -> fmt::Result {
    let indent = indent.filter(|&indent| indent == 0 || holds_nodes(value));
    match &value.kind {
        Kind::Null => out.write_str("null"),
        Kind::Bool(flag) => write!(out, "{flag}"),
        Kind::Integer(number) => write!(out, "{number}"),
        Kind::Number(digits) => out.write_str(digits),
        Kind::Text(text) => write_string(text, out),
        Kind::List(items) => write_members(['[', ']'], items.iter().map(|item| (None, item)), indent, out),
        Kind::Object(entries) => {
            let members = entries.iter().map(|(key, value)| (Some(key.as_str()), value));
            write_members(['{', '}'], members, indent, out)
        }
    }
}

fn write_string(text: &str, out: &mut Formatter<'_>) -> fmt::Result {
    write!(out, "{}", serde_json::Value::from(text))
}

fn write_members<'a>(
    [open, close]: [char; 2],
    members: impl Iterator<Item = (Option<&'a str>, &'a Json)>,
    indent: Option<usize>,
    out: &mut Formatter<'_>,
) -> fmt::Result {
    let inner = indent.map(|indent| indent + 1);
    out.write_char(open)?;
    for (index, (key, value)) in members.enumerate() {
        if index > 0 {
            out.write_str(if inner.is_some() { "," } else { ", " })?;
        }
        break_line(inner, out)?;
        if let Some(key) = key {
            write_string(key, out)?;
            out.write_str(": ")?;
        }
        write_value(value, inner, out)?;
    }
    break_line(indent, out)?;
    out.write_char(close)
}

fn break_line(indent: Option<usize>, out: &mut Formatter<'_>) -> fmt::Result {
    indent.map_or(Ok(()), |indent| write!(out, "\n{}", "  ".repeat(indent)))
}
