//! The one rule for ties: numbers that agree to 12 digits are equal, and the lower index wins.

/// The share of a number that may be rounding.
pub const TIE: f64 = 1e-12;
/// Searches score in bits or in shares of 1, by differences that cancel to within this.
const CANCELLATION: f64 = 1e-14;

/// A search's scores from here up to `best` are ties.
pub fn tie_floor(best: f64) -> f64 {
    best - TIE * best.abs() - CANCELLATION
}

/// An integer in the order of the weights of a solver, which leaves two more digits to rounding.
pub fn sort_key(weight: f64) -> i64 {
    const DROPPED_BITS: u32 = ((100.0 * TIE / f64::EPSILON) as u64).ilog2();
    let key = (weight.abs().to_bits() + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS;
    if weight < 0.0 { -(key as i64) } else { key as i64 }
}
