//! The words for a data race, whether analysis foresaw it or a run met it.

use crate::element::{as_argument, split_element};
use crate::{Code, Diagnostic, Gap, Remedy, Sources, Span};

/// What a thread does with an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    Read,
    Write,
    Atomic,
}

impl Usage {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Read => "the read",
            Self::Write => "the write",
            Self::Atomic => "the atomic",
        }
    }

    fn verb(self) -> &'static str {
        match self {
            Self::Read => "reads it",
            Self::Write => "writes it",
            Self::Atomic => "updates it atomically",
        }
    }
}

/// One of the two accesses of a race.
#[derive(Clone, Debug)]
pub struct Racer {
    pub span: Option<Span>,
    /// Such as "thread 3 of block 1".
    pub thread: String,
    pub usage: Usage,
}

/// Why nothing orders two accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unordered {
    /// The threads are in one block, with no barrier between the accesses.
    NoBarrier,
    /// The earlier thread had ended before the barrier between them.
    LeftBeforeBarrier,
    /// The threads are in different blocks. The kernel may have a block barrier all the same.
    DifferentBlocks { has_barrier: bool },
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Race {
    /// Such as `tile[1]`.
    pub element: String,
    /// In the order of the kernel's execution.
    pub earlier: Racer,
    pub later: Racer,
    pub why: Unordered,
    /// Two parameters, or two dynamic shared arrays, through which the accesses reach one array.
    pub aliases: Option<[String; 2]>,
    /// Whether the later access stands above the earlier one, in a later round of their loop.
    pub in_next_round: bool,
    /// Whether the spans are in assembly, so that advice must name instructions.
    pub is_assembly: bool,
    #[doc(hidden)]
    pub gap: Option<Gap>,
    /// Whether the element is in shared memory, for which a block's fence is enough.
    #[doc(hidden)]
    pub is_shared: bool,
}

impl Race {
    pub fn new(element: String, earlier: Racer, later: Racer, why: Unordered) -> Self {
        Self {
            element,
            earlier,
            later,
            why,
            aliases: None,
            in_next_round: false,
            is_assembly: false,
            gap: None,
            is_shared: false,
        }
    }

    /// The later access is the diagnostic's span, and the earlier one its first label.
    pub fn diagnostic(&self, sources: &Sources) -> Diagnostic {
        let Self {
            element,
            earlier,
            later,
            ..
        } = self;
        let message = format!(
            "{} race on `{element}`",
            both(&earlier.thread, &later.thread)
        );
        let says = |racer: &Racer| format!("{} {}", racer.thread, racer.usage.verb());
        let mut diagnostic = Diagnostic::new(Code::DataRace, later.span, message)
            .caption(says(later))
            .label(earlier.span, says(earlier));
        if let Some([first, second]) = &self.aliases {
            diagnostic = diagnostic.note(match self.is_shared {
                true => {
                    format!("`{first}` and `{second}` are dynamic, so they start at the same byte")
                }
                false => {
                    format!("this launch passes the same memory as `{first}` and as `{second}`")
                }
            });
        }
        // Under a lock, a test and a store are no accident of timing.
        let has_signal = self.gap.is_some_and(Gap::has_signal);
        if let Some(atomic) = self.marking_form(sources).filter(|_| !has_signal) {
            return diagnostic
                .note("if every thread stores the same value, as in a breadth-first search, this race may be meant")
                .help(format!(
                    "if it is, put `# tgc: allow(data-race)` on this line; if not, test and store in one step with `{atomic}`, and make the other reads atomic too"
                ));
        }
        diagnostic.remedy =
            (self.gap.and_then(Gap::remedy)).or(self.lacks_barrier().then_some(Remedy::Barrier));
        match self.gap {
            Some(gap) => gap.explain(self, diagnostic, sources),
            None => diagnostic.note(self.reason()).help(self.advice(sources)),
        }
    }

    /// Whether a block barrier is what the two accesses lack.
    #[doc(hidden)]
    pub fn lacks_barrier(&self) -> bool {
        self.why == Unordered::NoBarrier && !self.gap.is_some_and(Gap::is_fence)
    }

    pub(crate) fn barrier(&self) -> &'static str {
        if self.is_assembly {
            "`SYNCB`"
        } else {
            "`syncthreads()`"
        }
    }

    pub(crate) fn reason(&self) -> String {
        match self.why {
            Unordered::NoBarrier if self.in_next_round => format!(
                "{} may start the loop's next round while {} is still in this one",
                self.later.thread, self.earlier.thread
            ),
            Unordered::NoBarrier => {
                "no barrier comes between the two, so either may happen first, even within one warp"
                    .to_owned()
            }
            Unordered::LeftBeforeBarrier => format!(
                "{} ends before the barrier, so the barrier does not wait for it",
                self.earlier.thread
            ),
            Unordered::DifferentBlocks { has_barrier: true } => format!(
                "{} does not help: it only orders the threads of one block",
                self.barrier()
            ),
            Unordered::DifferentBlocks { has_barrier: false } => {
                "blocks run in any order, so on a GPU either may happen first".to_owned()
            }
        }
    }

    pub(crate) fn advice(&self, sources: &Sources) -> String {
        self.advice_with(self.barrier(), sources)
    }

    pub(crate) fn advice_with(&self, barrier: &str, sources: &Sources) -> String {
        let usages = [self.earlier.usage, self.later.usage];
        if let Some(atomic) = self.atomic_form(sources) {
            return format!("make the update one step that no thread can interrupt: `{atomic}`");
        }
        if self.aliases.is_some() && self.is_shared {
            return "keep them apart with slices, whose bounds count elements of their own type; or, to reuse the bytes, put a barrier between".to_owned();
        }
        if self.aliases.is_some() {
            return "give the kernel a separate array to write to".to_owned();
        }
        if self.earlier.span == self.later.span {
            return "both threads compute the same index: give each an element of its own, or let only one write it"
                .to_owned();
        }
        match self.why {
            Unordered::DifferentBlocks { .. } => {
                let grid_barrier = if self.is_assembly {
                    "`SYNC`"
                } else {
                    "`cg.this_grid().sync()`"
                };
                return format!(
                    "write to a second array, or finish one step in all blocks first: with a second launch, or with {grid_barrier}"
                );
            }
            Unordered::LeftBeforeBarrier => return "let every thread reach the barrier".to_owned(),
            Unordered::NoBarrier if self.in_next_round => {
                return format!(
                    "put {barrier} at the end of the loop's body, where every thread passes"
                );
            }
            Unordered::NoBarrier => {}
        }
        let [first, second] = usages.map(Usage::noun);
        let lines = self
            .earlier
            .span
            .zip(self.later.span)
            .filter(|(earlier, later)| earlier.file == later.file);
        match lines
            .map(|(earlier, later)| sources.start(earlier).line.cmp(&sources.start(later).line))
        {
            Some(std::cmp::Ordering::Equal) if usages == [Usage::Read, Usage::Write] => {
                format!("read into a variable, call {barrier}, and only then write")
            }
            Some(std::cmp::Ordering::Equal) => format!(
                "put {barrier} between one round of the loop and the next, where every thread passes"
            ),
            _ if first == second => {
                format!("put {barrier} between the two, where every thread passes")
            }
            _ => format!(
                "put {barrier} after {first} and before {second}, where every thread passes"
            ),
        }
    }

    /// The atomic to write instead, if the threads race on an update such as `a[i] += x`.
    pub(crate) fn atomic_form(&self, sources: &Sources) -> Option<String> {
        let (write, other) = match (self.earlier.usage, self.later.usage) {
            (Usage::Read | Usage::Write, Usage::Write) => (self.later.span?, self.earlier.span?),
            (Usage::Write, Usage::Read) => (self.earlier.span?, self.later.span?),
            _ => return None,
        };
        let element = sources.text(write);
        let (array, index) = split_element(element).filter(|_| element == sources.text(other))?;
        let rest = sources[write.file].text()[write.end as usize..]
            .lines()
            .next()?
            .trim_start();
        let is_read_back = self.earlier.usage == Usage::Read && other.start < write.start;
        let function = match rest.split_once('=')? {
            ("", value) if value.trim_start().starts_with("max(") && value.contains(element) => {
                "max"
            }
            ("", value) if value.trim_start().starts_with("min(") && value.contains(element) => {
                "min"
            }
            ("", value) if value.contains('+') && (value.contains(element) || is_read_back) => {
                "add"
            }
            ("+", _) => "add",
            ("-", _) => "sub",
            ("&", _) => "and_",
            ("|", _) => "or_",
            ("^", _) => "xor",
            _ => return None,
        };
        Some(format!(
            "atomic.{function}({array}, {}, …)",
            as_argument(index)
        ))
    }

    /// The atomic to write instead, if a test races with a store that marks an element as visited,
    /// as in `if level[v] == -1: level[v] = depth`. No barrier can come between those two.
    fn marking_form(&self, sources: &Sources) -> Option<String> {
        let (write, read) = match (self.earlier.usage, self.later.usage) {
            (Usage::Read, Usage::Write) => (self.later.span?, self.earlier.span?),
            (Usage::Write, Usage::Read) => (self.earlier.span?, self.later.span?),
            _ => return None,
        };
        let before = |span: Span| sources[span.file].text()[..span.start as usize].rsplit('\n');
        let is_test = |line: &&str| {
            let line = line.trim_start();
            line.starts_with("if ") || line.starts_with("elif ")
        };
        before(read).next().filter(is_test)?;

        let element = sources.text(write);
        let rest = &sources[write.file].text()[write.end as usize..];
        let value = rest.split(['\n', '#']).next()?.trim().strip_prefix('=')?;
        let indent = |line: &str| line.len() - line.trim_start().len();
        let own = before(write).next()?;
        let encloses = |line: &&str| !line.trim().is_empty() && indent(line) < indent(own);
        let guard = Some(own)
            .filter(is_test)
            .or_else(|| before(write).find(encloses).filter(is_test))?;
        let (left, right) = guard.split_once(element)?;
        let is_unmarked = left.ends_with("not ") || right.trim_start().starts_with("==");
        let (array, index) =
            split_element(element).filter(|_| is_unmarked && !value.contains('['))?;
        Some(format!("atomic.cas({array}, {}, …)", as_argument(index)))
    }
}

/// `threads 0 and 1 of block 2`, where two threads are in one block.
fn both(first: &str, second: &str) -> String {
    fn split(name: &str) -> (&str, &str) {
        let name = name.strip_prefix("thread ").unwrap_or(name);
        name.split_at(name.find(" of ").unwrap_or(name.len()))
    }
    let ((first_index, block), (second_index, second_block)) = (split(first), split(second));
    if block != second_block {
        return format!("{first} and {second}");
    }
    let mut indices = [first_index, second_index];
    indices.sort_by_key(|index| (index.len(), *index));
    format!("threads {} and {}{block}", indices[0], indices[1])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SourceFile;

    /// The advice when `read` races with the element that the last line assigns.
    fn advice(text: &str, read: &str) -> String {
        let mut sources = Sources::default();
        let file = sources.add(SourceFile::new("a.tk", text));
        let line = text.rfind('\n').map_or(0, |newline| newline + 1);
        let (start, end) = (
            text.find(read).unwrap(),
            line + text[line..].find(']').unwrap() + 1,
        );
        let racer = |range, usage| Racer {
            span: Some(Span::new(file, range)),
            thread: String::new(),
            usage,
        };
        let (read, write) = (
            racer(start..start + read.len(), Usage::Read),
            racer(line..end, Usage::Write),
        );
        Race::new(String::new(), read, write, Unordered::NoBarrier).advice(&sources)
    }

    #[test]
    fn the_advice_fits_the_statement() {
        assert_eq!(split_element("m[i][rows[k]]"), Some(("m[i]", "rows[k]")));
        assert!(advice("m[y, x] -= 1", "m[y, x]").ends_with("`atomic.sub(m, (y, x), …)`"));
        assert!(advice("top[0] = max(top[0], x)", "top[0]").ends_with("`atomic.max(top, 0, …)`"));
        assert!(advice("slot = n[0]\nn[0] = slot + 1", "n[0]").ends_with("`atomic.add(n, 0, …)`"));
        assert!(advice("a[t] += a[t - 1]", "a[t - 1]").starts_with("read into a variable"));
        assert!(
            advice("x = a[0]\na[t] = 1", "a[0]").contains("after the read and before the write")
        );
    }
}
