"""The `petfish` command."""

import io
import sys
import warnings
from importlib import import_module
from typing import Annotated, Any

import typer

from petfish.base.errors import PetfishError
from petfish.base.version import __version__

# In the order of a user's work. Each has a file in `commands`.
COMMANDS = "demo", "encode", "compare", "learn", "classify", "entails", "compose", "combine", "replicate"

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for name in COMMANDS:
    app.command(name)(import_module(f"petfish.cli.commands.{name}").command)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"petfish {__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Test theories of concepts against people. Start with `petfish demo`."""


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    typer.echo(f"warning: {message}", err=True)


def main() -> None:
    warnings.showwarning = _show_warning
    # Windows redirects output in a code page that lacks ρ, the tables' rules and many labels.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="petfish")
    except PetfishError as error:
        typer.echo(f"error: {error}", err=True)
        sys.exit(2)
