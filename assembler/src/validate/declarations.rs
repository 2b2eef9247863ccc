//! Is all that the directives declare sound: names, sections, arrays, launch and debug information?

use std::ops::Range;

use rustc_hash::FxHashMap;
use tgc_diagnostics::{Code, with_commas};

use super::{Checked, Fault, MOST_ERRORS, Site, signatures};
use crate::program::words_of;
use crate::text::is_name;
use crate::{
    ArrayDeclaration, BareLaunch, DebugType, Function, FunctionKind, Label, Program, Region, Space,
    Type, Variable, limits,
};

/// Addresses and sizes are `int32` values.
const LARGEST: u32 = i32::MAX as u32;

pub(super) fn check(program: &Program) -> Vec<Fault> {
    let launch = &program.bare;
    let whole = [
        check_coverage(program),
        check_one_host(program),
        check_listing(program),
        check_launch_is_wanted(program),
    ];
    (whole.into_iter())
        .chain(check_sizes(launch))
        .chain(each(&launch.data, Site::Data, |site, (address, words)| {
            check_extent(site, *address, words.len() as u64)
        }))
        .chain(each_named(
            &launch.regions,
            Site::Region,
            |region| &region.name,
            check_region,
        ))
        .chain(each_named(
            &program.labels,
            Site::Label,
            |label| &label.name,
            |site, label| check_label(program, site, label),
        ))
        .chain(each_named(
            &program.functions,
            Site::Function,
            |function| &function.name,
            |site, function| check_function(program, site, function),
        ))
        .chain(each_named(
            &program.arrays,
            Site::Array,
            |array| &array.name,
            |site, array| check_array(program, site, array),
        ))
        .chain(each(
            &program.variables,
            Site::Variable,
            |site, variable| check_variable(program, site, variable),
        ))
        .chain(check_debug_types(program))
        .filter_map(|checked| checked.err().map(|fault| *fault))
        .take(MOST_ERRORS + 1)
        .collect()
}

fn each<'a, Item>(
    items: &'a [Item],
    site: fn(usize) -> Site,
    mut check: impl FnMut(Site, &'a Item) -> Checked,
) -> impl Iterator<Item = Checked> {
    items
        .iter()
        .enumerate()
        .map(move |(index, item)| check(site(index), item))
}

/// Also checks that the items' names can be spelt, and differ.
fn each_named<Item>(
    items: &[Item],
    site: fn(usize) -> Site,
    name: fn(&Item) -> &String,
    check: impl Fn(Site, &Item) -> Checked,
) -> impl Iterator<Item = Checked> {
    let mut seen = FxHashMap::default();
    each(items, site, move |site, item| {
        let name = name(item);
        site.require(is_name(name), Code::Syntax, || not_a_name(name))?;
        let first = *seen.entry(name).or_insert(site);
        if first != site {
            let mut fault = site.fault(Code::Syntax, format!("`{name}` is defined twice"));
            fault.first = Some(first);
            return Err(fault);
        }
        check(site, item)
    })
}

fn not_a_name(name: &str) -> String {
    format!("`{}` cannot be a name in assembly", name.escape_debug())
}

/// A parameter's or variable's name ends at the colon before its type.
fn check_typed_name(site: Site, name: &str, value_type: Type) -> Checked {
    site.require(
        is_name(&format!("{name}:")) && !name.is_empty() && !name.contains(':'),
        Code::Syntax,
        || not_a_name(name),
    )?;
    site.check_types([value_type])
}

fn check_coverage(program: &Program) -> Checked {
    let Some(first) = program.functions.first() else {
        return Ok(());
    };
    Site::Instruction(0).require(first.code.start == 0, Code::Syntax, || {
        "in a file with sections, every instruction must follow a `.kernel`, `.function` or `.host`".into()
    })?;
    let end = program.functions.iter().try_fold(0, |address, function| {
        (function.code.start == address && function.code.end >= address)
            .then_some(function.code.end)
    });
    Site::Program.require(end == Some(program.code.len() as u32), Code::Syntax, || {
        "the sections do not cover the code, one after the other".into()
    })
}

fn check_one_host(program: &Program) -> Checked {
    let functions = program.functions.iter().enumerate();
    let mut hosts = functions.filter(|(_, function)| function.kind == FunctionKind::Host);
    match (hosts.next(), hosts.next()) {
        // Two of one name are reported as that.
        (Some((_, first)), Some((index, second))) if first.name != second.name => {
            Err(Site::Function(index)
                .fault(Code::Syntax, "a program can have only one `.host` section"))
        }
        _ => Ok(()),
    }
}

fn check_listing(program: &Program) -> Checked {
    let Some(listing) = &program.listing else {
        return Ok(());
    };
    let is_last = program
        .sources
        .iter()
        .last()
        .is_some_and(|(file, _)| file == listing.file);
    Site::Program.require(
        is_last && listing.instructions.len() == program.code.len(),
        Code::Syntax,
        || "the listing does not match the code".into(),
    )?;
    listing
        .instructions
        .iter()
        .try_for_each(|&span| Site::Program.check_span(program, Some(span)))
}

fn check_launch_is_wanted(program: &Program) -> Checked {
    Site::Launch.require(
        program.is_bare() || program.bare == BareLaunch::default(),
        Code::Syntax,
        || "directives that describe a launch are only for a file with no sections".into(),
    )
}

/// Each size is judged alone, because flags may replace any of the others.
fn check_sizes(launch: &BareLaunch) -> [Checked; 5] {
    let check = |name, size: u32, least: u32, most: u32, code| {
        Site::Size(name).require((least..=most).contains(&size), code, || {
            let (most, size) = (with_commas(most), with_commas(size));
            format!("`{name}` must be from {least} to {most}, not {size}")
        })
    };
    let grid = |name, size, least, most| check(name, size, least, most, Code::BadLaunch);
    let registers = launch.registers.unwrap_or(1);
    [
        grid(".blocks", launch.blocks, 1, limits::THREADS_PER_LAUNCH),
        grid(".threads", launch.threads, 1, limits::THREADS_PER_BLOCK),
        grid(".shared", launch.shared_words, 0, limits::SHARED_WORDS),
        check(".memory", launch.memory_words, 0, LARGEST, Code::Limit),
        check(".registers", registers, 1, limits::REGISTERS, Code::Limit),
    ]
}

fn check_extent(site: Site, address: u32, words: u64) -> Checked {
    let end = words.saturating_add(address.into());
    site.require(end <= LARGEST.into(), Code::Limit, || {
        let largest = with_commas(LARGEST);
        format!("these words reach past the largest memory, of {largest} words")
    })
}

fn check_shape(site: Site, shape: &[u32]) -> Checked {
    site.check_dimensions(shape.len())?;
    site.require(
        shape.iter().all(|&size| size <= LARGEST),
        Code::Limit,
        || format!("an array's size can be at most {}", with_commas(LARGEST)),
    )
}

fn check_region(site: Site, region: &Region) -> Checked {
    check_shape(site, &region.shape)?;
    check_extent(site, region.address, words_of(&region.shape, 1))
}

fn check_label(program: &Program, site: Site, label: &Label) -> Checked {
    site.require(
        label.address as usize <= program.code.len(),
        Code::Syntax,
        || format!("the label `{}` lies outside the code", label.name),
    )
}

fn check_array(program: &Program, site: Site, array: &ArrayDeclaration) -> Checked {
    site.require(array.space != Space::Global, Code::TypeMismatch, || {
        format!("the array `{}` must be shared or local", array.name)
    })?;
    check_shape(site, &array.shape)?;
    site.check_span(program, array.span)
}

fn check_function(program: &Program, site: Site, function: &Function) -> Checked {
    site.check_span(program, function.span)?;
    site.check_types(function.results.iter().copied())?;
    for parameter in &function.parameters {
        check_typed_name(site, &parameter.name, parameter.value_type)?;
    }
    let refuse = |message| Err(site.fault(Code::TypeMismatch, message));
    match function.kind {
        FunctionKind::Function => Ok(()),
        _ if !function.results.is_empty() => refuse("only a `.function` can have results"),
        FunctionKind::Host if function.parameters.is_empty() => Ok(()),
        FunctionKind::Host => refuse("the host section cannot have parameters"),
        FunctionKind::Kernel => check_kernel_parameters(site, function),
    }
}

fn check_kernel_parameters(site: Site, kernel: &Function) -> Checked {
    let mut seen = rustc_hash::FxHashSet::default();
    kernel.parameters.iter().try_for_each(|parameter| {
        let name = &parameter.name;
        site.require(seen.insert(name), Code::Syntax, || {
            format!("the kernel has two parameters called `{name}`")
        })?;
        let is_private =
            matches!(parameter.value_type, Type::Array(array) if array.space != Space::Global);
        site.require(!is_private, Code::TypeMismatch, || {
            format!(
                "`{name}` is a `{}`, but a kernel can be given only scalars and global arrays",
                parameter.value_type
            )
        })
    })
}

fn check_variable(program: &Program, site: Site, variable: &Variable) -> Checked {
    let (name, value_type) = (&variable.name, variable.value_type);
    check_typed_name(site, name, value_type)?;
    let Range { start, end } = variable.code;
    let is_range = start <= end && end as usize <= program.code.len();
    site.require(is_range, Code::Syntax, || {
        format!("the instructions {start} to {end} of `{name}` are not a range of the code")
    })?;
    signatures::check_variable(site, name, value_type, &variable.parts)
}

/// Each source type must be carried by the machine values that it is attached to.
fn check_debug_types(program: &Program) -> impl Iterator<Item = Checked> {
    let require = |site: Site, fits: bool, of: DebugType| {
        site.require(fits, Code::TypeMismatch, || {
            format!("the source type `{of}` does not fit what is declared here")
        })
    };
    let types = &program.debug_types;
    let parameters = types
        .parameters
        .iter()
        .map(move |(&(function, first), &of)| {
            let function = function.0 as usize;
            let declared = program
                .functions
                .get(function)
                .into_iter()
                .flat_map(|it| &it.parameters);
            let declared = declared
                .skip(first)
                .take(of.parts().len())
                .map(|it| it.value_type);
            require(Site::Function(function), declared.eq(of.parts()), of)
        });
    let arrays = types.arrays.iter().map(move |(id, (of, shape))| {
        let fits = program.arrays.get(id.0 as usize).is_some_and(|array| {
            shape.len() == usize::from(of.dimensions())
                && words_of(shape, of.dtype.words()) == array.words()
        });
        require(Site::Array(id.0 as usize), fits, *of)
    });
    let variables = types.variables.iter().map(move |(&position, &of)| {
        let declared = program.variables.get(position).map(|it| it.value_type);
        require(
            Site::Variable(position),
            declared == Some(of.parts()[0]),
            of,
        )
    });
    parameters.chain(arrays).chain(variables)
}
