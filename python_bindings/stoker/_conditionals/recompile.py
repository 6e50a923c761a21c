"""Compiles a function again from its source, with its conditions rewritten."""

import __future__

import ast
import copy
import dis
import functools
import inspect
import linecache
import warnings
from collections.abc import Iterator, Sequence
from types import CodeType, FunctionType, ModuleType
from typing import Any

from . import rewrite

#: A keyword parameter that is added to a lambda, whose name does not tell it from others.
MARK = ".mark"
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR

_done: dict[tuple[CodeType, str], CodeType | None] = {}


def recompiled(function: FunctionType, runtime: ModuleType) -> CodeType | None:
    """None for a generator, and if the source cannot be found or is no longer the function's."""
    code = function.__code__
    if code.co_flags & _SUSPENDS:
        return None
    key = code, code.co_filename
    if key not in _done:
        rewritten = _from_source(function)
        if rewritten is None:
            linecache.checkcache(code.co_filename)  # The module may have been reloaded.
            rewritten = _from_source(function)
        _done[key] = rewritten and _with_runtime(rewritten, runtime)
    return _done[key]


def _from_source(function: FunctionType) -> CodeType | None:
    code = function.__code__
    statements = _parse("".join(linecache.getlines(code.co_filename, function.__globals__)))
    # A call is compiled otherwise if the file imports its owner. A notebook compiles each statement
    # by itself.
    aliases = [node for node in rewrite.own_nodes(statements) if isinstance(node, ast.alias)]
    imported = [ast.Import([ast.alias(a.asname or a.name)]) for a in aliases if a.name != "*"]
    try:
        for context in imported, []:
            if len(found := list(_definitions(code, statements, context))) == 1:
                module, definition = found[0]
                rewrite.rewrite(definition)
                return _compile(module, code)
    except RecursionError:  # Hundreds of `elif`s or early returns, which still run unchanged.
        pass
    return None


def _definitions(
    code: CodeType, statements: list[ast.stmt], context: Sequence[ast.stmt]
) -> Iterator[tuple[ast.Module, ast.FunctionDef | ast.Lambda]]:
    """Each with the whole statement around it, which keeps its closure and its private names."""
    for statement in statements:
        if _first_line(statement) <= code.co_firstlineno <= (statement.end_lineno or 0):
            for number in range(len(_candidates(statement, code))):
                module = ast.Module([*context, copy.deepcopy(statement)], [])
                definition = _candidates(module, code)[number]
                if isinstance(definition, ast.Lambda):
                    definition.args.kwonlyargs.append(ast.arg(MARK))
                    definition.args.kw_defaults.append(None)
                if _is_same(code, _compile(module, code)):
                    yield module, definition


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


def _compile(module: ast.Module, like: CodeType) -> CodeType:
    flags = like.co_flags & __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        whole: CodeType = compile(
            ast.fix_missing_locations(module), like.co_filename, "exec", flags, True
        )
    for code in _codes_in(whole):
        is_alike = (code.co_name, code.co_firstlineno) == (like.co_name, like.co_firstlineno)
        if is_alike and (code.co_name != "<lambda>" or MARK in code.co_varnames):
            return code
    return whole


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)


def _is_same(running: CodeType, from_source: CodeType) -> bool:
    """Whether the file still has this function."""

    def operand(code: CodeType, instruction: dis.Instruction) -> Any:
        if instruction.opcode not in dis.hasconst:
            return instruction.argval
        constant = code.co_consts[instruction.arg or 0]
        return type(constant), None if isinstance(constant, CodeType) else constant

    def instructions(code: CodeType) -> list[Any]:
        parts = _codes_in(code)
        return [(i.opcode, operand(part, i)) for part in parts for i in dis.get_instructions(part)]

    has_rewritten_asserts = any("@pytest_ar" in part.co_names for part in _codes_in(running))
    return running.co_freevars == from_source.co_freevars and (
        has_rewritten_asserts or instructions(running) == instructions(from_source)
    )


def _with_runtime(code: CodeType, runtime: ModuleType) -> CodeType:
    """As a constant, the runtime needs no name among the user's own."""

    def replace(constant: Any) -> Any:
        if isinstance(constant, CodeType):
            return _with_runtime(constant, runtime)
        return runtime if isinstance(constant, str) and constant == rewrite.RUNTIME else constant

    return code.replace(co_consts=tuple(map(replace, code.co_consts)))
