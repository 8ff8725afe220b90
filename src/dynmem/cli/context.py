"""Reading the files that `--context` names."""

import dynmem
from dynmem.cli.progress import reading_progress
from dynmem.errors import DynmemError
from dynmem.formats.folders import files_of


def context_files(paths: list[str]) -> list[str]:
    files = [file for path in paths for file in files_of(path)]
    if not files:
        raise DynmemError(f"{paths[0]}: the folder has no files")
    return files


def read_context(reader: "dynmem.Reader", paths: list[str]) -> "dynmem.Memory":
    memory = reader.memory()
    for path in filter(files_of, paths):  # an empty folder beside others does no harm
        with reading_progress(files_of(path)) as on_progress:
            memory.add_file(path, on_progress=on_progress)
    return memory
