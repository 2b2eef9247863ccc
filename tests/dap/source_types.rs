//! Types that the machine lacks, in an editor's tree of variables.

use serde_json::{Value, json};

use crate::client::{Client, assert_mentions, named};

const KINDS: &str = "\
import numpy as np
POINT = np.dtype([('x', float32), ('z', complex64), ('at', int32, (2,))])

@kernel
def kinds(big, half, waves, points, m):
    n = big[0] - uint64(1)
    h = float16(0.1)
    w = waves[1] + 0.5 + 2j
    back = m[::-1, 1]
    p = points[1]
    half[0, 1, 0, 0] = h
    p.z = w
    p.at[1] = back[0]
    big[0] = n

kinds[1, 1](zeros(1, uint64), zeros((1, 2, 1, 1), float16), zeros(2, complex64), zeros(2, POINT), arange(6).reshape(3, 2))
";

/// Each variable, and beneath it what it opens into. Its `evaluateName` must give the same value.
fn tree(client: &mut Client, variables: &Value, depth: usize) -> String {
    let mut text = String::new();
    for variable in variables.as_array().unwrap() {
        let [name, value, path] =
            ["name", "value", "evaluateName"].map(|key| variable[key].as_str().unwrap());
        let of = variable["type"].as_str().unwrap_or_default();
        text += &format!("{}{name}: {of} = {value}\n", "  ".repeat(depth));
        assert_eq!(client.evaluate(path, "watch"), value, "{path}");
        if variable["variablesReference"] != 0 {
            let children = client.children(variable);
            text += &tree(client, &children, depth + 1);
        }
    }
    text
}

#[test]
fn every_type_opens_into_its_source_values() {
    let mut client = Client::at(KINDS, json!([{"line": 14}]));
    let [variables, arrays] = ["Variables", "Arrays"].map(|name| client.scope(name));
    insta::assert_snapshot!(
        [&variables, &arrays]
            .map(|it| tree(&mut client, it, 0))
            .concat()
    );
    assert_eq!(named(&variables, "n")["value"], "18446744073709551615");
    assert_mentions(client.scope("Registers"), "18446744073709551615 (n)");
    assert_eq!(client.evaluate("n - 1", "watch"), "18446744073709551614");
    assert_eq!(client.evaluate("w * p.z", "watch"), "(-3.75+2j)");
}
