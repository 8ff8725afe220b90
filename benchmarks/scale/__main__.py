from benchmarks.common import run_main
from benchmarks.scale.command import main

run_main(main)
