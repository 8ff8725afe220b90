"""Open pools of names and values, so that a model has to read an answer and cannot recall it."""

import random
from functools import cache
from importlib import import_module

from faker.providers import date_time, geo, job, lorem

from recipe.generators.grammar import choose
from recipe.generators.wordings import load

_CULTURES = (
    "en_US en_US en_GB en_IN en_KE en_IE en_NZ es_MX es_ES pt_BR de_DE fr_FR it_IT tr_TR sv_SE nl_NL "
    "id_ID fi_FI sw yo_NG cs_CZ ro_RO"
)


class Things:
    """Draws the wordings and values of one collection. "<1-9>" is a number."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self._taken: set[str] = set()

    def say(self, wordings: str) -> str:
        return choose(self.rng, wordings, self._draw)

    def new(self, wordings: str) -> str:
        """A name that nothing else in the collection has."""
        name = self.say(wordings)
        for attempt in range(1000):
            if name.lower() not in self._taken:
                break
            name = self.say(wordings if attempt < 10 else "<Word>")
        self._taken.add(name.lower())
        return name

    def _draw(self, pool: str) -> str:
        if pool[0].isdigit():
            low, high = pool.split("-")
            return str(self.rng.randint(int(low), int(high))).zfill(len(low))
        if pool[0].isupper():
            return self._draw(pool.lower()).title()
        if pool in _borrowed():
            return self.rng.choice(self.rng.choice(_borrowed()[pool]))
        return self.say(load("things")["pools"][pool])


@cache
def _borrowed() -> dict[str, list[list[str]]]:
    """Faker's lists. A pool has several, so that a long one does not crowd out the rest."""
    people = [import_module(f"faker.providers.person.{culture}").Provider for culture in _CULTURES.split()]
    words = import_module(f"{lorem.__name__}.en_US").Provider.parts_of_speech
    countries = date_time.Provider.countries
    pools = {
        "female": [each.first_names_female for each in people],
        "male": [each.first_names_male for each in people],
        "family": [each.last_names for each in people],
        "town": [[place[2] for place in geo.Provider.land_coords], [each.capital for each in countries]],
        "nation": [[each.name for each in countries]],
        "profession": [[name.lower() for name in job.Provider.jobs if name[1:].islower()]],
        "noun": [words["noun"]],
        "adjective": [words["adjective"]],
    }
    return {
        pool: [sorted(name for name in names if _is_plain(name)) for names in lists]
        for pool, lists in pools.items()
    }


def _is_plain(name: str) -> bool:
    words = name.replace("-", " ").split()
    return 0 < len(words) < 4 and all(word.isalpha() and len(word) > 1 for word in words)
