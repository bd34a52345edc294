//! The kinds of finding. A code keeps its meaning for good.

#[derive(Debug, PartialEq, Eq)]
pub struct FindingKind {
    pub id: &'static str,
    pub name: &'static str,
    pub summary: &'static str,
    pub explanation: &'static str,
}

pub const CODES: &[&FindingKind] = &[
    &SHARE_LOOP,
    &DISTRIBUTE_ARRAY,
    &REDISTRIBUTE,
    &SET_RANGE,
    &REORDER_SUM,
    &CANNOT_SHARE,
    &DEPENDENCE,
    &LOOP_ACROSS_DATA,
    &UNBALANCED_SPLIT,
    &SCHEDULE_REBUILT,
    &WHOLE_ON_DISTRIBUTED,
    &BETTER_MAPPING,
];

pub const SHARE_LOOP: FindingKind = FindingKind {
    id: "A101",
    name: "share-loop",
    summary: "Sharing this loop out among the PEs would pay.",
    explanation: "\
The compiler can share the loop's iterations out safely, and the time saved is more than that of the
messages. The directive follows the arrays that the loop works on:

c$    LOOP SPLIT RING
      do 10 j = 1, n

SPLIT keeps neighbours together, which suits stencils. SCATTER deals iterations round, which balances
triangular work. Reductions and private variables need no clause: the compiler finds them.

A loop with output, input, a seed, a counter or an early exit runs in stages, which keep those in serial
order. It is proposed only if each iteration has work enough to pay for that.",
};

pub const DISTRIBUTE_ARRAY: FindingKind = FindingKind {
    id: "A102",
    name: "distribute-array",
    summary: "This array should be distributed, so that it lies where its loops run.",
    explanation: "\
An array with no directive is replicated on every PE, so what a shared loop writes must be sent to all.
A distributed array stays where it is computed:

c$    SINGLECOPY a(*, SPLIT RING)

Arrays that are used together get the same distribution. MULTICOPY is proposed where the elements are written
again and again through index arrays, so that ownership does better to move to the writer.",
};

pub const REDISTRIBUTE: FindingKind = FindingKind {
    id: "A103",
    name: "redistribute",
    summary: "This nest copies between two distributions, and can be one exchange.",
    explanation: "\
One phase of the program wants the data distributed one way and the next another, as in a transpose. COPY
turns the nest that moves it into a single all-to-all exchange:

c$    COPY
      do 20 j = 1, n
         do 10 i = 1, n
            b(i,j) = a(j,i)",
};

pub const SET_RANGE: FindingKind = FindingKind {
    id: "A104",
    name: "set-range",
    summary: "Only the front of this array is used, so it should be distributed over that part.",
    explanation: "\
SPLIT divides the declared bounds. If the program uses x(1:n) of x(nmax), the last PEs get nothing to do.
Once n is known, distribute the array over what is used:

c$    DISTRIBUTE x(1:n)",
};

pub const REORDER_SUM: FindingKind = FindingKind {
    id: "A105",
    name: "reorder-sum",
    summary: "This loop would be faster if its sum could be added up in any order.",
    explanation: "\
A shared loop adds up reals in their serial order, so that the result does not depend on the grid. The
terms are worked out in parallel, but they must wait their turn. REDUCE lets each PE add up its own:

c$    LOOP SPLIT RING REDUCE(SUM: s)

The result then rounds differently on each grid. That is yours to allow, so the advisor writes the
clause only under --reorder-sums.",
};

pub const CANNOT_SHARE: FindingKind = FindingKind {
    id: "A201",
    name: "cannot-share",
    summary: "Something in this loop makes every PE run all of it.",
    explanation: "\
The finding points at the cause and says what would remove it. The causes are a scalar that each
iteration's work makes from the last one's, random numbers whose count depends on the work, a statement
such as OPEN or REWIND, a call with unknown effects, and subscripts or conditions that come from values
that other iterations write. READ, WRITE, seeds, counters and jumps out of the loop are no obstacles.

Where the iterations may well be independent, the finding says what must be true. A LOOP there is
checked as it runs, and undone if they are not. The advisor cannot tell, so it writes none.",
};

pub const DEPENDENCE: FindingKind = FindingKind {
    id: "A202",
    name: "dependence",
    summary: "The iterations of this loop wait for one another, so sharing it gains nothing.",
    explanation: "\
One iteration touches an array element that another writes. The finding shows both references and,
where it is constant, the distance in iterations between them. In

      do 10 i = 2, n
         x(i) = x(i-1) + y(i)

the distance is 1. The compiler keeps such a loop right if it is shared out, but it can overlap the
iterations only if each has an inner loop to pipeline, or if they are sparse enough to form levels.
Write the results to a second array if the old values will do, or order the points by colours.

If the references never meet, though the compiler cannot prove it, INDEPENDENT says so. If they are
to scratch space that each iteration fills before it reads, PRIVATE does. Both are checked as the
loop runs, and a false one draws a warning.",
};

pub const LOOP_ACROSS_DATA: FindingKind = FindingKind {
    id: "A301",
    name: "loop-across-data",
    summary: "This loop is shared out along one direction, and its data is distributed along another.",
    explanation: "\
A LOOP follows its data only if an array has a dimension that is distributed in the same way and
subscripted by the loop's index. Here none has, so most elements travel to the PE that computes and back:

c$    SINGLECOPY a(*, SPLIT RING)
c$    LOOP SPLIT RING
      do 20 i = 1, n
         do 10 j = 1, n
            a(i,j) = 2*a(i,j)

Share out the loop over the dimension that is distributed, with the same words, or distribute the
other dimension.",
};

pub const UNBALANCED_SPLIT: FindingKind = FindingKind {
    id: "A302",
    name: "unbalanced-split",
    summary: "SPLIT gives some PEs much more of this loop than others.",
    explanation: "\
SPLIT gives each PE one contiguous block. That is uneven if the work of an iteration grows or shrinks
with its index, or if the loop covers only part of the range, as in elimination. Use SCATTER for the
loop and its arrays. If the loop always covers the same front part of an array, use DISTRIBUTE.",
};

pub const SCHEDULE_REBUILT: FindingKind = FindingKind {
    id: "A303",
    name: "schedule-rebuilt",
    summary: "The schedule of this irregular loop is built again in every sweep.",
    explanation: "\
The messages of a loop with subscripts such as x(col(k)) are worked out once and reused, until an array
that those subscripts come from is written. Here one is written between the sweeps, even if to the same
values. Move the write out of the loop around the sweeps, or do it only every so often, as molecular
dynamics does with its neighbour lists.",
};

pub const WHOLE_ON_DISTRIBUTED: FindingKind = FindingKind {
    id: "A304",
    name: "whole-on-distributed",
    summary: "Every PE runs all of this loop, and must first fetch the distributed data that it reads.",
    explanation: "\
A loop that is not shared out costs its serial time and also a broadcast of all that it reads of
distributed arrays. Remove what keeps it from being shared out, run it less often, or leave those
arrays LOCAL.",
};

pub const BETTER_MAPPING: FindingKind = FindingKind {
    id: "A305",
    name: "better-mapping",
    summary: "Other directives would be clearly faster than the ones written here.",
    explanation: "\
By the advisor's estimate for the target, another partition or mapping saves at least 15 % of the
program's time. The changes belong together: an array and the loops over it must be cut alike.",
};
