//! The search. A candidate's errors are penalised by its rank correlation with the picks, and
//! shared with those picks that carry the same information.

use super::Profiles;
use crate::codes::{Partner, Tally, symmetric_uncertainty};
use crate::error::Result;
use crate::exec::Context;
use crate::search::Search;
use crate::ties::tie_floor;

/// The penalty fades by this factor with each pick.
const FADING: f64 = 0.95;

/// A threshold of 1 turns its measure off.
#[derive(Clone, Copy)]
pub struct Rules {
    pub correlation_threshold: f64,
    pub information_threshold: f64,
    /// Whether to count only the tasks that a candidate improves.
    pub balances: bool,
}

pub struct Watermelon<'a> {
    picks: Picks<'a>,
    candidates: Vec<Candidate>,
    /// The last pick, until the candidates have been compared with it.
    unseen: Option<usize>,
}

struct Picks<'a> {
    profiles: &'a Profiles,
    rules: Rules,
    count: usize,
    /// Picks x tasks.
    stored: Vec<f64>,
}

struct Candidate {
    column: usize,
    /// The largest with any pick.
    correlation: f64,
    /// The picks whose information passes the threshold, and by how much.
    kin: Vec<(usize, f64)>,
}

fn activation(value: f64, threshold: f64) -> f64 {
    if value > threshold && threshold < 1.0 {
        ((value - threshold) / (1.0 - threshold)).min(1.0)
    } else {
        0.0
    }
}

impl<'a> Watermelon<'a> {
    pub fn new(profiles: &'a Profiles, rules: Rules) -> Self {
        let varied = (0..profiles.codes.columns()).filter(|&at| !profiles.codes.is_constant(at));
        let candidate = |column| Candidate { column, correlation: 0.0, kin: Vec::new() };
        let picks = Picks { profiles, rules, count: 0, stored: Vec::new() };
        Self { picks, candidates: varied.map(candidate).collect(), unseen: None }
    }

    /// Picks x tasks: the errors that the picks have come to. Constants have none.
    pub fn errors(self) -> Vec<f64> {
        self.picks.stored
    }

    fn compare_with_last_pick(&mut self, ctx: &Context) -> Result<()> {
        let Some(pick) = self.unseen.take() else { return Ok(()) };
        let (Picks { profiles, rules, count, .. }, codes) =
            (&self.picks, &self.picks.profiles.codes);
        let (unit, partner) = (profiles.unit_ranks(pick), Partner::of_column(codes, pick)?);
        let cost = self.candidates.len() * codes.cost_per_column() * 4;
        let size = (self.candidates.len() / 32).clamp(1, 4096);
        ctx.map_with(
            cost,
            self.candidates.chunks_mut(size),
            Tally::default,
            |tally, candidates| {
                for Candidate { column, correlation, kin } in candidates {
                    if rules.correlation_threshold < 1.0 {
                        *correlation = correlation.max(profiles.correlation(*column, &unit));
                    }
                    let own = codes.entropy(*column);
                    let passes = |shared| {
                        let information = symmetric_uncertainty(shared, own + partner.entropy);
                        Some(activation(information, rules.information_threshold))
                            .filter(|&a| a > 0.0)
                    };
                    // Two columns share at most the smaller entropy.
                    if passes(own.min(partner.entropy)).is_some() {
                        let shared = own - codes.entropy_given(*column, &partner, tally);
                        kin.extend(passes(shared).map(|strength| (count - 1, strength)));
                    }
                }
                Ok(())
            },
        )?;
        Ok(())
    }
}

impl Search for Watermelon<'_> {
    fn propose(&mut self, ctx: &Context) -> Result<Option<usize>> {
        self.compare_with_last_pick(ctx)?;
        let (picks, tasks) = (&self.picks, self.picks.profiles.tasks);
        let mut means = vec![0.0; tasks];
        for (at, error) in picks.stored.iter().enumerate() {
            means[at % tasks] += error / picks.count as f64;
        }
        let (cost, blocks) =
            (self.candidates.len() * (20 + 4 * tasks), self.candidates.chunks(1024));
        let merits = ctx.map_with(cost, blocks, Default::default, |(own, eased), candidates| {
            let merits = candidates.iter().map(|candidate| {
                picks.weigh(candidate, own, eased, |_, _, _| ());
                let (mut performance, mut balance) = (0.0, 0.0);
                for ((own, eased), mean) in own.iter().zip(eased.iter()).zip(&means) {
                    performance -= own - eased;
                    balance += (mean - (own - eased)).max(0.0);
                }
                [performance, balance]
            });
            Ok(merits.collect::<Vec<_>>())
        })?;
        let merits = || merits.iter().flatten();
        let best = |rule: usize| merits().map(|merit| merit[rule]).fold(f64::MIN, f64::max);
        let rule = usize::from(picks.rules.balances && tie_floor(best(1)) > 0.0);
        let floor = tie_floor(best(rule));
        Ok(merits().position(|merit| merit[rule] >= floor).map(|at| self.candidates[at].column))
    }

    fn accept(&mut self, ctx: &Context, column: usize) -> Result<f64> {
        self.compare_with_last_pick(ctx)?;
        let Ok(at) = self.candidates.binary_search_by_key(&column, |c| c.column) else {
            return Ok(0.0);
        };
        let (candidate, tasks) = (self.candidates.remove(at), self.picks.profiles.tasks);
        let (mut own, mut stored) = (Vec::new(), self.picks.stored.clone());
        let ease = |pick: usize, task: usize, by| stored[pick * tasks + task] -= by;
        self.picks.weigh(&candidate, &mut own, &mut Vec::new(), ease);
        stored.extend(&own);
        (self.picks.stored, self.unseen) = (stored, Some(column));
        self.picks.count += 1;
        Ok(1.0 - own.iter().sum::<f64>() / tasks as f64)
    }
}

impl Picks<'_> {
    /// Sets `own` to the candidate's error on each task after it has met every pick, and `eased`
    /// to what it takes off the picks' errors. `ease` hears of that by pick and task.
    #[inline(always)]
    fn weigh(
        &self,
        candidate: &Candidate,
        own: &mut Vec<f64>,
        eased: &mut Vec<f64>,
        mut ease: impl FnMut(usize, usize, f64),
    ) {
        let tasks = self.profiles.tasks;
        let redundancy = activation(candidate.correlation, self.rules.correlation_threshold);
        let spared = if redundancy > 0.0 {
            1.0 - redundancy * FADING.powi(self.count as i32 - 1)
        } else {
            1.0
        };
        // Each pick moves the error towards 1 by the same share.
        let penalise = |own: &mut [f64], picks: usize| {
            if spared < 1.0 {
                let share = 1.0 - spared.powi(picks as i32);
                own.iter_mut().for_each(|error| *error += share * (1.0 - *error));
            }
        };
        self.profiles.errors(candidate.column).clone_into(own);
        eased.clear();
        eased.resize(tasks, 0.0);
        let mut met = 0;
        for &(pick, strength) in &candidate.kin {
            penalise(own, pick - std::mem::replace(&mut met, pick));
            for (task, (own, stored)) in
                own.iter_mut().zip(&self.stored[pick * tasks..]).enumerate()
            {
                let by = spared * strength * (stored - *own).max(0.0);
                eased[task] += by;
                ease(pick, task, by);
                *own -= strength * (*own - stored).max(0.0);
            }
        }
        penalise(own, self.count - met);
    }
}
