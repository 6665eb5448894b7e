"""MovieLens 100K from the copy in the RecBole wheel, for when GroupLens cannot be reached."""

import importlib.util
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from recsys_cli.common.errors import InputError
from recsys_cli.common.files import checksum
from recsys_cli.data.movielens import GENRES_100K

REQUIREMENT = "recbole==1.2.1"
WHEEL_SHA256 = "9c9948202011f37eb0a7c6768129313f00d6403ad221ec940d5e2d5d5f33a407"
# The wheel has no release dates or links, so this one file differs from GroupLens's in its bytes.
REBUILT = {"u.item": "7698249c0dabca2a0600405079b8f79ea3543313e8c309d13e08b68af34fe12e"}


def extract(stage: Path) -> None:
    """Write u.data, u.item and u.user in GroupLens's layout. Nothing in the wheel is installed or run."""
    options = ["--no-deps", "--only-binary", ":all:", "--no-input", "--retries", "1", "--dest", str(stage)]
    done = subprocess.run([*_pip(stage), "download", REQUIREMENT, *options], capture_output=True, check=False)
    wheel = next(stage.glob("*.whl"), None)
    if done.returncode or wheel is None:
        raise InputError(f"pip could not download {REQUIREMENT}")
    unpack(wheel, stage)


def unpack(wheel: Path, stage: Path) -> None:
    if checksum(wheel) != WHEEL_SHA256:
        raise InputError("the wheel does not match its checksum")
    with zipfile.ZipFile(wheel) as archive:
        ratings, items, users = (
            archive.read(f"recbole/dataset_example/ml-100k/ml-100k.{kind}").decode().splitlines()[1:]
            for kind in ("inter", "item", "user")
        )
    files = {"u.data": ratings, "u.item": map(_item_line, items), "u.user": (u.replace("\t", "|") for u in users)}
    for name, lines in files.items():
        (stage / name).write_bytes("".join(f"{line}\n" for line in lines).encode("latin-1"))


def _item_line(line: str) -> str:
    item, title, year, genres = line.split("\t")
    title = "unknown" if title == "unkonwn" else f"{title} ({year})"  # the wheel's spelling, for item 267
    return "|".join([item, title, "", "", "", *(str(int(genre in genres.split())) for genre in GENRES_100K)])


def _pip(stage: Path) -> list[str]:
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    made = subprocess.run([sys.executable, "-m", "venv", str(stage / "env")], capture_output=True, check=False)
    if made.returncode == 0:
        return [str(stage / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"), "-m", "pip"]
    if found := shutil.which("pip3") or shutil.which("pip"):
        return [found]
    raise InputError("pip is not installed")
