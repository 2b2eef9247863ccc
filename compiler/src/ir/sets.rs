//! Disjoint sets, by union-find with path halving.

use cranelift_entity::{EntityRef, SecondaryMap};

/// At first, each id is in a set of its own.
pub(super) struct DisjointSets<Id: EntityRef> {
    parents: SecondaryMap<Id, Option<Id>>,
}

impl<Id: EntityRef> DisjointSets<Id> {
    pub fn new() -> Self {
        let parents = SecondaryMap::new();
        Self { parents }
    }

    /// The member that stands for the set.
    pub fn find(&mut self, mut id: Id) -> Id {
        while let Some(parent) = self.parents[id] {
            let above = self.parents[parent].unwrap_or(parent);
            self.parents[id] = Some(above);
            id = above;
        }
        id
    }

    /// The member that stood for the set of `into` stands for both.
    pub fn join(&mut self, id: Id, into: Id) {
        let (id, into) = (self.find(id), self.find(into));
        if id != into {
            self.parents[id] = Some(into);
        }
    }
}
