"""A report in one HTML file, which needs nothing else and runs nothing."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from html import escape

from mapgui import __version__
from mapgui.compute.digest import Section, digest
from mapgui.compute.report import Report
from mapgui.compute.solution import DoesNotApplyError
from mapgui.model.document import ViewState
from mapgui.ui.export.figures import Runner, encoded, posed
from mapgui.ui.style import LIGHT, Style
from mapgui.ui.views import ViewEntry, chosen_view, offered_views

_FIGURE_SIZE = (960, 600)
# With more groups, only the one in sight gets figures of its own.
_MOST_GROUPS_DRAWN = 4
_METHODS = {
    "continuous": "The posterior was integrated numerically, on panels refined until the estimates settled, "
    "and the MAP and ML are the highest of all peaks found on them. No random sampling was used for these.",
    "discrete": "The posterior is exact: prior times likelihood, for every value of the unknown.",
}
_CSS = f"""
body {{ font: 16px/1.5 Inter, system-ui, sans-serif; color: {LIGHT.text}; background: {LIGHT.paper};
       max-width: 60em; margin: 2em auto; padding: 0 1em; }}
h2 {{ font-size: 1.15em; margin: 1.6em 0 .3em; }}
th, td {{ text-align: left; vertical-align: top; padding: .15em 1.5em .15em 0; }}
th {{ font-weight: 400; white-space: nowrap; }}
td:nth-child(2) {{ font-weight: 600; font-variant-numeric: tabular-nums; }}
td:nth-child(3), footer {{ color: {LIGHT.muted}; }}
p {{ white-space: pre-wrap; }}
img {{ width: 100%; }}
section {{ break-inside: avoid; }}
"""


def html_report(report: Report, run: Runner = lambda work: work()) -> bytes:
    document = report.document
    title = escape(document.title or "MAP estimation")
    method = _METHODS["continuous" if document.unknowns[0].kind == "continuous" else "discrete"]
    figures = list(_figures(report, run))
    parts = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>{title}</title><style>{_CSS}</style></head><body><h1>{title}</h1>",
        _paragraph(document.notes),
        *figures[:1],
        *map(_section, run(lambda: digest(report))),
        *figures[1:],
        f"<h2>Method</h2><p>{method}</p><footer>Made with mapgui {__version__}.</footer></body></html>",
    ]
    return "\n".join(parts).encode()


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def _section(section: Section) -> str:
    rows = "".join(
        f"<tr><th>{escape(name)}</th><td>{escape(value)}</td><td>{escape(remark)}</td></tr>"
        for name, value, remark in section.rows
    )
    return (
        f"<section><h2>{escape(section.title)}</h2><table>{rows}</table>{_paragraph(section.note)}</section>"
    )


def _figures(report: Report, run: Runner) -> Iterator[str]:
    """The view in sight, the views that this document has put to use, and the posterior of each quantity."""
    document = report.document
    for entry in offered_views(document):
        if not (entry.reported(document) or entry == chosen_view(document)):
            continue
        for title, view in _poses(report, entry):
            seen = document.but(view=view)
            with suppress(DoesNotApplyError), posed(report.showing(seen), entry, Style(), run) as paper:
                drawing = b64encode(encoded(paper, _FIGURE_SIZE, ".svg")).decode()
                picture = f'<img alt="{escape(title)}" src="data:image/svg+xml;base64,{drawing}">'
                yield f"<section><h2>{escape(title)}</h2>{picture}</section>"


def _poses(report: Report, entry: ViewEntry) -> Iterator[tuple[str, ViewState]]:
    document, view = report.document, report.document.view
    if entry.name == "sensitivity" and document.other_priors:
        view = view.but(parts={**view.parts, entry.name: "rivals"})
    each_group = entry.name != "groups" and 0 < len(report.groups) <= _MOST_GROUPS_DRAWN
    for group in report.groups if each_group else [view.group]:
        if entry.name == "posterior":
            for name in document.quantity_names:
                yield f"{entry.title} of {name}", view.but(group=group, quantity=name)
        else:
            yield entry.title, view.but(group=group)
