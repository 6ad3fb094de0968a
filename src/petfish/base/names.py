"""When two spellings are the same name."""

import unicodedata


def name_key(name: str) -> str:
    """Ignores letter case, and how words are spaced: `Bird of prey` is `bird_of_prey`."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace("_", " ").split())
