//! One wrong program for each thing that the verifier checks.

use tgc_diagnostics::FileId;

use crate::ir::testing::{check, module};
use crate::ir::{Function, Module, parse, verify};

const PARAMETERS: &str = "%c: bool, %n: int32, %x: float32, %a: float32[:,:], %b: int8[:]";

fn messages(module: &Module) -> String {
    let errors = verify(module).unwrap_err();
    errors
        .into_iter()
        .map(|error| error.message)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Each program, with `|` for its line ends, and then what is wrong with it.
fn faults(programs: impl IntoIterator<Item = String>) -> String {
    let fault = |text: String| {
        let module = parse(FileId(0), &format!("tir 1\n{}", text.replace('|', "\n"))).unwrap();
        format!(
            "{}\n    {}\n",
            text.replace(PARAMETERS, "…"),
            messages(&module)
        )
    };
    programs.into_iter().map(fault).collect()
}

fn faults_in_kernels(bodies: &[&str]) -> String {
    faults(
        bodies
            .iter()
            .map(|body| format!("kernel k({PARAMETERS}) {{|entry:|{body}|}}")),
    )
}

#[test]
fn declarations() {
    let programs = [
        "kernel k() {|entry:|return|}|host a() {|entry:|return|}|host b() {|entry:|return|}",
        "host a(%n: int32) {|entry:|return|}",
        "kernel k() -> int32 {|entry:|return|}",
        "kernel k(%a: shared int32[:]) {|entry:|return|}",
        "array a: global int32[4]",
        "array a: local int32[1, 1, 1, 1]",
        "array a: local int32[3000000000]",
        "host a() {|entry:|syncb|return|}",
        "function f() {|entry:|exit|}",
        "function f(%n: int32) -> int64 {|entry:|%r: int64 = call f|return %r|}",
        "function f(%n: int32) -> int64 {|entry:|%r: int32 = call f, %n|return %r|}",
        "host a() {|entry:|launch a|return|}",
        "kernel k() {|entry:|return|}|host a() {|entry:|launch k|host sum|return|}",
    ];
    insta::assert_snapshot!(faults(programs.map(String::from)));
}

#[test]
fn layouts() {
    insta::assert_snapshot!(faults_in_kernels(&[
        "jump entry",
        "jump second|first:|return|second:|jump first",
        "jump top|top:|branch %c, top, next|next:|jump top",
        "jump top|top:|switch %n, default -> top",
        "jump one|one:|jump two|two:|branch %c, one, three|three:|jump two",
        "branch %c, top, middle|top:|jump middle|middle:|jump top",
    ]));
}

#[test]
fn definitions_and_edges() {
    insta::assert_snapshot!(faults_in_kernels(&[
        "%y: int32 = neg %y|return",
        "branch %c, then, end|then:|%y: int32 = neg %n|jump end|end:|%z: int32 = neg %y|return",
        "branch %c, then, end(%y)|then:|%y: int32 = neg %n|return|end(%z: int32):|return",
        "%y: int8 = undefined|return",
        "jump end|end(%y: int32):|return",
        "jump end(%x)|end(%y: int32):|return",
        "branch %n, end, end|end:|return",
        "switch %x, default -> end|end:|return",
        "switch %n, 1 -> end, 1 -> end, default -> end|end:|return",
        "return %n",
    ]));
}

#[test]
fn operations() {
    let instructions = [
        "%y: bool = constant 2",
        "%y: int32 = add %n, %x",
        "%y: int32 = add %n",
        "%y: int32 = slt %n, %n",
        "%y: int32 = sqrt %n",
        "%y: bool = add %c, %c",
        "%y: int32 = sel %n, %n, %n",
        "%y: int32 = i32to %n",
        "%y: int32 = convert int32, %a",
        "%y: int32 = dimension 2, %a",
        "bound \"a\", %a, %n, %n, %n",
        "%y: float32 = load %a, %n",
        "%y: float32 = load %n",
        "store %b, %n, %x",
        "%y: float32 = atomxor %a, %n, %n, %x",
        "%y: int8[:] = row %b, %n",
        "%y: float32[:] = slice %a, %n, %n",
        "%y: float32[:] = reshape %a, %n, %n",
        "%y: int32 = synccount %n",
        "call k",
        "host seed, %n",
        "print \"{int32}\", %x",
        "assert \"no\", %n",
        "assigned \"n\", %n",
        "bind \"n\", %n, %n",
    ];
    let bodies = instructions.map(|instruction| format!("{instruction}|return"));
    insta::assert_snapshot!(faults_in_kernels(&bodies.each_ref().map(String::as_str)));
}

/// Text cannot say these things, but a pass can do them.
#[test]
fn mistakes_of_passes() {
    let edits: [fn(&mut Function); 6] = [
        |function| function.name = "other".to_owned(),
        |function| function.layout.clear(),
        |function| function.parameter_names.push("extra".to_owned()),
        |function| function.layout.push(function.layout[1]),
        |function| function.layout.truncate(1),
        |function| {
            let instructions = &mut function.blocks[function.layout[1]].instructions;
            instructions.push(instructions[0].clone());
        },
    ];
    let text = "kernel k() {\nentry:\n jump end\nend:\n %y: int32 = constant 1\n return\n}\nkernel other() {\nentry:\n return\n}";
    let found = edits.map(|edit| {
        let mut module = module(text);
        edit(module.functions.values_mut().next().unwrap());
        messages(&module)
    });
    insta::assert_snapshot!(found.join("\n"));
}

#[test]
fn a_fault_points_at_its_instruction() {
    let text =
        "kernel k(%n: int32, %x: float32) {\nentry:\n    %y: int32 = add %n, %x\n    return\n}";
    insta::assert_snapshot!(check(text).unwrap_err());
}
