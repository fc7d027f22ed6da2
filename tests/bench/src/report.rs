//! Compares samples, and prints them.

use serde::Serialize;

use crate::measure::{Metric, Sample, Work};
use crate::trials::Trial;

#[derive(Serialize)]
pub struct Row {
    pub scene: String,
    pub metric: Metric,
    ours: f64,
    peer: Option<f64>,
    pub peer_name: Option<String>,
    pub ratio: Option<f64>,
    pub goal: Option<f64>,
    work: Work,
    peer_work: Option<Work>,
    /// All that competed, also those that have no value.
    peers: Vec<Rival>,
}

#[derive(Serialize)]
struct Rival {
    name: String,
    value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    joint_gap_mm: Option<f64>,
    work: Work,
}

impl Metric {
    pub fn label(self) -> &'static str {
        match self {
            Self::LateInput => "late input",
            Self::LateInputWorst => "at worst",
            Self::RollbackFrame => "rollback frame",
            Self::SessionUpdate => "whole update",
            Self::Step => "step",
            Self::StepAtEqualError => "at equal error",
            Self::Rays => "10,000 rays",
            Self::Mover => "capsule",
            Self::PrismMover => "prism",
            Self::Act => "act",
            Self::Load => "load",
            Self::SnapshotBytes => "snapshot bytes",
            Self::MemoryBytes => "memory bytes",
            Self::SagMm => "sag mm",
            Self::DriftMm => "drift mm",
            Self::JointGapMm => "joint gap mm",
            Self::LimitExcessDegrees => "past limit °",
        }
    }
}

/// detsim, whose sample is the first, against the best of the others in each metric.
pub fn rows(trial: &Trial, samples: &[Sample]) -> Vec<Row> {
    let row = |&(metric, goal): &(Metric, Option<f64>)| {
        let ours = samples[0].value(metric)?;
        let peers = samples[1..].iter().filter(|peer| peer.is_tuned == (metric == Metric::StepAtEqualError));
        let values = peers.clone().filter_map(|peer| Some((peer.value(metric)?, peer)));
        let best = values.min_by(|a, b| a.0.total_cmp(&b.0));
        let rival = |peer: &Sample| Rival {
            name: peer.engine.clone(),
            value: peer.value(metric),
            joint_gap_mm: peer.value(Metric::JointGapMm),
            work: peer.work,
        };
        Some(Row {
            scene: trial.name.clone(),
            metric,
            ours,
            peer: best.map(|(value, _)| value),
            peer_name: best.map(|(_, peer)| peer.engine.clone()),
            ratio: best.map(|(value, _)| ours / value),
            goal,
            work: samples[0].work,
            peer_work: best.map(|(_, peer)| peer.work),
            peers: peers.map(rival).collect(),
        })
    };
    trial.goals.iter().filter_map(row).collect()
}

pub fn print_table(trial: &Trial, samples: &[Sample], rows: &[Row]) {
    let line = |head: &str, cell: &dyn Fn(&Row) -> Option<String>, tail: &str| {
        let cells: String = rows.iter().map(|row| format!("{:>16}", cell(row).unwrap_or_default())).collect();
        println!("{}", format!("{head:<26}{cells}  {tail}").trim_end());
    };
    line(&trial.name, &|row| Some(row.metric.label().into()), "(times in µs)");
    for sample in samples {
        let work = serde_json::json!(sample.work);
        let checks = work.as_object().into_iter().flatten().map(|(name, value)| match value.as_f64() {
            Some(number) => format!("{name} {}", (number * 1e3).round() / 1e3),
            None => format!("{name} {value}"),
        });
        let value = |row: &Row| match (row.metric, sample.value(row.metric)) {
            (Metric::StepAtEqualError, None) if sample.is_tuned => Some("never".into()),
            (Metric::JointGapMm, value) => value.map(|value| format!("{value:.2}")),
            (_, value) => value.map(|value| format!("{value:.1}")),
        };
        line(&sample.engine, &value, &checks.collect::<Vec<_>>().join(", "));
    }
    if samples.len() > 1 {
        line("ratio", &|row| row.ratio.map(|ratio| format!("{ratio:.3}")), "");
        line("goal", &|row| row.goal.map(|goal| format!("{goal:.3}")), "");
    }
    println!();
}
