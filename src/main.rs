fn main() -> std::process::ExitCode {
    exposure::run()
}
