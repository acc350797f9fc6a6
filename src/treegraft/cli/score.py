"""Measure how well each page suits a model or an ontology, and write no XML."""

import argparse

from treegraft.cli.crawl import add_crawl_arguments, conclude


def add_arguments(parser: argparse.ArgumentParser) -> None:
    judge = parser.add_mutually_exclusive_group(required=True)
    judge.add_argument("--model", metavar="FILE", help="a trained model")
    judge.add_argument("--ontology", metavar="FILE", help="a TOML ontology, which needs no examples")
    add_crawl_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from treegraft.cli.progress import show_progress
    from treegraft.pipelines.runner import parse_options
    from treegraft.pipelines.score import score

    options = parse_options(args.beam_flags)
    summary = score(
        args.input, args.output, options, model=args.model, ontology=args.ontology, watch=show_progress
    )
    return conclude(summary, args)
