"""Long chats between friends, with questions about what was said."""

from random import Random

from dynmem.training.ready.collection import Collection
from recipe.generators.chats.news import News
from recipe.generators.chats.questions import Quiz
from recipe.generators.chats.script import Script
from recipe.generators.wordings import load


def chats(rng: Random) -> Collection:
    """Two to four people talk over many days."""
    topics = rng.sample(list(load("chat_topics/*").values()), rng.randint(4, 44))
    script = Script(rng, days=3 + len(topics) // rng.randint(2, 4))
    quiz = Quiz(script)
    news = News(script, quiz)
    for thread in [thread for topic in topics for thread in news.threads(topic)]:
        news.tell(thread)
    paragraphs, places = script.lay_out()
    return Collection(paragraphs, quiz.choose(places))
