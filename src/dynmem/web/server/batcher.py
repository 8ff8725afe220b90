"""Requests that arrive together are answered together, by one thread, so the event loop stays free."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

from dynmem.answering.options import Options
from dynmem.example import Example
from dynmem.reader import Reader
from dynmem.result import Answer, Hit

_QUIET_TURNS = 3  # of the event loop: enough for a request to get from its socket to the queue


class QueueFullError(Exception):
    pass


@dataclass(frozen=True, eq=False)
class _Job:
    reader: Reader
    options: Options
    examples: Sequence[Example]
    done: asyncio.Future[list[Answer]]


class Batcher:
    """`max_queue` counts the questions that are waiting or being answered."""

    def __init__(self, batch_size: int, max_queue: int) -> None:
        self._batch_size, self._max_queue = batch_size, max_queue
        self._waiting: deque[_Job] = deque()
        self._load = 0
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="reader")
        self._worker: asyncio.Task[None] | None = None

    async def answer(self, reader: Reader, examples: Sequence[Example], options: Options) -> list[Answer]:
        if self._load + len(examples) > self._max_queue:
            raise QueueFullError
        job = _Job(reader, options, examples, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        self._load += len(examples)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await asyncio.shield(job.done)

    async def search(self, find: Callable[[], list[Hit]]) -> list[Hit]:
        """A search shares no batch, but takes its turn on the readers' thread and a place in the queue."""
        if self._load >= self._max_queue:
            raise QueueFullError
        self._load += 1
        try:
            return await asyncio.wrap_future(self._thread.submit(find))
        finally:
            self._load -= 1

    async def _work(self) -> None:
        while self._waiting:
            await self._let_others_in()
            jobs = self._next_batch()
            await self._settle(jobs)
            self._load -= sum(len(job.examples) for job in jobs)

    async def _let_others_in(self) -> None:
        """Wait only while requests are still coming in, so that one alone is not held up."""
        quiet = 0
        while quiet < _QUIET_TURNS and self._load < self._batch_size:
            before = self._load
            await asyncio.sleep(0)
            quiet = quiet + 1 if self._load == before else 0

    def _next_batch(self) -> list[_Job]:
        """The oldest job, with as many others as fit that ask the same reader in the same way."""
        first = self._waiting.popleft()
        jobs, room = [first], self._batch_size - len(first.examples)
        for job in list(self._waiting):
            if len(job.examples) <= room and job.reader is first.reader and job.options == first.options:
                self._waiting.remove(job)
                jobs.append(job)
                room -= len(job.examples)
        return jobs

    async def _settle(self, jobs: list[_Job]) -> None:
        try:
            answers = iter(await asyncio.wrap_future(self._thread.submit(self._predict, jobs)))
        except Exception as error:
            if len(jobs) == 1:
                jobs[0].done.set_exception(error)
                return
            for job in jobs:  # one request's fault must neither fail the others nor be shown to them
                await self._settle([job])
        else:
            for job in jobs:
                job.done.set_result(list(islice(answers, len(job.examples))))

    def _predict(self, jobs: list[_Job]) -> list[Answer]:
        examples = [example for job in jobs for example in job.examples]
        options = jobs[0].options.model_dump() | {"batch_size": self._batch_size}
        return jobs[0].reader.predict(examples, **options)
