"""The manual's snippets, the example and the benchmark, run as a user would run them."""

import json
import re

import pytest

from oracle import ROOT
from scripts import run_script

SNIPPETS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/pytorch.md").read_text(), re.DOTALL)


@pytest.mark.usefixtures("default_device")
def test_the_manuals_snippets():
    assert SNIPPETS
    names = {}
    for snippet in SNIPPETS:
        exec(snippet, names)


def test_a_real_model_decodes_json():
    pytest.importorskip("xgrammar")
    hub = pytest.importorskip("huggingface_hub")
    try:
        hub.hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "config.json")
    except OSError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")
    document = json.loads(run_script("examples/decode_json.py", "Paris"))
    assert list(document) == ["city", "country", "continent", "is_capital"]
    assert document["city"] == "Paris"


def test_the_benchmark_times_a_subset_and_draws_its_chart(tmp_path):
    pytest.importorskip("matplotlib")
    report, chart = tmp_path / "peers.json", tmp_path / "peers.svg"
    subset = ["--only", "route_tokens", "host_cost", "--rows", "1", "8", "--device", "cpu"]
    peers = ["--peers", "torch stable", "--jobs", "1"]
    run_script("bench/peers", *subset, *peers, "--json", report, "--chart", chart)
    cases = json.loads(report.read_text())["cases"]
    assert len(cases) == 4
    for case in cases:
        assert list(case["microseconds"]) == ["decodekit", "torch stable argsort"]
        assert case["failures"] == {}
    assert "torch stable argsort" in chart.read_text()
