"""The ways in which a topic comes up in a chat: as a state, an event, a plan or hearsay."""

import re
from dataclasses import replace
from typing import Any

from recipe.generators.chats.people import their
from recipe.generators.chats.questions import Quiz
from recipe.generators.chats.script import Line, Script, Thread
from recipe.generators.english import past
from recipe.generators.grammar import choose


class News:
    """Writes each thread into the script, and gives the quiz what could be asked of it."""

    def __init__(self, script: Script, quiz: Quiz) -> None:
        self.script, self.quiz, self.rng = script, quiz, script.rng
        self.kin = {person: self.rng.sample(script.talk["kin"], 3) for person in script.people}

    def threads(self, topic: dict[str, Any]) -> list[Thread]:
        """Sometimes two people have the same kind of news, so only the speaker tells them apart."""
        script, rng = self.script, self.rng
        people = rng.sample(script.people, len(script.people))
        tellers = 2 if script.chance(0.2) else 1
        values = rng.sample(script.talk.get(topic["x"], topic["x"]).split("|"), 4)
        threads = []
        for teller in people[:tellers]:
            hearer = rng.choice([person for person in people if person != teller])
            outsider = people[tellers] if tellers < len(people) else None
            pools = {
                "x": values.pop(),
                "about": topic["about"],
                "why": topic.get("why", ""),
                "friend": script.strangers.pop().name,
            }
            day = rng.randrange(len(script.days) - 1)
            threads.append(Thread(topic, teller, hearer, day, values.pop(), outsider, pools))
        return threads

    def tell(self, thread: Thread) -> None:
        script, topic = self.script, thread.topic
        script.days[thread.day].append(thread.scene)
        if "do" not in topic:
            main = self._state(thread)
        elif script.chance(0.12) and self.kin[thread.teller]:
            return self._hearsay(thread)
        elif script.chance(0.12) and not topic.get("unplanned"):
            return self._plan(thread)
        else:
            main = self._event(thread)
        if main:
            self._details(thread, main)
        if script.chance(0.35):
            script.revisit(thread)
            script.say(thread, "<nothing_new>")
        return None

    def _open(self, thread: Thread, wordings: str, **pools: str) -> Line:
        """The news, with what leads up to it and what is said back."""
        script = self.script
        roll = self.rng.random()
        if roll < 0.35:
            script.reply(thread, thread.topic["cue"])
        elif roll < 0.55:
            script.say(thread, "<teaser>")
            script.reply(thread, "<go_on>")
        elif roll < 0.75:
            script.reply(thread, "<whats_new>")
        if roll > 0.55 and script.chance(0.5):
            script.say(thread, "<lead_in>")
        line = script.say(thread, wordings, **pools)
        if script.chance(0.4):
            script.say(thread, f"<{thread.mood}_aside>")
        script.reply(thread, f"<{thread.mood}_reaction>")
        if script.chance(0.6):
            script.reply(thread, thread.topic["echo"])
        return line

    def _state(self, thread: Thread) -> Line | None:
        """Something that holds for a while. Returns its line unless it is later replaced."""
        script, quiz = self.script, self.quiz
        topic = thread.topic
        line = self._open(thread, topic["say"])
        if "now" in topic and script.chance(0.5):
            script.revisit(thread)
            if script.chance(0.6):
                new = script.say(thread, topic["now"], x=thread.other)
                quiz.ask("update", thread, topic["ask"], new.answer, (new,), (line,))
                quiz.ask("update", thread, topic["before"], line.answer, (line,), (new,))
            else:
                idea = script.say(thread, topic["maybe"], x=thread.other)
                quiz.ask("update", thread, topic["ask"], line.answer, (line,), (idea,))
            script.reply(thread, "<plain_reaction>")
            return None
        quiz.fact(thread, topic["ask"], line)
        quiz.ask("yes", thread, topic["check"], "yes", (line,))
        if "now" in topic:  # only one value can hold at a time
            quiz.ask("no", thread, topic["check"], "no", (line,), x=thread.other)
        return line

    def _event(self, thread: Thread) -> Line:
        script, quiz = self.script, self.quiz
        topic, rng = thread.topic, self.rng
        time = script.text(thread, "<ago>") if script.chance(0.62) else None
        did = past(script.deed(thread, marked=True))
        line = self._open(thread, "<dated_news>" if time else "<fresh_news>", did=did, time=time or "")
        quiz.fact(thread, topic["ask"], line)
        do = script.deed(thread)
        thread.pools.update(do=do, did=past(do))
        if when := time or script.title(thread.day):
            quiz.ask("when", thread, "<ask_when>", line.spelling(when), (line,))
            if script.chance(0.3):
                quiz.misattribute(thread, "<ask_when>", line)
        if not time and script.format:
            asked = choose(rng, topic["ask"]).removesuffix("?").removesuffix(" recently")
            quiz.ask("dated", thread, asked + " [on <day>|in <month>]?", line.answer, (line,))
        if thread.outsider:
            quiz.ask("who", thread, "<ask_who>", thread.teller.name, (line,), did=their(past(do)))
        quiz.ask("yes", thread, "<ask_whether>", "yes", (line,))
        if script.chance(0.15) and not topic.get("unplanned"):
            do, thread = script.deed(thread, x=thread.other), replace(thread)
            script.revisit(thread)
            denial = script.say(thread, "<denial>", do=do, did=past(do))
            script.reply(thread, "<plain_reaction>")
            quiz.ask("no", thread, "<ask_whether>", "no", (denial,), do=script.deed(thread, x=thread.other))
            quiz.ask("update", thread, topic["ask"], line.answer, (line,), (denial,))
        return line

    def _plan(self, thread: Thread) -> None:
        script, quiz = self.script, self.quiz
        time = script.text(thread, "<soon>")
        script.reply(thread, "<any_plans>")
        line = script.say(thread, "<plan>", do=script.deed(thread), time=f"*{time}*")
        script.reply(thread, "<plan_reaction>")
        do = script.deed(thread)
        quiz.ask("when", thread, "<ask_when_planned>", line.answer, (line,), do=do)
        quiz.ask("no", thread, "<ask_whether_yet>", "no", (line,), do=do, did=past(do))
        quiz.ask("plan", thread, "<ask_who_plans>", thread.teller.name, (line,), do=their(do))

    def _hearsay(self, thread: Thread) -> None:
        """News of someone whose tie to the teller was told on another day."""
        script, quiz = self.script, self.quiz
        ties, group = self.kin[thread.teller].pop()
        person = next(each for each in script.strangers if each.group == group)
        script.strangers.remove(person)
        thread.pools.update(friend=person.name, tie=choose(self.rng, ties))
        tie = script.say(thread, "<introduction>")
        script.reply(thread, "<regards>")
        script.later(thread)
        time, did = script.text(thread, "<ago>"), person.reworded(past(script.deed(thread, marked=True)))
        line = script.say(thread, "<hearsay>", did=did, time=time)
        script.reply(thread, "<plain_reaction>")
        by_tie = person._replace(name=f"{thread.teller.name}'s {thread.pools['tie']}")
        do = script.deed(thread)
        quiz.ask("chain", thread, thread.topic["ask"], line.answer, (tie, line), about=by_tie)
        quiz.ask(
            "chain", thread, "<ask_when>", line.spelling(time), (tie, line), about=by_tie, do=do, did=past(do)
        )
        quiz.ask("fact", thread, thread.topic["ask"], line.answer, (line,), about=person)
        quiz.ask("detail", thread, "<ask_tie>", tie.spelling(person.name), (tie,))
        quiz.ask("unanswerable", thread, thread.topic["ask"], None, (line,))

    def _details(self, thread: Thread, main: Line) -> None:
        """Each is "the hearer's question / the reply / our question". Some are never told."""
        script, quiz = self.script, self.quiz
        topic, rng = thread.topic, self.rng
        details = topic.get("more", "").strip().splitlines()
        if "do" in topic:
            general = script.talk["mishap_details" if topic.get("sad") else "event_details"]
            if (topic.get("sad") or not topic.get("unplanned")) and script.chance(0.4):
                details.append(rng.choice(general))
        if "why" in topic:
            details.append(script.talk["reason"])
        rng.shuffle(details)
        told, far = rng.choice((1, 1, 2, 2, 3)), False
        for detail in details[:told]:
            cue, reply, asked = detail.split(" / ")
            if not far and script.chance(0.2):
                script.revisit(thread)
                far = True
            if far or script.chance(0.75):
                script.reply(thread, cue)
                if script.chance(0.25):
                    script.say(thread, "<hesitation>")
            line, asked = script.say(thread, reply), choose(rng, asked)
            if re.search("<(x|do|did)>", asked):  # the reply alone does not say what it is about
                quiz.ask("chain" if far else "detail", thread, asked, line.answer, (main, line))
            else:
                quiz.fact(thread, asked, line, "detail")
            if script.chance(0.5):
                script.reply(thread, "<plain_reaction>")
        for detail in details[told : told + 1]:
            if script.chance(0.5):
                quiz.ask("unanswerable", thread, detail.split(" / ")[2], None, (main,))
