"""Load `dynmem serve` with many clients, check every answer, and compare with answering one at a time."""

import json
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np

import dynmem
from benchmarks.common import format_cell, limit_threads, markdown_table, suite_parser
from benchmarks.load import Server, serving
from dynmem.stories import generate_stories

QUESTIONS = 2000
BASELINE_SHARE = 0.25  # of the time of the main run
WARM_UP_SHARE = 0.2  # memory is first read after this much of a run
SECONDS_BETWEEN_FAULTS = 0.05
FAULTS = [
    (b'{"context": "Ines went', 422),
    (b'{"context": 3, "question": "Where is Ines?"}', 422),
    (json.dumps({"context": "Ines slept. " * 100_000, "question": "Where is Ines?"}).encode(), 413),
    (b'{"context": "Ines slept.", "question": "Who?", "focus": [5, 500]}', 422),
]
HEADINGS = (
    *("Run", "Requests", "A second", "Median ms", "99th percentile ms"),
    *("Failed", "Mixed up", "Bad requests refused", "MB warm", "MB at the end"),
)


class Case(NamedTuple):
    body: bytes
    expected: tuple[Any, ...]


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    failed: int = 0
    mixed_up: int = 0


class Run(NamedTuple):
    rate: float
    sound: bool
    cells: list[str]


def essence(result: dict[str, Any]) -> tuple[Any, ...]:
    """What tells one request's result from another's. The last digits of a weight vary with the batch."""
    return (
        result["answer"],
        result["span"],
        sorted((fact["text"], fact["span"]) for fact in result["evidence"]),
    )


def prepare(model: str, data: str | None) -> list[Case]:
    examples = (dynmem.read_examples(data) if data else generate_stories(QUESTIONS, seed=1))[:QUESTIONS]
    answers = dynmem.Reader.load(model).predict(examples)
    return [
        Case(json.dumps(example.to_dict()).encode(), essence(answer.to_dict()))
        for example, answer in zip(examples, answers, strict=True)
    ]


def post(connection: HTTPConnection, body: bytes) -> tuple[int | None, bytes]:
    try:
        connection.request("POST", "/v1/ask", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        return response.status, response.read()
    except (OSError, HTTPException):
        connection.close()  # the next request opens another
        return None, b""


def ask_until(deadline: float, server: Server, cases: Iterator[Case]) -> Tally:
    tally = Tally()
    with server.connect() as connection:
        while not tally.latencies or time.perf_counter() < deadline:
            case, start = next(cases), time.perf_counter()
            status, reply = post(connection, case.body)
            tally.latencies.append(time.perf_counter() - start)
            if status != 200:
                tally.failed += 1
            elif essence(json.loads(reply)) != case.expected:
                tally.mixed_up += 1
    return tally


def disturb_until(deadline: float, server: Server) -> list[bool]:
    """Send malformed and oversized requests, and note whether each is refused as it should be."""
    refused, faults = [], cycle(FAULTS)
    with server.connect() as connection:
        while len(refused) < len(FAULTS) or time.perf_counter() < deadline:
            body, status = next(faults)
            refused.append(post(connection, body)[0] == status)
            time.sleep(SECONDS_BETWEEN_FAULTS)
    return refused


def measure(server: Server, cases: list[Case], clients: int, seconds: float, *, disturb: bool = False) -> Run:
    ask_until(0, server, iter(cases))  # the first answer is slow
    start = time.perf_counter()
    with ThreadPoolExecutor(clients + 1) as pool:
        # Each client is at another place in the list, so a reply that went astray would show.
        shares = [islice(cycle(cases), number * len(cases) // clients, None) for number in range(clients)]
        asking = [pool.submit(ask_until, start + seconds, server, share) for share in shares]
        disturbing = pool.submit(disturb_until, start + seconds, server) if disturb else None
        wait(asking, WARM_UP_SHARE * seconds)
        warm = server.megabytes()
        tallies = [client.result() for client in asking]
        elapsed = time.perf_counter() - start
    refused = disturbing.result() if disturbing else []
    latencies = 1000 * np.concatenate([tally.latencies for tally in tallies])
    failed, mixed_up = sum(tally.failed for tally in tallies), sum(tally.mixed_up for tally in tallies)
    rate = len(latencies) / elapsed
    cells = [
        f"{len(latencies):,}",
        f"{rate:,.0f}",
        *(f"{ms:.1f}" for ms in np.percentile(latencies, [50, 99])),
    ]
    cells += [f"{failed:,}", f"{mixed_up:,}", f"{sum(refused):,} of {len(refused):,}" if refused else "-"]
    cells += [format_cell(size, ".0f") for size in (warm, server.megabytes())]
    return Run(rate, not failed and not mixed_up and all(refused), cells)


def main() -> None:
    parser = suite_parser(__package__, __doc__)
    parser.add_argument("model", help="the folder of a trained model")
    parser.add_argument("--data", help="a file of questions; the default is made-up stories like the demo's")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--threads", type=int, default=1, help="of the server's PyTorch")
    arguments = parser.parse_args()
    clients, seconds = arguments.clients, arguments.seconds
    if min(clients, seconds, arguments.threads) <= 0:
        parser.error("--clients, --seconds and --threads must be above 0")

    limit_threads(arguments.threads)
    cases = prepare(arguments.model, arguments.data)
    with serving(arguments.model, "--batch-size", "1") as server:
        alone = measure(server, cases, 1, BASELINE_SHARE * seconds)
        unbatched = measure(server, cases, clients, BASELINE_SHARE * seconds)
    with serving(arguments.model) as server:
        batched = measure(server, cases, clients, seconds, disturb=True)

    runs = {"1 client": alone, f"{clients} clients, one at a time": unbatched, f"{clients} clients": batched}
    print(markdown_table(HEADINGS, ([name, *run.cells] for name, run in runs.items())))
    print(
        f"\nBatching gives {batched.rate / max(alone.rate, unbatched.rate):.1f}x the better of the other two."
    )
    if not all(run.sound for run in runs.values()):
        sys.exit("Some requests failed, were mixed up or were not refused.")
