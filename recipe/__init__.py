"""How the ready reader's weights are made: `python -m recipe DATA`."""
