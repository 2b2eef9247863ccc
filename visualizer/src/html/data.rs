//! What is the page told? Everything but the frames is plain JSON, typed as `FilmData` in
//! `page/film.js`.

use serde_json::{Value, json};
use tgc_assembler::{FunctionKind, print_instruction};
use tgc_diagnostics::{FileId, Span, count};
use tgc_simulator::{FilmFinding, Frame, Pace, ThreadPairs};

use super::frames::{first_cells, pack};
use super::hardware;
use crate::{Show, Style};

pub(super) fn describe(show: &Show) -> Value {
    let Show { film, program, .. } = *show;
    let packed = pack(show);
    let first_cells = first_cells(film);
    let file = (film.frames.iter()).find_map(|frame| Some(program.span(frame.address)?.file));
    let places = Places { show, file };
    let source = file.and_then(|file| program.sources.get(file));
    let each_frame = |field: fn(&Frame) -> u64| film.frames.iter().map(field).collect::<Vec<_>>();
    let arrays = film.arrays.iter().zip(&first_cells).map(|(array, start)| {
        json!({
            "name": array.name,
            "space": array.space.name(),
            "type": array.dtype.name(),
            "shape": array.shape,
            "origin": array.origin,
            "fullShape": array.full_shape,
            "start": start,
            "length": array.initial.len(),
            "aliasOf": array.alias_of,
        })
    });
    let variables = film.variables.iter().map(|variable| {
        let callee = variable.function.filter(|&id| Some(id) != film.kernel);
        let function = callee.map(|id| program.function(id));
        json!({
            "name": variable.name,
            "routine": callee.map(|id| id.0),
            "function": function.map(|it| it.source_name()),
        })
    });
    let warps = |pairs: fn(&Frame) -> &ThreadPairs| {
        let of_frame = |frame| pairs(frame).warps(show.machine.warp_size);
        film.frames.iter().map(of_frame).collect::<Vec<_>>()
    };
    let findings = film
        .findings
        .iter()
        .map(|finding| places.finding(finding, &first_cells));

    json!({
        "title": show.name(),
        "subtitle": subtitle(show),
        "notices": film.notes,
        "style": match show.style {
            None => "auto",
            Some(Style::Bars) => "bars",
            Some(Style::Heatmap) => "heatmap",
        },
        "block": film.grid.threads,
        "warpSize": show.machine.warp_size,
        "schedule": show.timing.map(|timing| hardware::schedule(show, timing)),
        "registers": film.registers.iter().map(ToString::to_string).collect::<Value>(),
        "variables": variables.collect::<Value>(),
        "types": packed.types.iter().map(|it| it.name()).collect::<Value>(),
        "names": packed.names,
        "source": source.map_or("", |source| source.text()).lines().collect::<Value>(),
        "sourceIsAssembly": program.listing.as_ref().is_some_and(|listing| Some(listing.file) == file),
        "assembly": places.assembly(),
        "arrays": arrays.collect::<Value>(),
        "findings": findings.collect::<Value>(),
        "steps": each_frame(|frame| frame.step),
        "splits": warps(|frame| &frame.parted),
        "reconvergences": warps(|frame| &frame.joined),
        "barriers": each_frame(|frame| frame.events.barriers.into()),
        "frames": packed.base64,
    })
}

fn subtitle(show: &Show) -> String {
    let film = show.film;
    let mut parts = Vec::new();
    if film.kernel.is_some() {
        parts.push(show.title.to_owned());
    }
    if film.launches > 1 {
        parts.push(format!("launch {}", film.launch));
    }
    if show.blocks() > 1 {
        parts.push(film.grid.name_block(film.block));
    }
    parts.push(count(film.threads(), "thread"));
    let step = match film.pace {
        Pace::Instruction => "a step is one instruction",
        Pace::Line => "a step is one line",
        Pace::Barrier => "a step runs to a barrier",
    };
    parts.push(step.to_owned());
    parts.join(" · ")
}

/// Turns spans into lines of the one file that the page lists.
struct Places<'a> {
    show: &'a Show<'a>,
    file: Option<FileId>,
}

impl Places<'_> {
    fn line(&self, span: Option<Span>) -> Option<u32> {
        let span = span.filter(|span| Some(span.file) == self.file)?;
        Some(self.show.program.sources.start(span).line)
    }

    /// The recorded kernel, and the functions that it may call.
    fn assembly(&self) -> Value {
        let Show { film, program, .. } = *self.show;
        let mut labels = vec![Vec::new(); program.code.len() + 1];
        let functions = program
            .functions
            .iter()
            .map(|function| (function.code.start, &function.name));
        for (address, name) in functions.chain(
            program
                .labels
                .iter()
                .map(|label| (label.address, &label.name)),
        ) {
            labels[address as usize].push(name);
        }
        let is_listed = |&address: &u32| {
            program.function_at(address).is_none_or(|id| {
                Some(id) == film.kernel || program.function(id).kind == FunctionKind::Function
            })
        };
        (0..program.code.len() as u32)
            .filter(is_listed)
            .map(|address| {
                json!({
                    "pc": address,
                    "labels": labels[address as usize],
                    "text": print_instruction(program, address),
                    "line": self.line(program.span(address)),
                    "cost": self.show.timing.and_then(|timing| hardware::cost(timing, address)),
                })
            })
            .collect()
    }

    fn finding(&self, finding: &FilmFinding, first_cells: &[u32]) -> Value {
        let moments = finding.moments.iter().map(|moment| {
            json!({
                "text": moment.action,
                "launch": moment.launch,
                "block": moment.block,
                "line": self.line(self.show.program.span(moment.address)),
                "frame": moment.frame,
                "thread": moment.thread,
                "cell": moment.cell.map(|(array, cell)| first_cells[usize::from(array)] + cell),
            })
        });
        let diagnostic = &finding.diagnostic;
        let labels = diagnostic.labels.iter();
        let labels = (labels.map(|label| (Some(label.span), &label.message)))
            .chain([(diagnostic.span, &diagnostic.caption)])
            .filter(|(_, text)| !text.is_empty())
            .map(|(span, text)| json!({"line": self.line(span), "text": text}));
        json!({
            "code": diagnostic.code.name(),
            "severity": diagnostic.severity.name(),
            "message": diagnostic.message,
            "line": self.line(diagnostic.span),
            "labels": labels.collect::<Value>(),
            "notes": diagnostic.notes,
            "help": diagnostic.help,
            "moments": moments.collect::<Value>(),
        })
    }
}
