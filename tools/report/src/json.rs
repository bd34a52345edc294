//! The summary, for scripts. Times are in seconds, and shares are fractions of all PEs' time.

use serde_json::{Map, Value, json};

use crate::pricing::Price;
use crate::spans::{ACTIVITIES, Times};
use crate::summary::Report;

pub fn render(report: &Report) -> String {
    let Report { run, profile, traffic, classes, prices, .. } = report;
    let lines = report.findings.iter().map(|finding| {
        json!({
            "place": run.place(finding.site),
            "share": finding.share,
            "cause": finding.cause,
            "detail": finding.detail,
        })
    });
    let summary = json!({
        "version": 1,
        "grid": [run.trace.grid.rows, run.trace.grid.cols],
        "machine": run.machine.as_ref().map(|machine| &machine.name),
        "seconds": profile.end / 1e6,
        "shares": shares(profile.shares()),
        "lines": lines.collect::<Value>(),
        "warnings": report.notes,
        "messages": traffic.total.messages,
        "bytes": traffic.total.bytes,
        "classes": classes.classes.iter().map(|class| json!(class.members)).collect::<Value>(),
        "odd_pes": classes.odd.iter().map(|(pe, _)| *pe).collect::<Value>(),
        "machines": seconds(&prices.machines),
        "k9": seconds(&prices.by_q),
    });
    format!("{summary:#}\n")
}

fn shares(fractions: Times) -> Map<String, Value> {
    ACTIVITIES.iter().zip(fractions).map(|(&name, share)| (name.to_owned(), share.into())).collect()
}

fn seconds(prices: &[Price]) -> Map<String, Value> {
    prices.iter().map(|price| (price.label.clone(), (price.time / 1e6).into())).collect()
}
