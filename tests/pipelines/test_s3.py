"""Model, inputs and results on an S3 server that runs on loopback."""

import boto3
import pytest
from moto.server import ThreadedMotoServer

from tests.crawls import PROSE, catalogue, documents, filler, packed, rows, run, site, summary, write
from tests.trainings import EXAMPLES, SCHEMA, assert_alike


@pytest.fixture
def store(monkeypatch):
    """A bucket, and the flags that lead to it."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    # Even a worker that lost its options must find only this server.
    settings = {"ENDPOINT_URL": url, "EC2_METADATA_DISABLED": "true", "DEFAULT_REGION": "us-east-1"}
    for name, value in (settings | {"ACCESS_KEY_ID": "dummy", "SECRET_ACCESS_KEY": "dummy"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    bucket = boto3.Session().resource("s3", endpoint_url=url).create_bucket(Bucket="crawls")
    yield bucket, [f"--s3_endpoint_url={url}", "--s3_access_key_id=dummy", "--s3_secret_access_key=dummy"]
    bucket.objects.delete()  # The next server would still have them.
    server.stop()


def test_a_run_and_a_rerun_on_s3(store, demo_model, tmp_path, capsys):
    bucket, flags = store
    first, second = site("a.example", 2)
    objects = {
        "demo.model": demo_model.read_bytes(),
        "in/": b"",
        "in/a[1].html": catalogue(1),
        "in/sub/b.html": catalogue(2),
        "in/x.warc.gz": packed([first, filler(2_200_000), second]),
        "in-another/c.html": catalogue(3),
    }
    for key, data in objects.items():
        bucket.put_object(Key=key, Body=data)

    def annotate(name, *more):
        paths = [
            "--model",
            "s3://crawls/demo.model",
            "--input",
            "s3://crawls/in",
            "--output",
            "s3://crawls/out/",
        ]
        assert run("annotate", *paths, *flags, *more) == 0
        stored = {each.key: each.get()["Body"].read() for each in bucket.objects.filter(Prefix="out/")}
        return write(tmp_path / name, stored) / "out"

    out = annotate("first", "--direct_num_workers=2")
    assert [row["status"] for row in rows(out)] == ["annotated"] * 4
    assert sorted(documents(out)) == [
        "a[1].xml",
        "sub/b.xml",
        "x.warc.gz-00000.xml.gz",
        "x.warc.gz-00001.xml.gz",
    ]

    bucket.put_object(Key="in/a[1].html", Body=PROSE)
    out = annotate("second")
    assert (summary(out)["this_run"]["pages_converted"], len(rows(out)), len(documents(out))) == (1, 4, 3)

    for model, output, code in [("crawls/absent", "crawls/out", 2), ("crawls/demo.model", "absent/out", 1)]:
        paths = ["--model", f"s3://{model}", "--input", "s3://crawls/in/*.html", "--output", f"s3://{output}"]
        assert run("annotate", *paths, *flags) == code
        assert "absent" in capsys.readouterr().err


def test_training_on_s3(store, demo_model, tmp_path):
    bucket, flags = store
    objects = {f"examples/{path.name}": path.read_bytes() for path in EXAMPLES.iterdir()}
    objects["schema/main.dtd"] = b'<!ENTITY % all SYSTEM "parts/all.mod"> %all;'
    objects |= {"schema/parts/all.mod": SCHEMA.read_bytes(), "prose/a.html": PROSE}
    for key, data in objects.items():
        bucket.put_object(Key=key, Body=data)
    paths = {"schema": "schema/main.dtd", "examples": "examples", "negatives": "prose", "model": "out/m"}
    arguments = [f"--{name}=s3://crawls/{path}" for name, path in paths.items()]
    assert run("train", *arguments, "--model=s3://absent/m", *flags) == 2
    assert run("train", *arguments, *flags) == 0
    [model] = bucket.objects.filter(Prefix="out/")
    assert_alike(write(tmp_path, {"m": model.get()["Body"].read()}) / "m", demo_model)
