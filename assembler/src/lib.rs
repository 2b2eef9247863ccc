//! The tgc instruction set, and its text and binary forms.
