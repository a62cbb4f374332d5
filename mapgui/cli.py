"""The `mapgui` command."""

import argparse
import gc
import io
import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import mapgui
from mapgui.ui.export import SIDES

_COMMANDS = """commands:
  mapgui [FILE ...]           open the window
  mapgui solve FILE [--json]  print a document's estimates
  mapgui figure FILE -o OUT   draw a view as PNG, SVG or PDF, with no display
  mapgui report FILE -o OUT   write a one-file HTML report, with no display
  mapgui menu add|remove      the menu entry, and double-clicking .mapgui files"""


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    commands: dict[str, Callable[[argparse.ArgumentParser, list[str]], int]] = {
        "solve": _solve, "figure": _figure, "report": _report, "menu": _menu,
    }  # fmt: skip
    name = arguments.pop(0) if arguments and arguments[0] in commands else ""
    parser = argparse.ArgumentParser(
        prog=f"mapgui {name}".strip(), formatter_class=argparse.RawDescriptionHelpFormatter
    )
    try:
        return commands.get(name, _open_window)(parser, arguments)
    except mapgui.ModelError as error:
        return _fail(str(error))
    except BrokenPipeError:
        return 1
    except OSError as error:
        return _fail(f"Cannot write the output: {error.strerror}.")


def _fail(message: str) -> int:
    print("mapgui:", " ".join(message.splitlines()), file=sys.stderr)
    return 1


def _check_qt(*, offscreen: bool = False) -> None:
    """Qt would abort the process where this gives one clear line."""
    from mapgui.ui.desktop.display import display_problem

    if offscreen:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if problem := display_problem():
        raise mapgui.ModelError(problem)


def _open_window(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.description, parser.epilog = "Maximum a posteriori estimation, live.", _COMMANDS
    parser.add_argument(
        "files", metavar="FILE", nargs="*", type=Path, help="a .mapgui document, or a data file to import"
    )
    parser.add_argument("--version", action="version", version=f"mapgui {mapgui.__version__}")
    files = parser.parse_args(arguments).files
    # The window collects garbage on a timer of its own.
    gc.disable()
    _check_qt()
    from mapgui.ui.tuning import import_plainly

    import_plainly()
    from mapgui.ui.app import run

    return run(files)


def _solve(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print the whole report as JSON")
    options = parser.parse_args(arguments)
    from mapgui.compute.digest import as_text

    report = mapgui.solve(mapgui.load(options.file))
    print(json.dumps(report.to_dict(), indent=2, allow_nan=False) if options.json else as_text(report))
    return 0


def _size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"(\d{1,9})[xX×](\d{1,9})", text.strip())
    if not sides or not all(SIDES[0] <= int(side) <= SIDES[1] for side in sides.groups()):
        raise mapgui.ModelError(
            f"--size must be like 1600x1000, each side from {SIDES[0]} to {SIDES[1]}; it is '{text}'."
        )
    return int(sides[1]), int(sides[2])


def _figure(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument(
        "-o", "--output", metavar="OUT", type=Path, required=True, help="ends in .png, .svg or .pdf"
    )
    parser.add_argument(
        "--view", metavar="NAME", help="such as posterior or loss (default: the document's own)"
    )
    parser.add_argument("--size", metavar="WxH", default="1600x1000", help="in pixels (default: %(default)s)")
    options = parser.parse_args(arguments)
    size, document = _size(options.size), mapgui.load(options.file)
    _check_qt(offscreen=True)
    from mapgui.ui.export.headless import write_figure

    write_figure(document, options.output, options.view, size)
    return 0


def _report(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, required=True, help="ends in .html")
    options = parser.parse_args(arguments)
    document = mapgui.load(options.file)
    _check_qt(offscreen=True)
    from mapgui.ui.export.headless import write_report

    write_report(document, options.output)
    return 0


def _menu(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("action", choices=["add", "remove"])
    action = parser.parse_args(arguments).action
    from mapgui.ui.desktop import integration

    print(integration.add() if action == "add" else integration.remove())
    return 0
