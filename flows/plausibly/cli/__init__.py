"""The command line. Each command is a module, imported only when it is called."""

import logging
import os
import sys
from importlib.metadata import version
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

from plausibly.cli.terminal import Messages
from plausibly.errors import BusyError, InputError

app = App(
    name="plausibly",
    help="Turn readers' rankings into a probability for every label, as tables in DuckDB.",
    version=lambda: version("plausibly"),
    default_parameter=Parameter(negative_iterable=()),
    result_action="return_none",
    suppress_keyboard_interrupt=False,
)
for _name, _help in {
    "demo": "Simulate a small study, run the flow on it, and show the results.",
    "load": "Load files into an input table, all or nothing.",
    "run": "Fit the new and changed cases, and publish the result views.",
    "sql": "Ask the warehouse a question. It is opened read-only.",
    "status": "Show the last runs, what waits to be fitted, rejects and unconverged cases.",
}.items():
    app.command(f"plausibly.cli.{_name}:{_name}", name=_name, help=_help)


def main() -> None:
    """Run a command. Exit with 2 for bad input or usage, and with 1 for any other failure."""
    log = logging.getLogger("plausibly")
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [Messages()], False
    try:
        app(print_error=False, exit_on_error=False)
        sys.stdout.flush()
    except CycloptsError as error:
        command = " ".join(["plausibly", *(error.command_chain or ())])
        _exit(2, f"{error} See `{command} --help`.")
    except InputError as error:
        _exit(2, error)
    except BrokenPipeError:  # the reader, such as head, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (BusyError, OSError) as error:
        _exit(1, error)
    except KeyboardInterrupt:
        _exit(1, "Interrupted.")


def _exit(status: int, message: object) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(status)
