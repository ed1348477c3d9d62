"""Times decodekit's PyTorch operators beside other libraries' kernels, in one run.

    python bench/peers --json results.json --chart docs/peers.svg
    python bench/peers --only select_tokens argmax --rows 1 64
    python bench/peers --load results.json --chart docs/peers.svg
    python bench/peers --sweep 7 --json sweep.json --markdown sweep.md

A sweep builds and runs the C++ benchmarks, and repeats their random cases on the GPU and the CPU.
A peer that is not installed, fails or gives a wrong result is reported, and the run goes on.
"""

import argparse
import json
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from subprocess import CalledProcessError
from typing import Any

from names import OURS
from programs import build
from published import published_cases
from shapes import OPERATIONS, Task
from summary import markdown, summarise
from sweep import PROGRAMS, Sweep
from workers import Worker, await_imports, compile_all, show, started_workers

HOST_COST = "host_cost"
#: Each worker takes about a gigabyte of memory, on the host and on the GPU.
MOST_DEFAULT_JOBS = 16

Report = dict[str, Any]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "bench/peers", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    operations = [*OPERATIONS, HOST_COST]
    jobs = max(min(len(os.sched_getaffinity(0)), MOST_DEFAULT_JOBS) - 1, 1)
    parser.add_argument("--only", nargs="+", choices=operations, default=operations)
    parser.add_argument("--rows", nargs="+", type=int, help="only the cases with these row counts")
    parser.add_argument("--peers", nargs="*", help="only the peers whose names hold one of these")
    parser.add_argument("--device", help="cpu or cuda; by default the GPU, and for a sweep both")
    parser.add_argument("--jobs", type=int, default=jobs, help="the processes that compile peers")
    parser.add_argument("--check-only", action="store_true", help="compare results, time nothing")
    parser.add_argument("--json", type=Path, help="write the results here")
    parser.add_argument("--load", type=Path, help="read earlier results instead of measuring")
    parser.add_argument("--chart", type=Path, help="draw the results to this SVG or PNG file")
    sweep = parser.add_argument_group("the sweep")
    sweep.add_argument("--sweep", type=int, metavar="SEED", help="time random shapes and forms")
    sweep.add_argument("--cases", type=int, default=20, help="how many for each operation (20)")
    sweep.add_argument("--programs", type=Path, help="a directory with the C++ benchmarks, built")
    sweep.add_argument("--markdown", type=Path, help="write the summary and the rankings here")
    options = parser.parse_args()
    options.peers = None if options.peers is None else tuple(options.peers)
    if min(options.jobs, options.cases) < 1:
        parser.error("--jobs and --cases must be at least 1")
    if options.sweep is None:
        if options.programs or (options.markdown and not options.load):
            parser.error("--programs and --markdown are for a sweep")
    elif options.rows or options.chart or set(options.only) == {HOST_COST}:
        parser.error(f"--rows, --chart and {HOST_COST} are not for a sweep")
    elif options.sweep < 0 or options.device not in (None, *PROGRAMS):
        parser.error("a sweep takes a seed from 0 up, and the device cpu or cuda")
    return options


def published(options: argparse.Namespace, workers: Sequence[Worker]) -> Iterator[Report]:
    """Yields the report whenever it has grown."""
    first = workers[0]
    device = options.device or ("cuda" if first.call("has_gpu") else "cpu")
    report = {"environment": first.call("environment", device), HOST_COST: {}, "cases": []}
    cases = [case for case in published_cases() if case.shape.operation in options.only]
    cases = [case for case in cases if options.rows is None or case.shape.rows in options.rows]
    timed = not options.check_only
    tasks = [Task(c.shape, device, options.peers, timed, c.cache == "cold", True) for c in cases]
    owners = compile_all(workers, tasks)
    if HOST_COST in options.only and timed:
        for rows in options.rows or (1, 64):
            report[HOST_COST][rows] = first.call("time_host", rows, device)
            show(f"host time of an eager call, {rows} rows", report[HOST_COST][rows], {})
    yield report
    for number, ((shape, variant, cache), task) in enumerate(zip(cases, tasks, strict=True)):
        result = owners[number].call("run", task)
        title = f"{shape.operation}, {shape.rows} rows, {variant}, {cache}"
        show(f"{number + 1}/{len(cases)} {title}", result["microseconds"], result["failures"])
        described = {"operation": shape.operation, "rows": shape.rows, "variant": variant}
        report["cases"].append(described | {"cache": cache} | result)
        yield report


def swept(options: argparse.Namespace, workers: Sequence[Worker]) -> Iterator[Report]:
    """Yields the report whenever it has grown."""
    devices = [options.device]
    if not options.device:
        devices = ["cuda", "cpu"] if workers[0].call("has_gpu") else ["cpu"]
    needed = [name for device in devices for name in PROGRAMS[device].values()]
    programs = options.programs or build(needed)
    operations = [name for name in OPERATIONS if name in options.only]
    sweep = Sweep(
        options.sweep, options.cases, operations, programs, options.peers, not options.check_only
    )
    report: Report = {"seed": options.sweep, "environment": {}, "cases": []}
    for device in devices:
        if device == "cpu":
            await_imports(workers)
        for record in sweep.records(device, workers):
            if device not in report["environment"]:
                report["environment"][device] = workers[0].call("environment", device)
            report["cases"].append(record)
            yield report


def save(report: Report, path: Path | None) -> None:
    if path:
        path.write_text(json.dumps(report, indent=1) + "\n")


def measured(options: argparse.Namespace) -> Report:
    with started_workers(options.jobs) as workers:
        for report in (published if options.sweep is None else swept)(options, workers):
            save(report, options.json)
    return report


def main() -> int:
    options = parse_arguments()
    report = json.loads(options.load.read_text()) if options.load else measured(options)
    if "seed" in report:
        if options.chart:
            sys.exit("bench/peers: a sweep has no chart")
        report["summary"] = summarise(report["cases"])
        save(report, options.json)
        if options.markdown:
            options.markdown.write_text(markdown(report["summary"]), encoding="utf-8")
        print(markdown(report["summary"], ["failures", "misses", "operations"]))
    elif options.markdown:
        sys.exit("bench/peers: --markdown is for a sweep")
    elif options.chart:
        from chart import draw

        draw(report, options.chart)
    return int(any(OURS in result["failures"] for result in report["cases"]))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (CalledProcessError, FileNotFoundError) as error:
        sys.exit(f"bench/peers: {error}")
