#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| exposure::fuzz::syntax(bytes));
