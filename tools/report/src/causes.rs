//! The lines that cost most, and why.

use oxyc_runtime::machine::Activity;

use crate::profile::{Line, Profile};
use crate::spans::Run;
use crate::traffic::Traffic;
use crate::units::{self, counted, ratio};

const LINES: usize = 6;
const LEAST_SHARE: f64 = 0.01;
/// A line is out of balance when its busiest PE computes this many times the mean.
const IMBALANCE: f64 = 1.2;
/// Below this size a message is mostly start-up, on old machines and new.
const SMALL_MESSAGE: f64 = 256.0;
/// A loop that is called on a few arrays has a schedule for each.
const MANY_SCHEDULES: u64 = 8;

pub struct Finding {
    pub site: usize,
    /// Of all PEs' time.
    pub share: f64,
    pub cause: &'static str,
    pub detail: String,
}

/// `unhindered` is the same run on a machine whose messages cost nothing.
pub fn findings(run: &Run, profile: &Profile, unhindered: &Profile, traffic: &Traffic) -> Vec<Finding> {
    let mut sites: Vec<usize> = (0..profile.by_site.len()).collect();
    sites.sort_by(|&a, &b| profile.by_site[b].total().total_cmp(&profile.by_site[a].total()));
    let evidence = Evidence { run, profile, unhindered, traffic };
    let findings = sites.into_iter().take(LINES).map(|site| {
        let (cause, detail) = evidence.explain(site);
        Finding { site, share: profile.share(profile.by_site[site].total()), cause, detail }
    });
    findings.filter(|finding| finding.share >= LEAST_SHARE).collect()
}

struct Evidence<'a> {
    run: &'a Run<'a>,
    profile: &'a Profile,
    unhindered: &'a Profile,
    traffic: &'a Traffic,
}

type Explanation = (&'static str, String);

fn mean_computing(line: &Line) -> f64 {
    line.times[Activity::Computing as usize]
}

/// How much longer the line takes on its busiest PE than on the mean one, if that is notable.
fn excess(line: &Line) -> f64 {
    let (mean, most) = (mean_computing(line), line.busiest().1);
    if most > IMBALANCE * mean { most - mean } else { 0.0 }
}

impl Evidence<'_> {
    fn explain(&self, site: usize) -> Explanation {
        let [computing, handler, communication, waiting] = self.profile.by_site[site].times;
        if computing >= handler.max(communication + waiting) {
            self.computing(site)
        } else if handler >= communication + waiting {
            self.handler(site)
        } else if waiting > communication {
            self.waiting(site)
        } else {
            self.messages(site)
        }
    }

    fn computing(&self, site: usize) -> Explanation {
        let line = &self.profile.by_site[site];
        let count = self.run.trace.pes.len();
        if self.run.trace.program.files.is_empty() {
            (
                "computing",
                "the program has no directives; build it with --machine to see its lines".to_owned(),
            )
        } else if count == 1 {
            ("computing", "on one PE".to_owned())
        } else if 2.0 * line.replicated > mean_computing(line) {
            (
                "loop run whole",
                format!("all {count} PEs repeat this work; `oxyc advise` says how to share it"),
            )
        } else if excess(line) > 0.0 {
            ("imbalance", self.imbalance(site))
        } else {
            ("computing", "evenly shared among the PEs".to_owned())
        }
    }

    fn imbalance(&self, site: usize) -> String {
        let line = &self.profile.by_site[site];
        let (pe, most) = line.busiest();
        let idle = self.run.trace.pes.len() - line.computing.len();
        let idlers =
            if idle > 0 { format!(", and {} none", counted(idle as u64, "PE")) } else { String::new() };
        format!("PE {pe} does {:.1} times the mean work{idlers}", ratio(most, mean_computing(line)))
    }

    fn handler(&self, site: usize) -> Explanation {
        let line = self.traffic.by_site[site];
        let (built, reused) = (counted(line.schedules_built, "time"), counted(line.schedules_reused, "time"));
        if line.schedules_built > line.schedules_reused.max(1) || line.schedules_built > MANY_SCHEDULES {
            ("schedule rebuilt", format!("built {built} and reused {reused}: its subscripts keep changing"))
        } else {
            ("symbol handler", format!("built {built} and reused {reused}"))
        }
    }

    /// The waiting at a line that a faster network would not remove.
    fn inherent_waiting(&self, site: usize) -> f64 {
        let computing = |profile: &Profile| profile.by_site.iter().map(mean_computing).sum();
        let slower = ratio(computing(self.profile), computing(self.unhindered));
        self.unhindered.by_site[site].times[Activity::Waiting as usize] * slower
    }

    fn waiting(&self, site: usize) -> Explanation {
        let lines = &self.profile.by_site;
        let [_, handler, _, waiting] = lines[site].times;
        let traffic = self.traffic.by_site[site];
        if self.inherent_waiting(site) < waiting / 2.0 && traffic.flow.messages > 0 {
            let (cause, detail) = self.messages(site);
            return (cause, format!("PEs wait for {detail}"));
        }
        let culprit =
            (0..lines.len()).max_by(|&a, &b| excess(&lines[a]).total_cmp(&excess(&lines[b]))).unwrap_or(0);
        if lines.iter().map(excess).sum::<f64>() >= waiting / 2.0 {
            let place = self.run.place(culprit);
            ("imbalance", format!("PEs wait here because at {place}, {}", self.imbalance(culprit)))
        } else if traffic.schedules_built > traffic.schedules_reused
            && handler * self.run.trace.pes.len() as f64 >= waiting
        {
            self.handler(site)
        } else if traffic.flow.messages == 0 {
            ("waiting", "PEs get here at different times".to_owned())
        } else {
            (
                "dependence",
                "PEs take turns, here or just before, and would wait even if messages were free".to_owned(),
            )
        }
    }

    fn messages(&self, site: usize) -> Explanation {
        let flow = self.traffic.by_site[site].flow;
        if flow.messages == 0 {
            return ("input, output or barriers", "no messages pass between PEs here".to_owned());
        }
        let size = ratio(flow.bytes, flow.messages as f64);
        let detail = format!("{} of {} on average", counted(flow.messages, "message"), units::bytes(size));
        (if size < SMALL_MESSAGE { "small messages" } else { "volume of data" }, detail)
    }
}
