//! Which cell an agent stands on.

use bevy::math::Vec2;

use super::NavAgent;
use crate::{
    PathError,
    grid::{Graph, Layout, Site},
    query::nearest_open,
};

/// How far an agent that is built over looks for open ground, in cells.
pub(super) const WAY_OUT: u32 = 16;
/// Positions are read this far along the way, in cells. A diagonal runs through the very corner
/// of the cells beside it, and rounding must not put the agent in one of them.
const LEAN: f32 = 0.01;

/// The site of an agent at `point`, and the nearest open one if that is blocked.
pub(crate) fn footing(
    layout: &Layout,
    graph: &Graph,
    agent: &NavAgent,
    point: Vec2,
    floor: i32,
) -> Result<(Site, Option<Site>), PathError> {
    let frame = layout.frame(floor);
    let lean =
        frame.to_lattice.transform_vector2(agent.stride.target - point).clamp_length_max(LEAN);
    let leaning = point + frame.to_world.transform_vector2(lean);
    let site = layout.site_at(point, floor, graph.size).ok_or(PathError::BadPosition)?;
    let ahead = layout.site_at(leaning, floor, graph.size).filter(|_| point == agent.stride.last);
    if let Some(open) =
        ahead.into_iter().chain([site]).find(|&site| graph.open_node(site).is_some())
    {
        return Ok((open, None));
    }
    let offset = layout.position(point, floor, graph.size) - site.at.as_vec2();
    let on_map = graph.shape.node(site).is_some();
    Ok((site, on_map.then(|| nearest_open(graph, site, offset, WAY_OUT)).flatten()))
}
