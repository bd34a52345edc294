//! A program as a tree of lines, which says what may be taken out of it.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// The lines before the children. A directive starts with `$`, and a label with its digits.
    pub head: Vec<String>,
    pub children: Vec<Node>,
    pub tail: Vec<String>,
    pub role: Role,
    /// Simpler lines that may stand for the last of the head.
    pub simpler: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Role {
    /// It may be dropped, and so may the directives in its head.
    #[default]
    Optional,
    /// Its children may also stand in its place.
    Wrapper,
    Needed,
    /// It goes when this name goes, which it may once no other kind of node uses the name.
    Defines(String),
}

impl Node {
    pub fn line(text: impl Into<String>) -> Node {
        Node::lines([text.into()])
    }

    pub fn lines(lines: impl IntoIterator<Item = impl Into<String>>) -> Node {
        Node { head: lines.into_iter().map(Into::into).collect(), ..Node::default() }
    }

    pub fn around(self, children: Vec<Node>, tail: impl Into<String>) -> Node {
        Node { children, tail: vec![tail.into()], ..self }
    }

    pub fn role(self, role: Role) -> Node {
        Node { role, ..self }
    }

    pub fn defining(self, name: &str) -> Node {
        self.role(Role::Defines(name.to_owned()))
    }

    /// Whether it uses a name outside that name's own definition.
    pub fn uses(&self, name: &str) -> bool {
        let mut words = self.head.iter().flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric()));
        !matches!(&self.role, Role::Defines(own) if own == name)
            && (words.any(|word| word == name) || self.children.iter().any(|child| child.uses(name)))
    }

    /// The fixed-form source.
    pub fn source(&self) -> String {
        let mut text = String::new();
        self.write(0, &mut text);
        text
    }

    fn write(&self, depth: usize, text: &mut String) {
        self.head.iter().for_each(|line| write_line(line, depth, text));
        let indents = self.tail.iter().any(|line| line != "end" && !line.starts_with('$'));
        self.children.iter().for_each(|child| child.write(depth + usize::from(indents), text));
        self.tail.iter().for_each(|line| write_line(line, depth, text));
    }
}

fn write_line(line: &str, depth: usize, text: &mut String) {
    if let Some(directive) = line.strip_prefix('$') {
        *text += &format!("c$    {directive}\n");
        return;
    }
    let (label, statement) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    let statement = "  ".repeat(depth) + statement.trim_start();
    for (index, piece) in statement.as_bytes().chunks(66).enumerate() {
        let front = if index == 0 { format!("{label:>5} ") } else { "     &".to_owned() };
        *text += &format!("{front}{}\n", String::from_utf8_lossy(piece));
    }
}
