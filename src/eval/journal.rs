//! A run's folder: `run.json` says what is asked, and `attempts.jsonl` what came of it.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::attempt::{Attempt, Trial};
use super::{Arm, Prices, Question};
use crate::chat::{Settings, Usage};
use crate::sources::{Lock, create_folder, read_bytes, read_json, write_json, written_by};

const PLAN: &str = "run.json";
const ATTEMPTS: &str = "attempts.jsonl";
pub const SUMMARY: &str = "summary.json";
pub const REPORT: &str = "report.html";
const COMMAND: &str = "eval";
/// For the attempts, which hold whole conversations.
const MAX_MEGABYTES: u64 = 1000;
pub const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub settings: Settings,
    pub attempts: u32,
    pub repeats: u32,
    pub max_turns: u32,
    pub prices: Option<Prices>,
    pub wording_digest: String,
    /// With a digest of what each shows the model.
    pub arms: BTreeMap<Arm, String>,
    pub questions: Vec<Question>,
}

#[derive(Serialize, Deserialize)]
struct PlanFile<T> {
    written_by: String,
    format_version: u32,
    plan: T,
}

pub struct Record {
    pub plan: Plan,
    pub(super) attempts: Vec<Attempt>,
}

/// Holds a lock on the folder for as long as it lives.
pub struct Journal {
    path: PathBuf,
    file: Mutex<File>,
    _lock: Lock,
}

impl Plan {
    fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(PLAN);
        ensure!(
            path.exists(),
            "{} does not exist; name the folder that `eval --out` wrote",
            path.display()
        );
        read_json(&path, COMMAND, FORMAT_VERSION).map(|file: PlanFile<Self>| file.plan)
    }

    /// A run may gain arms, questions and repeats. Any other change would mix two experiments.
    fn continue_from(&mut self, earlier: Self, record: &[Attempt]) -> Result<(), String> {
        let (old, new) = (&earlier.settings, &self.settings);
        let limits = new.max_output_tokens.zip(old.max_output_tokens);
        let changes = [
            (old.model != new.model, "--model"),
            (old.api != new.api, "--api"),
            (old.temperature != new.temperature, "--temperature"),
            // A higher limit changes no reply that was judged.
            (
                limits.is_some_and(|(new, old)| new < old),
                "--max-output-tokens",
            ),
            (earlier.attempts != self.attempts, "--attempts"),
            (earlier.max_turns != self.max_turns, "--max-turns"),
            (
                earlier.wording_digest != self.wording_digest,
                "--task or --feedback",
            ),
        ];
        let judged = || {
            record
                .iter()
                .filter(|made| made.verdict.outcome.is_judged())
        };
        let changed = changes.iter().find(|(differs, _)| *differs);
        if let Some((_, flag)) = changed.filter(|_| judged().next().is_some()) {
            return Err((*flag).to_owned());
        }
        for (arm, digest) in earlier.arms {
            let has_run = judged().any(|made| made.arm == arm);
            if has_run && *self.arms.entry(arm).or_insert_with(|| digest.clone()) != digest {
                return Err(format!("prompt in the arm `{arm}`"));
            }
        }
        self.repeats = judged()
            .map(|made| made.repeat)
            .fold(self.repeats, u32::max);
        self.prices = self.prices.or(earlier.prices);
        Ok(())
    }
}

impl Record {
    pub fn new(plan: Plan) -> Self {
        let attempts = Vec::new();
        Self { plan, attempts }
    }

    pub fn is_new(&self) -> bool {
        self.attempts.is_empty()
    }

    pub fn first_error(&self) -> Option<String> {
        (self.trials().iter()).find_map(|trial| trial.error()?.verdict.error.clone())
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let (plan, path) = (Plan::read(folder)?, folder.join(ATTEMPTS));
        let bytes = read_attempts(&path)?;
        let attempts = parse(whole_lines(&bytes), &path)?;
        Ok(Self { plan, attempts })
    }

    /// The plan with what the folder already has of it, if anything. Writes nothing.
    pub fn resumed(folder: &Path, plan: Plan) -> Result<Self> {
        match folder.join(PLAN).exists() {
            true => Self::read(folder)?.with_plan(plan, folder),
            false => Ok(Self::new(plan)),
        }
    }

    fn with_plan(self, mut plan: Plan, folder: &Path) -> Result<Self> {
        if let Err(change) = plan.continue_from(self.plan, &self.attempts) {
            bail!(
                "{} holds a run with another {change}; name a new folder with --out",
                folder.display()
            );
        }
        let attempts = self.attempts;
        Ok(Self { plan, attempts })
    }

    pub fn usage(&self) -> Usage {
        (self.attempts.iter().map(|made| made.usage)).fold(Usage::default(), Usage::plus)
    }

    /// Every trial of the plan, begun or not.
    pub(super) fn trials(&self) -> Vec<Trial<'_>> {
        let mut made: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for attempt in &self.attempts {
            let question = (attempt.id.clone(), attempt.question_digest.clone());
            (made
                .entry((question, attempt.arm, attempt.repeat))
                .or_default())
            .push(attempt);
        }
        let mut trials = Vec::new();
        for repeat in 1..=self.plan.repeats {
            for question in &self.plan.questions {
                let key = (question.id.clone(), question.digest());
                trials.extend(self.plan.arms.keys().map(|&arm| Trial {
                    question,
                    arm,
                    repeat,
                    attempts: made.remove(&(key.clone(), arm, repeat)).unwrap_or_default(),
                    max_attempts: self.plan.attempts,
                }));
            }
        }
        trials
    }
}

fn read_attempts(path: &Path) -> Result<Vec<u8>> {
    read_bytes(path, MAX_MEGABYTES).with_context(|| format!("cannot read {}", path.display()))
}

/// A kill can leave the last line unfinished.
fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memrchr(b'\n', bytes).map_or(0, |at| at + 1)]
}

fn parse(bytes: &[u8], path: &Path) -> Result<Vec<Attempt>> {
    let lines = bytes.split(|&byte| byte == b'\n').zip(1..);
    let attempts = lines
        .filter(|(line, _)| !line.trim_ascii().is_empty())
        .map(|(line, number)| {
            serde_json::from_slice(line).with_context(|| {
                let path = path.display();
                format!("{path}:{number} is damaged; delete that line, and those after it")
            })
        });
    attempts.collect()
}

impl Journal {
    /// Starts a run in the folder, or takes up the one that is there.
    pub fn open(folder: &Path, plan: Plan) -> Result<(Self, Record)> {
        let (path, is_begun) = (folder.join(ATTEMPTS), folder.join(PLAN).exists());
        for name in [ATTEMPTS, SUMMARY, REPORT] {
            ensure!(
                is_begun || !fs::metadata(folder.join(name)).is_ok_and(|file| file.len() > 0),
                "{} has a {name} and no {PLAN}, so it is no run's folder; name another with --out",
                folder.display()
            );
        }
        let earlier = is_begun.then(|| Plan::read(folder)).transpose()?;
        create_folder(folder)?;
        let cannot = || format!("cannot write {}", path.display());
        let lock = match Lock::try_for(folder) {
            Err(TryLockError::WouldBlock) => bail!(
                "another run is writing to {}; wait for it, or name another folder",
                folder.display()
            ),
            lock => lock.with_context(cannot)?,
        };
        let mut options = File::options();
        options.write(true).create(true).truncate(false);
        let mut file = options.open(&path).with_context(cannot)?;
        let bytes = read_attempts(&path)?;
        let whole = whole_lines(&bytes);
        let attempts = parse(whole, &path)?;
        let record = match earlier {
            Some(earlier) => Record {
                plan: earlier,
                attempts,
            }
            .with_plan(plan, folder)?,
            None => Record { plan, attempts },
        };
        file.set_len(whole.len() as u64).with_context(cannot)?;
        file.seek(SeekFrom::End(0)).with_context(cannot)?;
        let plan = PlanFile {
            written_by: written_by(COMMAND),
            format_version: FORMAT_VERSION,
            plan: &record.plan,
        };
        write_json(&folder.join(PLAN), &plan)?;
        let file = Mutex::new(file);
        Ok((
            Self {
                path,
                file,
                _lock: lock,
            },
            record,
        ))
    }

    pub(super) fn append(&self, attempt: &Attempt) -> Result<()> {
        let line = serde_json::to_string(attempt)? + "\n";
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let written: io::Result<()> = file
            .write_all(line.as_bytes())
            .and_then(|()| file.sync_data());
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}
