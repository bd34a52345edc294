//! `oxyc report`, on traces of real and of modelled runs.

use std::fs;

use oxyc_testsuite::project::Project;
use serde_json::{Value, json};

/// A program that repeats `body` in a time loop. Line 13 is the body's first.
fn program(body: &str) -> String {
    format!(
        "      parameter (n = 4096)
      double precision a(n), b(n), s
      integer ix(n)
c$    SINGLECOPY a(SPLIT RING), b(SPLIT RING)
c$    LOOP SPLIT RING
      do i = 1, n
         a(i) = i
         b(i) = 0
      end do
      s = 0
      seed = 1
      do it = 1, 20
{body}
      end do
      print *, s + b(n)
      end
"
    )
}

const STENCIL: &str = "c$    LOOP SPLIT RING
      do i = 2, n-1
         b(i) = sqrt(a(i-1) + a(i+1))
      end do
c$    LOOP SPLIT RING
      do i = 2, n-1
         a(i) = b(i)
      end do";

/// A project that holds the `trace` of a run.
fn traced(body: &str, flags: &str, grid: &str) -> Project {
    let project = Project::new(&[("p.f", &program(body))]);
    project.prints(&format!("oxyc -O1 {flags} p.f -o p; OXY_PES={grid} OXY_TRACE=trace OXY_STATS=stats ./p"));
    project
}

fn summary(project: &Project) -> Value {
    project.json("oxyc report trace --format json")
}

#[track_caller]
fn assert_costliest(body: &str, place: &str, cause: &str) {
    let lines = &summary(&traced(body, "--machine ap1000", "4x4"))["lines"];
    assert_eq!((&lines[0]["place"], &lines[0]["cause"]), (&json!(place), &json!(cause)), "{lines:#}");
}

#[test]
fn shared_work_is_told_from_a_loop_run_whole() {
    assert_costliest(STENCIL, "p.f:15", "computing");
    assert_costliest(
        "      do i = 1, n\n         seed = sin(seed)\n      end do",
        "p.f:14",
        "loop run whole",
    );
}

#[test]
fn waiting_is_traced_to_the_imbalance_that_causes_it() {
    let body = "c$    LOOP SPLIT RING
      do i = 1, n/8
         s = s + sin(a(i))
      end do";
    let summary = summary(&traced(body, "--machine ap1000", "4x4"));
    let first = &summary["lines"][0];
    assert_eq!(first["cause"], "imbalance");
    assert!(first["detail"].as_str().unwrap().contains("at p.f:15, PE 0 does 8.0 times"), "{first}");
    assert_eq!(summary["odd_pes"], json!([0, 1]));
}

#[test]
fn a_recurrence_is_told_from_the_cost_of_its_messages() {
    let body = "c$    LOOP SPLIT RING
      do i = 2, n
         a(i) = sqrt(a(i-1))
      end do
      s = s + a(n)";
    let lines = &summary(&traced(body, "--machine ap1000", "4x4"))["lines"];
    assert_eq!(lines[0]["cause"], "dependence", "{lines:#}");
}

#[test]
fn a_schedule_that_keeps_changing_is_named() {
    let body = "c$    LOOP SPLIT RING
      do i = 1, n
         ix(i) = max(1, i - it)
      end do
c$    LOOP SPLIT RING
      do i = 1, n
         b(i) = a(ix(i))
      end do";
    let lines = &summary(&traced(body, "--machine ap1000", "2x2"))["lines"];
    assert_eq!(lines[0]["cause"], "schedule rebuilt", "{lines:#}");
    assert!(lines[0]["detail"].as_str().unwrap().starts_with("built 20 times"), "{lines:#}");
}

#[test]
fn small_messages_are_named() {
    let body = "      do k = 1, 50
c$    LOOP SPLIT RING
      do i = 1, n, 256
         s = s + a(i)
      end do
      s = s / 2
      end do";
    let lines = &summary(&traced(body, "--machine ap1000", "4x4"))["lines"];
    assert_eq!(lines[0]["cause"], "small messages", "{lines:#}");
}

#[test]
fn the_summary_agrees_with_the_run() {
    let project = traced(STENCIL, "--machine ap1000", "1x8");
    let (summary, stats) = (summary(&project), project.json("cat stats"));
    assert_eq!(summary["seconds"], stats["model_seconds"]);
    assert_eq!(summary["machines"]["ap1000"], stats["model_seconds"]);
    assert_eq!(summary["messages"], stats["messages"]);
    assert_eq!(summary["classes"], json!([[1, 2, 3, 4, 5, 6], [0], [7]]));
    let shares: f64 = summary["shares"].as_object().unwrap().values().filter_map(Value::as_f64).sum();
    assert!((shares - 1.0).abs() < 1e-9, "{shares}");
    let by_q = ["0", "0.25", "0.5", "1", "2", "4", "8"].map(|q| summary["k9"][format!("q = {q}")].as_f64());
    assert!(by_q.is_sorted_by(|a, b| a < b), "{by_q:?}");

    let elsewhere = project.json("oxyc report trace --format json --machine sc256");
    let rerun = traced(STENCIL, "--machine sc256", "1x8").json("cat stats");
    assert_eq!(elsewhere["seconds"], rerun["model_seconds"]);
}

#[test]
fn a_real_run_is_reported_as_text_and_for_perfetto() {
    let project = traced(STENCIL, "", "1x2");
    let text = project.prints("oxyc report trace --format text");
    for part in ["on 2 PEs (1x2), measured", "symbol handler", "Lines that cost most", "p.f:", "q = 8"] {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
    let trace = project.json("oxyc report trace --format perfetto");
    for thread in [1, 2] {
        let events = trace["traceEvents"].as_array().unwrap().iter();
        let slices: Vec<_> = events.filter(|event| event["ph"] == "X" && event["tid"] == thread).collect();
        let time = |slice: &Value, key: &str| slice[key].as_f64().unwrap();
        assert!(slices.iter().any(|slice| slice["cat"] == "communication"));
        assert!(slices.is_sorted_by(|a, b| time(a, "ts") + time(a, "dur") < time(b, "ts") + 1e-4));
    }
}

#[test]
fn a_truncated_or_damaged_trace_is_refused_and_costs_no_file() {
    let project = traced(STENCIL, "", "1x2");
    let trace = fs::read(project.path().join("trace")).unwrap();
    project.write("report.html", "the last report");
    for len in [0, 5, 12, 20, 40, trace.len() / 2, trace.len() - 1] {
        project.write("short", &trace[..len]);
        project.fails("oxyc report short", 1, "short is cut short");
    }
    let mut damaged = trace.clone();
    damaged[trace.len() / 2] ^= 1;
    project.write("damaged", damaged);
    project.fails("oxyc report damaged", 1, "damaged is damaged");
    project.write("newer", "oxyc trace 99\n");
    project.fails("oxyc report newer", 1, "version 99");
    project.fails("oxyc report p.f", 1, "p.f is not a trace");
    project.fails("oxyc report missing", 1, "cannot read missing");
    project.fails("oxyc report trace -o trace", 2, "would overwrite");
    assert_eq!(project.prints("cat report.html"), "the last report");
    assert_eq!(fs::read(project.path().join("trace")).unwrap(), trace);
}

#[test]
fn the_page_works_offline_and_keeps_source_as_text() {
    const COMMENT: &str = "c </script><script>document.title='changed'</script><img src=x> &amp; <!--";
    let name = "<img src=y>.f";
    let project = Project::new(&[(name, &program(&format!("{COMMENT}\n{STENCIL}")))]);
    project.prints("oxyc -O1 --machine ap1000 *.f -o p; OXY_PES=3x3 OXY_TRACE=trace ./p; oxyc report trace");
    let seen =
        project.json(r#"node "$ROOT/testsuite/browser/visit.js" "$(command -v chromium)" report.html"#);

    assert_eq!(seen["errors"], json!([]));
    assert_eq!(seen["requests"].as_array().unwrap().len(), 1, "{}", seen["requests"]);
    assert_eq!((&seen["scripts"], &seen["images"]), (&json!(2), &json!(0)));
    assert_eq!(seen["title"], format!("oxyc report: {name}"));
    assert!(seen["source"].as_str().unwrap().contains(COMMENT));
    for heading in ["Lines that cost most", "Active PEs over time", "Load on the torus", "Who talks to whom"]
    {
        assert!(seen["headings"].as_array().unwrap().contains(&json!(heading)), "{heading}");
    }

    assert!(seen["colours"].as_u64() > Some(3), "the timeline is blank");
    let ranges = &seen["ranges"];
    assert!(ranges["whole"] != ranges["zoomed"] && ranges["zoomed"] != ranges["panned"], "{ranges}");
    assert_eq!(ranges["whole"], ranges["restored"]);
    assert!(seen["pointed"].as_str().unwrap().starts_with("PE 0: "), "{}", seen["pointed"]);
}

#[test]
fn the_source_is_found_by_its_name_and_checksum() {
    let project = Project::new(&[("src/p.F", "#include \"body.h\"\n"), ("src/body.h", &program(STENCIL))]);
    project.prints(
        "cd src; oxyc -c -O1 p.F; cd ..; oxyc --machine ap1000 src/p.o; OXY_PES=2 OXY_TRACE=trace ./a.out",
    );
    let report = |flags: &str| project.prints(&format!("oxyc report trace --format text {flags}"));
    let found = report("");
    assert!(found.contains("body.h:15  b(i) = sqrt(a(i-1) + a(i+1))"), "{found}");
    project.fails("oxyc report trace -o src/body.h", 2, "would overwrite");

    project.prints(
        "mkdir -p old/deep; sed 's/$/\\r/' src/body.h > old/deep/body.h; sed -i s/sqrt/exp/ src/body.h",
    );
    let changed = report("");
    assert!(changed.contains("body.h:15\n") && changed.contains("body.h has changed"), "{changed}");
    assert_eq!(report("--source old"), found);
    project.prints("mv old/deep/body.h renamed; rm -r src");
    assert_eq!(report("--source renamed"), found);
    assert!(summary(&project)["warnings"][0].as_str().unwrap().starts_with("body.h was not found"));
    let page = project.prints("oxyc report trace; cat report.html");
    assert!(page.contains("body.h was not found") && page.contains("id=\"site1\""));
    project.fails("oxyc report trace --source absent", 1, "cannot read absent");
}
