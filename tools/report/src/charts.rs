//! The page's pictures, as inline SVG and styled elements.

use std::collections::BTreeMap;

use maud::{Markup, html};
use oxyc_runtime::grid::Grid;

use crate::spans::{ACTIVITIES, Times};
use crate::traffic::{Flow, Traffic};
use crate::units::{self, counted, percent, ratio};

/// The most rows and columns in the picture of who talks to whom.
const MATRIX: usize = 64;

/// A bar in the activities' colours, which is full when the fractions add up to 1.
pub fn bar(fractions: Times) -> Markup {
    html! {
        span.bar {
            @for (index, fraction) in fractions.into_iter().enumerate().filter(|(_, fraction)| *fraction >= 0.0005) {
                span class={ "a" (index) } style=(format!("width:{:.2}%", 100.0 * fraction))
                    title={ (ACTIVITIES[index]) " " (percent(fraction)) } {}
            }
        }
    }
}

/// The number of PEs in each activity, stacked, over the run.
pub fn active_pes(active: &[Times], count: usize, end: f64) -> Markup {
    let area = |activity: usize| {
        let tops = active
            .iter()
            .map(|counts| 100.0 * (1.0 - counts[..=activity].iter().sum::<f64>() / count as f64));
        format!("M0 100{}V100Z", tops.map(|top| format!("V{top:.1}h1")).collect::<String>())
    };
    html! {
        div.axis { span { (counted(count as u64, "PE")) } }
        svg.active viewBox={ "0 0 " (active.len()) " 100" } preserveAspectRatio="none" role="img" aria-label="Active PEs over time" {
            @for activity in (0..ACTIVITIES.len()).rev() { path class={ "a" (activity) } d=(area(activity)) {} }
        }
        div.axis { span { "0" } span { (units::time(end / 2.0)) } span { (units::time(end)) } }
    }
}

/// Visible for any load at all, and full for the greatest.
fn strength(load: f64, greatest: f64) -> String {
    format!("{:.2}", 0.15 + 0.85 * ratio(load, greatest))
}

/// Each link to the east and south; those that wrap around stick out at the edge.
pub fn torus(grid: Grid, traffic: &Traffic) -> Markup {
    let greatest = traffic.links.iter().flatten().copied().fold(0.0, f64::max);
    let side = grid.rows.max(grid.cols).max(4);
    let link = |pe: usize, index: usize| {
        let (row, col) = grid.position(pe);
        let (size, next, path) = match index {
            0 => (grid.cols, grid.pe_at(row, (col + 1) % grid.cols), "h"),
            _ => (grid.rows, grid.pe_at((row + 1) % grid.rows, col), "v"),
        };
        let (load, length) = (traffic.links[pe][index], if next > pe { 10 } else { 6 });
        html! {
            @if size > 1 {
                path.link.idle[load == 0.0] d={ "M" (10 * col) " " (10 * row) (path) (length) } opacity=(strength(load, greatest)) {
                    title { "PE " (pe) " – PE " (next) ": " (units::bytes(load)) }
                }
            }
        }
    };
    html! {
        svg.square viewBox={ "-3 -3 " (10 * side) " " (10 * grid.rows) } role="img" aria-label="Load on the links of the torus" {
            @for pe in 0..grid.count() { (link(pe, 0)) (link(pe, 1)) }
            @for pe in 0..grid.count() {
                circle cx=(10 * grid.position(pe).1) cy=(10 * grid.position(pe).0) r="1.5" { title { "PE " (pe) } }
            }
        }
        p.note { "The darkest link carries " (units::bytes(greatest)) ". Stubs at the edge wrap around." }
    }
}

/// Senders down, receivers across. Among many PEs, a cell stands for several of each.
pub fn matrix(count: usize, traffic: &Traffic) -> Markup {
    let group = count.div_ceil(MATRIX);
    let side = count.div_ceil(group);
    let mut cells: BTreeMap<(usize, usize), Flow> = BTreeMap::new();
    for (&(from, to), &flow) in &traffic.pairs {
        cells.entry((from / group, to / group)).or_default().add(flow);
    }
    let greatest = cells.values().map(|flow| flow.bytes).fold(0.0, f64::max);
    let name = |index: usize| match group {
        1 => format!("PE {index}"),
        _ => format!("PEs {}–{}", index * group, ((index + 1) * group).min(count) - 1),
    };
    html! {
        svg.square.matrix viewBox={ "0 0 " (side) " " (side) } role="img" aria-label="Bytes from each PE to each other" {
            @for (&(from, to), flow) in &cells {
                rect x=(to) y=(from) width="1" height="1" opacity=(strength(flow.bytes, greatest)) {
                    title { (name(from)) " to " (name(to)) ": " (counted(flow.messages, "message")) ", " (units::bytes(flow.bytes)) }
                }
            }
        }
        p.note {
            "Senders down, receivers across, from PE 0 at the top left"
            @if group > 1 { ", " (group) " PEs to a cell" }
            ". The darkest cell is " (units::bytes(greatest)) "."
        }
    }
}

/// The rows of a histogram that are not empty.
pub fn histogram(counts: &[u64], label: impl Fn(usize) -> String) -> Markup {
    let greatest = counts.iter().copied().max().unwrap_or(0) as f64;
    html! {
        table {
            @for (index, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
                tr {
                    td.number { (label(index)) }
                    td.wide { span.bar { span.a2 style=(format!("width:{:.2}%", 100.0 * count as f64 / greatest)) {} } }
                    td.number { (count) }
                }
            }
        }
    }
}
