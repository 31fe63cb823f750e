"""Whether a function, a class or a module-level object does I/O, itself or through what it calls."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from goalgate.core.names import words
from goalgate.source.architecture.io_packages import FILE, io_kind, is_io_client, kind_of_call
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import attribute_types, external_bases, methods, parameters, per_class
from goalgate.source.semantics.symbols import Class, External, Function, Type, Variable, resolve, types_in
from goalgate.source.syntax.calls import PATH_METHOD, extract_calls

_CONSTRUCTORS = ("__init__", "__post_init__", "__new__", "__enter__", "__aenter__")
# Any code may log, count and read its settings, however those are stored.
_OBSERVING = ("log", "logger", "logging", "metrics", "tracing", "tracer", "telemetry", "observability", "i18n")
_SETTINGS = ("settings", "config", "configuration")


class Effect(NamedTuple):
    # Such as "HTTP", "database" or "file".
    kind: str
    # What is called or built in the end, such as `requests.post`.
    call: str
    # The project's functions and objects on the way there.
    through: tuple[Function | Variable, ...] = ()

    @property
    def modules(self) -> list[Module]:
        return [step.module for step in self.through]

    def __str__(self) -> str:
        return " -> ".join((*(step.qualified for step in self.through), self.call))


_Step = Effect | Function | Variable


def effect_of_call(module: Module, name: str, methods_called: Collection[str] = ()) -> Effect | None:
    """Of calling a dotted name. If that builds an object, `methods_called` are those that may be called on it."""
    steps = _steps_of_call(module, name, None, methods_called)
    return _gravest([step if isinstance(step, Effect) else effect_of(step) for step in steps])


def effect_of(start: Function | Variable) -> Effect | None:
    """The nearest one; one on a file only if there is no other."""
    return start.module.project.tracker.memoised(f"@effect {start.key}", lambda: _search(start))


@per_class
def effect_of_class(subject: Class) -> Effect | None:
    """It extends a library's client, is given one, or has a method that does I/O."""
    if _is_ambient(subject):
        return None
    held: list[Type] = [*external_bases(subject), *(kind for _, types in parameters(subject) for kind in types)]
    return _gravest([*_clients_among(subject.module, held), *map(effect_of, methods(subject).values())])


def _gravest(effects: list[Effect | None]) -> Effect | None:
    return min(filter(None, effects), key=lambda effect: effect.kind == FILE, default=None)


def _search(start: Function | Variable) -> Effect | None:
    on_a_file = None
    routes: dict[Function | Variable, tuple[Function | Variable, ...]] = {start: (start,)}
    waiting = [start]
    # The list grows as the loop runs.
    for current in waiting:
        for step in _steps_from(current):
            if isinstance(step, Effect):
                found = step._replace(through=routes[current])
                if found.kind != FILE:
                    return found
                on_a_file = on_a_file or found
            elif step not in routes:
                routes[step] = (*routes[current], step)
                waiting.append(step)
    return on_a_file


def names_called_by(caller: Function | Variable) -> tuple[str, ...]:
    module = caller.module
    return module.derived("calls", lambda: extract_calls(module.tree)).get(caller.name, ())


def _steps_from(caller: Function | Variable) -> list[_Step]:
    def find() -> list[_Step]:
        if _is_ambient(caller):
            return []
        module = caller.module
        names = names_called_by(caller)
        owner = resolve(module, caller.name.rpartition(".")[0])
        owner = owner if isinstance(owner, Class) else None
        methods_called = [name[1:] for name in names if name.startswith(".")]
        return [step for name in names for step in _steps_of_call(module, name, owner, methods_called)]

    return caller.module.project.tracker.memoised(f"@calls {caller.key}", find)


def _steps_of_call(module: Module, name: str, owner: Class | None, methods_called: Collection[str]) -> Iterator[_Step]:
    first, *rest = name.split(".")
    if first == PATH_METHOD:
        yield Effect(FILE, f"Path.{rest[0]}")
    elif first in ("self", "cls") and owner and rest:
        receivers: list[Type] = attribute_types(owner, rest[0]) if len(rest) > 1 else [owner]
        yield from _steps_of_method(module, receivers, rest[-1])
    elif isinstance(callee := resolve(module, name), External):
        if kind := kind_of_call(callee, module.project.policy.io_packages):
            yield Effect(kind, callee.removeprefix("builtins."))
    elif isinstance(callee, Function):
        yield callee
    elif isinstance(callee, Class):
        for method in (*_CONSTRUCTORS, *methods_called):
            yield from _steps_of_method(module, [callee], method)
    elif variable := variable_behind(module, name):
        yield from _steps_of_variable(variable, name.rpartition(".")[2])


def variable_behind(module: Module, name: str) -> Variable | None:
    """The module-level object that a dotted name starts from, as `db.session.add` does from `db`."""
    while name:
        if isinstance(found := resolve(module, name), Variable):
            return found
        name = name.rpartition(".")[0]
    return None


def _steps_of_variable(variable: Variable, method: str) -> Iterator[_Step]:
    if _is_ambient(variable):
        return
    home, written = variable.module, variable.facts.type
    maker = resolve(home, written[0]) if written else None
    types = types_in(maker.module, maker.facts.returns) if isinstance(maker, Function) else types_in(home, written)
    for step in _steps_of_method(home, types, "__call__" if method == variable.name else method):
        yield step._replace(through=(variable,)) if isinstance(step, Effect) else step
    # What an unannotated function hands out is taken for the client that it builds.
    if isinstance(maker, Function) and not maker.facts.returns:
        for step in _steps_from(maker):
            if isinstance(step, Effect) and is_io_client(step.call, home.project.policy.io_packages):
                yield step._replace(through=(variable, maker))


def _steps_of_method(module: Module, receivers: list[Type], name: str) -> Iterator[_Step]:
    yield from _clients_among(module, receivers)
    for receiver in receivers:
        if not isinstance(receiver, Class):
            continue
        if method := methods(receiver).get(name):
            yield method
        elif name not in _CONSTRUCTORS:
            yield from _clients_among(module, list(external_bases(receiver)))


def _clients_among(module: Module, types: list[Type]) -> list[Effect]:
    extra = module.project.policy.io_packages
    clients = [kind for kind in types if isinstance(kind, External) and is_io_client(kind, extra)]
    return [Effect(io_kind(client, extra) or "I/O", client) for client in clients]


def _is_ambient(subject: Class | Function | Variable) -> bool:
    if any(word in (*_OBSERVING, *_SETTINGS) for part in subject.name.split(".") for word in words(part)[-1:]):
        return True
    # The settings' own module is not exempt, since it may also hold the database's engine.
    return any(word in _OBSERVING for word in words(subject.module.name)[-2:])
