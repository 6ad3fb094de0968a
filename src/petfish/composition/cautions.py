"""What `Lexicon` and `compose` both warn of."""

from petfish.grammar.reading import Reading


def ambiguous(phrase: str, reading: Reading, option: str) -> str:
    return (
        f"{phrase!r} is ambiguous: it has {reading.count} readings. The first is used, which groups to the "
        f"right; choose another with {option}."
    )


def basis_dependent(phrase: str) -> str:
    return (
        f"{phrase!r} takes a pointwise product of signed coordinates, so its meaning depends on an arbitrary "
        "basis. Use features that are never negative."
    )
