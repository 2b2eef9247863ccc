//! The modelled machine as text: the file that describes it, and the records of what it does.
//!
//! A file starts from a built-in machine, its `base`, and each further key replaces one number.

mod parameters;
mod read;
#[cfg(test)]
mod tests;

use tgc_simulator::hardware::Description;

use crate::Refusal;
use crate::failure::quoted;
pub use crate::report::{timeline::Timeline, trace::Trace};
use parameters::PARAMETERS;
pub use read::{SIZE_LIMIT, read};

/// The version of the file format.
const VERSION: u32 = 1;

pub fn built_in(name: &str) -> Result<Description, Refusal> {
    let all = [Description::tiny(), Description::warp32()];
    let found = all.iter().find(|machine| machine.name == name);
    found.cloned().ok_or_else(|| {
        let names: Vec<&str> = all.iter().map(|machine| &*machine.name).collect();
        Refusal::new(format!("there is no built-in machine {}", quoted(name)))
            .note(format!("the built-in ones are `{}`", names.join("` and `")))
            .suggest(name, names)
    })
}

/// A file that sets every parameter, with its meaning beside it.
pub fn write(machine: &Description) -> String {
    let mut text = format!("version = {VERSION}\n");
    for parameter in PARAMETERS {
        let setting = format!("{} = {}", parameter.key, (parameter.get)(machine));
        text += &format!("{setting:30} # {}\n", parameter.meaning);
    }
    text
}
