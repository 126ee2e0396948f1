//! The interactive terminal: its loop, its keys, its screen and its status line.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use crossterm::cursor::{self, MoveTo};
use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::style::Attribute::{Dim, Reset, Reverse};
use crossterm::style::Color::AnsiValue;
use crossterm::style::{Print, SetAttribute, SetBackgroundColor, SetForegroundColor};
use crossterm::terminal::{
    self, Clear, ClearType, DisableLineWrap, EnableLineWrap, EnterAlternateScreen,
    LeaveAlternateScreen,
};
use crossterm::{execute, queue};

use super::age_colours::AgeColours;
use super::canvas::{Canvas, Foreground, Glyph, mean_colours};
use super::keys::{Answer, RawMode};
use super::viewport::Viewport;
use super::{Chars, terminal_error};
use crate::error::{Error, Result};
use crate::generation::Generation;
use crate::life::{Blocks, Point, Rect};
use crate::numbers::brief;
use crate::render::Style;
use crate::run::Player;
use crate::simulation::Count;

/// The shortest time between frames while the pattern runs.
const FRAME: Duration = Duration::from_millis(30);
/// How often to check for signals when nothing else happens.
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// The shortest wait for a key. With a timeout of zero, crossterm would not check at all.
const MIN_WAIT: Duration = Duration::from_micros(200);

const HELP: [&str; 8] = [
    "Enter   run or pause         ] [     zoom in and out",
    "Space   one generation       arrows  pan",
    "Tab     100 generations      f       fit; again for all",
    "+ -     faster, slower       t       follow",
    "Ctrl-R  back to the start    l       mark dead cells",
    "q       quit                 c       colour on or off",
    "?       this help",
    "Backspace steps back, and any other key forward.",
];

/// Runs until the user quits or the run is cancelled, and then restores the terminal.
pub(crate) fn show(player: &mut Player, chars: Option<Chars>) -> Result<Answer> {
    let _screen = Screen::enter()?;
    let viewport = Viewport::new(chars, player.run.simulation.rule().is_hexagonal());
    let mut viewer = Viewer {
        player,
        viewport,
        // If the user chose the characters, show them without colour.
        age_colours: chars.is_none().then(AgeColours::default),
        follows: false,
        shows_all: false,
        fitted: None,
        marks_dead_cells: false,
        shows_help: false,
        problem: None,
        drawn: Vec::new(),
    };
    viewer.resize()?;
    match (chars, viewer.grid()) {
        (Some(_), Some(grid)) => viewer.viewport.put_in_corner(grid.corner()),
        _ => viewer.fit()?,
    }
    match viewer.run() {
        // Treat a terminal that has hung up as an interruption, not a failure.
        Err(Error::Write { .. }) => Ok(Answer::Interrupt),
        ending => ending,
    }
}

/// Keeps the terminal on its alternate screen until it is dropped.
struct Screen {
    _raw: RawMode,
}

impl Screen {
    fn enter() -> Result<Self> {
        let screen = Self { _raw: RawMode::enter()? };
        execute!(io::stdout(), EnterAlternateScreen, DisableLineWrap, cursor::Hide)
            .map_err(terminal_error)?;
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = execute!(
            io::stdout(),
            SetAttribute(Reset),
            cursor::Show,
            EnableLineWrap,
            LeaveAlternateScreen
        );
    }
}

struct Viewer<'a> {
    player: &'a mut Player,
    viewport: Viewport,
    age_colours: Option<AgeColours>,
    follows: bool,
    /// Whether fitting and following take in the spaceships that have escaped.
    shows_all: bool,
    /// The view after the key for fitting was last pressed, and the generation then.
    fitted: Option<(Blocks, u64)>,
    marks_dead_cells: bool,
    shows_help: bool,
    problem: Option<String>,
    /// What is on the screen. Only the rows that change are sent, which matters over SSH.
    drawn: Vec<Vec<Glyph>>,
}

impl Viewer<'_> {
    fn run(&mut self) -> Result<Answer> {
        let (mut is_stale, mut next_frame) = (true, Instant::now());
        while !self.player.run.canceller().is_cancelled() {
            if self.player.idle_for() == Some(Duration::ZERO) {
                match self.player.work(FRAME) {
                    Err(Error::OutOfMemory(why)) => self.problem = Some(why.to_string()),
                    other => other?,
                }
                is_stale = true;
            }
            let idle = self.player.idle_for();
            if is_stale && (idle != Some(Duration::ZERO) || Instant::now() >= next_frame) {
                let started = Instant::now();
                self.draw()?;
                // Leave at least half of the time for the simulation, however slow drawing is.
                (is_stale, next_frame) = (false, Instant::now() + started.elapsed().max(FRAME));
            }
            let mut wait = idle.unwrap_or(POLL_INTERVAL).clamp(MIN_WAIT, POLL_INTERVAL);
            while event::poll(std::mem::replace(&mut wait, MIN_WAIT)).map_err(terminal_error)? {
                match event::read().map_err(terminal_error)? {
                    Event::Resize(..) => self.resize()?,
                    Event::Key(key) if !key.is_release() => match Answer::of(key) {
                        Answer::GoOn => self.press(key)?,
                        answer => return self.finish_steps().map(|()| answer),
                    },
                    _ => continue,
                }
                (is_stale, next_frame) = (true, Instant::now());
            }
        }
        Ok(Answer::Interrupt)
    }

    /// Spends up to a second on steps that were asked for just before `q`, so that `-o` saves their
    /// result.
    fn finish_steps(&mut self) -> Result<()> {
        self.player.destination().map_or(Ok(()), |_| self.player.work(Duration::from_secs(1)))
    }

    fn press(&mut self, key: KeyEvent) -> Result<()> {
        self.problem = None;
        if std::mem::take(&mut self.shows_help) {
            return Ok(());
        }
        let player = &mut *self.player;
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char('r'), true) => self.go_back_to(0.into())?,
            (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => player.toggle(),
            // Any other control key only redraws the screen.
            (KeyCode::Esc, _) | (_, true) => self.drawn.clear(),
            (KeyCode::Backspace, _) => {
                let now = player.destination().unwrap_or_else(|| player.generation());
                self.go_back_to(now.saturating_sub(&1.into()))?
            }
            (KeyCode::Tab, _) => player.step(Player::BIG_STEP),
            (KeyCode::Char('+' | '='), _) => player.set_speed(player.speed().faster()),
            (KeyCode::Char('-' | '_'), _) => player.set_speed(player.speed().slower()),
            (KeyCode::Char(']'), _) => self.viewport.zoom(-1),
            (KeyCode::Char('['), _) => self.viewport.zoom(1),
            (KeyCode::Left, _) => self.pan(-1, 0),
            (KeyCode::Right, _) => self.pan(1, 0),
            (KeyCode::Up, _) => self.pan(0, -1),
            (KeyCode::Down, _) => self.pan(0, 1),
            (KeyCode::Char('f'), _) => self.fit_main_or_all()?,
            (KeyCode::Char('t'), _) => self.follows ^= true,
            (KeyCode::Char('l'), _) => self.marks_dead_cells ^= true,
            (KeyCode::Char('c'), _) => {
                self.age_colours = self.age_colours.is_none().then(AgeColours::default)
            }
            (KeyCode::Char('?'), _) => self.shows_help = true,
            _ => player.step(player.every),
        }
        Ok(())
    }

    /// Runs again from the start, as far as `generation`.
    fn go_back_to(&mut self, generation: Generation) -> Result<()> {
        let origin = self.player.run.simulation.start().clone();
        self.player.run.simulation.rewind(&origin)?;
        self.player.start_over();
        self.player.reach(generation);
        Ok(())
    }

    fn pan(&mut self, across: i64, down: i64) {
        self.follows = false;
        self.viewport.pan(Point::new(across, down));
    }

    fn grid(&self) -> Option<Rect> {
        self.player.run.simulation.universe().grid_rect()
    }

    /// The box around the cells that fitting and following keep in view.
    fn cells_to_show(&mut self) -> Result<Option<Rect>> {
        let simulation = &mut self.player.run.simulation;
        match simulation.bbox()? {
            Some(whole) if !self.shows_all => simulation.part_to_show(whole).map(Some),
            whole => Ok(whole),
        }
    }

    /// Fits the main part of the pattern. If the view has not moved since it did so, fits every cell.
    fn fit_main_or_all(&mut self) -> Result<()> {
        let generation = self.player.run.simulation.generation();
        let is_repeated = self.fitted.is_some_and(|(blocks, then)| {
            blocks == self.viewport.blocks() && (then == generation || self.player.is_playing())
        });
        self.shows_all = is_repeated && !self.shows_all;
        self.fit()?;
        self.fitted = Some((self.viewport.blocks(), generation));
        Ok(())
    }

    fn fit(&mut self) -> Result<()> {
        let live = self.cells_to_show()?;
        // On the infinite plane, leave the pattern some room to grow.
        let roomy = live.map(|live| live.grown(live.width.max(live.height) / 8 + 2));
        self.viewport.fit(self.grid().or(roomy).unwrap_or(Rect::new(0, 0, 1, 1)), 0);
        Ok(())
    }

    fn resize(&mut self) -> Result<()> {
        // A bare pseudo-terminal reports a size of zero.
        let size = terminal::size().ok().filter(|&(columns, rows)| columns > 0 && rows > 0);
        let (columns, rows) = size.unwrap_or((80, 24));
        (self.viewport.columns, self.viewport.rows) =
            (columns.min(2000).into(), usize::from(rows.min(1000)) - 1);
        self.drawn.clear();
        Ok(())
    }

    /// The status line. Parts are dropped from its end until it fits.
    fn status(&mut self) -> Result<String> {
        let population = self.player.run.simulation.exact_population()?;
        let (player, level) = (&*self.player, self.viewport.blocks().level);
        let state = match (self.problem.clone().or(player.reason()), player.is_playing()) {
            (Some(reason), _) => reason,
            (None, true) => format!("running, {}", player.speed()),
            (None, false) => format!("paused, {}", player.speed()),
        };
        let simulation = &player.run.simulation;
        let short = |count: Count| {
            count.to_u64().map_or_else(|| brief(&count.0), |count| count.to_string())
        };
        let counts =
            format!("gen {}  pop {}", short(simulation.exact_generation()), short(population));
        let mut parts = vec![counts, state];
        parts.extend((level > 0).then(|| format!("1:{}", 1u64 << level)));
        parts.extend(self.follows.then(|| "following".into()));
        parts.push("? help  q quit".into());
        parts.push(simulation.rule().to_string());
        parts.extend(simulation.rule().randomness().map(|randomness| randomness.describe()));
        parts.push(simulation.universe().describe());
        while parts.len() > 2 && parts.join(" | ").chars().count() >= self.viewport.columns {
            parts.pop();
        }
        Ok(format!(" {}", parts.join(" | ")))
    }

    fn draw(&mut self) -> Result<()> {
        let followed = if self.follows { self.cells_to_show()? } else { None };
        let (grid, simulation) = (self.grid(), &mut self.player.run.simulation);
        if let Some(live) = followed {
            let roomy = live.grown(1).intersection(simulation.universe().rect());
            self.viewport.keep_in_view(roomy.unwrap_or(live));
        }
        let (blocks, rule) = (self.viewport.blocks(), simulation.rule());
        let state_colours = Style::default().state_colours(blocks.level, rule);
        let map = &simulation.coloured_density(blocks.cells(), blocks, state_colours.as_ref())?;
        let ages = self.age_colours.as_mut();
        let colours = ages.and_then(|ages| ages.colours(map, rule, simulation.generation()));
        let colours = colours.or_else(|| mean_colours(map));
        let (viewport, marks_dead_cells) = (&self.viewport, self.marks_dead_cells);
        let mut rows = Canvas { viewport, map, colours, grid, rule, marks_dead_cells }.rows();
        rows.truncate(self.viewport.rows);
        if self.shows_help {
            for (row, line) in rows.iter_mut().zip([""].into_iter().chain(HELP).chain([""])) {
                row.iter_mut()
                    .zip(format!("  {line:<54}").chars())
                    .for_each(|(glyph, symbol)| *glyph = Glyph::new(symbol, Foreground::Plain));
            }
        }
        let status = self.status()?;
        self.send(rows, &status).map_err(terminal_error)
    }

    /// Writes the changed rows and the status line to the terminal, in one update.
    fn send(&mut self, rows: Vec<Vec<Glyph>>, status: &str) -> io::Result<()> {
        let mut out = Vec::new();
        queue!(out, terminal::BeginSynchronizedUpdate)?;
        for (number, row) in rows.iter().enumerate() {
            if self.drawn.get(number) != Some(row) {
                queue!(out, MoveTo(0, number as u16), Clear(ClearType::CurrentLine))?;
                write_row(&mut out, row)?;
            }
        }
        let width = self.viewport.columns;
        queue!(out, MoveTo(0, self.viewport.rows as u16), SetAttribute(Reverse))?;
        write!(out, "{status:<width$.width$}")?;
        queue!(out, SetAttribute(Reset), terminal::EndSynchronizedUpdate)?;
        self.drawn = rows;
        io::stdout().write_all(&out)?;
        io::stdout().flush()
    }
}

/// Writes a row without its trailing spaces. Colours are set once for each run of glyphs that share
/// them.
fn write_row(out: &mut Vec<u8>, row: &[Glyph]) -> io::Result<()> {
    let used = row.iter().rposition(|glyph| glyph.symbol != ' ').map_or(0, |last| last + 1);
    let colours = |glyph: &Glyph| (glyph.foreground, glyph.background);
    for run in row[..used].chunk_by(|a, b| colours(a) == colours(b)) {
        match run[0].foreground {
            Foreground::Plain => {}
            Foreground::Faint => queue!(out, SetAttribute(Dim))?,
            Foreground::Colour(colour) => queue!(out, SetForegroundColor(AnsiValue(colour)))?,
        }
        if let Some(colour) = run[0].background {
            queue!(out, SetBackgroundColor(AnsiValue(colour)))?;
        }
        let text: String = run.iter().map(|glyph| glyph.symbol).collect();
        queue!(out, Print(text), SetAttribute(Reset))?;
    }
    Ok(())
}
