"""Compiles a function again from its source, with its conditions rewritten."""

import __future__

import ast
import copy
import functools
import inspect
import linecache
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from . import rewrite

_MARK = "<the function to convert>"
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def recompiled(function: FunctionType, runtime: ModuleType) -> CodeType | None:
    """None for a generator, and if the source cannot be found or is no longer the function's."""
    code = function.__code__
    if code.co_flags & _SUSPENDS:
        return None
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    return _recompile(code, code.co_filename, source, runtime)


@functools.lru_cache(maxsize=1024)
def _recompile(code: CodeType, filename: str, source: str, runtime: ModuleType) -> CodeType | None:
    # The whole statement around it is compiled, which keeps its closure and its private names.
    found = []
    for statement in _parse(source):
        if _first_line(statement) <= code.co_firstlineno <= (statement.end_lineno or 0):
            for number in range(len(_candidates(statement, code))):
                module = ast.Module([copy.deepcopy(statement)], [])
                function = _candidates(module, code)[number]
                _mark(function)
                if _is_same(code, _compile(module, code)):
                    found.append((module, function))
    if len(found) != 1:
        return None
    module, function = found[0]
    rewrite.rewrite(function)
    return _with_runtime(_compile(module, code), runtime)


@functools.lru_cache(maxsize=8)
def _parse(source: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They were given when it was imported.
            return ast.parse(source).body
    except SyntaxError:
        return []


def _first_line(node: Any) -> int:
    return int(min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]))


def _candidates(tree: ast.AST, code: CodeType) -> list[ast.FunctionDef | ast.Lambda]:
    """Several lambdas may share a line. Since Python 3.11, columns tell them apart."""
    positions: Any = getattr(code, "co_positions", tuple)()
    starts = [(line, start) for line, _, start, end in positions if start != end]

    def spans(node: ast.expr) -> bool:
        first, last = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
        return all(first <= start <= last for start in starts)

    return [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and (getattr(node, "name", "<lambda>"), _first_line(node))
        == (code.co_name, code.co_firstlineno)
        and (isinstance(node, ast.FunctionDef) or spans(node))
    ]


def _mark(function: ast.FunctionDef | ast.Lambda) -> None:
    """Gives a lambda a constant by which its code is found, as a name does for other functions."""
    if isinstance(function, ast.Lambda):
        pair = ast.Tuple([function.body, ast.Constant(_MARK)], ast.Load())
        function.body = ast.Subscript(pair, ast.Constant(False), ast.Load())


def _compile(module: ast.Module, like: CodeType) -> CodeType:
    flags = like.co_flags & __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        whole: CodeType = compile(
            ast.fix_missing_locations(module), like.co_filename, "exec", flags, True
        )
    for code in _codes_in(whole):
        is_alike = (code.co_name, code.co_firstlineno) == (like.co_name, like.co_firstlineno)
        if is_alike and (code.co_name != "<lambda>" or _MARK in code.co_consts):
            return code
    return whole


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)


def _is_same(running: CodeType, from_source: CodeType) -> bool:
    """Whether the file still has this function. Its bytecode depends on what is around it."""

    def words(code: CodeType) -> set[Any]:
        parts = list(_codes_in(code))
        constants = {
            repr(c) for part in parts for c in part.co_consts if type(c) in (int, float, str)
        }
        return constants.union(*({*part.co_names, *part.co_varnames} for part in parts))

    ours, theirs = words(running), words(from_source) - {repr(_MARK)}
    has_rewritten_asserts = "@pytest_ar" in ours
    return running.co_freevars == from_source.co_freevars and (
        has_rewritten_asserts or ours == theirs
    )


def _with_runtime(code: CodeType, runtime: ModuleType) -> CodeType:
    """As a constant, the runtime needs no name among the user's own."""

    def replace(constant: Any) -> Any:
        if isinstance(constant, CodeType):
            return _with_runtime(constant, runtime)
        return runtime if isinstance(constant, str) and constant == rewrite.RUNTIME else constant

    return code.replace(co_consts=tuple(map(replace, code.co_consts)))
