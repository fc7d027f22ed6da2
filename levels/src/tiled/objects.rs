//! Tiled's objects, with what they take from templates and tiles.

use std::rc::Rc;

use detsim_fixmath::{Fx, Vec2, Vector, vec2};

use super::assets::{ID_BITS, Template};
use super::properties::read_properties;
use super::{Importer, class_of};
use crate::builder::SceneBuilder;
use crate::error::Result;
use crate::json::{Json, Kind, LevelValue, Map};
use crate::object::{Layer, Object};
use crate::outline::{Outline, bounds};
use crate::{Role, roles};

const FIGURES: [&str; 6] = ["polygon", "polyline", "ellipse", "capsule", "point", "text"];

/// An object, over its template.
pub struct Drawn {
    name: String,
    pub class: String,
    pub position: Vec2,
    pub degrees: Fx,
    size: Vec2,
    /// Absent for a point or text.
    pub outline: Option<Outline>,
    text: Json,
    pub properties: Map,
}

fn read_points(list: &Json) -> Result<Vec<Vec2>> {
    let read = |point: &Json| match point.kind {
        Kind::List(_) => point.as_pair(),
        _ => Ok(vec2(point.require("x", Json::as_coordinate)?, point.require("y", Json::as_coordinate)?)),
    };
    list.as_list()?.iter().map(read).collect()
}

fn figure_of(object: &Json) -> Option<&'static str> {
    FIGURES.into_iter().find(|key| object.get(key).is_some_and(|value| value.kind != Kind::Bool(false)))
}

impl Drawn {
    pub fn read(own: &Json, template: Option<Rc<Template>>, scene: &mut SceneBuilder<'_>) -> Result<Self> {
        const STEPS_PER_POINT: usize = 32;
        let base = template.as_ref().map_or(own, |template| &template.object);
        let holder = |key: &str| if own.get(key).is_some() { own } else { base };
        let number = |key| holder(key).optional(key, Json::as_coordinate).map(Option::unwrap_or_default);
        let size = vec2(number("width")?, number("height")?);
        let corners = bounds(&[Vec2::ZERO, size]);
        let figure = figure_of(own).or(figure_of(base));
        let outline = match figure {
            Some(key @ "polygon") => Some(Outline::Polygon(holder(key).require(key, read_points)?)),
            Some(key @ "polyline") => Some(Outline::Polyline(holder(key).require(key, read_points)?)),
            Some("point" | "text") => None,
            _ if size == Vec2::ZERO => None,
            Some("ellipse") => Some(Outline::Ellipse(corners)),
            Some(_) => Some(Outline::Capsule(corners)),
            None => Some(Outline::Box(corners)),
        };
        let text = holder("text").get("text").and_then(|text| text.get("text")?.as_text().ok()).unwrap_or_default();
        let point_count = outline.as_ref().map_or(0, |outline| outline.points().len());
        scene.steps.spend(point_count * STEPS_PER_POINT + text.len())?;
        let mut properties =
            template.as_ref().map(|template| scene.inherit(&template.properties)).transpose()?.unwrap_or_default();
        overlay(&mut properties, read_properties(own)?);
        let class = [class_of(own)?, class_of(base)?].into_iter().find(|class| !class.is_empty()).unwrap_or_default();
        Ok(Self {
            name: holder("name").name("name")?.into(),
            class: class.into(),
            position: own.coordinates("x", "y")?,
            degrees: number("rotation")? % 360,
            size,
            outline,
            text: text.into(),
            properties,
        })
    }
}

/// A class's members override one by one.
fn overlay(inherited: &mut Map, own: impl IntoIterator<Item = (String, Json)>) {
    for (key, value) in own {
        let merged = match (inherited.remove(&key).map(|old| old.kind), value.kind) {
            (Some(Kind::Object(members)), Kind::Object(own)) => {
                let mut members = Map::from_iter(members);
                overlay(&mut members, own);
                members.into()
            }
            (_, own) => own.into(),
        };
        inherited.insert(key, merged);
    }
}

impl Importer<'_, '_> {
    /// `given` is the caller's role for the whole layer. Returns the role that the object got.
    pub fn add_object(
        &mut self,
        json: &Json,
        layer: &Layer<'_>,
        given: Option<Role>,
        scene: &mut SceneBuilder<'_>,
    ) -> Result<Role> {
        let template = self.assets.template_of(json, self.path)?;
        let gid = json.optional("gid", Json::as_integer::<u32>)?.filter(|gid| gid & ID_BITS != 0);
        let tile = match (gid, &template) {
            (Some(gid), _) => Some(self.tilesets.find(gid)?),
            (None, Some(template)) => self.assets.tile_of(template, scene)?,
            (None, None) => None,
        };
        let Drawn { name, mut class, position, degrees, size, mut outline, text, mut properties } =
            Drawn::read(json, template, scene)?;
        let mut parts = Vec::new();
        let mut extras = vec![("text", text)];
        if let Some(used) = &tile {
            let size = size.zip(used.size(), |own, natural| if own == Fx::ZERO { natural } else { own });
            let least = -size.scaled(used.set.alignment);
            outline = Some(Outline::Box(bounds(&[least, least + size])));
            parts = used.parts(least + vec2(0, size.y), size, &mut scene.steps)?;
            extras.push(("tile", used.id.into()));
            if let Some(tile) = used.tile() {
                let own = std::mem::replace(&mut properties, scene.inherit(&tile.properties)?);
                overlay(&mut properties, own);
                if class.is_empty() {
                    class.clone_from(&tile.class);
                }
            }
        }
        let stated = scene.given_role(&[&name, &class]).or(given).or(roles::role_in_properties(&properties)?);
        let by_default = match (&tile, class.is_empty()) {
            (Some(_), _) if parts.is_empty() => Role::Marker,
            (None, false) => Role::Area,
            _ => Role::Solid,
        };
        let named = [&class, &name].into_iter().find_map(|name| roles::role_in_name(name));
        // A wall among one-way floors or areas is one of those.
        let implied = named.filter(|role| *role != Role::Solid || layer.role.is_none_or(|role| role == Role::Marker));
        let implied = implied.or(layer.role).unwrap_or(by_default);
        let object = Object {
            id: json.optional("id", Json::as_integer::<u32>)?.map_or_else(Json::null, Json::from),
            name: &name,
            class: &class,
            role: stated.unwrap_or(if outline.is_some() { implied } else { Role::Marker }),
            position,
            degrees,
            outline: outline.unwrap_or(Outline::Box(bounds(&[Vec2::ZERO, size]))),
            parts,
            properties,
            extras,
        };
        object.add(layer, scene)
    }
}
