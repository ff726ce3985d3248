fn main() -> std::process::ExitCode {
    schemagloss::run_command_line()
}
