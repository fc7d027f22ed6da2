//! Between ticks, nodes stand where they are to be drawn: interpolated, and eased after a rollback.

use std::any::Any;
use std::collections::BTreeMap;
use std::time::Duration;

use detsim::Smoother;
use detsim::d2::{D2, Fx};
use detsim::d3::D3;
use detsim::physics::NodeId;

use super::Stage;
use crate::space::{Space, Transform};
use crate::state::MatchState;

pub struct Smoothers(Smoother<D2>, Smoother<D3>);

impl Smoothers {
    pub fn new(duration: Duration) -> Self {
        Self(Smoother::new(duration), Smoother::new(duration))
    }

    pub fn advance(&mut self, elapsed: Duration) {
        self.0.advance(elapsed);
        self.1.advance(elapsed);
    }

    pub fn correct(&mut self, mispredicted: &MatchState, corrected: &MatchState) {
        self.0.correct(&mispredicted.world_2d, &corrected.world_2d);
        self.1.correct(&mispredicted.world_3d, &corrected.world_3d);
    }

    pub fn clear(&mut self) {
        self.0.clear();
        self.1.clear();
    }
}

/// The global transforms of the parents that are not drawn where they are.
type Displaced<D> = BTreeMap<NodeId, Transform<D>>;

/// One frame's drawing, which goes from parents to children.
pub struct Drawing<'a> {
    pub alpha: Fx,
    smoothers: &'a Smoothers,
    displaced: (Displaced<D2>, Displaced<D3>),
}

impl Drawing<'_> {
    pub fn of<D: Space>(&mut self) -> (&Smoother<D>, &mut Displaced<D>) {
        let flat: (&dyn Any, &mut dyn Any) = (&self.smoothers.0, &mut self.displaced.0);
        let solid: (&dyn Any, &mut dyn Any) = (&self.smoothers.1, &mut self.displaced.1);
        let own = |(smoother, displaced)| <dyn Any>::downcast_ref(smoother).zip(<dyn Any>::downcast_mut(displaced));
        own(flat).or(own(solid)).expect("there are only two dimensions")
    }
}

impl Stage {
    /// Moves the nodes `alpha` of the way from the previous tick to the last. The next `audit` moves them back.
    pub fn draw(&self, smoothers: &Smoothers, alpha: Fx) {
        self.alpha.set(alpha);
        let mut drawing = Drawing { alpha, smoothers, displaced: Default::default() };
        let state = self.state.borrow();
        for view in self.cast.living().iter() {
            view.with_mirror(|mirror| mirror.draw(&state, &mut drawing));
        }
    }

    /// The blend that the nodes are drawn at.
    pub fn alpha(&self) -> Fx {
        self.alpha.get()
    }
}
