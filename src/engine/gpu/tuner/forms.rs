//! The launch configurations that suit a job: the one to start with, and those to try against it.
//!
//! A run starts with the form that won the most similar race on a real GPU. Where there has been no
//! such race, it takes the sheet that leaves the busiest multiprocessor the fewest rows to compute.
//! That count says nothing of barriers or of registers, so it never chooses between workgroups, or
//! between sheets and walks. Only timing does.

use super::measured;
use crate::engine::circuit::Circuit;
use crate::engine::gpu::kernel::{Fixed, MAX_WORKGROUP};
use crate::engine::gpu::launch::LaunchConfig;
use crate::engine::gpu::{Barriers, Exchange, KernelConfig, Method};
use crate::life::Size;
use crate::life::rule::AlternatingRule;

/// A sheet with fewer rows in each invocation spends too much on trading them. A rule whose circuit
/// leaves room for no more starts with a walk.
const MIN_GOOD_SHEET_ROWS: u32 = 3;

/// Everything about a job that affects which form is fastest, apart from the adapter's name.
#[derive(Clone, Copy)]
pub(in crate::engine::gpu) struct Forms {
    pub kernel: KernelConfig,
    pub rule_pair: AlternatingRule,
    pub size: Size,
    /// Whether the grid has dead edges.
    pub has_walls: bool,
}

impl Forms {
    /// The form to use until something has been timed on this adapter.
    pub fn first_guess(&self) -> LaunchConfig {
        let kernel = &self.kernel;
        let Fixed { method, sheet_workgroup, barriers, .. } = kernel.fixed;
        let has_fixed_sheet = sheet_workgroup.is_some() || barriers.is_some();
        let barriers = barriers.unwrap_or(Barriers::Two);
        match method {
            Some(Method::Walk { strips }) => return LaunchConfig::walk(kernel, strips),
            Some(Method::Sheet { rows }) => {
                let sheet =
                    LaunchConfig::sheet(kernel, sheet_workgroup, barriers, kernel.generations);
                return sheet.with_rows(sheet.rows().unwrap_or(0).max(rows));
            }
            None => {}
        }
        if kernel.fixed == Fixed::NOTHING
            && let Some(winner) = self.measured()
        {
            return winner;
        }
        // Without subgroups a walk meets barriers at every shift, so any sheet is better.
        let suits_walk = kernel.is_general
            && kernel.sheet_rows < MIN_GOOD_SHEET_ROWS
            && kernel.exchange == Exchange::Subgroup;
        if kernel.range > 1 || suits_walk && !has_fixed_sheet {
            return LaunchConfig::walk(kernel, 64 * kernel.units);
        }
        // A rule that has not been raced takes the workgroup that won under Life.
        let workgroup = sheet_workgroup.or_else(|| {
            let mut winners = self.winners("Life").into_iter();
            Some(winners.find(|winner| winner.barriers != Barriers::Zero)?.workgroup)
        });
        let generations = self.pass_length(kernel.sheet_workgroup(workgroup, barriers));
        let shortest = LaunchConfig::sheet(kernel, workgroup, barriers, generations);
        self.heights_of(shortest).first().copied().unwrap_or(shortest)
    }

    /// The few forms that a run tries by itself, starting with the first guess.
    pub fn shortlist(&self) -> Vec<LaunchConfig> {
        let guess = self.first_guess();
        let mut forms = vec![guess];
        if guess.barriers == Barriers::Two {
            forms.push(LaunchConfig { barriers: Barriers::One, ..guess });
        }
        for workgroup in [MAX_WORKGROUP, 128, 64] {
            let sheets = self.sheets(workgroup, Barriers::One, self.pass_length(workgroup));
            forms.extend(sheets.first());
        }
        let subgroup = self.kernel.subgroup;
        forms.extend(self.sheets(subgroup, Barriers::Zero, self.pass_length(subgroup)).first());
        forms.extend(
            [32, 128].map(|each| LaunchConfig::walk(&self.kernel, each * self.kernel.units)),
        );
        self.distinct(forms)
    }

    /// Every form that `lifewarp bench tune` times, starting with the shortlist.
    pub fn all(&self) -> Vec<LaunchConfig> {
        let mut forms = self.shortlist();
        let mut shapes = vec![(self.kernel.subgroup, Barriers::Zero)];
        for workgroup in [128, MAX_WORKGROUP, 192, 64] {
            shapes.extend([(workgroup, Barriers::One), (workgroup, Barriers::Two)]);
        }
        for (workgroup, barriers) in shapes {
            let usual = self.pass_length(workgroup);
            for (generations, count) in [(usual, 2), (2 * usual, 1), (usual.div_ceil(2), 1)] {
                forms.extend(self.sheets(workgroup, barriers, generations).into_iter().take(count));
            }
        }
        for each in [16, 32, 64, 128] {
            forms.push(LaunchConfig::walk(&self.kernel, each * self.kernel.units));
        }
        let walk = LaunchConfig::walk(&self.kernel, 128 * self.kernel.units);
        forms.push(LaunchConfig { workgroup: 128, ..walk });
        self.distinct(forms)
    }

    /// Keeps the first of `forms`, and one of each other that this job allows.
    fn distinct(&self, mut forms: Vec<LaunchConfig>) -> Vec<LaunchConfig> {
        let (first, mut seen) = (forms[0], std::collections::HashSet::new());
        forms.retain(|&form| (form == first || self.allows(form)) && seen.insert(form));
        forms
    }

    /// Whether the adapter can run `form` on this job, within its registers.
    pub fn allows(&self, form: LaunchConfig) -> bool {
        let (kernel, LaunchConfig { workgroup, barriers, generations, .. }) = (&self.kernel, form);
        let has_subgroups = kernel.exchange == Exchange::Subgroup;
        let fits = match form.method {
            Method::Sheet { rows } => {
                kernel.range == 1
                    && !kernel.is_random
                    && (has_subgroups || barriers != Barriers::Zero)
                    && workgroup == kernel.sheet_workgroup(Some(workgroup), barriers)
                    && rows >= kernel.min_sheet_rows(workgroup, generations)
                    && rows <= kernel.max_sheet_rows(workgroup)
            }
            // The two-state walk costs double at dead edges, and runs out of registers with a large
            // circuit, which is when it is not unrolled.
            Method::Walk { .. } => {
                (kernel.is_general || has_subgroups && kernel.unrolls_walk && !self.has_walls)
                    && generations <= kernel.walk_generations
            }
        };
        fits && kernel.generations.is_multiple_of(generations)
    }

    /// The rule's class. The same form should be the fastest for all the rules of a class.
    pub fn rules(&self) -> String {
        let KernelConfig { planes, range, circuit_gates, .. } = self.kernel;
        match Circuit::new(self.rule_pair) {
            Circuit::Conway => "Life".into(),
            Circuit::Counting(_) => "Life-like".into(),
            Circuit::General => format!(
                "{planes}-bit states, range {range}, up to {} gates",
                circuit_gates.next_power_of_two()
            ),
        }
    }

    /// The winner of the most similar race, adapted to this job.
    fn measured(&self) -> Option<LaunchConfig> {
        let mut winners = self.winners(&self.rules());
        // Life-like rules differ from Life by only a few gates.
        if let Circuit::Counting(_) = Circuit::new(self.rule_pair) {
            winners.extend(self.winners("Life"));
        }
        let winner = winners.into_iter().find(|&winner| self.allows(winner))?;
        // On a narrow or a short grid, a shorter sheet may need no more strips.
        let strips = |form: LaunchConfig| form.strip_count(&self.kernel, self.size);
        let shorter = (1..winner.rows().unwrap_or(0)).map(|rows| winner.with_rows(rows));
        let mut shorter = shorter.filter(|&form| self.allows(form));
        Some(shorter.find(|&form| strips(form) == strips(winner)).unwrap_or(winner))
    }

    /// The forms that won under `rules` in races like this job, from the most like to the least.
    fn winners(&self, rules: &str) -> Vec<LaunchConfig> {
        let scaled = |winner: measured::Winner| {
            let mut form = LaunchConfig::parse(winner.form, &self.kernel)?;
            if let Method::Walk { strips } = &mut form.method {
                *strips = (*strips * self.kernel.units).div_ceil(winner.units);
            }
            Some(form)
        };
        let winners = measured::winners(measured::TABLE, &self.kernel, rules, self.size);
        winners.into_iter().filter_map(scaled).collect()
    }

    /// The usual length of a pass, for sheets in this workgroup.
    fn pass_length(&self, workgroup: u32) -> u32 {
        let kernel = &self.kernel;
        if kernel.fixed.has_pass_length {
            return kernel.generations;
        }
        // On a busy GPU, the two halos may take a seventh of the tallest sheet. Otherwise they may
        // take half, since the cost of a dispatch matters more than the wasted rows.
        let height = kernel.max_sheet_rows(workgroup) * workgroup / kernel.lanes;
        let is_busy = kernel.is_for_hardware && measured::fills_device(kernel, self.size);
        let longest = height / if is_busy { 14 } else { 4 };
        kernel.generations.min(1 << longest.max(2).ilog2())
    }

    /// The useful sheets of one kind, as [`Self::heights_of`] orders them.
    fn sheets(&self, workgroup: u32, barriers: Barriers, generations: u32) -> Vec<LaunchConfig> {
        if workgroup < self.kernel.lanes {
            return Vec::new();
        }
        self.heights_of(LaunchConfig::sheet(&self.kernel, Some(workgroup), barriers, generations))
    }

    /// `sheet` at each useful height, in order of the work for the busiest multiprocessor.
    fn heights_of(&self, sheet: LaunchConfig) -> Vec<LaunchConfig> {
        let heights = 1..=self.kernel.max_sheet_rows(sheet.workgroup);
        let mut sheets: Vec<_> = heights.map(|rows| sheet.with_rows(rows)).collect();
        sheets.retain(|&sheet| self.allows(sheet));
        // A taller sheet that needs as many strips as a shorter one only wastes rows.
        sheets.dedup_by_key(|sheet| sheet.strip_count(&self.kernel, self.size));
        // Trading rows costs about as much as computing one more.
        sheets.sort_by_key(|sheet| {
            let strips = sheet.strip_count(&self.kernel, self.size);
            strips.div_ceil(self.kernel.units.into()) * u64::from(sheet.rows().unwrap_or(0) + 1)
        });
        sheets
    }
}

#[cfg(test)]
impl Forms {
    /// An H100's settings.
    pub const H100: KernelConfig = KernelConfig {
        vendor: 0x10de,
        units: 132,
        workgroup_bytes: 49_152,
        ..KernelConfig::HARDWARE.with_three_input_gates()
    };

    /// The forms for a torus of this size on a device that need not be there.
    pub fn on(device: KernelConfig, rule: &str, [width, height]: [u32; 2], tuning: &str) -> Self {
        let rule_pair = AlternatingRule::new(rule.parse().unwrap(), Default::default());
        let size = Size { width, height };
        let kernel = device.for_job(Some(size), rule_pair, &tuning.parse().unwrap());
        Self { kernel, rule_pair, size, has_walls: false }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::tuning::MAX_SHEET_ROWS;

    #[test]
    fn a_run_starts_with_the_measured_winner_wherever_that_is_a_guide() {
        let guess =
            |device, rule, size| Forms::on(device, rule, size, "").first_guess().to_string();
        let table = measured::winners(
            measured::TABLE,
            &Forms::H100,
            "Life",
            Size::new(65_536, 65_536).unwrap(),
        );
        assert_eq!(guess(Forms::H100, "Life", [65_536; 2]), table[0].form);
        assert_eq!(guess(Forms::H100, "Life", [262_144; 2]), table[0].form);

        // No race has been run on a maker's card, or on a grid of these proportions.
        let unknown = KernelConfig { vendor: 1, ..Forms::H100 };
        for (size, expected) in [
            ([65_536; 2], "sheet=17,sheet-workgroup=256,barriers=2,generations=16"),
            ([4096; 2], "sheet=8,sheet-workgroup=256,barriers=2,generations=32"),
        ] {
            assert_eq!(guess(unknown, "Life", size), expected);
        }
        assert!(
            Forms::on(Forms::H100, "Life", [4_000_000, 100], "").first_guess().rows() < Some(12)
        );
        for rule in ["Brian's Brain", "WireWorld", "LifeHistory", "B013568/S01"] {
            assert!(guess(unknown, rule, [65_536; 2]).starts_with("sheet="), "{rule}");
        }
    }

    #[test]
    fn every_form_is_valid_and_its_text_selects_it() {
        let narrow =
            KernelConfig { subgroup: 8, workgroup_bytes: 16_384, ..KernelConfig::HARDWARE };
        let devices = [Forms::H100, KernelConfig::HARDWARE.without_subgroups(), narrow];
        for device in devices {
            for rule in ["Life", "B2-a/S12", "B013568/S01", "WireWorld", "345/2/256", "Bosco"] {
                for size in [[1, 1], [200, 5000], [4096; 2], [65_536; 2]] {
                    let forms = Forms::on(device, rule, size, "");
                    for form in forms.all() {
                        let text = form.to_string();
                        assert!(form.rows() <= Some(MAX_SHEET_ROWS), "{text}");
                        assert!(form.max_strip_rows(&forms.kernel, 1) > 0, "{text}");
                        assert_eq!(LaunchConfig::parse(&text, &forms.kernel), Some(form));
                        assert_eq!(Forms::on(device, rule, size, &text).first_guess(), form);
                    }
                }
            }
        }
    }

    #[test]
    fn a_run_tries_each_workgroup_and_each_number_of_barriers() {
        for rule in ["Life", "Brian's Brain"] {
            let forms = Forms::on(Forms::H100, rule, [65_536; 2], "").shortlist();
            let has = |part: &str| forms.iter().any(|form| form.to_string().contains(part));
            let parts = ["=256,", "=128,", "=64,", "barriers=0", "barriers=1", "strips="];
            assert!(parts.into_iter().all(has) && forms.len() <= 8, "{forms:?}");
        }
    }
}
