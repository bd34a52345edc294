//! The Trace Event format, which Perfetto and Chrome read: a thread for each PE, times in microseconds.

use serde_json::json;

use crate::profile::Profile;
use crate::spans::{ACTIVITIES, Run};
use crate::timeline::Timeline;

/// Viewers load this many events without trouble.
const BUDGET: usize = 1_000_000;

pub fn render(run: &Run, profile: &Profile) -> String {
    let pes: Vec<usize> = (0..run.trace.pes.len()).collect();
    // Viewers count in nanoseconds, and take slices that overlap by rounding for nested ones.
    let nanoseconds = |time: f64| (time * 1000.0).round();
    let mut events = Vec::new();
    for row in Timeline::of(run, profile, &pes, BUDGET).rows {
        let name = json!({ "name": format!("PE {}", row.pe) });
        events.push(
            json!({ "ph": "M", "name": "thread_name", "pid": 1, "tid": row.pe + 1, "args": name })
                .to_string(),
        );
        let mut start = 0.0;
        for stretch in row.stretches {
            let (activity, end) = (ACTIVITIES[stretch.activity], nanoseconds(stretch.end));
            let event = json!({
                "ph": "X", "name": format!("{activity} {}", run.place(stretch.site)), "cat": activity,
                "pid": 1, "tid": row.pe + 1, "ts": start / 1000.0, "dur": (end - start) / 1000.0,
            });
            events.push(event.to_string());
            start = end;
        }
    }
    format!("{{\"traceEvents\":[\n{}\n]}}\n", events.join(",\n"))
}
