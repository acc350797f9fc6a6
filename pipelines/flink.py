"""The options that a job on Flink needs, and Beam does not choose by itself."""

import os
from pathlib import Path

import yaml
from apache_beam.options.pipeline_options import (
    FlinkRunnerOptions,
    PipelineOptions,
    PortableOptions,
)
from apache_beam.runners.portability.flink_runner import MAGIC_HOST_NAMES

from treegraft.models.errors import UserError
from treegraft.pipelines.flags import value_of
from treegraft.pipelines.loopback import keep_job_server_on_loopback

_BIND_ADDRESSES = ("jobmanager.bind-host", "taskmanager.bind-host", "rest.bind-address")
_CONFIGURATIONS = ("flink-conf.yaml", "config.yaml")  # In the order in which Flink looks for them.


def adapt_to_flink(options: PipelineOptions, scratch: str) -> None:
    """Change the options. They may come to name files in `scratch`."""
    flink, portable = options.view_as(FlinkRunnerOptions), options.view_as(PortableOptions)
    is_embedded = flink.flink_master.strip() in MAGIC_HOST_NAMES
    if is_embedded and not portable.environment_type:
        portable.environment_type = "LOOPBACK"  # As Beam would decide later.
    if portable.environment_type != "LOOPBACK" and value_of("--sdk_worker_parallelism", options) is None:
        # By the number of cores. Beam would have all slots of a task manager share one Python process.
        portable.sdk_worker_parallelism = 0
    if portable.job_endpoint or (flink.flink_submit_uber_jar and not is_embedded):
        return  # No job server is started.
    keep_job_server_on_loopback(options)
    if is_embedded:
        _configure(value_of("--flink_conf_dir", options) or os.environ.get("FLINK_CONF_DIR"), Path(scratch))
        options._flags = [*(options._flags or ()), f"--flink_conf_dir={scratch}"]  # The last of two counts.


def _configure(given: str | None, folder: Path) -> None:
    """A Flink inside the job server has ports of its own. An address in the user's settings prevails."""
    paths = [Path(given, name) for name in _CONFIGURATIONS] if given else []
    path = next(filter(Path.is_file, paths), None)
    if given and not path:
        raise UserError(f"{given}: this folder has no config.yaml of Flink's. Correct --flink_conf_dir.")
    settings = dict.fromkeys(_BIND_ADDRESSES, "localhost")
    try:
        settings.update((path and yaml.safe_load(path.read_bytes())) or {})
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise UserError(f"{path}: it is not YAML ({' '.join(str(error).split())}). Correct it.") from None
    (folder / "config.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))
