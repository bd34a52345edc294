//! Operations on Fortran's fixed-length, blank-padded strings. A logical is an integer here.

use std::cmp::Ordering;

/// Without trailing blanks.
pub(crate) fn trim(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1)]
}

/// Cuts the value to fit, or pads it with blanks.
#[inline]
pub fn text_assign(target: &mut [u8], value: &[u8]) {
    let (front, back) = target.split_at_mut(value.len().min(target.len()));
    front.copy_from_slice(&value[..front.len()]);
    back.fill(b' ');
}

/// Assigns `left // right`.
pub fn text_concat(target: &mut [u8], left: &[u8], right: &[u8]) {
    let (front, back) = target.split_at_mut(left.len().min(target.len()));
    text_assign(front, left);
    text_assign(back, right);
}

/// -1, 0 or 1, with the shorter padded.
#[inline]
pub fn text_compare(left: &[u8], right: &[u8]) -> i32 {
    let byte = |text: &[u8], index| text.get(index).map_or(b' ', |&byte| byte);
    let mut orders = (0..left.len().max(right.len())).map(|index| byte(left, index).cmp(&byte(right, index)));
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal) as i32
}

/// The first or last of `count` positions that passes a test, counted from 1, or else 0.
fn position(count: usize, back: i32, test: impl Fn(&usize) -> bool) -> i32 {
    if back != 0 { (0..count).rfind(test) } else { (0..count).find(test) }.map_or(0, |index| index as i32 + 1)
}

pub fn text_index(text: &[u8], part: &[u8], back: i32) -> i32 {
    position((text.len() + 1).saturating_sub(part.len()), back, |&index| text[index..].starts_with(part))
}

pub fn text_scan(text: &[u8], set: &[u8], back: i32) -> i32 {
    position(text.len(), back, |&index| set.contains(&text[index]))
}

pub fn text_verify(text: &[u8], set: &[u8], back: i32) -> i32 {
    position(text.len(), back, |&index| !set.contains(&text[index]))
}

pub fn text_len_trim(text: &[u8]) -> i32 {
    trim(text).len() as i32
}

#[inline]
pub fn text_ichar(text: &[u8]) -> i32 {
    text.first().map_or(0, |&byte| byte.into())
}

#[inline]
pub fn text_char(target: &mut [u8], code: i32) {
    text_assign(target, &[code as u8]);
}

pub fn text_adjustl(target: &mut [u8], value: &[u8]) {
    text_assign(target, &value[value.iter().take_while(|&&byte| byte == b' ').count()..]);
}

pub fn text_adjustr(target: &mut [u8], value: &[u8]) {
    let kept = trim(value);
    let (front, back) = target.split_at_mut((value.len() - kept.len()).min(target.len()));
    front.fill(b' ');
    text_assign(back, kept);
}

pub fn text_repeat(target: &mut [u8], value: &[u8], count: i64) {
    let mut repeated = std::iter::repeat_n(value, count.clamp(0, target.len() as i64) as usize).flatten();
    target.fill_with(|| repeated.next().map_or(b' ', |&byte| byte));
}
