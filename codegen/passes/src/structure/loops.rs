//! Turns backward jumps into loops, so that every jump that remains goes forward.
//!
//! A block is cut into segments at its labels and jumps. Each cycle of segments becomes an endless
//! `While`. A cycle that can be entered at several places first gets a head that dispatches on a state.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use oxyc_ir::source::Span;
use oxyc_ir::{Block, Expr, LabelId, Place, Stmt, StmtKind, Type, Unit, visit};
use petgraph::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};

use super::jumps::{ends_flow, retarget, targets};

/// Statements that are entered at the top and end in a jump.
struct Segment {
    label: LabelId,
    body: Block,
}

pub fn untangle(unit: &mut Unit) {
    let mut body = std::mem::take(&mut unit.body);
    untangle_block(unit, &mut body);
    unit.body = body;
}

fn untangle_block(unit: &mut Unit, block: &mut Block) {
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| untangle_block(unit, inner));
    let mut passed = HashSet::new();
    let goes_back = block.iter().any(|stmt| {
        if let StmtKind::Label(label) = stmt.kind {
            passed.insert(label);
        }
        !passed.is_empty() && targets(std::slice::from_ref(stmt)).iter().any(|label| passed.contains(label))
    });
    if goes_back {
        let (segments, end) = cut(unit, std::mem::take(block));
        *block = arrange(unit, segments);
        block.push(made(StmtKind::Label(end)));
    }
}

fn made(kind: StmtKind) -> Stmt {
    Stmt::new(Span::default(), kind)
}

/// The segments of a block, and the label that stands for its end.
fn cut(unit: &mut Unit, block: Block) -> (Vec<Segment>, LabelId) {
    let mut segments = Vec::new();
    let mut open = Segment { label: unit.new_label(), body: Vec::new() };
    let mut close = |open: &mut Segment, label| {
        if !open.body.last().is_some_and(ends_flow) {
            open.body.push(made(StmtKind::Goto(label)));
        }
        segments.push(std::mem::replace(open, Segment { label, body: Vec::new() }));
    };
    for stmt in block {
        if let StmtKind::Label(label) = stmt.kind {
            close(&mut open, label);
            continue;
        }
        let jumps = ends_flow(&stmt) || !targets(std::slice::from_ref(&stmt)).is_empty();
        open.body.push(stmt);
        if jumps {
            close(&mut open, unit.new_label());
        }
    }
    let end = unit.new_label();
    close(&mut open, end);
    (segments, end)
}

/// Lays out the segments that the first one reaches, as near to their order as forward jumps allow.
fn arrange(unit: &mut Unit, segments: Vec<Segment>) -> Block {
    let position: HashMap<LabelId, usize> = segments.iter().map(|segment| segment.label).zip(0..).collect();
    let mut graph = DiGraphMap::<usize, ()>::new();
    graph.add_node(0);
    for (from, segment) in segments.iter().enumerate() {
        for &to in targets(&segment.body).iter().filter_map(|label| position.get(label)) {
            graph.add_edge(from, to, ());
        }
    }
    let reached: HashSet<usize> = Dfs::new(&graph, 0).iter(&graph).collect();
    for node in (0..segments.len()).filter(|node| !reached.contains(node)) {
        graph.remove_node(node);
    }

    // A group goes by its first segment.
    let (mut groups, mut group_of) = (HashMap::new(), HashMap::new());
    for mut group in kosaraju_scc(&graph) {
        group.sort_unstable();
        group_of.extend(group.iter().map(|&node| (node, group[0])));
        groups.insert(group[0], group);
    }
    let mut waiting = vec![0; segments.len()];
    for (_, to, ()) in graph.all_edges().filter(|(from, to, ())| group_of[from] != group_of[to]) {
        waiting[group_of[&to]] += 1;
    }

    let labels: Vec<LabelId> = segments.iter().map(|segment| segment.label).collect();
    let mut segments: Vec<Option<Segment>> = segments.into_iter().map(Some).collect();
    let mut block = Block::new();
    let mut ready = BinaryHeap::from([Reverse(0)]);
    while let Some(Reverse(first)) = ready.pop() {
        let group = &groups[&first];
        let mut members: Vec<Segment> = group.iter().filter_map(|&node| segments[node].take()).collect();
        if group.len() == 1 && !graph.contains_edge(first, first) {
            block.push(made(StmtKind::Label(labels[first])));
            block.append(&mut members[0].body);
        } else {
            let is_entry = |&&node: &&usize| {
                node == 0 || graph.neighbors_directed(node, Incoming).any(|from| group_of[&from] != first)
            };
            let entries: Vec<LabelId> = group.iter().filter(is_entry).map(|&node| labels[node]).collect();
            let head = match entries[..] {
                [only] => only,
                _ => dispatch(unit, &entries, &mut block, &mut members),
            };
            block.extend([made(StmtKind::Label(head)), make_loop(unit, head, members)]);
        }
        for to in group.iter().flat_map(|&node| graph.neighbors(node)).map(|node| group_of[&node]) {
            if to != first {
                waiting[to] -= 1;
                if waiting[to] == 0 {
                    ready.push(Reverse(to));
                }
            }
        }
    }
    block
}

fn make_loop(unit: &mut Unit, head: LabelId, mut members: Vec<Segment>) -> Stmt {
    let again = unit.new_label();
    members.sort_by_key(|segment| segment.label != head);
    members[0].label = unit.new_label();
    let back = HashMap::from([(head, again)]);
    members.iter_mut().for_each(|segment| retarget(&mut segment.body, &back));
    let mut body = arrange(unit, members);
    body.push(made(StmtKind::Label(again)));
    let mut span = Span::default();
    visit::stmts(&body, &mut |stmt| span = if span == Span::default() { stmt.span } else { span });
    Stmt::new(span, StmtKind::While(Expr::bool(true), body))
}

/// Sends every jump to an entry of the cycle through one new head, whose label it returns.
fn dispatch(unit: &mut Unit, entries: &[LabelId], before: &mut Block, members: &mut Vec<Segment>) -> LabelId {
    let (state, head) = (unit.new_temporary("state", Type::INT), unit.new_label());
    let numbered: Vec<(i64, LabelId)> = entries
        .iter()
        .map(|&entry| (unit.labels[entry].map_or(-1 - i64::from(entry.0), i64::from), entry))
        .collect();
    // Inlined code can repeat a source label.
    let distinct = numbered.iter().map(|(number, _)| number).collect::<HashSet<_>>().len() == entries.len();
    let mut cases = if distinct { numbered } else { (0..).zip(entries.iter().copied()).collect() };
    let mut detours = || {
        let detour = |&(number, entry): &(i64, LabelId)| {
            let set = StmtKind::Assign(Place::of(state), Expr::int(Type::INT, number));
            let segment =
                Segment { label: unit.new_label(), body: vec![made(set), made(StmtKind::Goto(head))] };
            ((entry, segment.label), segment)
        };
        cases.iter().map(detour).unzip::<_, _, HashMap<_, _>, Vec<_>>()
    };

    let (from_outside, segments) = detours();
    retarget(before, &from_outside);
    for segment in segments {
        before.push(made(StmtKind::Label(segment.label)));
        before.extend(segment.body);
    }
    let (from_inside, segments) = detours();
    // A jump forward can stay as it is. Those to the first entry never do, so what cycles remain are smaller.
    let mut backward = HashMap::from([(entries[0], from_inside[&entries[0]])]);
    for segment in members.iter_mut() {
        backward.extend(from_inside.get_key_value(&segment.label));
        retarget(&mut segment.body, &backward);
    }
    members.extend(segments);

    let (_, first) = cases.remove(0);
    let body = vec![made(StmtKind::Switch(unit.load(state), cases)), made(StmtKind::Goto(first))];
    members.push(Segment { label: head, body });
    head
}
