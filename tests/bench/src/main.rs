//! Times detsim beside other engines on the same scenes. `docs/performance.md` gives the method.
#![expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "timings, and engines that use floats")]

mod chart;
mod engines;
mod game;
mod machine;
mod measure;
mod moving;
mod quality;
mod report;
mod rollback;
mod scaling;
mod scene;
mod session;
mod trials;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Times detsim, and with the `peers` feature, other engines beside it.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    part: Option<Part>,
    /// Run only the scenes whose names contain one of these, such as "arena" or "2D"
    filter: Vec<String>,
    /// Run only the trials that measure this
    #[arg(long)]
    metric: Option<measure::Metric>,
    /// How often to measure each engine; for each frame or lap, the quickest pass counts
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    passes: u32,
    /// Leave out whatever it is compared with, as when profiling
    #[arg(long)]
    alone: bool,
    /// Print one JSON object a line, each comparing detsim with the best peer
    #[arg(long)]
    json: bool,
    /// Also draw the rows that have a goal, as an SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Part {
    /// Time nothing, but print how near each engine comes to the right outcome of some situations
    Quality {
        /// Play only the situations whose names contain one of these, such as "bounce" or "3D"
        filter: Vec<String>,
    },
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    if let Some(Part::Quality { filter }) = &cli.part {
        return quality::run(filter);
    }
    machine::retain_heap();
    let mut trials = trials::all();
    let is_in = |name: &str, filter: &String| name.to_lowercase().contains(&filter.to_lowercase());
    if let Some(unknown) = cli.filter.iter().find(|filter| !trials.iter().any(|trial| is_in(&trial.name, filter))) {
        let names: Vec<_> = trials.iter().map(|trial| trial.name.as_str()).collect();
        eprintln!("error: no scene's name contains {unknown:?}; the scenes are {}", names.join(", "));
        return ExitCode::from(2);
    }
    trials.retain(|trial| cli.filter.is_empty() || cli.filter.iter().any(|filter| is_in(&trial.name, filter)));
    trials.retain(|trial| cli.metric.is_none_or(|metric| trial.goals.iter().any(|goal| goal.0 == metric)));
    let (mut all_rows, mut status) = (Vec::new(), ExitCode::SUCCESS);
    for trial in &trials {
        let samples = trial.run(cli.passes, !cli.alone);
        let rows = report::rows(trial, &samples);
        if cli.json {
            rows.iter().for_each(|row| println!("{}", serde_json::json!(row)));
        } else {
            report::print_table(trial, &samples, &rows);
        }
        for fault in samples.iter().flat_map(|sample| trial.faults(sample, &samples[0])) {
            eprintln!("error: {}: {fault}", trial.name);
            status = ExitCode::FAILURE;
        }
        all_rows.extend(rows);
    }
    if let Some(path) = cli.chart
        && let Err(error) = std::fs::write(&path, chart::draw(&all_rows))
    {
        eprintln!("error: cannot write {}: {error}", path.display());
        status = ExitCode::FAILURE;
    }
    status
}
