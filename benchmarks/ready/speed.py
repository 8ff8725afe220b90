"""Timings, each on one thread of a fresh process, with the models already loaded unless it says "cold"."""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.common import in_fresh_process, limit_threads, peak_megabytes
from benchmarks.load import Server, serving
from benchmarks.ready.ours import Ours
from benchmarks.ready.results import Result
from benchmarks.ready.sets import texts
from benchmarks.ready.systems import SYSTEMS, Pipeline
from benchmarks.ready.workload import mixed_text, wikipedia
from benchmarks.speed_timing import run_command
from dynmem import DynmemError, Reader
from dynmem.training.ready.collection import Collection

MEASURES = ("adding", "latency", "scale", "interfaces")
AS_LIST, AS_TEXT = "a list of paragraphs", "one string"
_PRECISIONS = ("float32", "bfloat16")
_CASES = {  # the systems of each measure, and the ways in which each is run
    "adding": {"dynmem": (AS_LIST, AS_TEXT), "bm25": (AS_LIST,), "minilm": _PRECISIONS},
    "latency": {"dynmem": ("",), "bm25": _PRECISIONS, "bm25-reranked": _PRECISIONS},
}
_SCALES, _CONTEXTS = (1_000_000, 10_000_000), (1000, 100_000)  # in words
_EMBEDDED = 300  # paragraphs; the rate does not depend on how many there are
_TIMED, _TIMED_AT_SCALE, _TIMED_COLD = 15, 100, 3  # questions
_ADDED_AT_ONCE = 10_000  # paragraphs


class Speed:
    def __init__(self, data: Path, model: str) -> None:
        self.data, self.model, self.pool = data, model, wikipedia(data)
        self.questions = [question.text for question in self.pool.questions]

    def run(self, measure: str, systems: Container[str]) -> Iterator[Result]:
        if measure in _CASES:
            work = _adding if measure == "adding" else _latency
            for key, ways in _CASES[measure].items():
                for way in ways if key in systems else ():
                    yield Result(
                        measure, key, way, in_fresh_process(1, work, key, way, self.model, self.pool)
                    )
        elif "dynmem" in systems:
            with tempfile.TemporaryDirectory() as scratch:
                yield from (self._scale if measure == "scale" else self._interfaces)(Path(scratch))

    def _scale(self, scratch: Path) -> Iterator[Result]:
        path = scratch / "paragraphs.jsonl"
        for words in _SCALES:
            with path.open("w") as file:
                file.writelines(f"{json.dumps(part)}\n" for part in mixed_text(self.data, self.pool, words))
            scores = in_fresh_process(1, _at_scale, self.model, path, self.questions[:_TIMED_AT_SCALE])
            yield Result("scale", "dynmem", f"{words:,} words", scores)

    def _interfaces(self, scratch: Path) -> Iterator[Result]:
        limit_threads(1)
        path, questions = scratch / "context.txt", self.questions[:_TIMED]
        longest = [text for _, text in mixed_text(self.data, self.pool, max(_CONTEXTS))]
        with serving(self.model) as server:
            for words in _CONTEXTS:
                context = " ".join(" \n\n".join(longest).split(" ")[:words])
                path.write_text(context, encoding="utf-8")
                ways = {
                    "Python": in_fresh_process(1, _in_python, self.model, context, questions),
                    "command line, cold": _each_call(
                        partial(_command, self.model, path), questions[:_TIMED_COLD]
                    ),
                    "HTTP": _each_call(partial(_post, server, context), questions),
                }
                for way, scores in ways.items():
                    yield Result("interfaces", "dynmem", f"{words:,} words, {way}", scores)


def _milliseconds(call: Callable[[str], object], questions: Iterable[str]) -> float:
    """The median, which leaves out whatever the first call loads."""
    seconds = []
    for question in questions:
        start = time.perf_counter()
        call(question)
        seconds.append(time.perf_counter() - start)
    return 1000 * median(seconds)


def _each_call(call: Callable[[str, str], object], questions: Sequence[str]) -> dict[str, float]:
    return {f"{name}, ms": _milliseconds(partial(call, name), questions) for name in ("search", "ask")}


def _opener(key: str, way: str, model: str) -> Callable[[Collection], Pipeline]:
    if key == "dynmem":
        return partial(Ours, SYSTEMS[key], Reader.load(model), raw=way == AS_TEXT)
    from benchmarks.ready.peers import Models, Peer  # so that dynmem's processes load no more than they need

    return partial(Peer, SYSTEMS[key], Models(way))


def _adding(key: str, way: str, model: str, pool: Collection) -> dict[str, float]:
    """Through the first search, so that work which is put off until then counts."""
    read, question = _opener(key, way, model), [pool.questions[0].text]
    read(Collection(pool.paragraphs[-10:])).search(question)
    timed = Collection(pool.paragraphs[: _EMBEDDED if key == "minilm" else None])
    start = time.perf_counter()
    read(timed).search(question)
    seconds = time.perf_counter() - start
    return {"words a second": sum(len(text.split()) for text in texts(timed)) / seconds}


def _latency(key: str, way: str, model: str, pool: Collection) -> dict[str, float]:
    pipeline = _opener(key, way, model)(pool)
    questions = [question.text for question in pool.questions[:_TIMED]]
    return _each_call(lambda name, question: getattr(pipeline, name)([question]), questions)


def _at_scale(model: str, path: Path, questions: Sequence[str]) -> dict[str, float]:
    memory, start = Reader.load(model).memory(), time.perf_counter()
    with path.open() as file:
        while parts := list(map(json.loads, islice(file, _ADDED_AT_ONCE))):
            memory.add([text for _, text in parts], titles=[title for title, _ in parts])
    memory.search(questions[0])
    scores = {"seconds to add": time.perf_counter() - start}
    return scores | {"search, ms": _milliseconds(memory.search, questions), "peak MB": peak_megabytes()}


def _in_python(model: str, context: str, questions: Sequence[str]) -> dict[str, float]:
    reader = Reader.load(model)
    return _each_call(lambda name, question: getattr(reader, name)(context, question), questions)


def _command(model: str, context: Path, name: str, question: str) -> None:
    which = ["--model", model] if name == "search" else [model]
    run_command(sys.executable, "-m", "dynmem", name, *which, question, "--context", context)


def _post(server: Server, context: str, name: str, question: str) -> None:
    body = json.dumps({"context": context, "question": question})
    with server.connect() as connection:
        connection.request("POST", f"/v1/{name}", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        reply = response.read()
    if response.status != 200:
        raise DynmemError(f"/v1/{name} gave {response.status}: {reply.decode()}")
