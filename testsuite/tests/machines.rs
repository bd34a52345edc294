//! `--machine`: the models against the published figures, and machine files.

use oxyc_testsuite::models::programs::MACHINES;
use oxyc_testsuite::models::{Row, machine_file, patterns, published};
use oxyc_testsuite::project::Project;

#[track_caller]
fn assert_within(tolerance: f64, rows: &[Row]) {
    let off: Vec<_> = rows.iter().filter(|row| row.error().abs() > tolerance).collect();
    assert!(off.is_empty(), "{off:#?}");
}

#[test]
fn multiply_adds_take_the_published_time() {
    assert_within(0.02, &published::multiply_adds());
}

#[test]
fn messages_take_the_published_time() {
    assert_within(0.15, &published::copied_messages());
    assert_within(0.15, &published::streams());
}

#[test]
fn collectives_take_the_published_time() {
    assert_within(0.15, &published::router_broadcasts());
    assert_within(0.25, &published::broadcasts_of_messages());
    assert_within(0.15, &patterns::hypercube());
    assert_within(0.15, &published::reductions());
    assert_within(0.15, &patterns::barriers());
}

#[test]
fn the_host_takes_the_published_time() {
    assert_within(0.15, &published::host_transfers());
}

#[test]
fn conjugate_gradients_take_the_published_time() {
    assert_within(0.25, &published::conjugate_gradients());
}

const SUM: &str = "      real a(500)
c$    SINGLECOPY a(SPLIT RING)
c$    LOOP SPLIT RING
      do 10 i = 1, 500
   10 a(i) = i
      s = 0
c$    LOOP SPLIT RING
      do 20 i = 1, 500
   20 s = s + a(501 - i)
      print '(f8.0)', s
      end
";

#[test]
fn each_machine_runs_at_its_own_size() {
    let project = Project::new(&[("p.f", SUM)]);
    for name in MACHINES {
        let printed = project.prints(&format!("oxyc -O0 --machine {name} p.f -o p; ./p 2>&1"));
        let grid = if name == "music" { "1x63" } else { "8x8" };
        assert!(printed.starts_with(" 125250.\n"), "{printed}");
        assert!(printed.contains(&format!("modelled time on {name}, {grid}: 0.0")), "{printed}");
    }
}

#[test]
fn the_time_is_the_same_on_every_run_and_from_both_back_ends() {
    let project = Project::new(&[]);
    let seconds = |flags: &str| {
        project.prints(&format!(r#"oxyc {flags} --machine ap1000 "$ROOT/samples/pgmres.f" -o p"#));
        let run = "echo 3000 | OXY_PES=2x3 OXY_STATS=stats ./p >output; cat stats";
        [(); 2].map(|()| project.json(run)["model_seconds"].as_f64().unwrap())
    };
    let times = ["-O0", "-O3", "-O1 --backend rust"].map(seconds);
    assert_eq!(times, [[times[0][0]; 2]; 3]);
}

#[test]
fn the_size_at_which_an_array_is_declared_does_not_change_the_time() {
    let seconds = |size: u32| {
        let source = format!(
            "      double precision a({size},{size})
c$    SINGLECOPY a(*, SCATTER RING)
c$    LOOP SCATTER RING
      do 10 j = 1, 40
      do 10 i = 1, 40
   10 a(i,j) = i + j
      end\n"
        );
        let run = "oxyc -O0 --machine ap1000 p.f -o p; OXY_PES=4 OXY_STATS=stats ./p; cat stats";
        Project::new(&[("p.f", &source)]).json(run)["model_seconds"].as_f64().unwrap()
    };
    assert!((seconds(4000) / seconds(40) - 1.0).abs() < 0.02);
}

fn modelled(machine: &str) -> Project {
    Project::new(&[("p.f", SUM), ("m.toml", machine)])
}

#[test]
fn a_file_of_ones_own_works_like_a_built_in_machine() {
    let time = |project: &Project, machine: &str| {
        let line = format!("oxyc -O0 --machine {machine} p.f -o p; OXY_PES=4 OXY_STATS=stats ./p >output");
        project.json(&format!("{line}; cat stats"))["model_seconds"].as_f64().unwrap()
    };
    let as_windows_saves_it =
        format!("\u{feff}{}", machine_file("k9").replace("q = 2", "q = 4").replace('\n', "\r\n"));
    let project = modelled(&as_windows_saves_it);
    assert_eq!(time(&project, "m.toml"), time(&project, "k9:q=4"));
    assert!(time(&project, "m.toml") > time(&project, "k9"));
}

#[test]
fn a_mistake_in_a_machine_file_gets_a_located_error() {
    let good = machine_file("ap1000");
    for (right, wrong, message) in [
        ("hop = 0.16", "hopp = 0.16", "the nearest is `network.hop`"),
        ("hop = 0.16", "hop = -1", "`network.hop` must be a number from 0"),
        ("hop = 0.16", "hop = nan", "`network.hop` must be a number from 0"),
        ("hop = 0.16", "hop = \"0.16\"", "`network.hop` must be a number from 0"),
        ("hop = 0.16", "hop = 0,16", "this is not TOML"),
        ("hop = 0.16", "topology = \"bus\"", "duplicate key"),
        ("\"torus\"", "\"tours\"", "must be \"torus\", \"bus\""),
        ("\"8x8\"", "\"8 by 8\"", "`grid` must be a grid such as"),
        ("version = 1", "version = 2", "the version that this oxyc reads"),
        ("[message]\nsend = 9", "[message]", "needs a value for `message.send`"),
    ] {
        let line = 1 + good[..good.find(right).unwrap()].matches('\n').count();
        let project = modelled(&good.replacen(right, wrong, 1));
        project.fails("oxyc --machine m.toml p.f", 1, message);
        project.fails("oxyc --machine m.toml p.f", 1, &format!("m.toml:{line}:"));
    }
    let project = modelled("");
    project.fails("oxyc --machine m.toml p.f", 1, "needs a value for `version`");
    project.fails("oxyc --machine absent.toml p.f", 1, "cannot read absent.toml");
    project.fails("oxyc --machine ap100 p.f", 2, "give one of ap1000, ");
    project.fails("oxyc --machine k9:q=-1 p.f", 2, "q must be a number");
}
