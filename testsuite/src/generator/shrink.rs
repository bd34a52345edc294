//! Making a failing program small.

use super::tree::{Node, Role};

/// The smallest program found that still `fails`.
pub fn shrink(mut program: Node, fails: &mut dyn FnMut(&Node) -> bool) -> Node {
    loop {
        let before = program.clone();
        program = drop_unused(program, fails);
        shrink_children(&mut program, &mut Vec::new(), fails);
        if program == before {
            return program;
        }
    }
}

fn node_at<'a>(program: &'a mut Node, path: &[usize]) -> &'a mut Node {
    path.iter().fold(program, |node, &index| &mut node.children[index])
}

/// Keeps a change to the node at a path if the program then still fails.
fn attempt(
    program: &mut Node,
    path: &[usize],
    fails: &mut dyn FnMut(&Node) -> bool,
    change: impl FnOnce(&mut Node),
) -> bool {
    let mut changed = program.clone();
    change(node_at(&mut changed, path));
    let kept = changed != *program && fails(&changed);
    if kept {
        *program = changed;
    }
    kept
}

fn shrink_children(program: &mut Node, path: &mut Vec<usize>, fails: &mut dyn FnMut(&Node) -> bool) {
    for index in (0..node_at(program, path).children.len()).rev() {
        let child = node_at(program, path).children[index].clone();
        let replace =
            |with: Vec<Node>| move |parent: &mut Node| drop(parent.children.splice(index..=index, with));
        if matches!(child.role, Role::Optional | Role::Wrapper)
            && attempt(program, path, fails, replace(Vec::new()))
            || child.role == Role::Wrapper && attempt(program, path, fails, replace(child.children.clone()))
        {
            continue;
        }
        path.push(index);
        if child.role != Role::Wrapper && child.head.len() > 1 {
            attempt(program, path, fails, |node| node.head.retain(|line| !line.starts_with('$')));
        }
        child.simpler.iter().any(|line| {
            attempt(program, path, fails, |node| {
                node.head.pop();
                node.head.push(line.clone());
                node.simpler.clear();
            })
        });
        shrink_children(program, path, fails);
        path.pop();
    }
}

/// Drops every definition that nothing uses.
fn drop_unused(program: Node, fails: &mut dyn FnMut(&Node) -> bool) -> Node {
    fn prune(node: &mut Node, whole: &Node) {
        node.children.retain(|child| !matches!(&child.role, Role::Defines(name) if !whole.uses(name)));
        node.children.iter_mut().for_each(|child| prune(child, whole));
    }
    let mut pruned = program.clone();
    prune(&mut pruned, &program);
    if pruned != program && fails(&pruned) { pruned } else { program }
}
