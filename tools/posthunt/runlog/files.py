"""Keeps text from a log from harming the user's terminal."""


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)
