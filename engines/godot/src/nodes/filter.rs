//! What a query may find, which scripts write as a dictionary.

use godot::meta::GodotImmutable;
use godot::prelude::GodotConvert;

use super::prelude::*;
use crate::stage::Cast;

/// A dictionary that may be left out of a call.
#[derive(Clone, Debug, Default, GodotConvert)]
#[godot(transparent)]
pub struct Options(VarDictionary);

#[expect(unsafe_code, reason = "the binding allows a default argument only for a type that cannot be changed")]
// SAFETY: the default is made read-only here, and no query changes its options.
unsafe impl GodotImmutable for Options {
    fn into_runtime_immutable(self) -> Self {
        Self(self.0.into_read_only())
    }
}

impl Options {
    /// The defaults are those of Godot's queries.
    pub fn with_filter<D: Space, R>(&self, cast: &Cast, query: impl FnOnce(QueryFilter) -> Outcome<R>) -> Outcome<R> {
        let (mut filter, mut excluded) = (QueryFilter::default().hit_from_inside(false), Vec::new());
        for (key, value) in self.0.iter_shared() {
            let key = key.to_string();
            let wrong = |expected: &str| Mistake::new(format!("the option \"{key}\" must be {expected}"));
            let flag = || value.try_to::<bool>().map_err(|_| wrong("true or false"));
            match key.as_str() {
                "collision_mask" => {
                    filter = filter.collision_mask(value.try_to::<i64>().map_err(|_| wrong("an integer"))? as u32);
                }
                "collide_with_bodies" => filter = filter.collide_with_bodies(flag()?),
                "collide_with_areas" => filter = filter.collide_with_areas(flag()?),
                "hit_from_inside" => filter = filter.hit_from_inside(flag()?),
                "ignore_start" => filter = filter.ignore_start(flag()?),
                "exclude" => {
                    let nodes = value.try_to::<godot::builtin::AnyArray>().map_err(|_| wrong("an array of nodes"))?;
                    // A state variable that refers to a despawned node is null, and there is then nothing to skip.
                    for node in nodes.iter_shared().filter(|node| !node.is_nil()) {
                        excluded.push(cast.id_of::<D>(&node_in(&node)?)?);
                    }
                }
                _ => return Err(Mistake::new(format!("there is no option \"{key}\""))),
            }
        }
        query(filter.exclude_all(&excluded))
    }
}
