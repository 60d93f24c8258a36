"""The Tune page's results. Each is computed again only when something that it rests on changes."""

from dataclasses import replace

from nmsviz.render.thumbnails import Card
from nmsviz.suppression.settings import Settings
from nmsviz.tuning.class_map import relabelled
from nmsviz.tuning.lining_up import line_up
from nmsviz.tuning.operating import Operating
from nmsviz.tuning.tune import Tuning
from nmsviz.workspace.study import Study
from nmsviz.workspace.workspace import Workspace


def swept(own: Workspace, studied: Study, settings: Settings, slot: str = "tuning") -> Tuning:
    way = "as-is" if own.collections[studied.key].classes_agreed else None
    lined_up = own.remember(
        "lined up", (studied, way), lambda: line_up(studied.dataset, classes=way)
    )
    settings = settings._replace(iou=0.5, score=0.0)  # all of both come from one sweep
    return own.remember(slot, (lined_up, settings), lambda: Tuning(lined_up, settings))


def operating(own: Workspace, studied: Study, match_iou: float) -> Operating:
    tuned = swept(own, studied, own.tuning)
    return own.remember("operating", (tuned, match_iou), lambda: Operating(tuned, match_iou))


def agree_classes(own: Workspace, key: str, mapping: dict[str, str]) -> None:
    """Rename the candidates' classes everywhere, so that the pictures say what the figures do."""
    collection = own.collections[key]
    collection.classes_agreed = True
    if mapping and collection.dataset:
        collection.dataset = replace(
            collection.dataset, boxes=relabelled(collection.dataset.boxes, mapping)
        )
        for (owner, _), sheet in own.sheets.items():
            if owner == key:
                sheet.rebase(lambda scene: replace(scene, boxes=relabelled(scene.boxes, mapping)))


def open_card(own: Workspace, studied: Study, card: Card) -> None:
    """In Explore, under the settings being tuned."""
    own.open_box(
        studied.key,
        card.image,
        int(studied.ids[card.focus[0]]) if card.focus and not card.beside else None,
        "Explore",
    )
    sheet = own.sheet(own.key)
    sheet.show(replace(sheet.scene, settings=own.tuning))
    own.look(name="compare" if card.beside else "result", judge=True, truths=False)
