//! A vector clock with an entry for every thread of a launch, which is cheap to copy and to join.
//!
//! It is a tree that shares its unchanged parts with the clocks that it came from. A lock hands one
//! clock from thread to thread with one entry raised, so a join looks at one path and not at all threads.

use std::rc::Rc;

/// The bits of a slot's number that choose among the children of a node.
const DIGIT: u32 = 5;
const CHILDREN: usize = 1 << DIGIT;

/// All that a slot's owner did before `time` is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub time: u32,
    /// Of the instruction that made it known, where a report needs that.
    pub address: u32,
}

#[derive(Clone, Default)]
pub(super) struct VectorClock(Option<Rc<Node>>);

#[derive(Clone)]
struct Node {
    children: Children,
    /// Each node holds the one of its [`Forest`], whose count of references thus counts the nodes.
    census: Rc<()>,
}

#[derive(Clone)]
enum Children {
    Entries([Entry; CHILDREN]),
    /// With the place of the digit that chooses among them.
    Clocks(u32, [VectorClock; CHILDREN]),
}

/// What the clocks of one launch have in common.
pub(super) struct Forest {
    /// The place of a slot's first digit.
    shift: u32,
    census: Rc<()>,
}

impl Forest {
    pub fn new(slots: u64) -> Self {
        Self {
            shift: slots.max(1).ilog2() / DIGIT * DIGIT,
            census: Rc::new(()),
        }
    }

    /// The memory that all its clocks take.
    pub fn bytes(&self) -> usize {
        Rc::strong_count(&self.census) * size_of::<Node>()
    }

    /// Makes a clock's entry at least `entry`.
    pub fn raise(&self, mut clock: &mut VectorClock, slot: u64, entry: Entry) {
        let mut shift = self.shift;
        loop {
            let node = clock.0.get_or_insert_with(|| self.empty_node(shift));
            match &mut Rc::make_mut(node).children {
                Children::Clocks(_, clocks) => clock = &mut clocks[digit(slot, shift)],
                Children::Entries(entries) => {
                    let held = &mut entries[digit(slot, 0)];
                    return *held = entry.max(*held);
                }
            }
            shift -= DIGIT;
        }
    }

    fn empty_node(&self, shift: u32) -> Rc<Node> {
        let children = match shift {
            0 => Children::Entries(Default::default()),
            _ => Children::Clocks(shift, Default::default()),
        };
        let census = self.census.clone();
        Rc::new(Node { children, census })
    }
}

fn digit(slot: u64, shift: u32) -> usize {
    (slot >> shift) as usize % CHILDREN
}

impl VectorClock {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether the two are copies of one clock.
    pub fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    pub fn get(&self, slot: u64) -> Entry {
        match self.0.as_deref().map(|node| &node.children) {
            None => Entry::default(),
            Some(Children::Entries(entries)) => entries[digit(slot, 0)],
            Some(Children::Clocks(shift, clocks)) => clocks[digit(slot, *shift)].get(slot),
        }
    }

    /// Takes the greater of each pair of entries.
    #[inline]
    pub fn join(&mut self, other: &Self) {
        match (&self.0, &other.0) {
            (Some(ours), Some(theirs)) if !Rc::ptr_eq(ours, theirs) => {
                self.0 = Some(joined(ours, theirs))
            }
            (None, _) => self.clone_from(other),
            _ => {}
        }
    }
}

/// Gives one of the two nodes if that will do, so that later joins find them the same.
fn joined(ours: &Rc<Node>, theirs: &Rc<Node>) -> Rc<Node> {
    let mut children = ours.children.clone();
    match (&mut children, &theirs.children) {
        (Children::Entries(entries), Children::Entries(others)) => {
            (entries.iter_mut().zip(others)).for_each(|(entry, &other)| *entry = other.max(*entry));
        }
        (Children::Clocks(_, clocks), Children::Clocks(_, others)) => {
            (clocks.iter_mut().zip(others)).for_each(|(clock, other)| clock.join(other));
        }
        _ => unreachable!("the trees of a forest are equally high"),
    }
    match [theirs, ours]
        .into_iter()
        .find(|node| node.children.are(&children))
    {
        Some(node) => node.clone(),
        None => Rc::new(Node {
            children,
            census: ours.census.clone(),
        }),
    }
}

impl Children {
    fn are(&self, others: &Self) -> bool {
        match (self, others) {
            (Self::Entries(a), Self::Entries(b)) => a == b,
            (Self::Clocks(_, a), Self::Clocks(_, b)) => a.iter().zip(b).all(|(a, b)| a.is(b)),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_join_takes_the_greater_entries_and_shares_the_rest() {
        let forest = Forest::new(1 << 20);
        let at = |time| Entry { time, address: 0 };
        let mut a = VectorClock::default();
        (0..50_000).for_each(|slot| forest.raise(&mut a, slot, at(5)));
        let (mut b, before) = (a.clone(), forest.bytes());
        forest.raise(&mut a, 7, at(9));
        forest.raise(&mut b, 7, at(3));
        forest.raise(&mut b, 1 << 20, at(2));
        a.join(&b);
        assert_eq!(
            [7, 8, 50_000, 1 << 20].map(|slot| a.get(slot).time),
            [9, 5, 0, 2]
        );
        assert_eq!(b.get(7).time, 5);
        assert!(forest.bytes() - before < 20 * size_of::<Node>());
        b.join(&a);
        assert!(b.is(&a));
    }
}
