from benchmarks.common import run_main
from benchmarks.tasks.command import main

run_main(main)
