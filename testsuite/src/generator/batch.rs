//! Several programs in one source, so that they share the cost of starting a compiler and linking.

use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::Manner;
use super::tree::{Form, Node};
use crate::process;

/// What stands in the output before each program's own.
const MARK: &str = "@next\n";

#[derive(Clone)]
pub struct Batch {
    pub programs: Vec<Node>,
    /// Whether each main program becomes a subroutine, as it must where there are several.
    pub called: bool,
}

/// What one program did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    pub stdout: String,
    /// The exit status, or `None` after a signal or a hang.
    pub code: Option<i32>,
    pub stderr: String,
}

impl Answer {
    /// Whether it ended as generated programs do.
    pub fn is_orderly(&self) -> bool {
        matches!(self.code, Some(0 | 3..=5))
    }

    pub fn to_json(&self) -> Value {
        json!([self.stdout, self.code])
    }

    pub fn from_json(value: &Value) -> Option<Answer> {
        let (stdout, code) = (value[0].as_str()?.to_owned(), value[1].as_i64().map(|code| code as i32));
        Some(Answer { stdout, code, stderr: String::new() })
    }
}

impl Batch {
    pub fn of_seeds(seeds: std::ops::Range<u64>, manner: Manner) -> Batch {
        let programs: Vec<Node> = seeds.map(|seed| super::program(seed, manner)).collect();
        Batch { called: programs.len() > 1, programs }
    }

    /// That of its source files.
    pub fn extension(&self) -> &'static str {
        if self.programs[0].form == Form::Free { "f90" } else { "f" }
    }

    /// The source in two files. Modules go in the first, and other units are dealt out in turn.
    pub fn halves(&self) -> [String; 2] {
        let source = self.source();
        if self.programs[0].form == Form::Fixed {
            return [0, 1]
                .map(|parity| source.split_inclusive("      end\n").skip(parity).step_by(2).collect());
        }
        let (mut halves, mut half) = ([String::new(), String::new()], 1);
        for line in source.split_inclusive('\n') {
            half = if line.starts_with("module ") { 0 } else { half };
            halves[half] += line;
            half = if line.starts_with("end module") { 1 } else { half };
        }
        halves
    }

    /// Where programs are called, standard input says which is the first to run.
    pub fn source(&self) -> String {
        if !self.called {
            return self.programs[0].source("");
        }
        let mut driver = vec!["read (*,*) k".to_owned()];
        let mut text = String::new();
        // A modern one runs alone, so that it cannot harm the heap of the next.
        let test = if self.programs[0].form == Form::Free { "eq" } else { "le" };
        for (index, program) in self.programs.iter().enumerate() {
            let (mut program, suffix) = (program.clone(), format!("_{index}"));
            program.children[0].head[0] = "subroutine random#".to_owned();
            text += &program.source(&suffix);
            driver.extend([
                format!("if (k.{test}.{index}) call mark"),
                format!("if (k.{test}.{index}) call random{suffix}"),
            ]);
        }
        let mark = format!("print '(a)', '{}'", MARK.trim_end());
        driver.extend(["end", "subroutine mark", &mark, "end"].map(String::from));
        text + &Node::lines(driver).source("")
    }

    /// Runs the built batch, and starts it again after each program that stops it.
    pub fn answers(&self, command: &mut Command, limit: Duration) -> Vec<Answer> {
        let mut answers = Vec::new();
        while answers.len() < self.programs.len() {
            let (ran, ended) =
                process::run_at_most(command, format!("{}\n", answers.len()).as_bytes(), limit);
            let mut outputs: Vec<&str> = ran.stdout.split(MARK).skip(self.called.into()).collect();
            let stdout = outputs.pop().unwrap_or_default().to_owned();
            let finished =
                |stdout: &str| Answer { stdout: stdout.to_owned(), code: Some(0), stderr: String::new() };
            answers.extend(outputs.into_iter().map(finished));
            let stderr = if ended { ran.stderr } else { "error: it hangs".to_owned() };
            answers.push(Answer { stdout, code: ran.code, stderr });
        }
        answers
    }
}
