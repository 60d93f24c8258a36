"""A small generated dataset with faults planted in it, one or two of each kind."""

from functools import cache

from nmsviz.core.dataset import Dataset
from nmsviz.demo.streets import HEIGHT, WIDTH, annotations, coco_file, drawn, opened, street
from nmsviz.sources.files import in_memory
from nmsviz.sources.pictures import encoded


@cache
def faulty() -> Dataset:
    images, labels, photos = [], [], {}
    for number in range(1, 25):
        name = f"{'train' if number <= 18 else 'val'}/street_{number:02}.jpg"
        boxes, classes = street(100 + number, crowded=number % 8 == 0)
        images.append({"id": number, "file_name": name, "width": WIDTH, "height": HEIGHT})
        labels.append(annotations(number, boxes, classes))
        photos[name] = encoded(drawn(boxes, classes), "JPEG")

    x, y, w, h = labels[0][-1]["bbox"]
    labels[0][-1]["bbox"] = [x + w, y, -w, h]
    labels[1].append(labels[1][0] | {"bbox": [312, 260, 0, 0]})
    labels[2].append(labels[2][0] | {"bbox": [700, 210, 80, 120]})
    labels[3][-1]["bbox"][3] += 220
    labels[4][-1]["bbox"][2] += 600
    labels[5].append(dict(labels[5][-1]))
    labels[6].append(labels[6][-1] | {"category_id": labels[6][-1]["category_id"] % 3 + 1})
    next(label for image in labels[8:] for label in image if label["category_id"] == 2)[
        "category_id"
    ] = 5
    labels[12].append(labels[12][0] | {"bbox": [120, 300, 2, 2]})
    labels[13].append(labels[13][0] | {"bbox": [120, 300, "n/a", 40]})
    images[14]["width"] = 2 * WIDTH
    photos["train/street_17.jpg"] = photos["train/street_17.jpg"][:3000]
    photos["val/street_19.jpg"] = photos["train/street_18.jpg"]
    labels[18] = [label | {"image_id": 19} for label in labels[17]]
    del photos["val/street_20.jpg"]

    files = [in_memory(name, data) for name, data in photos.items()]
    return opened(coco_file(images, [label for image in labels for label in image], "Car"), *files)
