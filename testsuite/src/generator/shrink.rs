//! Making a failing program small.

use std::collections::HashMap;

use super::tree::{Node, Role};

/// The smallest program found that still `fails`.
pub fn shrink(program: Node, fails: &mut dyn FnMut(&Node) -> bool) -> Node {
    let verdicts = HashMap::from([(program.source(""), true)]);
    let mut shrinker = Shrinker { program, fails, verdicts };
    loop {
        let before = shrinker.program.clone();
        // Whole statements go before their parts are looked at, and callers before what they call.
        for depth in [0, usize::MAX] {
            for unit in 0..before.children.len() {
                shrinker.children(&mut vec![unit], depth);
            }
        }
        shrinker.program = shrinker.program.pruned();
        if shrinker.program == before {
            return before;
        }
    }
}

struct Shrinker<'a> {
    program: Node,
    fails: &'a mut dyn FnMut(&Node) -> bool,
    /// By source. A change to what nothing uses any more costs no trial.
    verdicts: HashMap<String, bool>,
}

fn node_at<'a>(program: &'a mut Node, path: &[usize]) -> &'a mut Node {
    path.iter().fold(program, |node, &index| &mut node.children[index])
}

impl Shrinker<'_> {
    /// Keeps a change to the node at a path if the program then still fails.
    fn attempt(&mut self, path: &[usize], change: impl FnOnce(&mut Node)) -> bool {
        let mut changed = self.program.clone();
        change(node_at(&mut changed, path));
        let pruned = changed.pruned();
        let kept = *self.verdicts.entry(pruned.source("")).or_insert_with(|| (self.fails)(&pruned));
        if kept {
            self.program = changed;
        }
        kept
    }

    fn children(&mut self, path: &mut Vec<usize>, depth: usize) {
        for index in (0..node_at(&mut self.program, path).children.len()).rev() {
            let child = node_at(&mut self.program, path).children[index].clone();
            let replace =
                |with: Vec<Node>| move |parent: &mut Node| drop(parent.children.splice(index..=index, with));
            if matches!(child.role, Role::Optional | Role::Wrapper) && self.attempt(path, replace(Vec::new()))
                || child.role == Role::Wrapper && self.attempt(path, replace(child.children.clone()))
                || depth == 0
            {
                continue;
            }
            path.push(index);
            if child.head.len() > 1 && child.head.iter().any(|line| line.starts_with('$')) {
                self.attempt(path, |node| node.head.retain(|line| !line.starts_with('$')));
            }
            child.simpler.iter().any(|line| {
                self.attempt(path, |node| {
                    node.head.pop();
                    node.head.push(line.clone());
                    node.simpler.clear();
                })
            });
            self.children(path, depth - 1);
            path.pop();
        }
    }
}
