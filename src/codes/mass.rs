//! Weights and entropies as integers. Their sums are exact, so equal tables tie exactly.

/// In units of 2^-56 bits.
pub type Entropy = i64;
const PER_BIT: f64 = (1u64 << 56) as f64;

/// An entropy, or a difference of them that cannot be negative, less its rounding.
#[inline]
pub fn bits(entropy: Entropy) -> f64 {
    if entropy < 1 << 10 { 0.0 } else { entropy as f64 / PER_BIT }
}

/// What a cell with this share of the rows adds to an entropy: -p log p.
pub fn term_of(share: f64) -> Entropy {
    if share > 0.0 { (-share * share.log2() * PER_BIT) as Entropy } else { 0 }
}

/// Mutual information over the mean of two entropies, given their sum.
pub fn symmetric_uncertainty(shared: Entropy, entropies: Entropy) -> f64 {
    if bits(shared) > 0.0 { 2.0 * shared as f64 / entropies as f64 } else { 0.0 }
}

/// Whether the weights are whole, and small enough to add up exactly.
pub fn are_repeats(weights: &[f64]) -> bool {
    weights.iter().sum::<f64>() < 1e15
        && weights.iter().all(|&weight| weight == weight as u64 as f64)
}

/// Whole weights of up to this typical size are repeats of a row.
const MOST_REPEATS: f64 = 10.0;

/// How many observations rows of these weights are worth.
///
/// Small whole weights are repeats. Large ones say how many people a row of a survey stands for,
/// and add no evidence, so that they are worth Kish's (1965) effective number of rows, as
/// fractional weights are. From [`MOST_REPEATS`] to its square, the one turns into the other.
/// The `textbook` takes all whole weights for repeats.
pub fn observations_of(weights: &[f64], textbook: bool) -> f64 {
    let sum: f64 = weights.iter().sum();
    let typical = weights.iter().map(|weight| weight * weight).sum::<f64>() / sum;
    if !are_repeats(weights) {
        sum / typical
    } else if textbook || typical <= MOST_REPEATS {
        sum
    } else {
        sum / typical * (MOST_REPEATS * MOST_REPEATS / typical).max(1.0)
    }
}

/// The rows' classes and masses. A mass is a weight in whole units.
pub struct Rows {
    pub class_of: Vec<u32>,
    /// The mass of each class.
    pub classes: Vec<u64>,
    /// Whether the classes are bins of a quantity, in order.
    pub ordered: bool,
    pub total: u64,
    /// The number of rows that have mass.
    pub carriers: usize,
    /// Absent where every row has mass 1.
    masses: Option<Vec<u64>>,
    rows_per_mass: f64,
    terms: Vec<Entropy>,
}

impl Rows {
    pub fn new(class_of: &[u32], classes: usize, weights: &[f64], ordered: bool) -> Self {
        let sum: f64 = weights.iter().sum();
        let whole = are_repeats(weights);
        let unit = if whole { 1.0 } else { sum / (1u64 << 52) as f64 };
        let masses = (weights.iter().any(|&weight| weight != 1.0))
            .then(|| weights.iter().map(|weight| (weight / unit).ceil() as u64).collect());
        let carried = || class_of.iter().zip(weights).filter(|&(_, &weight)| weight > 0.0);
        let mut numbers: Vec<u32> = (0..classes as u32).collect();
        if !ordered {
            // Numbered as they first appear, so that nothing depends on their labels.
            let (mut seen, mut next) = (vec![false; classes], 0..);
            for (&class, _) in
                carried().filter(|&(&c, _)| !std::mem::replace(&mut seen[c as usize], true))
            {
                numbers[class as usize] = next.next().unwrap_or_default();
            }
        }
        let mut rows = Self {
            class_of: class_of.iter().map(|&class| numbers[class as usize]).collect(),
            carriers: carried().count(),
            classes: vec![0; classes],
            ordered,
            total: 0,
            masses,
            rows_per_mass: 1.0,
            terms: Vec::new(),
        };
        for row in 0..class_of.len() {
            rows.classes[rows.class_of[row] as usize] += rows.mass(row);
        }
        rows.total = rows.classes.iter().sum();
        let tabled = if whole { rows.total.min(4 * rows.carriers as u64) } else { 0 };
        rows.terms = (0..=tabled).map(|mass| rows.compute_term(mass)).collect();
        rows.worth(observations_of(weights, false))
    }

    /// The same rows, as this many observations.
    pub fn worth(self, observations: f64) -> Self {
        Self { rows_per_mass: observations / self.total as f64, ..self }
    }

    pub fn count(&self) -> usize {
        self.class_of.len()
    }

    pub fn is_weighted(&self) -> bool {
        self.masses.is_some()
    }

    #[inline(always)]
    pub fn mass(&self, row: usize) -> u64 {
        self.masses.as_ref().map_or(1, |masses| masses[row])
    }

    #[inline(always)]
    pub fn mass_of(&self, rows: impl ExactSizeIterator<Item = usize>) -> u64 {
        match &self.masses {
            Some(masses) => rows.map(|row| masses[row]).sum(),
            None => rows.len() as u64,
        }
    }

    /// How many observations a mass stands for.
    #[inline]
    pub fn observations(&self, mass: u64) -> f64 {
        mass as f64 * self.rows_per_mass
    }

    /// [`term_of`] a cell of this mass.
    #[inline(always)]
    pub fn term(&self, mass: u64) -> Entropy {
        self.terms.get(mass as usize).copied().unwrap_or_else(|| self.compute_term(mass))
    }

    pub fn entropy(&self, cells: &[u64]) -> Entropy {
        cells.iter().map(|&mass| self.term(mass)).sum()
    }

    #[inline(never)]
    fn compute_term(&self, mass: u64) -> Entropy {
        term_of(mass as f64 / self.total as f64)
    }
}
