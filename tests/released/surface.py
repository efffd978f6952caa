"""What programs can be written against. `python -m tests.released.surface` prints it, to be kept at a release."""

import dataclasses
import enum
import importlib
import inspect
import typing

import typer

import forgetdb
from forgetdb.cli import app
from forgetdb.integrations.mcp import create_server
from forgetdb.reports.json_form import json_fields
from forgetdb.server.application import create_app
from forgetdb.server.tokens import Tokens

INTEGRATIONS = {"langchain": ["ForgetDBRetriever"], "lmlm": ["DatabaseManager", "DatabaseLookupError"]}


def of_callable(name, function):
    """A parameter that became required, or moved, loses its line."""
    yield name
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return
    for place, parameter in enumerate(parameters):
        yield f"{name}({parameter.name})"
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            yield f"{name}({parameter.name}) at {place}"
        if isinstance(parameter.default, str | int | float | None):
            yield f"{name}({parameter.name}={parameter.default!s})"
    required = [p.name for p in parameters if p.default is p.empty and not p.kind.name.startswith("VAR")]
    yield f"{name} requires {', '.join(required)}"


def of_class(name, kind):
    for base in kind.__mro__[1:-1]:
        if base.__name__ in forgetdb.__all__ or base in (ValueError, str, tuple):
            yield f"{name} is a {base.__name__}"
    if issubclass(kind, enum.Enum):
        yield from (f"{name}.{member}" for member in kind.__members__)
    elif not hasattr(kind, "model_fields"):
        yield from of_callable(name, kind)
    for base in (base for base in kind.__mro__ if base.__module__.startswith("forgetdb")):
        for member, value in vars(base).items():
            if member.startswith(("_", "model_")):
                continue
            yield from of_callable(f"{name}.{member}", value) if inspect.isfunction(value) else [f"{name}.{member}"]


def classes_in(hint):
    if isinstance(hint, type) and hint.__module__.startswith("forgetdb") and dataclasses.is_dataclass(hint):
        yield hint
    for argument in typing.get_args(hint):
        yield from classes_in(argument)


def of_results():
    """The JSON fields of every result, exported by name or not."""
    methods = [getattr(forgetdb.ForgetDB, name) for name in dir(forgetdb.ForgetDB) if not name.startswith("_")]
    waiting = [kind for method in methods for kind in classes_in(typing.get_type_hints(method).get("return"))]
    seen = set()
    while waiting:
        if (kind := waiting.pop()) not in seen:
            seen.add(kind)
            waiting += [found for hint in typing.get_type_hints(kind).values() for found in classes_in(hint)]
            yield from (f"json {kind.__name__}.{field}" for field in json_fields(kind))


def of_commands(command, path):
    yield path
    for place, argument in enumerate(p for p in command.params if p.param_type_name == "argument"):
        yield f"{path} argument {place}" + " (optional)" * (not argument.required)
        yield f"{path} argument {place}"
    for option in (p for p in command.params if p.param_type_name == "option"):
        yield from (f"{path} {flag}" for flag in (*option.opts, *option.secondary_opts))
    for name, inner in getattr(command, "commands", {}).items():
        yield from of_commands(inner, f"{path} {name}")


def of_routes():
    specification = create_app(None, Tokens("token")).openapi()
    for path, methods in specification["paths"].items():
        for method, operation in methods.items():
            yield f"{method.upper()} {path}"
            yield from (f"{method.upper()} {path}?{p['name']}" for p in operation.get("parameters", ()))
    for name, schema in specification["components"]["schemas"].items():
        yield from (f"body {name}.{field}" for field in schema.get("properties", ()))


def of_tools():
    for tool in create_server(None)._tool_manager.list_tools():
        yield from (f"tool {tool.name}({name})" for name in tool.parameters["properties"])


def surface():
    found = {*of_results(), *of_commands(typer.main.get_command(app), "forgetdb"), *of_routes(), *of_tools()}
    exported = {name: getattr(forgetdb, name) for name in forgetdb.__all__}
    for module, names in INTEGRATIONS.items():
        exported |= {name: getattr(importlib.import_module(f"forgetdb.integrations.{module}"), name) for name in names}
    for name, value in exported.items():
        found.add(name)
        if inspect.isclass(value):
            found.update(of_class(name, value))
        elif inspect.isfunction(value):
            found.update(of_callable(name, value))
    return found


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
