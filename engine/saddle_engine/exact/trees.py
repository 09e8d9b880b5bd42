"""A method's state: arrays in nested tuples, lists and dicts."""

from collections.abc import Callable
from typing import Any


def leaves(tree: Any) -> list[Any]:
    """The arrays, in order."""
    if isinstance(tree, dict):
        tree = [tree[key] for key in sorted(tree)]
    if isinstance(tree, (tuple, list)):
        return [leaf for branch in tree if branch is not None for leaf in leaves(branch)]
    return [tree]


def map_leaves(change: Callable[[Any], Any], tree: Any) -> Any:
    if tree is None:
        return None
    if isinstance(tree, dict):
        return {key: map_leaves(change, tree[key]) for key in sorted(tree)}
    if isinstance(tree, tuple | list):
        return getattr(type(tree), "_make", type(tree))([map_leaves(change, branch) for branch in tree])
    return change(tree)


def form(tree: Any) -> Any:
    """The nesting alone. A step could keep count in it."""
    return map_leaves(lambda _: 0, tree)
