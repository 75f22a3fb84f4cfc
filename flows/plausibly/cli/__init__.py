"""The command line. Each command is a module, imported only when it is called."""

import atexit
import gc
import io
import logging
import os
import sys
from importlib.metadata import version
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

from plausibly.cli.terminal import Messages
from plausibly.errors import InputError
from plausibly.pipeline.process import own_process
from plausibly.wording import legible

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
    "load": "Load files or a Postgres table into an input table, all or nothing.",
    "run": "Fit the new and changed cases, and publish the result views.",
    "sql": "Ask the warehouse a question. It is opened read-only.",
    "status": "Show the last runs, what waits to be fitted, rejects and unconverged cases.",
    "export": "Copy the result views to Parquet, CSV, a DuckDB snapshot or Postgres.",
    "report": "Write the latest published run as one HTML file, which works offline.",
    "serve": "Run on a schedule, until interrupted.",
    "prune": "Forget all but an analysis's last published runs.",
}.items():
    app.command(f"plausibly.cli.{_name}:{_name}", name=_name, help=_help)


def main() -> None:
    """Run a command. Exit with 2 for bad input or usage, and with 1 for any other failure."""
    # JAX and Prefect load some 100,000 lasting objects. Searching those for garbage, again and
    # again and once more on exit, would cost a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("plausibly")
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [Messages()], False
    own_process()
    try:
        app(sys.argv[1:], print_error=False, exit_on_error=False)
        sys.stdout.flush()
    except CycloptsError as error:
        _exit(2, _explain_usage(error))
    except InputError as error:
        _exit(2, error)
    except BrokenPipeError:  # the reader, such as head, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (KeyboardInterrupt, InterruptedError) as stop:
        print(f"error: {str(stop) or 'Interrupted.'}", file=sys.stderr, flush=True)
        # Python would wait for any thread that is compiling or sampling.
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(1)
    except OSError as error:
        _exit(1, error)


def _explain_usage(error: CycloptsError) -> str:
    from pydantic import ValidationError

    from plausibly.settings import explain

    if isinstance(error.__cause__, ValidationError):
        return explain(error.__cause__)
    return f"{error} See `{' '.join(['plausibly', *(error.command_chain or ())])} --help`."


def _exit(status: int, message: object) -> NoReturn:
    print(f"error: {legible(str(message))}", file=sys.stderr)
    sys.exit(status)
