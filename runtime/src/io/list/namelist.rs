//! Namelist input. The whole group is read at once, and each variable then collects its values.

use std::ops::Range;

use super::input::{Reader, Token};
use crate::io::edit::Modes;
use crate::io::error::{Code, Error, Result};
use crate::io::item::Class;
use crate::io::records::Records;

pub struct Variable {
    /// As it was declared.
    name: String,
    /// The names in that. Each but the last is a record's, and has its subscripts.
    path: Vec<(String, Vec<i64>)>,
    class: Class,
    /// The bytes in one element.
    size: usize,
    bounds: Vec<(i64, i64)>,
    /// The bytes of the variable that each value read is for.
    places: Vec<Range<usize>>,
    /// Those values, one after another.
    values: Vec<u8>,
}

impl Variable {
    pub fn new(name: &[u8], class: Class, size: usize, bounds: &[i64]) -> Variable {
        let (name, mut bounds) = (lower_case(name), bounds.chunks_exact(2).map(|pair| (pair[0], pair[1])));
        let step = |part: &str| {
            let subscripts = bounds.by_ref().take(part.matches('#').count()).map(|(only, _)| only);
            (part[..name_length(part.as_bytes())].to_owned(), subscripts.collect())
        };
        let path = name.split('%').map(step).collect();
        Variable { name, path, class, size, bounds: bounds.collect(), places: Vec::new(), values: Vec::new() }
    }

    fn elements(&self) -> usize {
        self.bounds.iter().map(|(lower, upper)| (upper - lower + 1).max(0) as usize).product()
    }
}

fn lower_case(name: &[u8]) -> String {
    String::from_utf8_lossy(name).to_ascii_lowercase()
}

/// One dimension of a section.
#[derive(Clone)]
struct Run {
    first: usize,
    step: isize,
    count: usize,
    /// The distance in elements from one index to the next.
    stride: usize,
}

impl Run {
    /// Whether it takes the element that is so far from the lower bound.
    fn has(&self, offset: i64) -> bool {
        let (distance, step) = (offset - self.first as i64, self.step as i64);
        distance % step == 0 && (0..self.count as i64).contains(&(distance / step))
    }
}

/// The part of a variable that a name and its qualifiers stand for.
#[derive(Clone)]
struct Section {
    runs: Vec<Run>,
    substring: Range<usize>,
}

impl Section {
    fn all_of(variable: &Variable) -> Section {
        let whole = Run { first: 0, step: 1, count: variable.elements(), stride: 1 };
        Section { runs: vec![whole], substring: 0..variable.size }
    }

    fn len(&self) -> usize {
        self.runs.iter().map(|run| run.count).product()
    }

    fn element(&self, mut index: usize) -> usize {
        let mut offset = 0;
        for run in &self.runs {
            offset += run.first.wrapping_add_signed((index % run.count) as isize * run.step) * run.stride;
            index /= run.count;
        }
        offset
    }
}

pub struct NamelistReader {
    modes: Modes,
    group: String,
    variables: Vec<Variable>,
    /// How many of them have collected their values.
    collected: usize,
    /// `None` until the group has been read.
    outcome: Option<Result<()>>,
}

impl NamelistReader {
    pub fn new(group: &[u8], modes: Modes) -> NamelistReader {
        NamelistReader { group: lower_case(group), modes, variables: Vec::new(), collected: 0, outcome: None }
    }

    pub fn declare(&mut self, variable: Variable) {
        self.variables.push(variable);
    }

    /// Hands a variable the values that came before any error, each with the bytes that it is for.
    pub fn collect(
        &mut self,
        records: &mut Records,
        name: &[u8],
        store: &mut dyn FnMut(Range<usize>, &[u8]),
    ) {
        self.finish(records).ok();
        let name = lower_case(name);
        if let Some(skipped) =
            self.variables[self.collected..].iter().position(|variable| variable.name == name)
        {
            self.collected += skipped + 1;
            let variable = &self.variables[self.collected - 1];
            let mut values = &variable.values[..];
            for place in &variable.places {
                store(place.clone(), values.split_off(..place.len()).unwrap_or_default());
            }
        }
    }

    pub fn finish(&mut self, records: &mut Records) -> Result<()> {
        let outcome = self.outcome.take().unwrap_or_else(|| self.read_group(records));
        self.outcome.insert(outcome).clone()
    }

    fn read_group(&mut self, records: &mut Records) -> Result<()> {
        self.find_group(records)?;
        let mut reader = Reader::new(self.modes);
        reader.namelist = true;
        loop {
            match reader.skip_blanks(records)? {
                b',' | b';' => records.at += 1,
                b'/' | b'$' | b'&' => return Ok(()),
                _ => self.read_assignment(records, &mut reader)?,
            }
        }
    }

    fn find_group(&self, records: &mut Records) -> Result<()> {
        loop {
            match records.ahead().first() {
                None | Some(b'!') => records.read()?,
                Some(&byte) => {
                    records.at += 1;
                    if matches!(byte, b'&' | b'$') && take_name(records) == self.group {
                        return Ok(());
                    }
                }
            }
        }
    }

    /// Reads the left side of an assignment, and gives the part of each variable that it stands for.
    fn objects(&self, records: &mut Records) -> Result<Vec<(usize, Section)>> {
        let word =
            lower_case(records.ahead().split(|byte| b" \t=(,".contains(byte)).next().unwrap_or_default());
        let mut chosen: Vec<_> = self.variables.iter().enumerate().collect();
        // Whether a part so far is an array. No more than one may be.
        let mut has_rank = false;
        let mut add_part = |is_array: bool| {
            if is_array && std::mem::replace(&mut has_rank, true) {
                return Code::BadValue
                    .fail(format!("Multiple sub-objects with non-zero rank in namelist object {word}"));
            }
            Ok(())
        };
        for depth in 0.. {
            let name = take_name(records);
            chosen.retain(|(_, variable)| variable.path[depth].0 == name);
            let Some(&(_, first)) = chosen.first() else {
                return Code::BadValue.fail(format!("Cannot match namelist object name {word}"));
            };
            if first.path.len() == depth + 1 {
                add_part(!first.bounds.is_empty() && names_several(records))?;
                let section = section(records, first)?;
                // A variable may be listed twice in its group.
                chosen.dedup_by(|a, b| a.1.path == b.1.path);
                return Ok(chosen.into_iter().map(|(index, _)| (index, section.clone())).collect());
            }
            add_part(!first.path[depth].1.is_empty() && names_several(records))?;
            if let Some(text) = take_qualifier(records) {
                let (lowers, uppers) = (&first.path[depth].1, &chosen[chosen.len() - 1].1.path[depth].1);
                let runs = text
                    .split(',')
                    .zip(lowers.iter().zip(uppers))
                    .map(|(part, (&lower, &upper))| run(part, (lower, upper), 1));
                let runs: Option<Vec<_>> = runs.collect();
                let Some(runs) =
                    runs.filter(|runs| runs.len() == lowers.len() && runs.len() == text.split(',').count())
                else {
                    return Code::BadValue.fail(format!("Bad index '{text}' for namelist variable {name}"));
                };
                chosen.retain(|(_, variable)| {
                    variable.path[depth]
                        .1
                        .iter()
                        .zip(lowers)
                        .zip(&runs)
                        .all(|((own, lower), run)| run.has(own - lower))
                });
                if runs.first().is_some_and(|run| run.step < 0) {
                    chosen.sort_by_key(|(_, variable)| std::cmp::Reverse(&variable.path[depth].1));
                }
            }
            if records.ahead().first() != Some(&b'%') {
                break;
            }
            records.at += 1;
        }
        Ok(chosen.into_iter().map(|(index, variable)| (index, Section::all_of(variable))).collect())
    }

    fn read_assignment(&mut self, records: &mut Records, reader: &mut Reader) -> Result<()> {
        let name = lower_case(&records.ahead()[..name_length(records.ahead())]);
        let objects = self.objects(records)?;
        if reader.skip_blanks(records)? != b'=' {
            return Code::BadValue.fail(format!("Equal sign must follow namelist object name {name}"));
        }
        records.at += 1;
        reader.comma_due = false;
        let mut value = Vec::new();
        let elements = objects
            .iter()
            .flat_map(|(index, section)| (0..section.len()).map(move |position| (*index, section, position)));
        for (index, section, position) in elements {
            let class = self.variables[index].class;
            if reader.repeats == 0 {
                let next = reader.skip_separator(records)?;
                if matches!(next, b'/' | b'$' | b'&') || self.at_name(records, class) {
                    break;
                }
            }
            value.resize(section.substring.len(), 0);
            let token =
                reader.value(records, class, &mut value).map_err(|error| match error.is(Code::BadValue) {
                    true => Code::BadValue.error(format!("Bad data for namelist object {name}")),
                    false => error,
                })?;
            if token == Token::Value {
                let variable = &mut self.variables[index];
                let start = section.element(position) * variable.size + section.substring.start;
                variable.places.push(start..start + value.len());
                variable.values.extend(&value);
            }
        }
        if reader.repeats > 0 {
            return Code::BadValue.fail(format!("Repeat count too large for namelist object {name}"));
        }
        Ok(())
    }

    /// Whether the next word starts another assignment, rather than being a value such as `T` or `Inf`.
    fn at_name(&self, records: &Records, class: Class) -> bool {
        let ahead = records.ahead();
        let (word, rest) = ahead.split_at(name_length(ahead));
        if !word.first().is_some_and(u8::is_ascii_alphabetic) {
            return false;
        }
        let word = lower_case(word);
        let may_be_value = match class {
            Class::Logical => word.starts_with(['t', 'f']),
            Class::Real | Class::Extended => ["inf", "infinity", "nan"].contains(&&*word),
            _ => class.is_string(),
        };
        match rest.trim_ascii_start().first() {
            Some(b'=' | b'(' | b'%') => true,
            None if word.len() > 1 && self.variables.iter().any(|variable| variable.path[0].0 == word) => {
                true
            }
            _ => !may_be_value,
        }
    }
}

fn name_length(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()
}

fn take_name(records: &mut Records) -> String {
    let name = lower_case(&records.ahead()[..name_length(records.ahead())]);
    records.at += name.len();
    name
}

/// Whether what follows an array's name leaves it an array.
fn names_several(records: &Records) -> bool {
    let inside = records.ahead().trim_ascii_start().strip_prefix(b"(");
    inside.is_none_or(|inside| inside.iter().take_while(|&&byte| byte != b')').any(|&byte| byte == b':'))
}

/// Takes the text inside parentheses, if they come next.
fn take_qualifier(records: &mut Records) -> Option<String> {
    let inside = records.ahead().trim_ascii_start().strip_prefix(b"(")?;
    let length = inside.iter().position(|&byte| byte == b')')?;
    let text = lower_case(&inside[..length]);
    records.at += records.ahead().len() - inside.len() + length + 1;
    Some(text)
}

/// Reads `i`, `i:j` or `i:j:k`, where the ends may be left out, as a run over a dimension.
fn run(text: &str, (lower, upper): (i64, i64), stride: usize) -> Option<Run> {
    let number = |text: &str, default: i64| {
        if text.is_empty() { Some(default) } else { text.parse::<i32>().ok().map(i64::from) }
    };
    let (first, last, step) = match text.split(':').map(str::trim).collect::<Vec<_>>()[..] {
        [only] if !only.is_empty() => (number(only, 0)?, number(only, 0)?, 1),
        [first, last] => (number(first, lower)?, number(last, upper)?, 1),
        [first, last, step] => (number(first, lower)?, number(last, upper)?, number(step, 0)?),
        _ => return None,
    };
    let count = (last - first + step).checked_div(step).filter(|&count| count > 0)?;
    [first, last].iter().all(|index| (lower..=upper).contains(index)).then_some(Run {
        first: (first - lower) as usize,
        step: step as isize,
        count: count as usize,
        stride,
    })
}

fn section(records: &mut Records, variable: &Variable) -> Result<Section> {
    let bad = |what: &str| -> Error {
        Code::BadValue.error(format!("Bad {what} for namelist variable {}", variable.name))
    };
    let mut section = Section::all_of(variable);
    if let Some(text) = (!variable.bounds.is_empty()).then(|| take_qualifier(records)).flatten() {
        if text.split(',').count() != variable.bounds.len() {
            return Err(bad("number of index fields"));
        }
        section.runs.clear();
        let mut stride = 1;
        for (part, &bounds) in text.split(',').zip(&variable.bounds) {
            // Old input names one element and goes on, through the section that starts there.
            let range = if text.contains(':') || part.trim().is_empty() {
                part.to_owned()
            } else {
                format!("{part}:")
            };
            section
                .runs
                .push(run(&range, bounds, stride).ok_or_else(|| bad(&format!("index '{}'", part.trim())))?);
            stride *= (bounds.1 - bounds.0 + 1) as usize;
        }
    }
    if let Some(text) = take_qualifier(records) {
        let range = run(&text, (1, variable.size as i64), 1)
            .filter(|run| text.contains(':') && run.step == 1 && variable.class == Class::Character);
        section.substring =
            range.map(|run| run.first..run.first + run.count).ok_or_else(|| bad("substring qualifier"))?;
    }
    Ok(section)
}
