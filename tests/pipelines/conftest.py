import pytest

from tests.crawls import run


@pytest.fixture
def annotate(demo_model, tmp_path):
    """Run the command with the demo's model on `tmp_path/in`, and return the output folder."""

    def command(*flags, inputs=("in",), output="out", code=0):
        paths = [tmp_path / path for path in inputs]
        arguments = ["--model", demo_model, "--input", *paths, "--output", tmp_path / output, *flags]
        assert run("annotate", *arguments) == code
        return tmp_path / output

    return command
