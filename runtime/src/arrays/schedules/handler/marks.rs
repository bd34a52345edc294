//! The symbol handler's commonest job, in a dozen instructions: noting one element that is read or
//! accumulated into, where the order of references does not count.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use crate::arrays::sets::runs::Bitmap;

/// The elements that have been touched through one access.
#[derive(Default)]
pub struct Marks {
    pub base: usize,
    /// An element's size, which is a power of two.
    pub bytes: usize,
    pub count: usize,
    /// The modes of reference that are not noted here.
    pub refused: i64,
    pub touched: Bitmap,
}

thread_local! {
    // A `per_pe!` would cost as much again.
    static BY_ACCESS: ManuallyDrop<RefCell<Vec<Marks>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

/// Notes a reference, if it is of the kind that the access has [`Marks`] for.
#[inline(always)]
pub fn note(access: usize, address: usize, bytes: usize, how: i64) -> bool {
    BY_ACCESS.with(|all| {
        let Ok(mut all) = all.try_borrow_mut() else { return false };
        let Some(marks) = all.get_mut(access).filter(|marks| marks.bytes == bytes) else { return false };
        // An address between two elements comes out huge.
        let element = address.wrapping_sub(marks.base).rotate_right(bytes.trailing_zeros());
        how & marks.refused == 0 && element < marks.count && marks.touched.insert_if_room(element)
    })
}

/// Gives an access its marks, unless it has some.
pub fn install(access: usize, make: impl FnOnce() -> Marks) {
    BY_ACCESS.with(|all| {
        let all = &mut *all.borrow_mut();
        all.resize_with(all.len().max(access + 1), Marks::default);
        if all[access].count == 0 {
            all[access] = make();
        }
    });
}

/// The marks of each access, from the first.
pub fn take_all() -> Vec<Marks> {
    BY_ACCESS.with(|all| all.take())
}
