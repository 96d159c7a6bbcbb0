"""Python's and NumPy's rules for the kind of a result. None stands for a kind that is not known."""

import ast
from collections.abc import Callable, Sequence

from hardcase.llm.mutator.kinds import GENERATOR, INTEGER, Dtype, Kind, Shape, broadcast
from hardcase.llm.mutator.primitives import PAIRS, PRIMITIVES
from hardcase.llm.mutator.trees import Call, number

KindOf = Callable[[ast.expr], Kind | None]

REDUCTIONS = {"sum", "mean", "min", "max", "std", "var", "median", "ptp", "prod", "norm", "amin", "amax"}
CONVERSIONS = {"array", "asarray", "copy", "float", "astype"}
_SIGN_KEEPING = {"tanh", "log1p", "floor", "ceil", "round", "sign", "cumsum", "roll", "flip", "sort"}
_NONNEGATIVE = {"abs", "absolute", "exp", "sqrt", "square", *PRIMITIVES}
UNARY = {"log", "log2", "sin", "cos", "nan_to_num", "gradient", "accumulate"} | _SIGN_KEEPING | _NONNEGATIVE
BINARY = {"maximum", "minimum", "power", "divide", "multiply", "add", "subtract", "hypot", "arctan2", "clip"}
FILLED = {"zeros", "ones", "empty", "full"}


def elementwise(operands: Sequence[Kind | None], nonnegative: bool = True) -> Kind | None:
    """With `nonnegative`, the operation gives nothing negative from operands that are not."""
    known = [operand for operand in operands if operand]
    if not known or len(known) < len(operands):
        return None
    if any(each.form in ("list", "set") for each in known) and not any(
        each.form == "array" and each.shape for each in known
    ):
        return None
    return Kind(
        broadcast(*(each.shape for each in known)),
        "float" if any(each.dtype == "float" for each in known) else "int",
        nonnegative=nonnegative and all(each.nonnegative for each in known),
        masked=any(each.masked for each in known),
    )


def arithmetic(node: ast.BinOp, left: Kind | None, right: Kind | None) -> Kind | None:
    result = elementwise([left, right], nonnegative=not isinstance(node.op, ast.Sub))
    if not (result and left and right):
        return None
    match node.op:
        case ast.MatMult():
            return None
        case ast.BitAnd() | ast.BitOr() | ast.BitXor():
            return result._replace(dtype=left.dtype)
        case ast.Div():
            return result._replace(dtype="float", masked=left.masked)
        case ast.Pow():
            return result._replace(nonnegative=left.nonnegative or number(node.right) == 2)
        case ast.Add() | ast.Sub() if left.counts and type(step := number(node.right)) is int:
            return result._replace(
                counts=f"{left.counts}{'+' if isinstance(node.op, ast.Add) else '-'}{step}"
            )
    return result


def index_parts(index: ast.expr) -> list[ast.expr]:
    match index:
        case ast.Tuple(parts) | ast.Call(ast.Attribute(attr="ix_"), parts):
            return parts
    return [index]


def is_new_axis(part: ast.expr) -> bool:
    return (isinstance(part, ast.Constant) and part.value is None) or getattr(part, "attr", "") == "newaxis"


def subscript(base: Kind, index: ast.expr, kind_of: KindOf) -> Kind | None:
    axes, shape = list(base.shape), list[str]()
    gathered = None  # Where the index arrays, which broadcast together, put their axes.
    for part in index_parts(index):
        if is_new_axis(part):
            shape.append("1")
        elif not axes:
            return None
        elif isinstance(part, ast.Slice):
            whole = not (part.lower or part.upper) and (not part.step or number(part.step) == -1)
            axis = axes.pop(0)
            shape.append(axis if whole else f"{axis}[{ast.unparse(part)}]")
        elif (kind := kind_of(part)) is None:
            return None
        elif kind.dtype == "bool":
            del axes[: len(kind.shape)]
            shape.append(f"where({ast.unparse(part)})")
        else:
            del axes[0]
            if gathered is None or isinstance(index, ast.Call):
                gathered = slice(len(shape), len(shape) + len(kind.shape)) if kind.shape else None
                shape += kind.shape
            else:
                shape[gathered] = joint = broadcast(tuple(shape[gathered]), kind.shape)
                gathered = slice(gathered.start, gathered.start + len(joint))
    result = (*shape, *axes)
    return base._replace(shape=result, form=base.form if result else "array")


def called(call: Call, kind_of: KindOf, fresh_axis: str) -> Kind | None:
    """`fresh_axis` names an axis whose length only this call knows."""
    name, kinds = call.name, [kind_of(argument) for argument in call.arguments]
    first = kinds[0] if kinds else None
    if name == "default_rng":
        return GENERATOR
    if name == "len":
        return INTEGER._replace(counts=first.shape[0] if first and first.shape else None)
    if name in ("range", "arange") and kinds:
        axis = first.counts if first and len(kinds) == 1 else None
        return INTEGER._replace(
            shape=(axis or fresh_axis,), form="list" if call.builtin else "array", indexes=axis
        )
    if name.removesuffix("_like") in FILLED and kinds:
        shape = (first and first.shape) if "_" in name else _shape(call.arguments[0], kind_of, fresh_axis)
        fill = kinds[1] if name.startswith("full") and len(kinds) > 1 else None
        masked = bool(fill and fill.masked)
        return (
            Kind(shape, _dtype(call, "float"), nonnegative=name[0] == "o", masked=masked) if shape else None
        )
    if first is None:
        return None
    if first is GENERATOR:
        shape = _shape(call.arguments[1], kind_of, fresh_axis) if len(kinds) == 2 else ()
        known = name in ("random", "standard_normal") and shape is not None
        return Kind(shape or (), nonnegative=name == "random") if known else None
    if name in ("min", "max") and call.builtin and len(kinds) > 1:
        return elementwise(kinds)
    if name in ("min", "max", "sum") and call.builtin:
        return first.element
    if name in REDUCTIONS or name in ("argmin", "argmax", "any", "all"):
        return _reduced(call, first)
    if name in CONVERSIONS or name in ("fromiter", "int"):
        dtype = _dtype(call, "int" if name == "int" else "float" if name == "float" else first.dtype)
        return first._replace(dtype=dtype, form=first.form if name == "copy" else "array")
    if name in ("list", "tolist", "sorted", "set"):
        return first._replace(form="set" if name == "set" else "list")
    if name == "argsort" and first.shape:
        return INTEGER._replace(shape=first.shape, indexes=first.shape[-1])
    if name == "flatnonzero" and first.shape:
        return INTEGER._replace(shape=(fresh_axis,), indexes=first.shape[0])
    if name in ("ravel", "flatten"):
        return first._replace(shape=("*".join(axis for axis in first.shape if axis != "1"),))
    if name in ("tile", "broadcast_to", "reshape") and len(kinds) == 2:
        shape = _shape(call.arguments[1], kind_of, fresh_axis)
        return (
            shape and first._replace(shape=broadcast(first.shape, shape) if name == "tile" else shape)
        ) or None
    if name == PAIRS:
        return elementwise([first._replace(shape=(*first.shape, "1")), first])
    if name == "interp":
        return Kind(first.shape)
    if name == "outer" and len(kinds) == 2 and kinds[1]:
        return elementwise([first._replace(shape=(*first.shape, "1")), kinds[1]])
    if name == "where" and len(kinds) == 3:
        return elementwise([first._replace(nonnegative=True, masked=False), *kinds[1:]])
    if name in BINARY:
        return elementwise(kinds, nonnegative=name not in ("subtract", "arctan2"))
    if name in UNARY or (name == "diff" and "prepend" in call.keywords):
        nonnegative = name in _NONNEGATIVE or (name in _SIGN_KEEPING and first.nonnegative)
        return Kind(first.shape, nonnegative=nonnegative, masked=first.masked)
    return None


def _reduced(call: Call, operand: Kind) -> Kind | None:
    given = call.keywords.get("axis") or next(iter(call.arguments[1:]), None)
    axis, rank = number(given), len(operand.shape)
    if given is None:
        gone = range(rank)
    elif isinstance(axis, int) and -rank <= axis < rank:
        gone = range(axis % rank, axis % rank + 1)
    else:
        return None
    kept = [name if at not in gone else "1" for at, name in enumerate(operand.shape)]
    shape = tuple(name for at, name in enumerate(kept) if at not in gone or "keepdims" in call.keywords)
    if call.name.startswith("arg"):
        return INTEGER._replace(shape=shape, indexes=operand.shape[gone[0]] if len(gone) == 1 else None)
    if call.name in ("any", "all"):
        return Kind(shape, "bool")
    nonnegative = operand.nonnegative or call.name in ("std", "var", "ptp", "norm")
    return Kind(shape, nonnegative=nonnegative, masked=operand.masked)


def _shape(lengths: ast.expr, kind_of: KindOf, fresh_axis: str) -> Shape | None:
    if isinstance(lengths, ast.Attribute) and lengths.attr == "shape":
        owner = kind_of(lengths.value)
        return owner and owner.shape
    shape = []
    for at, length in enumerate(lengths.elts if isinstance(lengths, ast.Tuple) else [lengths]):
        if (kind := kind_of(length)) is None or kind.shape:
            return None
        shape.append(kind.counts or f"{fresh_axis}.{at}")
    return tuple(shape)


def _dtype(call: Call, default: Dtype) -> Dtype:
    positional = call.arguments[1:2] if call.name in ("astype", "fromiter", "array") else []
    given = call.keywords.get("dtype") or next(iter(positional), None)
    text = ast.unparse(given) if given else default
    return "bool" if "bool" in text else "int" if "int" in text else "float"
