//! In a sync test: finds the variables that ticks change and no script declares, which are the usual cause of a failure.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::Stage;
use super::view::View;
use crate::mistake::Mistake;
use crate::state::Origin;

#[derive(Default)]
pub(super) struct Suspects {
    /// Each node that was there when the tick began, and the hashes that its undeclared variables had.
    watched: RefCell<Vec<(Rc<View>, Vec<u32>)>>,
    found: RefCell<BTreeSet<String>>,
}

impl Stage {
    /// One line for each undeclared variable that a tick has changed.
    pub fn suspects(&self) -> Vec<String> {
        self.undeclared.iter().flat_map(|suspects| suspects.found.borrow().clone()).collect()
    }

    pub(super) fn watch_undeclared(&self) {
        let Some(suspects) = &self.undeclared else { return };
        let hashes = |view: &View| self.undeclared_variables(view).iter().map(|(_, value)| value.hash_u32()).collect();
        suspects.watched.replace(self.cast.living().iter().map(|view| (view.clone(), hashes(view))).collect());
    }

    pub(super) fn note_undeclared(&self) {
        let Some(suspects) = &self.undeclared else { return };
        for (view, hashes) in suspects.watched.take() {
            for ((name, value), before) in self.undeclared_variables(&view).into_iter().zip(hashes) {
                if value.hash_u32() != before && !self.severed.has_cleared(view.instance, &name) {
                    // Every instance of a scene has the same mistake.
                    let owner = if let Origin::Spawned(scene) = &view.place.origin { scene } else { &view.place.path };
                    let problem = format!("a tick changes \"{name}\", which _state_variables() does not list");
                    let mistake = Mistake::new(problem).about(owner);
                    mistake.warn();
                    suspects.found.borrow_mut().insert(mistake.to_string());
                }
            }
        }
    }
}
