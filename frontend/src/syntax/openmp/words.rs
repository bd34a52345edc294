//! The words of OpenMP: which directives combine, and which clauses each takes.

use crate::syntax::ast::Reach;

/// A directive that is no combination.
pub struct Leaf {
    pub name: &'static str,
    pub reach: Reach,
    /// The leaves that may follow it.
    pub combines: &'static str,
    pub clauses: &'static str,
}

const fn leaf(name: &'static str, reach: Reach, combines: &'static str, clauses: &'static str) -> Leaf {
    Leaf { name, reach, combines, clauses }
}

pub const LEAVES: &[Leaf] = {
    use Reach::*;
    &[
        leaf(
            "parallel",
            Region,
            "do sections workshare loop master masked",
            "if num_threads default private firstprivate shared copyin reduction proc_bind allocate",
        ),
        leaf(
            "do",
            Loop,
            "simd",
            "private firstprivate lastprivate linear reduction schedule collapse ordered order nowait allocate",
        ),
        leaf(
            "simd",
            Loop,
            "",
            "if safelen simdlen linear aligned nontemporal private lastprivate reduction collapse order",
        ),
        leaf("loop", Loop, "", "bind collapse order private lastprivate reduction"),
        leaf("sections", Region, "", "private firstprivate lastprivate reduction nowait allocate"),
        leaf("section", Nothing, "", ""),
        leaf("single", Region, "", "private firstprivate copyprivate nowait allocate"),
        leaf("workshare", Region, "", "nowait"),
        leaf("scope", Region, "", "private firstprivate reduction nowait"),
        leaf("master", Region, "taskloop", ""),
        leaf("masked", Region, "taskloop", "filter"),
        leaf("critical", Region, "", "hint"),
        leaf("ordered", Region, "", "threads simd depend doacross"),
        leaf(
            "atomic",
            Update,
            "",
            "read write update capture compare weak fail hint seq_cst acq_rel release acquire relaxed",
        ),
        leaf("barrier", Nothing, "", ""),
        leaf("flush", Nothing, "", "seq_cst acq_rel release acquire"),
        leaf("threadprivate", Nothing, "", ""),
        leaf(
            "task",
            Region,
            "",
            "if final untied default mergeable private firstprivate shared in_reduction depend priority affinity allocate",
        ),
        leaf(
            "taskloop",
            Loop,
            "simd",
            "if final untied default mergeable private firstprivate lastprivate shared reduction in_reduction grainsize \
             num_tasks collapse priority nogroup allocate",
        ),
        leaf("taskgroup", Region, "", "task_reduction allocate"),
        leaf("taskwait", Nothing, "", "depend nowait"),
        leaf("taskyield", Nothing, "", ""),
        leaf("cancel", Nothing, "", "parallel do sections taskgroup if"),
        leaf("cancellation point", Nothing, "", "parallel do sections taskgroup"),
        leaf(
            "target",
            Region,
            "teams parallel simd",
            "if device private firstprivate in_reduction map is_device_ptr has_device_addr defaultmap nowait depend \
             thread_limit allocate",
        ),
        leaf("target data", Region, "", "if device map use_device_ptr use_device_addr"),
        leaf("target enter data", Nothing, "", "if device map depend nowait"),
        leaf("target exit data", Nothing, "", "if device map depend nowait"),
        leaf("target update", Nothing, "", "if device to from depend nowait"),
        leaf(
            "teams",
            Region,
            "distribute loop",
            "num_teams thread_limit default private firstprivate shared reduction allocate",
        ),
        leaf(
            "distribute",
            Loop,
            "parallel simd",
            "private firstprivate lastprivate collapse dist_schedule order allocate",
        ),
        leaf("declare target", Nothing, "", "to enter link device_type"),
        leaf("declare simd", Nothing, "", "simdlen linear aligned uniform inbranch notinbranch"),
        leaf(
            "requires",
            Nothing,
            "",
            "unified_address unified_shared_memory dynamic_allocators reverse_offload atomic_default_mem_order",
        ),
        leaf("declare reduction", Nothing, "", "initializer"),
        leaf("scan", Nothing, "", "inclusive exclusive"),
        leaf("nothing", Nothing, "", ""),
    ]
};

/// The directives whose own name a list may follow.
pub const LISTING: &[&str] = &["critical", "flush"];
pub const NOT_BUILT: &[&str] =
    &["declare variant", "declare mapper", "metadirective", "depobj", "tile", "unroll"];

/// What stands in a clause's parentheses.
#[derive(Clone, Copy, PartialEq)]
pub enum Operands {
    None,
    Names,
    /// An operator, and names.
    Reduction,
    /// An expression, after any words that end in a colon.
    Value,
    /// One of these words, and perhaps an expression.
    Choice(&'static [&'static str]),
    /// Names or sections, after such words.
    Sections,
    /// Names, and perhaps a colon and more.
    Stepped,
    /// Something that makes no difference to one thread.
    Any,
}

pub fn operands(clause: &str) -> Operands {
    match clause {
        "private" | "firstprivate" | "lastprivate" | "shared" | "copyin" | "copyprivate" | "inclusive"
        | "exclusive" | "threadprivate" | "flush" | "critical" | "is_device_ptr" | "use_device_ptr"
        | "use_device_addr" | "nontemporal" => Operands::Names,
        "reduction" | "in_reduction" | "task_reduction" => Operands::Reduction,
        "if" | "final" | "num_threads" | "collapse" | "ordered" | "safelen" | "simdlen" | "filter"
        | "priority" | "grainsize" | "num_tasks" | "device" | "num_teams" | "thread_limit" | "hint" => {
            Operands::Value
        }
        "schedule" => Operands::Choice(&["static", "dynamic", "guided", "auto", "runtime"]),
        "dist_schedule" => Operands::Choice(&["static"]),
        "default" => Operands::Choice(&["shared", "private", "firstprivate", "none"]),
        "proc_bind" => Operands::Choice(&["master", "primary", "close", "spread"]),
        "bind" => Operands::Choice(&["teams", "parallel", "thread"]),
        "order" => Operands::Choice(&["concurrent"]),
        "map" | "has_device_addr" | "from" => Operands::Sections,
        "linear" | "aligned" => Operands::Stepped,
        "depend"
        | "doacross"
        | "affinity"
        | "initializer"
        | "allocate"
        | "defaultmap"
        | "fail"
        | "to"
        | "enter"
        | "link"
        | "uniform"
        | "device_type"
        | "atomic_default_mem_order" => Operands::Any,
        _ => Operands::None,
    }
}
