"""Train on a small made-up site and convert its other pages."""

import argparse
import shlex
from collections.abc import Iterator
from importlib import resources
from importlib.resources.abc import Traversable
from itertools import count
from pathlib import Path

from treegraft.cli import main
from treegraft.models.errors import UserError

FOLDER = "treegraft-demo"
SHOWN = "pond"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"It works in a new folder, ./{FOLDER}, or ./{FOLDER}-2 and so on if that name is taken."


def run(args: argparse.Namespace) -> int:
    from treegraft.pipelines.runner import parse_options

    parse_options(args.beam_flags)  # A wrong flag is refused before anything is written.
    folder = _new_folder()
    for name, data in _contents(resources.files("treegraft") / "demo"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
    print(f"{folder}/ now holds a schema, example pages with their XML, and a crawl of other pages.")
    print("After installation, the first run also compiles the numerical code, which takes under a minute.")
    model = f"--model {folder}/nursery.model"
    for command in (
        f"train --schema {folder}/schema.dtd --examples {folder}/examples {model}",
        f"annotate {model} --input {folder}/crawl --output {folder}/out",
    ):
        arguments = [*command.split(), *args.beam_flags]
        print(f"\n$ treegraft {shlex.join(arguments)}", flush=True)
        if code := main(arguments):
            return code
    result = folder / "out" / "xml" / f"{SHOWN}.xml"
    print(f"\n$ cat {result}\n{result.read_text(encoding='utf-8').rstrip()}")
    print(f"\nThat is {folder}/crawl/{SHOWN}.html, which was not among the examples.")
    print("For your own site, run the same commands with your schema, a few examples and your crawl.")
    return 0


def _new_folder() -> Path:
    """One that did not exist, so that nothing of the user's is overwritten."""
    folder, numbers = Path(FOLDER), count(2)
    while True:
        try:
            folder.mkdir()
            return folder
        except FileExistsError:
            folder = Path(f"{FOLDER}-{next(numbers)}")
        except OSError as error:
            raise UserError(
                f"cannot create {folder}: {error.strerror}. Run this in another folder."
            ) from None


def _contents(folder: Traversable) -> Iterator[tuple[Path, bytes]]:
    for entry in folder.iterdir():
        if entry.is_file():
            yield Path(entry.name), entry.read_bytes()
        else:
            yield from ((entry.name / path, data) for path, data in _contents(entry))
