//! Keeps a project's first `godot --headless --import` from crashing as it quits.
//!
//! When the editor finds a new extension, it reloads its help pages on a thread, which ends with a deferred call. A
//! headless editor may quit before then, and makes that call on the pages that it has freed:
//! <https://github.com/godotengine/godot/issues/111048>.

use godot::classes::{DisplayServer, EditorInterface, Engine};
use godot::prelude::*;

/// Opens a help page, unseen, since that is how an extension can make the editor wait for the thread.
pub fn wait_for_help_pages() {
    // An extension that the project already lists is loaded before the main loop exists.
    let is_new = Engine::singleton().is_editor_hint() && Engine::singleton().get_main_loop().is_some();
    if is_new
        && DisplayServer::singleton().get_name() == "headless"
        && let Some(mut editor) = EditorInterface::singleton().get_script_editor()
    {
        editor.call_deferred("goto_help", vslice!["class_name:DetSession"]);
    }
}
