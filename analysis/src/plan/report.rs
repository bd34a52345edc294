//! What planning found, as data for warnings and for the advisor.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;
use oxyc_ir::{UnitId, VarId};

/// The name in an obstacle for the state of `RANDOM_NUMBER` and `RAND`, which no variable holds.
pub const RUNTIME_GENERATOR: &str = "RANDOM_NUMBER";

/// Why a loop cannot be shared out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    InputOutput,
    /// It reads input, and does next to nothing with it.
    OnlyReads,
    Return,
    Jump,
    CarriedScalar,
    /// How many random numbers an iteration draws is known only when its work is done.
    VaryingDraws,
    /// A call may or may not set a scalar whose last value is needed.
    UncertainScalar,
    /// A scalar that is written has other names too.
    SharedStorage,
    ForeignCall,
    /// Which elements of the array a call touches is not known.
    UnknownElements,
    /// Subscripts or conditions come from values of the array that other iterations write.
    IndexArray,
    /// It writes a record that is no element of an array, or would have to follow the touches of components.
    Record,
    /// It writes an address, which holds on one PE only.
    Address,
    /// It reaches storage by an address that no test before it could settle.
    Indirection,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    pub cause: Cause,
    /// The variable's name.
    pub name: Option<String>,
    /// Where it happens; of a value that is carried, where it is written.
    pub at: Span,
    /// Where a later iteration reads that value.
    pub read: Option<Span>,
}

/// Iterations that may touch one element, and write it.
#[derive(Clone, Debug, PartialEq)]
pub struct Dependence {
    pub name: String,
    pub write: Span,
    /// The later read, or the other write.
    pub other: Span,
    /// How many iterations apart, if that is constant.
    pub distance: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Regular,
    /// It has a symbol handler that runs.
    Irregular,
    Pipelined,
    /// It runs in chunks, whose effects are committed in serial order.
    Staged,
    Replicated,
}

/// One loop or `ON` block, as one of its unit's callers finds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub unit: UnitId,
    /// Its `DO` statement or `START ON`.
    pub span: Span,
    pub kind: Kind,
    /// The axes that it is shared out over.
    pub axes: u8,
    pub obstacles: Vec<Obstacle>,
    /// This and what follows are those of its whole nest.
    pub dependences: Vec<Dependence>,
    pub reduced: Vec<VarId>,
}

impl Report {
    pub fn replicated(unit: UnitId, span: Span, obstacles: Vec<Obstacle>) -> Report {
        let (dependences, reduced) = Default::default();
        Report { unit, span, kind: Kind::Replicated, axes: 0, obstacles, dependences, reduced }
    }
}

impl Obstacle {
    pub fn new(cause: Cause, at: Span) -> Obstacle {
        Obstacle { cause, name: None, at, read: None }
    }

    pub fn of(cause: Cause, name: &str, at: Span) -> Obstacle {
        Obstacle { name: Some(name.to_owned()), ..Obstacle::new(cause, at) }
    }

    /// The cause, a label for where it happens, and what would remove it.
    pub fn explain(&self) -> [String; 3] {
        let name = self.name.as_deref().unwrap_or_default();
        let plain = |texts: [&str; 3]| texts.map(str::to_owned);
        match self.cause {
            Cause::InputOutput => plain([
                "it does input or output that cannot run ahead of the serial order",
                "the input or output",
                "keep to READ and WRITE in the loop, with no IOSTAT= or ERR= on a WRITE, or move this to a loop of its own",
            ]),
            Cause::OnlyReads => plain([
                "it does little but read input, which every PE must do",
                "the loop",
                "remove the directive, or move the work on these values into the loop",
            ]),
            Cause::Return => plain(["a RETURN leaves it", "the RETURN", "set a flag instead, and return afterwards"]),
            Cause::Jump => plain(["a jump leaves it", "the jump", "set a flag or take a minimum instead, and jump afterwards"]),
            Cause::CarriedScalar => [
                format!("`{name}` is carried from one iteration to the next"),
                format!("`{name}` is written here"),
                format!("work `{name}` out afresh in each iteration, or keep its values in an array that an earlier loop fills"),
            ],
            Cause::VaryingDraws => [
                format!("how many numbers an iteration draws from `{name}` depends on its work"),
                "the work decides how often this draws".to_owned(),
                match name {
                    RUNTIME_GENERATOR => "draw from a generator of your own, and start each iteration by setting its seed from the loop's index".to_owned(),
                    _ => format!("start each iteration by setting `{name}` from the loop's index"),
                } + ", or draw equally many numbers in every iteration; either changes the numbers",
            ],
            Cause::UncertainScalar => [
                format!("`{name}` is used afterwards, and a call sets it only sometimes"),
                format!("this may set `{name}`"),
                format!("give `{name}` a value before the call, or give the outermost loop a LOOP, which finds out as it runs"),
            ],
            Cause::SharedStorage => [
                format!("it writes `{name}`, which shares its storage with another variable"),
                format!("`{name}` is written here"),
                format!("use a local variable in place of `{name}`"),
            ],
            Cause::ForeignCall => plain([
                "it calls a routine that oxyc did not compile, whose effects are unknown",
                "the call",
                "compile the routine with oxyc, declare it PURE, or add INDEPENDENT if no iteration touches what another writes",
            ]),
            Cause::UnknownElements => [
                format!("a call has unknown effects on `{name}`"),
                format!("this may touch any element of `{name}`"),
                "declare the dummy's true size, or, if no iteration touches what another writes, give the outermost loop a LOOP with INDEPENDENT".to_owned(),
            ],
            Cause::Record => [
                format!("the PEs cannot keep track of the components of `{name}`"),
                format!("`{name}` is touched here"),
                "copy the components that the loop needs to variables of their own".to_owned(),
            ],
            Cause::Indirection => plain([
                "it reaches arrays by addresses that may change as it runs",
                "here",
                "name each array alike in all iterations, and leave allocation and pointer assignment outside",
            ]),
            Cause::Address => [
                format!("it writes `{name}`, which holds an allocatable or a pointer"),
                format!("`{name}` is written here"),
                "keep what the loop writes in an array of its own".to_owned(),
            ],
            Cause::IndexArray => [
                format!("which elements it touches depends on values of `{name}` that other iterations write"),
                format!("`{name}` is written here"),
                format!("fill `{name}` in a loop of its own, or, if no iteration touches what another writes, give the outermost loop a LOOP with INDEPENDENT"),
            ],
        }
    }
}

/// The warning at a directive that is not honoured. `what` is `loop` or `block`.
pub fn warning(directive: Span, what: &str, obstacles: &[Obstacle]) -> Option<Diagnostic> {
    let [cause, _, help] = obstacles.first()?.explain();
    let mut warning =
        Diagnostic::warning(directive, format!("this {what} is replicated on every PE: {cause}"))
            .with_help(help);
    for obstacle in obstacles {
        let [_, label, _] = obstacle.explain();
        warning = warning.with_label(obstacle.at, label);
        if let Some(read) = obstacle.read.filter(|&read| read != obstacle.at) {
            warning = warning.with_label(read, "a later iteration reads it here");
        }
    }
    Some(warning)
}
