from benchmarks.commands.command import main
from benchmarks.common import run_main

run_main(main)
