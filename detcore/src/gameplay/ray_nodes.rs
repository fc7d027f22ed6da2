//! Ray cast nodes.

use crate::base::limits::{MAX_POSITION, clamp_components};
use crate::edit::Editor;
use crate::geometry::Dimension;
use crate::query::QueryFilter;
use crate::state::ROOT;

pub(crate) fn cast_ray_node<D: Dimension>(editor: &mut Editor<'_, D>, index: usize) {
    let (slot, settings) = (editor.state.rays[index].id.slot, &editor.state.rays[index].settings);
    let node = &editor.state.nodes[slot];
    let mut filter = QueryFilter::default()
        .collision_mask(settings.collision_mask)
        .exclude_all(&settings.exceptions)
        .collide_with_bodies(settings.collide_with_bodies)
        .collide_with_areas(settings.collide_with_areas)
        .hit_from_inside(settings.hit_from_inside);
    if settings.exclude_parent && node.parent != ROOT {
        filter = filter.exclude(editor.state.id_of(node.parent));
    }
    let transform = (settings.enabled && node.enabled).then(|| editor.space().global_transform(slot));
    editor.state.rays[index].hit = transform.and_then(|transform| {
        editor.space().nearest_on_ray(
            transform.position,
            clamp_components(transform.to_global(settings.target_position), MAX_POSITION),
            &filter,
        )
    });
}

pub(crate) fn cast_ray_nodes<D: Dimension>(editor: &mut Editor<'_, D>) {
    (0..editor.state.rays.len()).for_each(|index| cast_ray_node(editor, index));
}
