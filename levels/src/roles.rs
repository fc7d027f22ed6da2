//! What names and properties say about a thing's role, and which layers of cells collide.

use crate::Role;
use crate::error::{Context, Result};
use crate::json::{Json, LevelValue, Map};

const SOLID_WORDS: &[&str] = &["solid", "collision", "collider", "wall", "floor", "ground", "platform", "block"];
const ONE_WAY_WORDS: &[&str] = &["oneway", "semisolid", "jumpthrough", "jumpthru"];
const AREA_WORDS: &[&str] = &[
    "area",
    "trigger",
    "sensor",
    "zone",
    "region",
    "ladder",
    "water",
    "lava",
    "spike",
    "hazard",
    "checkpoint",
    "goal",
    "exit",
    "coin",
    "pickup",
];
const MARKER_WORDS: &[&str] = &["marker", "spawn", "start", "player", "waypoint", "path", "camera"];
const COLLISION_WORDS: &[&str] = &["collision", "collider", "solid"];
const DECORATION_WORDS: &[&str] =
    &["background", "bg", "backdrop", "decor", "deco", "decoration", "overlay", "shadow", "sky", "parallax"];
const NEGATIONS: &[&str] = &["no", "non", "not"];

/// The words of `OneWayPlatforms_2` are one, way and platform.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        // Only ASCII, since Unicode's tables differ between compilers.
        spaced.push(if letter.is_ascii() && !letter.is_ascii_alphabetic() { ' ' } else { letter.to_ascii_lowercase() });
        previous = letter;
    }
    spaced.split_ascii_whitespace().map(|word| word.strip_suffix('s').unwrap_or(word).into()).collect()
}

fn has_any(words: &[String], known: &[&str]) -> bool {
    words.iter().any(|word| known.contains(&word.as_str()))
}

fn denies_collision(words: &[String]) -> bool {
    let is_joined = |word: &String| {
        NEGATIONS.iter().filter_map(|not| word.strip_prefix(not)).any(|rest| COLLISION_WORDS.contains(&rest))
    };
    words.iter().any(is_joined)
        || words.windows(2).any(|pair| has_any(&pair[..1], NEGATIONS) && has_any(&pair[1..], COLLISION_WORDS))
}

/// The last word counts, as it does in English: a `LavaWall` is a wall, and a `WallTrigger` is a trigger.
pub fn role_in_name(name: &str) -> Option<Role> {
    let words = words(name);
    let pairs: Vec<_> = words.windows(2).map(<[String]>::concat).collect();
    if denies_collision(&words) {
        return Some(Role::Marker);
    }
    if has_any(&words, ONE_WAY_WORDS) || has_any(&pairs, ONE_WAY_WORDS) {
        return Some(Role::OneWay);
    }
    let last = words.last()?.as_str();
    let roles = [(SOLID_WORDS, Role::Solid), (AREA_WORDS, Role::Area), (MARKER_WORDS, Role::Marker)];
    roles.into_iter().find(|(known, _)| known.contains(&last)).map(|(_, role)| role)
}

/// Cells are solid unless their name says one way or area: a tile called `path` is ground.
pub fn cell_role_in_name(name: &str) -> Option<Role> {
    role_in_name(name).filter(|role| *role != Role::Marker || denies_collision(&words(name)))
}

/// Finds `one_way` under `oneWay` and `OneWay` too, as editors' naming rules would have it.
pub fn property<'a>(properties: &'a Map, key: &str) -> Option<&'a Json> {
    let letters = |text: &'_ str| -> Vec<u8> {
        let is_letter = |byte: &u8| !matches!(byte, b'_' | b'-' | b' ');
        text.bytes().filter(is_letter).take(key.len() + 1).map(|byte| byte.to_ascii_lowercase()).collect()
    };
    let wanted = letters(key);
    properties.iter().find(|(own, value)| !value.is_null() && letters(own) == wanted).map(|(_, value)| value)
}

/// A game may use these names for values of its own, so only true and false count.
fn flag(properties: &Map, keys: &[&str]) -> Option<bool> {
    keys.iter().find_map(|key| property(properties, key)?.as_flag().ok())
}

pub fn solid_flag(properties: &Map) -> Option<bool> {
    flag(properties, &["solid", "collides", "collision"])
}

pub fn role_in_properties(properties: &Map) -> Result<Option<Role>> {
    if let Some(role) = property(properties, "physics") {
        return role.as_text().and_then(str::parse).map(Some).within(|| "the property `physics`");
    }
    Ok(match (flag(properties, &["one_way"]), flag(properties, &["sensor"]), solid_flag(properties)) {
        (_, Some(true), _) => Some(Role::Area),
        (Some(true), ..) => Some(Role::OneWay),
        (.., Some(is_solid)) => Some(if is_solid { Role::Solid } else { Role::Marker }),
        _ => None,
    })
}

/// What a layer's names and properties say about whether its cells collide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Collision,
    /// One-way floors or areas, which go with any other layers.
    Special,
    Decoration,
    Unknown,
}

impl Purpose {
    pub fn of(names: &[&str], properties: &Map) -> Result<Self> {
        let words: Vec<_> = names.iter().flat_map(|name| words(name)).collect();
        let is_special = |name: &&str| matches!(role_in_name(name), Some(Role::OneWay | Role::Area));
        Ok(match role_in_properties(properties)? {
            Some(Role::Marker) => Self::Decoration,
            Some(Role::OneWay | Role::Area) => Self::Special,
            Some(Role::Solid | Role::Rigid | Role::Kinematic | Role::Hull) => Self::Collision,
            None if denies_collision(&words) => Self::Decoration,
            None if names.iter().any(is_special) && !has_any(&words, DECORATION_WORDS) => Self::Special,
            None if has_any(&words, COLLISION_WORDS) => Self::Collision,
            None if has_any(&words, DECORATION_WORDS) => Self::Decoration,
            None => Self::Unknown,
        })
    }

    /// Why a layer of cells is left out when the caller names none.
    pub fn skip_reason(self, any_is_collision: bool) -> Option<&'static str> {
        match self {
            Self::Decoration => Some("decoration, by its name or properties"),
            Self::Unknown if any_is_collision => Some("another layer is marked as collision"),
            Self::Collision | Self::Special | Self::Unknown => None,
        }
    }
}

pub fn describe_choice(what: &str, any_is_collision: bool) -> String {
    let rule = if any_is_collision { "that are marked as collision" } else { "except decoration" };
    format!("no layer was named, so all objects were imported, and the {what} layers {rule}")
}
