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
_FRAME_READERS = ("dir", "eval", "exec", "locals", "super", "vars")


def rewrite(function: ast.FunctionDef | ast.Lambda) -> None:
    rewriter = _Rewriter()
    if isinstance(function, ast.Lambda):
        function.body = rewriter.visit(function.body)
        return
    # They apply to the whole function, and must come before the lambdas that read their names.
    declarations = [n for n in own_nodes(function.body) if isinstance(n, ast.Global | ast.Nonlocal)]
    end = _at(function.body[-1], ast.Return(None))
    body = rewriter.block(returns.with_one_return([*function.body, end]))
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
        # The expressions of which only the truth is used.
        self._tests: set[ast.expr] = set()

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        visited = map(self.visit, statements)
        return [one for item in visited for one in (item if isinstance(item, list) else [item])]

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Global | ast.Nonlocal):
            return _at(node, ast.Pass())
        if isinstance(node, ast.With | ast.Try | ast.ExceptHandler | ast.match_case):
            node.body = returns.with_one_return(node.body)
        if isinstance(node, ast.If | ast.IfExp):
            self._tests.add(node.test)
        return node if isinstance(node, _SCOPES) else super().visit(node)

    def visit_If(self, node: ast.If) -> list[ast.stmt]:
        name = f".if{next(self._numbers)}"
        assigned = _reader(set(_changed_names(node.body + node.orelse)))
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
        node.body = self.block(returns.without_continue(body))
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
        if not isinstance(node.op, ast.Not):
            self.generic_visit(node)
            return node
        self._tests.add(node.operand)
        return _at(node, _runtime("negate", self.visit(node.operand)))

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        is_test = node in self._tests or _ends_in_test(node)
        if is_test:
            self._tests.update(node.values)
        self.generic_visit(node)
        if not _can_defer(node.values[1:]):
            return node
        function = "both" if isinstance(node.op, ast.And) else "either"
        *firsts, result = node.values
        for first in reversed(firsts):
            result = _at(node, _runtime(function, first, _lambda(result), ast.Constant(is_test)))
        return result

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if not _can_defer(node.comparators[1:]):
            return node
        return _at(node, _comparisons(node.left, node.ops, node.comparators))

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        self.generic_visit(node)
        if not _can_defer([node.body, node.orelse]):
            return node
        return _at(node, _runtime("choose", node.test, _lambda(node.body), _lambda(node.orelse)))


def _ends_in_test(node: ast.expr) -> bool:
    if isinstance(node, ast.BoolOp):
        return _ends_in_test(node.values[-1])
    return isinstance(node, ast.Compare) or isinstance(getattr(node, "op", None), ast.Not)


def _comparisons(left: ast.expr, ops: list[ast.cmpop], rights: list[ast.expr]) -> ast.expr:
    """`a < b < c` as `a < b and b < c`, with `b` evaluated once."""
    if len(ops) == 1:
        return ast.Compare(left, ops, rights)
    first, second = ast.Name(".first", ast.Load()), ast.Name(".second", ast.Load())
    rest = _lambda(_comparisons(second, ops[1:], rights[1:]))
    both = _runtime("both", ast.Compare(first, ops[:1], [second]), rest, ast.Constant(True))
    return ast.Call(_lambda(both, first.id, second.id), [left, rights[0]], [])


def _can_defer(expressions: list[ast.expr]) -> bool:
    """Whether they mean the same inside a lambda."""
    return not any(
        isinstance(node, ast.NamedExpr)
        or (isinstance(node, ast.Name) and node.id in _FRAME_READERS)
        for expression in expressions
        for node in ast.walk(expression)
    )


def own_nodes(nodes: list[Any]) -> Iterator[ast.AST]:
    """All nodes at and under these that belong to their scope."""
    waiting = [*nodes]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, ast.comprehension):
            waiting += node.iter, *node.ifs
        elif not isinstance(node, _SCOPES):
            waiting += ast.iter_child_nodes(node)


def _changed_names(statements: list[ast.stmt]) -> Iterator[str]:
    """The variables that are assigned to, or whose attributes or items are."""
    for node in own_nodes(statements):
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            if isinstance(variable := getattr(node, "value", node), ast.Name):
                yield variable.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(name := getattr(node, "name", getattr(node, "rest", None)), str):
            yield name  # Of a definition, an exception or a pattern.


def _at(where: ast.AST, node: _Node) -> _Node:
    return ast.copy_location(node, where)


def _lambda(body: ast.expr, *parameters: str) -> ast.expr:
    arguments = ast.arguments([], [ast.arg(name) for name in parameters], None, [], [], None, [])
    return ast.Lambda(arguments, body)


def _reader(names: set[str]) -> ast.expr:
    return _lambda(ast.Tuple([ast.Name(name, ast.Load()) for name in sorted(names)], ast.Load()))


def _assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def _runtime(function: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Attribute(ast.Constant(RUNTIME), function, ast.Load()), [*arguments], [])


def _method(name: str, method: str, *arguments: ast.expr) -> ast.expr:
    owner = ast.Name(name, ast.Load())
    return ast.Call(ast.Attribute(owner, method, ast.Load()), [*arguments], [])
