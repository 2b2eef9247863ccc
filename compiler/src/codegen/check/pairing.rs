//! Which instruction of the allocated code stands for which of the virtual code?
//!
//! Operations are paired by their order. Branches are paired by following both programs from the
//! start, along every edge. The result is one control-flow graph for the two, whose edges carry the
//! copies of each.

use rustc_hash::FxHashMap;
use tgc_assembler::{Instruction, Operand, OperandKind};
use tgc_diagnostics::Diagnostic;

use super::section::{Reach, Role, Route, Section, Stop, has_computed_target, is_target, operands};
use super::{Checked, Work, wrong};
use crate::codegen::allocated::Storage;
use crate::codegen::jumps::opposite;

/// The first node is the start of the section. In each array, the virtual code comes first.
pub(super) type Graph = Vec<Node>;

#[derive(Default)]
pub(super) struct Node {
    /// The addresses of two instructions that run together, if any do here.
    pub pair: Option<[u32; 2]>,
    pub edges: Vec<Edge>,
}

pub(super) struct Edge {
    pub copies: [Vec<u32>; 2],
    pub target: usize,
}

pub(super) fn pair(sections: &[Section<'_>; 2], work: &mut Work) -> Checked<Graph> {
    check_operations(sections)?;
    let [virtual_code, allocated] = sections;
    let mut builder = Builder {
        sections,
        idle: [
            idle_branches(virtual_code, work)?,
            idle_branches(allocated, work)?,
        ],
        work,
        nodes: FxHashMap::default(),
        found: Vec::new(),
    };
    let start = builder.edge(None, [virtual_code.code.start, allocated.code.start])?;
    let mut graph = vec![Node {
        pair: None,
        edges: vec![start],
    }];
    while let Some(&(stops, origin)) = builder.found.get(graph.len() - 1) {
        graph.push(builder.node(stops, origin)?);
    }
    Ok(graph)
}

fn check_operations([virtual_code, allocated]: &[Section<'_>; 2]) -> Checked {
    for address in virtual_code.code.clone() {
        if has_computed_target(virtual_code.at(address)) {
            let jump = virtual_code.quote(Stop::At(address));
            let message = format!("the virtual code has {jump}, whose target is not a label");
            return Err(wrong(None, message).into());
        }
    }
    for index in 0..virtual_code
        .operations
        .len()
        .max(allocated.operations.len())
    {
        let [expected, found] =
            [virtual_code, allocated].map(|it| it.operations.get(index).copied());
        if let (Some(expected), Some(found)) = (expected, found)
            && virtual_code.at(expected).opcode == allocated.at(found).opcode
            && agree(virtual_code.at(expected), allocated.at(found))
        {
            continue;
        }
        let expected = virtual_code.quote(expected.map_or(Stop::End, Stop::At));
        let error = match found {
            Some(found) => wrong(
                allocated.span(found),
                format!("in place of this instruction, the virtual code has {expected}"),
            ),
            None => wrong(
                (allocated.code.clone().last()).and_then(|last| allocated.span(last)),
                format!(
                    "`{}` ends without the virtual code's {expected}",
                    allocated.name
                ),
            ),
        };
        let help = "change only registers, copies and jumps, and keep the rest in order";
        return Err(error.help(help).into());
    }
    Ok(())
}

/// Whether two instructions are alike, apart from their opcodes, targets and the places of values.
fn agree(expected: &Instruction, found: &Instruction) -> bool {
    let is_value = |operand: &Operand| Storage::of(operand).is_some();
    (expected.intrinsic(), expected.element) == (found.intrinsic(), found.element)
        && expected.operands.len() == found.operands.len()
        && (operands(expected).zip(&found.operands)).all(|((kind, expected), found)| {
            match expected {
                _ if is_target(kind) => true,
                // As a value, a label is an address, and allocation changes those.
                Operand::Label(_) => false,
                _ if kind != OperandKind::Count && is_value(expected) => is_value(found),
                _ => expected == found,
            }
        })
}

/// A branch that only chooses between copies: all its edges come to one stop. Coalescing may
/// leave it nothing to choose, and it can then be dropped.
#[derive(Clone, Copy)]
struct Idle {
    stop: Stop,
    reach: Reach,
}

fn idle_branches(section: &Section<'_>, work: &mut Work) -> Checked<FxHashMap<Stop, Idle>> {
    let mut idle: FxHashMap<Stop, Idle> = FxHashMap::default();
    let is_branch = |&address: &u32| section.role(address) == Role::Branch;
    // Backwards, so that an inner branch is known before the one around it.
    for address in section.code.clone().rev().filter(is_branch) {
        let (mut stops, mut reach) = (Vec::new(), section.reach(address));
        for successor in section.successors(address) {
            let route = section.route(successor, work)?;
            let inner = idle.get(&route.stop);
            stops.push(inner.map_or(route.stop, |inner| inner.stop));
            reach = reach.with(inner.map_or(route.reach, |inner| inner.reach.with(route.reach)));
        }
        stops.dedup();
        if let [stop] = stops[..] {
            let own = Stop::At(address);
            let stop = if stop == own { Stop::Never } else { stop };
            idle.insert(own, Idle { stop, reach });
        }
    }
    Ok(idle)
}

struct Builder<'a> {
    sections: &'a [Section<'a>; 2],
    idle: [FxHashMap<Stop, Idle>; 2],
    work: &'a mut Work,
    nodes: FxHashMap<[Stop; 2], usize>,
    /// For each node but the first: its stops, and the allocated instruction that first led there.
    found: Vec<([Stop; 2], Option<u32>)>,
}

impl Builder<'_> {
    fn node(&mut self, stops: [Stop; 2], origin: Option<u32>) -> Checked<Node> {
        let [virtual_code, allocated] = self.sections;
        if let [Stop::At(expected), Stop::At(found)] = stops
            && let Some(successors) = self.successors(expected, found)
        {
            let edges = successors.into_iter().map(|it| self.edge(Some(found), it));
            return Ok(Node {
                pair: Some([expected, found]),
                edges: edges.collect::<Checked<_>>()?,
            });
        }
        match stops {
            [Stop::End, Stop::End] | [Stop::Never, Stop::Never] => Ok(Node::default()),
            [Stop::At(branch), waiting] if self.may_be_dropped(stops) => {
                let mut node = Node::default();
                for successor in virtual_code.successors(branch) {
                    let Route { copies, stop, .. } = virtual_code.route(successor, self.work)?;
                    node.edges.push(Edge {
                        copies: [copies, Vec::new()],
                        target: self.find([stop, waiting], origin),
                    });
                }
                Ok(node)
            }
            [expected, found] => {
                let message = format!("control goes from here to {}", allocated.quote(found));
                let note = format!("the virtual code goes to {}", virtual_code.quote(expected));
                Err(self.error(origin, message).note(note).into())
            }
        }
    }

    fn may_be_dropped(&self, [branch, waiting]: [Stop; 2]) -> bool {
        let idle = self.idle[0].get(&branch);
        idle.is_some_and(|idle| idle.stop != Stop::Never || waiting == Stop::Never)
    }

    /// Where two instructions go together, if one can stand for the other.
    fn successors(&self, expected: u32, found: u32) -> Option<Vec<[u32; 2]>> {
        let [virtual_code, allocated] = self.sections;
        let (ours, theirs) = (virtual_code.at(expected), allocated.at(found));
        let is_idle = |side: usize, address| self.idle[side].contains_key(&Stop::At(address));
        let corresponds = match (virtual_code.role(expected), allocated.role(found)) {
            (Role::Operation, Role::Operation) => {
                virtual_code.reach(expected) == allocated.reach(found)
            }
            (Role::Branch, Role::Branch) => {
                agree(ours, theirs) && (!is_idle(0, expected) || is_idle(1, found))
            }
            _ => false,
        };
        let is_inverted = opposite(ours) == Some(theirs.opcode);
        if !corresponds || !(is_inverted || ours.opcode == theirs.opcode) {
            return None;
        }
        let mut targets = allocated.successors(found);
        if is_inverted {
            targets.reverse();
        }
        let pairs = virtual_code.successors(expected).into_iter().zip(targets);
        Some(pairs.map(<[u32; 2]>::from).collect())
    }

    fn edge(&mut self, origin: Option<u32>, starts: [u32; 2]) -> Checked<Edge> {
        let [virtual_code, allocated] = self.sections;
        let expected = virtual_code.route(starts[0], self.work)?;
        let found = allocated.route(starts[1], self.work)?;
        let stops = [expected.stop, found.stop];
        let own = allocated.reach(origin.unwrap_or(allocated.code.start));
        let mut allowed = expected.reach.with(own);
        if let Some(idle) = self.idle[0].get(&expected.stop) {
            allowed = allowed.with(idle.reach);
        }
        if allowed.with(found.reach) != allowed {
            let message = format!(
                "control goes from here to {}, past code that it should not pass",
                allocated.quote(found.stop)
            );
            let note = format!("the virtual code goes to {}", virtual_code.quote(stops[0]));
            let help = "threads meet again at the lowest address, so put an edge's copies between its two ends";
            return Err(self.error(origin, message).note(note).help(help).into());
        }
        Ok(Edge {
            copies: [expected.copies, found.copies],
            target: self.find(stops, origin),
        })
    }

    fn find(&mut self, stops: [Stop; 2], origin: Option<u32>) -> usize {
        *self.nodes.entry(stops).or_insert_with(|| {
            self.found.push((stops, origin));
            self.found.len()
        })
    }

    fn error(&self, origin: Option<u32>, message: String) -> Diagnostic {
        let allocated = &self.sections[1];
        wrong(
            allocated.span(origin.unwrap_or(allocated.code.start)),
            message,
        )
    }
}
