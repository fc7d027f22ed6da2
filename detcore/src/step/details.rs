//! The contact points that contact monitors list.

use detsim_fixmath::{Fx, Vector};

use super::narrow_phase::end_of;
use crate::geometry::Dimension;
use crate::query::Space;
use crate::solver::Applied;
use crate::state::{Body, ContactDetail};
use alloc::vec::Vec;

/// Lists the solved contacts of active monitors. A sleeping monitor keeps those of its last step awake.
pub(super) fn list_contact_details<D: Dimension>(
    space: Space<'_, D>,
    applied: &[Applied<D::Vector>],
    details: &mut Vec<ContactDetail<D::Vector>>,
) {
    if space.state.monitors.is_empty() && details.is_empty() {
        return;
    }

    details
        .retain(|detail| space.state.body_of(detail.monitor).is_some_and(|slot| space.state.bodies[slot].is_asleep()));
    let units_per_meter = space.state.settings.units_per_meter;
    for (contact, applied) in space.state.contacts.iter().zip(applied).filter(|(contact, _)| contact.is_touching()) {
        let (Some(first), Some(second)) = (end_of(space, contact, 0), end_of(space, contact, 1)) else {
            continue;
        };
        let (first_mass, second_mass) = (first.body.rigid.mass, second.body.rigid.mass);
        let reduced_mass = match [first.body, second.body].map(Body::is_simulated) {
            [true, true] => second_mass.mul_div(first_mass, first_mass + second_mass),
            [true, false] => first_mass,
            [false, _] => second_mass,
        };
        let pressure: Fx = applied.normal.into_iter().sum();
        for (own, other, index, sign) in [(&first, &second, 0, -Fx::ONE), (&second, &first, contact.key.part, Fx::ONE)]
        {
            let points =
                (0..).zip(contact.points.iter().zip(applied.normal)).filter(|_| own.body.rigid.contact_monitor);
            for (number, (point, push)) in points {
                let depth = -point.separation * units_per_meter;
                if push.is_positive() || -depth <= space.state.settings.touch_distance() {
                    details.push(ContactDetail {
                        monitor: own.body.id,
                        other: other.collider.reference(other.body.id, index),
                        shape: own.collider.id,
                        position: second.body.center_at(&second.motion.pose) + point.anchor * units_per_meter,
                        normal: contact.normal * sign,
                        depth,
                        normal_impulse: push * units_per_meter * reduced_mass,
                        friction_impulse: applied.friction.mul_ratio(push * sign, pressure)
                            * units_per_meter
                            * reduced_mass,
                        rank: (contact.key.part, number),
                    });
                }
            }
        }
    }
    details.sort_unstable_by_key(|detail| (detail.monitor, detail.other, detail.shape, detail.rank));
}
