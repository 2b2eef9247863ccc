//! Versions: what does a function return for these argument types, even if it calls itself?
//!
//! Until a version has been lowered, it is taken never to return. So in
//! `n if n < 2 else fib(n - 1) + fib(n - 2)`, at first only `n` gives the result its type. Whenever
//! a result widens, its callers are lowered again, until nothing changes.

use cranelift_entity::PrimaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::read_only;
use crate::ir::FunctionId;
use crate::lower::{self, Callees, Context, Job, Lowered, Request};
use crate::types::SourceType;

/// A callee is lowered as soon as it is met, but only so deep: the rest wait in a queue, so that a
/// long chain of calls needs no long stack.
const DEEPEST: usize = 12;
/// How many versions there may be, beyond two for each `def`.
const SPARE_VERSIONS: usize = 10_000;
const MOST_CHANGES: usize = 256;

pub(super) struct Versions<'a> {
    context: Context<'a>,
    versions: PrimaryMap<FunctionId, Version>,
    ids: FxHashMap<Request, FunctionId>,
    /// The versions that are being lowered, innermost last.
    active: Vec<FunctionId>,
    queue: Vec<FunctionId>,
}

struct Version {
    request: Request,
    origin: Option<Span>,
    result: SourceType,
    changes: usize,
    needs_rows: Option<Span>,
    lowered: Option<Lowered>,
    /// It has to be lowered, for the first time or again.
    stale: bool,
    callers: FxHashSet<FunctionId>,
}

impl Callees for Versions<'_> {
    fn version(&mut self, request: Request, call: Span) -> Option<(FunctionId, SourceType)> {
        let is_full = self.versions.len() > SPARE_VERSIONS + 2 * self.context.names.scopes.len();
        if is_full && !self.ids.contains_key(&request) {
            return None;
        }
        let id = self.intern(request, Some(call));
        if self.active.len() < DEEPEST && !self.active.contains(&id) {
            self.refresh(id);
        }
        self.versions[id].callers.extend(self.active.last());
        Some((id, self.versions[id].result.clone()))
    }

    fn needs_rows(&self, version: FunctionId) -> Option<Span> {
        self.versions[version].needs_rows
    }

    fn may_write(&self, version: FunctionId, parameter: usize) -> bool {
        let functions = self.reachable(&[version]);
        let is_unsettled = |id: &FunctionId| self.versions[*id].stale || self.active.contains(id);
        functions.iter().any(is_unsettled) || read_only::is_written(self, &functions, parameter)
    }
}

impl<'a> Versions<'a> {
    pub(super) fn new(context: Context<'a>) -> Self {
        Self {
            context,
            versions: PrimaryMap::new(),
            ids: FxHashMap::default(),
            active: Vec::new(),
            queue: Vec::new(),
        }
    }

    /// Lowers a version and all that it needs, until every result is final.
    pub(super) fn settled(&mut self, request: Request) -> FunctionId {
        let id = self.intern(request, None);
        while let Some(next) = self.queue.pop() {
            self.refresh(next);
        }
        id
    }

    fn intern(&mut self, request: Request, origin: Option<Span>) -> FunctionId {
        *self.ids.entry(request).or_insert_with_key(|request| {
            self.queue.push(self.versions.next_key());
            self.versions.push(Version {
                request: request.clone(),
                origin,
                result: SourceType::Never,
                changes: 0,
                needs_rows: None,
                lowered: None,
                stale: true,
                callers: FxHashSet::default(),
            })
        })
    }

    fn refresh(&mut self, id: FunctionId) {
        while std::mem::take(&mut self.versions[id].stale) {
            let version = &self.versions[id];
            let (request, origin) = (version.request.clone(), version.origin);
            let so_far = if version.result.is_poisoned() {
                SourceType::Never
            } else {
                version.result.clone()
            };
            self.active.push(id);
            let lowered = lower::lower(
                self.context,
                &Job {
                    request: &request,
                    origin,
                    result_so_far: &so_far,
                },
                self,
            );
            self.active.pop();
            self.record(id, lowered);
        }
    }

    fn record(&mut self, id: FunctionId, mut lowered: Lowered) {
        let version = &mut self.versions[id];
        // In a recursion, a poisoned result would hide the very error that poisoned it.
        let keeps_result = lowered.result == version.result
            || (lowered.result.is_poisoned() && version.result != SourceType::Never);
        let mut has_news = version.needs_rows.is_none() && lowered.needs_rows.is_some();
        version.needs_rows = version.needs_rows.or(lowered.needs_rows);
        if !keeps_result && version.changes == MOST_CHANGES {
            let message = format!(
                "the type that `{}` returns keeps changing",
                lowered.function.name
            );
            lowered
                .errors
                .push(Diagnostic::new(Code::Limit, lowered.function.span, message));
        } else if !keeps_result {
            version.result = lowered.result.clone();
            version.changes += 1;
            has_news = true;
        }
        if has_news {
            for caller in version.callers.clone() {
                self.versions[caller].stale = true;
                self.queue.push(caller);
            }
        }
        self.versions[id].lowered = Some(lowered);
    }

    /// The roots and all that they call. A version that only an abandoned walk asked for is left out.
    pub(super) fn reachable(&self, roots: &[FunctionId]) -> Vec<FunctionId> {
        let mut seen = FxHashSet::default();
        let mut found: Vec<FunctionId> = roots
            .iter()
            .copied()
            .filter(|&id| seen.insert(id))
            .collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            found.extend(
                (self.versions[id].lowered.iter())
                    .flat_map(|it| &it.callees)
                    .filter(|&&callee| seen.insert(callee)),
            );
            next += 1;
        }
        found
    }

    pub(super) fn request(&self, id: FunctionId) -> &Request {
        &self.versions[id].request
    }

    pub(super) fn lowered(&self, id: FunctionId) -> &Lowered {
        self.versions[id]
            .lowered
            .as_ref()
            .expect("the queue has been emptied")
    }

    pub(super) fn take(&mut self, id: FunctionId) -> Lowered {
        self.versions[id]
            .lowered
            .take()
            .expect("each version is taken once")
    }
}
