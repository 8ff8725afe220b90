"""Questions whose answer is yes, no or not stated: made from real prose, and on made-up rules."""

import re
from collections import defaultdict
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

from dynmem.training.ready.collection import Collection, Paragraph, Place, Question
from recipe.generators.english import capital, past, with_articles
from recipe.generators.grammar import expand, statement
from recipe.generators.leads import NATIONALITIES, YEAR, Lead, lead, tidy
from recipe.generators.wordings import load

_VERBS = """appear attend become begin build compose create defeat die direct found graduate join leave
    marry move open play produce publish reach receive release retire return serve sign star start study
    teach win work write"""
_BASE = {past(verb): verb for verb in _VERBS.split()}
_NAME = r"[A-Z][\w'-]+(?: [A-Z][\w'-]+){0,3}"
_SUBJECT = (
    rf"[Tt]he (?:{_NAME} )?[a-z]{{3,}}(?: [a-z]{{4,}}(?<!ly))??(?: of {_NAME})?|(?:[Tt]he )?{_NAME}|he|she|it"
)
_CLAUSE = re.compile(
    rf"(?:In (?P<year>{YEAR}),? )?(?P<subject>{_SUBJECT}) (?:also |later |then )?"
    rf"(?P<verb>is|was|are|were|{'|'.join(_BASE)}) (?:also |later |then )?(?P<rest>.+)"
)
_CLAUSE_END = re.compile(
    r"(?<!\b[A-Z])\.$|, (?!\d{4})|[;:]| (?:and|but|who|which|that|while|when|where|after|before|whose|with) "
)
_PASSIVE = r"(?:directed|written|produced|founded|published|developed|composed|created|released) (?:by|in)"
_MODIFIER = re.compile(rf"^an? [\w -]+? ((?:{_PASSIVE}|(?:located|based|headquartered) in) .+)")
_VAGUE = re.compile(
    r"\b(?:he|she|it|they|this|these|those|there|that|both|between|not|no|never|such|same|so|more|other|"
    r"however|one|each|some|many|most|all|another|what|here|i|we)\b|[\"()/.]",
    re.IGNORECASE,
)
# What can be swapped for a contradiction. The word before a name tells what sort of name it is.
_VALUE = re.compile(
    rf"(?<=[a-z] )(?P<year>{YEAR})(?![-–s])|(?<=\ba )(?P<nation>{'|'.join(NATIONALITIES)})(?= [a-z])"
    rf"|(?<=\ban )(?P<vowel>{'|'.join(NATIONALITIES)})(?= [a-z])"
    rf"|(?<![\w,-])(?P<number>\d{{1,3}})(?= [a-z]+s\b)"
    rf"|(?P<cue>{_PASSIVE}|(?:born|located|based|held|built|buried|die) in|(?:son|daughter) of)"
    rf" (?P<name>{_NAME})$"
)
_MONTH = re.compile(r"January|February|March|April|May|June|July|August|September|October|November|December")


class _Claim(NamedTuple):
    verb: str  # the auxiliary that opens the question
    subject: str
    predicate: str
    place: Place
    about: Lead | None  # set if the subject is the paragraph's title

    def asked(self, answer: str | None) -> Question:
        text = f"{self.verb.capitalize()} {self.subject} {self.predicate}?"
        return Question(text, (answer,) if answer else (), (self.place,), kind=answer or "unanswerable")


def yes_no(collection: Collection, rng: Random, count: int) -> list[Question]:
    """Up to `count` questions: two in five true, two false, and one that the text leaves open."""
    claims = [
        claim
        for number, paragraph in enumerate(collection.paragraphs)
        for claim in _claims(paragraph, number, rng)
        if _VALUE.search(claim.predicate)  # true claims must look like false ones
    ]
    names, peers = defaultdict(list), defaultdict(list)
    for claim in claims:
        for found in _VALUE.finditer(claim.predicate):
            if found["name"] and not _MONTH.search(found["name"]):
                names[found["cue"]].append(found["name"])
        peers[claim.about and claim.about.sort, claim.verb in ("are", "were")].append(claim)
    rng.shuffle(claims)
    questions: list[Question] = []
    for claim in claims:
        text = " ".join(collection.paragraphs[claim.place.paragraph].sentences)
        answer = ("yes", "no", "yes", "no", None)[len(questions) % 5]
        false = _contradicted(claim, text, names, rng)
        if len(questions) == count or not false:
            continue
        if answer:
            questions.append((claim if answer == "yes" else false).asked(answer))
            continue
        if claim.about and not claim.about.sort:  # nothing tells what could be asked of it
            continue
        kin = peers[claim.about and claim.about.sort, claim.verb in ("are", "were")]
        others = (other for other in rng.choices(kin, k=8) if _is_untouched(other.predicate, text))
        if other := next(others, None):
            questions.append(claim._replace(verb=other.verb, predicate=other.predicate).asked(None))
    return questions


def _claims(paragraph: Paragraph, number: int, rng: Random) -> Iterator[_Claim]:
    about = lead(paragraph)
    for n, sentence in enumerate(paragraph.sentences):
        place, text = Place(number, n), tidy(sentence)
        if about and n == 0:
            verb, rest = re.search(r" (is|was) ((?:an?|the) .*)", text).groups()
            if about.sort == "person":
                yield _Claim("was", about.name, f"born in {about.start}", place, about)
            if about.end:
                yield _Claim("did", about.name, f"die in {about.end}", place, about)
            if (part := _MODIFIER.match(rest)) and (predicate := _first_clause(part[1])):
                yield _Claim(
                    "was" if re.match(_PASSIVE, predicate) else verb, about.name, predicate, place, about
                )
                rest = rest[: part.start(1)].strip().removesuffix(" and") + "."
            if predicate := _first_clause(rest):
                if about.start and rng.random() < 0.5:
                    predicate = predicate.replace(f"a {about.start} ", "a ", 1)
                yield _Claim(verb, about.name, with_articles(predicate), place, about)
        elif (found := _CLAUSE.fullmatch(text)) and (predicate := _first_clause(found["rest"])):
            subject, verb = (
                re.sub(r"^(?:The|He|She|It)\b", lambda word: word[0].lower(), found["subject"]),
                found["verb"],
            )
            if found["year"]:
                predicate += f" in {found['year']}"
            person = about is not None and about.sort == "person"
            stand_ins = (
                ("he", "she", about.name.split()[-1]) if person else ("it", f"the {about and about.sort}")
            )
            titled = about is not None and bool(about.sort) and subject in stand_ins
            if verb in _BASE:
                verb, predicate = "did", f"{_BASE[verb]} {predicate}"
            if titled:
                yield _Claim(verb, about.name, predicate, place, about)
            elif _stands_alone(subject, paragraph):
                yield _Claim(verb, subject, predicate, place, None)


def _stands_alone(subject: str, paragraph: Paragraph) -> bool:
    """Whether a question can use the subject. A name counts if it is also met in the middle of a sentence."""
    if subject.startswith("the "):
        return subject.count(" ") > 1 and not _VAGUE.search(subject) and subject != subject.lower()
    inside = re.search(rf"[a-z,] {re.escape(subject)}\b", " ".join(paragraph.sentences))
    return subject[0].isupper() and bool(inside or subject == paragraph.title)


def _first_clause(text: str) -> str | None:
    """The text up to its first break, if that stands alone."""
    end = _CLAUSE_END.search(text)
    if not end:
        return None
    clause = text[: end.start()].strip()
    if end[0] in (" and ", ", ") and not re.search(r"(?:\b[A-Z]\S+|\d|er|or|ist|ian|ess)$", clause):
        return None  # perhaps half of a pair, as in "a film and stage actor"
    whole = re.search(
        r"(?:[A-Z][\w'-]+|\d{4}|[a-z]{4,}(?<!ed)(?<!ly)(?<!ing)(?<!known)(?<!written)(?<!from))$", clause
    )
    fits = whole and 2 <= len(clause.split()) <= 11 and clause.split()[-1] not in NATIONALITIES
    return clause if fits and not _VAGUE.search(clause) and not set(clause) & set("[]{}<>") else None


def _contradicted(claim: _Claim, text: str, names: dict[str, list[str]], rng: Random) -> _Claim | None:
    found = rng.choice(list(_VALUE.finditer(claim.predicate)))
    part = found.lastgroup
    if part == "name":
        pool = [] if _MONTH.search(found[part]) else names[found["cue"]]
        new = rng.choice(pool or [found[part]])
    elif part in ("year", "number"):
        new = str(abs(int(found[part]) + rng.choice((-1, -1, 1)) * rng.randint(1, 12)) + 1)
    else:
        new = rng.choice([each for each in NATIONALITIES if (each[0] in "AEIO") == (part == "vowel")])
    if any(word in text for word in new.split()) or (new == "British" and re.search("Engl|Scot|Wel", text)):
        return None
    return claim._replace(
        predicate=claim.predicate[: found.start(part)] + new + claim.predicate[found.end(part) :]
    )


def _is_untouched(predicate: str, text: str) -> bool:
    """Whether the text neither says nor denies this. It nearly always settles what a thing is, and where."""
    verb = predicate.split()[0]
    if not verb.endswith("ed") and verb not in _BASE.values():
        return False
    if re.match("die|released|located|based|headquartered|situated|founded|formed|established", verb):
        return False
    words = [past(verb), verb, *re.findall(r"\w{4,}", predicate)]
    return not any(word[:4].lower() in text.lower() for word in words)


def plain_yes_no(rng: Random) -> Collection:
    """Short manuals, policies and notices. Each rule is stated, denied or left out."""
    tables = load("yes_no")
    found, titled = Collection([]), rng.random() < 0.7
    for sort in rng.sample(tables["sorts"], rng.randint(2, 6)):
        for name in rng.sample(sort["names"].split("|"), rng.randint(1, 2)):
            _describe(found, sort, name, titled, rng)
    return found


def _describe(found: Collection, sort: dict[str, Any], name: str, titled: bool, rng: Random) -> None:
    forms = load("yes_no")["forms"]
    rules = [(form, item) for form in forms if form in sort for item in sort[form].split("|")]
    rules = [
        *rng.sample(rules, rng.randint(4, 8)),
        *(("fact", fact) for fact in rng.sample(sort["facts"], 2)),
    ]
    rng.shuffle(rules)
    number, sentences, open_ones = len(found.paragraphs), [], []
    for form, item in rules:
        pools = {"x": item, "it": sort["it"] if titled and rng.random() < 0.7 else name, "at": sort["at"]}
        if form == "fact":
            say, ask = item.split(" / ")
            text, answer = statement(expand(rng, say, pools))
        else:
            ask, answer = forms[form]["ask"], rng.choice(("yes", "no"))
            text = capital(expand(rng, forms[form][answer], pools))
            if "ask_opposite" in forms[form] and rng.random() < 0.2:
                ask, answer = forms[form]["ask_opposite"], "no" if answer == "yes" else "yes"
        asked = capital(expand(rng, ask, {**pools, "it": name}))
        if sentences and rng.random() < 0.2:
            open_ones.append((asked, len(sentences) - 1))
            continue
        kind = "fact" if form == "fact" else answer
        found.questions.append(Question(asked, (answer,), (Place(number, len(sentences)),), kind=kind))
        sentences.append(text)
    found.questions += [Question(text, (), (Place(number, n),), kind="unanswerable") for text, n in open_ones]
    found.paragraphs.append(
        Paragraph(tuple(sentences), capital(name.removeprefix("the ")) if titled else None)
    )
