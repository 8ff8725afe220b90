from benchmarks.common import run_main
from benchmarks.hotpot.command import main

run_main(main)
