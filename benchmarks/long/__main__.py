from benchmarks.common import run_main
from benchmarks.long.command import main

run_main(main)
