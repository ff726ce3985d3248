use super::{Location, same_name};

/// Where a list is declared, which tells it from a namesake.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Declaration {
    pub location: Location,
    /// The project's name, or empty outside every project.
    pub project: String,
}

impl Declaration {
    /// `home` is the project's name, or some of the folders and the file on the way to it.
    pub fn is_in(&self, home: &str) -> bool {
        let (own, wanted) = (self.path_parts(), parts(home));
        let is_wanted = |run: &[String]| run.iter().zip(&wanted).all(|(a, b)| same_name(a, b));
        !wanted.is_empty()
            && (same_name(&self.project, home) || own.windows(wanted.len()).any(is_wanted))
    }

    /// The shortest `home` that has this declaration and none of the others: the project's name if
    /// that will do, or else a part of the path.
    pub fn home_among(&self, others: &[&Self]) -> String {
        let own = self.path_parts();
        let runs = (1..=own.len()).flat_map(|length| own.windows(length).map(|run| run.join("/")));
        let mut homes = [self.project.clone()].into_iter().chain(runs);
        let is_own =
            |home: &String| self.is_in(home) && !others.iter().any(|other| other.is_in(home));
        homes.find(is_own).unwrap_or_else(|| own.join("/"))
    }

    fn path_parts(&self) -> Vec<String> {
        parts(&self.location.file.to_string_lossy())
    }
}

fn parts(path: &str) -> Vec<String> {
    let named = path
        .split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "." | ".."));
    named.map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn declared(project: &str, file: &str) -> Declaration {
        Declaration {
            location: Location::file(Path::new(file)),
            project: project.to_owned(),
        }
    }

    #[test]
    fn a_project_tells_namesakes_apart_and_else_a_folder() {
        let own = declared("Loans", "../api/Loans/State.cs");
        assert_eq!(
            own.home_among(&[&declared("Jobs", "../jobs/State.cs")]),
            "Loans"
        );
        assert_eq!(
            own.home_among(&[&declared("Loans", "../jobs/Loans/State.cs")]),
            "api"
        );
        assert!(own.is_in("API\\loans") && !own.is_in("ap") && !own.is_in(""));
    }
}
