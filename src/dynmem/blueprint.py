"""All that a model is, but for its weights."""

import torch
from torch import nn

from dynmem.config import Config, Record
from dynmem.data.vocabulary import Vocabulary
from dynmem.errors import DynmemError
from dynmem.network.classic import dmn_modules, dmn_plus_modules
from dynmem.network.fast import fast_modules
from dynmem.network.network import Network
from dynmem.skills.skill import Skill


class Blueprint(Record):
    """What a network is built from. Every option in `config` has been chosen."""

    config: Config
    supervised: bool  # trained with evidence labels
    skills: list[Skill]
    vocabulary: Vocabulary

    def build(self) -> Network:
        config, features = self.config, self.vocabulary.size
        modules: tuple[nn.Module, nn.Module, nn.Module]
        if config.model == "fast":
            modules = fast_modules(config, features)
        else:
            classic = dmn_modules if config.model == "dmn" else dmn_plus_modules
            modules = classic(config, features, supervised=self.supervised)
        return Network(
            *modules, [skill.answer.module(config, config.chosen("word_width")) for skill in self.skills]
        )


def open_device(name: str) -> torch.device:
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise DynmemError(f"cannot use the device {name!r}: {str(error).splitlines()[0]}") from None
