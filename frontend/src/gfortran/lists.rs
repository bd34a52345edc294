//! The syntax of the file: lists in parentheses, of words, quoted strings and other lists.

const MOST_DEPTH: usize = 500;

pub enum Item<'a> {
    /// Or a number.
    Word(&'a str),
    /// Its quotes are still doubled.
    Quoted(&'a str),
    List(Vec<Item<'a>>),
}

/// What a list has past its end.
static NOTHING: Item = Item::List(Vec::new());

pub fn parse(mut text: &str) -> Option<Item<'_>> {
    let mut open = vec![Vec::new()];
    loop {
        text = text.trim_start();
        let (item, length) = match text.bytes().next() {
            None => return open.pop().filter(|_| open.is_empty()).map(Item::List),
            Some(b'(') if open.len() < MOST_DEPTH => {
                open.push(Vec::new());
                (None, 1)
            }
            Some(b'(') => return None,
            Some(b')') => (Some(Item::List(open.pop()?)), 1),
            Some(b'\'') => {
                let mut end = 0;
                while text[end..].starts_with('\'') {
                    end += text[end + 1..].find('\'')? + 2;
                }
                (Some(Item::Quoted(&text[1..end - 1])), end)
            }
            Some(_) => {
                let end = text.find(|c: char| c.is_whitespace() || "()'".contains(c)).unwrap_or(text.len());
                (Some(Item::Word(&text[..end])), end)
            }
        };
        open.last_mut()?.extend(item);
        text = &text[length..];
    }
}

impl<'a> Item<'a> {
    pub fn items(&self) -> &[Item<'a>] {
        if let Item::List(items) = self { items } else { &[] }
    }

    /// Of a word or a string.
    pub fn text(&self) -> &'a str {
        if let Item::Word(text) | Item::Quoted(text) = self { text } else { "" }
    }

    /// Zero for what is none, as for a reference to no symbol.
    pub fn number(&self) -> usize {
        self.text().parse().unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.items().is_empty()
    }

    pub fn has(&self, word: &str) -> bool {
        self.items().iter().any(|item| item.text() == word)
    }

    /// The items from a position on.
    pub fn from(&self, position: usize) -> &[Item<'a>] {
        self.items().get(position..).unwrap_or_default()
    }

    pub fn nothing() -> &'a Item<'a> {
        &NOTHING
    }
}

impl<'a> std::ops::Index<usize> for Item<'a> {
    type Output = Item<'a>;

    fn index(&self, position: usize) -> &Item<'a> {
        self.items().get(position).unwrap_or(&NOTHING)
    }
}
