//! The vectors that a row of a block is held in.

use std::sync::LazyLock;

use fearless_simd::{Level, SimdIntElement, prelude::*, u8x16, u16x16, u32x16};

#[cfg(test)]
thread_local! {
    /// Lets a test try the vectors of a lesser CPU.
    pub(crate) static LEVEL: core::cell::Cell<Option<Level>> = const { core::cell::Cell::new(None) };
}

/// The widest vectors that this CPU has. All arithmetic is on integers, so each gives the same results.
#[inline]
pub(super) fn level() -> Level {
    static WIDEST: LazyLock<Level> = LazyLock::new(Level::new);
    #[cfg(test)]
    if let Some(level) = LEVEL.get() {
        return level;
    }
    *WIDEST
}

/// A cost inside one block, above that of its cheapest seed. Sums saturate at `NONE`.
pub(crate) trait Lane: SimdIntElement + Ord + From<u8> + Into<u32> {
    type Row<S: Simd>: SimdInt<S, Element = Self, Array = [Self; 16]>;

    const NONE: Self;
    /// Seeds below this can be relaxed together.
    const REACH: u32;
    /// No step from a cost below this can saturate. It and `REACH` add up to less than `NONE`.
    const SAFE: Self;

    fn from_bytes<S: Simd>(simd: S, bytes: &[u8; 16]) -> Self::Row<S>;
    fn to_bytes<S: Simd>(row: Self::Row<S>) -> [u8; 16];
    /// Both keep `NONE`.
    fn from_wide<S: Simd>(row: u32x16<S>) -> Self::Row<S>;
    fn to_wide<S: Simd>(row: Self::Row<S>) -> u32x16<S>;
}

impl Lane for u16 {
    type Row<S: Simd> = u16x16<S>;

    const NONE: Self = Self::MAX;
    const REACH: u32 = 25_000;
    const SAFE: Self = 40_000;

    #[inline(always)]
    fn from_bytes<S: Simd>(simd: S, bytes: &[u8; 16]) -> u16x16<S> {
        let (low, high) = u8x16::load_array_ref(simd, bytes).widen();
        low.combine(high)
    }

    #[inline(always)]
    fn to_bytes<S: Simd>(row: u16x16<S>) -> [u8; 16] {
        let (low, high) = row.split();
        low.relaxed_narrow(high).to_array()
    }

    #[inline(always)]
    fn from_wide<S: Simd>(row: u32x16<S>) -> u16x16<S> {
        let (low, high) = row.split();
        low.saturating_narrow(high)
    }

    #[inline(always)]
    fn to_wide<S: Simd>(row: u16x16<S>) -> u32x16<S> {
        let (low, high) = row.widen();
        let wide = low.combine(high);
        wide.simd_eq(u32::from(Self::MAX)).select(u32x16::splat(row.token(), u32::MAX), wide)
    }
}

impl Lane for u32 {
    type Row<S: Simd> = u32x16<S>;

    const NONE: Self = Self::MAX;
    const REACH: u32 = 1 << 30;
    const SAFE: Self = 1 << 31;

    #[inline(always)]
    fn from_bytes<S: Simd>(simd: S, bytes: &[u8; 16]) -> u32x16<S> {
        u16::to_wide(u16::from_bytes(simd, bytes))
    }

    #[inline(always)]
    fn to_bytes<S: Simd>(row: u32x16<S>) -> [u8; 16] {
        u16::to_bytes(u16::from_wide(row))
    }

    #[inline(always)]
    fn from_wide<S: Simd>(row: u32x16<S>) -> u32x16<S> {
        row
    }

    #[inline(always)]
    fn to_wide<S: Simd>(row: u32x16<S>) -> u32x16<S> {
        row
    }
}
