//! Tiled's typed properties as plain values.

use crate::error::Result;
use crate::json::{Json, Kind, LevelValue, Map, each, parse_number};

fn read_value(property: &Json) -> Result<Json> {
    let absent = Json::null();
    let value = property.get("value").unwrap_or(&absent);
    let items = |items: &[Json]| items.iter().map(read_value).collect::<Result<Vec<_>>>().map(Json::list);
    match (property.name("type")?, &value.kind) {
        ("int" | "float" | "object", Kind::Text(digits)) => parse_number(digits),
        ("bool", _) => value.as_flag().map(Json::flag),
        // XML gives a class's members and a list's items as children; JSON gives them as the value.
        ("class", Kind::Text(_)) => read_properties(property).map(Json::from),
        ("list", Kind::List(list)) => items(list),
        ("list", _) => items(property.items("items")?),
        _ => Ok(value.clone()),
    }
}

pub fn read_properties(owner: &Json) -> Result<Map> {
    // As JSON files had them before Tiled 1.2.
    if let Some(Kind::Object(plain)) = owner.get("properties").map(|properties| &properties.kind) {
        return Ok(plain.iter().cloned().collect());
    }
    let mut properties = Map::new();
    each(owner, "properties", ("property", "name"), |property| {
        properties.insert(property.require("name", Json::as_text)?.into(), read_value(property)?);
        Ok(())
    })?;
    Ok(properties)
}
