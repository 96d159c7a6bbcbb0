"""Follows a program once from top to bottom, and notes each expression's kind and the names around it."""

import ast
from collections.abc import Mapping, Sequence

from hardcase.llm.mutator import rules
from hardcase.llm.mutator.kinds import INTEGER, Kind, declared
from hardcase.llm.mutator.trees import number, parameters, read_call
from hardcase.syntax import children

Scope = Mapping[str, Kind | None]

_MAX_CALL_DEPTH = 3


class Inference:
    def __init__(self, helpers: Mapping[str, ast.FunctionDef]) -> None:
        self.kinds: dict[ast.AST, Kind | None] = {}
        self.scopes: dict[ast.AST, Scope] = {}
        """The names that are bound where an expression stands."""
        self.axes: dict[str, str] = {}
        """For each name that the program uses as an index, the axis."""
        self._helpers = dict(helpers)
        self._results: dict[str, Kind | None] = {}
        self._drawn_from: dict[str, str] = {}
        self._scope: Scope = {}
        self._returned: Kind | None = None
        self._depth = 0

    def enter(self, function: ast.FunctionDef, arguments: Sequence[Kind | None]) -> Kind | None:
        """Gives the kind of the function's result."""
        outer = self._scope, self._returned
        unknown = dict.fromkeys(parameters(function))
        self._scope = {**self._scope, **unknown, **dict(zip(unknown, arguments, strict=False))}
        self._returned = None
        self._block(function.body)
        result = self._returned
        self._scope, self._returned = outer
        return result

    def _block(self, block: list[ast.stmt]) -> None:
        for statement in block:
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, value):
                self._kind(value)
                for target in targets:
                    self._assign(target, value)
            case ast.AnnAssign(ast.Name(name) as target, annotation, ast.expr() as value):
                self._bind(target, self._kind(value) or declared(annotation, name))
            case ast.AugAssign(target, operator, value):
                kind = rules.arithmetic(
                    ast.BinOp(target, operator, value), self._kind(target), self._kind(value)
                )
                if isinstance(target, ast.Name):
                    self._bind(target, kind)
            case ast.For(target, iterable, body):
                self._kind(iterable)
                self._draw(target, iterable)
                self._block(body)
            case ast.While(test, body):
                self._kind(test)
                self._block(body)
            case ast.If(test, body, otherwise):
                self._kind(test)
                before = self._scope
                self._block(body)
                after_body, self._scope = self._scope, before
                self._block(otherwise)
                self._scope = {name: kind for name, kind in self._scope.items() if name in after_body}
            case ast.Return(ast.expr() as value):
                self._returned = self._kind(value)
            case ast.Expr(value):
                self._kind(value)
                if isinstance(value, ast.Call) and (call := read_call(value)).name == "fill_diagonal":
                    self._store(*call.arguments[:2])
            case ast.FunctionDef():
                # An inner function is most often a sort key, which takes one number.
                self._results[node.name] = self.enter(node, [INTEGER] if len(node.args.args) == 1 else [])
            case ast.With(body=body) | ast.Try(body=body):
                self._block(body)
            case ast.Delete(targets):
                deleted = [target.id for target in targets if isinstance(target, ast.Name)]
                self._scope = {name: kind for name, kind in self._scope.items() if name not in deleted}

    def _bind(self, target: ast.expr, kind: Kind | None) -> None:
        if isinstance(target, ast.Name):
            self._scope = {**self._scope, target.id: kind}
        elif isinstance(target, ast.Tuple | ast.List):
            for part in target.elts:
                self._bind(part, kind.element if kind and kind.shape else None)

    def _assign(self, target: ast.expr, value: ast.expr) -> None:
        match target, value:
            case ast.Subscript(array), _:
                self._kind(target)
                self._store(array, value)
            case ast.Tuple(parts), ast.Tuple(values):
                for part, each in zip(parts, values, strict=False):
                    self._assign(part, each)
            case ast.Tuple(parts), ast.Attribute(owner, "shape") if kind := self.kinds.get(owner):
                for part, axis in zip(parts, kind.shape, strict=False):
                    self._bind(part, INTEGER._replace(counts=axis))
            case ast.Tuple(parts), ast.Call(ast.Attribute(attr="triu_indices" | "tril_indices"), [size, *_]):
                side = (self.kinds.get(size) or INTEGER).counts
                for part in parts:
                    self._bind(part, INTEGER._replace(shape=(f"{side}*{side}/2",), indexes=side))
            case _:
                self._bind(target, self.kinds.get(value))

    def _store(self, *array_and_value: ast.expr) -> None:
        match array_and_value:
            case ast.Name(name) as array, value if kind := self._scope.get(name):
                stored = self.kinds.get(value) or Kind()
                nonnegative = kind.nonnegative and stored.nonnegative
                self._bind(array, kind._replace(nonnegative=nonnegative, masked=kind.masked or stored.masked))

    def _draw(self, target: ast.expr, iterable: ast.expr) -> None:
        """Binds the target of a loop."""
        match target, iterable:
            case ast.Tuple([position, item]), ast.Call(ast.Name("enumerate"), [items]):
                self._bind(position, INTEGER)
                self._draw(item, items)
            case ast.Tuple(parts), ast.Call(ast.Name("zip"), columns):
                for part, column in zip(parts, columns, strict=False):
                    self._draw(part, column)
            case _:
                kind = self.kinds.get(iterable)
                self._bind(target, kind.element if kind and kind.shape else None)
                if isinstance(target, ast.Name) and isinstance(iterable, ast.Name):
                    self._drawn_from[target.id] = iterable.id

    def _kind(self, node: ast.expr) -> Kind | None:
        self.scopes[node] = outer = self._scope
        kind = self.kinds[node] = self._infer(node)
        self._scope = outer
        return kind

    def _infer(self, node: ast.expr) -> Kind | None:
        match node:
            case ast.Name(name):
                return self._scope.get(name)
            case ast.Constant(bool()):
                return Kind(dtype="bool", nonnegative=True)
            case ast.Constant(int(value)):
                return INTEGER._replace(counts=str(value))
            case ast.Constant(float()):
                return Kind(nonnegative=True)
            case ast.Attribute(attr="inf") | ast.Call(ast.Name("float"), [ast.Constant(str())]):
                return Kind(masked=True)
            case ast.Call():
                return self._call(node)
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                for loop in loops:
                    source = self._kind(loop.iter)
                    self._draw(loop.target, loop.iter)
                whole = source and source.shape and len(loops) == 1 and not loop.ifs
                axis = source.shape[0] if source and whole else _fresh_axis(node)
                kind = self._kind(item)
                return kind and kind._replace(shape=(axis, *kind.shape), form="list", counts=None)
            case ast.Lambda() | ast.DictComp() | ast.SetComp():
                return None
        operands = [self._kind(child) for child in children(node) if isinstance(child, ast.expr)]
        return self._combine(node, operands)

    def _combine(self, node: ast.expr, operands: list[Kind | None]) -> Kind | None:
        first = operands[0] if operands else None
        match node:
            case ast.BinOp():
                return rules.arithmetic(node, *operands)
            case ast.UnaryOp(ast.USub()):
                return rules.elementwise(operands, nonnegative=False)
            case ast.UnaryOp(ast.Invert()):
                return first
            case ast.Compare():
                kind = rules.elementwise(operands)
                return kind and Kind(kind.shape, "bool", nonnegative=True)
            case ast.IfExp():
                return rules.elementwise(operands[1:])
            case ast.Attribute(attr="T") if first:
                return first._replace(shape=first.shape[::-1])
            case ast.Subscript(ast.Attribute(owner, "shape"), index):
                kind, at = self.kinds.get(owner), number(index)
                known = kind and isinstance(at, int) and 0 <= at < len(kind.shape)
                return INTEGER._replace(counts=kind.shape[int(at or 0)] if kind and known else None)
            case ast.Subscript(_, index) if first:
                parts = [part for part in rules.index_parts(index) if not rules.is_new_axis(part)]
                for part, axis in zip(parts, first.shape, strict=False):
                    if isinstance(part, ast.Name):
                        self.axes.setdefault(part.id, axis)
                        self.axes.setdefault(self._drawn_from.get(part.id, part.id), axis)
                return rules.subscript(first, index, self.kinds.get)
        return None

    def _call(self, node: ast.Call) -> Kind | None:
        call = read_call(node)
        arguments = [self._kind(argument) for argument in call.arguments]
        for keyword, value in call.keywords.items():
            if keyword == "key" and isinstance(value, ast.Lambda) and call.arguments:
                for name in parameters(value):
                    self._draw(ast.Name(name), call.arguments[0])
                self._kind(value.body)
            else:
                self._kind(value)
        if call.builtin and call.name in self._helpers and self._depth < _MAX_CALL_DEPTH:
            # A helper is followed once, with the arguments of its first call.
            outer, self._scope = self._scope, {}
            self._depth += 1
            self._results[call.name] = self.enter(self._helpers.pop(call.name), arguments)
            self._depth -= 1
            self._scope = outer
        if call.builtin and call.name in self._results:
            return self._results[call.name]
        return rules.called(call, self.kinds.get, _fresh_axis(node))


def _fresh_axis(node: ast.expr) -> str:
    return f"axis at {node.lineno}:{node.col_offset}"
