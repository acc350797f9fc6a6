"""Measure how well each page suits a model or an ontology, and write no XML."""

import argparse

from treegraft.cli.crawl import add_crawl_arguments, conclude
from treegraft.models.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    judge = parser.add_mutually_exclusive_group(required=True)
    judge.add_argument("--model", action="append", metavar="FILE", help="a trained model")
    judge.add_argument(
        "--ontology", action="append", metavar="FILE", help="a TOML ontology, which needs no examples"
    )
    add_crawl_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from treegraft.cli.progress import show_progress
    from treegraft.pipelines.runner import parse_options
    from treegraft.pipelines.score import score

    model, ontology = _single(args.model), _single(args.ontology)
    options = parse_options(args.beam_flags)
    summary = score(args.input, args.output, options, model=model, ontology=ontology, watch=show_progress)
    return conclude(summary, args)


def _single(paths: list[str] | None) -> str | None:
    """`annotate` takes several models, so that a user may expect the same here."""
    if paths and len(paths) > 1:
        raise UserError(f"{', '.join(paths)}: score takes one. Run it for each, with an --output of its own.")
    return paths[0] if paths else None
