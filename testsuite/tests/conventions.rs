//! What a program takes from its surroundings as it does under gfortran: environment variables, signals, pipes.

use oxyc_testsuite::project::Project;

fn fixed_form(statements: &str) -> String {
    statements.lines().map(|line| format!("      {}\n", line.trim())).collect()
}

/// Builds `prog` from Fortran statements.
fn build(fortran: &str, flags: &str) -> Project {
    let project = Project::new(&[("a.f", &fixed_form(fortran))]);
    project.prints(&format!("oxyc {flags} a.f -o prog"));
    project
}

/// What a command prints, which must be the same on one PE and on three.
#[track_caller]
fn on_grids(project: &Project, command: &str) -> String {
    let [one, three] = [1, 3].map(|count| project.prints(&format!("export OXY_PES={count}; {command}")));
    assert_eq!(one, three, "of `{command}`");
    one
}

#[test]
fn convert_unit_sets_the_byte_order_of_each_unit() {
    let fortran = "character*1 order(4)
        open (13, form='unformatted', convert='big_endian')
        do i = 10, 12
        write (i) 1
        end do
        do i = 1, 4
        inquire (i + 9, convert=order(i))
        end do
        rewind 11
        read (11) k
        print '(4a,i2)', order, k
        end";
    let project = build(fortran, "");
    let cases = [
        ("", "LLLB"),
        ("BIG_ENDIAN", "BBBB"),
        ("native", "LLLL"),
        ("swap:11", "LBLB"),
        ("big_endian;little_endian:13-12,10", "LBLL"),
        ("big_endian:10-12;native:11;13", "BLBL"),
        ("big_endian;nonsense", "LLLB"),
        ("swap:10,x", "BLLB"),
    ];
    for (value, orders) in cases {
        let printed = on_grids(&project, &format!("GFORTRAN_CONVERT_UNIT='{value}' ./prog"));
        assert_eq!(printed, format!("{orders} 1\n"), "with `{value}`");
    }
    let bytes = project.prints("GFORTRAN_CONVERT_UNIT=swap ./prog >/dev/null; od -An -tx1 fort.10");
    assert_eq!(bytes, " 00 00 00 04 00 00 00 01 00 00 00 04\n");
}

const SIGNS: &str = "character*40 line
    write (line, *) 1_1, 2_1, 'a', 'b'
    print '(a,i3,ss,i3,s,f5.1)', trim(line), len_trim(line), 4, 5.0
    end";
const WITH_SIGNS: &str = "GFORTRAN_OPTIONAL_PLUS=y GFORTRAN_LIST_SEPARATOR=' ,'";
const SIGNED: &str = "   +1 ,  +2 ,ab+15  4 +5.0\n";

#[test]
fn plus_signs_and_separators_follow_the_environment() {
    let project = build(SIGNS, "");
    assert_eq!(on_grids(&project, &format!("{WITH_SIGNS} ./prog")), SIGNED);
    assert_eq!(project.prints("GFORTRAN_LIST_SEPARATOR=';' ./prog"), "    1    2 ab 13  4  5.0\n");
}

#[test]
fn every_rank_goes_by_the_first_one_s_environment_and_seed() {
    let fortran = "integer seed(8)
        character*40 line
        call random_seed()
        call random_seed(get=seed)
        write (line, *) 1_1, 2_1
        do i = 1, len_trim(line) + iand(seed(1), 255)
        k = iargc()
        end do
        read *, k
        rewind 5
        read *, m
        print '(i0,i2,i2)', len_trim(line), k, m
        end";
    let project = build(fortran, "--mpi");
    let command = "printf '1\\n2\\n' | mpirun -n 1 env GFORTRAN_LIST_SEPARATOR=' , ' ./prog : -n 2 ./prog";
    assert_eq!(project.prints(command), "12 1 1\n");
}

#[test]
fn the_standard_units_can_be_renumbered() {
    let fortran = "read (1, *) k
        write (2, '(i0)') k
        write (3, '(a)') 'error'
        print '(a)', 'six'
        read (1, *) k
        end";
    let project = build(fortran, "");
    let units = "GFORTRAN_STDIN_UNIT=1 GFORTRAN_STDOUT_UNIT=2 GFORTRAN_STDERR_UNIT=3 GFORTRAN_SHOW_LOCUS=n";
    let printed = on_grids(&project, &format!("echo 7 | {units} ./prog 2>errors || cat errors fort.6"));
    assert_eq!(printed, "7\nerror\nerror: End of file (unit 1, file 'stdin')\nsix\n");
}

#[test]
fn a_scratch_file_does_without_an_unusable_tmpdir() {
    let project = build("open (1, status='scratch', iostat=k)\n print '(i0)', k\n end", "");
    assert_eq!(project.prints("TMPDIR=missing ./prog"), "0\n");
}

#[test]
fn closed_standard_streams_touch_no_file() {
    let fortran = "open (10, file='kept')
        write (10, '(a)') 'first line'
        print *, 1
        read (*, *, iostat=k) m
        write (10, '(i0)') k
        stop 3
        end";
    let project = build(fortran, "");
    for closed in ["2>&- >/dev/null", ">&-", "<&- >&- 2>&-"] {
        let printed = on_grids(&project, &format!("./prog </dev/null {closed} || echo $?; cat kept; ls"));
        assert_eq!(printed, "3\nfirst line\n-1\na.f\nkept\nprog\n", "with {closed}");
    }
}

/// Writes lines to a file, and is then sent the signal in `$SIGNAL`.
fn signalled_writer() -> Project {
    let fortran = "      open (10, file='log', status='replace')
      call system('(until [ -e ready ]; do sleep 0.01; done; rm ready;'
     &   // 'kill -$SIGNAL $PPID) &')
      do i = 1, 10000
         write (10, '(i8)') i
      end do
      open (11, file='ready')
      call sleep(20)
      end
";
    let project = Project::new(&[("a.f", fortran)]);
    project.prints("oxyc a.f -o prog");
    project
}

#[test]
fn a_signal_that_ends_the_program_loses_no_record() {
    let project = signalled_writer();
    for signal in [3, 10, 12, 14, 34] {
        let printed =
            on_grids(&project, &format!("ulimit -c 0; SIGNAL={signal} ./prog || echo $?; wc -l <log"));
        assert_eq!(printed, format!("{}\n10000\n", 128 + signal));
    }
}

#[test]
fn sigkill_loses_no_more_than_the_buffer_holds() {
    let project = signalled_writer();
    let kept = |setting: &str| -> u32 {
        on_grids(&project, &format!("SIGNAL=9 {setting} ./prog || wc -l <log")).trim().parse().unwrap()
    };
    assert!((9000..10000).contains(&kept("")));
    assert_eq!(kept("GFORTRAN_UNBUFFERED_ALL=y"), 10000);
    assert_eq!(kept("GFORTRAN_FORMATTED_BUFFER_SIZE=54000"), 6000);
}

#[test]
fn a_failing_close_is_an_error() {
    let fortran = "open (1, file='a')
        write (1, *) 1
        close (1, iostat=k)
        print '(i0)', k
        end";
    let project = build(fortran, "");
    let network_disk = r#"#define _GNU_SOURCE
        #include <errno.h>
        #include <sys/stat.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int close(int fd) {
            struct stat file, a;
            int fails = !fstat(fd, &file) && !stat("a", &a) && file.st_ino == a.st_ino && file.st_dev == a.st_dev;
            int result = syscall(SYS_close, fd);
            if (fails) errno = EDQUOT;
            return fails ? -1 : result;
        }"#;
    project.write("disk.c", network_disk);
    project.prints("cc -shared -fPIC disk.c -o disk.so");
    let printed = on_grids(&project, "LD_PRELOAD=./disk.so ./prog 2>&1 || echo $?");
    assert_eq!(printed, "122\nerror: Disk quota exceeded (unit 1, file 'a')\n2\n");
}

#[test]
fn a_pipe_can_be_read_again() {
    let fortran = "character*80 line
        n = 0
        do while (.true.)
        read (5, '(a)', iostat=k) line
        if (k .ne. 0) exit
        n = n + 1
        end do
        backspace 5
        do i = 1, 20000
        backspace 5
        end do
        read *, middle
        rewind 5
        read *, first, second
        print '(2i6,2f3.0)', n, middle, first, second
        end";
    assert_eq!(on_grids(&build(fortran, ""), "seq 50000 | ./prog"), " 50000 30001 1. 2.\n");
}

#[test]
fn a_pipe_too_long_to_keep_cannot_be_rewound() {
    let fortran = "character*1 line
        do i = 1, 70
        read (5, '(a)') line
        end do
        rewind 5
        end";
    let command = "for i in $(seq 70); do head -c 1000000 /dev/zero; echo; done | ./prog";
    build(fortran, "").fails(command, 2, "a.f:5: Illegal seek: only the last 64 MiB of a pipe");
}

#[test]
fn a_command_can_be_left_running() {
    let fortran = "k = -7
        call execute_command_line('read a <gate; echo $a', .false., k)
        print '(i0)', k
        call system('echo through >gate')
        end";
    let project = build(fortran, "");
    assert_eq!(on_grids(&project, "rm -f gate; mkfifo gate; ./prog | cat"), "-7\nthrough\n");
    let project = build("call execute_command_line('exit 127')\n end", "");
    project.fails("./prog", 2, "a.f:1: EXECUTE_COMMAND_LINE: Invalid command line");
}

#[test]
fn a_handler_gets_a_signal_that_is_sent_to_the_program_while_it_awaits_input() {
    let fortran = "external bye
        call signal(15, bye)
        open (1, file='ready')
        read *, k
        end
        subroutine bye
        call perror('saved')
        stop
        end";
    let command = "rm -f gate ready; mkfifo gate; ./prog <>gate 2>&1 &
        until [ -e ready ]; do sleep 0.01; done; kill $!; wait $!";
    assert_eq!(on_grids(&build(fortran, ""), command), "saved: Success\n");
}

#[test]
fn flags_set_the_layout_of_unformatted_records() {
    let fortran = "integer a(3)
        write (1) 1, 2, 3
        backspace 1
        read (1) a
        print '(3i2)', a
        end";
    let words = |flags| on_grids(&build(fortran, flags), "./prog; echo $(od -An -td4 fort.1)");
    assert_eq!(words("-fmax-subrecord-length=8"), " 1 2 3\n-8 1 2 8 4 3 -4\n");
    assert_eq!(words("-frecord-marker=8"), " 1 2 3\n12 0 1 2 3 12 0\n");
    Project::new(&[("a.f", "      end")]).fails("oxyc -fmax-subrecord-length=x a.f", 2, "needs a length");
}

#[test]
fn an_include_is_looked_for_from_the_source_file_at_any_depth() {
    let project = Project::new(&[
        ("src/a.f", "      include 'outer.h'\n      print '(3i2)', i, j, k\n      end\n"),
        ("second/outer.h", "      include 'i.h'\n      include 'j.h'\n      include 'deep/inner.h'\n"),
        ("src/i.h", "      i = 1\n"),
        ("second/i.h", "      i = 9\n"),
        ("first/j.h", "      j = 2\n"),
        ("second/j.h", "      j = 9\n"),
        ("second/deep/inner.h", "      include 'k.h'\n"),
        ("second/deep/k.h", "      k = 3\n"),
    ]);
    assert_eq!(project.prints("oxyc -Ifirst -Isecond src/a.f && ./a.out"), " 1 2 3\n");
    assert_eq!(
        project.prints("oxyc -c -Ifirst -Isecond src/a.f && oxyc a.o && OXY_PES=2 ./a.out"),
        " 1 2 3\n"
    );
}

#[test]
fn macros_follow_the_flags() {
    let project =
        Project::new(&[("a.F", "__OPTIMIZE__ __PIE__ __GNUC_MINOR__ __STDC_HOSTED__ __VERSION__\n")]);
    let line = |flags| project.prints(&format!("oxyc -E {flags} a.F | tail -1"));
    assert_eq!(line(""), "__OPTIMIZE__ 2 2 0 \"12.2.0\"\n");
    assert_eq!(line("-O2 -fPIC -U__GNUC_MINOR__"), "1 __PIE__ __GNUC_MINOR__ 0 \"12.2.0\"\n");
}

#[test]
fn a_character_function_may_have_its_type_on_one_side_only() {
    let fortran = "character*3 f
        external f
        call relay(f, 'one')
        end
        subroutine relay(f, word)
        character*(*) word
        external f
        call show(f, word)
        end
        subroutine show(f, word)
        character f*3, word*(*)
        print '(a)', f() // word
        end
        character*3 function f()
        f = 'abc'
        end";
    assert_eq!(build(fortran, "").prints("./prog"), "abcone\n");
}

#[test]
fn c_gets_values_and_addresses_through_both_back_ends() {
    let fortran = "integer*8 block, grab
        y = 1
        call add(%val(loc(y)), %val(2), %val(0.5d0))
        block = grab(%val(12))
        call show(%val(block), y)
        end
        subroutine show(k, y)
        integer k(3)
        print '(i0,f4.1)', k(3), y
        end";
    let c = "#include <stdlib.h>
        void add_(float *y, int n, double x) { *y += n + x; }
        long grab_(int bytes) { int *k = malloc(bytes); k[2] = 7; return (long)k; }";
    let project = Project::new(&[("a.f", &fixed_form(fortran)), ("c.c", c)]);
    for backend in ["llvm", "rust"] {
        project.prints(&format!("cc -c c.c; oxyc --backend {backend} a.f c.o -o prog"));
        assert_eq!(on_grids(&project, "./prog"), "7 3.5\n");
    }
}

#[test]
fn a_backtrace_can_be_asked_for_and_turned_off() {
    let fortran = "call inner(iargc())
        end
        subroutine inner(k)
        call backtrace
        print *, 1 / k
        end";
    let project = build(fortran, "-g -O0");
    let said = on_grids(&project, "./prog argument 2>&1 >/dev/null");
    assert_eq!(said, "Backtrace:\n  at a.f:4 in inner\n  at a.f:1 in the main program\n");
    let traces = |setting| project.prints(&format!("{setting} ./prog 2>&1 | grep -c 'in the main program'"));
    assert_eq!([traces(""), traces("GFORTRAN_ERROR_BACKTRACE=n")], ["2\n", "1\n"]);
}
