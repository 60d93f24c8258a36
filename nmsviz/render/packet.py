"""One message for the viewer: JSON, then arrays. See viewer/packet.js for the other end."""

from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any] | bytes]


def pack(meta: dict[str, Any], arrays: Arrays) -> bytes:
    """The JSON's length in 8 bytes, the JSON, then each array; all start on multiples of 8."""
    index, chunks, offset = {}, [], 0
    for name, value in arrays.items():
        array = np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value
        index[name] = (array.dtype.name, offset, array.size)
        chunks += [array.tobytes(), bytes(-array.nbytes % 8)]
        offset += array.nbytes + len(chunks[-1])
    head = msgspec.json.encode({**meta, "arrays": index})
    head += b" " * (-len(head) % 8)
    return b"".join([len(head).to_bytes(8, "little"), head, *chunks])
