pub(crate) fn serve(_: Option<crate::session::Model>, _: Option<crate::session::Harness>) -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}
