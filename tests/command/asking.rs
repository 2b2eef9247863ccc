//! `tgc ask`, against a scripted model.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::folder::{DOUBLE, Folder, fenced, repository_path, repository_text};
use crate::mock_model::{CERTIFICATE, MockModel, SILENCE, completion, http, program};

const KEY: &str = "sk-made-up-0123456789";
const RACE: &str = "\
@kernel
def total(a):
    a[0] += 1  # tgc: allow(data-race)

total[1, 2](zeros(1))
";

fn ask(folder: &Folder, model: &MockModel, flags: &str) -> Command {
    let mut command = folder.command(&format!("ask double {flags}"));
    command.envs([
        ("TGC_MODEL_URL", &*model.url),
        ("TGC_MODEL", "mock"),
        ("TGC_API_KEY", KEY),
    ]);
    command
}

/// Standard output and standard error, neither of which may hold the key or an escape.
#[track_caller]
fn finish(mut command: Command, status: i32) -> [String; 2] {
    let done = command.assert().code(status);
    [&done.get_output().stdout, &done.get_output().stderr].map(|bytes| {
        let text = String::from_utf8(bytes.clone()).unwrap();
        assert!(
            !text.contains(KEY) && !text.contains(['\x1b', '\u{9b}', '\r']),
            "{text}"
        );
        text
    })
}

#[test]
fn diagnostics_go_back_until_a_program_passes() {
    let model = MockModel::start(vec![program(RACE), program(DOUBLE)]);
    let folder = Folder::with(&[]);
    let [printed, told] = finish(ask(&folder, &model, "-o out.tk"), 0);
    assert_eq!((&*printed, &*folder.read("out.tk")), ("", DOUBLE));
    insta::assert_snapshot!(told);
    let [first, second] = &model.requests()[..] else {
        panic!("expected two requests")
    };
    assert!(first.head.starts_with("post /v1/chat/completions "));
    assert!(first.head.contains(&format!("authorization: bearer {KEY}")));
    assert_eq!(first.body["model"], "mock");
    assert_eq!(first.body["messages"][1]["content"], "double");
    let said = |index: usize| second.body["messages"][index]["content"].as_str().unwrap();
    assert!(said(2).contains(RACE) && said(3).contains("error[data-race]"));
}

#[test]
fn the_example_in_the_prompt_passes() {
    let prompt = repository_text("cli/src/commands/ask/prompt.md");
    let example = fenced(&prompt, "python")[0];
    let model = MockModel::start(vec![program(example)]);
    let [printed, told] = finish(ask(&Folder::with(&[]), &model, ""), 0);
    assert_eq!(printed, example);
    assert!(told.contains("the model wrote the test too") && !told.contains("warning"));
}

#[test]
fn compiled_output_runs() {
    let folder = Folder::with(&[]);
    for name in ["out.tgpu", "out.tgb"] {
        let model = MockModel::start(vec![program(DOUBLE)]);
        finish(ask(&folder, &model, &format!("-o {name}")), 0);
        assert_eq!(folder.output(&format!("run {name}")), "[0 2 4 6]\n");
    }
}

#[test]
fn a_program_that_fails_replaces_nothing() {
    let after_double = |more: &str| program(&format!("{DOUBLE}{more}\n"));
    let (answers, faults): (Vec<_>, Vec<_>) = [
        (completion("", "stop"), "the reply was empty"),
        (completion("I cannot.", "stop"), "no complete code block"),
        (completion(&format!("```\n{DOUBLE}"), "length"), "cut off"),
        (program("print(1)\n"), "launches no kernel"),
        (
            after_double("from library import one"),
            "no files beside it",
        ),
        (after_double("assert a[1] == 3"), "assertion-failed"),
        (after_double("while a[0] == 0:\n    pass"), "error[timeout]"),
        (after_double("print(ones(100_000_000))"), "memory"),
        (
            after_double("while True:\n    print(\"x\" * 1000)"),
            "too much time",
        ),
    ]
    .into_iter()
    .unzip();
    let model = MockModel::start(answers);
    let folder = Folder::with(&[("out.tk", "mine"), ("library.tk", "one = 1\n")]);
    let [_, told] = finish(ask(&folder, &model, "-o out.tk --attempts 9"), 1);
    let attempts: Vec<&str> = told.split(": asking ").skip(1).collect();
    assert_eq!(attempts.len(), faults.len());
    for (attempt, fault) in attempts.iter().zip(faults) {
        assert!(attempt.contains(fault), "{attempt}");
    }
    assert_eq!(folder.read("out.tk"), "mine");
}

#[test]
fn the_block_is_found_after_thoughts_and_inside_a_list() {
    let indented: String = DOUBLE
        .lines()
        .map(|line| format!("   {line}\r\n"))
        .collect();
    let text =
        format!("<think>\n```\ndraft\n```\n</think>\n1. Code:\n   ~~~\n{indented}   ~~~\nAnd th");
    let model = MockModel::start(vec![completion(&text, "length")]);
    assert_eq!(finish(ask(&Folder::with(&[]), &model, ""), 0)[0], DOUBLE);
}

#[test]
fn a_busy_or_silent_server_is_asked_again() {
    let model = MockModel::start(vec![
        SILENCE,
        http("429 Too Many Requests\r\nRetry-After: 0", ""),
        http("503 Service Unavailable\r\nRetry-After: 0", "loading"),
        program(DOUBLE),
    ]);
    let [printed, told] = finish(
        ask(&Folder::with(&[]), &model, "--attempts 1 --timeout 2"),
        0,
    );
    assert_eq!(printed, DOUBLE);
    assert!(told.contains("no reply came") && told.contains("loading; trying again in 0 s"));
}

#[test]
fn a_draft_is_dropped_without_its_opening_tag() {
    let text = format!("```\n{DOUBLE}# draft\n```\n</think>\n```\n{DOUBLE}```");
    let model = MockModel::start(vec![completion(&text, "stop")]);
    assert_eq!(finish(ask(&Folder::with(&[]), &model, ""), 0)[0], DOUBLE);
}

#[test]
fn a_pause_may_be_a_date_or_in_the_body() {
    let error =
        |delay| serde_json::json!({ "error": { "details": [{}, { "retryDelay": delay }] } });
    let model = MockModel::start(vec![
        http("429 Too Many Requests", &error("0.1s").to_string()),
        http("429 Too Many Requests", &format!("[{}]", error("0.2s"))),
        http(
            "503 Service Unavailable\r\nRetry-After: Sun, 06 Nov 1994 08:49:37 GMT",
            "",
        ),
        program(DOUBLE),
    ]);
    let [_, told] = finish(ask(&Folder::with(&[]), &model, ""), 0);
    let pauses: Vec<&str> = told
        .lines()
        .filter_map(|line| Some(line.split_once("again in ")?.1))
        .collect();
    assert_eq!(pauses, ["0.1 s", "0.2 s", "0 s"]);
}

#[test]
fn a_refusal_is_told_as_one() {
    let said = |message| {
        http(
            "200 OK",
            &format!(r#"{{"choices": [{{"message": {message}}}]}}"#),
        )
    };
    for (answer, expected) in [
        (
            said(r#"{"content": null, "refusal": "No."}"#),
            "the model refused: No.",
        ),
        (
            said(r#"{"content": [{"refusal": "Never."}]}"#),
            "the model refused: Never.",
        ),
        (completion("", "content_filter"), "content filter refused"),
    ] {
        let model = MockModel::start(vec![answer]);
        let [_, told] = finish(ask(&Folder::with(&[]), &model, "--attempts 1"), 1);
        assert!(told.contains(expected), "{told}");
    }
}

#[test]
fn a_certificate_is_trusted_once_it_is_named() {
    let (folder, model) = (
        Folder::with(&[]),
        MockModel::start_with_tls(vec![program(DOUBLE)]),
    );
    let cases = [
        (None, 1),
        (Some(folder.path("missing.pem")), 2),
        (Some(repository_path(CERTIFICATE)), 0),
    ];
    for (file, status) in cases {
        let mut command = ask(&folder, &model, "");
        command
            .env_remove("SSL_CERT_DIR")
            .env_remove("SSL_CERT_FILE");
        command.envs(file.map(|file| ("SSL_CERT_FILE", file)));
        let [_, told] = finish(command, status);
        assert_eq!(told.contains("SSL_CERT_FILE"), status != 0, "{told}");
        assert_eq!(model.requests().len(), usize::from(status == 0));
    }
}

#[test]
fn useless_answers_end_the_command() {
    let elsewhere = MockModel::start(vec![]);
    let echo = serde_json::json!({ "error": { "message": format!("\x1b[2Jbad key {KEY}") } });
    let answers = [
        vec![http("500 Internal Server Error\r\nRetry-After: 0", ""); 4],
        vec![http("401 Unauthorized", &echo.to_string())],
        vec![http(
            &format!("302 Found\r\nLocation: {}", elsewhere.url),
            "",
        )],
        vec![http("200 OK", "<html>\nWelcome</html>")],
        vec![completion(&"x".repeat(2 << 20), "stop")],
    ];
    let told = answers.map(|answers| {
        let (expected, model) = (answers.len(), MockModel::start(answers));
        let [_, told] = finish(ask(&Folder::with(&[]), &model, ""), 1);
        assert_eq!(model.requests().len(), expected);
        told
    });
    assert!(elsewhere.requests().is_empty());
    insta::assert_snapshot!(told.join("\n"));
}

#[test]
fn a_program_shows_neither_the_key_nor_escapes() {
    let (start, end) = KEY.split_at(5);
    let model = MockModel::start(vec![
        program(&format!("assert False, \"\\x1b[2J{start}\" + \"{end}\"\n")),
        program(&format!("# \x1b\u{9b}{KEY}\n{DOUBLE}")),
    ]);
    let [printed, _] = finish(ask(&Folder::with(&[]), &model, ""), 0);
    assert_eq!(printed, format!("# [key]\n{DOUBLE}"));
}

#[test]
fn flags_outrank_the_environment_and_loopback_takes_no_proxy() {
    let (model, other) = (
        MockModel::start(vec![program(DOUBLE)]),
        MockModel::start(vec![]),
    );
    let flags = format!("--model-url {}/ --model chosen", model.url);
    let folder = Folder::with(&[]);
    let mut command = ask(&folder, &other, &flags);
    command.env("ALL_PROXY", other.url.trim_end_matches("/v1"));
    command
        .env_remove("NO_PROXY")
        .env_remove("no_proxy")
        .env_remove("TGC_API_KEY");
    finish(command, 0);
    let request = &model.requests()[0];
    assert_eq!(request.body["model"], "chosen");
    assert!(!request.head.contains("authorization") && other.requests().is_empty());
}

#[test]
fn bad_settings_contact_nothing() {
    let (folder, model) = (Folder::with(&[]), MockModel::start(vec![]));
    let mut unset = ask(&folder, &model, "");
    unset.env_remove("TGC_MODEL_URL").env_remove("TGC_MODEL");
    let others = ["--model=", "--model-url nonsense", "-o missing/out.tk"];
    let commands = [unset]
        .into_iter()
        .chain(others.map(|flags| ask(&folder, &model, flags)));
    let told: Vec<String> = commands
        .map(|command| finish(command, 2).concat())
        .collect();
    assert!(model.requests().is_empty());
    insta::assert_snapshot!(told.join("\n"));
}
