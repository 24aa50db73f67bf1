//! How overlapping discs push each other.

use core::ops::Range;

use bevy::{math::IVec4, platform::collections::HashMap, prelude::*};

/// A disc heeds this many others at most in each bucket, so a dense heap costs no more.
const MOST_NEIGHBOURS: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct Disc {
    pub centre: Vec2,
    pub radius: f32,
    pub floor: i32,
}

impl Disc {
    /// Radii of one class are within a factor of four. Each class has buckets of its own size, so that
    /// one giant does not put all the others in one bucket.
    fn class(&self) -> i32 {
        (self.radius.to_bits() >> 24) as i32
    }

    fn bucket(&self, (class, side): (i32, f32)) -> IVec4 {
        (self.centre / side).floor().as_ivec2().extend(self.floor).extend(class)
    }
}

/// Half of the way out of each overlap, summed for each disc.
pub(super) fn pushes(discs: &[Disc]) -> Vec<Vec2> {
    let mut classes: Vec<(i32, f32)> = Vec::new();
    for disc in discs {
        match classes.iter_mut().find(|class| class.0 == disc.class()) {
            Some((_, side)) => *side = side.max(2.0 * disc.radius),
            None => classes.push((disc.class(), 2.0 * disc.radius)),
        }
    }
    let own = |disc: &Disc| classes.iter().find(|class| class.0 == disc.class()).copied();
    let mut sorted: Vec<(IVec4, usize)> =
        discs.iter().filter_map(|disc| Some(disc.bucket(own(disc)?))).zip(0..).collect();
    sorted.sort_unstable_by_key(|&(IVec4 { x, y, z, w }, index)| (w, z, y, x, index));
    let mut buckets: HashMap<IVec4, Range<usize>> = HashMap::with_capacity(discs.len());
    for (place, &(bucket, _)) in sorted.iter().enumerate() {
        buckets.entry(bucket).or_insert(place..place).end += 1;
    }
    let mut pushes = vec![Vec2::ZERO; discs.len()];
    // The buckets around the last one, which the next disc mostly shares.
    let (mut middle, mut near) = (None, Vec::<&Range<usize>>::new());
    for &class in &classes {
        for &(own, index) in sorted.iter().filter(|(bucket, _)| bucket.w <= class.0) {
            let bucket = discs[index].bucket(class);
            if middle.replace(bucket) != Some(bucket) {
                let around = (0..9).map(|at| IVec4::new(at % 3 - 1, at / 3 - 1, 0, 0));
                near.clear();
                near.extend(around.filter_map(|by| buckets.get(&bucket.saturating_add(by))));
            }
            for &range in &near {
                let Range { start, end } = *range;
                let first = if end - start > MOST_NEIGHBOURS {
                    start + index % (end - start)
                } else {
                    start
                };
                for place in (first..end).chain(start..first).take(MOST_NEIGHBOURS) {
                    let other = sorted[place].1;
                    let push = push(discs, index, other);
                    pushes[index] += push;
                    if own.w < class.0 {
                        // It does not look among smaller discs itself.
                        pushes[other] -= push;
                    }
                }
            }
        }
    }
    pushes
}

fn push(discs: &[Disc], own: usize, other: usize) -> Vec2 {
    let apart = discs[own].centre - discs[other].centre;
    let reach = discs[own].radius + discs[other].radius;
    if own == other || apart.length_squared() >= reach * reach {
        return Vec2::ZERO;
    }
    // Two on one point part along a line of their own.
    let parting =
        || Vec2::from_angle((own + other) as f32 * 2.4) * if own < other { 1.0 } else { -1.0 };
    apart.try_normalize().unwrap_or_else(parting) * (reach - apart.length()) / 2.0
}
