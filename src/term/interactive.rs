//! The interactive terminal: its loop, its screen and its status line.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event};
use crossterm::style::{
    Attribute, Color, Print, SetAttribute, SetBackgroundColor, SetForegroundColor,
};
use crossterm::{cursor, execute, queue, terminal};

use super::age_colours::AgeColours;
use super::canvas::{Canvas, Foreground, Glyph};
use super::keys::{self, Action, Answer, HELP, RawMode};
use super::viewport::Viewport;
use super::{Chars, terminal_error};
use crate::error::{Error, Result};
use crate::life::{DensityMap, Rect};
use crate::numbers::brief;
use crate::run::Player;
use crate::simulation::Count;

/// The shortest time between frames while the pattern runs.
const FRAME: Duration = Duration::from_millis(30);
/// How often to check for signals when nothing else happens.
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// The shortest wait for a key. With a timeout of zero, crossterm would not check at all.
const MIN_WAIT: Duration = Duration::from_micros(200);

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
        execute!(
            io::stdout(),
            terminal::EnterAlternateScreen,
            terminal::DisableLineWrap,
            cursor::Hide
        )
        .map_err(terminal_error)?;
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = execute!(
            io::stdout(),
            SetAttribute(Attribute::Reset),
            cursor::Show,
            terminal::EnableLineWrap,
            terminal::LeaveAlternateScreen
        );
    }
}

struct Viewer<'a> {
    player: &'a mut Player,
    viewport: Viewport,
    age_colours: Option<AgeColours>,
    follows: bool,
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
                    Event::Key(key) if !key.is_release() => match keys::action(key) {
                        Action::Leave(answer) => return self.finish_steps().map(|()| answer),
                        action => self.act(action)?,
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

    fn act(&mut self, action: Action) -> Result<()> {
        self.problem = None;
        if std::mem::take(&mut self.shows_help) {
            return Ok(());
        }
        match action {
            Action::Toggle => self.player.toggle(),
            Action::Step => self.player.step(self.player.every),
            Action::BigStep => self.player.step(Player::BIG_STEP),
            Action::Faster => self.player.set_speed(self.player.speed().faster()),
            Action::Slower => self.player.set_speed(self.player.speed().slower()),
            Action::Reset | Action::StepBack => {
                let now = self.player.destination().unwrap_or_else(|| self.player.generation());
                let earlier = now.max(1u8.into()) - 1u8;
                let origin = self.player.run.simulation.start().clone();
                self.player.run.simulation.rewind(&origin)?;
                self.player.start_over();
                self.player.reach(if action == Action::Reset { 0u8.into() } else { earlier });
            }
            Action::Zoom(steps) => self.viewport.zoom(steps),
            Action::Pan(by) => {
                self.follows = false;
                self.viewport.pan(by);
            }
            Action::Fit => self.fit()?,
            Action::Follow => self.follows = !self.follows,
            Action::MarkDeadCells => self.marks_dead_cells = !self.marks_dead_cells,
            Action::Colour => {
                self.age_colours = self.age_colours.is_none().then(AgeColours::default)
            }
            Action::Help => self.shows_help = true,
            Action::Redraw | Action::Leave(_) => self.drawn.clear(),
        }
        Ok(())
    }

    fn grid(&self) -> Option<Rect> {
        self.player.run.simulation.universe().grid_rect()
    }

    fn fit(&mut self) -> Result<()> {
        let live = self.player.run.simulation.bbox()?;
        // On the infinite plane, leave the pattern some room to grow.
        let roomy = live.map(|live| live.grown(live.width.max(live.height) / 8 + 2));
        self.viewport.fit(self.grid().or(roomy).unwrap_or(Rect::new(0, 0, 1, 1)), 0);
        Ok(())
    }

    fn resize(&mut self) -> Result<()> {
        // A bare pseudo-terminal reports a size of zero.
        let (columns, rows) = terminal::size()
            .ok()
            .filter(|&(columns, rows)| columns > 0 && rows > 0)
            .unwrap_or((80, 24));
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
        let mut parts = vec![
            format!("gen {}  pop {}", short(simulation.exact_generation()), short(population)),
            state,
        ];
        parts.extend((level > 0).then(|| format!("1:{}", 1u64 << level)));
        parts.extend(self.follows.then(|| "following".into()));
        parts.extend([
            "? help  q quit".into(),
            simulation.rule().to_string(),
            simulation.universe().describe(),
        ]);
        while parts.len() > 2
            && parts.iter().map(|part| part.chars().count() + 3).sum::<usize>()
                > self.viewport.columns + 2
        {
            parts.pop();
        }
        Ok(format!(" {}", parts.join(" | ")))
    }

    fn draw(&mut self) -> Result<()> {
        if self.follows
            && let Some(live) = self.player.run.simulation.bbox()?
        {
            self.viewport.keep_in_view(
                live.grown(1)
                    .intersection(self.player.run.simulation.universe().rect())
                    .unwrap_or(live),
            );
        }
        let blocks = self.viewport.blocks();
        let map: DensityMap = self.player.run.simulation.density(blocks.cells(), blocks)?;
        let (grid, rule) = (self.grid(), self.player.run.simulation.rule());
        let generation = self.player.run.simulation.generation();
        let mut rows = Canvas {
            viewport: &self.viewport,
            map: &map,
            colours: self
                .age_colours
                .as_mut()
                .and_then(|age_colours| age_colours.colours(&map, rule, generation)),
            grid,
            rule,
            marks_dead_cells: self.marks_dead_cells,
        }
        .rows();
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
        for (number, row) in
            rows.iter().enumerate().filter(|&(number, row)| self.drawn.get(number) != Some(row))
        {
            queue!(
                out,
                cursor::MoveTo(0, number as u16),
                terminal::Clear(terminal::ClearType::CurrentLine)
            )?;
            let used = row.iter().rposition(|glyph| glyph.symbol != ' ').map_or(0, |last| last + 1);
            for alike in row[..used]
                .chunk_by(|a, b| (a.foreground, a.background) == (b.foreground, b.background))
            {
                match alike[0].foreground {
                    Foreground::Plain => {}
                    Foreground::Faint => queue!(out, SetAttribute(Attribute::Dim))?,
                    Foreground::Colour(colour) => {
                        queue!(out, SetForegroundColor(Color::AnsiValue(colour)))?
                    }
                }
                if let Some(colour) = alike[0].background {
                    queue!(out, SetBackgroundColor(Color::AnsiValue(colour)))?;
                }
                queue!(
                    out,
                    Print(alike.iter().map(|glyph| glyph.symbol).collect::<String>()),
                    SetAttribute(Attribute::Reset)
                )?;
            }
        }
        let width = self.viewport.columns;
        queue!(
            out,
            cursor::MoveTo(0, self.viewport.rows as u16),
            SetAttribute(Attribute::Reverse),
            Print(format_args!("{status:<width$.width$}")),
            SetAttribute(Attribute::Reset),
            terminal::EndSynchronizedUpdate
        )?;
        self.drawn = rows;
        io::stdout().write_all(&out)?;
        io::stdout().flush()
    }
}
