"""Train a Dynamic Memory Network on your own examples, ask it questions and see its evidence."""
