"""Word vectors in the text format of GloVe and word2vec."""

from collections.abc import Container

import numpy as np

from dynmem.errors import DataError
from dynmem.formats.files import FilePath, file_name, read_lines
from dynmem.text import word_key

# Such files list the commonest words first. These are kept for text to come, beside the wanted ones.
_COMMON_WORDS = 50_000


def read_vectors(path: FilePath, wanted: Container[str]) -> dict[str, np.ndarray]:
    vectors: dict[str, np.ndarray] = {}
    width = 0
    for line in read_lines(path):
        fields = line.text.strip("\r\n\t ").replace("\t", " ").split(" ")
        is_header = not width and len(fields) == 2 and all(map(str.isdecimal, fields))
        if line.blank or is_header:
            continue
        width = width or len(fields) - 1
        key = word_key(" ".join(fields[:-width]))
        if not 0 < width < len(fields):
            raise DataError(
                f"expected a word and {width or 'its'} numbers, got {len(fields)} fields", line.source
            )
        if key not in vectors and (len(vectors) < _COMMON_WORDS or key in wanted):
            try:
                vectors[key] = np.array(fields[-width:], np.float32)
                np.asarray_chkfinite(vectors[key])
            except ValueError:
                raise DataError(f"expected a word and {width} numbers", line.source) from None
    if not vectors:
        raise DataError("there are no word vectors in the file", file_name(path))
    return vectors
