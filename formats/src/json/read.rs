//! Reads JSON through `jsonc-parser`: as a tree, or as events that take no memory.

use std::borrow::Cow;

use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, ast};

use super::{Json, Kind};
use crate::{Place, SyntaxError};

impl Json {
    /// Reads a text of under 4 GiB, which may have comments and trailing commas.
    ///
    /// The tree takes tens of bytes for each value, so check a stranger's text with [`scan`] first.
    ///
    /// # Errors
    ///
    /// If the text is empty, is not JSON, or nests deeper than the parser's limit of 256 objects or 512 lists.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        // A missing comma is more likely a slip, such as `[1 -2]`, than a style.
        let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
        let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).map_err(|error| {
            let place = Place { line: error.line_display() as u32, offset: error.range().start as u32 };
            SyntaxError { place, problem: format!("not valid JSON: {}", error.kind()) }
        })?;
        let root =
            parsed.value.ok_or_else(|| SyntaxError { place: Place::START, problem: "the file is empty".into() })?;
        let mut last = Place::START;
        Ok(convert(root, text, &mut last))
    }
}

/// `last` is the place of the value before, from which lines are counted on.
fn convert(value: ast::Value<'_>, text: &str, last: &mut Place) -> Json {
    let place = last.advanced_to(text.as_bytes(), value.start());
    *last = place;
    let kind = match value {
        ast::Value::NullKeyword(_) => Kind::Null,
        ast::Value::BooleanLit(flag) => Kind::Bool(flag.value),
        ast::Value::NumberLit(number) => read_number(number.value),
        ast::Value::StringLit(text) => Kind::Text(text.value.into()),
        ast::Value::Array(list) => {
            Kind::List(list.elements.into_iter().map(|item| convert(item, text, last)).collect())
        }
        ast::Value::Object(object) => {
            let entries = object.properties.into_iter();
            Kind::Object(entries.map(|entry| (entry.name.into_string(), convert(entry.value, text, last))).collect())
        }
    };
    Json { kind, place }
}

fn read_number(digits: &str) -> Kind {
    let displays_alike = !digits.starts_with('+') && digits != "-0";
    match digits.parse() {
        Ok(whole) if displays_alike => Kind::Integer(whole),
        _ => Kind::Number(digits.into()),
    }
}

/// A step through a JSON text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// A list or an object starts.
    Open,
    /// One ends.
    Close,
    /// The key of the next value.
    Key(Cow<'a, str>),
    /// A string's content, or the text of a number, `true`, `false` or `null`.
    Scalar(Cow<'a, str>),
}

/// Takes an event and its offset, and may refuse the text with a reason.
pub type Visitor<'a, 'v> = dyn FnMut(Event<'a>, usize) -> Result<(), &'static str> + 'v;

/// Gives `visit` each event with its offset in the text.
///
/// It checks no grammar, and ends at the first malformed token. [`Json::parse`] gets no further than that.
///
/// # Errors
///
/// The first that `visit` returns, and the offset of that event.
pub fn scan<'a>(text: &'a str, visit: &mut Visitor<'a, '_>) -> Result<(), (&'static str, usize)> {
    let mut visit = |event, offset| visit(event, offset).map_err(|problem| (problem, offset));
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    // Only the token after a word tells whether it is a key.
    let mut held = None;
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            continue;
        }
        if let Some((word, offset)) = held.take() {
            visit(if matches!(token, Token::Colon) { Event::Key(word) } else { Event::Scalar(word) }, offset)?;
        }
        let offset = scanner.token_start();
        match token {
            Token::Comma | Token::Colon | Token::CommentLine(_) | Token::CommentBlock(_) => {}
            Token::OpenBrace | Token::OpenBracket => visit(Event::Open, offset)?,
            Token::CloseBrace | Token::CloseBracket => visit(Event::Close, offset)?,
            Token::String(content) => held = Some((content, offset)),
            Token::Word(word) | Token::Number(word) => held = Some((word.into(), offset)),
            Token::Boolean(_) | Token::Null => held = Some((text[offset..scanner.token_end()].into(), offset)),
        }
    }
    held.map_or(Ok(()), |(word, offset)| visit(Event::Scalar(word), offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_display_as_they_were_written() {
        let text = "[7, -7, +7, -0, 0.10, 1e3, 9223372036854775808, 900000000.00000000020000001]";
        assert_eq!(Json::parse(text).unwrap().to_string(), text);
    }

    #[test]
    fn a_value_knows_its_line_and_path() {
        let root = Json::parse("// é\n{a: 1, /* \n */ b: [2,\n3,],}").unwrap();
        let Kind::Object(entries) = &root.kind else { panic!("{root}") };
        let Kind::List(items) = &entries[1].1.kind else { panic!("{root}") };
        assert_eq!([&root, &items[0], &items[1]].map(|value| value.place.line()), [2, 3, 4]);
        assert_eq!(root.path_to(items[1].place).unwrap(), ".b[1]");
    }

    #[test]
    fn deep_nesting_is_an_error() {
        for opening in ["[", "{a:"] {
            let error = Json::parse(&opening.repeat(100_000)).unwrap_err();
            assert!(error.problem.contains("nesting depth"), "{error}");
        }
    }

    #[test]
    fn a_scan_tells_keys_from_values_up_to_a_malformed_token() {
        let mut events = Vec::new();
        let scanned = scan(r#"{"\u0061" /* [ */ : ["]", null], b: 2 ? 3}"#, &mut |event, offset| {
            events.push((event, offset));
            Ok(())
        });
        let expected = [
            (Event::Open, 0),
            (Event::Key("a".into()), 1),
            (Event::Open, 20),
            (Event::Scalar("]".into()), 21),
            (Event::Scalar("null".into()), 26),
            (Event::Close, 30),
            (Event::Key("b".into()), 33),
            (Event::Scalar("2".into()), 36),
        ];
        assert_eq!((scanned, &events[..]), (Ok(()), &expected[..]));
    }
}
