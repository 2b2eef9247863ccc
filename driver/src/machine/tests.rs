use super::*;

#[test]
fn a_written_machine_reads_back_the_same() {
    for name in ["tiny", "warp32"] {
        let machine = built_in(name).unwrap();
        assert_eq!(read(name, write(&machine).as_bytes()), Ok(machine));
    }
}

#[test]
fn keys_replace_numbers_of_the_base_in_any_encoding() {
    let text = "\u{FEFF}cores = 0x10\r\nbase = 'tiny' # small\r\nmemory_latency = 1_000\r\n";
    let mut expected = Description::tiny();
    (expected.cores, expected.memory_latency) = (16, 1000);
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(read("tiny", bytes).as_ref(), Ok(&expected));
    }
    assert_eq!(read("warp32", b""), Ok(Description::warp32()));
}

#[test]
fn mistakes_name_their_line_and_a_way_out() {
    let mistakes = [
        "core = 2",
        "warp_szie = 2",
        "warps = 2",
        "[cache]\nways = 2",
        "cores = 0",
        "cores = -1",
        "cores = 99999999999999999999999",
        "cores = 2.5",
        "cache_bytes = \"16 KiB\"",
        "cores: 2",
        "cores = 2\ncores = 3",
        "base = tiny",
        "base = \"tiyn\"",
        "base = 3",
        "tensor_cores = 1\nversion = 2",
        "sector_bytes = 48",
        "cache_ways = 3",
        "cores = 256\nsector_bytes = 4\ncache_bytes = 262144",
    ];
    let mut shown = String::new();
    for text in mistakes {
        let refusal = read("m.toml", format!("# mine\n{text}\n").as_bytes()).unwrap_err();
        shown += &format!("{text:?}\n    {refusal}\n");
        for line in refusal.notes.iter().chain(&refusal.help) {
            shown += &format!("    {line}\n");
        }
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn the_manual_gives_every_parameter() {
    let manual = include_str!("../../../docs/hardware.md");
    for parameter in PARAMETERS {
        let row = format!(
            "| `{}` | {} | {} | {}–{} | {} |",
            parameter.key,
            (parameter.get)(&Description::tiny()),
            (parameter.get)(&Description::warp32()),
            parameter.range.start(),
            parameter.range.end(),
            parameter.meaning
        );
        assert!(manual.contains(&row), "docs/hardware.md lacks {row}");
    }
}
