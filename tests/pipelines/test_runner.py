import os

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to

from treegraft.models.errors import JobFailed, UserError
from treegraft.pipelines.runner import check_reach, parse_options, run_pipeline


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--direct_num_worker=2", "Did you mean --direct_num_workers?"),
        ("--direct_num_workers=two", "invalid int value"),
        ("--direct_num_workers=-1", "below 0"),
        ("stray", "neither treegraft nor Beam knows"),
        ("--runner=Nonesuch", "Beam refuses its options"),
    ],
)
def test_a_wrong_flag_is_a_mistake(flag, message):
    with pytest.raises(UserError, match=message), run_pipeline(parse_options([flag])):
        pass


def test_a_small_job_stays_in_this_process():
    with run_pipeline(parse_options(), parallel=False) as pipeline:
        assert_that(pipeline | beam.Create([0]) | beam.Map(lambda _: os.getpid()), equal_to([os.getpid()]))


@pytest.mark.parametrize(
    ("error", "kind", "message"),
    [
        (UserError("a: wrong."), UserError, "a: wrong."),
        (JobFailed("no room"), JobFailed, "no room"),
        (OSError(5, "Input/output error"), JobFailed, "[Errno 5] Input/output error"),
    ],
)
def test_errors_come_out_without_beams_wrapping(error, kind, message):
    def fail(_):
        raise error

    with pytest.raises(kind) as caught, run_pipeline(parse_options(), parallel=False) as pipeline:
        pipeline | beam.Create([0]) | beam.Map(fail)
    assert str(caught.value) == message


def test_a_job_that_a_cluster_gave_up_has_failed():
    with pytest.raises(JobFailed, match="^a task manager is gone$"), run_pipeline(parse_options()):
        raise RuntimeError("Pipeline job-1 failed in state FAILED: a task manager is gone")


def test_local_paths_are_refused_before_a_job_goes_to_dataflow():
    with pytest.raises(UserError, match="out: Dataflow's workers cannot see"):
        check_reach(parse_options(["--runner=DataflowRunner"]), ["gs://bucket/crawl", "out"])
