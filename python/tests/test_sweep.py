"""The benchmark's cases, and the sweep that sums them up. No test looks at a real time."""

import json
import re
import sys
from dataclasses import fields, replace

import pytest
import torch

from case import measure
from decoding_cases import decoding_case
from logits_sets import form_of, json_masks, logits_sets
from oracle import ROOT
from routing_cases import routing_case
from scripts import run_script
from shapes import ExpertsShape, LogitsShape, Task
from summary import markdown, summarise


def logits(operation, dtype="fp32", mask=None, rows=18, tokens=100, **form):
    return LogitsShape(operation, dtype, rows, 100, tokens, mask, **form)


MASKED = [
    {"mask": "real", "dtype": "bf16", "row_form": "indexed", "skipped": 3},
    {"mask": "empty", "dtype": "fp16", "row_form": "table", "padding": 28},
    {"mask": "half", "row_form": "flagged", "column_form": "token map", "tokens": 400},
    {"mask": "half", "row_form": "reversed table"},
    {"mask": "half", "row_form": "flagged", "column_form": "shard", "tokens": 800},
    {"mask": "half", "column_form": "shard", "tokens": 800, "first_token": 300},
    {"mask": "full", "column_form": "shard", "tokens": 800, "first_token": 320},
]
SHAPES = [
    logits("argmax", "e4m3", row_form="flagged"),
    logits("argmax", "int32", row_form="table", skipped=1),
    *[logits(name, **form) for name in ("select_tokens", "masked_fill_") for form in MASKED],
    *[logits("verify_draft", drafts=2, **form) for form in ({}, *MASKED[:3])],
    logits("gather_rows", "bf16", row_form="flagged", column_form="widened"),
    logits("gather_rows", row_form="indexed"),
    logits("gather_rows", row_form="table"),
    logits("gather_rows", row_form="reversed table"),
    ExpertsShape("vertical_popcount", 250, 70, rows_per_tile=0),
    ExpertsShape("vertical_popcount", 250, 70, row_major=True, rows_per_tile=100, tile_major=True),
    ExpertsShape("pack_bits", 9, 70, id_bytes=2),
    ExpertsShape("pack_bits", 9, 8, row_major=True, id_bytes=8),
    ExpertsShape("route_tokens", 50, 11, top=2, block=16),
]


@pytest.fixture(autouse=True)
def _without_compiling():
    with torch.compiler.set_stance("force_eager"):
        yield


def failures(case, shape):
    return measure(case, Task(shape, "cpu", timed=False))["failures"]


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.operation)
def test_every_contender_gives_the_expected_result(shape):
    pytest.importorskip("xgrammar")
    case = (decoding_case if isinstance(shape, LogitsShape) else routing_case)(shape, False)
    assert len(case.contenders) >= 3
    assert failures(case, shape) == {}


def test_a_contender_that_leaves_its_input_alone_fails_and_the_others_go_on():
    shape = logits("masked_fill_", mask="half")
    case = decoding_case(shape, False)
    contenders = {"idle": lambda batch: batch.logits, "decodekit": case.contenders["decodekit"]}
    assert list(failures(replace(case, contenders=contenders), shape)) == ["idle"]


def test_a_list_of_many_short_rows_is_left_to_the_peers():
    shape = logits("argmax", rows=101, row_form="table")
    assert list(decoding_case(shape, False).contenders) == [
        "torch",
        "torch.compile",
        "numpy.argmax",
    ]


def test_cold_sets_are_apart_and_equally_unaligned_and_their_masks_keep_the_mix():
    shape = LogitsShape("select_tokens", "fp16", 1, 201_088, 201_088, "real", skipped=3, padding=2)
    sets = logits_sets(shape, form_of(shape), True)
    starts = {batch.logits.data_ptr() for batch in sets}
    assert len(starts) * 2 * shape.cols > 200_000_000
    assert {start % 64 for start in starts} == {6}
    deck = json_masks()
    dealt = torch.cat([batch.masks for batch in sets[: len(deck)]])
    assert sorted(dealt.sum(1).tolist()) == sorted(deck.sum(1).tolist())


def test_no_cold_set_lets_verification_stop_early():
    shape = LogitsShape("verify_draft", "fp32", 40, 100_000, 100_000, "half", drafts=3)
    case = decoding_case(shape, False)
    last_set = case.make_sets(True)[-1]
    assert case.expected(last_set)[1].tolist() == [3] * 10


def record(name, ours, peers, floor, megabytes=1, interface="PyTorch", **more):
    return {
        "operation": "argmax",
        "input": name,
        "bytes": megabytes * 1_000_000,
        "case": {"dtype": "fp32", "mask": "half"},
        "device": "cpu" if "CPU" in interface else "cuda",
        "interfaces": {interface: {"decodekit": ours, "floor": floor}},
        "peers": peers,
        "failures": {},
        **more,
    }


def test_the_summary_ranks_the_cases_and_lists_those_beyond_a_limit():
    summary = summarise(
        [
            record("small", 8, {"a": 64, "b": 99}, 1, by_rows=[[2, 1], [25, 8]]),
            record("behind", 4, {"a": 3, "b": 2}, 4, by_rows=[[2, 0.25], [20, 4]]),
            record("large", 8, {"a": 16}, 8 / 1.5, 40, failures={"b": "it | broke"}),
            record("cpu", 6, {"torch": 10, "numpy.argmax": 7}, 5, 40, "CPU C++"),
        ]
    )
    assert summary["operations"][0] == pytest.approx(
        {
            "operation": "argmax",
            "interface": "PyTorch",
            "cases": 3,
            "peer, mean": 0.5,
            "peer, worst": 2,
            "floor, mean": 12 ** (1 / 3),
            "floor, worst": 8,
            "floor, worst over 32 MB": 1.5,
            "10x rows, worst": 16,
        }
    )
    misses = {(row["input"], row["against"]) for row in summary["misses"]}
    assert misses == {
        ("behind", "b"),
        ("behind", "a tenth of the rows"),
        ("large", "floor"),
        ("cpu", "torch"),
    }
    assert [row["input"] for row in summary["by_peer"]] == ["behind", "cpu", "large", "small"]
    assert [row["input"] for row in summary["by_floor"]] == ["small", "large", "cpu", "behind"]
    assert r"| argmax | large | cuda | b | it \| broke |" in markdown(summary)


def test_the_shapes_have_the_fields_that_the_programs_print():
    source = (ROOT / "bench/common/descriptions.cpp").read_text()
    ours = [field.name for shape in (LogitsShape, ExpertsShape) for field in fields(shape)[1:]]
    assert sorted(re.findall(r'\{"(\w+)", json\(', source)) == sorted(ours)


def test_the_sweep_repeats_a_programs_cases(tmp_path):
    result = {
        "operation": "masked_fill",
        "input": "an input",
        "bytes": 64_000_000,
        "case": {"dtype": "bf16", "rows": 20, "cols": 50_000, "tokens": 50_000}
        | {"mask": "half", "row_form": "table"},
        "microseconds": {"decodekit": 3, "floor": 2},
    }
    program, report, page = (tmp_path / name for name in ("bench_cpu", "sweep.json", "sweep.md"))
    program.write_text(
        f"#!{sys.executable}\nimport sys\n"
        "assert sys.argv[1:] == '--json --sweep 5 --cases 1 masked_fill'.split()\n"
        f"print({json.dumps({'results': [result]})!r})"
    )
    program.chmod(0o755)
    subset = ["--cases", "1", "--only", "masked_fill_", "--device", "cpu", "--peers", "--jobs", "1"]
    files = ["--programs", tmp_path, "--json", report, "--markdown", page]
    printed = run_script("bench/peers", "--sweep", "5", *subset, *files)
    assert "| masked_fill_ | an input | CPU C++ | 64.00 | 3 | floor | 1.50 | 1.25 |" in printed
    assert "| masked_fill_ | CPU PyTorch | 1 |" in page.read_text()
    assert "| masked_fill_ | CPU PyTorch, scattered rows | 1 |" in page.read_text()
    (case,) = json.loads(report.read_text())["cases"]
    assert [rows for rows, _ in case["by_rows"]] == [2, 20]
