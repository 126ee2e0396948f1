//! The commands that describe the program itself: `completions` and `man`.

use std::io::{self, Write};

use clap_mangen::Man;

use super::ending::Ending;
use super::output;
use crate::error::Result;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  lifewarp completions bash > lifewarp.bash\n  lifewarp completions zsh > _lifewarp"
)]
pub(super) struct CompletionArgs {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

pub(super) fn completions(args: &CompletionArgs, mut program: clap::Command) -> Result<Ending> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "lifewarp", &mut script);
    output::ignore_closed_pipe(io::stdout().write_all(&script)).map(|()| Ending::Done)
}

/// Prints one manual page for all the commands, so that it installs as one file.
pub(super) fn man_page(program: clap::Command) -> Result<Ending> {
    let program = program.disable_help_subcommand(true);
    let write = |out: &mut dyn Write| -> io::Result<()> {
        let top = Man::new(program.clone());
        top.render_title(out)?;
        top.render_name_section(out)?;
        top.render_synopsis_section(out)?;
        write_examples(out, &program)?;
        for command in program.get_subcommands() {
            writeln!(out, ".SH \"LIFEWARP {}\"", command.get_name().to_uppercase())?;
            writeln!(out, "{}.", command.get_about().unwrap_or_default())?;
            let mut options = Vec::new();
            Man::new(command.clone()).render_options_section(&mut options)?;
            write!(out, "{}", String::from_utf8_lossy(&options).replace(".SH", ".SS"))?;
            write_examples(out, command)?;
        }
        top.render_version_section(out)
    };
    output::ignore_closed_pipe(write(&mut io::stdout())).map(|()| Ending::Done)
}

/// Writes the examples of a command's `--help` as preformatted roff.
fn write_examples(out: &mut dyn Write, command: &clap::Command) -> io::Result<()> {
    let examples = command.get_after_help().unwrap_or_default().to_string();
    writeln!(out, ".PP\n.nf\n{}\n.fi", examples.replace('-', "\\-").replace('\'', "\\(aq"))
}
