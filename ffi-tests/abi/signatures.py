"""The signatures of the Python package and of the command as JSON's types, and what breaks a record of them."""

import argparse
import contextlib
import enum
import importlib
import inspect
from unittest import mock

#: Python's machinery, which callers do not name.
MACHINERY = {"__init__", "__new__", "__reduce__", "__getstate__", "__setstate__", "__getnewargs__", "__repr__"}
POSITIONAL = "POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD"
VARIADIC = "VAR_POSITIONAL", "VAR_KEYWORD"


def _default(value):
    if isinstance(value, enum.Enum):
        return repr(value.value)
    return value.__name__ if inspect.isfunction(value) else repr(value)


def parameters(function):
    """Each as "KIND name" or "KIND name default". The name of `*args` or `**options` means nothing to a caller."""
    return [
        f"{p.kind.name} {'_' if p.kind.name in VARIADIC else p.name}"
        + ("" if p.default is p.empty else f" {_default(p.default)}")
        for p in inspect.signature(function).parameters.values()
    ]


def _is_ours(thing):
    return thing.__module__.startswith("medvox")


def _members(kind):
    """The public members that medvox defines. What a class inherits from MONAI is MONAI's to keep."""
    for owner in filter(_is_ours, kind.__mro__):
        for name in {*vars(owner), *inspect.get_annotations(owner)} - MACHINERY:
            member = getattr(kind, name, None)
            is_method = inspect.isfunction(member) or inspect.ismethod(member)
            if not name.startswith("_") or (name.endswith("__") and is_method):
                yield name, parameters(member) if is_method else None


def describe_module(module):
    """Maps each public name to its parameters, or to None if it is not called."""
    record = {}
    for name in module.__all__:
        thing, path = getattr(module, name), f"{module.__name__}.{name}"
        record[path] = parameters(thing) if callable(thing) else None
        if inspect.isclass(thing):
            record |= {f"{path}.{member}": value for member, value in _members(thing)}
            for base in thing.__mro__[1:-1]:
                if base.__name__ in module.__all__ or base.__module__ == "builtins" or base.__name__ == "Error":
                    record[f"{path} is a {base.__module__.partition('.')[0]}.{base.__name__}"] = None
    return record


def describe(*names):
    return {key: value for name in names for key, value in describe_module(importlib.import_module(name)).items()}


def _honours(old, new):
    def positional(all_of_them):
        return [p for p in all_of_them if p.startswith(POSITIONAL)]

    in_order = positional(new)[: len(positional(old))] == positional(old)
    added = (p.split(" ", 2) for p in set(new) - set(old))
    return in_order and set(old) <= set(new) and all(len(p) == 3 or p[0] in VARIADIC for p in added)


def breaks(old, new):
    for name, was in old.items():
        if name not in new:
            yield f"{name}: gone"
        elif (was is None) != (new[name] is None) or (was is not None and not _honours(was, new[name])):
            yield f"{name}: was {was}, is {new[name]}"


def command_parser():
    """The parser that `medvox.cli.main` makes, wherever its code lives."""
    from medvox.cli import main

    stop = mock.patch.object(argparse.ArgumentParser, "parse_known_args", autospec=True, side_effect=SystemExit)
    with stop as parse, contextlib.suppress(SystemExit):
        main([])
    return parse.call_args.args[0]


def _parsed(action, text):
    try:
        return repr((action.type or str)(text))
    except (ValueError, argparse.ArgumentTypeError):
        return None


def describe_command(parser, path="medvox"):
    """Maps each subcommand, flag and positional argument to the facts about it that callers can rely on."""
    record, place = {}, 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                record |= describe_command(command, f"{path} {name}")
            continue
        facts = [f"{type(action).__name__.strip('_')} nargs={action.nargs} default={action.default}"]
        facts += [] if action.required else ["optional"]
        facts += [f"takes {choice}" for choice in action.choices or ()]
        if action.type:
            texts = "2", "0.5", "1,2", "1x2", "1=2", "nan"
            facts += [f"reads {text} as {value}" for text in texts if (value := _parsed(action, text))]
        place += not action.option_strings
        for name in action.option_strings or [f"argument {place} ({action.dest})"]:
            record[f"{path} {name}"] = facts
    return record


def command_breaks(old, new):
    for name, facts in old.items():
        if lost := [fact for fact in facts if fact not in new.get(name, ())]:
            yield f"{name}: lost {lost}"
    released = {name.split()[1] for name in old}
    for name in new.keys() - old.keys():
        if "optional" not in new[name] and name.split()[1] in released:
            yield f"{name}: new, and required"
