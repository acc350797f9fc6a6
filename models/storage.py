"""The model file: a zip archive of JSON, plain arrays and the user's own schema and ontology. No pickle."""

import io
import lzma
import zipfile
import zlib
from dataclasses import dataclass
from typing import BinaryIO

import msgspec
import numpy as np

from treegraft.models.annotator import Annotator
from treegraft.models.errors import UserError
from treegraft.models.grammar.grammar import Grammar
from treegraft.models.integrity import (
    check_gate,
    check_grammar,
    check_plan,
    check_spans,
    check_traits,
    check_weights,
)
from treegraft.models.maxent.weights import Weights
from treegraft.models.migration import from_format_1
from treegraft.models.ontology import Ontology
from treegraft.models.schema.declarations import SchemaFiles
from treegraft.models.schema.validation import Validator
from treegraft.models.scoring.scorer import Classifiers
from treegraft.models.scoring.template import Template
from treegraft.models.scoring.traits import Traits
from treegraft.models.suitability.gate import Gate
from treegraft.models.writing.plan import Plan

FORMAT = 2
"""Raise this, and migrate in `unpack`, whenever a release stores what an earlier one would misread."""
MAX_UNPACKED_BYTES = 2_000_000_000
HEADER, ONTOLOGY, SCHEMA = "model.json", "ontology.toml", "schema/"


@dataclass(frozen=True)
class Version:
    format: int


@dataclass(frozen=True)
class Header(Version):
    main_schema_file: str
    grammar: Grammar
    plan: Plan
    template: Template
    traits: Traits
    gate: Gate


def pack(annotator: Annotator, gate: Gate) -> bytes:
    """Equal models give equal bytes."""
    files = annotator.validator.files
    header = Header(
        FORMAT, files.main, annotator.grammar, annotator.plan, annotator.template, annotator.traits, gate
    )
    members = {HEADER: msgspec.json.encode(header)}
    members |= {SCHEMA + path: files.contents[path] for path in sorted(files.contents)}
    for name, weights in annotator.classifiers._asdict().items():
        members[f"{name}/keys"] = weights.keys.astype("<i8").tobytes()
        members[f"{name}/weights"] = weights.rows.astype("<f4").tobytes()
    if annotator.ontology:
        members[ONTOLOGY] = annotator.ontology.source
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def is_model(file: BinaryIO) -> bool:
    """Does a file begin as `pack` begins it? It may still be damaged."""
    head = file.read(64)
    return head.startswith(b"PK") and HEADER.encode() in head


def unpack(data: bytes, name: str) -> tuple[Annotator, Gate]:
    """Read the file that messages call `name`."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES:,} bytes")
            members = {member: archive.read(member) for member in archive.namelist()}
        version = msgspec.json.decode(members[HEADER], type=Version).format
        if version == 1:
            members = from_format_1(members, HEADER)
        elif version != FORMAT:
            remedy = "Upgrade treegraft." if version > FORMAT else "Train the model again."
            raise UserError(
                f"{name} is a model of format {version}, and this treegraft reads {FORMAT}. {remedy}"
            )
        return _assembled(members)
    except (
        zipfile.BadZipFile,
        zlib.error,
        msgspec.DecodeError,
        KeyError,
        ValueError,
        OverflowError,
        EOFError,
        OSError,
        RuntimeError,
        lzma.LZMAError,
    ) as error:
        flaw = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise UserError(
            f"{name} is not a treegraft model, or is damaged ({flaw}). `treegraft train` makes one."
        ) from None


def _assembled(members: dict[str, bytes]) -> tuple[Annotator, Gate]:
    header = msgspec.json.decode(members[HEADER], type=Header)
    n_terminals = len(header.grammar.terminals)
    check_grammar(header.grammar)
    check_plan(header.plan, header.grammar)

    def weights(name: str) -> Weights:
        keys = np.frombuffer(members[f"{name}/keys"], "<i8").astype(np.int64)
        rows = np.frombuffer(members[f"{name}/weights"], "<f4").astype(np.float32)
        check_weights(keys, rows)
        return Weights.of(keys, rows.reshape(len(keys), n_terminals if name == "labels" else 1))

    contents = {path.removeprefix(SCHEMA): data for path, data in members.items() if path.startswith(SCHEMA)}
    try:
        validator = Validator(SchemaFiles(header.main_schema_file, contents))
        ontology = Ontology(members[ONTOLOGY]) if ONTOLOGY in members else None
    except UserError as error:
        raise ValueError(f"its schema or ontology is unusable: {error}") from None
    check_traits(header.traits, header.template, n_terminals)
    check_gate(header.gate, len(ontology.attributes) if ontology else n_terminals)
    classifiers = Classifiers(*map(weights, Classifiers._fields))
    check_spans(classifiers.spans.keys, header.grammar)
    annotator = Annotator(
        header.grammar, header.plan, classifiers, validator, ontology, header.template, header.traits
    )
    return annotator, header.gate
