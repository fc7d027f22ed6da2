//! detsim as a Godot 4 extension. `docs/architecture.md` explains how it works, and `docs/godot.md` how to use it.
//!
//! A match is one value, a [`state::MatchState`], which the library's sessions save, hash and roll back. Godot's nodes
//! are views of it: a [`stage::Stage`] writes a state into them, lets their scripts play a tick, and reads the result.

mod first_import;
mod math;
mod mistake;
mod nodes;
mod numbers;
mod session;
mod shapes;
mod space;
mod stage;
mod state;
mod tick;
mod timer;

#[expect(unsafe_code, reason = "Godot's entry point is an unsafe trait")]
mod entry {
    use godot::classes::Os;
    use godot::init::{ExtensionLibrary, InitStage, gdextension};
    use godot::obj::Singleton;

    struct Detsim;

    // SAFETY: the trait asks that scripts keep to Godot's own rules for threads and freed objects. This library calls
    // Godot only from the main thread, and checks that a node still exists before it uses it.
    #[gdextension(entry_symbol = detsim_init)]
    unsafe impl ExtensionLibrary for Detsim {
        fn on_stage_init(stage: InitStage) {
            match stage {
                // The bodies shadow `queue_free` and `rotation` on purpose. A debug build of the binding would warn of
                // each as the classes are registered, in the next stage.
                InitStage::Servers if cfg!(debug_assertions) => {
                    Os::singleton().set_environment("GDRUST_SUPPRESSED_WARNINGS", "shadowed_method,shadowed_property");
                }
                InitStage::Editor => crate::first_import::wait_for_help_pages(),
                _ => {}
            }
        }
    }
}
