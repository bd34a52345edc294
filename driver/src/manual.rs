//! The manual page and the shells' completions, made from the definition of the command line.

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::output;

use crate::cli::Cli;

/// The sections that the command line does not define, in roff.
const CLOSING: &str = include_str!("manual.roff");

/// One page, with a section for each subcommand.
pub fn page() -> Outcome {
    let mut text = Vec::new();
    render(&mut text).map_err(Failure::io("write", "the manual page"))?;
    output::print(None, &text)
}

fn render(text: &mut Vec<u8>) -> std::io::Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let main = Man::new(command.clone());
    main.render_title(text)?;
    main.render_name_section(text)?;
    main.render_synopsis_section(text)?;
    main.render_description_section(text)?;
    main.render_options_section(text)?;
    for subcommand in command.get_subcommands() {
        let (part, mut section) = (Man::new(subcommand.clone()), Vec::new());
        part.render_description_section(&mut section)?;
        part.render_synopsis_section(&mut section)?;
        part.render_options_section(&mut section)?;
        let section = String::from_utf8_lossy(&section);
        let lines = section.lines().map(|line| if line.starts_with(".SH") { ".PP" } else { line });
        let body = lines.collect::<Vec<_>>().join("\n");
        text.extend(format!(".SH OXYC {}\n{body}\n", subcommand.get_name().to_uppercase()).bytes());
    }
    text.extend(CLOSING.bytes());
    Ok(())
}

pub fn completions(shell: Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "oxyc", &mut script);
    output::print(None, &script)
}
