//! Exact search block by block.
//!
//! A *block* is 16 by 16 cells, and shares its four *sides* with the blocks around it. A *flood*
//! keeps costs only on the sides, in one *lane* for each cell. It takes the block whose lanes look
//! most promising, and works out what they offer to all its other lanes at once: from the block's
//! table if it has one, and otherwise with the kernel.

mod block;
mod borders;
mod departure;
mod flood;
mod guide;
mod inside;
mod kernel;
mod search;
mod sparse;
mod table;
mod vectors;
mod walker;

#[cfg(test)]
pub(crate) use self::vectors::LEVEL;
pub(crate) use self::{
    block::{Block, Ground},
    borders::{Borders, NONE, Point, Points, Sides},
    flood::{Course, DIRECT_WORK, Flood},
    inside::Inside,
    kernel::Flow,
    search::{BlockScratch, BlockSearch},
    table::Table,
    walker::Walker,
};
