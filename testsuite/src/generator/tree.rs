//! A program as a tree of lines, which says what may be taken out of it.

/// The root's children are program units, the main program first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// The lines before the children. A directive starts with `$`, and a label with its digits.
    /// A global name ends in `#`, which makes way for a number when programs are built together.
    pub head: Vec<String>,
    pub children: Vec<Node>,
    pub tail: Vec<String>,
    pub role: Role,
    /// Simpler lines that may stand for the last of the head.
    pub simpler: Vec<String>,
    /// The root's counts.
    pub form: Form,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Form {
    #[default]
    Fixed,
    /// The units are written last to first, so that a module comes before the main program.
    Free,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Role {
    /// It may be dropped, and so may the directives in its head.
    #[default]
    Optional,
    /// Its children may also stand in its place.
    Wrapper,
    Needed,
    /// It goes once nothing else in its unit uses this name.
    Local(String),
    /// It goes once nothing else in the program uses this name.
    Global(String),
}

impl Node {
    pub fn line(text: impl Into<String>) -> Node {
        Node::lines([text.into()])
    }

    pub fn lines(lines: impl IntoIterator<Item = impl Into<String>>) -> Node {
        Node { head: lines.into_iter().map(Into::into).collect(), ..Node::default() }
    }

    pub fn group(children: Vec<Node>) -> Node {
        Node { children, ..Node::default() }
    }

    pub fn around(self, children: Vec<Node>, tail: impl Into<String>) -> Node {
        Node { children, tail: vec![tail.into()], ..self }
    }

    pub fn role(self, role: Role) -> Node {
        Node { role, ..self }
    }

    pub fn needed(self) -> Node {
        self.role(Role::Needed)
    }

    pub fn local(self, name: &str) -> Node {
        self.role(Role::Local(name.to_owned()))
    }

    pub fn global(self, name: &str) -> Node {
        self.role(Role::Global(name.to_owned()))
    }

    /// Whether it uses a name outside that name's own definition. `a_b` is a use of `a`.
    pub fn uses(&self, name: &str) -> bool {
        let lines = self.head.iter().chain(&self.tail).filter(|line| line.contains(name));
        let mut words = lines.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric()));
        !matches!(&self.role, Role::Local(own) | Role::Global(own) if own == name)
            && (words.any(|word| word == name) || self.children.iter().any(|child| child.uses(name)))
    }

    /// The program without the definitions that nothing uses.
    pub fn pruned(&self) -> Node {
        let units = self.children.iter().filter_map(|unit| unit.without_unused(unit, self));
        let smaller = Node { form: self.form, ..Node::group(units.collect()) };
        if smaller == *self { smaller } else { smaller.pruned() }
    }

    fn without_unused(&self, unit: &Node, program: &Node) -> Option<Node> {
        let is_used = match &self.role {
            Role::Local(name) => unit.uses(name),
            Role::Global(name) => program.uses(name),
            _ => true,
        };
        is_used.then(|| Node {
            head: self.head.clone(),
            children: self.children.iter().filter_map(|child| child.without_unused(unit, program)).collect(),
            tail: self.tail.clone(),
            role: self.role.clone(),
            simpler: self.simpler.clone(),
            form: self.form,
        })
    }

    /// The source, with `suffix` on each global name.
    pub fn source(&self, suffix: &str) -> String {
        let (mut text, mut ordered) = (String::new(), self.clone());
        if self.form == Form::Free {
            ordered.children.reverse();
        }
        ordered.write(0, &mut |line, depth| match self.form {
            Form::Fixed => write_fixed(&line.replace('#', suffix), depth, &mut text),
            Form::Free => write_free(&line.replace('#', suffix), depth, &mut text),
        });
        text
    }

    fn write(&self, depth: usize, write_line: &mut impl FnMut(&str, usize)) {
        self.head.iter().for_each(|line| write_line(line, depth));
        let indents = self.tail.iter().any(|line| line != "end" && !line.starts_with('$'));
        self.children.iter().for_each(|child| child.write(depth + usize::from(indents), write_line));
        self.tail.iter().for_each(|line| write_line(line, depth));
    }
}

fn write_free(line: &str, depth: usize, text: &mut String) {
    if let Some(directive) = line.strip_prefix('$') {
        return *text += &format!("!$oxy {directive}\n");
    }
    let line = "  ".repeat(depth) + line;
    let pieces: Vec<_> = line.as_bytes().chunks(130).map(String::from_utf8_lossy).collect();
    *text += &(pieces.join("&\n&") + "\n");
}

fn write_fixed(line: &str, depth: usize, text: &mut String) {
    if let Some(directive) = line.strip_prefix('$') {
        *text += &format!("c$    {}\n", directive.trim_end());
        return;
    }
    let (label, statement) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    let statement = "  ".repeat(depth) + statement.trim_start();
    for (index, piece) in statement.as_bytes().chunks(66).enumerate() {
        let front = if index == 0 { format!("{label:>5} ") } else { "     &".to_owned() };
        *text += &format!("{front}{}\n", String::from_utf8_lossy(piece));
    }
}
