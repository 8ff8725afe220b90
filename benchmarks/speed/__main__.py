from benchmarks.common import run_main
from benchmarks.speed.command import main

run_main(main)
