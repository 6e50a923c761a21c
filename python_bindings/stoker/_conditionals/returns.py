"""Turns `return` and `continue` into `else` blocks, so that both branches of an `if` can run."""

import ast
import copy

RESULT = ".result"
# The code after an `if` is copied if both of its branches can reach it, which could grow twofold
# with each one.
_MOST_COPIED_NODES = 20_000


class _TooLongError(Exception):
    pass


def with_one_return(block: list[ast.stmt]) -> list[ast.stmt]:
    """Changes only a block that always returns. Returns in its loops and other blocks stay."""
    tails = _Tails(ast.Return)
    if tails.goes_on(block) or (statements := tails.moved_into_branches(block)) is block:
        return block
    return [*statements, ast.copy_location(ast.Return(ast.Name(RESULT, ast.Load())), block[-1])]


def without_continue(loop_body: list[ast.stmt]) -> list[ast.stmt]:
    return _Tails(ast.Continue).moved_into_branches(loop_body)


class _Tails:
    """Moves what follows an `if` into those of its branches that do not leave the block."""

    def __init__(self, leaving: type[ast.Return | ast.Continue]) -> None:
        self._leaving = leaving
        self._copied = 0

    def moved_into_branches(self, block: list[ast.stmt]) -> list[ast.stmt]:
        if not any(
            isinstance(statement, ast.If) and self._leaves(statement) for statement in block
        ):
            return block
        try:
            return self._move(copy.deepcopy(block))
        except _TooLongError:
            return block

    def goes_on(self, block: list[ast.stmt]) -> bool:
        def ends(statement: ast.stmt) -> bool:
            if isinstance(statement, ast.If):
                return not self.goes_on(statement.body) and not self.goes_on(statement.orelse)
            return isinstance(statement, self._leaving)

        return not any(map(ends, block))

    def _move(self, block: list[ast.stmt]) -> list[ast.stmt]:
        for index, statement in enumerate(block):
            if isinstance(statement, self._leaving):
                return [*block[:index], _in_place_of(statement)]
            if isinstance(statement, ast.If) and self._leaves(statement):
                rest = block[index + 1 :]
                is_shared = self.goes_on(statement.body) and self.goes_on(statement.orelse)
                other = self._copy(rest) if is_shared else rest
                statement.body = self._move(statement.body + rest)
                statement.orelse = self._move(statement.orelse + other)
                return block[: index + 1]
        return block

    def _copy(self, block: list[ast.stmt]) -> list[ast.stmt]:
        self._copied += sum(1 for statement in block for _ in ast.walk(statement))
        if self._copied > _MOST_COPIED_NODES:
            raise _TooLongError
        return copy.deepcopy(block)

    def _leaves(self, statement: ast.stmt) -> bool:
        if isinstance(statement, ast.If):
            return any(map(self._leaves, statement.body + statement.orelse))
        return isinstance(statement, self._leaving)


def _in_place_of(statement: ast.stmt) -> ast.stmt:
    if not isinstance(statement, ast.Return):
        return ast.copy_location(ast.Pass(), statement)
    value = statement.value or ast.Constant(None)
    return ast.copy_location(ast.Assign([ast.Name(RESULT, ast.Store())], value), statement)
