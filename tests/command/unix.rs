//! Links, devices, permissions, signals and terminals.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};

use crate::folder::{DOUBLE, Folder, codes};

const ENDLESS: &str = "\
@kernel
def spin(a):
    if grid(1) == 0:
        print('started')
    rounds = int64(0)
    while a[0] < 1 + rounds: rounds += 1

spin[3, 4](zeros(1, int32))
";

#[test]
fn an_output_link_stays_a_link() {
    let folder = Folder::with(&[("k.tk", DOUBLE), ("old.tgpu", "")]);
    for (link, target) in [("to-old.tgpu", "old.tgpu"), ("dangling.tgpu", "new.tgpu")] {
        symlink(target, folder.path(link)).unwrap();
        folder.output(&format!("k.tk -o {link}"));
        assert!(folder.path(link).is_symlink());
        assert_eq!(folder.read(target), folder.output("k.tk -o -"));
    }
    symlink("k.tk", folder.path("k.tgpu")).unwrap();
    symlink("loop.tgpu", folder.path("loop.tgpu")).unwrap();
    folder.transcript(2, &["k.tk", "k.tk -o loop.tgpu"]);
    assert_eq!(folder.read("k.tk"), DOUBLE);
}

#[test]
fn outputs_have_ordinary_permissions_or_keep_their_own() {
    let folder = Folder::with(&[("k.tk", DOUBLE)]);
    let mode = |name| {
        fs::metadata(folder.path(name))
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    let set_mode =
        |mode| fs::set_permissions(folder.path("k.tgpu"), Permissions::from_mode(mode)).unwrap();
    folder.output("k.tk");
    assert_eq!(mode("k.tgpu"), mode("k.tk"));
    set_mode(0o604);
    folder.output("k.tk");
    assert_eq!(mode("k.tgpu"), 0o604);
    set_mode(0o444);
    assert!(folder.transcript(2, &["k.tk"]).contains("read-only"));
}

#[test]
fn devices_are_written_to_and_not_read_for_ever() {
    let folder = Folder::with(&[("k.tk", DOUBLE)]);
    assert_eq!(folder.output("k.tk -o /dev/null"), "");
    assert_eq!(
        folder.output("k.tk -o /dev/stdout"),
        folder.output("k.tk -o -")
    );
    symlink("/dev/zero", folder.path("endless.tk")).unwrap();
    assert_eq!(codes(&folder.json("run endless.tk", 1)), ["limit"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let done = Folder::with(&[("k.tk", DOUBLE)])
        .command("run k.tk")
        .stdout(full)
        .output()
        .unwrap();
    assert_eq!(done.status.code(), Some(2));
    assert_eq!(
        done.stderr,
        b"error: cannot write to standard output: no space left on device\n"
    );
}

#[test]
fn ctrl_c_says_where_the_threads_were() {
    let folder = Folder::with(&[("k.tk", ENDLESS)]);
    let mut command = folder.command("run k.tk --max-steps 1e10");
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    read_until(child.stdout.as_mut().unwrap(), "started");
    interrupt(&child);
    let done = child.wait_with_output().unwrap();
    assert_eq!(done.status.code(), Some(130));
    insta::assert_snapshot!(String::from_utf8_lossy(&done.stderr));
}

#[test]
fn ctrl_c_stops_a_matrix_product() {
    let source = "a = ones((4000, 4000))\nprint('started')\nprint((a @ a)[0, 0])\n";
    let folder = Folder::with(&[("k.tk", source)]);
    let mut command = folder.command("run k.tk");
    let piped = command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    read_until(child.stdout.as_mut().unwrap(), "started");
    interrupt(&child);
    let done = child.wait_with_output().unwrap();
    assert_eq!(done.status.code(), Some(130));
    assert!(String::from_utf8_lossy(&done.stderr).contains("the host code"));
}

#[test]
fn ctrl_c_stops_a_compilation() {
    let folder = Folder::with(&[
        ("test_a.tk", "def test_quick():\n    pass\n"),
        (
            "test_b.tk",
            "from pipe import one\n\ndef test_slow():\n    assert one == 1\n",
        ),
    ]);
    let pipe = folder.path("pipe.tk");
    assert!(
        Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    for line in [
        "test test_a.tk test_b.tk --junit report.xml",
        "check test_a.tk test_b.tk",
    ] {
        let mut child = folder.command(line).stdout(Stdio::null()).spawn().unwrap();
        // This waits for the compiler to open the pipe, which then waits for ever.
        let _writer = File::options().write(true).open(&pipe).unwrap();
        interrupt(&child);
        assert_eq!(child.wait().unwrap().code(), Some(130), "{line}");
    }
    assert!(
        folder
            .read("report.xml")
            .contains(r#"tests="2" failures="0" errors="1""#)
    );
}

#[test]
fn a_long_run_on_a_terminal_shows_a_bar() {
    let folder = Folder::with(&[("k.tk", ENDLESS)]);
    let (mut screen, mut child) = on_terminal(&folder, "run k.tk --max-steps 1e11", "");
    let shown = read_until(&mut screen, "0/3 blocks");
    interrupt(&child);
    read_until(&mut screen, "interrupted");
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(
        shown.starts_with("started\r\n") && shown.contains("launch 0: spin"),
        "{shown:?}"
    );
}

#[test]
fn a_terminal_gets_colour_unless_it_is_declined() {
    let folder = Folder::with(&[("k.tk", "print(missing)\n")]);
    for line in ["run k.tk", "run missing.tk"] {
        for (no_colour, expected) in [("", true), ("1", false)] {
            let (mut screen, mut child) = on_terminal(&folder, line, no_colour);
            assert_eq!(
                read_until(&mut screen, "missing").contains('\x1b'),
                expected,
                "{line}"
            );
            assert!(!child.wait().unwrap().success());
        }
    }
}

#[test]
fn the_debugger_takes_lines_that_are_typed_ahead_pasted_or_completed() {
    let folder = Folder::with(&[("k.tk", "WIDTH = 41\nprint(WIDTH)\n")]);
    let (mut screen, mut child) = on_terminal(&folder, "debug k.tk", "1");
    read_until(&mut screen, "(tgc) ");
    for (keys, answers) in [
        ("p 1 + 1\rp 2 + 2\r", &["= 2", "= 4"][..]),
        ("\x1b[200~p 3 + 3\rp 4 + 4\r\x1b[201~\r", &["= 6", "= 8"]),
        ("pri\t WI\t + 1\r", &["WIDTH + 1 = 42"]),
    ] {
        screen.write_all(keys.as_bytes()).unwrap();
        let mut shown = read_until(&mut screen, "\x1b[?2004l");
        // Once the editor has handed a line over, one more marks the end of the answers.
        screen.write_all(b"p 7 * 11\n").unwrap();
        shown += &read_until(&mut screen, "= 77");
        assert!(answers.iter().all(|it| shown.contains(it)), "{shown:?}");
        read_until(&mut screen, "(tgc) ");
    }
    screen.write_all(b"quit\r").unwrap();
    assert!(child.wait().unwrap().success());
}

fn on_terminal(folder: &Folder, line: &str, no_colour: &str) -> (File, Child) {
    let screen = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&screen)
        .and_then(|()| pty::unlockpt(&screen))
        .unwrap();
    let name = pty::ptsname(&screen, Vec::new()).unwrap();
    let terminal = || {
        File::options()
            .read(true)
            .write(true)
            .open(name.to_str().unwrap())
            .unwrap()
    };
    let mut command = folder.command(line);
    command.env("TERM", "xterm").env("NO_COLOR", no_colour);
    (
        screen.into(),
        command
            .stdin(terminal())
            .stdout(terminal())
            .stderr(terminal())
            .spawn()
            .unwrap(),
    )
}

fn read_until(stream: impl Read, wanted: &str) -> String {
    let (mut stream, mut bytes) = (BufReader::with_capacity(1, stream), Vec::new());
    while !bytes.ends_with(wanted.as_bytes()) {
        let read = stream.read_until(*wanted.as_bytes().last().unwrap(), &mut bytes);
        assert!(
            matches!(read, Ok(1..)),
            "no {wanted:?} in {:?}",
            String::from_utf8_lossy(&bytes)
        );
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn interrupt(child: &Child) {
    kill_process(Pid::from_child(child), Signal::INT).unwrap();
}
