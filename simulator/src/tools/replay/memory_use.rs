//! How much memory do the checkpoints hold? They share most of it, so each piece counts itself.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use crate::engine::Block;

#[derive(Clone, Default)]
pub(super) struct Ledger(Rc<Cell<u64>>);

/// Bytes that are in a ledger for as long as this lives.
pub(super) struct Charge {
    ledger: Ledger,
    bytes: u64,
}

/// A value that several states may hold.
pub(super) struct Kept<Value> {
    pub value: Value,
    _charge: Charge,
}

impl Ledger {
    pub fn bytes(&self) -> u64 {
        self.0.get()
    }

    pub fn keep<Value>(&self, value: Value, bytes: u64) -> Rc<Kept<Value>> {
        self.0.set(self.bytes() + bytes);
        let ledger = self.clone();
        Rc::new(Kept {
            value,
            _charge: Charge { ledger, bytes },
        })
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.ledger.0.set(self.ledger.bytes() - self.bytes);
    }
}

/// The blocks at a grid barrier that checkpoints hold, each with its bytes. It is the run that
/// shares them, so they are in no ledger.
#[derive(Default)]
pub(super) struct WaitingBlocks(Vec<(Weak<Block>, u64)>);

impl WaitingBlocks {
    pub fn add(&mut self, block: &Arc<Block>) {
        if Arc::weak_count(block) == 0 {
            self.0.push((Arc::downgrade(block), block.bytes()));
        }
    }

    pub fn bytes(&mut self) -> u64 {
        self.0.retain(|(block, _)| block.strong_count() > 0);
        self.0.iter().map(|(_, bytes)| bytes).sum()
    }
}
