"""Each host's figures beside those of the last run, so that one redesigned site among many shows.

A host's yield is its records, with at least one for each page that was converted. It can fall in all, or
per page: a folder that grows by an archive a day would hide a redesign in its total, and a crawler that no
longer finds a site's pages would hide in the average.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from treegraft.transforms.crawl.manifests import Manifest
from treegraft.transforms.crawl.tally import Tally, total

Figures = dict[str, Any]


def compare_hosts(listed: Iterable[Manifest], before: dict[str, Figures]) -> dict[str, Figures]:
    """By host: its figures `now` and `before`, and the `share` of its earlier yield that is left."""
    generations: defaultdict[int, list[Tally]] = defaultdict(list)
    for manifest in listed:
        generations[manifest.unit.inputs[0].first_run if manifest.unit.span else 0].append(manifest.tally)
    tallies = [total(generations[run]) for run in sorted(generations)]
    newest = {host: tally for tally in tallies for host in tally.hosts}
    whole, hosts = total(tallies), {}
    for host in sorted({*whole.hosts, *before}):
        earlier = before.get(host)
        now = _figures(host, whole.hosts[host], newest.get(host, whole), earlier)
        hosts[host] = {"now": now, "before": earlier, "share": _share(now, earlier)}
    return hosts


def _figures(host: str, counts: Counter[str], newest: Tally, earlier: Figures | None) -> Figures:
    """Counts are over all listed inputs, and rates over the newest archives that hold the host.

    A revisit stands for an unchanged page, and is credited with what a page gave before.
    """
    recent, filled = newest.hosts[host], newest.filled[host]
    credit = earlier["yield_per_page"] if earlier else recent["yield"] / max(recent["pages"], 1)
    n_fetched = max(recent["pages"] + recent["revisits"], 1)
    return {
        **{name: counts[name] for name in ("pages", "revisits", "annotated", "records")},
        "yield": round(counts["yield"] + credit * counts["revisits"], 2),
        "yield_per_page": round((recent["yield"] + credit * recent["revisits"]) / n_fetched, 6),
        "fill_rates": {path: round(n / recent["annotated"], 4) for path, n in sorted(filled.items())},
    }


def _share(now: Figures, earlier: Figures | None) -> float | None:
    shares = [now[name] / earlier[name] for name in ("yield", "yield_per_page") if earlier and earlier[name]]
    return round(min(shares), 4) if shares else None
