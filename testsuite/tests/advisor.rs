//! `oxyc advise`, `oxyc explain` and `--auto`. The text of findings is pinned under `golden/advice`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use oxyc_testsuite::benchmark::without_directives;
use oxyc_testsuite::case::Case;
use oxyc_testsuite::process::{latin1, oxyc, root, run, succeed};
use oxyc_testsuite::project::Project;
use serde_json::{Value, json};

const RELAX: &str = "      program relax
      parameter (n = 600)
      common /mesh/ u(n,n), v(n,n)
      u(2,2) = 1
      do 10 it = 1, 100
         call sweep(n, u, v)
   10 call sweep(n, v, u)
      print *, u(2,2)
      end
";
const SWEEP: &str = "      subroutine sweep(n, a, b)
      dimension a(n,n), b(n,n)
      do 10 j = 2, n-1
      do 10 i = 2, n-1
   10 b(i,j) = (a(i-1,j) + a(i+1,j) + a(i,j-1) + a(i,j+1)) / 4
      end
";

fn folder(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let work = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(work.path().join(name), bytes).unwrap());
    work
}

fn advise(work: &Path, args: &[&str]) -> String {
    succeed(oxyc(work).args(["advise", "--pes", "1x4"]).args(args)).stdout
}

fn read(work: &Path, name: &str) -> String {
    latin1(&fs::read(work.join(name)).unwrap())
}

fn directives(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| Some(line.strip_prefix("c$")?.trim())).collect()
}

#[test]
fn advice_crosses_calls_and_files() {
    let work = folder(&[("relax.f", RELAX.as_bytes()), ("sweep.f", SWEEP.as_bytes())]);
    advise(work.path(), &["relax.f", "sweep.f", "--apply"]);
    assert_eq!(
        directives(&read(work.path(), "relax.f")),
        ["SINGLECOPY u(*, SPLIT RING)", "SINGLECOPY v(*, SPLIT RING)"]
    );
    assert_eq!(
        read(work.path(), "sweep.f"),
        SWEEP.replace("      do 10 j", "c$    LOOP SPLIT RING\n      do 10 j")
    );
}

#[test]
fn rows_are_cut_too_only_where_the_planner_can_share_both_loops() {
    let swapping = "      parameter (n = 320)
      double precision a(n,n), t
      integer ipvt(n)
      read *, a, ipvt
      do 30 k = 1, n-1
         ip = ipvt(k)
         do 20 j = k+1, n
            t = a(ip,j)
            a(ip,j) = a(k,j)
            a(k,j) = t
            do 10 i = k+1, n
   10       a(i,j) = a(i,j) - t*a(i,k)
   20    continue
   30 continue
      print *, a(n,n)
      end
";
    let advised = |text: &str| {
        let work = folder(&[("p.f", text.as_bytes())]);
        succeed(oxyc(work.path()).args(["advise", "p.f", "--machine", "ap1000", "--apply"]));
        directives(&read(work.path(), "p.f"))[0].to_owned()
    };
    assert_eq!(advised(swapping), "SINGLECOPY a(*, SCATTER RING)");
    let plain: String = swapping.split_inclusive('\n').filter(|line| !line.contains("a(k,j)")).collect();
    assert_eq!(
        advised(&plain.replace("a(ip,j)", "a(k,j)")),
        "SINGLECOPY a(SCATTER ROWWISE, SCATTER COLWISE)"
    );
}

#[test]
fn apply_and_the_diff_keep_every_other_byte() {
    let text = format!("{RELAX}{SWEEP}").replace("      u(2,2)", "\tu(2,2)").replace('\n', "\r\n");
    let odd = [b"c     caf\xe9  \r\n", text.trim_end().as_bytes()].concat();
    let work = folder(&[("a b.f", &odd), ("real.f", &odd)]);
    let work = work.path();
    fs::set_permissions(work.join("real.f"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.f", work.join("link.f")).unwrap();

    advise(work, &["link.f", "--apply"]);
    let applied = read(work, "real.f");
    let (added, kept): (Vec<_>, Vec<_>) =
        applied.split_inclusive('\n').partition(|line| line.starts_with("c$"));
    assert_eq!(kept.concat(), latin1(&odd));
    assert!(added.len() == 3 && added.iter().all(|line| line.ends_with("\r\n")), "{added:?}");
    assert!(work.join("link.f").is_symlink());
    assert_eq!(fs::metadata(work.join("real.f")).unwrap().permissions().mode() & 0o777, 0o640);

    let diff: Vec<u8> = advise(work, &["./a b.f", "--format", "diff"]).chars().map(|c| c as u8).collect();
    let patched = run(Command::new("git").arg("apply").current_dir(work), &diff);
    assert_eq!((patched.code, read(work, "a b.f")), (Some(0), applied), "{}", patched.stderr);
}

#[test]
fn a_preprocessed_file_is_patched_at_its_own_lines() {
    let text =
        format!("#define SIDE 600\n#if 0\nnot Fortran\n#endif\n{}{SWEEP}", RELAX.replace("600", "SIDE"));
    let work = folder(&[("relax.F", text.as_bytes())]);
    advise(work.path(), &["relax.F", "--apply"]);
    let applied = read(work.path(), "relax.F");
    assert!(
        applied.contains("c$    LOOP SPLIT RING\n      do 10 j")
            && applied.contains("v(n,n)\nc$    SINGLECOPY"),
        "{applied}"
    );
}

#[test]
fn an_included_file_is_left_alone_and_openmp_gets_the_long_prefix() {
    let declarations = "      parameter (n = 600)\n      common /mesh/ u(n,n), v(n,n)\n";
    let text =
        format!("{RELAX}{SWEEP}").replace(declarations, "      include 'mesh.h'\nc$omp threadprivate(it)\n");
    let work = folder(&[("relax.f", text.as_bytes()), ("mesh.h", declarations.as_bytes())]);
    advise(work.path(), &["relax.f", "--apply"]);
    assert_eq!(read(work.path(), "mesh.h"), declarations);
    assert!(read(work.path(), "relax.f").contains("'mesh.h'\nc$oxy SINGLECOPY u(*, SPLIT RING)\n"));
}

#[test]
fn free_form_gets_directives_in_its_own_spelling() {
    let source = "real u(500,500), v(500,500); integer i
u(1,1) = 1
do k = 1, 900
  do j = 2, 499
    !$ loop split ring &
    ! Too fine.
    !$ & reduce(max: top)
    do i = 1, 500; v(i,j) = sin(u(i,j-1) + u(i,j+1)); top = max(top, v(i,j)); end do
  end do
  do j = 2, 499
    do i = 2, 500; u(i,j) = v(i,j) + u(i-1,j); end do
  end do
end do
print *, u(1,2), top
end
";
    let work = folder(&[("p.f90", source.as_bytes())]);
    succeed(oxyc(work.path()).args(["advise", "p.f90", "--machine", "ap1000", "--pes", "1x4", "--apply"]));
    let advised = read(work.path(), "p.f90");
    for wanted in [
        "integer i\n!$oxy SINGLECOPY u(*, SPLIT RING)\n",
        "499\n    ! Too fine.\n    do i",
        "\n  !$oxy LOOP SPLIT RING\n  do j",
    ] {
        assert!(advised.contains(wanted), "{advised}");
    }
    succeed(oxyc(work.path()).args(["p.f90", "-Werror", "--emit", "spmd"]));
}

#[test]
fn advice_that_is_taken_builds_cleanly_and_draws_no_more() {
    let folders = ["samples", "testsuite/golden/advice"].map(|name| Case::all_in(&root().join(name)));
    for (case, text) in folders[0]
        .iter()
        .map(|case| (case, case.without_directives()))
        .chain(folders[1].iter().map(|case| (case, fs::read_to_string(&case.path).unwrap())))
    {
        let file = case.path.file_name().unwrap().to_str().unwrap();
        let work = folder(&[(file, text.as_bytes())]);
        let apply = || {
            succeed(oxyc(work.path()).args(["advise", file, "--machine", "ap1000", "--apply"]));
            read(work.path(), file)
        };
        let (first, name) = (apply(), case.path.display());
        assert_eq!(apply(), first, "{name}");
        assert!(!case.path.starts_with(root().join("samples")) || first != text, "{name}");
        assert!(
            !directives(&first).iter().any(|line| line.contains("PRIVATE") || line.contains("INDEPENDENT")),
            "{name}"
        );
        succeed(oxyc(work.path()).args([file, "-fsyntax-only", "-Werror"]));
    }
}

#[test]
fn only_the_flag_lets_the_advisor_write_reduce() {
    let source = fs::read(root().join("testsuite/golden/advice/sums.f")).unwrap();
    let work = folder(&[("p.f", &source)]);
    let reduces = |flags: &[&str]| {
        let said =
            succeed(oxyc(work.path()).args(["advise", "p.f", "--pes", "4", "--apply"]).args(flags)).stdout;
        (read(work.path(), "p.f").matches("REDUCE").count(), said.contains("A105"))
    };
    assert_eq!(reduces(&[]), (0, true));
    fs::write(work.path().join("p.f"), &source).unwrap();
    assert_eq!(reduces(&["--reorder-sums"]).0, 2);
    assert_eq!(reduces(&[]), (2, false));
    assert!(
        !succeed(oxyc(work.path()).args(["p.f", "-Werror", "--emit", "spmd"])).stdout.contains("sums_open")
    );
}

#[test]
fn json_and_sarif_carry_places_and_fixes() {
    let work = folder(&[("a b.f", format!("{RELAX}{SWEEP}").as_bytes())]);
    let parsed =
        |format| serde_json::from_str::<Value>(&advise(work.path(), &["a b.f", "--format", format])).unwrap();
    let report = parsed("json");
    let first = &report["findings"][0];
    assert_eq!(
        json!([first["code"], first["file"], first["startLine"], first["startColumn"]]),
        json!(["A101", "a b.f", 12, 7])
    );
    assert_eq!(first["edits"], report["edits"]);
    assert_eq!(first["edits"][2]["text"], "c$    LOOP SPLIT RING\n");
    let gains =
        report["findings"].as_array().unwrap().iter().map(|finding| finding["gain"].as_f64().unwrap());
    assert!(gains.rev().is_sorted());

    let log = parsed("sarif");
    assert_eq!(log["version"], "2.1.0");
    let result = &log["runs"][0]["results"][0];
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%20b.f");
    let replacement = &result["fixes"][0]["artifactChanges"][0]["replacements"][2];
    assert_eq!(
        replacement["deletedRegion"],
        json!({ "startLine": 12, "startColumn": 1, "endLine": 12, "endColumn": 1 })
    );
    for rule in log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap() {
        let id = rule["id"].as_str().unwrap();
        assert!(succeed(oxyc(work.path()).args(["explain", id])).stdout.starts_with(id));
    }
}

#[test]
fn auto_shares_work_when_built_file_by_file_too() {
    let work = folder(&[("relax.f", RELAX.as_bytes()), ("sweep.f", SWEEP.as_bytes())]);
    let work = work.path();
    succeed(oxyc(work).args(["relax.f", "sweep.f", "-o", "serial"]));
    succeed(oxyc(work).args(["--auto", "-c", "relax.f", "sweep.f"]));
    succeed(oxyc(work).args(["--auto", "relax.o", "sweep.o", "-o", "auto"]));
    let output = |name| {
        succeed(Command::new(work.join(name)).env("OXY_PES", "2").env("OXY_STATS", work.join("stats"))).stdout
    };
    assert_eq!(output("serial"), output("auto"));
    let stats: Value = serde_json::from_str(&read(work, "stats")).unwrap();
    assert!(stats["shared_iterations"][1].as_u64() > Some(0), "{stats}");
    assert_eq!(read(work, "relax.f"), RELAX);
}

/// Builds a program with and without `--auto`, and gives the iterations that the last of three PEs ran of shared loops.
fn shared_under_auto(source: &str, input: &str) -> u64 {
    let project = Project::new(&[("p.f", source), ("in", input)]);
    let serial = project.prints("oxyc p.f -o serial; ./serial < in");
    assert_eq!(project.prints("oxyc --auto -Werror p.f; OXY_PES=3 OXY_STATS=stats ./a.out < in"), serial);
    let stats: Value = serde_json::from_str(&project.prints("cat stats")).unwrap();
    stats["shared_iterations"][2].as_u64().unwrap()
}

#[test]
fn auto_shares_loops_in_stages() {
    for name in ["early_exit", "mixed_sampler", "read_events"] {
        let path = root().join("testsuite/programs/stages").join(name);
        let source = without_directives(&fs::read_to_string(path.with_extension("f")).unwrap());
        let input = fs::read_to_string(path.with_extension("in")).unwrap_or_default();
        assert!(shared_under_auto(&source, &input) > 0, "{name}");
    }
}

#[test]
fn sweeps_are_preferred_to_a_time_loop_that_only_seems_independent() {
    let source = "      dimension w(2000000), at(2)
      integer at
      read *, n, at
      do 10 it = 1, 100
         call fill(n, w(at(1)), it)
         call add(n, w(at(1)), w(at(2)))
   10 print *, w(at(2))
      end
      subroutine fill(n, a, it)
      dimension a(n)
      do 20 i = 1, n
   20 a(i) = sin(real(i + it))
      end
      subroutine add(n, a, b)
      dimension a(n), b(n)
      do 30 i = 1, n
   30 b(i) = b(i) + exp(a(i))
      end
";
    let work = folder(&[("p.f", source.as_bytes())]);
    advise(work.path(), &["p.f", "--apply"]);
    let applied = read(work.path(), "p.f");
    assert!(applied.contains("RING\n      do 20") && !applied.contains("RING\n      do 10"), "{applied}");
}

#[test]
fn the_edits_for_varying_draws_work() {
    let sampler = |start: &str, again: &str| {
        format!(
            "      iseed = 1
      n = 0
      do 30 i = 1, 2000
         {start}
   10    iseed = mod(25173*iseed + 13849, 65536)
         z = iseed / 65536.0
         do 20 k = 1, 200
   20    z = sin(z) + 0.001
         {again}
   30 if (z .gt. 0.18) n = n + 1
      print *, n
      end
"
        )
    };
    let rejects = "if (z .lt. 0.1) goto 10";
    let work = folder(&[("p.f", sampler("", rejects).as_bytes())]);
    assert!(advise(work.path(), &["p.f"]).contains("by setting `iseed` from the loop's index"));
    for edited in [sampler("iseed = 31*i", rejects), sampler("", "")] {
        assert!(shared_under_auto(&edited, "") > 0);
    }
}

#[test]
fn bad_input_is_refused_and_nothing_is_written() {
    let broken = format!("{RELAX}{SWEEP}").replace("u(2,2) = 1", "u(2,2 = 1");
    let work = folder(&[("broken.f", broken.as_bytes())]);
    for (args, code, cause) in [
        (&["advise", "broken.f", "--apply"][..], 1, "broken.f:4:"),
        (&["advise", "absent.f"], 1, "cannot read absent.f"),
        (&["advise", "broken.o"], 2, "not a Fortran source"),
        (&["advise", "broken.f", "--pes", "0"], 2, "--pes"),
        (&["explain", "A999"], 2, "`A999` is not a code"),
    ] {
        let ran = run(oxyc(work.path()).args(args), b"");
        assert!(ran.code == Some(code) && ran.stderr.contains(cause), "{args:?}: {ran:?}");
    }
    assert_eq!(read(work.path(), "broken.f"), broken);
}

#[test]
fn apply_keeps_hard_links_and_changes_all_files_or_none() {
    // The second file fills its last block, so that under the limit it can be copied and cannot grow.
    let filled = format!("{SWEEP}{}\n", "c".repeat(1023 - SWEEP.len()));
    let project = Project::new(&[("relax.f", RELAX), ("sweep.f", &filled)]);
    let apply = "oxyc advise --pes 1x4 --apply relax.f sweep.f";
    project.fails(&format!("ln sweep.f twin; ulimit -f 2; {apply}"), 1, "cannot write sweep.f");
    assert_eq!(project.prints("cat relax.f twin; ls -A"), format!("{RELAX}{filled}relax.f\nsweep.f\ntwin\n"));
    project.prints(&format!("{apply}; test twin -ef sweep.f"));
    assert_eq!(directives(&project.prints("cat twin")), ["LOOP SPLIT RING"]);
}

#[test]
fn lines_may_end_in_a_carriage_return_alone() {
    let text = format!("{RELAX}{SWEEP}");
    let old = text.replace('\n', "\r");
    let project = Project::new(&[("unix.f", &text), ("mac.f", &old), ("mac.F", &old), ("patched.f", &old)]);
    let advise = "oxyc advise --pes 1x4";
    let wanted =
        project.prints(&format!("{advise} --apply unix.f > /dev/null; cat unix.f")).replace('\n', "\r");
    project.prints(&format!(
        "{advise} --apply mac.f; {advise} --apply mac.F; {advise} --format diff patched.f | git apply"
    ));
    assert_eq!(project.prints("cat mac.f mac.F patched.f"), wanted.repeat(3));
    project.write("saved.f", old + "\n");
    assert_eq!(project.prints(&format!("{advise} --apply saved.f > /dev/null; cat saved.f")), wanted + "\n");
}

#[test]
fn git_takes_a_diff_of_files_outside_the_current_folder() {
    let project = Project::new(&[("src/relax.f", RELAX), ("lib/sweep.f", SWEEP), ("build/deep/kept", "")]);
    let advise = "oxyc advise --pes 1x4 --format diff";
    let check =
        "> $top/patch 2> $top/note; cd $top; git apply patch; grep -l 'c\\$' */*.f; git apply -R patch";
    for line in [
        format!("cd build/deep; {advise} ../../src/relax.f $top/lib/sweep.f"),
        format!("{advise} build/../src/relax.f ./lib/sweep.f"),
        format!("git init -q; cd /usr; {advise} $top/src/relax.f $top/lib/sweep.f"),
    ] {
        assert_eq!(
            project.prints(&format!("top=$PWD; {line} {check}")),
            "lib/sweep.f\nsrc/relax.f\n",
            "{line}"
        );
    }
    assert!(project.prints("cat note").contains(&format!("run `git apply` in {}", project.path().display())));
}
