//! Which comparisons find an opcode soonest?
//!
//! Opcodes are numbered by falling frequency, so that comparisons with a pivot
//! can do as well as a Huffman code. For each range of opcodes, shortest first,
//! dynamic programming picks the pivot with the least weighted depth (Gilbert
//! and Moore, "Variable-Length Binary Encodings", 1959).

/// A decision tree over opcodes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tree {
    Leaf(usize),
    /// Opcodes less than `pivot` are in `below`.
    Split {
        pivot: usize,
        below: Box<Tree>,
        rest: Box<Tree>,
    },
}

/// The best tree over `opcodes`, which ascend and are at least one.
pub(super) fn decision_tree(opcodes: &[usize], frequencies: &[u64]) -> Tree {
    let count = opcodes.len();
    // The cost and the split of `opcodes[start..end]`, at `[start][end]`.
    let mut best = vec![vec![(0, 0); count + 1]; count];
    for length in 2..=count {
        for start in 0..=count - length {
            let end = start + length;
            // One more each, so that unseen opcodes form a bush and not a chain.
            let weight: u64 = opcodes[start..end]
                .iter()
                .map(|&opcode| frequencies[opcode] + 1)
                .sum();
            best[start][end] = (start + 1..end)
                .map(|split| (weight + best[start][split].0 + best[split][end].0, split))
                .min()
                .expect("two opcodes can be split");
        }
    }
    subtree(opcodes, &best, 0, count)
}

fn subtree(opcodes: &[usize], best: &[Vec<(u64, usize)>], start: usize, end: usize) -> Tree {
    if end - start == 1 {
        return Tree::Leaf(opcodes[start]);
    }
    let split = best[start][end].1;
    Tree::Split {
        pivot: opcodes[split],
        below: Box::new(subtree(opcodes, best, start, split)),
        rest: Box::new(subtree(opcodes, best, split, end)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn depth(tree: &Tree, opcode: usize) -> usize {
        match tree {
            Tree::Leaf(found) => {
                assert_eq!(*found, opcode);
                0
            }
            Tree::Split { pivot, below, rest } => {
                1 + depth(if opcode < *pivot { below } else { rest }, opcode)
            }
        }
    }

    fn depths(opcodes: &[usize], frequencies: &[u64]) -> Vec<usize> {
        let tree = decision_tree(opcodes, frequencies);
        opcodes.iter().map(|&opcode| depth(&tree, opcode)).collect()
    }

    #[test]
    fn frequent_opcodes_are_near_the_root() {
        assert_eq!(
            depths(&[0, 1, 2, 3, 4], &[800, 400, 200, 100, 50]),
            [1, 2, 3, 4, 4]
        );
    }

    #[test]
    fn unseen_opcodes_are_balanced() {
        assert_eq!(depths(&[0, 1, 2, 3, 4], &[99, 0, 0, 0, 0]), [1, 3, 3, 3, 3]);
    }

    #[test]
    fn a_tree_can_cover_some_opcodes_only() {
        assert_eq!(depths(&[1, 4], &[5; 5]), [1, 1]);
        assert_eq!(depths(&[3], &[5; 5]), [0]);
    }
}
