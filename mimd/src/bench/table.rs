//! Shows the measurements, as tables and as JSON.

use std::fmt;

use serde_json::{Value, json};
use tgc_diagnostics::with_commas;

use super::{Measured, Measurements, NativeCall, Row};

impl Measured {
    fn slowdown(&self, cycles: u64) -> f64 {
        cycles as f64 / self.native as f64
    }
}

impl NativeCall {
    fn extra_percent(&self) -> f64 {
        (self.called as f64 / self.native as f64 - 1.0) * 100.0
    }
}

impl Measurements {
    /// `rows` are for the interleaved layout, and `plain_rows` for the plain one.
    pub fn to_json(&self) -> String {
        let native = self.benchmarks.iter().map(|measured| {
            json!({
                "benchmark": measured.name,
                "count": measured.count,
                "cycles": measured.native,
                "is_estimate": measured.is_estimate,
            })
        });
        let call = &self.native_call;
        let object = json!({
            "ok": true,
            "machine": self.workload.machine.name,
            "pes": self.workload.pes,
            "native": native.collect::<Value>(),
            "rows": self.json_rows(|row| row.interleaved),
            "plain_rows": self.json_rows(|row| row.plain),
            "native_call": {
                "count": call.count,
                "native_cycles": call.native,
                "cycles": call.called,
                "extra_percent": call.extra_percent(),
            },
        });
        object.to_string()
    }

    fn json_rows(&self, cycles: fn(&Row) -> u64) -> Value {
        let rows = self.benchmarks.iter().flat_map(|measured| {
            measured.rows.iter().map(move |row| {
                json!({
                    "benchmark": measured.name,
                    "strategy": row.strategy.name(),
                    "cycles": cycles(row),
                    "slowdown": measured.slowdown(cycles(row)),
                })
            })
        });
        rows.collect()
    }
}

impl fmt::Display for Measurements {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (pes, machine) = (self.workload.pes, &self.workload.machine.name);
        writeln!(out, "{} PEs on {machine}\n", with_commas(pes))?;
        for measured in &self.benchmarks {
            writeln!(out, "{measured}")?;
        }
        let call = &self.native_call;
        writeln!(
            out,
            "perf, {} times a PE, as native code called by SYS: {} cycles against {}, {:.2}% extra",
            with_commas(call.count),
            with_commas(call.called),
            with_commas(call.native),
            call.extra_percent()
        )
    }
}

impl fmt::Display for Measured {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (count, native) = (with_commas(self.count), with_commas(self.native));
        writeln!(
            out,
            "{}, {count} times a PE: {native} cycles natively",
            self.name
        )?;
        if self.is_estimate {
            writeln!(
                out,
                "  (a rough estimate, as the kernel ran too long to be timed whole)"
            )?;
        }
        let headings = ["cycles", "slowdown", "plain layout", "slowdown"].map(String::from);
        write_line(out, "strategy", headings)?;
        for row in &self.rows {
            let slowdown = |cycles| format!("{:.2}", self.slowdown(cycles));
            let cells = [
                with_commas(row.interleaved),
                slowdown(row.interleaved),
                with_commas(row.plain),
                slowdown(row.plain),
            ];
            write_line(out, row.strategy.name(), cells)?;
        }
        Ok(())
    }
}

fn write_line(out: &mut fmt::Formatter, name: &str, cells: [String; 4]) -> fmt::Result {
    write!(out, "  {name:<10}")?;
    cells
        .iter()
        .try_for_each(|cell| write!(out, " {cell:>14}"))?;
    writeln!(out)
}
