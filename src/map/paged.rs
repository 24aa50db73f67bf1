//! A value for each node, in memory only for the pages that have been written to.

use super::pages::{PAGE, index_of, slot_of};

#[derive(Clone, Debug)]
pub(crate) struct Paged<T> {
    pages: Vec<Option<Box<[T; PAGE]>>>,
    /// The value of a node that was never written.
    blank: T,
}

impl<T: Copy> Paged<T> {
    pub(crate) const PAGE_BYTES: usize = PAGE * size_of::<T>();

    pub(crate) fn new(blank: T) -> Self {
        Self { pages: Vec::new(), blank }
    }

    #[inline(always)]
    pub(crate) fn page(&self, slot: u32) -> Option<&[T; PAGE]> {
        self.pages.get(slot as usize)?.as_deref()
    }

    #[inline(always)]
    pub(crate) fn get(&self, node: u32) -> &T {
        self.page(slot_of(node)).map_or(&self.blank, |page| &page[index_of(node)])
    }

    #[inline(always)]
    pub(crate) fn page_mut(&mut self, slot: u32) -> &mut [T; PAGE] {
        if self.pages.len() <= slot as usize {
            self.pages.resize(slot as usize + 1, None);
        }
        self.pages[slot as usize].get_or_insert_with(|| Self::new_page(self.blank))
    }

    #[cold]
    #[inline(never)]
    fn new_page(blank: T) -> Box<[T; PAGE]> {
        Box::new([blank; PAGE])
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, node: u32) -> &mut T {
        &mut self.page_mut(slot_of(node))[index_of(node)]
    }

    /// Makes a page blank, and frees its memory.
    pub(crate) fn forget(&mut self, slot: u32) {
        self.pages.get_mut(slot as usize).map(Option::take);
    }
}
