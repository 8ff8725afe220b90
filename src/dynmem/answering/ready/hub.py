"""Pretrained models: from a folder, from the cache, or downloaded once by name."""

import logging
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from tokenizers import Tokenizer

from dynmem.blueprint import open_device
from dynmem.errors import DynmemError, ModelUnavailable
from dynmem.pretrained import quiet_transformers

_FILES = ["config.json", "tokenizer.json", "model.safetensors"]  # data only: no code, and nothing pickled
_SECONDS_TO_CONNECT = 10

logger = logging.getLogger("dynmem.download")


def load_pretrained(name: str, kind: str) -> tuple[Any, Tokenizer]:
    """`kind` names an Auto class of transformers."""
    folder = Path(name) if Path(name).is_dir() else _cached(name) or _download(name)
    if missing := [file for file in _FILES if not (folder / file).is_file()]:
        raise DynmemError(f"{name}: this model has no {missing[0]}")
    with quiet_transformers() as transformers:
        try:
            model, report = getattr(transformers, kind).from_pretrained(
                folder,
                use_safetensors=True,
                trust_remote_code=False,
                attn_implementation="sdpa",  # the model's own settings could name a kernel to fetch
                dtype="float32",
                output_loading_info=True,
            )
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # tokenizers raises no narrower class
            raise DynmemError(f"cannot load the model {name!r}: {str(error).splitlines()[0]}") from None
    if report["missing_keys"]:
        raise DynmemError(f"{name!r} was not trained for this job: it has no {min(report['missing_keys'])}")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # a user's "</s>" is text
    return model.eval().requires_grad_(False), tokenizer


def placement(name: str) -> tuple[torch.device, torch.dtype]:
    """bfloat16 is three times as fast on a CPU that has it, and far slower on one that has not."""
    device = open_device(name)
    gains = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return device, torch.bfloat16 if gains else torch.float32


def _cached(name: str) -> Path | None:
    try:
        paths = [try_to_load_from_cache(name, file) for file in _FILES]
    except ValueError:
        raise DynmemError(f"{name}: this is neither a folder nor the name of a model") from None
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _download(name: str) -> Path:
    try:
        size = get_hf_file_metadata(hf_hub_url(name, _FILES[-1]), timeout=_SECONDS_TO_CONNECT).size or 0
        logger.info("Downloading %s (%s MB). This happens once.", name, f"{size / 1e6:,.0f}")
        paths = [hf_hub_download(name, file) for file in _FILES]
    except Exception as error:  # the hub's errors and those of its HTTP client share no base
        cause = (str(error).splitlines() or [type(error).__name__])[0]
        raise ModelUnavailable(
            f"the model {name} is not on this machine, and could not be downloaded ({cause}). "
            "Check the name and the network, or give a folder that holds the model. "
            "`dynmem search` finds the evidence with no download"
        ) from None
    return Path(paths[0]).parent
