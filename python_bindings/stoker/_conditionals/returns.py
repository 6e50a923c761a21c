"""Turns early returns into assignments, so that both branches of an `if` can run."""

import ast
import copy

RESULT = ".result"
# The code after an `if` is copied if both of its branches can reach it, which could grow twofold
# with each one.
_MOST_COPIED_NODES = 20_000


class _TooLongError(Exception):
    pass


def with_one_return(body: list[ast.stmt]) -> list[ast.stmt]:
    """Returns in loops and in `try` and `with` blocks stay."""
    if not any(isinstance(statement, ast.If) and _returns(statement) for statement in body):
        return body
    try:
        statements = _Tails().assign_result(copy.deepcopy(body), body[-1])
    except _TooLongError:
        return body
    return [*statements, ast.copy_location(ast.Return(ast.Name(RESULT, ast.Load())), body[-1])]


class _Tails:
    def __init__(self) -> None:
        self._copied = 0

    def assign_result(self, block: list[ast.stmt], where: ast.stmt) -> list[ast.stmt]:
        """`block`, such that each way through it ends by setting the result."""
        for index, statement in enumerate(block):
            if isinstance(statement, ast.Return):
                return [*block[:index], _set_result(statement.value, statement)]
            if isinstance(statement, ast.If) and _returns(statement):
                rest = block[index + 1 :]
                is_shared = _goes_on(statement.body) and _goes_on(statement.orelse)
                other = self._copy(rest) if is_shared else rest
                statement.body = self.assign_result(statement.body + rest, statement)
                statement.orelse = self.assign_result(statement.orelse + other, statement)
                return block[: index + 1]
        return [*block, _set_result(None, where)]

    def _copy(self, block: list[ast.stmt]) -> list[ast.stmt]:
        self._copied += sum(1 for statement in block for _ in ast.walk(statement))
        if self._copied > _MOST_COPIED_NODES:
            raise _TooLongError
        return copy.deepcopy(block)


def _returns(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If):
        return any(map(_returns, statement.body + statement.orelse))
    return isinstance(statement, ast.Return)


def _goes_on(block: list[ast.stmt]) -> bool:
    def ends(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.If):
            return not _goes_on(statement.body) and not _goes_on(statement.orelse)
        return isinstance(statement, ast.Return)

    return not any(map(ends, block))


def _set_result(value: ast.expr | None, where: ast.stmt) -> ast.stmt:
    assignment = ast.Assign([ast.Name(RESULT, ast.Store())], value or ast.Constant(None))
    return ast.copy_location(assignment, where)
