"""The baselines' side of each speed measure. Each function runs in a fresh process.

The peers are imported there and not here: a process's peak memory starts from that of its parent.
"""

from statistics import fmean

from benchmarks.babi.data import Task, read_task
from benchmarks.speed_timing import Figure, start_clock, time_asking, time_prediction, with_peak_memory
from dynmem import read_examples
from dynmem.config import Config


def time_to_accuracy(task: Task, goal: float, minutes: float) -> Figure:
    """It validates after each epoch, and never gives up before the time is over."""
    from benchmarks.peers.plain_training import PlainReader, published

    train, valid = read_task(task, validation=True)
    seconds = start_clock()
    reader = PlainReader(train, published(task.number))
    stories, best = reader.encode(valid), 0.0
    while best < goal and seconds() < 60 * minutes:
        for _ in reader.epoch():
            if seconds() >= 60 * minutes:
                break
        answers = zip(reader.answer(stories), valid, strict=True)
        best = max(best, fmean(answer == example.answer for answer, example in answers))
    return with_peak_memory(Figure(seconds(), best, fell_short=best < goal))


def training_rate(task: Task, like: Config | None = None) -> Figure:
    """Examples a second over one epoch, of DMN+ as published or else of the model and sizes of `like`."""
    from benchmarks.peers.plain_training import PlainReader, Recipe, published

    recipe = published(task.number)
    if like:
        sizes = {name: like.chosen(name) for name in ("width", "passes", "dropout", "batch_size")}
        recipe = Recipe(like.model, most_facts=None, **sizes)
    train, _ = read_task(task, validation=True)
    reader = PlainReader(train, recipe)
    seconds = start_clock()
    list(reader.epoch())
    return with_peak_memory(Figure(len(train) / seconds()))


def prediction_rate(task: Task) -> Figure:
    """The network is not trained, as its work does not depend on its weights."""
    from benchmarks.peers.plain_training import PlainReader, published

    train, test = read_task(task, validation=False)
    return time_prediction(PlainReader(train, published(task.number)).predict, test)


def asking_time(task: Task, name: str) -> Figure:
    from benchmarks.peers.squad_reader import SquadReader

    return time_asking(SquadReader(name).ask, read_examples(task.test))
