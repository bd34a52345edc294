//! The torus of PEs, and the teams and trees that collectives run over.

/// `rows` x `cols` PEs, numbered `row * cols + col`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    pub rows: usize,
    pub cols: usize,
}

impl Grid {
    pub const SINGLE: Grid = Grid { rows: 1, cols: 1 };

    /// The squarest grid of `count` PEs with no more rows than columns.
    pub fn squarest(count: usize) -> Grid {
        let rows = (1..=count.isqrt()).rev().find(|&rows| count.is_multiple_of(rows)).unwrap_or(1);
        Grid { rows, cols: count / rows }
    }

    /// Reads a count (`6`) or a shape (`2x3`) of at most `limit` PEs. The error completes a
    /// sentence that begins with the text.
    pub fn parse(text: &str, limit: usize) -> Result<Grid, String> {
        let too_many = || format!("asks for more PEs than the limit of {limit}");
        let number = |digits: &str| match digits.trim().parse::<usize>() {
            Ok(0) => Err("asks for no PEs; there must be at least one".to_string()),
            Ok(number) if number <= limit => Ok(number),
            Ok(_) => Err(too_many()),
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => Err(too_many()),
            Err(_) => Err("is neither a count of PEs such as 6 nor a grid such as 2x3".to_string()),
        };
        let grid = match text.split_once(['x', 'X']) {
            Some((rows, cols)) => Grid { rows: number(rows)?, cols: number(cols)? },
            None => Grid::squarest(number(text)?),
        };
        if grid.rows.saturating_mul(grid.cols) > limit { Err(too_many()) } else { Ok(grid) }
    }

    pub fn count(self) -> usize {
        self.rows * self.cols
    }

    /// The row and the column of a PE.
    pub fn position(self, pe: usize) -> (usize, usize) {
        (pe / self.cols, pe % self.cols)
    }

    pub fn pe_at(self, row: usize, col: usize) -> usize {
        row * self.cols + col
    }

    /// A PE's place on the ring, which runs along even rows and back along odd ones.
    pub fn ring_index(self, pe: usize) -> usize {
        let (row, col) = self.position(pe);
        self.pe_at(row, if row % 2 == 0 { col } else { self.cols - 1 - col })
    }

    /// The PE at a place on the ring.
    pub fn ring_pe(self, index: usize) -> usize {
        // Reversing the odd rows is its own inverse.
        self.ring_index(index)
    }

    /// The hops on a shortest way between two PEs of the torus.
    pub fn distance(self, a: usize, b: usize) -> usize {
        let around = |a: usize, b: usize, size: usize| a.abs_diff(b).min(size - a.abs_diff(b));
        let (a, b) = (self.position(a), self.position(b));
        around(a.0, b.0, self.rows) + around(a.1, b.1, self.cols)
    }

    /// The PEs reached from `pe` by varying the row (`axes & 1`), the column (`axes & 2`) or both.
    pub fn team(self, pe: usize, axes: u8) -> Team {
        let (row, col) = self.position(pe);
        match axes & 3 {
            0 => Team { first: pe, stride: 1, len: 1 },
            1 => Team { first: col, stride: self.cols, len: self.rows },
            2 => Team { first: row * self.cols, stride: 1, len: self.cols },
            _ => self.everyone(),
        }
    }

    pub fn everyone(self) -> Team {
        Team { first: 0, stride: 1, len: self.count() }
    }
}

impl std::fmt::Display for Grid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}x{}", self.rows, self.cols)
    }
}

/// One PE, a row, a column or the whole torus. Members are ranked in the order of their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Team {
    first: usize,
    stride: usize,
    len: usize,
}

impl Team {
    pub fn len(self) -> usize {
        self.len
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    pub fn members(self) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator + Clone {
        (0..self.len).map(move |rank| self.member(rank))
    }

    /// The PE of a rank.
    pub fn member(self, rank: usize) -> usize {
        self.first + rank * self.stride
    }

    /// The rank of a PE, if it is a member.
    pub fn rank(self, pe: usize) -> Option<usize> {
        let offset = pe.checked_sub(self.first)?;
        (offset.is_multiple_of(self.stride) && offset / self.stride < self.len).then(|| offset / self.stride)
    }

    pub fn contains(self, pe: usize) -> bool {
        self.rank(pe).is_some()
    }
}

/// How many ranks after the root a member comes, going round.
fn place_in_tree(team: Team, root: usize, pe: usize) -> usize {
    (rank_of(team, pe) + team.len() - rank_of(team, root)) % team.len()
}

/// The member from which `pe` gets a broadcast.
pub fn binomial_parent(team: Team, root: usize, pe: usize) -> Option<usize> {
    let place = place_in_tree(team, root, pe);
    (place != 0).then(|| team.member(((place & (place - 1)) + rank_of(team, root)) % team.len()))
}

/// The child with the largest subtree comes first.
pub(crate) fn binomial_children(
    team: Team,
    root: usize,
    pe: usize,
) -> impl DoubleEndedIterator<Item = usize> {
    let place = place_in_tree(team, root, pe);
    let levels = (place | team.len().next_power_of_two()).trailing_zeros();
    let children =
        (0..levels).rev().map(move |bit| place + (1 << bit)).filter(move |&child| child < team.len());
    children.map(move |child| team.member((child + rank_of(team, root)) % team.len()))
}

pub(crate) fn rank_of(team: Team, pe: usize) -> usize {
    team.rank(pe).expect("a collective involves only members of its team")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_counts_and_shapes() {
        for (text, shape) in [("1", "1x1"), ("6", "2x3"), ("7", "1x7"), ("64", "8x8"), (" 3X2\r", "3x2")] {
            assert_eq!(Grid::parse(text, 64).unwrap().to_string(), shape);
        }
        for (text, cause) in [
            ("0", "no PEs"),
            ("2x0", "no PEs"),
            ("-2", "neither"),
            ("2x", "neither"),
            ("2x2x2", "neither"),
            ("65", "limit of 64"),
            ("9x9", "limit of 64"),
            ("99999999999999999999999", "limit of 64"),
        ] {
            assert!(Grid::parse(text, 64).unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn the_ring_snakes_between_neighbours() {
        let grid = Grid { rows: 3, cols: 3 };
        let ring: Vec<_> = (0..9).map(|index| grid.ring_pe(index)).collect();
        assert_eq!(ring, [0, 1, 2, 5, 4, 3, 6, 7, 8]);
        assert!(ring.windows(2).all(|pair| grid.distance(pair[0], pair[1]) == 1));
        assert_eq!(grid.distance(0, 8), 2);
    }

    #[test]
    fn teams_vary_the_named_axes() {
        let members = |axes| Grid { rows: 2, cols: 3 }.team(4, axes).members().collect::<Vec<_>>();
        assert_eq!([0, 1, 2, 3].map(members), [vec![4], vec![1, 4], vec![3, 4, 5], (0..6).collect()]);
    }
}
