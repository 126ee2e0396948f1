//! Collisions of gliders, with each other or with a target.
//!
//! Call each glider, and the target, a *body*. [`enumeration`] lists every distinct collision of two
//! bodies. It then runs each, and finds every way in which a third can hit it, sooner or later. That
//! gives a *table* of a few million collisions, in about a second. The third body may be the target,
//! whose [`placements`] beside a collision of two gliders are found in the same way.
//!
//! Four bodies have too many collisions for a table. So [`Collisions`] cycles through the table's
//! first rows, and adds *extra* gliders whose lanes and timings come from a hash of the collision's
//! number. If an extra glider would have come near another body on its way in, a different one is
//! chosen. `shaders/soups/start-collision.wgsl` does the same on a GPU.
//!
//! Ids count the collisions, so neither the table's order nor the hash may ever change.

mod contact;
mod enumeration;
mod family;
mod glider;
mod placements;

pub(in crate::search) use family::{Collisions, MAX_GLIDERS, MAX_TARGET_PERIOD, NEAR_WORDS};
