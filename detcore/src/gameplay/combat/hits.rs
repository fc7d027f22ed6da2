//! Finds a tick's hits, trades and clashes.

use alloc::vec::Vec;

use super::aftermath::{count_down_intangibility, remember_hits, remember_places};
use super::stance::{Meeting, Stance};
use super::{CombatScratch, each_near_pair};
use crate::edit::Editor;
use crate::geometry::Dimension;
use crate::state::{BoxKind, Combat, Hit, HitKind};

/// Adds what two fighters do to each other, but for what their attacks have done already.
fn exchange<D: Dimension>(
    [first, second]: [&Stance<'_, D>; 2],
    is_new: impl Fn(&Hit<D::Vector>) -> bool,
    hits: &mut Vec<Hit<D::Vector>>,
) {
    let both_ways = |kind| [first.meet(second, kind), second.meet(first, kind)];
    let reports = |[one, other]: [Option<Meeting<D::Vector>>; 2]| {
        [one.map(|meeting| first.report(second, meeting)), other.map(|meeting| second.report(first, meeting))]
    };
    match reports(both_ways(BoxKind::Hurt)).map(|hit| hit.filter(&is_new)) {
        [Some(one), Some(other)] => hits.extend([one, other].map(|hit| Hit { kind: HitKind::Trade, ..hit })),
        either => hits.extend(either.into_iter().flatten()),
    }
    // Rounding may let only one side see a graze, and a clash must have two.
    let [one, other] = both_ways(BoxKind::Hit);
    let clashes = reports([one.or(other.map(Meeting::reversed)), other.or(one.map(Meeting::reversed))]);
    if clashes.iter().flatten().any(is_new) {
        hits.extend(clashes.into_iter().flatten());
    }
}

pub(crate) fn find_hits<D: Dimension>(editor: &mut Editor<'_, D>, scratch: &mut CombatScratch<D>) {
    if editor.state.combat.fighters.is_empty()
        && editor.state.combat.struck.is_empty()
        && editor.state.combat.hits.is_empty()
    {
        return;
    }
    let mut hits = core::mem::take(&mut editor.state.combat.hits);
    let CombatScratch { spans, swings, .. } = scratch;
    let Combat { fighters, struck, .. } = &editor.state.combat;
    swings.update(fighters);
    let stance = |index: usize| Stance::of(editor.space(), &fighters[index], swings.of(index));
    spans.clear();
    spans.extend((0..fighters.len()).filter_map(|index| Some((stance(index)?.bounds()?, index))));
    hits.clear();
    each_near_pair(spans, |pair| {
        let [Some(first), Some(second)] = pair.map(stance) else { return };
        if !first.fighter.is_allied_with(second.fighter) {
            exchange([&first, &second], |hit| struck.binary_search(&hit.as_struck()).is_err(), &mut hits);
        }
    });
    hits.sort_unstable_by_key(|hit| (hit.attacker, hit.fraction, hit.as_struck()));

    remember_hits(&mut editor.state.combat, hits);
    remember_places(editor);
    count_down_intangibility(editor);
}
