"""`eigmux status --prometheus`, as Prometheus's own library reads it."""

import json
import subprocess

import pytest
from prometheus_client import parser
from support.command import builds, definite, hermitian, solve
from support.daemon import Daemon


def scrape(build, socket):
    command = [build / "bin/eigmux", "status", "--prometheus", "--socket", socket]
    text = subprocess.check_output(command, text=True)
    families = list(parser.text_string_to_metric_families(text))
    assert len({family.name for family in families}) == len(families)
    assert all(family.documentation and family.type in ("counter", "gauge") for family in families)
    samples = {}
    for family in families:
        for name, labels, value, *_ in family.samples:
            key = (name.removeprefix("eigmux_"), *labels.values())
            assert key not in samples and name.endswith("_total") == (family.type == "counter")
            samples[key] = value
    return samples


@pytest.mark.parametrize("build", builds("bin/eigmux"))
def test_metrics_agree_with_the_status(backend, build, tmp_path):
    with Daemon(backend) as daemon:
        for b in definite(100), definite(100), -definite(100):
            solve(daemon, tmp_path, hermitian(100), b, "--device=0")
        metrics = scrape(build, daemon.socket)
        status = json.loads(daemon.run("bin/eigmux", "status", "--json").stdout)
        device = json.loads(daemon.run("bin/eigmux", "devices", "--json").stdout)[0]
        assert metrics["route_jobs_total", daemon.route(100)] == 3
    assert metrics["up",] == metrics["info", status["version"], backend] == 1
    assert (metrics["jobs_total",], metrics["failed_jobs_total",]) == (3, 1)
    assert metrics["running_jobs",] == metrics["queued_jobs",] == metrics["restarts_total",] == 0
    assert metrics["job_latency_seconds_total",] == status["latency_ns"] / 1e9 > 0
    labels = "0", device["name"]
    assert metrics[("device_jobs_total", *labels)] == 3
    assert metrics[("device_busy_seconds_total", *labels)] == device["busy_ns"] / 1e9 > 0
    assert metrics[("device_memory_bytes", *labels)] == device["total_bytes"]


@pytest.mark.parametrize("build", builds("bin/eigmux"))
def test_each_device_has_its_series(faulty, build):
    metrics = scrape(build, faulty.socket)
    assert [key[1] for key in metrics if key[0] == "device_free_bytes"] == ["0", "1"]


@pytest.mark.parametrize("build", builds("bin/eigmux"))
def test_daemon_that_is_down(build, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert scrape(build, "absent") == {("up",): 0}
