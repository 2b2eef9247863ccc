//! Matches the `--arg` values with a kernel's parameters, whether it is source or compiled.

use std::fmt;

use tgc_assembler::{DebugType, FunctionId, Layout, Number, Program, RecordField};
use tgc_compiler::{ArgumentType, KernelSignature, Typing};
use tgc_simulator::Argument;

use crate::failure::quoted;
use crate::{Data, LaunchRequest, Refusal};

pub(super) struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub typing: Typing,
}

/// Which type does a parameter get that asks for none?
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inference {
    /// That of its argument.
    Exact,
    /// The nearest that the machine has: `int64` for `uint64`, `float32` for `float16`, row by row.
    Plain,
}

pub(super) struct Parameter {
    pub name: String,
    pub declared: Option<DebugType>,
    /// The dimensions that the kernel's body shows, if it uses the parameter as an array.
    used_as_array: Option<u8>,
    default: Option<Number>,
}

impl Signature {
    pub fn of_source(kernel: &KernelSignature) -> Self {
        let parameters = kernel.parameters.iter().map(|parameter| Parameter {
            name: parameter.name.clone(),
            declared: parameter.declared,
            used_as_array: parameter.used_as_array,
            default: parameter.default,
        });
        Self {
            name: kernel.name.clone(),
            parameters: parameters.collect(),
            typing: kernel.typing,
        }
    }

    pub fn of_compiled(program: &Program, kernel: FunctionId) -> Self {
        let parameters = program
            .source_parameters(kernel)
            .into_iter()
            .map(|(name, of)| Parameter {
                name: name.to_owned(),
                declared: Some(of),
                used_as_array: None,
                default: None,
            });
        Self {
            name: program.function(kernel).source_name().to_owned(),
            parameters: parameters.collect(),
            typing: Typing::Tk,
        }
    }

    /// The type of each parameter, and the machine's arguments. The arrays take at most `memory` bytes.
    pub fn bind(
        &self,
        request: &LaunchRequest,
        inference: Inference,
        mut memory: u64,
    ) -> Result<(Vec<ArgumentType>, Vec<Argument>), Refusal> {
        let with_signature = |refusal: Refusal| refusal.note(format!("the kernel is `{self}`"));
        self.check_names(request).map_err(with_signature)?;
        let (mut types, mut arguments, mut arrays) = (Vec::new(), Vec::new(), Vec::new());
        for parameter in &self.parameters {
            let name = &parameter.name;
            let default = parameter.default.map(|number| Data::scalar(name, number));
            let Some(data) = parameter.given(request).or(default.as_ref()) else {
                continue;
            };
            let mut pass = |name: String, data: &Data, of: DebugType| {
                arrays.extend(
                    of.view
                        .map(|view| (name, data.shape_for(Some(view.dimensions)))),
                );
                let parts = machine_arguments(data, of, &mut memory).map_err(with_signature);
                parts.map(|parts| arguments.extend(parts))
            };
            if let (Some(records), None) = (data.records_type(), parameter.declared) {
                for (position, field) in data.fields().iter().enumerate() {
                    let dimensions = field.data.shape_for(None).len() as u8;
                    let of =
                        DebugType::contiguous(field.data.dtype(self.typing), dimensions, Layout::C);
                    let spelt = RecordField::spell(&field.name, position as u32);
                    pass(format!("{name}.{spelt}"), &field.data, of)?;
                }
                types.push(records);
            } else {
                let of = parameter.type_for(data, self.typing, inference);
                let of = of.map_err(with_signature)?;
                pass(name.clone(), data, of)?;
                types.push(of.into());
            }
        }
        let records = (request.arguments.iter()).filter(|(_, data)| data.has_records());
        let records = records.map(|(name, data)| (name.as_str(), data.shape_for(None)));
        let arrays = (arrays.iter()).map(|(name, shape)| (name.as_str(), shape.clone()));
        let arrays: Vec<_> = arrays.chain(records).collect();
        request.check_saves(&arrays).map_err(with_signature)?;
        Ok((types, arguments))
    }

    /// A compiled kernel has a parameter for each field, so the records given must have just those.
    fn check_fields(&self, request: &LaunchRequest) -> Result<(), Refusal> {
        for (name, data) in &request.arguments {
            let fields = self
                .parameters
                .iter()
                .filter_map(|it| Some((it, it.field()?)));
            let fields: Vec<_> = fields.filter(|(_, (records, _))| records == name).collect();
            if let Some((twice, _)) = fields
                .iter()
                .find(|it| request.argument(&it.0.name).is_some())
            {
                let message = format!("`--arg` names both `{name}` and `{}`", twice.name);
                return Err(Refusal::new(message));
            }
            let wanted: Vec<&str> = fields.iter().map(|(_, (_, field))| *field).collect();
            let given = (0..)
                .zip(data.fields())
                .map(|(position, it)| RecordField::spell(&it.name, position));
            if !wanted.is_empty() && given.collect::<Vec<_>>() != wanted {
                let found = data.fields().iter().map(|it| quoted(&it.name));
                let found = match found.collect::<Vec<_>>().join(", ") {
                    none if none.is_empty() => "none".to_owned(),
                    some => some,
                };
                return Err(Refusal::new(format!(
                    "`{name}` takes records with the fields `{}`, but its `--arg` has {found}",
                    wanted.join("`, `")
                )));
            }
        }
        Ok(())
    }

    fn check_names(&self, request: &LaunchRequest) -> Result<(), Refusal> {
        let own = self.parameters.iter().map(|it| it.name.as_str());
        let records = self.parameters.iter().filter_map(|it| Some(it.field()?.0));
        request.check_argument_names(&own.chain(records).collect::<Vec<_>>(), "parameter")?;
        self.check_fields(request)?;
        let (missing, examples): (Vec<String>, Vec<String>) = self
            .parameters
            .iter()
            .filter(|parameter| parameter.default.is_none() && parameter.given(request).is_none())
            .map(|parameter| (format!("`{}`", parameter.name), parameter.example()))
            .unzip();
        if missing.is_empty() {
            return Ok(());
        }
        Err(
            Refusal::new(format!("no `--arg` gives {}", missing.join(" or ")))
                .help(format!("add, for example, {}", examples.join(" "))),
        )
    }
}

impl Parameter {
    /// Its own `--arg`, or its field of the `--arg` for its records.
    pub fn given<'a>(&self, request: &'a LaunchRequest) -> Option<&'a Data> {
        request.argument(&self.name).or_else(|| {
            let position = self.declared?.field?.position as usize;
            let fields = request.argument(self.field()?.0)?.fields();
            Some(&fields.get(position)?.data)
        })
    }

    /// The names of the records and of the field, if a compiled kernel takes that field here.
    fn field(&self) -> Option<(&str, &str)> {
        self.declared?.field.and(self.name.split_once('.'))
    }

    fn dimensions(&self) -> Option<u8> {
        self.declared
            .map(DebugType::dimensions)
            .or(self.used_as_array)
    }

    fn type_for(
        &self,
        data: &Data,
        typing: Typing,
        inference: Inference,
    ) -> Result<DebugType, Refusal> {
        let shape = data.shape_for(self.dimensions());
        let fits = match self.declared {
            Some(_) => self.dimensions() == Some(shape.len() as u8),
            // The body gives only a lower bound: `a[i]` may be a row.
            None => self.used_as_array.is_none() || !shape.is_empty(),
        };
        if !fits {
            return Err(data.wrong_shape(&self.name, self.dimensions().unwrap_or_default()));
        }
        if let Some(declared) = self.declared {
            return Ok(declared);
        }
        let dtype = match data.dtype(typing) {
            exact if inference == Inference::Exact || exact.is_complex() => exact,
            exact => exact.element().unwrap_or(exact.register()).into(),
        };
        let is_fortran =
            data.is_fortran() && typing == Typing::Numba && inference == Inference::Exact;
        let layout = if is_fortran {
            Layout::Fortran
        } else {
            Layout::C
        };
        Ok(match shape.len() {
            0 => dtype.into(),
            dimensions => DebugType::contiguous(dtype, dimensions as u8, layout),
        })
    }

    fn example(&self) -> String {
        let value = match self.dimensions() {
            None | Some(0) => "8".to_owned(),
            Some(1) => "zeros(8)".to_owned(),
            Some(more) => format!("zeros(({}))", vec!["8"; more.into()].join(",")),
        };
        format!("--arg \"{}={value}\"", self.name)
    }
}

/// One for each of the type's parts.
fn machine_arguments(
    data: &Data,
    of: DebugType,
    memory: &mut u64,
) -> Result<Vec<Argument>, Refusal> {
    let Some(view) = of.view else {
        let parts = data
            .to_scalar(of.dtype)?
            .parts()
            .map(|part| Argument::Scalar(part.real()));
        return Ok(parts.into_iter().take(of.parts().len()).collect());
    };
    let shape = data.shape_for(Some(view.dimensions));
    let array = data.to_array((of.dtype, view.layout), &shape, memory)?;
    let (placement, words) = (array.placement(), i64::from(view.storage.words()));
    let sizes = placement.shape.iter().map(|&size| i64::from(size));
    let numbers = sizes
        .chain(placement.strides.iter().map(|stride| stride / words))
        .chain([0]);
    let numbers = numbers.map(|number| Argument::Scalar(Number::Int32(number as i32)));
    Ok([Argument::Array(array)]
        .into_iter()
        .chain(numbers)
        .take(of.parts().len())
        .collect())
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<String> = self.parameters.iter().map(Parameter::to_string).collect();
        write!(formatter, "{}({})", self.name, parameters.join(", "))
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)?;
        if let Some(declared) = self.declared {
            write!(formatter, ": {declared}")?;
        }
        if let Some(default) = self.default {
            write!(formatter, "={default}")?;
        }
        Ok(())
    }
}
