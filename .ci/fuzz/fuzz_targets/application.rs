#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| schemagloss::fuzzing::application(text));
