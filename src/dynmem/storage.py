"""Saving and loading a model: one JSON file and one safetensors file. Nothing is pickled."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from dynmem.blueprint import Blueprint
from dynmem.config import Record
from dynmem.errors import DynmemError
from dynmem.folder import MANIFEST, WEIGHTS, PathLike, writing
from dynmem.network.network import Network
from dynmem.training.report import Summary

FORMAT_VERSION = 1


class Manifest(Record):
    format_version: int
    summary: Summary
    blueprint: Blueprint


def save_model(
    folder: PathLike, blueprint: Blueprint, network: Network, summary: Summary, overwrite: bool
) -> None:
    manifest = Manifest(format_version=FORMAT_VERSION, summary=summary, blueprint=blueprint)
    weights = {name: value.cpu().contiguous() for name, value in network.state_dict().items()}
    with writing(folder, overwrite) as path:
        (path / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
        (path / WEIGHTS).write_bytes(save(weights))


def load_model(folder: PathLike) -> tuple[Blueprint, Network, Summary]:
    manifest, path = _read_manifest(Path(folder, MANIFEST)), Path(folder, WEIGHTS)
    try:
        weights = load_file(path)
    except FileNotFoundError:
        raise DynmemError(f"{path}: the weights file is missing") from None
    except SafetensorError as error:
        raise DynmemError(f"{path}: the weights file is truncated or damaged ({error})") from None
    with torch.random.fork_rng([]):
        network = manifest.blueprint.build()
    try:
        network.load_state_dict(weights)
    except RuntimeError:
        raise DynmemError(f"{path}: these weights are not those of the model in {MANIFEST}") from None
    return manifest.blueprint, network.eval(), manifest.summary


def _read_manifest(path: Path) -> Manifest:
    if not path.is_file():
        cause = f"it has no {MANIFEST}" if path.parent.is_dir() else "there is no such folder"
        raise DynmemError(f"{path.parent}: not a model: {cause}")
    try:
        values = json.loads(path.read_bytes())
        version = int(values["format_version"])
        if version <= FORMAT_VERSION:
            return Manifest.parse(values)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise DynmemError(f"{path}: the file is damaged ({error})") from None
    raise DynmemError(
        f"{path.parent}: saved in format version {version} by a newer dynmem; "
        f"this one reads up to version {FORMAT_VERSION}, so upgrade it"
    )
