"""python -m papitrace: runs a script or a module unedited, with its calls recorded."""

from __future__ import annotations

import argparse
import atexit
import importlib.util
import os
import sys

from . import Coverage, Error, Profiler, _launch, _workers, config

RANK_VARIABLES = ("OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID")
FILTERS = [f"{v}_{s}" for v in ("include", "exclude") for s in ("functions", "modules", "files")]

# What starts the program, and imports for it, is not the program.
MACHINERY = ["runpy", "pkgutil", "zipimport", "importlib*", "_frozen_importlib*"]


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m papitrace", description=__doc__, allow_abbrev=False
    )
    add = parser.add_argument
    add("-o", "--output", metavar="FOLDER", help="folder of the trace")
    add("-e", "--events", help="counters to record, or none")
    for name in FILTERS:
        add("--" + name.replace("_", "-"), metavar="GLOBS", action="append", default=[])
    add("--max-depth", type=int, default=sys.maxsize, metavar="N", help="deepest call to record")
    add("--c-calls", action="store_true", help="record functions written in C too")
    add("--arguments", action="store_true", help="record arguments as parameters")
    add("--no-profile", action="store_true", help="record only marked regions and MPI")
    add("--coverage", metavar="FILE", help="save line and function counts, a file for each rank")
    add("-m", dest="module", nargs=argparse.REMAINDER, help="a module and its arguments")
    add("script", nargs=argparse.REMAINDER, help="a script and its arguments")
    return parser


def coverage_path(path: str) -> str:
    rank = next((os.environ[name] for name in RANK_VARIABLES if name in os.environ), None)
    stem, suffix = os.path.splitext(os.path.abspath(path))
    return stem + (f"-{rank}" if rank else "") + suffix


def save_coverage(coverage: Coverage, path: str, owner: int) -> None:
    coverage.stop()
    if os.getpid() == owner:
        coverage.save(path)


def has_module(name: str) -> bool:
    """Only the top package is looked for, as going deeper would run it unprofiled."""
    package = name.partition(".")[0]
    return bool(package) and importlib.util.find_spec(package) is not None


def main() -> None:
    parser = make_parser()
    options = parser.parse_args()
    if options.coverage and options.coverage.endswith(".py"):
        parser.error(f"--coverage would overwrite {options.coverage}; name a JSON file first")
    words = (options.module or []) + options.script
    sys.argv = words[1:] if words[:1] == ["--"] else words
    if not sys.argv or not (has_module if options.module else os.path.exists)(sys.argv[0]):
        parser.error(f"cannot find {sys.argv[0]}" if sys.argv else "name a script, or -m MODULE")
    filters = {name: ",".join(getattr(options, name)).split(",") for name in FILTERS}
    filters = {name: [g.strip() for g in globs if g.strip()] for name, globs in filters.items()}
    filters["exclude_modules"] += MACHINERY
    try:
        for name in ("output", "events"):
            if getattr(options, name):
                setattr(config, name, getattr(options, name))
        profiler = Profiler(
            max_depth=options.max_depth,
            c_calls=options.c_calls,
            arguments=options.arguments,
            **filters,
        )
    except (Error, ValueError) as error:
        parser.error(str(error))
    _workers.join_family(sys.argv[0])
    if options.coverage:
        coverage = Coverage(filters["include_files"] or "*", filters["exclude_files"])
        atexit.register(save_coverage, coverage, coverage_path(options.coverage), os.getpid())
        coverage.start()
    if not options.no_profile:
        _launch.profile_until_exit(profiler)
    _launch.run_as_main(sys.argv[0], bool(options.module))


if __name__ == "__main__":
    main()
