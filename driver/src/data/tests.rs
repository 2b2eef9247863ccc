use tgc_assembler::Element;

use super::*;

/// What a parameter with that element type and number of dimensions would get, or the complaint.
fn received(
    data: Result<Data, Refusal>,
    element: Option<Element>,
    dimensions: Option<u8>,
) -> String {
    let shown = data.and_then(|data| {
        let (element, shape) = (
            element.map_or(data.dtype(Typing::Tk), Dtype::from),
            data.shape_for(dimensions),
        );
        let numbers: Vec<String> = match shape.is_empty() {
            true => vec![spell(data.to_scalar(element)?)],
            false => data
                .to_array((element, Layout::C), &shape, &mut 1024)?
                .scalars()
                .map(spell)
                .collect(),
        };
        Ok(format!(
            "{element} {} {}",
            naming::shape(&shape),
            numbers.join(" ")
        ))
    });
    shown.unwrap_or_else(|refusal| match refusal.help {
        Some(help) => format!("{}\n    help: {help}", refusal.message),
        None => refusal.message,
    })
}

fn file(name: &str, bytes: impl AsRef<[u8]>) -> Result<Data, Refusal> {
    ArrayFormat::of(name.as_ref())?.read(name, bytes.as_ref())
}

fn listing(texts: &[&str], read: impl Fn(&str) -> String) -> String {
    texts
        .iter()
        .map(|text| format!("{text:?}\n    {}\n", read(text)))
        .collect()
}

fn npy(descr: &str, fortran_order: &str, shape: &str, values: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': {descr}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}\n");
    [
        b"\x93NUMPY\x01\x00",
        &(header.len() as u16).to_le_bytes()[..],
        header.as_bytes(),
        values,
    ]
    .concat()
}

#[test]
fn values_have_the_types_that_numpy_gives() {
    for (text, expected) in [
        ("5", "int32 () 5"),
        ("-3000000000", "int64 () -3000000000"),
        ("3*2**4", "int32 () 48"),
        ("-2**2", "int32 () -4"),
        (" -.5e1 ", "float64 () -5.0"),
        ("True", "bool () 1"),
        ("[1_000, 0x10, +3,]", "int64 (3,) 1000 16 3"),
        ("[[1, nan], [-inf, 2]]", "float64 (2, 2) 1.0 nan -inf 2.0"),
        ("[]", "float64 (0,) "),
        ("zeros(2)", "float64 (2,) 0.0 0.0"),
        ("np.ones((1, 2), dtype=np.uint8)", "uint8 (1, 2) 1 1"),
        ("full((2,), -7)", "int64 (2,) -7 -7"),
        ("arange(3, int32)", "int32 (3,) 0 1 2"),
        ("arange(5, 0, -2)", "int64 (3,) 5 3 1"),
        ("arange(5, 2)", "int64 (0,) "),
        ("arange(0, 1, 0.4)", "float64 (3,) 0.0 0.4 0.8"),
        ("arange(4).reshape(2, 2)", "int64 (2, 2) 0 1 2 3"),
        ("arange(2).reshape((2, 1))", "int64 (2, 1) 0 1"),
        ("array([0.1], float32)", "float32 (1,) 0.1"),
    ] {
        assert_eq!(
            received(Data::parse("a", text), None, None),
            expected,
            "{text}"
        );
    }
}

#[test]
fn wrong_values_say_what_to_write() {
    let texts = [
        "five",
        "1,2,3",
        "data.csv",
        "[1, 2",
        "[1 2]",
        "[[1, 2], [3]]",
        "[1, [2]]",
        "[[[[[[[[[1]]]]]]]]]",
        "zeroes(4)",
        "zeros(4, 4)",
        "zeros(-1)",
        "zeros((1,1,1,1,1,1,1,1,1))",
        "zeros(4, in32)",
        "zeros(2**40)",
        "zeros((2**40, 0))",
        "zeros(2**99)",
        "arange(0, 5, 0)",
        "arange(6).reshape(4, 2)",
        "full(2, 300, uint8)",
        "1e999",
    ];
    insta::assert_snapshot!(listing(&texts, |text| received(
        Data::parse("a", text),
        None,
        None
    )));
}

#[test]
fn a_value_has_to_fit_its_element_type() {
    let fits = |text, element: Element| {
        Data::parse("a", text)
            .unwrap()
            .to_scalar(element.into())
            .is_ok()
    };
    for (element, inside, outside) in [
        (Element::Bool, "1", "2"),
        (Element::Int8, "-128", "-129"),
        (Element::Uint8, "255", "-1"),
        (Element::Int32, "2.000e+00", "2.5"),
        (Element::Int32, "2147483647.0", "2147483648.0"),
        (Element::Int32, "-2147483648", "nan"),
        (Element::Uint32, "4294967295", "4294967296"),
        (Element::Int64, "9223372036854775807", "9223372036854775808"),
        (Element::Float32, "-inf", "1e39"),
    ] {
        assert!(
            fits(inside, element) && !fits(outside, element),
            "{element}: {inside}, {outside}"
        );
    }
}

#[test]
fn tables_read_the_same_however_they_were_saved() {
    let utf16: Vec<u8> = "\u{feff}1\t2\t3\r\n4\t5\t6\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        "1,2,3\n4,5,6",
        "\u{feff}1;2;3\r\n4;5;6\r\n",
        ";;\na;b;c\n1;2;3\n4;5;6\n",
        "body mass\tsensor 2\tage\n1\t2\t3\t\n\n4\t 5\t6\t\n",
        "three readings of two sensors\n1 2 3\n4 5 6\n",
        "# run 7; 5\" disk\n# \n# x, y\n1 2 3\n4 5 6\n# end, 2 rows\n",
        "#made by hand\na,b,c\n1,2,3\n#\n4,5,6\n",
        "\r\r  1  2\t3 \r\r4 5 6\r",
        "\"1\",\"2\",\"3\"\n\"4\", \"5\", \"6\"\n",
        "1,2,3,\n4,5,6,\n",
        "\"mass; kg\",sensor 2,\"two\nlines\"\n1,2,3\n4,5,6\n",
        "body mass  height  age\n1 2 3\n4 5 6\n",
        "# a b c\n1.000e+00 2.0 3\n4 5 6\n",
        "readings\n1,2,3\n4,5,6\n",
    ];
    for bytes in texts.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        let read = received(file("a.CSV", bytes), Some(Element::Int32), Some(2));
        assert_eq!(
            read,
            "int32 (2, 3) 1 2 3 4 5 6",
            "{}",
            String::from_utf8_lossy(bytes)
        );
    }
}

#[test]
fn one_row_or_column_fits_one_dimension() {
    assert_eq!(
        received(file("a.txt", "1 2"), None, Some(1)),
        "int64 (2,) 1 2"
    );
    assert_eq!(
        received(file("a.csv", "mass, kg\n1\n2.5\n"), None, None),
        "float64 (2,) 1.0 2.5"
    );
    assert_eq!(
        received(file("a.csv", "1\n2\n"), None, Some(2)),
        "int64 (2, 1) 1 2"
    );
    assert_eq!(
        received(file("a.json", "[[1], [2]]"), None, Some(1)),
        "int64 (2, 1) 1 2"
    );
}

#[test]
fn doubtful_tables_are_refused_with_their_line() {
    let texts = [
        "",
        "a,b\n",
        "1,2,3\n\n\n4,5\n",
        "1,2\r\n4,five\r\n",
        "1,,3\n",
        "1,5;2,5\n",
        "1,5\t2,5\n",
        "value\n1,5\n2,25\n",
        "\"1,000\"\n",
        "1,two,3\n4,5,6\n",
        "1O\n20\n",
        "NA\n20\n",
        ",a,b\n0,1,2\n",
        "a b\n\"1\" 5 6\n",
        "Title\na,b\n1,2\n",
        "1 2\n3,4\n",
        "1,2\n\n3,4.5\n",
        "1,\"2\n3,4\n",
    ];
    insta::assert_snapshot!(listing(&texts, |text| received(
        file("a.csv", text),
        Some(Element::Int32),
        None
    )));
}

#[test]
fn no_missing_value_is_passed_over() {
    for (text, line) in [
        ("x\ty\tz\n1\t\t3\n4\t5\t\n", 2),
        ("\t2\n\t4\n", 1),
        ("x\ty\n1\t\n2\t\n", 2),
        ("\t\n1\t2\n", 1),
        ("x\n1\n\"\"\n3\n", 3),
        ("\"\"\n1\n", 1),
        ("a,b\n1.0,2.0\n,\n3.0,4.0\n", 3),
        ("# note\na;b\n1;2\n;\n", 4),
        ("x y z\n1  3\n4 5 \n", 2),
        ("x y\n1 2\n \n3 4\n", 3),
        ("x   y   z\n1       3\n4   5\n", 2),
        ("1 \"\" 3\n\"\" 5 6\n", 1),
        ("1\n#N/A\n3\n", 2),
        ("1\n#WERT!\n3\n", 2),
        ("#NAME?,2\n3,4\n", 1),
    ] {
        let refusal = file("a.txt", text).expect_err(text).message;
        assert!(
            refusal.starts_with(&format!("a.txt, line {line}: ")),
            "{text:?}: {refusal}"
        );
    }
}

#[test]
fn json_files_hold_nested_lists() {
    let deep = "[".repeat(60);
    let texts = [
        "[NaN, -Infinity, \"inf\"]",
        "7",
        "[[1, 2],\n[3]]",
        "[1,\nnull]",
        "[[1, 2], [3\n",
        "{\"a\": [1]}",
        "[1]\n[2]",
        "",
        &deep,
    ];
    insta::assert_snapshot!(listing(&texts, |text| received(
        file("a.json", text),
        None,
        None
    )));
}

#[test]
fn npy_files_come_in_any_type_and_order() {
    for (bytes, expected) in [
        (
            npy("'>i2'", "False", "(2,)", &[1, 0, 255, 254]),
            "int16 (2,) 256 -2",
        ),
        (
            npy("'<f2'", "False", "(1,)", &[0, 0x3E]),
            "float16 (1,) 1.5",
        ),
        (
            npy(
                "'>f2'",
                "False",
                "(4,)",
                &[0x80, 1, 0x7B, 0xFF, 0xFC, 0, 0x7E, 0],
            ),
            "float16 (4,) -6e-8 65500.0 -inf nan",
        ),
        (
            npy("'<u8'", "False", "()", &[255; 8]),
            "uint64 () 18446744073709551615",
        ),
        (
            npy("'>c8'", "False", "(1,)", &[0x3F, 0, 0, 0, 0xBF, 0x80, 0, 0]),
            "complex64 (1,) 0.5-1j",
        ),
        (
            npy("'|i1'", "True", "(2, 1, 1, 2)", &[0, 2, 1, 3]),
            "int8 (2, 1, 1, 2) 0 1 2 3",
        ),
        (
            npy("'|u1'", "True", "(2, 3)", &[1, 4, 2, 5, 3, 6]),
            "uint8 (2, 3) 1 2 3 4 5 6",
        ),
        (
            npy(
                "'|i1'",
                "True",
                "(2, 3, 2)",
                &[0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11],
            ),
            "int8 (2, 3, 2) 0 1 2 3 4 5 6 7 8 9 10 11",
        ),
    ] {
        assert_eq!(received(file("a.npy", bytes), None, None), expected);
    }
}

#[test]
fn damaged_npy_files_are_refused() {
    let whole = npy("'<i2'", "False", "(2,)", &[1, 0, 2, 0]);
    for length in 0..whole.len() {
        assert!(file("a.npy", &whole[..length]).is_err(), "{length}");
    }
    for (bytes, expected) in [
        (
            npy("'<i8'", "False", "(1000000000000,)", &[]),
            "ends before",
        ),
        (
            npy("'<i8'", "False", "(99999999999, 99999999999)", &[]),
            "damaged",
        ),
        (
            npy("'|b1'", "False", "(1,)", &[2]),
            "invalid value for bool",
        ),
        (npy("'<i4'", "0", "(1,)", &[0; 4]), "damaged"),
        (npy("'<U2'", "False", "(1,)", &[0; 8]), "`<U2`"),
        (
            npy("[('x', '<i4')]", "False", "(2,)", &[0; 7]),
            "before all of its 2 records",
        ),
        (npy("[('x', '<i4')]", "False", "()", &[0; 4]), "one record"),
        (
            npy("[('x', '<U1')]", "False", "(1,)", &[0; 4]),
            "field `x` has the type `<U1`",
        ),
        (
            npy("[('x', [('y', '<i4')])]", "False", "(1,)", &[0; 4]),
            "fields of its own",
        ),
        (
            npy("[('x', '|i1'), ('x', '|i1')]", "False", "(1,)", &[0; 2]),
            "twice",
        ),
        (
            npy("[('x', '|i1', (0,))]", "False", "(1,)", &[]),
            "no elements",
        ),
        (
            npy("[('x', '|b1')]", "False", "(1,)", &[2]),
            "invalid value for bool",
        ),
        (npy("[('', '|V4')]", "False", "(1,)", &[0; 4]), "0 fields"),
        (npy("[('', '|Vx')]", "False", "(1,)", &[0; 4]), "damaged"),
        (npy("[('x', '')]", "False", "(1,)", &[]), "damaged"),
        (
            npy(
                "[('x', '<i8', (99999999999, 99999999999))]",
                "False",
                "(0,)",
                &[],
            ),
            "damaged",
        ),
        (
            npy("'|i1'", "False", "(1, 1, 1, 1, 1, 1, 1, 1, 1)", &[0]),
            "at most 8 dimensions",
        ),
    ] {
        let refusal = file("a.npy", bytes).unwrap_err().message;
        assert!(
            refusal.starts_with("a.npy: ") && refusal.contains(expected),
            "{refusal}"
        );
    }
}

#[test]
fn records_in_fortran_order_become_an_array_for_each_field() {
    let body = [1, 0, 10, 3, 0, 30, 2, 0, 20, 4, 0, 40];
    let bytes = npy("[('a b', '|u1'), ('n', '>i2')]", "True", "(2, 2)", &body);
    let data = file("a.npy", bytes).unwrap();
    let fields = data
        .fields()
        .iter()
        .map(|it| received(Ok(it.data.clone()), None, None));
    assert_eq!(
        fields.collect::<Vec<_>>(),
        ["uint8 (2, 2) 1 2 3 4", "int16 (2, 2) 10 20 30 40"]
    );
}

#[test]
fn a_saved_npy_file_has_an_aligned_header() {
    let array = Array::from_numbers(Element::Int16, vec![2], [-2, 1].map(Number::Int32)).unwrap();
    let header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2, ), }";
    let header = format!("{header:117}\n");
    let expected = [
        b"\x93NUMPY\x01\0\x76\0",
        header.as_bytes(),
        &[254, 255, 1, 0],
    ];
    assert_eq!(ArrayFormat::Npy.write(&array), expected.concat());
}

#[test]
fn saved_arrays_read_back_exactly() {
    let values = [0.1, -7.0, 1e30, f64::NEG_INFINITY, 3e9, 0.0].map(Number::Float64);
    for &element in Element::ALL {
        for shape in [vec![6], vec![1, 6], vec![3, 2], vec![3, 1, 2]] {
            let array = Array::from_numbers(element, shape.clone(), values).unwrap();
            let formats = [
                ArrayFormat::Npy,
                ArrayFormat::Csv,
                ArrayFormat::Text,
                ArrayFormat::Json,
            ];
            for format in formats
                .into_iter()
                .filter(|format| format.check_shape("a", &vec![1; shape.len()]).is_ok())
            {
                let data = format.read("a", &format.write(&array)).unwrap();
                let read = data.to_array(
                    (element.into(), Layout::C),
                    &data.shape_for(Some(shape.len() as u8)),
                    &mut 1024,
                );
                assert_eq!(read, Ok(array.clone()), "{format:?}");
            }
        }
    }
}
