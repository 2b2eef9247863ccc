//! Matches the `--arg` values with a kernel's parameters, whether it is source or compiled.

use std::fmt;

use tgc_assembler::{Function, Number, Type};
use tgc_compiler::KernelSignature;
use tgc_simulator::Argument;

use crate::{Data, LaunchRequest, Refusal};

pub(super) struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
}

pub(super) struct Parameter {
    pub name: String,
    pub declared: Option<Type>,
    /// The dimensions that the kernel's body shows, if it uses the parameter as an array.
    used_as_array: Option<u8>,
    default: Option<Number>,
}

impl Signature {
    pub fn of_source(kernel: &KernelSignature) -> Self {
        let parameters = kernel.parameters.iter().map(|parameter| Parameter {
            name: parameter.name.clone(),
            declared: parameter.annotation,
            used_as_array: parameter.used_as_array,
            default: parameter.default,
        });
        Self {
            name: kernel.name.clone(),
            parameters: parameters.collect(),
        }
    }

    pub fn of_compiled(kernel: &Function) -> Self {
        let parameters = kernel.parameters.iter().map(|parameter| Parameter {
            name: parameter.name.clone(),
            declared: Some(parameter.value_type),
            used_as_array: None,
            default: None,
        });
        Self {
            name: kernel.source_name().to_owned(),
            parameters: parameters.collect(),
        }
    }

    /// An argument and its type for each parameter. The arrays take at most `memory` bytes.
    pub fn bind(
        &self,
        request: &LaunchRequest,
        mut memory: u64,
    ) -> Result<Vec<(Type, Argument)>, Refusal> {
        let with_signature = |refusal: Refusal| refusal.note(format!("the kernel is `{self}`"));
        self.check_names(request).map_err(with_signature)?;
        let mut arguments = Vec::new();
        for parameter in &self.parameters {
            let default = parameter
                .default
                .map(|number| Data::scalar(&parameter.name, number));
            if let Some(data) = request.argument(&parameter.name).or(default.as_ref()) {
                arguments.push(parameter.bind(data, &mut memory).map_err(with_signature)?);
            }
        }
        let named = self.parameters.iter().zip(&arguments);
        let arrays = named.filter_map(|(parameter, (_, argument))| match argument {
            Argument::Array(array) => Some((parameter.name.as_str(), array.shape().len())),
            Argument::Scalar(_) => None,
        });
        request
            .check_saves(&arrays.collect::<Vec<_>>())
            .map_err(with_signature)?;
        Ok(arguments)
    }

    fn check_names(&self, request: &LaunchRequest) -> Result<(), Refusal> {
        let names: Vec<&str> = self
            .parameters
            .iter()
            .map(|parameter| parameter.name.as_str())
            .collect();
        request.check_argument_names(&names, "parameter")?;
        let (missing, examples): (Vec<String>, Vec<String>) = self
            .parameters
            .iter()
            .filter(|parameter| {
                parameter.default.is_none() && request.argument(&parameter.name).is_none()
            })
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
    fn dimensions(&self) -> Option<u8> {
        match self.declared {
            Some(Type::Array(array)) => Some(array.dimensions),
            Some(Type::Scalar(_)) => Some(0),
            None => self.used_as_array,
        }
    }

    fn bind(&self, data: &Data, memory: &mut u64) -> Result<(Type, Argument), Refusal> {
        let shape = data.shape_for(self.dimensions());
        let fits = match self.declared {
            Some(_) => self.dimensions() == Some(shape.len() as u8),
            // The body gives only a lower bound: `a[i]` may be a row.
            None => self.used_as_array.is_none() || !shape.is_empty(),
        };
        if !fits {
            return Err(data.wrong_shape(&self.name, self.dimensions().unwrap_or_default()));
        }
        let element = self.declared.map_or(data.element(), Type::element);
        if shape.is_empty() {
            let number = data.to_scalar(element)?;
            return Ok((Type::Scalar(element.read_as()), Argument::Scalar(number)));
        }
        let array = data.to_array(element, &shape, memory)?;
        Ok((array.value_type(), Argument::Array(array)))
    }

    fn example(&self) -> String {
        let value = match self.dimensions() {
            None | Some(0) => "8",
            Some(1) => "zeros(8)",
            Some(2) => "zeros((8,8))",
            Some(_) => "zeros((8,8,8))",
        };
        format!("--arg \"{}={value}\"", self.name)
    }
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
