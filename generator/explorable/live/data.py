"""A module's arrays as a traced function sees them, so that `DATA[t]` can follow a control."""

from typing import Any

import numpy as np

from explorable.live.traced import ORDINARY_ARRAYS, lift, plain, varies


class _Indexable(np.ndarray):
    """A real array in every other way. Its slices, and arrays computed from it, are the same."""

    def __getitem__(self, key: Any) -> Any:
        if not varies(key):
            return super().__getitem__(plain(key))
        reached, key = _within_reach(np.asarray(self), key if isinstance(key, tuple) else (key,))
        return lift(reached)[key]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        # Left alone, NumPy would make the sum of a subclass an array, and not a number.
        return array[()] if return_scalar else array.view(_Indexable)


ORDINARY_ARRAYS.append(_Indexable)


def indexable(array: np.ndarray) -> np.ndarray:
    return array.view(_Indexable)


def _within_reach(array: np.ndarray, key: tuple[Any, ...]) -> tuple[np.ndarray, tuple[Any, ...]]:
    """A smaller array and a key that select the same, so that `DATA[t, 0]` publishes one column."""
    items, axis = list(key), 0
    for place, item in enumerate(key):
        if isinstance(item, slice):
            array, items[place] = array[(slice(None),) * axis + (item,)], slice(None)
        elif type(item) is int or isinstance(item, np.integer):
            array, items[place] = np.take(array, [int(item)], axis), 0
        elif item is Ellipsis:
            axis = array.ndim - 1 - sum(later is not None for later in key[place + 1 :])
        elif item is None:
            continue
        elif lift(item).kind == "b":  # A mask may span several axes.
            break
        axis += 1
    return array, tuple(items)
