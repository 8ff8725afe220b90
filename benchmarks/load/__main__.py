from benchmarks.common import run_main
from benchmarks.load.command import main

run_main(main)
