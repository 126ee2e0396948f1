//! The suites: what each one measures, and the project's performance targets.

use std::num::NonZeroUsize;

use super::benchmark::Bound::{AtLeast, AtMost};
use super::benchmark::{Benchmark, Contender, Results, Unit};
use super::engines::{WARM_UP_GENERATIONS, rate, thumbnail, time, whole_run};
use super::workload::Workload;
use super::{auto, files, golly, hashlife, host, noise, processes, rules, search, sweep, tune};
use crate::cli::output;
use crate::engine::EngineKind::{self, Auto, Cpu, Gpu, GpuCell, Reference};
use crate::engine::{self, Adapter, InstructionSet, Options};
use crate::error::Result;
use crate::life::{Rule, Size, Topology};
use crate::run::RunOptions;
use crate::simulation::Until;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Suite {
    /// Each engine on soups of each size, on both topologies and two rules
    Sizes,
    /// The engines against Golly's QuickLife and the textbook kernel
    Rivals,
    /// Awkward sizes and other rules, against the best case
    Shapes,
    /// Other families of rules and twisted grids, against Life and against Golly
    Rules,
    /// Synchrony and noise, against Life and against NumPy
    Noise,
    /// The infinite plane, and patterns that are mostly empty or still
    Sparse,
    /// The auto engine against the fastest of the others, on soups and Golly's patterns
    Auto,
    /// HashLife against Golly's, on its own patterns; takes several minutes
    Hashlife,
    /// The same under rules of many states
    States,
    /// Short runs of Golly's loops, ants, machines and long ranges, against its best algorithm
    Everyday,
    /// The soup search against QuickLife, and its other starts against soups
    Search,
    /// A sweep of small grids, against a loop over `run`
    Sweep,
    /// What --until, --stats and a picture cost
    Watch,
    /// Saving and loading RLE
    Files,
    /// 131072x131072: its rate and its memory
    Huge,
    /// Two ranks against one; needs mpirun and the mpi feature
    Cluster,
    /// Frame rate, response and idle load; opens a window, and takes several minutes
    Window,
    /// The host's side of a GPU job and of a cluster's, beside a simulated H100; needs no GPU
    Host,
    /// Every form of the GPU's kernel at each size; later runs take the fastest
    Tune,
}

pub(super) struct Settings {
    /// The adapter, threads and tuning. If it names an engine, only that engine is timed.
    pub options: Options,
    pub adapter: Option<Adapter>,
    pub rounds: usize,
    pub sides: std::ops::RangeInclusive<u32>,
    /// Shrinks every workload, only to show that the benchmarks run.
    pub is_quick: bool,
    /// The rule under which the kernel's forms are raced.
    pub rule: Rule,
}

impl Settings {
    pub fn run(&self, suite: Suite, mut report: impl FnMut(Results) -> Result<()>) -> Result<()> {
        let benchmarks = match suite {
            Suite::Sizes => self.sizes()?,
            Suite::Rivals => self.rivals(),
            Suite::Shapes => self.shapes()?,
            Suite::Rules => self.rules()?,
            Suite::Noise => self.noise()?,
            Suite::Sparse => self.sparse(),
            Suite::Auto => auto::benchmarks(&self.options, self.is_hardware(Gpu), self.is_quick),
            Suite::Hashlife => {
                hashlife::run(&hashlife::TWO_STATES, self.rounds, self.is_quick, &mut report)?;
                hashlife::threads_on_soups(self.is_quick)?
            }
            Suite::States => {
                return hashlife::run(&hashlife::MORE_STATES, self.rounds, self.is_quick, report);
            }
            Suite::Everyday => {
                return hashlife::run(&hashlife::EVERYDAY, self.rounds, self.is_quick, report);
            }
            Suite::Search => self.search(),
            Suite::Sweep => vec![sweep::benchmark(self.count(10_000))],
            Suite::Watch => self.watch(),
            Suite::Files => vec![self.files()],
            Suite::Huge => self.huge(),
            Suite::Cluster => vec![self.cluster()],
            Suite::Window => vec![self.window()],
            Suite::Host => self.host(),
            Suite::Tune => return self.tune(report),
        };
        benchmarks
            .into_iter()
            .try_for_each(|benchmark| report(benchmark.run(self.rounds, !self.is_quick)?))
    }

    fn is_hardware(&self, engine: EngineKind) -> bool {
        matches!(engine, Gpu | GpuCell)
            && self.adapter.as_ref().is_some_and(|adapter| !adapter.software)
    }

    /// Whether this machine can run `engine`, and `--engine` allows it.
    fn has(&self, engine: EngineKind) -> bool {
        let can_run = self.adapter.is_some() || !matches!(engine, Gpu | GpuCell);
        can_run && [Auto, engine].contains(&self.options.engine)
    }

    fn available(&self, engines: &[EngineKind]) -> Vec<EngineKind> {
        engines.iter().copied().filter(|&engine| self.has(engine)).collect()
    }

    fn on(&self, engine: EngineKind) -> Options {
        let adapter = self.options.adapter.clone().filter(|_| matches!(engine, Gpu | GpuCell));
        Options { engine, adapter, ..self.options.clone() }
    }

    /// The options for `engine`, with one more tuning setting.
    fn tuned(&self, engine: EngineKind, setting: &str) -> Options {
        Options { tuning: format!("{},{setting}", self.options.tuning), ..self.on(engine) }
    }

    /// A grid's side, reduced under `--quick`.
    fn side(&self, full: u32) -> u32 {
        if self.is_quick { (full / 64).max(64) } else { full }
    }

    /// A number of generations or soups, reduced under `--quick`.
    fn count(&self, full: u64) -> u64 {
        if self.is_quick { full.div_ceil(64).next_multiple_of(32) } else { full }
    }

    /// A soup that keeps `engine` busy for about a second, for a whole number of passes.
    fn soup(&self, side: u32, engine: EngineKind) -> Workload {
        let area = u64::from(side).pow(2);
        let generations = match (engine, self.is_hardware(engine)) {
            (Gpu, true) => ((1 << 44) / area).clamp(256, 4096),
            (GpuCell, true) => ((1 << 35) / area).clamp(32, 1024),
            (GpuCell | Reference, _) => {
                return Workload::soup(side, ((1 << 25) / area).clamp(2, self.count(32)));
            }
            _ => ((1 << 37) / area).clamp(64, 1024),
        };
        Workload::soup(side, WARM_UP_GENERATIONS + self.count(generations).next_multiple_of(32))
    }

    /// Measures the cell updates a second of `engine` on such a soup.
    fn soup_rate(&self, name: &str, side: u32, engine: EngineKind) -> Contender {
        rate(name, self.soup(side, engine), self.on(engine))
    }

    fn sizes(&self) -> Result<Vec<Benchmark>> {
        let mut benchmarks = Vec::new();
        let hardware = self.adapter.as_ref().filter(|adapter| !adapter.software);
        let fullest = hardware.and_then(|adapter| adapter.largest_side);
        let mut sides: Vec<u32> = (4..=10).map(|power| 1 << (2 * power)).collect();
        sides.retain(|&side| fullest.is_none_or(|fullest| side < fullest));
        sides.extend(fullest.map(|side| side / 32 * 31));
        sides.push(*self.sides.end());
        sides.retain(|side| self.sides.contains(side) && *side <= Size::LONGEST_SIDE);
        sides.sort_unstable();
        sides.dedup();
        for side in sides {
            let mut benchmark = Benchmark::new(format!("Soups of {side}x{side}"));
            for engine in self.available(&[Gpu, Cpu, GpuCell, Reference]) {
                let (largest, largest_varied) = match engine {
                    Gpu if self.is_hardware(engine) => (u32::MAX, 65536),
                    // A CPU takes minutes on larger grids, so it needs an explicit `--largest`.
                    Gpu | Cpu if *self.sides.end() == u32::MAX => (65536, 16384),
                    Gpu | Cpu => (u32::MAX, 16384),
                    _ => (4096, 1024),
                };
                let soup = self.soup(side, engine);
                for topology in [Topology::Torus, Topology::Bounded] {
                    for rule in ["B3/S23", "B36/S23"] {
                        let is_base_case = (topology, rule) == (Topology::Torus, "B3/S23");
                        if side <= if is_base_case { largest } else { largest_varied } {
                            let name = format!("{engine}, {topology}, {rule}");
                            let workload = Workload { topology, rule: rule.parse()?, ..soup };
                            benchmark.add(rate(&name, workload, self.on(engine)));
                        }
                    }
                }
            }
            benchmarks.push(benchmark);
        }
        Ok(benchmarks)
    }

    /// A soup on the infinite plane, which is where QuickLife is fastest.
    fn soup_on_plane(&self) -> Workload {
        let soup = Workload::soup(self.side(4096), self.count(1000));
        Workload { topology: Topology::Infinite, ..soup }
    }

    fn rivals(&self) -> Vec<Benchmark> {
        let (small, large) = (self.side(4096), self.side(16384));
        let mut dense = Benchmark::new(format!(
            "A {large}x{large} torus against Q, which is QuickLife on an infinite {small}x{small} soup"
        ));
        golly::add_to(&mut dense, "Q", self.soup_on_plane(), Unit::UpdatesPerSecond);
        if self.has(Cpu) {
            let threads = self.options.threads.or(NonZeroUsize::new(2));
            for set in InstructionSet::available().map(InstructionSet::name) {
                let name = format!("cpu, {set}");
                let options = Options { threads, ..self.tuned(Cpu, &format!("isa={set}")) };
                dense.add(rate(&name, self.soup(large, Cpu), options));
                let target = matches!(set, "avx512" | "avx2").then_some(AtLeast(40.0));
                dense.ratio(&name, "Q", target);
            }
        }
        if self.has(Gpu) {
            dense.add(self.soup_rate("gpu", large, Gpu));
            dense.add(self.soup_rate("gpu-cell", small, GpuCell));
            dense.ratio("gpu", "Q", Some(AtLeast(4.0)));
            dense.ratio("gpu", "gpu-cell", (!self.is_hardware(Gpu)).then_some(AtLeast(250.0)));
        }

        let generations = self.count(64);
        let workload = Workload::soup(small, generations);
        let mut torus =
            Benchmark::new(format!("A {small}x{small} torus for {generations} generations"));
        golly::add_to(&mut torus, golly::NAME, workload, Unit::Seconds);
        for engine in self.available(&[Cpu, Gpu]) {
            torus.add(time(&engine.to_string(), workload, self.on(engine)));
            torus.ratio(golly::NAME, &engine.to_string(), None);
        }

        let mut start = Benchmark::new("lifewarp run glider --size 64 -n 100");
        let glider = Workload { pattern: Some("glider"), ..Workload::soup(64, 100) };
        start.add(processes::whole_time("the whole process", glider));
        start.target("the whole process", AtMost(0.05));
        vec![dense, torus, start]
    }

    fn rules(&self) -> Result<Vec<Benchmark>> {
        let mut benchmarks = Vec::new();
        for engine in self.available(&[Cpu, Gpu]) {
            let generations = match (self.is_quick, engine) {
                (true, _) => 16,
                (_, Gpu) if !self.is_hardware(Gpu) => 384,
                _ => 1536,
            };
            // Compiling a GPU kernel for each rule is too slow for `--quick`.
            if !(self.is_quick && engine == Gpu && self.options.engine == Auto) {
                let soup = Workload::soup(self.side(4096), generations);
                benchmarks.push(rules::against_life(soup, &self.tuned(engine, "sleepless"))?);
            }
        }
        if golly::is_installed() && self.has(Cpu) {
            let one_thread = Options { threads: Some(NonZeroUsize::MIN), ..self.on(Cpu) };
            benchmarks
                .push(rules::against_golly(Workload::soup(self.side(1024), 24), &one_thread)?);
        }
        Ok(benchmarks)
    }

    fn noise(&self) -> Result<Vec<Benchmark>> {
        let on = |engine| {
            noise::benchmark(self.soup(self.side(4096), engine), &self.tuned(engine, "sleepless"))
        };
        self.available(&[Cpu, Gpu]).into_iter().map(on).collect()
    }

    fn shapes(&self) -> Result<Vec<Benchmark>> {
        let (side, mut benchmarks) = (self.side(16384), Vec::new());
        for engine in self.available(&[Cpu, Gpu]) {
            let best = self.soup(side, engine);
            let mut benchmark = Benchmark::new(format!(
                "{engine} against its best case, a {side}x{side} torus under B3/S23"
            ));
            benchmark.add(rate("best case", best, self.on(engine)));
            let odd = Workload { size: Some(Size { width: side - 1, height: side - 3 }), ..best };
            let odd_target = (engine == Gpu).then_some(0.85);
            let cases = [
                ("odd torus", odd, odd_target),
                ("odd bounded grid", Workload { topology: Topology::Bounded, ..odd }, odd_target),
                ("B36/S23", Workload { rule: "B36/S23".parse()?, ..best }, Some(0.6)),
            ];
            for (name, workload, least) in cases {
                benchmark.add(rate(name, workload, self.on(engine)));
                benchmark.ratio(name, "best case", least.map(AtLeast));
            }
            benchmark.add(rate("sleep switched off", best, self.tuned(engine, "sleepless")));
            benchmark.ratio("best case", "sleep switched off", Some(AtLeast(0.95)));
            benchmarks.push(benchmark);
        }
        if self.has(Cpu) {
            let mut benchmark = Benchmark::new("cpu beyond its caches");
            let [small, large] = [4096, 65536].map(|side| self.side(side));
            let names = [small, large].map(|side| format!("{side}x{side}"));
            benchmark.add(self.soup_rate(&names[0], small, Cpu));
            benchmark.add(self.soup_rate(&names[1], large, Cpu));
            benchmark.ratio(&names[1], &names[0], Some(AtLeast(0.8)));
            benchmarks.push(benchmark);
        }
        Ok(benchmarks)
    }

    fn sparse(&self) -> Vec<Benchmark> {
        let (workload, side) = (self.soup_on_plane(), self.side(4096));
        let mut soup = Benchmark::new(format!(
            "A {side}x{side} soup on the infinite plane for {} generations",
            workload.generations
        ));
        golly::add_to(&mut soup, golly::NAME, workload, Unit::Seconds);
        for engine in self.available(&[Cpu, Gpu]) {
            soup.add(time(&engine.to_string(), workload, self.on(engine)));
            let least = if engine == Cpu { 8.0 } else { 1.0 };
            soup.ratio(golly::NAME, &engine.to_string(), Some(AtLeast(least)));
        }

        let workload = Workload::classic("gosper-gun", self.count(100_000));
        let mut gun =
            Benchmark::new(format!("Gosper's gun to generation {}", workload.generations));
        golly::add_to(&mut gun, golly::NAME, workload, Unit::Seconds);
        // Use a new process each round, since HashLife would find a repeated run in its cache.
        gun.add(processes::whole_time("auto", workload));
        gun.add(processes::memory("auto's memory", workload, Auto));
        gun.ratio(golly::NAME, "auto", Some(AtLeast(1.0)));
        gun.target("auto's memory", AtMost(300e6));

        let workload = Workload::classic("rabbits", self.count(17_331));
        let mut rabbits = Benchmark::new(format!("Rabbits to generation {}", workload.generations));
        golly::add_to(&mut rabbits, golly::NAME, workload, Unit::Seconds);
        rabbits.add(processes::whole_time("auto, the whole process", workload));
        rabbits.ratio(golly::NAME, "auto, the whole process", Some(AtLeast(1.0)));

        let side = self.side(65536);
        let mut glider = Benchmark::new(format!(
            "On a {side}x{side} torus: a glider for 10,000 generations, and a soup for only 100"
        ));
        for engine in self.available(&[Cpu, Gpu]) {
            let names = ["glider", "soup"].map(|what| format!("{engine}, {what}"));
            let workload =
                Workload { pattern: Some("glider"), ..Workload::soup(side, self.count(10_000)) };
            glider.add(time(&names[0], workload, self.on(engine)));
            glider.add(time(&names[1], Workload::soup(side, self.count(100)), self.on(engine)));
            glider.ratio(&names[1], &names[0], Some(AtLeast(1.0)));
        }
        vec![soup, gun, rabbits, glider]
    }

    fn search(&self) -> Vec<Benchmark> {
        let mut others = Vec::new();
        let mut benchmark = Benchmark::new("Soups of C1 under B3/S23, and QuickLife's rate Q");
        if self.has(Cpu) {
            let soup = self.soup_on_plane();
            golly::add_to(&mut benchmark, search::QUICKLIFE_RATE, soup, Unit::UpdatesPerSecond);
            search::on_the_cpu(&mut benchmark, self.count(50_000), &self.on(Cpu));
            others.push(search::sources(self.count(50_000), &self.on(Cpu)));
            others.push(search::small_patterns(if self.is_quick { 6 } else { 10 }, &self.on(Cpu)));
        }
        if self.has(Gpu) {
            let is_hardware = self.is_hardware(Gpu);
            let soups = self.count(if is_hardware { 20_000_000 } else { 10_000 });
            search::on_the_gpu(&mut benchmark, soups, &self.on(Gpu), is_hardware);
            // A million soups take 200 MB as RLE.
            others.push(search::sources(soups.min(1_000_000), &self.on(Gpu)));
        }
        [benchmark].into_iter().chain(others).collect()
    }

    fn watch(&self) -> Vec<Benchmark> {
        let soup = |side| Workload::soup(self.side(side), self.count(2048));
        let acorn = Workload::classic("acorn", self.count(5120));
        let jobs = [(Cpu, soup(8192)), (Gpu, soup(4096)), (Cpu, acorn), (Gpu, acorn)];
        let mut benchmarks = Vec::new();
        for (engine, workload) in jobs.into_iter().filter(|&(engine, _)| self.has(engine)) {
            let arguments = workload.arguments().join(" ");
            let mut benchmark = Benchmark::new(format!("Watching `{arguments}` on {engine}"));
            let plain = RunOptions { engine: self.on(engine), ..RunOptions::default() };
            benchmark.add(whole_run("unwatched", workload, plain.clone()));
            // The workloads are too short to meet any of these conditions.
            let until = |until| RunOptions { until: Some(until), ..plain.clone() };
            let cases = [
                ("--until still", until(Until::Still), 0.75),
                ("--until periodic", until(Until::Periodic), 0.75),
                ("--until settled", until(Until::Settled), 0.6),
                ("--stats", RunOptions { stats: Some("stats.csv".into()), ..plain.clone() }, 0.6),
            ];
            for (name, options, least) in cases {
                benchmark.add(whole_run(name, workload, options));
                benchmark.ratio("unwatched", name, Some(AtLeast(least)));
            }
            benchmarks.push(benchmark);
        }
        let side = self.side(65536);
        for engine in self.available(&[Cpu, Gpu]) {
            let mut benchmark =
                Benchmark::new(format!("A thumbnail of a {side}x{side} soup on {engine}"));
            benchmark.add(thumbnail(Workload::soup(side, 0), self.on(engine)));
            benchmark.ratio("its blocks counted", "its population counted", Some(AtMost(2.0)));
            benchmarks.push(benchmark);
        }
        benchmarks
    }

    fn host(&self) -> Vec<Benchmark> {
        let sides = if self.is_quick { 1024..=4096 } else { self.sides.clone() };
        let mut benchmarks = host::jobs(&sides);
        if self.is_quick || *self.sides.end() >= 1 << 20 {
            let scale = if self.is_quick { 128 } else { 1 };
            benchmarks.extend([8, 64].map(|ranks| host::shard(ranks, scale)));
        }
        if benchmarks.is_empty() {
            let why = "its sizes are powers of two from 1024, and none is in range";
            benchmarks.push(Benchmark::left_out("The host's side", why));
        }
        benchmarks
    }

    fn tune(&self, mut report: impl FnMut(Results) -> Result<()>) -> Result<()> {
        if !self.has(Gpu) {
            let note = Benchmark::left_out("The kernel's forms", "only the gpu engine has them");
            return report(note.run(0, false)?);
        }
        let is_hardware = self.is_hardware(Gpu) || engine::is_taken_for_hardware(&self.options);
        // Each size class is twice the area of the last.
        let sides =
            (20..=32).map(|power| (2f64.powi(power).sqrt().ceil() as u32).next_multiple_of(32));
        let largest = if self.is_hardware(Gpu) { 65536 } else { 1024.max(*self.sides.start()) };
        let mut sides: Vec<u32> =
            sides.filter(|&side| self.sides.contains(&side) && side <= largest).collect();
        if sides.is_empty() {
            sides.push(*self.sides.start());
        }
        for side in sides {
            let soup = self.soup(side, Gpu);
            let most = WARM_UP_GENERATIONS + ((1 << 41) / soup.area()).next_multiple_of(32);
            let generations = soup.generations.min(most);
            let race = tune::Race {
                workload: Workload { generations, rule: self.rule, has_every_state: false, ..soup },
                options: self.on(Gpu),
                rounds: self.rounds,
                is_short: self.is_quick || !self.is_hardware(Gpu),
                caches_winner: is_hardware && !self.is_quick,
            };
            race.run(&mut report)?;
        }
        Ok(())
    }

    fn files(&self) -> Benchmark {
        let side = self.side(16384);
        let mut benchmark = Benchmark::new(format!("A {side}x{side} soup as RLE"));
        benchmark.add(files::save_and_load(Workload::soup(side, 0)));
        for name in ["save", "load"] {
            benchmark.target(name, AtLeast(100e6));
        }
        benchmark
    }

    fn huge(&self) -> Vec<Benchmark> {
        let [usual, huge] = [16384, 131_072].map(|side| self.side(side));
        let mut square = Benchmark::new(format!("{huge}x{huge} against {usual}x{usual}"));
        let mut thin = Benchmark::new("Thin grids");
        for engine in self.available(&[Cpu, Gpu]) {
            let names = [usual, huge].map(|side| format!("{engine}, {side}"));
            square.add(self.soup_rate(&names[0], usual, engine));
            square.add(self.soup_rate(&names[1], huge, engine));
            square.ratio(&names[1], &names[0], Some(AtLeast(0.8)));
            if !self.is_hardware(engine) {
                let (name, workload) = (format!("{engine}, memory"), Workload::soup(huge, 32));
                square.add(processes::memory(&name, workload, engine));
                square.target(&name, AtMost(workload.area() as f64 * 2.2 / 8.0 + 400e6));
            }
            for (width, height) in [(self.side(4_000_000), 100), (100, self.side(4_000_000))] {
                let size = Size { width, height };
                let workload = Workload { size: Some(size), ..Workload::soup(1, 96) };
                thin.add(rate(&format!("{engine}, {size}"), workload, self.on(engine)));
            }
        }
        vec![square, thin]
    }

    fn cluster(&self) -> Benchmark {
        let side = self.side(16384);
        let title = format!("Ranks of one thread on a {side}x{side} soup");
        if !cfg!(feature = "mpi") {
            return Benchmark::left_out(title, "this build lacks the mpi feature");
        }
        let mut benchmark = Benchmark::new(title);
        let soup = Workload::soup(side, self.count(1024));
        benchmark.add(processes::ranks("1 rank", soup, 1, 1));
        benchmark.add(processes::ranks("2 ranks", soup, 2, 1));
        // Two threads in one process show how much a second core can give on this machine.
        benchmark.add(processes::ranks("2 threads instead", soup, 1, 2));
        benchmark.ratio("2 ranks", "1 rank", Some(AtLeast(1.8)));
        benchmark.ratio("2 ranks", "2 threads instead", None);
        benchmark
    }

    fn window(&self) -> Benchmark {
        const SMOOTH: &str = "frames at the slowest zoom";
        const IDLE: &str = "share of a core, paused";
        const ANSWER: &str = "slowest answer to a pan or a zoom";
        const WHILE_BUSY: &str = "the same while saving or changing the rule";
        const AT_FIRST: &str = "the same on the first use of a zoom or a look";
        const PAUSE: &str = "slowest pause";
        const IN_A_STEP: &str = "slowest answer in HashLife's long steps";
        // Nothing else is printed until the last round has ended.
        let windows = 3 * (self.rounds + 1);
        output::note(format!("the window opens {windows} times, for about 25 seconds each"));
        let [small, large] = [4096, 32768].map(|side| self.side(side));
        let mut benchmark = Benchmark::new(format!(
            "The window at 1280x720: frames and load at {small}x{small}, answers at {large}x{large}"
        ));
        benchmark.add(processes::window(
            small,
            &[],
            &[
                ("frames_per_second", SMOOTH, Unit::FramesPerSecond),
                ("idle_share", IDLE, Unit::Ratio),
            ],
        ));
        benchmark.add(processes::window(
            large,
            &[],
            &[
                ("answer_seconds", ANSWER, Unit::Seconds),
                ("busy_answer_seconds", WHILE_BUSY, Unit::Seconds),
                ("first_answer_seconds", AT_FIRST, Unit::Seconds),
                ("pause_seconds", PAUSE, Unit::Seconds),
            ],
        ));
        // HashLife's steps are slowest on a fresh soup.
        benchmark.add(processes::window(
            self.side(1024),
            &["--engine=hashlife"],
            &[("answer_seconds", IN_A_STEP, Unit::Seconds)],
        ));
        benchmark.target(SMOOTH, AtLeast(20.0));
        benchmark.target(IDLE, AtMost(0.02));
        for answer in [ANSWER, WHILE_BUSY, AT_FIRST, PAUSE, IN_A_STEP] {
            benchmark.target(answer, AtMost(0.05));
        }
        benchmark
    }
}
