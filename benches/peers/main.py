"""Times sigmoments beside its peers, in one run. Use `cargo xtask peers [PART ...]`."""

import argparse
import os
import platform
from importlib.metadata import version
from pathlib import Path

import scaling
import sweep
import table

PARTS = {"table": table.run, "sweep": sweep.run, "scaling": scaling.run}


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    fields = {key.strip(): value for key, _, value in (line.partition(": ") for line in lines)}
    flags = fields.get("flags", "").split()
    best = next((name for name in ("avx512f", "avx2") if name in flags), platform.machine())
    level = os.environ.get("SIGMOMENTS_SIMD", best).upper()
    return f"{fields.get('model name', platform.processor())}, {os.cpu_count()} cores, {level}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument(
        "--only", default="", help="time only the rows with this text; save nothing"
    )
    arguments = parser.parse_args()
    packages = ("pysiglib", "iisignature", "sig-rust", "sktime", "numpy")
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    for name in arguments.parts or PARTS:
        page = PARTS[name](arguments.only)
        if not arguments.only:
            footer = f"Written by `cargo xtask peers {name}` on {hardware()}, with {versions}."
            Path(f"docs/results/peers-{name}.md").write_text(f"{page}\n\n{footer}\n")


if __name__ == "__main__":
    main()
