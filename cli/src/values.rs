//! Reads the values of flags. Clap puts the flag and the value in front of each error.

use std::num::NonZeroUsize;

use clap::builder::{PossibleValuesParser, TypedValueParser};

const FEWEST_REGISTERS: u32 = 12;

/// One of some words, which `--help` lists.
pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(|(name, _)| name)).map(move |given| {
        let chosen = choices.iter().find(|(name, _)| *name == given);
        chosen.expect("clap lets only these words through").1
    })
}

/// `8`, `8,8` or `(8, 8, 2)`. Axes that are left out have size 1.
pub fn axes(text: &str) -> Result<[u32; 3], &'static str> {
    const EXPECTED: &str = "expected one to three whole numbers, such as `64` or `8,8`";
    let mut sizes = [1; 3];
    let list = text
        .trim()
        .trim_start_matches('(')
        .trim_end_matches([')', ',']);
    for (axis, size) in list.split(',').enumerate() {
        *sizes.get_mut(axis).ok_or(EXPECTED)? = whole(size).ok_or(EXPECTED)?;
    }
    Ok(sizes)
}

/// `NAME=VALUE`
pub fn named<T: for<'a> From<&'a str>>(text: &str) -> Result<(String, T), &'static str> {
    match text
        .split_once('=')
        .map(|(name, value)| (name.trim(), value.trim()))
    {
        Some(("", _)) | None => Err("expected a name, then `=`, then its value"),
        Some((_, "")) => Err("expected something after the `=`"),
        Some((name, value)) => Ok((name.to_owned(), value.into())),
    }
}

pub fn register_cap(text: &str) -> Result<u32, String> {
    let cap = whole(text).filter(|&cap| cap >= FEWEST_REGISTERS);
    cap.ok_or_else(|| format!("expected a whole number from {FEWEST_REGISTERS} up"))
}

pub fn jobs(text: &str) -> Result<NonZeroUsize, &'static str> {
    whole(text)
        .and_then(NonZeroUsize::new)
        .ok_or("expected a whole number from 1 up")
}

/// `1000000`, `1_000_000` or `1e6`.
pub fn steps(text: &str) -> Result<u64, &'static str> {
    let scientific = || {
        text.parse::<f64>()
            .ok()
            .filter(|steps| steps.fract() == 0.0)
            .map(|steps| steps as u64)
    };
    let steps = whole(text).or_else(scientific).filter(|&steps| steps > 0);
    steps.ok_or("expected a whole number from 1 up, such as `100000` or `1e9`")
}

/// `4096`, `64K`, `512M` or `1.5GiB`, in powers of 1,024.
pub fn bytes(text: &str) -> Result<u64, &'static str> {
    const EXPECTED: &str = "expected a size such as `512M` or `4G`";
    let (amount, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = match unit.to_ascii_uppercase().as_str() {
        "" | "B" => 0,
        "K" | "KB" | "KIB" => 1,
        "M" | "MB" | "MIB" => 2,
        "G" | "GB" | "GIB" => 3,
        "T" | "TB" | "TIB" => 4,
        _ => return Err(EXPECTED),
    };
    let amount = amount
        .trim()
        .parse::<f64>()
        .ok()
        .filter(|&amount| amount >= 0.0)
        .ok_or(EXPECTED)?;
    Ok((amount * 1024f64.powi(power)) as u64)
}

/// The same, for what a block can have.
pub fn shared_bytes(text: &str) -> Result<u32, String> {
    let most = tgc_assembler::limits::SHARED_BYTES;
    let bytes = bytes(text).ok().and_then(|it| u32::try_from(it).ok());
    (bytes.filter(|&it| it <= most))
        .ok_or_else(|| format!("expected a size from 0 to {most}, such as `1024` or `4K`"))
}

/// `ADDR=V,V,…`
pub fn data(text: &str) -> Result<(u32, Vec<i32>), String> {
    let parts = text
        .split_once('=')
        .and_then(|(address, words)| Some((whole(address)?, words)));
    let (address, words) = parts.ok_or("expected an address and its words, such as `16=1,2,3`")?;
    let words = words
        .trim()
        .trim_start_matches('[')
        .trim_end_matches([']', ',']);
    Ok((
        address,
        words.split(',').map(word).collect::<Result<_, _>>()?,
    ))
}

/// `R0=V`
pub fn register(text: &str) -> Result<(u32, i32), String> {
    let parts = text.split_once('=').and_then(|(name, value)| {
        Some((name.trim().strip_prefix(['R', 'r'])?.parse().ok()?, value))
    });
    let (register, value) = parts.ok_or("expected a register and its value, such as `R0=5`")?;
    Ok((register, word(value)?))
}

/// As in assembly, hexadecimal gives the bits, so `0xFFFFFFFF` is -1.
fn word(text: &str) -> Result<i32, String> {
    let bits = || {
        whole::<u32>(text)
            .filter(|_| text.contains("0x"))
            .map(u32::cast_signed)
    };
    whole(text)
        .or_else(bits)
        .ok_or_else(|| format!("`{text}` is not a whole number that fits 32 bits"))
}

/// Decimal or hexadecimal, with `_` anywhere.
fn whole<T: TryFrom<i128>>(text: &str) -> Option<T> {
    let text = text.trim().replace('_', "");
    let value = match text.split_once("0x") {
        Some((sign @ ("" | "-"), digits)) => i128::from_str_radix(&format!("{sign}{digits}"), 16),
        _ => text.parse(),
    };
    value.ok()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grids_have_up_to_three_axes() {
        assert_eq!(axes("8"), Ok([8, 1, 1]));
        assert_eq!(axes("(4, 2)"), Ok([4, 2, 1]));
        assert_eq!(axes("1,2,3"), Ok([1, 2, 3]));
        for text in ["", "1,2,3,4", "1,,2", "-1", "2.5", "4294967296"] {
            assert!(axes(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_and_steps_take_their_usual_spellings() {
        assert_eq!(bytes("512M"), Ok(512 << 20));
        assert_eq!(bytes("1.5 GiB"), Ok(3 << 29));
        assert_eq!(bytes("4096"), Ok(4096));
        assert_eq!(steps("1e6"), steps("1_000_000"));
        for text in ["", "G", "-1G", "1X", "inf", "nan"] {
            assert!(bytes(text).is_err() && steps(text).is_err(), "{text}");
        }
    }

    #[test]
    fn words_fit_32_bits() {
        assert_eq!(data("0x10=1, -2,0xFFFFFFFF"), Ok((16, vec![1, -2, -1])));
        assert_eq!(register("r3=-0x10"), Ok((3, -16)));
        for text in ["0=", "0=4294967295", "0=1,,2", "=1", "-1=1"] {
            assert!(data(text).is_err(), "{text}");
        }
    }
}
