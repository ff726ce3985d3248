//! `schemagloss completions`

use crate::project::{Project, assert_contains};

#[test]
fn each_shell_learns_the_commands_and_their_flags() {
    let project = Project::new(&[]);
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = project.run(&format!("completions {shell}")).succeeds();
        assert_contains(&script.stdout, "explain");
        assert_contains(&script.stdout, "include-tests");
    }
    project.run("completions cmd").fails_with("powershell");
}
