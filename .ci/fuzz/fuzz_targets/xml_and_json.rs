#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| schemagloss::fuzzing::xml_and_json(text));
