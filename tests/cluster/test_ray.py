"""A local Ray cluster, on loopback. Each test pays half a minute to start one."""

import itertools
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from pkgutil import resolve_name

import psutil
import pytest
import yaml

from factsieve import Item, Library
from factsieve.net.addresses import is_loopback
from tests import llms
from tests.services import check, command, until

CLAIM = "The Dunmore reservoir was poisoned with arsenic in March."


def test_a_folder_of_shards_gets_the_same_verdicts_as_in_one_process(model, posts, run, tmp_path):
    Library().add([Item(id="water", text=CLAIM, label="fake")], "case")
    header, *rows = posts.read_text().splitlines()
    (tmp_path / "shards").mkdir()
    (tmp_path / "shards/a.csv").write_text("\n".join([header, *rows[:70], "bad,,"]))
    (tmp_path / "shards/b.jsonl").write_text(json.dumps({"text": CLAIM}))
    flags = ["check", "--file", tmp_path / "shards", "--model", model, "--method", "auto", "--format", "jsonl"]
    on_ray = subprocess.run(
        [sys.executable, "-m", "factsieve", *flags, "--ray", "local"], capture_output=True, text=True
    )
    assert on_ray.returncode == 0, on_ray.stderr
    results = [list(map(json.loads, on_ray.stdout.splitlines())), run(*flags).objects]
    for each in itertools.chain(*results):
        del each["checked_at"], each["cost"]
    assert results[0] == results[1]
    assert (len(results[0]), results[0][-1]["basis"]) == (72, "case")


@pytest.mark.skipif(os.cpu_count() < 2, reason="Two replicas need two cores.")
def test_replicas_follow_the_load_and_a_killed_one_loses_nothing(postgres):
    def slowly(_):
        threading.Event().wait(0.3)
        return llms.completion({"verdict": "fake", "confidence": "low", "reason": "Odd."})

    scaling = ["--ray", "local", "--min-replicas", 1, "--max-replicas", 2, "--set", "scale_down_seconds=2"]
    database, numbers, stopping = (
        {"FACTSIEVE_DATABASE_URL": postgres.new_database()},
        itertools.count(),
        threading.Event(),
    )
    with (
        llms.serving(slowly) as llm,
        command("serve", *scaling, "--llm", "any", "--llm-url", llm.url, environment=database) as client,
        ThreadPoolExecutor(12) as senders,
    ):
        family = psutil.Process(client.process.pid)

        def replicas():
            return [each for each in family.children(recursive=True) if "ServeReplica:factsieve:Models" in _title(each)]

        def send():
            acknowledged = []
            while not stopping.is_set():
                acknowledged.append(check(client, f"The ferry sank {next(numbers)} times.", method="llm")["check_id"])
            return acknowledged

        sockets = [each for process in family.children(recursive=True) for each in process.net_connections("tcp")]
        assert all(is_loopback(each.laddr.ip.removeprefix("::ffff:")) for each in sockets)
        (first,) = replicas()
        sending = [senders.submit(send) for _ in range(12)]
        try:
            until(lambda: len(replicas()) == 2)
            first.kill()
            calls = len(llm.requests)
            until(lambda: len(llm.requests) > calls + 24)
        finally:
            stopping.set()
        acknowledged = sorted(name for each in sending for name in each.result())
        stored = [json.loads(line) for line in client.get("/api/v1/checks/export").text.splitlines()]
        assert sorted(each["check_id"] for each in stored) == acknowledged
        assert len({each["text"] for each in stored}) == len(stored)
        until(lambda: len(replicas()) == 1)


def _title(process):
    try:
        return " ".join(process.cmdline())
    except psutil.Error:
        return ""


def test_another_cluster_needs_postgresql(run):
    result = run("serve", "--ray", "auto")
    assert (result.code, "FACTSIEVE_DATABASE_URL" in result.err) == (2, True)


def test_the_kuberay_service_names_an_application_that_builds(monkeypatch):
    import ray
    from ray.serve.schema import ServeDeploySchema

    service = yaml.safe_load((Path(__file__).parents[2] / "deploy/rayservice.yaml").read_text())["spec"]
    (described,) = ServeDeploySchema(**yaml.safe_load(service["serveConfigV2"])).applications
    monkeypatch.setenv("FACTSIEVE_DATABASE_URL", "postgresql://never-opened")
    assert isinstance(resolve_name(described.import_path)(described.args), ray.serve.Application)
    assert service["rayClusterConfig"]["rayVersion"] == ray.__version__
