"""Dictionary forms that an English word may stand for. The dictionary says which of them exist."""

COPULA = ("is", "are", "be")

_REGULAR = (("s", ""), ("es", ""), ("ies", "y"))
_PLURAL_ENDINGS = (
    *_REGULAR,
    ("ves", "f"),
    ("ves", "fe"),
    ("men", "man"),
    ("mice", "mouse"),
    ("lice", "louse"),
    ("geese", "goose"),
    ("feet", "foot"),
    ("teeth", "tooth"),
    ("oxen", "ox"),
    ("children", "child"),
    ("people", "person"),
    ("i", "us"),
    ("ae", "a"),
)
_VERB_ENDINGS = (*_REGULAR, ("has", "have"))


def singulars(name: str) -> list[str]:
    """Any one word of a name may carry the plural: "guinea pigs", "birds of prey"."""
    return _respell(name, _PLURAL_ENDINGS)


def verb_forms(name: str) -> list[str]:
    """The verb in its other number: "chase" and "chases" are one verb."""
    if name in COPULA:
        return [form for form in COPULA if form != name]
    return _respell(name, (*_VERB_ENDINGS, *((bare, marked) for marked, bare in _VERB_ENDINGS)))


def _respell(name: str, endings: tuple[tuple[str, str], ...]) -> list[str]:
    words = name.split()
    return [
        " ".join([*words[:place], word.removesuffix(old) + new, *words[place + 1 :]])
        for place, word in reversed(list(enumerate(words)))
        for old, new in endings
        if word.endswith(old) and word.removesuffix(old) + new
    ]
