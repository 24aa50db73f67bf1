//! Values for a few of many numbers, packed together so that they stay in the cache.

#[derive(Clone, Debug)]
pub(super) struct Sparse<T> {
    /// Where the value of each number is. Place 0 holds the value of all that were never written.
    places: Vec<u32>,
    values: Vec<T>,
    keys: Vec<u32>,
}

impl<T: Default> Default for Sparse<T> {
    fn default() -> Self {
        Self { places: Vec::new(), values: vec![T::default()], keys: Vec::new() }
    }
}

impl<T: Default> Sparse<T> {
    #[inline(always)]
    pub(super) fn get(&self, key: u32) -> &T {
        &self.values[self.places.get(key as usize).copied().unwrap_or(0) as usize]
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, key: u32) -> &mut T {
        if self.places.len() <= key as usize {
            self.make_room(key);
        }
        let place = &mut self.places[key as usize];
        if *place == 0 {
            *place = self.values.len() as u32;
            self.values.push(T::default());
            self.keys.push(key);
        }
        &mut self.values[*place as usize]
    }

    pub(super) fn has(&self, key: u32) -> bool {
        self.places.get(key as usize).is_some_and(|&place| place != 0)
    }

    #[cold]
    fn make_room(&mut self, key: u32) {
        self.places.resize((key as usize + 1).next_multiple_of(256), 0);
    }

    /// The numbers that have been written, oldest first.
    pub(super) fn keys(&self) -> &[u32] {
        &self.keys
    }

    pub(super) fn clear(&mut self) {
        for key in self.keys.drain(..) {
            self.places[key as usize] = 0;
        }
        self.values.truncate(1);
    }

    pub(super) fn bytes(&self) -> usize {
        self.values.capacity() * size_of::<T>() + 4 * (self.places.len() + self.keys.len())
    }
}
