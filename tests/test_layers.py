"""Imports point one way."""

import ast
import subprocess
import sys
from pathlib import Path

import hardcase

PACKAGE = Path(hardcase.__file__).parent
LAYERS = [
    {"errors", "arrays", "jit", "seeds", "settings", "syntax", "plugins"},
    {"problems"},
    {"tasks", "formats"},
    {"llm", "execution"},
    {"search"},
    {"reports", "methods"},
    {"api"},
    {"experiments", "__init__"},
    {"cli"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}


def imports():
    for path in PACKAGE.rglob("*.py"):
        importer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((path, importer, f"{prefix}{alias.name}".split(".")) for alias in node.names)


def test_a_package_imports_only_those_below_it():
    upward = [
        (path, name)
        for path, importer, (top, *name) in imports()
        if top == "hardcase" and name and name[0] != importer and HEIGHT[name[0]] >= max(HEIGHT[importer], 1)
    ]
    assert upward == []


def test_only_the_command_line_imports_hydra():
    assert {importer for _, importer, name in imports() if name[0] == "hydra"} == {"cli"}


def test_the_sandbox_loads_nothing_heavy():
    shells = [f"hardcase.tasks.shells.{path.stem}" for path in PACKAGE.glob("tasks/shells/[!_]*.py")]
    code = f"import sys, hardcase.execution.zygote, {', '.join(shells)}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "numpy" in loaded
    assert not loaded & {"numba", "pydantic", "scipy", "litellm", "omegaconf"}


def test_numba_starts_only_for_a_compiled_function():
    code = """
import sys, numpy as np, hardcase.cli.discover, hardcase.tasks.colony.white_box, hardcase.tasks.gls
from hardcase.problems import flowshop, tsp
tsp.TSP.reference(tsp.uniform(np.random.default_rng(0), 5))
print("numba" in sys.modules, flowshop.neh_makespan(flowshop.Shop(np.array([[3, 1], [1, 3]]))))
print("numba" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["False", "5.0", "True"]


def test_numbas_start_is_not_charged_to_an_execution():
    """The clock stands still, but for the minute that it gains once numba is there."""
    code = """
import sys, time
from hardcase.execution.job import Job, execute
from hardcase.execution.program import Program
from tests.support.engine import make_task
task = make_task("tsp_aco", "task.iterations=2")
program = Program.parse(next(iter(task.classical.values())), task)
time.thread_time = lambda: 60.0 * ("numba" in sys.modules)
print(execute(Job(task, program, task.environments("train")[:1], 30), False)[0].seconds, time.thread_time())
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=Path(__file__).parents[1])
    seconds, clock = map(float, printed.split())
    assert seconds < clock == 60
