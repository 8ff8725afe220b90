from benchmarks.common import run_main
from benchmarks.ready.command import main

run_main(main)
