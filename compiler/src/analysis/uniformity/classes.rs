//! Shows the analysis by the IR's own names: a class for each value and each branch, for any launch.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use tgc_assembler::FunctionKind;

use super::listing::adjective;
use super::{Level, Solver, Watched};
use crate::ir::{BlockId, Function, FunctionId, Module, Printer, Terminator, ValueId};
use crate::json::{self, Json};

/// Comments line up at this column, where they can.
const COMMENT_COLUMN: usize = 56;

/// The worst over all the ways in which a function is called. `None` where no thread comes.
#[derive(Clone, Default)]
pub(super) struct Classes {
    values: SecondaryMap<ValueId, Option<Level>>,
    pub branches: SecondaryMap<BlockId, Option<Level>>,
}

pub(super) fn classes(module: &Module) -> SecondaryMap<FunctionId, Classes> {
    let uniformity = Solver::of_any_launch(module, Watched::default());
    let mut all = SecondaryMap::<FunctionId, Classes>::new();
    let mut seen = FxHashSet::default();
    for visit in uniformity.visits() {
        if !seen.insert((visit.instance, visit.block)) {
            continue;
        }
        let (instance, block) = (&uniformity.instances[visit.instance], visit.block);
        let classes = &mut all[instance.function];
        let branch = instance.blocks[block].as_ref().map(|state| state.branch);
        classes.branches[block] = classes.branches[block].max(branch);
        for value in uniformity.function(visit.instance).blocks[block].definitions() {
            classes.values[value] = classes.values[value].max(instance.levels[value]);
        }
    }
    all
}

pub(crate) fn classes_json(module: &Module) -> String {
    let (all, mut names) = (classes(module), Printer::new(module));
    let functions = on_device(module).map(|(id, function)| {
        names.name_everything_in(function);
        let classes = &all[id];
        let values = function.blocks_in_order().flat_map(|it| it.definitions());
        let values = values.map(|it| (names.value(it), class(classes.values[it]).into()));
        let branches = function.layout.iter().filter(|&&it| branches(function, it));
        let branches = branches.map(|&it| (names.block(it), class(classes.branches[it]).into()));
        Json::object([
            ("name", function.name.as_str().into()),
            ("values", Json::object(values)),
            ("branches", Json::object(branches)),
        ])
    });
    json::document("tgc-uniformity", vec![("functions", Json::list(functions))])
}

/// The text of the IR, with the classes in comments.
pub(crate) fn classes_listing(module: &Module) -> String {
    let (all, mut names) = (classes(module), Printer::new(module));
    let functions = on_device(module).map(|(id, function)| {
        names.name_everything_in(function);
        let classes = &all[id];
        let of = |values: &[ValueId]| {
            let each = values.iter().map(|&it| class(classes.values[it]));
            each.collect::<Vec<_>>().join(", ")
        };
        let mut text = noted(
            &(names.signature(function) + " {"),
            &of(function.parameters()),
        );
        for &id in &function.layout {
            let block = &function.blocks[id];
            let parameters = (id != function.entry()).then(|| of(&block.parameters));
            text += &noted(
                &names.block_header(function, id),
                &parameters.unwrap_or_default(),
            );
            let branch =
                branches(function, id).then(|| format!("{} branch", class(classes.branches[id])));
            let notes = block.instructions.iter().map(|it| of(&it.results));
            let notes = notes.chain([branch.unwrap_or_default()]);
            for ((line, _), note) in names.block_lines(function, id).zip(notes) {
                text += &noted(&format!("    {line}"), &note);
            }
        }
        text + "}\n"
    });
    functions.collect::<Vec<_>>().join("\n")
}

fn noted(line: &str, note: &str) -> String {
    match note {
        "" => format!("{line}\n"),
        _ => format!("{line:COMMENT_COLUMN$} ; {note}\n"),
    }
}

fn on_device(module: &Module) -> impl Iterator<Item = (FunctionId, &Function)> {
    let functions = module.functions.iter();
    functions.filter(|(_, function)| function.kind != FunctionKind::Host)
}

fn branches(function: &Function, block: BlockId) -> bool {
    matches!(
        function.blocks[block].terminator,
        Terminator::Branch { .. } | Terminator::Switch { .. }
    )
}

fn class(level: Option<Level>) -> &'static str {
    level.map_or("unreached", adjective)
}
