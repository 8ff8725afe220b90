"""The demo: ask a folder of notes with no training, then learn from made-up stories and answer a new one."""

import shlex
import sys
from contextlib import chdir
from pathlib import Path
from shutil import which
from typing import Annotated
from urllib.parse import urlencode

import typer

import dynmem
from dynmem.cli import serve
from dynmem.cli.answer_view import show_answer
from dynmem.cli.passage_view import show_hits
from dynmem.cli.terminal import note, plain, show
from dynmem.cli.train import train_and_save
from dynmem.errors import ModelUnavailable
from dynmem.folder import READY, check_destination, holds_model
from dynmem.stories import generate_stories
from dynmem.web.settings import Settings

NOTES = Path(__file__).with_name("notes")
NOTES_QUESTION = "Who founded the firm that Ana works for?"
HITS = 2  # one for each step of that question

TRAINING_QUESTIONS = 3000
TRAINING_MINUTES = 0.75
PASSES = 2  # no question here needs more facts, and each pass then shows one
STORY = (
    "Ines went to the library. Omar picked up the football. Mei took the lamp. "
    "Omar walked to the orchard. Ines sang a song. Mei hurried to the cellar."
)
QUESTION = "Where is the football?"


def demo(
    out: Annotated[str, typer.Option(metavar="MODEL", help="Where the model is kept.")] = "demo-model",
    web: Annotated[bool, typer.Option("--web", help="Then open the playground in a browser.")] = False,
    port: serve.Port = 0,
) -> None:
    """Ask some notes with no training. Then train on made-up stories, and answer a new one."""
    settings = Settings.parse({"port": port})
    if web:
        serve.require_extra()  # before the training, not after it
    if not holds_model(out):
        check_destination(out)
    _ask_notes()
    show("", plain("A model can also be trained on your own examples, such as made-up stories.", "bold"))
    if holds_model(out):
        reader = dynmem.Reader.load(out)
        note(f"Using the model in {out}. Delete that folder to train again.")
    else:
        reader = train_and_save(
            generate_stories(TRAINING_QUESTIONS), out, minutes=TRAINING_MINUTES, passes=PASSES
        )
        show("")
    show("A story that it has not seen:", plain(STORY), "", plain(QUESTION, "bold"))
    show_answer(reader.ask(STORY, QUESTION))
    own_story = "Noor found the key. Felix slept. Noor ran to the attic."
    command = f'{_program()} ask {shlex.quote(out)} "Where is the key?" --context -'
    show("", "Ask your own:", plain(f'  echo "{own_story}" | {command}'))
    if web:
        opening = "/#" + urlencode({"context": STORY.replace(". ", ".\n"), "question": QUESTION})
        serve.run_server(dict.fromkeys(serve.name_models([out]), reader), settings, browse=opening)


def _ask_notes() -> None:
    reader = dynmem.Reader.load(READY)
    memory = reader.memory()
    with chdir(NOTES.parent):  # so that the evidence names each file by a short path
        memory.add_file(NOTES.name)
    show(plain(f"Some notes, in {NOTES}"), "", plain(NOTES_QUESTION, "bold"))
    try:
        show_answer(memory.ask(NOTES_QUESTION), as_prose=True)
        command = f"ask {READY}"
    except ModelUnavailable as error:
        note(str(error))
        show(plain("The answer model is not available, so here is the evidence alone.", "yellow"), "")
        show_hits(memory.search(NOTES_QUESTION, HITS))
        command = "search"
    own = f'{_program()} {command} "When does the trial start?" --context {shlex.quote(str(NOTES))}'
    show("", "Ask these notes, or a folder of your own:", plain(f"  {own}"))


def _program() -> str:
    """How to run this command again, which `make demo` does not put on the PATH."""
    if which("dynmem"):
        return "dynmem"
    if Path(sys.argv[0]).stem == "dynmem":
        return shlex.quote(sys.argv[0])
    return f"{shlex.quote(sys.executable)} -m dynmem"
