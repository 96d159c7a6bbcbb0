"""Hardcase as users install it, away from the checkout."""

import os
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from hardcase.api import configs
from tests.support.engine import read_csv

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    (built,) = WheelBuilder(str(ROOT)).build(
        directory=str(tmp_path_factory.mktemp("dist")), versions=["standard"]
    )
    return Path(built)


def run(*arguments, **options):
    ended = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, timeout=600, **options)
    assert ended.returncode == 0, ended.stderr
    return ended


def test_the_wheel_holds_every_file_of_the_package_and_nothing_else(wheel):
    expected = {
        f"{prefix}/{path.relative_to(ROOT / folder)}"
        for folder, prefix in (("src/hardcase", "hardcase"), ("conf", "hardcase/conf"))
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def git_url(folder):
    """Of a repository with the files as they are now, committed or not."""
    for name in ("src", "conf"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-C", folder
    for step in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        run(*git, *step)
    return f"git+{folder.as_uri()}"


@pytest.mark.full
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_works_from_any_folder_without_writing_to_itself(source, wheel, tmp_path):
    """The libraries are borrowed from this environment, so nothing is downloaded."""
    venv.create(home := tmp_path / "venv", with_pip=True)
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    env = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache"), "PYTHONPATH": ""}
    wanted = wheel if source == "wheel" else git_url(tmp_path / "repository")
    offline = "--no-index", "--no-deps", "--no-build-isolation", "--no-compile", "--ignore-installed"
    run(home / "bin/python", "-m", "pip", "install", *offline, wanted, env=env)
    for folder in {path.parent for path in (packages / "hardcase").rglob("*.py")}:
        (folder / "__pycache__").touch()  # stops a cache being written there, even by root

    (elsewhere := tmp_path / "some folder").mkdir()
    there = {"cwd": elsewhere, "env": env}
    found = run(home / "bin/python", "-c", "import hardcase; print(hardcase.__file__)", **there).stdout
    assert Path(found.strip()).is_relative_to(packages)
    run(home / "bin/discover", "task=flowshop", "budget=smoke", "budget.candidates=8", **there)
    run(home / "bin/evaluate", **there)
    rows = read_csv(elsewhere / "outputs/report/losses.csv")
    assert {(row["split"], row["status"]) for row in rows} >= {("heldout", "ok"), ("public", "ok")}
    assert (elsewhere / "outputs/report/index.html").exists()
    assert list((tmp_path / "cache").rglob("*.nbi"))


@pytest.mark.parametrize(
    ("line", "group"),
    [
        ("discover task=cvrp method=", "method"),
        pytest.param("discover executor=", "executor", marks=pytest.mark.full),
        pytest.param("evaluate task=", "task", marks=pytest.mark.full),
    ],
)
def test_bash_completes_the_choices(line, group, tmp_path):
    name, *words = line.split()
    script = f"""
        eval "$({name} -sc install=bash)"
        COMP_LINE='{line}' COMP_POINT={len(line)} COMP_CWORD={len(words)}
        $(complete -p {name} | sed 's/.*-F //')
        echo "${{COMPREPLY[@]}}"
    """
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    offered = run("bash", "-c", script, cwd=tmp_path, env=env).stdout.split()
    assert sorted(offered) == sorted(f"{group}={choice}" for choice in configs.choices(group))
