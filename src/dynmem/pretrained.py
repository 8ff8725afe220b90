"""A pretrained Hugging Face encoder: fetching it once, and rebuilding it offline from a saved model."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Self

from pydantic import Field
from torch import nn

from dynmem.config import Record
from dynmem.errors import DynmemError

_MOST_PIECES = 512
# Like any "implementation", the first could name code to fetch and run. The second sizes a table unchecked.
_UNSAFE = ("auto_map", "num_labels")


class Pretrained(Record):
    """All of an encoder but its weights."""

    settings: dict[str, Any]
    tokenizer: str
    before: list[int]  # the special pieces around a text
    after: list[int]
    unknown: int
    width: int
    most_pieces: int = Field(ge=4)

    @classmethod
    def fetch(cls, name: str) -> tuple[Self, nn.Module]:
        """By name from the hub, or from a folder. Only safetensors are read, and no code is run."""
        with quiet_transformers() as transformers:
            try:
                tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
                model = transformers.AutoModel.from_pretrained(
                    name, use_safetensors=True, trust_remote_code=False, dtype="float32"
                )
            except (OSError, ValueError) as error:
                raise DynmemError(f"cannot load the encoder {name!r}: {str(error).splitlines()[0]}") from None
        if model.config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
            raise DynmemError(f"{name!r} is not a text encoder such as BERT or RoBERTa")
        probe = tokenizer("a", return_special_tokens_mask=True)
        ids, special = probe["input_ids"], probe["special_tokens_mask"]
        record = cls(
            settings=json.loads(model.config.to_json_string(use_diff=False)),
            tokenizer=tokenizer.backend_tokenizer.to_str(),
            before=ids[: special.index(0)],
            after=ids[len(ids) - special[::-1].index(0) :],
            unknown=tokenizer.unk_token_id or 0,
            width=model.config.hidden_size,
            most_pieces=min(
                _MOST_PIECES,
                tokenizer.model_max_length,
                getattr(model.config, "max_position_embeddings", 512),
            ),
        )
        return record, model

    def build(self) -> nn.Module:
        """The encoder, waiting for its saved weights."""
        settings = {k: v for k, v in self.settings.items() if k not in _UNSAFE and "implementation" not in k}
        with quiet_transformers() as transformers:
            config = transformers.AutoConfig.for_model(**settings)
            return transformers.AutoModel.from_config(config, trust_remote_code=False, dtype="float32")

    @cached_property
    def _splitter(self) -> Any:
        with quiet_transformers():
            from tokenizers import Tokenizer
        splitter = Tokenizer.from_str(self.tokenizer)
        splitter.no_padding()
        splitter.no_truncation()
        splitter.encode_special_tokens = True  # a user's "[SEP]" is text
        return splitter

    def pieces(self, spelling: str) -> list[int]:
        return self._splitter.encode(" " + spelling, add_special_tokens=False).ids or [self.unknown]


@contextmanager
def quiet_transformers() -> Iterator[Any]:
    """The library, with its reports on unused weights and its progress bars off."""
    import transformers

    logging = transformers.utils.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield transformers
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
