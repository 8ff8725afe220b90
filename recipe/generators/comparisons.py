"""Questions that compare two things. The wordings are in wordings/comparisons.toml."""

from collections import defaultdict
from random import Random

from dynmem.training.ready.collection import Collection, Paragraph, Place, Question
from recipe.generators.english import capital
from recipe.generators.grammar import choose, expand
from recipe.generators.leads import lead
from recipe.generators.wordings import load


def comparisons(collection: Collection, rng: Random, count: int) -> list[Question]:
    """Up to `count` questions on the years and nationalities in the first sentences of titled paragraphs."""
    asks = load("comparisons")["real"]
    leads = [(Place(n, 0), found) for n, part in enumerate(collection.paragraphs) if (found := lead(part))]
    namesakes, peers = defaultdict(int), defaultdict(list)
    for _, found in leads:
        namesakes[found.name] += 1
    leads = [(place, found) for place, found in leads if found.sort and namesakes[found.name] == 1]
    for place, found in leads:
        for key in (found.sort, (found.sort, found.nationality), (found.sort, bool(found.end))):
            peers[key].append((place, found))
    questions: list[Question] = []
    for _ in range(20 * count if leads else 0):
        if len(questions) == count:
            break
        place, a = rng.choice(leads)
        sort = a.sort if a.sort in ("person", "body") else "work"
        measure = rng.choice(("start", "start", "nationality", *(("end", "life") if a.end else ())))
        if measure == "nationality":
            key = (a.sort, a.nationality) if rng.random() < 0.4 else a.sort
        else:
            key = a.sort if measure == "start" else (a.sort, True)
        other, b = rng.choice(peers[key])
        # Real names go in last, so that the grammar does not read them.
        pools = {"sort": a.sort, "a": "A_", "b": "B_", "nation": a.nationality or ""}
        if a.name in b.name or b.name in a.name:
            continue
        if measure == "nationality":
            if not (a.nationality and b.nationality):
                continue
            same, table = a.nationality == b.nationality, asks["nationality"]
            differ = rng.random() < 0.15
            template, answer = table["differ" if differ else sort], "yes" if same != differ else "no"
        else:
            first, second = (x.end - x.start if measure == "life" else getattr(x, measure) for x in (a, b))
            if abs(first - second) < 2:  # months and days are not read
                continue
            template, answer = _contest(asks[f"{sort}_{measure}"], first < second, (a.name, b.name), rng)
        text = expand(rng, template, pools).replace("A_", a.name).replace("B_", b.name)
        questions.append(Question(capital(text), (answer,), (place, other), kind=f"compare {measure}"))
    return questions


def plain_comparisons(rng: Random) -> Collection:
    """Made-up notes, each on one thing, and questions that set two of a kind side by side."""
    tables = load("comparisons")
    found, titled = Collection([]), rng.random() < 0.5
    for group in rng.sample(tables["groups"], rng.randint(3, 8)):
        names = rng.sample(group["names"].split("|"), rng.randint(2, 4))
        measures = [tables["measures"][name] for name in rng.sample(group["measures"].split(), 2)]
        values = [rng.sample(range(*measure["range"]), len(names)) for measure in measures]
        units, first = [choose(rng, measure["unit"]) for measure in measures], len(found.paragraphs)
        for n, name in enumerate(names):
            sentences = []
            for measure, numbers, unit in zip(measures, values, units, strict=True):
                again = sentences and group.get("noun") and rng.random() < 0.6
                pools = {"a": "it" if again else name, "v": unit.replace("#", str(numbers[n]))}
                sentences.append(capital(expand(rng, measure["say"], pools)))
            sentences.append(choose(rng, tables["asides"]["thing" if "noun" in group else "person"]))
            title = capital(name.removeprefix("the ")) if titled else None
            found.paragraphs.append(Paragraph(tuple(sentences), title))
        for _ in range(2 * len(names) - 2):
            m, pair = rng.randrange(2), rng.sample(range(len(names)), 2)
            a, b = (names[n] for n in pair)
            less = values[m][pair[0]] < values[m][pair[1]]
            template, answer = _contest(measures[m], less, (a, b), rng)
            pools = {
                "a": a,
                "b": b,
                "which": f"[which|which one|which {group['noun']}]" if "noun" in group else "who",
            }
            # A later sentence may only say "it", so the one that names the thing comes with it.
            evidence = tuple(Place(first + n, k) for n in pair for k in range(0 if not titled else m, m + 1))
            text = capital(expand(rng, template, pools))
            if answer in (a, b):
                answer = answer.removeprefix("the ")
            found.questions.append(Question(text, (answer,), evidence, kind="compare"))
    return found


def _contest(table: dict[str, str], less: bool, names: tuple[str, str], rng: Random) -> tuple[str, str]:
    """A wording and its answer, given whether the first of the two has the lower number."""
    side = rng.choice(("low", "high"))
    first_wins = less == (side == "low")
    if rng.random() < 0.2:
        return table[f"is_{side}"], "yes" if first_wins else "no"
    frame = choose(rng, load("comparisons")["frame"])
    return frame.replace("<asked>", choose(rng, table[side])), names[0 if first_wins else 1]
