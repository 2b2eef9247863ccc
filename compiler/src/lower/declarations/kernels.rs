//! Which kernels can be launched directly, and what do they take?

use super::{Declarations, Header, ParameterGuesses, Role};
use crate::lower::Side;
use crate::names::{Meaning, Names, ScopeId};
use crate::types::{Rules, Value};
use crate::{KernelParameter, KernelSignature};

impl Declarations {
    pub(crate) fn kernel_signatures(&self, names: &Names<'_>) -> Vec<KernelSignature> {
        let context = self.context(names);
        let guesses = ParameterGuesses::of(names, self);
        let signature = |(name, scope, header): (&str, ScopeId, &Header)| {
            let parameters = header
                .parameters
                .iter()
                .enumerate()
                .map(|(index, parameter)| KernelParameter {
                    name: parameter.name.clone(),
                    annotation: parameter
                        .annotation
                        .and_then(|it| it.expected.usual_type(Rules::TK).machine_type()),
                    declared: parameter.annotation.and_then(|it| {
                        let rules = context.rules(scope, Side::Device);
                        it.expected.usual_type(rules).debug_type()
                    }),
                    used_as_array: guesses
                        .array_type(scope, index)
                        .map(|array| array.dimensions),
                    default: match &parameter.default {
                        Some(Value::Constant(constant)) => Some(constant.cast(constant.dtype())),
                        _ => None,
                    },
                });
            KernelSignature {
                name: name.to_owned(),
                parameters: parameters.collect(),
                typing: names.files[names.scopes[scope].file].typing,
            }
        };
        self.kernels(names).into_iter().map(signature).collect()
    }

    /// The kernels that the main file defines or imports, each under its name there, in order.
    pub(crate) fn kernels<'a>(&'a self, names: &Names<'a>) -> Vec<(&'a str, ScopeId, &'a Header)> {
        let kernel = |(&name, &meaning)| {
            let Meaning::Function(scope) = names.last_definition(meaning) else {
                return None;
            };
            let header = self.header(scope).filter(|it| it.role == Role::Kernel)?;
            Some((name, scope, header))
        };
        let mut kernels: Vec<_> = names.scopes[ScopeId::MAIN]
            .bindings
            .iter()
            .filter_map(kernel)
            .collect();
        kernels.sort_by_key(|&(name, scope, _)| (scope, name));
        kernels
    }
}
