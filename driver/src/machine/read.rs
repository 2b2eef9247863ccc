//! Reads a machine file, and blames the line of the first thing that is wrong with it.

use std::ops::Range;

use tgc_diagnostics::{SourceFile, decode_text, nearest, with_commas};
use tgc_simulator::hardware::Description;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::parameters::{PARAMETERS, Parameter};
use super::{VERSION, built_in};
use crate::Refusal;
use crate::failure::quoted;

/// The most bytes in a machine file. One more is enough to show that it is too big.
pub const SIZE_LIMIT: u64 = 64 << 10;

/// In all cores together, as the model keeps an entry for each.
const MOST_CACHED_SECTORS: u32 = 1 << 21;

type Value<'a> = Spanned<DeValue<'a>>;

/// The machine that the file `name` describes, which reports then call by that name.
pub fn read(name: &str, bytes: &[u8]) -> Result<Description, Refusal> {
    if bytes.len() as u64 > SIZE_LIMIT {
        let message = format!("{name} is over the limit of {} KiB", SIZE_LIMIT >> 10);
        return Err(Refusal::new(message));
    }
    let text = decode_text(bytes).map_err(|error| Refusal::new(error.to_string()).at(name))?;
    let file = SourceFile::new(name, &text);
    let table = DeTable::parse(file.text()).map_err(|error| {
        let refusal = Refusal::new(format!("this is not TOML: {}", error.message()))
            .help("write one setting a line, such as `cores = 8` or `base = \"tiny\"`");
        blame(refusal, &file, error.span())
    })?;
    let table = table.get_ref();
    Reader { file: &file, table }.machine()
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

struct Reader<'a> {
    file: &'a SourceFile,
    table: &'a DeTable<'a>,
}

impl Reader<'_> {
    fn machine(&self) -> Result<Description, Refusal> {
        // A later version may have other keys, so its number is the first thing to report.
        self.check_version()?;
        let mut machine = self.base()?;
        machine.name = self.file.name().to_owned();
        let mut settings: Vec<_> = self.table.iter().collect();
        settings.sort_by_key(|(key, _)| key.span().start);
        for (key, value) in settings {
            let key: &str = key.get_ref();
            match PARAMETERS.iter().find(|parameter| parameter.key == key) {
                Some(parameter) => (parameter.set)(&mut machine, self.number(parameter, value)?),
                None if matches!(key, "base" | "version") => {}
                None => return Err(self.blame(unknown_key(key, value), &[key])),
            }
        }
        self.check_cache(&machine)?;
        Ok(machine)
    }

    fn check_version(&self) -> Result<(), Refusal> {
        match self.table.get("version") {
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
        let Some(value) = self.table.get("base") else {
            return Ok(Description::warp32());
        };
        let machine = match value.get_ref().as_str() {
            Some(name) => built_in(name),
            None => Err(Refusal::new(format!(
                "`base` must be a name in quotes, such as \"tiny\", not {}",
                self.shown(value)
            ))),
        };
        machine.map_err(|refusal| self.blame(refusal, &["base"]))
    }

    fn number(&self, parameter: &Parameter, value: &Value) -> Result<u32, Refusal> {
        let Parameter { key, range, .. } = parameter;
        let allowed = integer(value).filter(|number| range.contains(number));
        allowed.ok_or_else(|| {
            let mut refusal = Refusal::new(format!(
                "`{key}` must be a whole number from {} to {}, not {}",
                range.start(),
                with_commas(*range.end()),
                self.shown(value)
            ));
            if value.get_ref().is_str() {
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
        let value = keys.iter().find_map(|&key| self.table.get(key));
        blame(refusal, self.file, value.map(Spanned::span))
    }

    fn shown(&self, value: &Value) -> String {
        match self.file.text().get(value.span()) {
            Some(text) if !value.get_ref().is_table() => quoted(text),
            _ => "a table".to_owned(),
        }
    }
}

fn integer(value: &Value) -> Option<u32> {
    let integer = value.get_ref().as_integer()?;
    u32::from_str_radix(integer.as_str(), integer.radix()).ok()
}

fn unknown_key(key: &str, value: &Value) -> Refusal {
    let refusal = Refusal::new(format!("a machine has no parameter {}", quoted(key)))
        .note("`tgc profile --print-machine` lists every parameter");
    if value.get_ref().is_table() {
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
