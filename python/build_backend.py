"""Lets pip build papitrace with its own configure and make, and nothing from an index.

CONFIGURE_OPTIONS in the environment, such as MPICC=..., are passed on.
"""

from __future__ import annotations

import base64
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

LIBRARY = "libpapitrace.so.0"
VERSION = re.findall(r"AC_INIT\(\[papitrace\], \[(.*?)\]", Path("configure.ac").read_text())[0]


def build(scratch: Path) -> Path:
    """Works on a copy, so that the checkout stays as it is."""
    source, objects = scratch / "source", scratch / "objects"
    leftovers = (
        ".git",
        "build",
        "build-[!a]*",
        "build-as*",
        "config.status",
        "*.o",
        "*.lo",
        "*.la",
    )
    shutil.copytree(".", source, ignore=shutil.ignore_patterns(*leftovers))
    if not (source / "configure").exists():
        if not shutil.which("autoreconf"):
            raise SystemExit("papitrace needs autoconf, automake and libtool to build from git")
        subprocess.run(["autoreconf", "--install"], cwd=source, check=True)
    objects.mkdir()
    options = ["--with-python", f"PYTHON={sys.executable}", "FC=no", "--disable-static"]
    options += shlex.split(os.environ.get("CONFIGURE_OPTIONS", ""))
    subprocess.run([str(source / "configure"), *options], cwd=objects, check=True)
    subprocess.run(["make", f"-j{os.cpu_count()}"], cwd=objects, check=True)
    return objects


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    tag = f"{python}-{python}{sys.abiflags}-{re.sub(r'[-.]', '_', sysconfig.get_platform())}"
    info = f"papitrace-{VERSION}.dist-info"
    with tempfile.TemporaryDirectory() as scratch:
        objects = build(Path(scratch))
        files = {f"papitrace/{p.name}": p.read_bytes() for p in objects.glob("stage/papitrace/*.*")}
        libraries = objects / "lib/.libs"
        for file in [libraries / LIBRARY, *libraries.glob("papitrace/mpi/*")]:
            for folder in ("papitrace", f"papitrace-{VERSION}.data/data/lib"):
                files[f"{folder}/{file.relative_to(libraries)}"] = file.read_bytes()
        files[f"papitrace-{VERSION}.data/scripts/papitrace"] = (
            objects / "tools/papitrace"
        ).read_bytes()
    files[f"{info}/METADATA"] = (
        f"Metadata-Version: 2.1\nName: papitrace\nVersion: {VERSION}\nLicense: BSD-3-Clause\n"
        "Summary: Records code regions, PAPI counters and MPI calls into OTF2 traces\n"
        "Requires-Python: >=3.9\n"
    ).encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()

    record = ""
    for path, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        record += f"{path},sha256={digest},{len(content)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    name = f"papitrace-{VERSION}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory) / name, "w") as wheel:
        for path, content in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100755 if "/scripts/" in path else 0o100644) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return name
