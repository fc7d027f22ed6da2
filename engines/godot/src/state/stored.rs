//! The value of a script's variable, as a state holds it.

use detsim::snapshot::{Hasher, LoadError, State, Value};
use godot::builtin::VariantType;
use godot::obj::EngineEnum;

/// The types that are stored as the 32-bit words of Godot's own binary format: each with its name in files, and whether
/// its words are floats.
const PLAIN_TYPES: [(VariantType, &str, bool); 26] = [
    (VariantType::VECTOR2, "Vector2", true),
    (VariantType::VECTOR2I, "Vector2i", false),
    (VariantType::RECT2, "Rect2", true),
    (VariantType::RECT2I, "Rect2i", false),
    (VariantType::VECTOR3, "Vector3", true),
    (VariantType::VECTOR3I, "Vector3i", false),
    (VariantType::TRANSFORM2D, "Transform2D", true),
    (VariantType::VECTOR4, "Vector4", true),
    (VariantType::VECTOR4I, "Vector4i", false),
    (VariantType::PLANE, "Plane", true),
    (VariantType::QUATERNION, "Quaternion", true),
    (VariantType::AABB, "AABB", true),
    (VariantType::BASIS, "Basis", true),
    (VariantType::TRANSFORM3D, "Transform3D", true),
    (VariantType::PROJECTION, "Projection", true),
    (VariantType::COLOR, "Color", true),
    (VariantType::PACKED_BYTE_ARRAY, "PackedByteArray", false),
    (VariantType::PACKED_INT32_ARRAY, "PackedInt32Array", false),
    (VariantType::PACKED_INT64_ARRAY, "PackedInt64Array", false),
    (VariantType::PACKED_FLOAT32_ARRAY, "PackedFloat32Array", true),
    (VariantType::PACKED_FLOAT64_ARRAY, "PackedFloat64Array", false),
    (VariantType::PACKED_STRING_ARRAY, "PackedStringArray", false),
    (VariantType::PACKED_VECTOR2_ARRAY, "PackedVector2Array", true),
    (VariantType::PACKED_VECTOR3_ARRAY, "PackedVector3Array", true),
    (VariantType::PACKED_COLOR_ARRAY, "PackedColorArray", true),
    (VariantType::PACKED_VECTOR4_ARRAY, "PackedVector4Array", true),
];

/// What a typed array or dictionary holds. The default is anything.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, State)]
pub struct Element {
    pub variant_type: i32,
    pub class: String,
    /// The path of its script, for a class that has a `class_name`.
    pub script: String,
}

#[derive(Clone, PartialEq)]
pub enum Stored {
    Nil,
    Bool(bool),
    Int(i64),
    /// Its bits.
    Float(u64),
    String(String),
    StringName(String),
    NodePath(String),
    /// A row of `PLAIN_TYPES`, and the words after the header. A packed array's first word is its size.
    Plain(u8, Vec<u32>),
    Array(Box<Element>, Vec<Stored>),
    Dictionary(Box<[Element; 2]>, Vec<(Stored, Stored)>),
    /// Its path from the session.
    Node(String),
    /// Its file.
    Resource(String),
}

impl Stored {
    /// Processors differ in the bits that they give a NaN, so all count as one.
    pub fn float(number: f64) -> Self {
        Self::Float(if number.is_nan() { 0x7ff8 << 48 } else { number.to_bits() })
    }

    /// From what `var_to_bytes` gives, if the type is a plain one.
    pub fn plain(variant_type: VariantType, encode: impl FnOnce() -> Vec<u8>) -> Option<Self> {
        let row = PLAIN_TYPES.iter().position(|(own, ..)| *own == variant_type)?;
        let bytes = encode();
        let words = bytes.as_chunks().0.iter().skip(1).map(|&word| u32::from_le_bytes(word));
        let (_, _, are_floats) = PLAIN_TYPES[row];
        let one_nan = |word| if are_floats && f32::from_bits(word).is_nan() { 0x7fc0 << 16 } else { word };
        Some(Self::Plain(row as u8, words.map(one_nan).collect()))
    }

    /// What `bytes_to_var` takes.
    pub fn plain_bytes(row: u8, words: &[u32]) -> Vec<u8> {
        let header = PLAIN_TYPES[usize::from(row)].0.ord() as u32;
        [header].iter().chain(words).flat_map(|word| word.to_le_bytes()).collect()
    }

    /// Whether it refers to a node whose path passes a test.
    pub fn names_a_node(&self, test: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Node(path) => test(path),
            Self::Array(_, items) => items.iter().any(|item| item.names_a_node(test)),
            Self::Dictionary(_, entries) => {
                entries.iter().any(|(key, value)| key.names_a_node(test) || value.names_a_node(test))
            }
            _ => false,
        }
    }

    /// Whether the two agree in all but their floats and vectors.
    pub fn is_equal_but_for_floats(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(_), Self::Float(_)) => true,
            (Self::Plain(row, _), Self::Plain(other_row, _)) if PLAIN_TYPES[usize::from(*row)].2 => row == other_row,
            (Self::Array(_, own), Self::Array(_, others)) => {
                own.len() == others.len()
                    && own.iter().zip(others).all(|(own, other)| own.is_equal_but_for_floats(other))
            }
            (Self::Dictionary(_, own), Self::Dictionary(_, others)) => {
                let agree = |(own, other): (&(Self, Self), &(Self, Self))| {
                    own.0 == other.0 && own.1.is_equal_but_for_floats(&other.1)
                };
                own.len() == others.len() && own.iter().zip(others).all(agree)
            }
            _ => self == other,
        }
    }
}

/// Floats are written as the shortest text that reads back to the same bits, which a report can show.
fn plain_to_value(row: u8, words: &[u32]) -> Value {
    let (_, name, are_floats) = PLAIN_TYPES[usize::from(row)];
    let word_to_value = |&word: &u32| {
        if are_floats { Value::Text(format!("{:?}", f32::from_bits(word))) } else { (word as i32).to_value() }
    };
    let list = |words: &[u32]| Value::List(words.iter().map(word_to_value).collect());
    let content = match words.split_first() {
        Some((size, items)) if name.starts_with("Packed") => {
            Value::record([("size", size.to_value()), ("words", list(items))])
        }
        _ => list(words),
    };
    Value::variant(name, content)
}

fn plain_from_value(name: &str, content: &Value) -> Result<Stored, LoadError> {
    let row =
        PLAIN_TYPES.iter().position(|(_, own, _)| *own == name).ok_or_else(|| LoadError::unknown_variant(name))?;
    let size = content.field("size").map(u32::from_value);
    let Value::List(items) = content.field("words").unwrap_or(content) else {
        return Err(LoadError::new("expected a list"));
    };
    let word = |item: &Value| match item {
        Value::Text(number) => number.parse().map(f32::to_bits).map_err(LoadError::new),
        _ => i32::from_value(item).map(|word| word as u32),
    };
    let words = size.into_iter().chain(items.iter().map(word)).collect::<Result<_, _>>()?;
    Ok(Stored::Plain(row as u8, words))
}

impl State for Stored {
    fn copy_from(&mut self, source: &Self) {
        self.clone_from(source);
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        fn tagged(hasher: &mut Hasher, tag: u8, content: &impl State) {
            hasher.write([tag]);
            content.hash_into(hasher);
        }
        match self {
            Self::Nil => hasher.write([0]),
            Self::Bool(flag) => tagged(hasher, 1, flag),
            Self::Int(number) => tagged(hasher, 2, number),
            Self::Float(bits) => tagged(hasher, 3, bits),
            Self::String(text) => tagged(hasher, 4, text),
            Self::StringName(text) => tagged(hasher, 5, text),
            Self::NodePath(text) => tagged(hasher, 6, text),
            Self::Node(path) => tagged(hasher, 7, path),
            Self::Resource(path) => tagged(hasher, 8, path),
            Self::Plain(row, words) => {
                tagged(hasher, 9, row);
                words.hash_into(hasher);
            }
            Self::Array(element, items) => {
                tagged(hasher, 10, element);
                items.hash_into(hasher);
            }
            Self::Dictionary(elements, entries) => {
                tagged(hasher, 11, elements);
                entries.hash_into(hasher);
            }
        }
    }

    fn to_value(&self) -> Value {
        match self {
            Self::Nil => Value::Nothing,
            Self::Bool(flag) => flag.to_value(),
            Self::Int(number) => number.to_value(),
            Self::Float(bits) => Value::variant("float", Value::Text(format!("{:?}", f64::from_bits(*bits)))),
            Self::String(text) => text.to_value(),
            Self::StringName(text) => Value::variant("StringName", text.to_value()),
            Self::NodePath(text) => Value::variant("NodePath", text.to_value()),
            Self::Node(path) => Value::variant("Node", path.to_value()),
            Self::Resource(path) => Value::variant("Resource", path.to_value()),
            Self::Plain(row, words) => plain_to_value(*row, words),
            Self::Array(element, items) => {
                Value::variant("Array", Value::record([("type", element.to_value()), ("items", items.to_value())]))
            }
            Self::Dictionary(elements, entries) => {
                let content = Value::record([("types", elements.to_value()), ("entries", entries.to_value())]);
                Value::variant("Dictionary", content)
            }
        }
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        let (name, content) = match value {
            Value::Nothing => return Ok(Self::Nil),
            Value::Bool(flag) => return Ok(Self::Bool(*flag)),
            Value::Int(_) => return i64::from_value(value).map(Self::Int),
            Value::Text(text) => return Ok(Self::String(text.clone())),
            _ => value.as_variant()?,
        };
        let text = || String::from_value(content);
        match name {
            "float" => text()?.parse().map(Self::float).map_err(LoadError::new),
            "StringName" => text().map(Self::StringName),
            "NodePath" => text().map(Self::NodePath),
            "Node" => text().map(Self::Node),
            "Resource" => text().map(Self::Resource),
            "Array" => Ok(Self::Array(content.read_field("type")?, content.read_field("items")?)),
            "Dictionary" => Ok(Self::Dictionary(content.read_field("types")?, content.read_field("entries")?)),
            _ => plain_from_value(name, content),
        }
    }
}
