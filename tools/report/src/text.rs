//! The summary, for the terminal.

use crate::pricing::Price;
use crate::spans::ACTIVITIES;
use crate::summary::Report;
use crate::units::{self, counted, percent};

const ODD_PES: usize = 5;

pub fn render(report: &Report) -> String {
    let Report { run, profile, traffic, classes, .. } = report;
    let mut lines = vec![report.headline(), String::new()];
    for (activity, share) in ACTIVITIES.iter().zip(profile.shares()) {
        lines.push(format!(
            "  {activity:15} {:>7}  {}",
            percent(share),
            "#".repeat((share * 40.0).round() as usize)
        ));
    }

    lines.extend([String::new(), "Lines that cost most".to_owned()]);
    for finding in &report.findings {
        lines.push(format!(
            "  {:>7}  {}  {}",
            percent(finding.share),
            run.place(finding.site),
            run.source(finding.site)
        ));
        lines.push(format!("           {}: {}", finding.cause, finding.detail));
    }

    lines.extend(report.notes.iter().map(|note| format!("  {note}")));

    lines.push(String::new());
    lines.push(format!(
        "{}, {} in all",
        counted(traffic.total.messages, "message"),
        units::bytes(traffic.total.bytes)
    ));
    let largest = counted(classes.classes[0].members.len() as u64, "PE");
    lines.push(format!(
        "{} of communication; the commonest on {largest}",
        counted(classes.classes.len() as u64, "pattern")
    ));
    lines.extend(classes.odd.iter().take(ODD_PES).map(|(pe, remark)| format!("  PE {pe} {remark}")));
    if classes.odd.len() > ODD_PES {
        lines.push(format!("  and {} more stand out", classes.odd.len() - ODD_PES));
    }

    let estimate = if run.trace.is_modelled() { "" } else { " (rough: measured computing is scaled)" };
    let row = |price: &Price| {
        format!(
            "  {:10} {:>9}  {:>7} computing",
            price.label,
            units::time(price.time),
            percent(price.shares[0])
        )
    };
    for (title, prices) in
        [("On other machines", &report.prices.machines), ("On K9, by q", &report.prices.by_q)]
    {
        lines.extend([String::new(), format!("{title}{estimate}")]);
        lines.extend(prices.iter().map(row));
    }
    // Source text and names must not steer the terminal.
    lines.iter().map(|line| line.trim_end().replace(char::is_control, " ") + "\n").collect()
}
