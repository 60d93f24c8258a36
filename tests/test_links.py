import zlib
from base64 import urlsafe_b64encode

import numpy as np
import pytest

import nmsviz
from nmsviz.workspace import links
from nmsviz.workspace.uploads import open_files
from nmsviz.workspace.workspace import Workspace
from tests.samples import CLASSIC
from tests.test_workspace import PHOTO, ROWS, add, send


def followed(text):
    own = Workspace()
    links.follow(own, text)
    return own


def packed(content):
    return "1." + urlsafe_b64encode(zlib.compress(content)).decode()


def test_edits_settings_and_view_travel():
    own = Workspace()
    send(own, add(1), {"op": "remove", "id": 3}, {"op": "change", "id": 9, "label": "<b>猫"})
    send(
        own,
        {"op": "adjust", "changes": {"method": "fusion"}},
        {"op": "rule", "changes": {"positive_iou": 0.6}},
    )
    send(own, {"op": "look", "changes": {"name": "steps", "step": [3, 1]}})
    text, note = links.link(own)
    other = followed(text)
    assert (other.view, other.preset, other.scene.settings, note) == (
        own.view,
        own.preset,
        own.scene.settings,
        "",
    )
    for name in ("xyxy", "scores", "labels"):
        np.testing.assert_array_equal(
            getattr(other.scene.boxes, name), getattr(own.scene.boxes, name)
        )
    assert len(followed(links.link(other)[0]).scene.boxes) == len(own.scene.boxes)


def test_a_link_of_version_1_opens():
    own = followed(
        packed(
            b'{"scene":["horses",0],"settings":{"iou":0.6,"score":0.25},"view":{"name":"before"}}'
        )
    )
    assert (len(own.scene.trace.kept), own.view.name) == (6, "before")


def test_a_link_leaves_the_senders_files_out_and_says_so():
    own = Workspace()
    open_files(own, [PHOTO, ROWS])
    send(own, add(1))
    text, note = links.link(own)
    other = followed(text)
    assert ("your own files" in note, "me.png" in other.error, len(other.scene.boxes)) == (
        True,
        True,
        1,
    )


def test_too_many_edits_are_left_out_with_a_word():
    own = Workspace()
    send(own, {"op": "scatter"}, *map(add, range(1, 300)))
    text, note = links.link(own)
    assert (len(text) < links.LONGEST, "too many" in note, "too many" in followed(text).error) == (
        True,
    ) * 3


@pytest.mark.parametrize(
    "text",
    [
        "x",
        "1.",
        "2.abc",
        "1." + "A" * 99_000,
        packed(b" " * 10**6 + b"{}"),
        packed(b'{"scene":["..",0]}'),
        packed(b'{"preset":{"strides":[0]}}'),
    ],
    ids=range(7),
)
def test_a_bad_link_is_refused(text):
    with pytest.raises(nmsviz.InputError, match="usual scene"):
        followed(text)


def test_a_notebook_gets_the_viewer_with_names_kept_as_text():
    trace = nmsviz.trace(*CLASSIC, classes=["</script><img src=x>"] * 3)
    shown = nmsviz.show(trace, np.zeros((360, 400, 3)))
    assert shown._repr_html_().startswith("<iframe srcdoc=")
    assert shown.html.count("</script>") == 1


def test_a_link_finds_files_that_were_named_on_the_command_line():
    sender, receiver = Workspace(), Workspace()
    for own in (sender, receiver):
        open_files(own, [PHOTO, ROWS])
        own.launched = own.current
    send(sender, add(1))
    links.follow(receiver, links.link(sender)[0])
    assert (receiver.error, len(receiver.scene.boxes), receiver.scene.picture.width) == ("", 4, 400)
