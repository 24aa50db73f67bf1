//! Which blocks have a table, and the library from which equal blocks share one.

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicU8, Ordering::Relaxed},
};

use bevy::platform::collections::{HashMap, HashSet};

use crate::{
    map::Graph,
    search::blocks::{Block, Ground, Table},
};

/// A block wants a table once floods have relaxed it this often without one.
const USES: u8 = 3;
/// The work that finding a table in the library counts as, and building one row of a new one.
const LOOKUP_WORK: u64 = 4;
const ROW_WORK: u64 = 14;

/// The tables of one profile. A block that has none is relaxed by the kernel, so they are right at
/// every moment. A block that has a link never gets one.
#[derive(Debug, Default)]
pub(crate) struct BlockTables {
    tables: Vec<Option<Table>>,
    uses: Vec<AtomicU8>,
    wanted: Mutex<Vec<Block>>,
    /// How many of `wanted` are in an order that does not depend on threads.
    sorted: usize,
}

impl Clone for BlockTables {
    fn clone(&self) -> Self {
        Self {
            tables: self.tables.clone(),
            uses: self.uses.iter().map(|uses| uses.load(Relaxed).into()).collect(),
            wanted: self.wanted.lock().unwrap_or_else(PoisonError::into_inner).clone().into(),
            sorted: self.sorted,
        }
    }
}

impl BlockTables {
    pub(super) fn new(graph: &Graph) -> Self {
        let mut tables = Self::default();
        tables.make_room(graph);
        tables
    }

    pub(super) fn make_room(&mut self, graph: &Graph) {
        self.uses.resize_with(4 * graph.pages.slot_count(), AtomicU8::default);
    }

    #[inline(always)]
    pub(crate) fn get(&self, block: Block) -> Option<&Table> {
        self.tables.get(block.0 as usize)?.as_ref()
    }

    /// Notes that a flood has relaxed `block` with the kernel.
    pub(crate) fn note_use(&self, block: Block) {
        let uses = &self.uses[block.0 as usize];
        if uses.load(Relaxed) < USES && uses.fetch_add(1, Relaxed) + 1 == USES {
            self.wanted.lock().unwrap_or_else(PoisonError::into_inner).push(block);
        }
    }

    pub(super) fn want_all(&mut self, graph: &Graph) {
        for block in graph.pages.iter().flat_map(Block::of_page) {
            (0..USES).for_each(|_| self.note_use(block));
        }
    }

    /// Drops the table of a block that has changed.
    pub(super) fn forget(&mut self, block: Block, library: &mut Library) {
        *self.uses[block.0 as usize].get_mut() = 0;
        let table = self.tables.get_mut(block.0 as usize).and_then(Option::take);
        library.idle_bytes += table.map_or(0, |table| table.bytes());
    }

    /// Gives tables to the blocks that want one, until about `allowance` work is done or there is no
    /// `room`. Returns the work.
    pub(super) fn build(
        &mut self,
        graph: &Graph,
        (library, room): (&mut Library, &mut usize),
        allowance: u64,
    ) -> u64 {
        let (wanted, mut work) = (self.wanted.get_mut().unwrap_or_else(PoisonError::into_inner), 0);
        wanted[self.sorted..].sort_unstable_by(|a, b| b.cmp(a));
        // Costs speed up every block that a search looks at, and ways only those on its path.
        let has_ways = graph.open_count() / 225 * Table::BYTES <= library.limit;
        while work < allowance
            && *room >= 2 * Table::BYTES
            && let Some(block) = wanted.pop()
        {
            let has_table = self.tables.get(block.0 as usize).is_some_and(Option::is_some);
            if has_table
                || !graph.pages.exists(block.slot())
                || block.linked(graph).next().is_some()
            {
                continue;
            }
            let table = library.tables.entry(Ground::of(graph, block).into()).or_insert_with_key(
                |ground| {
                    let table = Table::new(ground, graph.lattice, has_ways);
                    work += ROW_WORK * table.row_count() as u64;
                    library.bytes += Library::bytes_of(&table);
                    *room -= Library::bytes_of(&table);
                    table
                },
            );
            self.tables.resize(self.uses.len(), None);
            self.tables[block.0 as usize] = Some(table.clone());
            work += LOOKUP_WORK;
        }
        self.sorted = wanted.len();
        work
    }
}

/// The tables of all profiles, by the ground that they are for. A table that no block has any more
/// stays for a while, so a door that opens and shuts finds its two tables again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Library {
    tables: HashMap<Box<Ground>, Table>,
    pub bytes: usize,
    /// No more than this belongs to tables that no block has.
    pub idle_bytes: usize,
    /// The most that all tables of the grid may take.
    pub limit: usize,
}

impl Library {
    fn bytes_of(table: &Table) -> usize {
        table.bytes() + size_of::<Ground>() + 4 * size_of::<Table>()
    }

    /// Whether enough may be idle to be worth a [`sweep`](Self::sweep).
    pub(super) fn is_untidy(&self) -> bool {
        self.idle_bytes > self.bytes / 8 + 8 * Table::BYTES
    }

    /// Drops the tables that none of `users` has.
    pub(super) fn sweep<'a>(&mut self, users: impl Iterator<Item = &'a BlockTables>) {
        let used: HashSet<usize> =
            users.flat_map(|user| user.tables.iter().flatten()).map(Table::address).collect();
        self.tables.retain(|_, table| used.contains(&table.address()));
        (self.bytes, self.idle_bytes) = (self.tables.values().map(Self::bytes_of).sum(), 0);
    }
}
