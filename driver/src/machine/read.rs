//! Reads a machine file, and blames the line of the first thing that is wrong with it.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Deserializer};
use tgc_diagnostics::{SourceFile, nearest, with_commas};
use tgc_simulator::hardware::Description;
use toml::{Spanned, Value};

use super::parameters::{PARAMETERS, Parameter};
use super::{VERSION, built_in};
use crate::Refusal;
use crate::failure::quoted;
use crate::input::text;

/// The most bytes in a machine file. One more is enough to show that it is too big.
pub const SIZE_LIMIT: u64 = 64 << 10;

/// In all cores together, as the model keeps an entry for each.
const MOST_CACHED_SECTORS: u32 = 1 << 21;

/// Whatever a key is set to, so that a wrong value is refused in our words and not in serde's.
/// `None` is a number too large for TOML.
struct Setting(Option<Value>);

impl<'de> Deserialize<'de> for Setting {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Value::deserialize(deserializer).ok()))
    }
}

/// The machine that the file `name` describes, which reports then call by that name.
pub fn read(name: &str, bytes: &[u8]) -> Result<Description, Refusal> {
    if bytes.len() as u64 > SIZE_LIMIT {
        let message = format!("{name} is over the limit of {} KiB", SIZE_LIMIT >> 10);
        return Err(Refusal::new(message));
    }
    let file = SourceFile::new(name, &text(name, bytes)?);
    let settings = toml::from_str(file.text()).map_err(|error| {
        let refusal = Refusal::new(format!("this is not TOML: {}", error.message()))
            .help("write one setting a line, such as `cores = 8` or `base = \"tiny\"`");
        blame(refusal, &file, error.span())
    })?;
    Reader { file, settings }.machine()
}

fn blame(refusal: Refusal, file: &SourceFile, place: Option<Range<usize>>) -> Refusal {
    match place {
        Some(place) => {
            let offset = file.text().floor_char_boundary(place.start);
            let line = file.location(offset as u32).line;
            refusal.at(format!("{}:{line}", file.name()))
        }
        None => refusal.at(file.name()),
    }
}

struct Reader {
    file: SourceFile,
    settings: BTreeMap<String, Spanned<Setting>>,
}

impl Reader {
    fn machine(&self) -> Result<Description, Refusal> {
        // A later version may have other keys, so its number is the first thing to report.
        self.check_version()?;
        let mut machine = self.base()?;
        machine.name = self.file.name().to_owned();
        let mut settings: Vec<_> = self.settings.iter().collect();
        settings.sort_by_key(|(_, value)| value.span().start);
        for (key, value) in settings {
            match PARAMETERS.iter().find(|parameter| parameter.key == key) {
                Some(parameter) => (parameter.set)(&mut machine, self.number(parameter, value)?),
                None if key == "base" || key == "version" => {}
                None => return Err(self.blame(unknown_key(key, value), &[key])),
            }
        }
        self.check_cache(&machine)?;
        Ok(machine)
    }

    fn check_version(&self) -> Result<(), Refusal> {
        match self.settings.get("version") {
            Some(value) if integer(value) != Some(VERSION) => {
                let message = format!(
                    "this tgc reads machine files of version {VERSION}, not {}",
                    self.shown(value)
                );
                Err(self.blame(Refusal::new(message), &["version"]))
            }
            _ => Ok(()),
        }
    }

    fn base(&self) -> Result<Description, Refusal> {
        let Some(value) = self.settings.get("base") else {
            return Ok(Description::warp32());
        };
        let machine = match &value.get_ref().0 {
            Some(Value::String(name)) => built_in(name),
            _ => Err(Refusal::new(format!(
                "`base` must be a name in quotes, such as \"tiny\", not {}",
                self.shown(value)
            ))),
        };
        machine.map_err(|refusal| self.blame(refusal, &["base"]))
    }

    fn number(&self, parameter: &Parameter, value: &Spanned<Setting>) -> Result<u32, Refusal> {
        let Parameter { key, range, .. } = parameter;
        let allowed = integer(value).filter(|number| range.contains(number));
        allowed.ok_or_else(|| {
            let mut refusal = Refusal::new(format!(
                "`{key}` must be a whole number from {} to {}, not {}",
                range.start(),
                with_commas(*range.end()),
                self.shown(value)
            ));
            if let Some(Value::String(_)) = value.get_ref().0 {
                refusal = refusal.help("write the number with no quotes and no unit");
            }
            self.blame(refusal, &[key])
        })
    }

    fn check_cache(&self, machine: &Description) -> Result<(), Refusal> {
        let (sector, ways, cache) = (
            machine.sector_bytes,
            machine.cache_ways,
            machine.cache_bytes,
        );
        if !sector.is_power_of_two() {
            let above = sector.next_power_of_two();
            let refusal = Refusal::new(format!(
                "`sector_bytes` must be a power of two, not {sector}"
            ))
            .help(format!("try {} or {above}", above / 2));
            return Err(self.blame(refusal, &["sector_bytes"]));
        }
        let set = sector * ways;
        if !cache.is_multiple_of(set) {
            let refusal = Refusal::new(format!(
                "a cache of {cache} bytes does not divide into sets of {ways} sectors of {sector} bytes"
            ))
            .note("`cache_bytes` must be a multiple of `cache_ways` times `sector_bytes`")
            .help(format!("try `cache_bytes = {}`", (cache / set).max(1) * set));
            return Err(self.blame(refusal, &["cache_bytes", "cache_ways", "sector_bytes"]));
        }
        let sectors = cache / sector * machine.cores;
        if sectors > MOST_CACHED_SECTORS {
            let refusal = Refusal::new(format!(
                "the caches of all cores hold {} sectors, over the limit of {}",
                with_commas(sectors),
                with_commas(MOST_CACHED_SECTORS)
            ))
            .help("lower `cache_bytes` or `cores`, or raise `sector_bytes`");
            return Err(self.blame(refusal, &["cache_bytes", "cores"]));
        }
        Ok(())
    }

    /// Blames the first of `keys` that the file sets.
    fn blame(&self, refusal: Refusal, keys: &[&str]) -> Refusal {
        let value = keys.iter().find_map(|&key| self.settings.get(key));
        blame(refusal, &self.file, value.map(Spanned::span))
    }

    fn shown(&self, value: &Spanned<Setting>) -> String {
        match (&value.get_ref().0, self.file.text().get(value.span())) {
            (Some(Value::Table(_)), _) | (_, None) => "a table".to_owned(),
            (_, Some(text)) => quoted(text),
        }
    }
}

fn integer(value: &Spanned<Setting>) -> Option<u32> {
    value.get_ref().0.as_ref()?.as_integer()?.try_into().ok()
}

fn unknown_key(key: &str, value: &Spanned<Setting>) -> Refusal {
    let refusal = Refusal::new(format!("a machine has no parameter {}", quoted(key)))
        .note("`tgc profile --print-machine` lists every parameter");
    if let Some(Value::Table(_)) = value.get_ref().0 {
        return refusal.help("a machine file has no sections: write every key at the top level");
    }
    let keys = PARAMETERS.iter().map(|parameter| parameter.key);
    let keys = keys.chain(["base", "version"]);
    // People give part of a name, such as `warps`, as often as they misspell one.
    let longer = keys
        .clone()
        .filter(|known| key.len() > 2 && known.contains(key));
    let longer: Vec<&str> = longer.collect();
    match longer.is_empty() || nearest(key, keys.clone()).is_some() {
        true => refusal.suggest(key, keys),
        false => refusal.help(format!("did you mean `{}`?", longer.join("` or `"))),
    }
}
