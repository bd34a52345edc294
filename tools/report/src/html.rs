//! The page. All text goes through `maud`, which escapes it.

use std::collections::{BTreeSet, HashMap};

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::json;

use crate::charts;
use crate::pricing::Price;
use crate::spans::{ACTIVITIES, Times};
use crate::summary::Report;
use crate::timeline::Timeline;
use crate::units::{self, counted, percent, ratio};

const TIMELINE_ROWS: usize = 64;
const TIMELINE_STRETCHES: usize = 300_000;
/// The run's length in the timeline's whole units of time.
const TICKS: f64 = 1e9;
const CLASSES: usize = 12;
const ODD_PES: usize = 12;
/// Of a longer source file, only the lines near those that take time are shown.
const MOST_LINES_IN_FULL: usize = 1500;
const CONTEXT: usize = 6;

pub fn render(report: &Report) -> String {
    let Report { run, profile, traffic, .. } = report;
    let count = run.trace.pes.len();
    let timeline = Timeline::of(run, profile, &shown_pes(report), TIMELINE_STRETCHES);
    let name = run.trace.program.files.first().map_or("a program", |file| &file.name);
    let size = |bits: usize| format!("< {}", units::bytes(2f64.powi(bits as i32)));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "oxyc report: " (name) }
                link rel="icon" href="data:,";
                style { (PreEscaped(include_str!("page/style.css"))) }
            }
            body {
                h1 { (name) }
                @for note in report.notes { p.note { (note) } }
                (answer(report))
                section #timeline { h2 { "Timeline" } (timeline_view(report, &timeline)) }
                section #active { h2 { "Active PEs over time" } (charts::active_pes(&timeline.active, count, profile.end)) }
                @if traffic.total.messages > 0 {
                    div.pair {
                        section #torus { h2 { "Load on the torus" } (charts::torus(run.trace.grid, traffic)) }
                        section #pairs { h2 { "Who talks to whom" } (charts::matrix(count, traffic)) }
                        section #sizes { h2 { "Message sizes" } (charts::histogram(&traffic.sizes, size)) }
                        section #distances {
                            h2 { "Message distances" }
                            (charts::histogram(&traffic.distances, |hops| counted(hops as u64, "hop")))
                        }
                    }
                    section #classes { h2 { "Classes of PEs" } (classes(report)) }
                }
                div.pair {
                    section #machines { h2 { "On other machines" } (prices(report, &report.prices.machines)) }
                    section #q { h2 { "On K9, by the cost of communication" } (prices(report, &report.prices.by_q)) }
                }
                section #source { (sources(report)) }
                script type="module" { (PreEscaped(include_str!("page/timeline.js"))) }
            }
        }
    };
    page.into_string()
}

fn answer(report: &Report) -> Markup {
    let Report { run, profile, traffic, .. } = report;
    html! {
        section #answer {
            p.headline {
                (report.headline()) ". "
                (counted(traffic.total.messages, "message")) ", " (units::bytes(traffic.total.bytes)) " in all."
            }
            div.shares { (charts::bar(profile.shares())) }
            ul.legend {
                @for (index, share) in profile.shares().into_iter().enumerate() {
                    li { i class={ "a" (index) } {} b { (percent(share)) } " " (ACTIVITIES[index]) }
                }
            }
            h2 { "Lines that cost most" }
            table.findings {
                @for finding in &report.findings {
                    tr {
                        td.number { b { (percent(finding.share)) } }
                        td.narrow { (line_bar(report, profile.by_site[finding.site].times)) }
                        td { a href={ "#site" (finding.site) } { (run.place(finding.site)) } br; code { (run.source(finding.site)) } }
                        td { b { (finding.cause) } br; (finding.detail) }
                    }
                }
            }
        }
    }
}

/// Full for the line that costs most.
fn line_bar(report: &Report, times: Times) -> Markup {
    let most = report.findings.first().map_or(1.0, |finding| finding.share);
    charts::bar(times.map(|time| ratio(report.profile.share(time), most)))
}

/// All PEs if they fit; otherwise one of each large class, the odd ones, and others evenly spread.
fn shown_pes(report: &Report) -> Vec<usize> {
    let count = report.run.trace.pes.len();
    let typical = report.classes.classes.iter().take(CLASSES).map(|class| class.members[0]);
    let odd = report.classes.odd.iter().take(ODD_PES).map(|(pe, _)| *pe);
    let mut pes: BTreeSet<usize> = typical.chain(odd).collect();
    let others = if count <= TIMELINE_ROWS { count } else { TIMELINE_ROWS / 2 - CLASSES };
    pes.extend((0..others).map(|index| index * count / others));
    pes.into_iter().collect()
}

fn timeline_view(report: &Report, timeline: &Timeline) -> Markup {
    let Report { run, profile, .. } = report;
    let rows = timeline.rows.iter().map(|row| {
        let mut start = 0;
        let stretches = row.stretches.iter().flat_map(|stretch| {
            let end = (profile.share(stretch.end) * TICKS) as usize;
            [end - std::mem::replace(&mut start, end), stretch.site * ACTIVITIES.len() + stretch.activity]
        });
        json!({ "pe": row.pe, "stretches": stretches.collect::<Vec<_>>() })
    });
    let data = json!({
        "end": profile.end,
        "ticks": TICKS,
        "activities": ACTIVITIES,
        "places": (0..profile.by_site.len()).map(|site| run.place(site)).collect::<Vec<_>>(),
        "rows": rows.collect::<Vec<_>>(),
    });
    let resolution = timeline.rows.iter().map(|row| row.resolution).fold(0.0, f64::max);
    html! {
        div.controls {
            button #zoom-in { "Zoom in" } button #zoom-out { "Zoom out" } button #zoom-all { "Whole run" }
            output #range {} output #pointed {}
        }
        canvas tabindex="0" role="img" aria-label="Timeline of the PEs" {}
        p.note {
            "Drag to pan. Double-click, pinch or Ctrl and the wheel to zoom."
            @if timeline.rows.len() < profile.by_pe.len() {
                " Shown are " (timeline.rows.len()) " PEs: one of each class, the odd ones, and some of the rest."
            }
            @if resolution > 0.0 { " Spans shorter than " (units::time(resolution)) " are pooled by activity." }
        }
        // In JSON a `<` stands only inside strings, where the escape means the same.
        script #timeline-data type="application/json" { (PreEscaped(data.to_string().replace('<', "\\u003c"))) }
    }
}

fn classes(report: &Report) -> Markup {
    let Report { profile, classes, .. } = report;
    html! {
        p.note { "PEs are in one class if they do the same transfers in the same order, with partners in the same directions." }
        @for (index, class) in classes.classes.iter().enumerate().take(CLASSES) {
            details open[index == 0] {
                summary {
                    span.narrow { (charts::bar(profile.by_pe[class.members[0]].map(|time| profile.share(time)))) }
                    b { (counted(class.members.len() as u64, "PE")) } ": " (class.roll())
                }
                pre { @for (depth, line) in &class.outline { ("    ".repeat(*depth)) (line) "\n" } }
            }
        }
        @if classes.classes.len() > CLASSES { p { "And " (classes.classes.len() - CLASSES) " more, none larger." } }
        @if !classes.odd.is_empty() {
            h3 { "The odd ones" }
            ul {
                @for (pe, remark) in classes.odd.iter().take(ODD_PES) { li { "PE " (pe) " " (remark) } }
                @if classes.odd.len() > ODD_PES { li { "and " (classes.odd.len() - ODD_PES) " more" } }
            }
        }
    }
}

fn prices(report: &Report, prices: &[Price]) -> Markup {
    html! {
        table {
            @for price in prices {
                tr { td.label { (price.label) } td.number { (units::time(price.time)) } td.wide { (charts::bar(price.shares)) } }
            }
        }
        @if !report.run.trace.is_modelled() {
            p.note { "Rough: measured computing is scaled. Build with --machine for counted operations." }
        }
    }
}

fn sources(report: &Report) -> Markup {
    let Report { run, profile, traffic, .. } = report;
    let program = &run.trace.program;
    let sites: HashMap<(usize, usize), usize> =
        program.sites.iter().enumerate().map(|(index, site)| ((site.file, site.line), index)).collect();
    let share = |site: usize| profile.share(profile.by_site[site].total());
    let takes_time =
        |file: usize, line: usize| sites.get(&(file, line)).is_some_and(|&site| share(site) >= 0.0005);
    let is_near = |file: usize, line: usize| {
        (line.saturating_sub(CONTEXT).max(1)..=line + CONTEXT).any(|line| takes_time(file, line))
    };
    let all_lines: usize = program.files.iter().map(|file| file.lines.len()).sum();
    let rows = |file: usize| -> Vec<(usize, &str)> {
        let lines = &program.files[file].lines;
        if lines.is_empty() {
            let own = program.sites.iter().filter(|site| site.file == file && site.line > 0);
            return BTreeSet::from_iter(own.map(|site| (site.line, ""))).into_iter().collect();
        }
        let numbered = (1..).zip(lines.iter().map(String::as_str));
        numbered.filter(|(line, _)| all_lines <= MOST_LINES_IN_FULL || is_near(file, *line)).collect()
    };
    html! {
        @for (index, file) in program.files.iter().enumerate() {
            h2 { "Source: " (file.name) }
            table.source {
                tr { th.number { "time" } th {} th.number { "messages" } th.number { "line" } th {} }
                @for (line, text) in rows(index) {
                    @let site = sites.get(&(index, line)).copied();
                    @let timed = site.filter(|_| takes_time(index, line));
                    @let messages = site.map(|site| traffic.by_site[site].flow.messages).filter(|&count| count > 0);
                    tr id=[site.map(|site| format!("site{site}"))] {
                        td.number { @if let Some(site) = timed { (percent(share(site))) } }
                        td.narrow { @if let Some(site) = timed { (line_bar(report, profile.by_site[site].times)) } }
                        td.number { @if let Some(count) = messages { (count) } }
                        td.number.note { (line) }
                        td.wide { code { (text) } }
                    }
                }
            }
        }
    }
}
