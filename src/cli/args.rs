//! The commands and their flags.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::bail;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use strum::{Display, EnumString, VariantNames};

use crate::clients;
use crate::config::Overrides;
use crate::config::shape::THRESHOLDS;
use crate::load::{Client, Model, PluginMode};
use crate::report::schema::SCHEMAS;
use crate::tokens::Tokenizer;

/// Shows what coding agents load from a repository, when, and at what cost.
///
/// With no command, it prints the start-of-session report.  Token figures are estimates.
#[derive(Parser)]
#[command(name = "exposure", version, after_help = "Exit codes: 0 fine, 1 could not run, 2 findings.")]
pub(super) struct Cli {
    #[command(subcommand)]
    pub(super) command: Option<Command>,
    #[command(flatten)]
    pub(super) options: Options,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Report findings, and exit 2 if they fail the run
    Validate(Validate),
    /// Find the moves that cut the start, price each, and make them
    Advise(Advise),
    /// Say when each client loads a path, and what decides that
    Why { path: PathBuf },
    /// Print the text that a session has at its start
    Show {
        /// Print only what reading this file adds; give it again for more files
        #[arg(long, value_name = "FILE")]
        read: Vec<PathBuf>,
    },
    /// Put the clients in use side by side, with a row for each file
    Clients,
    /// List every artifact with its phase, tokens and area
    Inventory {
        /// Add each artifact's text (JSON only)
        #[arg(long)]
        with_text: bool,
    },
    /// Show what changed at session start since this branch left a Git revision
    Diff {
        revision: String,
        /// Exit 2 if the start grew by more tokens than this
        #[arg(long, value_name = "N")]
        max_growth: Option<u32>,
    },
    /// Rank the source files by what reading one brings in
    Reads,
    /// Give the start tokens at each commit that changed them
    History {
        /// How many of the latest changes to keep; 0 for all
        #[arg(long, value_name = "N", default_value_t = crate::report::history::USUAL_LIMIT)]
        limit: usize,
    },
    /// Compare sessions started in each area's folder
    Starts,
    /// List the MCP servers; with --run, start the local ones and measure what they add
    Mcp(Mcp),
    /// Say what each plugin of the repository's marketplace adds to the start of whoever installs it
    Plugins,
    /// Print the area map and the area of every artifact
    Areas,
    /// List the areas' words in the start text
    Leakage,
    /// Rank listings of different areas by the words that they share
    Collisions {
        /// The least score, from 0 to 1 [default: the configured one, else 0.1]
        #[arg(long, value_name = "N", value_parser = score)]
        min_score: Option<f64>,
        /// How many pairs to print; 0 for all
        #[arg(long, value_name = "N", default_value_t = 20)]
        limit: usize,
    },
    /// Draft an area map in a new exposure.toml
    Init {
        /// Print the draft, and write nothing
        #[arg(long)]
        print: bool,
    },
    /// Write acceptances for today's findings
    Accept(Accept),
    /// List the rules, or explain one
    Explain {
        /// A rule's code or name
        rule: Option<String>,
    },
    /// Print the JSON Schema of a configuration file or a report
    Schema {
        #[arg(value_parser = SCHEMAS.map(|(name, _)| name))]
        name: String,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Tell an agent which findings its tool call caused; the plugin for Claude Code runs this
    Hook {
        /// The folder that keeps the findings from before a call until after it
        #[arg(long, value_name = "DIR")]
        state: PathBuf,
    },
    /// Run the language server on standard input and output
    Lsp {
        /// Changes nothing; some clients pass it
        #[arg(long)]
        stdio: bool,
        /// Exit once this process, the editor's, is gone
        #[arg(long = "clientProcessId", value_name = "PID")]
        editor_process: Option<u32>,
    },
}

#[derive(Args)]
#[allow(clippy::struct_excessive_bools)]
pub(super) struct Validate {
    /// Keep only the findings on these files, below these folders, or caused by them
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Apply every safe fix, then report what remains
    #[arg(long)]
    pub(super) fix: bool,
    /// Also apply fixes that guess, move files, or take text from a client
    #[arg(long)]
    pub(super) unsafe_fixes: bool,
    /// Print the patch of --fix, and write nothing
    #[arg(long)]
    pub(super) diff: bool,
    /// The least severity that fails the run [default: the configured one, else error]
    #[arg(long, value_name = "SEVERITY", value_parser = THRESHOLDS)]
    pub(super) fail_on: Option<String>,
    /// Fail on warnings too
    #[arg(long)]
    pub(super) strict: bool,
    /// Keep only findings that changes since HEAD, or since REV, have to do with
    #[arg(long, value_name = "REV", num_args = 0..=1, require_equals = true, default_missing_value = "HEAD")]
    pub(super) changed: Option<String>,
    /// The same as --changed=REV
    #[arg(long, value_name = "REV", conflicts_with = "changed")]
    pub(super) since: Option<String>,
    /// Also check each nested project root by itself
    #[arg(long, short)]
    pub(super) recursive: bool,
    /// Run only the rules of these analyzers
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub(super) analyzer: Vec<String>,
    /// A baseline to use instead of lint-baseline.json
    #[arg(long, value_name = "FILE")]
    pub(super) baseline: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct Advise {
    /// Make the move with this id, those that are `safe`, or `all`; alone, ask about each
    #[arg(long, value_name = "ID", num_args = 0..=1, action = clap::ArgAction::Append)]
    pub(super) apply: Option<Vec<String>>,
    /// Print the patch, and write nothing
    #[arg(long)]
    pub(super) diff: bool,
    /// Never advise the move with this id again
    #[arg(long, value_name = "ID", conflicts_with_all = ["apply", "diff"])]
    pub(super) decline: Vec<String>,
}

#[derive(Args)]
pub(super) struct Mcp {
    /// Only the servers with these names
    #[arg(value_name = "NAME")]
    pub(super) names: Vec<String>,
    /// Run each local server's command, ask for its instructions and tools, and stop it
    #[arg(long)]
    pub(super) run: bool,
    /// Record the figures in exposure.toml, so that every report counts them
    #[arg(long, requires = "run")]
    pub(super) save: bool,
    /// How long one server may take
    #[arg(long, value_name = "SECONDS", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..))]
    pub(super) timeout: u16,
}

#[derive(Args)]
pub(super) struct Accept {
    /// Why the findings may stay
    #[arg(long)]
    pub(super) reason: String,
    /// Only findings of these rules, by code or name
    #[arg(long, value_delimiter = ',')]
    pub(super) rule: Vec<String>,
    /// Only findings in these files, folders or globs, from the project root
    #[arg(long, value_name = "GLOB")]
    pub(super) path: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub(super) struct Options {
    /// The output format; html is for the start report, sarif, github and junit are for validate, and markdown also for diff and explain
    #[arg(long, global = true, default_value = "text", value_parser = choice::<Format>())]
    pub(super) format: Format,
    /// Write the result to this file
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// The load model [default: ai-rulez if its configuration has an [exposure] table, else observed]
    #[arg(long, global = true, value_parser = choice::<Model>())]
    pub(super) model: Option<Model>,
    /// The client [default: the configured one, else claude]
    #[arg(long, global = true, value_parser = client())]
    pub(super) harness: Option<&'static Client>,
    /// What counts the tokens [default: the configured one, else the client's; bytes under ai-rulez]
    #[arg(long, global = true, value_parser = choice::<Tokenizer>())]
    pub(super) tokenizer: Option<Tokenizer>,
    /// The folder in which the session starts [default: the project root]
    #[arg(long, global = true, value_name = "DIR")]
    pub(super) root: Option<PathBuf>,
    /// The configuration file, or a folder that holds it
    #[arg(long, short = 'C', global = true, value_name = "PATH")]
    pub(super) config: Option<PathBuf>,
    /// The name of the ai-rulez configuration's folder, if it is not .ai-rulez
    #[arg(long, global = true, value_name = "NAME", conflicts_with = "config")]
    pub(super) config_dir: Option<String>,
    /// Add what each client loads from your home folder
    #[arg(long, global = true)]
    pub(super) user: bool,
    /// Leave out the layer config.local.toml
    #[arg(long, global = true)]
    no_local: bool,
    /// An areas file to use instead of the configured map
    #[arg(long, global = true, value_name = "FILE")]
    areas: Option<PathBuf>,
    /// Which of the repository's own plugins load [default: the configured mode, else enabled]
    #[arg(long, global = true, value_parser = choice::<PluginMode>())]
    plugins: Option<PluginMode>,
    /// The model's window in tokens, which sizes the skill listing budget
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    context_window: Option<u32>,
    /// Tokens to add for each MCP server's tools
    #[arg(long, global = true, value_name = "N")]
    mcp_server_tokens: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Format {
    Text,
    Json,
    Sarif,
    Github,
    Junit,
    Markdown,
    Html,
}

impl Options {
    pub(super) fn overrides(&self) -> anyhow::Result<Overrides> {
        Ok(Overrides {
            model: self.model,
            client: self.harness,
            tokenizer: self.tokenizer,
            plugins: self.plugins,
            context_window: self.context_window.map(|tokens| tokens as usize),
            mcp_server_tokens: self.mcp_server_tokens.map(|tokens| tokens as usize),
            areas: self.areas.as_deref().map(super::open::existing_file).transpose()?,
            skip_local_layer: self.no_local,
            user: self.user,
            ..Overrides::default()
        })
    }
}

pub(super) fn check_format(command: Option<&Command>, format: Format) -> anyhow::Result<()> {
    let formats: &[Format] = match command {
        None => &[Format::Text, Format::Json, Format::Html],
        Some(Command::Validate(_)) => {
            &[Format::Text, Format::Json, Format::Sarif, Format::Github, Format::Junit, Format::Markdown]
        }
        Some(Command::Diff { .. }) => &[Format::Text, Format::Json, Format::Markdown],
        Some(Command::Explain { .. }) => &[Format::Text, Format::Markdown],
        Some(Command::Show { .. } | Command::Init { .. } | Command::Accept(_) | Command::Completions { .. }) => {
            &[Format::Text]
        }
        _ => &[Format::Text, Format::Json],
    };
    if !formats.contains(&format) {
        let names: Vec<String> = formats.iter().map(Format::to_string).collect();
        bail!("this command has no format {format}; it has {}", names.join(", "));
    }
    Ok(())
}

fn choice<T: VariantNames + FromStr + Clone + Send + Sync + 'static>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse().or(Err("unknown value")))
}

fn client() -> impl TypedValueParser<Value = &'static Client> {
    PossibleValuesParser::new(clients::IDS).try_map(|id| clients::named(&id).ok_or("unknown value"))
}

fn score(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|score| (0.0..=1.0).contains(score)).ok_or("it must be a number from 0 to 1")
}
