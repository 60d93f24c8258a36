"""One colour, one meaning. Dashes and words always say the same again."""

COLOURS = {
    "kept": "#2f9bff",  # and positive
    "removed": "#ff9d2e",  # and negative
    "ignored": "#aab2bd",  # under the cut, over the cap, or left out of training
    "truth": "#3ddc97",
    "changed": "#ffe14d",
    "error": "#ff5fb0",
    "plain": "#ffffff",
    "ink": "#0b1016",
    "canvas": "#1d2733",
}

# Charts lie on white or near-black, not on a photo.
CHART = COLOURS | {"ignored": "#8b95a3", "truth": "#1fb877", "error": "#e0409a"}


def rgb(name: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(COLOURS[name][1:]))
