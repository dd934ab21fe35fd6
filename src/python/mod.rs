//! The `featsel._featsel` module. `python/featsel/_featsel.pyi` gives its types.

mod arguments;
mod blocks;
mod forest;
mod gram_schmidt;
mod information;
mod job;
mod kernels;
mod matrix;
mod models;
mod neighbours;
mod search;
mod summary;
mod text;
mod watermelon;

use pyo3::prelude::*;

#[pymodule]
mod _featsel {
    #[pymodule_export]
    use super::{
        blocks::{
            advance_criterion, are_repeats, count_tables, cuts_of_sketch, entropies,
            merge_sketches, observations_of, sketch,
        },
        forest::forest_importances,
        gram_schmidt::{Basis, first_remainders, gram_schmidt, next_remainders},
        information::{BinnedTable, apply_cuts, find_cuts},
        kernels::{apply_kernel, kernel_expansion, kernel_matrix, saliency, solve_dual, train_svm},
        matrix::{bounds, find_columns, is_canonical, project, row_hashes},
        models::{eliminate_by_linear_svm, group_lasso},
        neighbours::{pair_differences, relief_sums, relieff, rrelieff, surf},
        search::{eliminate, search, tie_floor},
        summary::{count_between, exact_pvalues, extent, gini_gains, summarize},
        text::{parse_libsvm, parse_nips},
        watermelon::watermelon,
    };
    use crate::{codes, summary, ties};

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MOST_BINS: usize = codes::MOST_BINS;
    #[pymodule_export]
    const USUAL_BINS: usize = codes::USUAL_BINS;
    #[pymodule_export]
    const LARGEST: f64 = summary::LARGEST;
    #[pymodule_export]
    const SMALLEST: f64 = summary::SMALLEST;
    #[pymodule_export]
    const TIE: f64 = ties::TIE;
}
