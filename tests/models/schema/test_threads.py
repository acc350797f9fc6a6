"""Workers on Flink and Dataflow compile schemas in several threads at once."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

from treegraft.models.schema.compiled import compile_dtd
from treegraft.models.schema.resolver import Resolver

FILES = {"main.dtd": b'<!ENTITY % part SYSTEM "part.mod"> %part;', "part.mod": b"<!ELEMENT a EMPTY>"}


def test_a_parse_that_ends_does_not_take_the_resolver_from_another():
    """If it can, the second parse begins inside the first, and asks for its module after that has ended."""
    first_began, second_began, first_ended = Event(), Event(), Event()

    def names(began, awaited):
        def get(path):
            if path == "main.dtd":
                began.set()
                awaited.wait(0.5)
            return FILES[path]

        return [element.name for element in compile_dtd("main.dtd", Resolver(get)).iterelements()]

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(names, first_began, second_began)
        first.add_done_callback(lambda _: first_ended.set())
        first_began.wait()
        second = pool.submit(names, second_began, first_ended)
    assert first.result() == second.result() == ["a"]
