"""Functions of one number that branch on it. Each runs on a plain integer, and on a node."""

import collections
import contextlib
import functools

Pair = collections.namedtuple("Pair", "first second")
TOTAL = 0
PROGRAMS = []


def program(function):
    PROGRAMS.append(function)
    return function


@program
def if_and_else(x):
    if x > 2:  # noqa: SIM108
        y = x * 2
    else:
        y = x - 100
    return y


@program
def chain_and_nesting(x):
    y = x
    if x < 0:
        y = -x
    elif x < 4:
        if x % 2:
            y += 10
        temporary = y * 3
        y = temporary
    elif x == 7:
        y = 70
    return y


@program
def logic(x):
    y = 0
    if x > 0 and (x < 3 or not x % 4):
        y = 1
    if not (x > 5 or False) and 1 < x < 5:  # noqa: SIM222, RUF100
        y = y + 2
    return y + (5 if x else 6)


@program
def only_the_branch_taken_is_evaluated(x):
    if x != 0 and 12 // x == 3:
        return x
    return 100 // x if x > 0 else x


@program
def early_returns(x):
    if x < 0:
        return x * 7
    if x > 2:
        if x > 6:
            return x + 50
        x = x * 2
    return x + 1


@program
def plain_conditions_and_loops(x):
    for step in range(5):
        if step == 1:
            continue
        if step == 4:
            break
        if x > step:
            for _ in range(3):
                x = x + 1
                if step:
                    break
    return x


@program
def containers(x):
    items, table = [x, x], {"a": x}
    if x > 1:
        items[-1] = x + 1
        table["a"] += 5
        made = {}
        made["pair"] = Pair(x, [1, x * 2])
    else:
        made = {"pair": None}
        made["pair"] = Pair(x - 1, [2, x])
    pair = made["pair"]
    return items[0] + items[1] * 3 + table["a"] * 5 + pair.first + sum(pair.second)


class Base:
    def double_odd(self, x):
        return x * 2 if x % 2 else x


class Counter(Base):
    def __init__(self):
        self.__count = 0

    def __call__(self, x, limit):
        if x > limit:
            self.__count += super().double_odd(x)
        return self.__count


@program
def calls(x):
    counter, seen = Counter(), 0

    def note(amount):
        nonlocal seen
        seen = seen + amount

    functools.partial(counter, limit=1)(x)
    if x < 5:
        counter(x, -1)
        note(x)
    clip, other = (lambda v: v if v < 4 else 4), (lambda v: v if v > 4 else 4)
    seen += other(x) * 3
    return counter(x, 100) + seen + sum(map(clip, [x])) + sum(v if v > 0 else -v for v in [x])


@program
def global_variable(x):
    global TOTAL
    TOTAL = 1
    if x > 3:
        TOTAL = x
    return TOTAL


@program
def caught_exception(x):
    def fail():
        if x > 0 or True:  # noqa: SIM222
            raise KeyError

    with contextlib.suppress(KeyError):
        fail()
    try:
        fail()
    except KeyError:
        x = x + 1
    return x * 2


@program
def an_item_in_one_branch_and_the_list_in_the_other(x):
    items, holder = [x], Base()
    holder.items = [x]
    if x > 1:
        items[0] = holder.items[0] = x + 100
    else:
        items = holder.items = [x - 100]
    return items[0] + holder.items[0] * 3


@program
def logic_gives_an_operand(x):
    is_small = x and x < 4
    return (x or 7) * 100 + (x % 2 and x + 1) + (1000 if is_small else 0)


@program
def chained_comparisons(x):
    calls = []

    def middle():
        calls.append(x)
        return x + 1

    return len(calls) + (10 if 0 < middle() <= x * 2 < 9 else 20) + len(calls)


@program
def continues(x):
    for step in range(4):
        if x & 3 == step:
            if x > 4:
                continue
            x = x + 1
        doubled = x * 2
        x = doubled - step
    return x


@program
def returns_in_blocks(x, mode="clip"):
    with contextlib.nullcontext():
        try:
            match mode:
                case "clip":
                    if x > 4:
                        return 4
                    return x
        finally:
            x = None
    return -1


class Settings(dict):
    def __init__(self, **items):
        super().__init__(items)
        self.__dict__ = self


@program
def attributes_by_other_means(x):
    holder = Base()
    holder.scale = 1
    if x > 1:
        setattr(holder, "scale", 2)  # noqa: B010
    settings = Settings(shift=5) if x > 3 else Settings(shift=-5)
    return x * holder.scale + settings.shift


@program
def own_variables(x):
    if x > 1:
        x = x + 1
    return x + len(locals())
