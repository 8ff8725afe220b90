"""The notes, and what is derived from them."""
