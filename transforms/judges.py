"""What is to be done with each page, in a form small enough to send to every worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from treegraft.models.choice import annotate_best
from treegraft.models.crawled import Page
from treegraft.models.errors import JobFailed
from treegraft.models.model import Model
from treegraft.models.ontology import Ontology
from treegraft.models.result import Result
from treegraft.models.suitability.ontology_only import score_page
from treegraft.transforms import files
from treegraft.transforms.crawl.record_table import RecordTable

Task = Literal["annotate", "score", "score by ontology"]


@dataclass(frozen=True)
class Judge:
    """A task with the files of its models or ontology, which each worker loads for itself."""

    task: Task
    paths: tuple[str, ...]
    fingerprints: tuple[str, ...]
    min_suitability: float | None
    records: RecordTable | None = None

    @staticmethod
    def of(task: Task, paths: Sequence[str], min_suitability: float | None = None) -> "Judge":
        """Check the files now, before any job starts. Their order does not matter."""
        found = {_load(task, path).fingerprint: files.absolute(path) for path in paths}
        fingerprints = tuple(sorted(found))
        return Judge(task, tuple(found[each] for each in fingerprints), fingerprints, min_suitability)

    @staticmethod
    def for_scoring(model: str | None, ontology: str | None) -> "Judge":
        if model is not None and ontology is None:
            return Judge.of("score", [model])
        if ontology is not None and model is None:
            return Judge.of("score by ontology", [ontology])
        raise TypeError("give either a model or an ontology")

    def with_records(self) -> "Judge":
        """One whose results also go to the `records` table."""
        models = [Model.from_bytes(files.read_given(path, "the model"), path) for path in self.paths]
        return replace(self, records=RecordTable.of(models))

    def load(self) -> Callable[[Page], Result]:
        """The function that judges a page. It raises nothing that is the page's fault."""
        loaded = [_load(self.task, path) for path in self.paths]
        for path, expected, each in zip(self.paths, self.fingerprints, loaded, strict=True):
            if each.fingerprint != expected:
                raise JobFailed(f"{path} was replaced while the job ran")
        first = loaded[0]
        if isinstance(first, Ontology):
            return partial(self._judge, partial(score_page, first))
        if self.task == "score":
            return partial(self._judge, first.score)
        models = [model for model in loaded if isinstance(model, Model)]
        return partial(self._judge, partial(annotate_best, models, min_suitability=self.min_suitability))

    def warm_up(self) -> None:
        """Compile the kernels into their cache on disk, or else each worker would compile them for itself."""
        ungated = (
            replace(self, task="annotate", min_suitability=0.0) if self.task != "score by ontology" else self
        )
        ungated.load()(Page.of("", b"<h1>Sample</h1><p>Item: 1</p>"))

    def _judge(self, function: Callable[..., Result], page: Page) -> Result:
        try:
            result = page.refusal or function(page.html, url=page.url, content_type=page.content_type)
        except OSError:
            raise
        except MemoryError:
            result = Result("over_limit", "the page needs more memory than there is")
        except Exception as error:  # One page must not stop a crawl, even if it meets a bug.
            result = Result("unreadable", f"a bug in treegraft: {error!r:.200}")
        if result.model is None and len(self.fingerprints) == 1:
            return replace(result, model=self.fingerprints[0])
        return result


def _load(task: Task, path: str) -> Model | Ontology:
    if task == "score by ontology":
        return Ontology.from_bytes(files.read_given(path, "the ontology"), path)
    return Model.from_bytes(files.read_given(path, "the model"), path)
