"""The import allow-list and the check of a program's syntax tree.

It keeps a program from the obvious ways out and from the shell's variables. It is no proof: on Linux
the kernel's confinement stands behind it.
"""

import ast
import string
from collections.abc import Iterator

from hardcase.errors import ProgramFault
from hardcase.execution.wire import WITHHELD_BUILTINS

STANDARD_MODULES = (
    *("bisect", "collections", "copy", "dataclasses", "functools", "heapq"),
    *("itertools", "math", "operator", "random", "statistics", "typing"),
)
SUBPACKAGES = {
    "numpy": {"fft", "lib", "linalg", "ma", "polynomial", "random", "typing"},
    "scipy": {
        *("cluster", "fft", "integrate", "interpolate", "linalg", "ndimage"),
        *("optimize", "signal", "sparse", "spatial", "special", "stats"),
    },
}

_LAZY_MODULES = (("scipy.sparse", "csgraph"), ("scipy.sparse", "linalg"))

_HARMLESS_DUNDERS = {
    "__all__",
    "__name__",
    "__init__",
    "__slots__",
    "__doc__",
    "__future__",
    "__getitem__",
    "__len__",
}
_NEVER = {
    # Frames and code
    *("gi_frame", "gi_code", "cr_frame", "cr_code", "ag_frame", "ag_code", "tb_frame"),
    *("f_back", "f_locals", "f_globals", "f_builtins"),
    # Attributes or code from strings
    *("attrgetter", "methodcaller", "get_type_hints", "ForwardRef", "make_dataclass", "format_map"),
    *("singledispatch", "singledispatchmethod", "update_wrapper"),
    *("evaluate_forward_ref", "get_args", "evaluate_bound", "evaluate_constraints"),
    # Modules that the allowed ones import
    *("sys", "os", "builtins", "inspect", "importlib", "pickle", "subprocess", "ctypes", "ctypeslib"),
    *("cffi", "f2py", "distutils", "as_strided", "npyio"),
    # Files, entropy, and tables that would outlast an execution
    *("fromfile", "tofile", "memmap", "loadtxt", "savetxt", "genfromtxt", "fromregex", "DataSource"),
    *("SystemRandom", "urandom", "sctypeDict", "typecodes", "set_printoptions", "set_bit_generator"),
}
_NEVER_ON_MODULES = {"load", "save", "savez", "savez_compressed", "core", "io", "testing", "test"}


def screen(nodes: list[ast.AST], bound: set[str]) -> None:
    """Raises `ProgramFault` with the first thing that a program may not do."""
    imported = {
        (alias.asname or alias.name).partition(".")[0]
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    withheld = WITHHELD_BUILTINS - bound
    lookups = {node.func for node in nodes if isinstance(node, ast.Call) and _is_plain_lookup(node)}
    for node in nodes:
        if node not in lookups and (offence := _offence(node, imported, withheld)):
            raise ProgramFault("forbidden", offence)


def bound_names(nodes: list[ast.AST]) -> set[str]:
    """Every name that the program gives a value, in any scope."""
    names = set()
    for node in nodes:
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
    return names


def modules_used(nodes: list[ast.AST]) -> tuple[str, ...]:
    """What to import before the clock starts, subpackages that load on first use included."""
    modules = {
        path for node in nodes if isinstance(node, ast.Import | ast.ImportFrom) for path in _paths(node)
    }
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    for package in SUBPACKAGES.keys() & {path.partition(".")[0] for path in modules}:
        modules.update(f"{package}.{name}" for name in SUBPACKAGES[package] & attributes)
    for parent, inner in _LAZY_MODULES:
        if parent in modules and inner in attributes | {
            node.name for node in nodes if isinstance(node, ast.alias)
        }:
            modules.add(f"{parent}.{inner}")
    return tuple(sorted(modules))


def _paths(node: ast.Import | ast.ImportFrom) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
        return
    module = "." * node.level + (node.module or "")
    yield module
    yield from (f"{module}.{alias.name}" for alias in node.names if alias.name in SUBPACKAGES.get(module, ()))


def _offence(node: ast.AST, imported: set[str], withheld: frozenset[str]) -> str | None:
    if isinstance(node, ast.Name):
        banned = node.id in withheld or node.id in ("getattr", "hasattr") or _is_special(node.id)
        return f"`{node.id}` is not allowed" if banned else None
    if isinstance(node, ast.Attribute):
        return _attribute_offence(node, imported)
    if isinstance(node, ast.Import | ast.ImportFrom):
        return _import_offence(node)
    if isinstance(node, ast.MatchClass):
        return next((f"`{name}` is not allowed" for name in node.kwd_attrs if _is_off_limits(name)), None)
    return None


def _import_offence(node: ast.Import | ast.ImportFrom) -> str | None:
    for path in _paths(node):
        package, *inner = path.split(".")
        known = package in STANDARD_MODULES or package == "__future__"
        if package in SUBPACKAGES:
            known = not inner or inner[0] in SUBPACKAGES[package]
        if not known or any(map(_is_off_limits, inner)):
            return f"importing `{path}` is not allowed"
    if isinstance(node, ast.ImportFrom):
        for alias in node.names:
            starred = alias.name == "*" and node.module not in ("math", "itertools", "heapq", "bisect")
            if starred or _is_off_limits(alias.name) or alias.name in _NEVER_ON_MODULES:
                return f"importing `{alias.name}` from `{node.module}` is not allowed"
    return None


def _attribute_offence(node: ast.Attribute, imported: set[str]) -> str | None:
    root = node.value
    while isinstance(root, ast.Attribute):
        root = root.value
    owner = root.id if isinstance(root, ast.Name) else None
    if owner in imported and not isinstance(node.ctx, ast.Load):
        return f"assigning to `{ast.unparse(node)}` would change an imported module"
    if node.attr == "format":
        return None if _has_plain_fields(node.value) else "`.format` needs a literal with plain fields"
    if _is_off_limits(node.attr, private=owner in imported) or (
        owner in imported and node.attr in _NEVER_ON_MODULES
    ):
        return f"`.{node.attr}` is not allowed"
    return None


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__") and name not in _HARMLESS_DUNDERS


def _is_off_limits(name: str, private: bool = True) -> bool:
    hidden = private and name.startswith("_") and name not in _HARMLESS_DUNDERS
    return hidden or _is_special(name) or name.lstrip("_") in _NEVER


def _is_plain_lookup(call: ast.Call) -> bool:
    """`hasattr(f, "cache")` and the like, which are as safe as `f.cache`."""
    match call:
        case ast.Call(ast.Name("getattr" | "hasattr"), [subject, ast.Constant(str(name)), *_]):
            unsafe = _is_off_limits(name, private=False) or name == "format"
            return not (unsafe or isinstance(subject, ast.Starred))
        case ast.Call(ast.Attribute(ast.Name("operator"), "attrgetter"), [ast.Constant(str(name))]):
            return name.isidentifier() and not (_is_off_limits(name) or name == "format")
    return False


def _has_plain_fields(template: ast.expr) -> bool:
    """A format field such as `{0.gi_frame}` looks up attributes, out of this check's sight."""
    if not (isinstance(template, ast.Constant) and isinstance(template.value, str)):
        return False
    try:
        fields = list(string.Formatter().parse(template.value))
    except ValueError:
        return False
    return not any("." in (name or "") or "{" in (spec or "") for _, name, spec, _ in fields)
