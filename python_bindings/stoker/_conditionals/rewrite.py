"""Rewrites one function's syntax tree to call `runtime`, but not the functions inside it."""

import ast
import itertools
from collections.abc import Iterator
from typing import Any, TypeVar

from . import returns

#: A constant that is replaced by the module `runtime` once the code is compiled.
RUNTIME = "<Stoker's conditionals>"

_Node = TypeVar("_Node", bound=ast.AST)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


def rewrite(function: ast.FunctionDef | ast.Lambda) -> None:
    rewriter = _Rewriter()
    if isinstance(function, ast.Lambda):
        function.body = rewriter.visit(function.body)
        return
    # They apply to the whole function, and must come before the lambdas that read their names.
    declarations = [
        n for n in _own_nodes(function.body) if isinstance(n, ast.Global | ast.Nonlocal)
    ]
    body = rewriter.block(returns.with_one_return(function.body))
    if declarations:
        shared = {name for declaration in declarations for name in declaration.names}
        body.insert(0, _at(function.body[0], ast.Expr(_runtime("watch", _reader(shared)))))
    function.body = [*declarations, *body]


class _Rewriter(ast.NodeTransformer):
    def __init__(self) -> None:
        self._numbers = itertools.count()
        # The variables that hold the `if`s around the statement, and how many are outside its loop.
        self._open: list[str] = []
        self._outside_loop = 0

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        visited = map(self.visit, statements)
        return [one for item in visited for one in (item if isinstance(item, list) else [item])]

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Global | ast.Nonlocal):
            return _at(node, ast.Pass())
        return node if isinstance(node, _SCOPES) else super().visit(node)

    def visit_If(self, node: ast.If) -> list[ast.stmt]:
        name = f".if{next(self._numbers)}"
        assigned = _reader(set(_assigned_names(node.body + node.orelse)))
        start = _assign(name, _runtime("split", self.visit(node.test), assigned))
        self._open.append(name)
        then, otherwise = self.block(node.body), self.block(node.orelse) or [ast.Pass()]
        self._open.pop()
        statements = [
            start,
            ast.If(_method(name, "then"), then, []),
            ast.If(_method(name, "otherwise"), otherwise, []),
            ast.Expr(_method(name, "join")),
        ]
        return [_at(node.test, statement) for statement in statements]

    def visit_For(self, node: ast.For | ast.While) -> ast.stmt:
        body, node.body = node.body, []
        self.generic_visit(node)
        outer, self._outside_loop = self._outside_loop, len(self._open)
        node.body = self.block(body)
        self._outside_loop = outer
        return node

    def visit_While(self, node: ast.While) -> ast.stmt:
        return self.visit_For(node)

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        return self._leave(node, "return", self._open)

    def visit_Break(self, node: ast.Break) -> list[ast.stmt]:
        return self._leave(node, "break", self._open[self._outside_loop :])

    def visit_Continue(self, node: ast.Continue) -> list[ast.stmt]:
        return self._leave(node, "continue", self._open[self._outside_loop :])

    def _leave(self, node: ast.stmt, keyword: str, left: list[str]) -> list[ast.stmt]:
        self.generic_visit(node)
        checks = [ast.Expr(_method(name, "forbid", ast.Constant(keyword))) for name in left]
        return [*(_at(node, check) for check in reversed(checks)), node]

    def visit_Try(self, node: ast.Try | ast.With) -> list[ast.stmt]:
        self.generic_visit(node)
        name = f".depth{next(self._numbers)}"
        unwind = _at(node, ast.Expr(_runtime("unwind", ast.Name(name, ast.Load()))))
        for handler in getattr(node, "handlers", []):
            handler.body.insert(0, unwind)
        return [_at(node, _assign(name, _runtime("depth"))), node, unwind]

    def visit_With(self, node: ast.With) -> list[ast.stmt]:
        return self.visit_Try(node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        node.func = _at(node.func, _runtime("converted", node.func))
        return node

    def visit_Attribute(self, node: ast.Attribute | ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store):
            node.value = _at(node.value, _runtime("watched", node.value))
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        return self.visit_Attribute(node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        return _at(node, _runtime("negate", node.operand)) if isinstance(node.op, ast.Not) else node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        self.generic_visit(node)
        return _chain(node, isinstance(node.op, ast.And), node.values)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        operands = [node.left, *node.comparators]
        # The operands between two comparisons are then evaluated twice.
        if not all(isinstance(operand, ast.Name | ast.Constant) for operand in operands[1:-1]):
            return node
        pairs = zip(operands, node.ops, operands[1:], strict=False)
        return _chain(node, True, [_at(node, ast.Compare(a, [op], [b])) for a, op, b in pairs])

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        self.generic_visit(node)
        if not _can_defer([node.body, node.orelse]):
            return node
        return _at(node, _runtime("choose", node.test, _lambda(node.body), _lambda(node.orelse)))


def _chain(node: ast.expr, is_and: bool, values: list[ast.expr]) -> ast.expr:
    if not _can_defer(values[1:]):
        return node
    *firsts, result = values
    for first in reversed(firsts):
        result = _at(node, _runtime("both" if is_and else "either", first, _lambda(result)))
    return result


def _can_defer(expressions: list[ast.expr]) -> bool:
    """Whether they mean the same inside a lambda."""
    return not any(
        isinstance(node, ast.NamedExpr)
        or (isinstance(node, ast.Name) and node.id in ("super", "locals", "vars", "eval"))
        for expression in expressions
        for node in ast.walk(expression)
    )


def _own_nodes(nodes: list[Any]) -> Iterator[ast.AST]:
    """All nodes at and under these that belong to their scope."""
    for node in nodes:
        yield node
        if isinstance(node, ast.comprehension):
            yield from _own_nodes([node.iter, *node.ifs])
        elif not isinstance(node, _SCOPES):
            yield from _own_nodes(list(ast.iter_child_nodes(node)))


def _assigned_names(statements: list[ast.stmt]) -> Iterator[str]:
    for node in _own_nodes(statements):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(name := getattr(node, "name", None), str):
            yield name  # Of a definition, an exception or a pattern.


def _at(where: ast.AST, node: _Node) -> _Node:
    return ast.copy_location(node, where)


def _lambda(body: ast.expr) -> ast.expr:
    return ast.Lambda(ast.arguments([], [], None, [], [], None, []), body)


def _reader(names: set[str]) -> ast.expr:
    return _lambda(ast.Tuple([ast.Name(name, ast.Load()) for name in sorted(names)], ast.Load()))


def _assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def _runtime(function: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Attribute(ast.Constant(RUNTIME), function, ast.Load()), [*arguments], [])


def _method(name: str, method: str, *arguments: ast.expr) -> ast.expr:
    owner = ast.Name(name, ast.Load())
    return ast.Call(ast.Attribute(owner, method, ast.Load()), [*arguments], [])
