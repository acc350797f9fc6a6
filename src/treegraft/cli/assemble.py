"""Convert a collection's pages into one document, or into DITA topics with a map."""

import argparse
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from treegraft.cli.crawl import share
from treegraft.cli.terminal import printable

if TYPE_CHECKING:
    from treegraft.models.assembly.book import Book

_MOST_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, metavar="FILE", help="a model of documents")
    parser.add_argument(
        "--input", nargs="+", action="extend", required=True, metavar="PATH", help="as for `annotate`"
    )
    parser.add_argument("--output", required=True, metavar="FILE", help="the document, or DITA's map")
    parser.add_argument("--root", metavar="NAME", help="its root element (default: the first that fits)")
    parser.add_argument("--min-suitability", type=share, metavar="X", help="as for `annotate`")
    parser.epilog = "Beam's options, such as --runner and --direct_num_workers, pass through."


def run(args: argparse.Namespace) -> int:
    from treegraft.cli.status import show_status
    from treegraft.pipelines.assemble import assemble, omissions_path
    from treegraft.pipelines.runner import parse_options

    book = assemble(
        args.model,
        args.input,
        args.output,
        parse_options(args.beam_flags),
        root=args.root,
        min_suitability=args.min_suitability,
        watch=show_status,
    )
    if book is None:
        print("The job was only checked or staged, so there is no document.")
        return 0
    for line in _lines(book, args.output, omissions_path(args.output)):
        print(printable(" ".join(line.splitlines())))
    return 0


def _lines(book: "Book", output: str, listing: str) -> Iterator[str]:
    pages = f"{book.n_pages:,} page{'' if book.n_pages == 1 else 's'}"
    yield (
        f"{output} is the map of {pages}, whose topics are beside it."
        if book.topics
        else f"{output} holds {pages}."
    )
    refused = [
        f"{page}: {each.reason}" for page, each in book.omissions if each.reason.startswith("the page")
    ]
    broken = [f"{page}: {each.reason}" for page, each in book.omissions if each.reason.startswith("its link")]
    sizes = Counter[str]()
    for page, each in book.omissions:
        sizes[page] += len(each.text) * (not each.reason.startswith("its link"))
    cut = [f"{page}: {size:,} characters" for page, size in (+sizes).most_common()]
    for title, lines in {
        "Pages left out": refused,
        "Broken links": broken,
        "Pages with text left out": cut,
    }.items():
        if lines:
            yield f"{title}: {len(lines):,}."
            yield from (f"  {line}" for line in lines[:_MOST_SHOWN])
    if book.omissions:
        yield f"All are listed in {listing}."
