"""Replies as JSON text, with arrays as float32 and nothing that the browser already has."""

import base64
import json
from typing import Any

import numpy as np

Reply = dict[str, Any]


class Packer:
    """One per page. It must see exactly the replies that are sent, in order."""

    def __init__(self) -> None:
        self._sent: dict[tuple[str, str], int] = {}

    @np.errstate(over="ignore")  # too large for float32 is infinite
    def pack(self, reply: Reply) -> str:
        if "page" in reply:
            self._sent.clear()
        patches = []
        for plot, picture in reply.get("plots", {}).items():
            for model, patch in picture.items():
                packed = _dumps([plot, model, patch])
                if self._sent.get((plot, model)) != hash(packed):
                    self._sent[plot, model] = hash(packed)
                    patches.append(packed)
        rest = _dumps({key: value for key, value in reply.items() if key != "plots"})
        return f'{rest[:-1]},"patches":[{",".join(patches)}]}}'


def _dumps(value: Any) -> str:
    return json.dumps(value, default=_array, separators=(",", ":"), allow_nan=False, ensure_ascii=False)


def _array(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    floats = np.ascontiguousarray(value, "<f4")
    return {"float32": base64.b64encode(floats.tobytes()).decode(), "shape": floats.shape}
