//! Which breakpoints are set, and does one hold at a moment?

use tgc_diagnostics::nearest;
use tgc_simulator::Moment;

use super::Session;
use super::map::Map;
use super::scope::FrameScope;
use super::writes::Watched;
use crate::expression::Expression;
use crate::{Breakpoint, Frame, Line, Mistake, Stop, Target};

/// A breakpoint or a watchpoint, with what it takes to test it.
pub(super) struct Trap {
    pub shown: Breakpoint,
    condition: Option<Expression>,
    /// Empty for a watchpoint.
    pub addresses: Vec<u32>,
    pub watched: Option<Watched>,
    /// A logpoint has one, and never stops the run.
    pub message: Option<String>,
}

impl Trap {
    /// The threads for which the condition holds, or else a thread in which it has no value. That it
    /// fails in some threads, as `a[t + 1]` does in the last, is a mistake only if it can be
    /// evaluated in none, or if a name is at fault.
    pub fn admit(
        &self,
        map: &Map,
        moment: &Moment,
        threads: impl Iterator<Item = u32>,
    ) -> Result<Vec<u32>, (u32, Mistake)> {
        let Some(condition) = &self.condition else {
            return Ok(threads.collect());
        };
        let (mut admitted, mut first_mistake, mut has_value) = (Vec::new(), None, false);
        for thread in threads {
            let scope = FrameScope::new(map, *moment, Frame { thread, depth: 0 });
            match condition.scalar(&scope) {
                Ok(value) => {
                    has_value = true;
                    admitted.extend(value.is_true().then_some(thread));
                }
                Err(mistake) if scope.has_missed_name.get() => return Err((thread, mistake)),
                Err(mistake) => _ = first_mistake.get_or_insert((thread, mistake)),
            }
        }
        match first_mistake {
            Some(mistake) if !has_value => Err(mistake),
            _ => Ok(admitted),
        }
    }

    pub fn stop_at(&self, map: &Map, moment: &Moment) -> Option<Stop> {
        if !self.addresses.contains(&moment.address()?) {
            return None;
        }
        let number = self.shown.number;
        match self.admit(map, moment, moment.running()) {
            Ok(threads) => (!threads.is_empty()).then_some(Stop::Breakpoint { number, threads }),
            Err((_, mistake)) => Some(Stop::BadCondition { number, mistake }),
        }
    }
}

impl Session<'_> {
    /// Stops whenever threads come to the first line with code, from `line` on.
    pub fn break_at_line(
        &mut self,
        line: Line,
        condition: Option<&str>,
    ) -> Result<Breakpoint, Mistake> {
        let Some((line, mut addresses)) = self.map.resolve(line) else {
            let message = format!("no code of this run is on line {} or after it", line.number);
            return Err(Mistake(message));
        };
        // A `for` line also starts before its variable exists, where `i == 3` cannot be asked.
        let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
        for name in condition.unwrap_or_default().split(is_separator) {
            let has_value = |address: &u32| self.map.variable(name, *address).is_some();
            if addresses.iter().any(has_value) {
                addresses.retain(has_value);
            }
        }
        self.add_trap(Target::Line(line), condition, addresses, None)
    }

    /// Stops at the first line of a kernel or a function, or at a label of the assembly.
    pub fn break_at_function(
        &mut self,
        name: &str,
        condition: Option<&str>,
    ) -> Result<Breakpoint, Mistake> {
        let program = self.program();
        let versions = (program.functions.iter()).filter(|function| function.source_name() == name);
        let mut addresses: Vec<u32> = versions
            .filter_map(|function| function.code.clone().find(|&at| self.map.starts_line(at)))
            .collect();
        if addresses.is_empty() {
            let label = program.labels.iter().find(|label| label.name == name);
            addresses.extend(label.map(|label| label.address));
        }
        let Some(&first) = addresses.first() else {
            let names = program.functions.iter().map(|it| it.source_name());
            let hint = nearest(name, names).map(|near| format!("; did you mean `{near}`?"));
            let hint = hint.unwrap_or_default();
            return Err(Mistake(format!(
                "this run has no function or label `{name}`{hint}"
            )));
        };
        let target = (self.map.place(first).line).map_or(Target::Instruction(first), Target::Line);
        self.add_trap(target, condition, addresses, None)
    }

    pub fn break_at_address(
        &mut self,
        address: u32,
        condition: Option<&str>,
    ) -> Result<Breakpoint, Mistake> {
        if self.map.opcode(address).is_none() {
            return Err(Mistake(format!("there is no instruction {address}")));
        }
        self.add_trap(Target::Instruction(address), condition, vec![address], None)
    }

    /// Stops at each write to an element, or to a variable of the frame's thread. The condition is
    /// asked in the writer, after the write.
    pub fn watch(
        &mut self,
        frame: Frame,
        element: &str,
        condition: Option<&str>,
    ) -> Result<Breakpoint, Mistake> {
        let watched = self.watched(frame, element)?;
        let target = Target::Element(watched.name());
        self.add_trap(target, condition, Vec::new(), Some(watched))
    }

    fn add_trap(
        &mut self,
        target: Target,
        condition: Option<&str>,
        addresses: Vec<u32>,
        watched: Option<Watched>,
    ) -> Result<Breakpoint, Mistake> {
        let parsed = condition.map(Expression::parse).transpose()?;
        self.traps_made += 1;
        let shown = Breakpoint {
            number: self.traps_made,
            target,
            condition: condition.map(|text| text.trim().to_owned()),
            is_temporary: false,
            hits: 0,
        };
        self.traps.push(Trap {
            shown: shown.clone(),
            condition: parsed,
            addresses,
            watched,
            message: None,
        });
        Ok(shown)
    }

    pub fn breakpoints(&self) -> Vec<Breakpoint> {
        self.traps.iter().map(|trap| trap.shown.clone()).collect()
    }

    /// Has a breakpoint deleted when it is first hit.
    pub fn make_temporary(&mut self, number: u32) -> Result<(), Mistake> {
        let index = self.trap_index(number)?;
        self.traps[index].shown.is_temporary = true;
        Ok(())
    }

    pub fn set_condition(&mut self, number: u32, condition: Option<&str>) -> Result<(), Mistake> {
        let index = self.trap_index(number)?;
        self.traps[index].condition = condition.map(Expression::parse).transpose()?;
        self.traps[index].shown.condition = condition.map(str::to_owned);
        Ok(())
    }

    pub fn delete(&mut self, number: u32) -> Result<(), Mistake> {
        self.traps.remove(self.trap_index(number)?);
        Ok(())
    }

    pub(super) fn count_hit(&mut self, number: u32) {
        self.traps.retain_mut(|Trap { shown, .. }| {
            shown.hits += u64::from(shown.number == number);
            !(shown.number == number && shown.is_temporary)
        });
    }

    pub(super) fn trap_index(&self, number: u32) -> Result<usize, Mistake> {
        let index = self.traps.iter().position(|it| it.shown.number == number);
        index.ok_or_else(|| Mistake(format!("there is no breakpoint {number}")))
    }
}
