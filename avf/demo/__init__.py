"""A synthetic corpus of drawn faces and formant voices."""


def speaker_name(number: int) -> str:
    return f"s{number:02}"
