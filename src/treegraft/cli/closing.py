"""The closing summary of a crawl: what a person should know of `summary.json`."""

from collections.abc import Iterator
from typing import Any

_MOST_SHOWN = 5
_NOTABLE_SHARE = 0.8


def closing_lines(summary: dict[str, Any], output: str) -> Iterator[str]:
    run = summary["this_run"]
    done, reused = run["pages_converted"], run["pages_reused"]
    parts = [f"{_count(done, 'page')} done in {summary['timings']['seconds']:.1f} s"]
    if reused:
        parts.append(f"{reused:,} unchanged")
    if kept := summary["pages"] - done - reused:
        parts.append(f"{kept:,} kept from inputs no longer listed")
    yield ", ".join(parts) + "."
    for status, n_pages in summary["status"].items():
        yield f"{n_pages:>9,}  {status}" + (
            f", {summary['suitable']:,} suitable" if status == "scored" else ""
        )
        for reason, n in list(summary["reasons"].get(status, {}).items())[:_MOST_SHOWN]:
            yield f"{n:>15,}  {_line(reason)}"
    notes = {
        "Inputs done again because the model or the settings changed": run["inputs_redone_for_settings"],
        "Records left out for lack of a required value": summary["records_left_out"],
        "Pages that the crawler cut short": summary["truncated"],
        "Revisits of unchanged pages": summary["other_records"].get("revisit"),
        "Files ignored, not being named like pages or archives": run["files_ignored"],
    }
    yield from (f"{note}: {n:,}." for note, n in notes.items() if n)
    if not summary["pages"] and summary["other_records"]:
        kinds = ", ".join(f"{n:,} {kind}" for kind, n in summary["other_records"].items())
        yield _line(f"No record is an HTML response. The archives hold: {kinds}.")
    yield from _losses(summary["lost_unusually_much"])
    yield from _falls(summary["hosts"])
    yield f"Results are in {output}; see summary.json there."


def _losses(lost: dict[str, Any]) -> Iterator[str]:
    if lost["pages"]:
        yield f"{_count(lost['pages'], 'page')} lost unusually much content:"
    for page in lost["worst"][:_MOST_SHOWN]:
        name = _line(page["url"] or page["source"])
        yield f"{page['percent_skipped']:>8}%  {name} (usual: {page['usual_percent']}%)"


def _falls(hosts: dict[str, Any]) -> Iterator[str]:
    falls = []
    for host, figures in hosts.items():
        now, before, share = figures["now"], figures["before"], figures["share"]
        if share is not None and share < _NOTABLE_SHARE:
            falls.append((share, f"{host} fell to {share:.0%} of its yield in the last run."))
        elif before and now["fill_rates"]:
            for path, earlier in before["fill_rates"].items():
                if earlier - (rate := now["fill_rates"].get(path, 0)) > 1 - _NOTABLE_SHARE:
                    falls.append(
                        (1 + rate, f"{host} fills {path} on {rate:.0%} of pages, down from {earlier:.0%}.")
                    )
    yield from (_line(line) for _, line in sorted(falls)[: 2 * _MOST_SHOWN])


def _count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def _line(text: str) -> str:
    return " ".join(text.splitlines())
