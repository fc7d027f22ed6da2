//! The end of a hit-stop.

use crate::edit::Editor;
use crate::geometry::Dimension;

pub(crate) fn count_down_hit_stops<D: Dimension>(editor: &mut Editor<'_, D>) {
    for index in (0..editor.state.stopped.len()).rev() {
        let Some(slot) = editor.state.body_of(editor.state.stopped[index]) else { continue };
        editor.state.bodies[slot].hit_stop -= 1;
        if editor.state.bodies[slot].hit_stop == 0 {
            editor.state.stopped.remove(index);
            if let Some(index) = editor.space().active_index(editor.state.bodies[slot].id) {
                editor.refit_bounds(index);
            }
        }
    }
}
