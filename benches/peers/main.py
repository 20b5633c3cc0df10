"""Times sigmoments beside its peers, in one run. Use `cargo xtask peers [PART ...]`."""

import argparse
import os
import platform
from functools import partial
from importlib.metadata import version
from pathlib import Path

import gradients
import recordings
import scaling
import sweep
import table

PARTS = {"table": table.run, "sweep": sweep.run, "scaling": scaling.run, "gradients": gradients.run}


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    fields = {key.strip(): value for key, _, value in (line.partition(": ") for line in lines)}
    flags = fields.get("flags", "").split()
    best = next((name for name in ("avx512f", "avx2") if name in flags), platform.machine())
    model = fields.get("model name", platform.processor())
    family = f" (family {fields['cpu family']})" if "cpu family" in fields else ""
    return f"{model}{family}, {os.cpu_count()} cores, {best.upper()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument(
        "--only", default="", help="time only the rows with this text; save nothing"
    )
    parser.add_argument("--ucr", type=Path, help="the UCR archive, for the part called recordings")
    arguments = parser.parse_args()
    parts = dict(PARTS)
    if arguments.ucr:
        parts["recordings"] = partial(recordings.run, archive=arguments.ucr)
    elif "recordings" in arguments.parts:
        parser.error("recordings needs the folder of the UCR archive; give it as --ucr FOLDER")
    packages = ("pysiglib", "iisignature", "sig-rust", "sktime", "numpy")
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    level = os.environ.get("SIGMOMENTS_SIMD")
    prefix, suffix = (f"SIGMOMENTS_SIMD={level} ", f"-{level}") if level else ("", "")
    for name in arguments.parts or parts:
        page = parts[name](arguments.only)
        if not arguments.only:
            command = f"{prefix}cargo xtask peers {name}" + " --ucr FOLDER" * (name == "recordings")
            footer = f"Written by `{command}` on {hardware()}, with {versions}."
            Path(f"docs/results/peers-{name}{suffix}.md").write_text(f"{page}\n\n{footer}\n")


if __name__ == "__main__":
    main()
