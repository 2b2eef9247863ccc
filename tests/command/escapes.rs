//! What a file holds, or is called, never steers the terminal.

use crate::folder::Folder;

const NAME: &str = "k\x1b[2J.tk";
const SOURCE: &str = "\
@kernel
def k(a):
    assert a[0] > 0, \"\\x1b[2J\\r\x07\u{9b}\u{202e}\"  # \x1b]0;title\x07\u{9b}\u{202e}\x7f

def test_k():
    k[1, 1](zeros(1))

test_k()
";

/// Both streams of a command, which must hold no character that a terminal obeys.
#[track_caller]
fn shown(folder: &Folder, line: &str) -> String {
    let script = std::fs::File::open(folder.path("script")).unwrap();
    let done = folder.command(line).stdin(script).output().unwrap();
    let text = String::from_utf8([done.stdout, done.stderr].concat()).unwrap();
    let obeyed = ['\x1b', '\x07', '\r', '\x7f', '\u{9b}', '\u{202e}'];
    assert!(!text.contains(obeyed), "{line:?}: {text:?}");
    text
}

fn folder() -> Folder {
    let script = "list 3\nbreak 3\ncontinue\nbacktrace\ninfo breakpoints\ndisassemble\ncontinue\nprint \x07\n";
    Folder::with(&[(NAME, SOURCE), ("script", script)])
}

#[test]
fn every_command_spells_them_out() {
    let folder = folder();
    for command in ["run", "check", "profile", "test", "debug", "view"] {
        let text = shown(&folder, &format!("{command} {NAME}"));
        assert!(
            text.contains("k\\u{1b}[2J.tk") && text.contains("]0;title\\u{7}"),
            "{text}"
        );
    }
    for stage in ["tokens", "ast", "types", "ir", "uniformity", "cfg", "asm"] {
        assert!(
            shown(&folder, &format!("{NAME} --emit {stage}")).contains("[2J"),
            "{stage}"
        );
    }
    for flags in ["--against", "--kernel", "--jobs=\u{202e}"] {
        assert!(
            shown(&folder, &format!("run {NAME} {flags} {NAME}")).contains("\\u{"),
            "{flags}"
        );
    }
}

#[test]
fn data_keeps_them() {
    let folder = folder();
    folder.write("k.tir", shown(&folder, &format!("{NAME} --emit ir")));
    folder.write("k.tgpu", shown(&folder, &format!("{NAME} --emit asm")));
    for file in [NAME, "k.tir", "k.tgpu"] {
        let report: serde_json::Value = shown(&folder, &format!("run {file} --json"))
            .parse()
            .unwrap();
        let message = report["diagnostics"][0]["message"].as_str().unwrap();
        assert!(
            message.contains("\x1b[2J\r\x07\u{9b}\u{202e}"),
            "{file}: {message:?}"
        );
    }
    folder.write("bold.tk", "print('\\x1b[1m')\n");
    assert_eq!(folder.output("run bold.tk"), "\x1b[1m\n");
}
