//! LDtk projects and levels.

use std::borrow::Cow;
use std::collections::BTreeMap;

use detsim_fixmath::{Fx, Vec2, Vector, vec2};

use crate::builder::SceneBuilder;
use crate::error::{Context, Result, fail, listing, quote};
use crate::files::{Files, resolve};
use crate::grid::{Cells, Kind, add_cells};
use crate::json::{self, Json, LevelValue, Map, each};
use crate::limits::{cell_count, check_name};
use crate::object::{Layer, Object, add_level};
use crate::outline::{Outline, bounds};
use crate::roles::{self, Purpose};
use crate::{LayerReport, Role};

/// What a project's `defs` add to its levels.
#[derive(Default)]
struct Definitions<'a> {
    /// By layer and value.
    value_names: BTreeMap<(&'a str, u32), &'a str>,
    entities: BTreeMap<&'a str, &'a Json>,
}

impl<'a> Definitions<'a> {
    fn read(defs: &'a Json) -> Result<Self> {
        let mut all = Self::default();
        each(defs, "layers", ("layer", "identifier"), |layer| {
            each(layer, "intGridValues", ("value", "value"), |value| {
                let key = (layer.name("identifier")?, value.require("value", Json::as_integer)?);
                all.value_names.insert(key, value.name("identifier")?);
                Ok(())
            })
        })?;
        each(defs, "entities", ("entity", "identifier"), |entity| {
            all.entities.insert(entity.name("identifier")?, entity);
            Ok(())
        })?;
        Ok(all)
    }
}

/// A level in a project's list.
struct Entry<'a> {
    json: &'a Json,
    name: &'a str,
    world: &'a Json,
    /// Its world's index and its depth. Levels that differ in these may overlap.
    plane: (usize, i32),
}

fn list_levels(root: &Json) -> Result<Vec<Entry<'_>>> {
    if root.get("levels").is_none() {
        return Ok(vec![Entry { json: root, name: root.name("identifier")?, world: root, plane: (0, 0) }]);
    }
    let mut levels = Vec::new();
    for (index, world) in [root].into_iter().chain(root.items("worlds")?).enumerate() {
        each(world, "levels", ("level", "identifier"), |json| {
            let depth = json.optional("worldDepth", Json::as_integer)?.unwrap_or(0);
            levels.push(Entry { json, name: json.name("identifier")?, world, plane: (index, depth) });
            Ok(())
        })?;
    }
    Ok(levels)
}

fn choose_levels<'a>(levels: Vec<Entry<'a>>, scene: &mut SceneBuilder<'_>) -> Result<Vec<Entry<'a>>> {
    let asked = &scene.options.levels;
    let goes_by = |level: &Entry<'_>, name: &str| level.name == name || level.world.name("identifier") == Ok(name);
    let names = |levels: &[Entry<'_>]| listing(levels.iter().map(|level| level.name));
    if let Some(name) = asked.iter().find(|name| !levels.iter().any(|level| goes_by(level, name))) {
        fail!("there is no level {}; the levels are {}", quote(name), names(&levels));
    }
    let Some(plane) = levels.first().map(|level| level.plane) else { fail!("the project has no levels") };
    let is_chosen = |level: &Entry<'_>| match asked.is_empty() {
        true => level.plane == plane,
        false => asked.iter().any(|name| goes_by(level, name)),
    };
    let (chosen, rest): (Vec<_>, Vec<_>) = levels.into_iter().partition(is_chosen);
    if asked.is_empty() {
        scene.note(format!("no level was named, so these were imported: {}", names(&chosen)))?;
    }
    if !rest.is_empty() {
        let reason = if asked.is_empty() { "in another world or at another depth" } else { "not named" };
        scene.note(format!("skipped the levels that are {reason}: {}", names(&rest)))?;
    }
    Ok(chosen)
}

pub fn import(root: &Json, path: &str, files: &mut Files<'_>, scene: &mut SceneBuilder<'_>) -> Result<()> {
    let definitions = root.optional("defs", Definitions::read)?.unwrap_or_default();
    if root.get("defs").is_none() {
        scene.note("without the project's file, IntGrid values have no names and every entity is a box".into())?;
    }
    let mut next_in_line = Vec2::ZERO;
    for level in choose_levels(list_levels(root)?, scene)? {
        let mut import_level = || {
            let json = match level.json.optional("externalRelPath", Json::as_text)? {
                Some(file) if level.json.get("layerInstances").is_none() => {
                    let file = resolve(path, file);
                    Cow::Owned(files.parse(&file, json::parse).within(|| quote(&file))?)
                }
                _ => Cow::Borrowed(level.json),
            };
            let size = json.coordinates("pxWid", "pxHei")?;
            let placed = level.json.coordinates("worldX", "worldY")?;
            let (origin, advance) = match level.world.name("worldLayout")? {
                "LinearHorizontal" => (next_in_line, Vec2::RIGHT),
                "LinearVertical" => (next_in_line, Vec2::DOWN),
                // What a level of a linear world holds instead of a place.
                "" if placed == vec2(-1, -1) => (Vec2::ZERO, Vec2::ZERO),
                _ => (placed, Vec2::ZERO),
            };
            next_in_line += size.scaled(advance);
            add_level(level.name, "", [origin, size], read_fields(&json, None)?, scene)?;
            add_layers(&json, (level.name, origin), &definitions, scene)
        };
        import_level().within(|| format!("level {}", quote(level.name)))?;
    }
    Ok(())
}

fn add_layers(
    json: &Json,
    (level, origin): (&str, Vec2),
    definitions: &Definitions<'_>,
    scene: &mut SceneBuilder<'_>,
) -> Result<()> {
    let purpose = |layer: &Json| Purpose::of(&[layer.name("__identifier")?], &Map::new());
    let is_collision = |layer: &Json| layer.name("__type") == Ok("IntGrid") && purpose(layer) == Ok(Purpose::Collision);
    let any_is_collision = json.require("layerInstances", Json::as_list)?.iter().any(is_collision);
    if scene.options.layers.is_empty() {
        scene.note(roles::describe_choice("IntGrid", any_is_collision))?;
    }
    each(json, "layerInstances", ("layer", "__identifier"), |json| {
        let name = json.name("__identifier")?;
        let path = format!("{level}/{name}");
        let is_asked_for = scene.is_asked_for(&[name, &path]);
        let origin = origin + json.coordinates("__pxTotalOffsetX", "__pxTotalOffsetY")?;
        let layer = Layer { name, level, origin, role: scene.given_role(&[&path, name]), path, ..Layer::default() };
        let cell_size = Vec2::splat(json.require("__gridSize", Json::as_coordinate)?);
        let (cells, by_default) = match json.require("__type", Json::as_text)? {
            "Entities" => return add_entities(json, (&layer, cell_size), is_asked_for, definitions, scene),
            "IntGrid" => (read_values(json, scene)?, purpose(json)?.skip_reason(any_is_collision)),
            "Tiles" | "AutoLayer" => {
                let is_art = purpose(json)? != Purpose::Collision;
                (read_tiles(json, cell_size, scene)?, is_art.then_some("tile art; name the layer to make it solid"))
            }
            other => fail!("layers of type {} are not supported", quote(other)),
        };
        let by_default = by_default.filter(|_| layer.role.is_none());
        if let Some(reason) = is_asked_for.map_or(by_default, |is_so| (!is_so).then_some("not named")) {
            return scene.account_for(LayerReport::skipped(&layer.path, cells.filled().count(), "cell", reason));
        }
        let kind_of = |value: u32, scene: &mut SceneBuilder<'_>| {
            let class = definitions.value_names.get(&(name, value)).copied().unwrap_or_default();
            let given = scene.given_role(&[class, &value.to_string()]).or(layer.role);
            let special = |name| roles::cell_role_in_name(name).filter(|role| *role != Role::Solid);
            let role = given.or(roles::cell_role_in_name(class)).or(special(name));
            Ok(Kind { data: value, class: class.into(), role, ..Kind::default() })
        };
        add_cells(&layer, (&cells, cell_size), kind_of, scene)
    })
}

fn blank_cells(layer: &Json, scene: &mut SceneBuilder<'_>) -> Result<Cells> {
    let size: [u32; 2] = [layer.require("__cWid", Json::as_integer)?, layer.require("__cHei", Json::as_integer)?];
    let count = cell_count(size.map(u64::from))?;
    scene.cells_read.spend(count).map(|()| Cells { first: [0; 2], size, numbers: vec![0; count] })
}

fn read_values(layer: &Json, scene: &mut SceneBuilder<'_>) -> Result<Cells> {
    let blank = blank_cells(layer, scene)?;
    let numbers: Vec<u32> =
        layer.require("intGridCsv", |list| list.as_list()?.iter().map(Json::as_integer).collect())?;
    if numbers.len() != blank.numbers.len() {
        fail!("`intGridCsv` has {} values for {} × {} cells", numbers.len(), blank.size[0], blank.size[1]);
    }
    Ok(Cells { numbers, ..blank })
}

/// The cells that hold art. Each has the id of its top tile, plus 1.
fn read_tiles(layer: &Json, cell_size: Vec2, scene: &mut SceneBuilder<'_>) -> Result<Cells> {
    let mut cells = blank_cells(layer, scene)?;
    for tile in layer.items("autoLayerTiles")?.iter().chain(layer.items("gridTiles")?) {
        let at = tile.require("px", Json::as_pair)?;
        let [column, row] = [at.x, at.y].map(|at| (at / cell_size.x).floor_to_int() as u32);
        // A rule's stamp may reach past the level's edge.
        if column < cells.size[0] && row < cells.size[1] {
            let id: u32 = tile.require("t", Json::as_integer)?;
            cells.numbers[(row * cells.size[0] + column) as usize] = id.saturating_add(1);
        }
    }
    Ok(cells)
}

/// Gives a point, which LDtk holds as a cell, the world position of that cell's center.
fn locate_points(value: &Json, grid @ (origin, cell_size): (Vec2, Vec2)) -> Result<Json> {
    match &value.kind {
        json::Kind::List(items) => {
            let located = items.iter().map(|item| locate_points(item, grid));
            located.collect::<Result<Vec<_>>>().map(Json::list)
        }
        json::Kind::Object(entries) => {
            let cell = value.coordinates("cx", "cy")?;
            let center = origin + (cell + Vec2::splat(Fx::HALF)).scaled(cell_size);
            let mut point: Map = entries.iter().cloned().collect();
            point.extend([("x".into(), center.x.into()), ("y".into(), center.y.into())]);
            Ok(point.into())
        }
        _ => Ok(value.clone()),
    }
}

fn read_fields(owner: &Json, grid: Option<(Vec2, Vec2)>) -> Result<Map> {
    let mut fields = Map::new();
    each(owner, "fieldInstances", ("field", "__identifier"), |field| {
        let mut value = field.get("__value").cloned().unwrap_or_else(Json::null);
        if let (Some(grid), "Point" | "Array<Point>") = (grid, field.name("__type")?) {
            value = locate_points(&value, grid)?;
        }
        fields.insert(field.require("__identifier", Json::as_text)?.into(), value);
        Ok(())
    })?;
    Ok(fields)
}

fn add_entities(
    json: &Json,
    (layer, cell_size): (&Layer<'_>, Vec2),
    is_asked_for: Option<bool>,
    definitions: &Definitions<'_>,
    scene: &mut SceneBuilder<'_>,
) -> Result<()> {
    let count = json.require("entityInstances", Json::as_list)?.len();
    if is_asked_for == Some(false) {
        return scene.account_for(LayerReport::skipped(&layer.path, count, "object", "not named"));
    }
    layer.add_node(scene)?;
    let mut report = LayerReport::imported(&layer.path, "object");
    each(json, "entityInstances", ("entity", "__identifier"), |entity| {
        let class = entity.name("__identifier")?;
        let size = entity.coordinates("width", "height")?;
        let least = -entity.optional("__pivot", Json::as_pair)?.unwrap_or(Vec2::ZERO).scaled(size);
        let is_round = definitions.entities.get(class).is_some_and(|own| own.name("renderMode") == Ok("Ellipse"));
        let corners = bounds(&[least, least + size]);
        let tags = entity.items("__tags")?.iter().map(|tag| check_name(tag.as_text()?)).collect::<Result<Vec<_>>>()?;
        let names = [&[class], &tags[..]].concat();
        let properties = read_fields(entity, Some((layer.origin, cell_size)))?;
        let stated = scene.given_role(&names).or(layer.role).or(roles::role_in_properties(&properties)?);
        let implied = || names.iter().chain([&layer.name]).find_map(|name| roles::role_in_name(name));
        let object = Object {
            id: entity.name("iid")?.into(),
            name: "",
            class,
            role: stated.or_else(implied).unwrap_or(Role::Marker),
            position: entity.require("px", Json::as_pair)?,
            degrees: Fx::ZERO,
            outline: if is_round { Outline::Ellipse(corners) } else { Outline::Box(corners) },
            parts: Vec::new(),
            properties,
            extras: vec![("tags", Json::list(tags.iter().copied().map(Json::from)))],
        };
        object.add(layer, scene).map(|role| report.add(role, 1))
    })?;
    scene.account_for(report)
}
