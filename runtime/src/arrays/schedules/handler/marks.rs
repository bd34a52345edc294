//! The symbol handler's commonest job, in a dozen instructions: noting one element that is read or
//! accumulated into, where the order of references does not count.

use std::cell::RefCell;

use crate::arrays::sets::runs::Bitmap;
use crate::interface::codes::Mode;

/// The elements that have been touched through one access.
#[derive(Default)]
pub struct Marks {
    pub base: usize,
    /// An element's size, which is a power of two.
    pub bytes: usize,
    pub count: usize,
    /// The modes of reference that are not noted here.
    pub refused: Mode,
    pub touched: Bitmap,
    /// The least and the greatest of their addresses, since that was last asked.
    pub ends: Option<(usize, usize)>,
}

pub struct ByAccess(RefCell<Vec<Marks>>);

impl ByAccess {
    pub const fn new() -> ByAccess {
        ByAccess(RefCell::new(Vec::new()))
    }

    /// Notes a reference, if it is of the kind that the access has [`Marks`] for.
    #[inline(always)]
    pub fn note(&self, access: usize, address: usize, bytes: usize, how: Mode) -> bool {
        let Ok(mut all) = self.0.try_borrow_mut() else { return false };
        let Some(marks) = all.get_mut(access).filter(|marks| marks.bytes == bytes) else { return false };
        // An address between two elements comes out huge.
        let element = address.wrapping_sub(marks.base).rotate_right(bytes.trailing_zeros());
        marks.ends =
            Some(marks.ends.map_or((address, address), |ends| (ends.0.min(address), ends.1.max(address))));
        !how.intersects(marks.refused) && element < marks.count && marks.touched.insert_if_room(element)
    }

    /// Gives an access its marks, unless it has some.
    pub fn install(&self, access: usize, make: impl FnOnce() -> Marks) {
        let all = &mut *self.0.borrow_mut();
        all.resize_with(all.len().max(access + 1), Marks::default);
        if all[access].count == 0 {
            all[access] = make();
        }
    }

    /// Gives the addresses between which each access has been noted lately.
    pub fn take_spans(&self, mut take: impl FnMut(usize, (usize, usize))) {
        for (access, marks) in self.0.borrow_mut().iter_mut().enumerate() {
            marks
                .ends
                .take()
                .into_iter()
                .for_each(|(low, high)| take(access, (low, high.saturating_add(marks.bytes))));
        }
    }

    /// The marks of each access, from the first.
    pub fn take_all(&self) -> Vec<Marks> {
        self.0.take()
    }
}
