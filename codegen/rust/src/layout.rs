//! From tokens to laid-out text. Tokens cannot hold comments, so a marker stands in for each.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::visit_mut::{self, VisitMut};

const WIDTH: usize = 110;

/// The lines of one file that are written as they are.
#[derive(Default)]
pub struct Layout {
    lines: Vec<String>,
    /// Once it is rendered: each line, counted from 0, at which code with another origin starts.
    pub origins: Vec<(usize, String)>,
}

impl Layout {
    /// A statement or item that stands for one line.
    pub fn line(&mut self, text: impl Into<String>) -> TokenStream {
        let number = Literal::usize_unsuffixed(self.lines.len());
        self.lines.push(text.into());
        quote!(verbatim!(#number);)
    }

    /// A statement or item that takes no line, and says where those that follow come from.
    pub fn origin(&mut self, text: String) -> TokenStream {
        let number = Literal::usize_unsuffixed(self.lines.len());
        self.lines.push(text);
        quote!(origin!(#number);)
    }

    pub fn blank(&mut self) -> TokenStream {
        self.line("")
    }

    /// A comment of any text. One with no words is a blank line.
    pub fn comment(&mut self, text: &str) -> TokenStream {
        match printable(text).trim_end() {
            "" => self.blank(),
            text => self.line(format!("// {text}")),
        }
    }

    pub fn render(&mut self, items: TokenStream) -> String {
        let mut file: syn::File = syn::parse2(items).expect("the emitter writes valid Rust");
        Parentheses.visit_file_mut(&mut file);
        let (mut text, mut count) = (String::new(), 0);
        for line in rejoined(&filled(&prettyplease::unparse(&file))) {
            let code = line.trim_start();
            let marked = |start: &str| {
                let number: usize = code.strip_prefix(start)?.strip_suffix(");")?.parse().ok()?;
                Some(self.lines[number].as_str())
            };
            let content = marked("verbatim!(").unwrap_or(code);
            if let Some(origin) = marked("origin!(") {
                self.origins.pop_if(|last| last.0 == count);
                self.origins.push((count, origin.to_owned()));
            } else if !content.is_empty() {
                text.extend([&line[..line.len() - code.len()], content, "\n"]);
                count += 1;
            } else if !(text.is_empty() || text.ends_with("\n\n") || text.ends_with("{\n")) {
                text.push('\n');
                count += 1;
            }
        }
        text.truncate(text.trim_end().len());
        text + "\n"
    }
}

/// Puts each statement that fits in [`WIDTH`] on one line, and so a list of types, and as many numbers of a list as fit.
fn filled(text: &str) -> String {
    let is_number = |code: &str| {
        let digits = code.trim_start_matches('-');
        digits.starts_with(|c: char| c.is_ascii_digit())
            && digits.ends_with(',')
            && !digits.contains([' ', '(', '['])
    };
    // The statement in hand starts at `start`.
    let (mut lines, mut start, mut in_numbers, mut in_generics) = (Vec::<String>::new(), 0, false, false);
    for line in text.lines() {
        let code = line.trim_start();
        in_numbers = is_number(code) && (in_numbers || lines.last().is_some_and(|last| last.ends_with('[')));
        match lines.last_mut() {
            Some(last) if in_numbers && last.ends_with(',') && last.len() + code.len() < WIDTH => {
                last.extend([" ", code])
            }
            Some(last) if last.ends_with("::<") => last.push_str(code),
            Some(last) if in_generics && code.starts_with('>') => {
                *last = format!("{}{code}", last.trim_end_matches(','))
            }
            Some(last) if in_generics => last.extend([" ", code]),
            _ => lines.push(line.to_owned()),
        }
        in_generics = code.ends_with("::<") || in_generics && !code.starts_with('>');
        if code.ends_with(';')
            && !code.starts_with('}')
            && let Some(joined) = on_one_line(&lines[start..])
        {
            lines.splice(start.., [joined]);
        }
        if code.ends_with([';', '{', '}']) || code.starts_with(['#', '}']) {
            start = lines.len();
        }
    }
    lines.join("\n")
}

/// `None` if it would be too long, or the lines are only the end of a statement.
fn on_one_line(lines: &[String]) -> Option<String> {
    let (mut joined, rest) = lines.split_first().map(|(first, rest)| (first.clone(), rest))?;
    let depth = joined.len() - joined.trim_start().len();
    for line in rest {
        let code = line.trim_start();
        if code.starts_with([')', ']']) {
            joined.truncate(joined.trim_end_matches(',').len());
        } else if !(code.starts_with('.') || joined.ends_with(['(', '['])) {
            joined.push(' ');
        }
        joined += code;
        (joined.len() <= WIDTH && line.len() - code.len() >= depth).then_some(())?;
    }
    (!joined.trim_start().starts_with([')', ']', '.'])).then_some(joined)
}

/// The printer breaks lines early, and before every method. This mends the calls that fit in [`WIDTH`].
fn rejoined(text: &str) -> Vec<String> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_field = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_path = |code: &str| !code.starts_with('.') && code.split(['.', '[', ']']).all(is_field);
    let mut lines: Vec<String> = Vec::new();
    let mut lifted: Vec<usize> = Vec::new();
    for line in text.lines() {
        // What was inside a call that has moved up moves left.
        lifted.retain(|&depth| {
            indent(line) > depth || line[indent(line)..].starts_with(')') && indent(line) == depth
        });
        let (depth, code) = (indent(line), line.trim_start());
        match lines.last_mut() {
            Some(last)
                if code.strip_prefix('.').is_some_and(is_field) && last.len() + code.len() <= WIDTH =>
            {
                last.push_str(code)
            }
            Some(last)
                if code.starts_with(".set(") || code.starts_with('.') && is_path(last.trim_start()) =>
            {
                last.push_str(code);
                lifted.push(depth);
            }
            _ => lines.push(line[depth.min(4 * lifted.len())..].to_owned()),
        }
        let (last, before) = lines.split_last().expect("a line was just added");
        let Some(start) = code
            .starts_with(')')
            .then(|| before.iter().rposition(|line| indent(line) <= indent(last)))
            .flatten()
        else {
            continue;
        };
        let inside: Vec<&str> = before[start + 1..].iter().map(|line| line.trim_start()).collect();
        let is_flat = |line: &&str| !line.ends_with(['(', '[', '{', ';']) && !line.starts_with('.');
        let joined = format!("{}{}{code}", before[start], inside.join(" ").trim_end_matches(','));
        if before[start].ends_with('(') && inside.iter().all(is_flat) && joined.len() <= WIDTH {
            lines.truncate(start);
            lines.push(joined);
        }
    }
    lines
}

/// The text with an escape for whatever would end a comment's line or change how it is shown.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for c in text.chars() {
        match c {
            '\t' => shown.push(' '),
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => shown.extend(c.escape_unicode()),
            _ if c.is_control() => shown.extend(c.escape_unicode()),
            _ => shown.push(c),
        }
    }
    shown
}

/// The emitter puts parentheses around every operand. They are dropped, and the printer adds those needed.
struct Parentheses;

impl VisitMut for Parentheses {
    fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
        while let syn::Expr::Paren(paren) = expr {
            *expr = std::mem::replace(&mut *paren.expr, syn::Expr::PLACEHOLDER);
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_needed_parentheses_remain() {
        let text = Layout::default().render(quote!(
            const A: bool = ((a + (b + c)) * (d)) + (e as f64) < (-1.0).abs();
        ));
        assert_eq!(text, "const A: bool = (a + (b + c)) * d + (e as f64) < (-1.0).abs();\n");
    }

    #[test]
    fn a_statement_that_fits_takes_one_line() {
        let lines = "    let a = B::<\n        f64,\n    >::new(\n        [\n            1,\n            -2,\n        ],\n    )\n        .c;";
        assert_eq!(filled(lines), "    let a = B::<f64>::new([1, -2]).c;");
    }

    #[test]
    fn a_comment_stays_on_its_line() {
        let mut layout = Layout::default();
        let comment = layout.comment("/ */\rfn evil() {}\u{202e}");
        assert_eq!(layout.render(comment), "// / */\\u{d}fn evil() {}\\u{202e}\n");
    }
}
