//! The top of `--help`, where the commands stand under the question that they answer.

use std::fmt::Write;

use clap::{Command, CommandFactory};

use super::args::Cli;

const GROUPS: [(&str, &[&str]); 6] = [
    ("What does a session get", &["show", "why", "clients", "inventory"]),
    ("What else does it cost", &["reads", "starts", "mcp", "plugins"]),
    ("What should change", &["validate", "advise", "explain", "accept"]),
    ("What did change", &["diff", "history"]),
    ("Whose text is it", &["init", "areas", "leakage", "collisions"]),
    ("How do other programs use it", &["lsp", "hook", "schema", "completions"]),
];

/// clap has only one heading for all commands.
pub(super) fn command() -> Command {
    let cli = Cli::command();
    let (heading, literal) = (cli.get_styles().get_header(), cli.get_styles().get_literal());
    let mut groups = String::new();
    for (question, names) in GROUPS {
        _ = writeln!(groups, "\n{heading}{question}?{heading:#}");
        for command in names.iter().filter_map(|name| cli.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            _ = writeln!(groups, "  {literal}{:<12}{literal:#} {about}", command.get_name());
        }
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    cli.help_template(format!("{{about-with-newline}}\n{{usage-heading}} {{usage}}\n{groups}\n{options}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_listed_once() {
        let help = command().render_help().to_string();
        for command in Cli::command().get_subcommands() {
            assert_eq!(help.matches(&format!("\n  {} ", command.get_name())).count(), 1, "{}", command.get_name());
        }
    }
}
