//! Virtual environments, and the chores that need them.

use crate::root;
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;
use std::process::Command;

const PEERS: &[&str] =
    &["pysiglib==4.1.*", "torch", "sig-rust", "sktime", "numba", "maturin", "setuptools", "wheel"];
const CHECKERS: &[&str] = &[
    "maturin",
    "numpy",
    "pytest",
    "ruff",
    "mypy",
    "pandas",
    "polars",
    "xarray",
    "pyarrow",
    "openpyxl",
    "scikit-learn",
    "distributed",
    "torch",
    "jax",
];

struct Environment(PathBuf);

impl Environment {
    /// The environment `target/<name>`, made if need be, with `packages` installed.
    fn new(name: &str, packages: &[&str]) -> Result<Self> {
        let environment = Self(root().join("target").join(name));
        if !environment.interpreter().exists() {
            run(Command::new(if cfg!(windows) { "python" } else { "python3" })
                .args(["-m", "venv"])
                .arg(&environment.0))?;
        }
        run(environment.module("pip", &["install", "--quiet"]).args(packages))?;
        Ok(environment)
    }

    fn interpreter(&self) -> PathBuf {
        self.0.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" })
    }

    fn module(&self, module: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.interpreter());
        command.args(["-m", module]).args(arguments).current_dir(root().join("crates/python"));
        command
    }

    /// Builds our wheel as a user would get it, with no target flags, and installs it.
    fn install_ours(&self) -> Result<()> {
        let wheels = root().join("target/wheels");
        if wheels.exists() {
            std::fs::remove_dir_all(&wheels)?;
        }
        run(self.module("maturin", &["build", "--release", "--out"]).arg(&wheels))?;
        let wheel = wheels.read_dir()?.next().context("maturin built no wheel")??.path();
        run(self
            .module("pip", &["install", "--quiet", "--force-reinstall", "--no-deps"])
            .arg(wheel))
    }
}

fn run(command: &mut Command) -> Result<()> {
    let status = command
        .status()
        .with_context(|| format!("{command:?} did not start; install Python 3.10 or later"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

pub fn check() -> Result<()> {
    let environment = Environment::new("python", CHECKERS)?;
    environment.install_ours()?;
    let checks: [(&str, &[&str]); 5] = [
        ("ruff", &["check", "--config", "pyproject.toml", ".", "../../benches"]),
        ("ruff", &["format", "--check", "--config", "pyproject.toml", ".", "../../benches"]),
        ("mypy", &["python/sigmoments", "../../benches/peers"]),
        ("mypy.stubtest", &["sigmoments._native"]),
        ("pytest", &["--quiet"]),
    ];
    checks
        .into_iter()
        .try_for_each(|(module, arguments)| run(&mut environment.module(module, arguments)))
}

pub fn peers(arguments: &[String]) -> Result<()> {
    let environment = Environment::new("peers", PEERS)?;
    // Its build script imports numpy without asking for it.
    run(&mut environment
        .module("pip", &["install", "--quiet", "--no-build-isolation", "iisignature"]))?;
    environment.install_ours()?;
    let mut command = Command::new(environment.interpreter());
    for (name, _) in
        std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("OPENBLAS_"))
    {
        command.env_remove(name);
    }
    run(command.arg("benches/peers/main.py").args(arguments).current_dir(root()))
}

/// The folder of the UCR and UEA data sets that sktime ships.
pub fn archive_folder() -> Result<PathBuf> {
    let environment = Environment::new("peers", &["sktime"])?;
    let output = Command::new(environment.interpreter())
        .args(["-c", "import sktime; print(sktime.__path__[0])"])
        .output()?;
    ensure!(output.status.success(), "sktime could not be imported");
    Ok(PathBuf::from(String::from_utf8(output.stdout)?.trim()).join("datasets/data"))
}
