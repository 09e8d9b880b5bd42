"""Read the matrices of a step that is linear but changes with the step count.

Its memory holds vectors, which are state, and plain numbers, which are counts. So is the oracle's count of
gradients. The step is linear in the state, and the counts go their own way whatever the state is.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arguments import Array
from ..core.method import Method
from ..core.oracle import Oracle
from ..games.linear import Piece
from .linearity import MISFITS, SCALES, NotExact
from .probing import reader
from .proof import is_proved
from .trees import leaves, map_leaves

ENTRIES_PER_STRETCH = 2**20
CHECKED_PER_STRETCH = 16
"""Steps that are checked one by one come in short stretches, so that the work can be dropped."""


@dataclass(frozen=True)
class Stretch:
    """Steps in a row, each s⁺ = As + σBw. A and B are (steps, copies, ·, ·), and s starts as z, then 0."""

    A: Array
    B: Array
    gradients: Array
    """Used by the end of each step."""


def stretches(piece: Piece, method: Method, steps: int) -> Iterator[Stretch]:
    """The first step, and then the rest. Raises `NotExact` on meeting one that is not linear."""
    proved, clock = is_proved(method, piece.problem.sizes, counting=True), _Clock(piece, method)
    while clock.step < steps:
        length = max(1, ENTRIES_PER_STRETCH // (piece.copies * clock.states**2)) if clock.step else 1
        length = min(length, steps - clock.step, steps if proved else CHECKED_PER_STRETCH)
        try:
            with np.errstate(all="ignore"):
                matrix, gradients = clock.at_once(length) if proved else clock.one_by_one(length, check=True)
        except MISFITS as error:
            if proved:
                raise
            raise NotExact(f"method {method.name} is not linear") from error
        states = matrix.shape[-1] - clock.draws
        A = np.zeros((*matrix.shape[:-1], matrix.shape[-2]))
        A[..., :states] = matrix[..., :states]
        B = matrix[..., states:].copy()
        del matrix  # a long run is faster the less memory it holds
        yield Stretch(A, B, gradients)


class _Clock:
    """A run of one copy, which knows the counts and the form of the state at the step that it has reached."""

    def __init__(self, piece: Piece, method: Method) -> None:
        self.piece, self.method, self.problem = piece, method, piece.one(0).problem
        self.step, self.draws = 0, 0
        self._reach(0, 0.0, (*map(np.ones, self.problem.sizes), None))

    def _reach(self, steps: int, used: float, state: Any) -> None:
        found = leaves(state)
        self.step, self.used, self.state = self.step + steps, used, state
        self.states = sum(np.size(leaf) for leaf in found if np.ndim(leaf))
        self.counts = [used, *(leaf for leaf in found if not np.ndim(leaf))]

    @cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng(0)

    def at_once(self, length: int) -> tuple[Array, Array]:
        """Guesses that the counts rise evenly, which the steps themselves then prove or refute."""
        if length == 1:
            return self.one_by_one(1, check=False)
        now = self.counts
        following, _, self.draws = self._rehearsed()
        guess = np.array(now)[:, None] + np.subtract(following, now)[:, None] * np.arange(length + 1.0)
        units = np.eye(self.states + self.draws)[:, :, None, None]
        images, counts, _ = self._stepped(self.piece.problem, units, list(guess[:, :-1]))
        if not all((count == row).all() for count, row in zip(counts, guess[:, 1:], strict=True)):
            return self.one_by_one(length, check=False)
        self._reach(length, guess[0, -1], self._filled(np.ones(self.states), guess[1:, -1].tolist()))
        return _matrix(images, (len(units), self.piece.copies, length)), guess[0, 1:]

    def one_by_one(self, length: int, *, check: bool) -> tuple[Array, Array]:
        found: list[Array] = []
        gradients = []
        for _ in range(length):
            counts, state, draws = self._rehearsed()
            self.draws = max(self.draws if found else 0, draws)
            if check:
                found.append(self._checked(counts))
            else:
                units = np.eye(self.states + self.draws)[:, :, None, None]
                images = self._stepped(self.piece.problem, units, self.counts)[0]
                found.append(_matrix(images, (len(units), self.piece.copies, 1))[0])
            self._reach(1, counts[0], state)
            gradients.append(self.used)
        widest = found[-1].shape[-1]  # some steps may draw more noise than others
        found = [
            np.pad(m, [(0, 0), (0, 0), (0, widest - m.shape[-1])]) if m.shape[-1] < widest else m
            for m in found
        ]
        return np.stack(found), np.array(gradients)

    def _checked(self, counts: list[Any]) -> Array:
        """This step's matrix, if it foretells the step from a plain vector, and from points of every size."""
        point = self.random.standard_normal(size := self.states + self.draws)
        vectors, its_counts, _ = self._stepped(self.problem, point.copy(), self.counts)
        if len(image := np.concatenate(vectors)) != self.states and self.step:
            raise ValueError("the memory changes its size")
        trials = self.random.standard_normal((size, len(SCALES))) * SCALES
        columns, copies = np.hstack([np.eye(size), trials]), self.piece.copies
        try:
            images, found, _ = self._stepped(
                self.piece.problem, np.tile(columns[..., None, None], (copies, 1)), self.counts
            )
            matrix, all_counts = _matrix(images, (columns.shape[1], copies, 1))[0], [found]
        except MISFITS:  # the step takes only plain vectors
            problems = (self.piece.one(copy).problem for copy in range(copies))
            steps = [[self._stepped(each, c.copy(), self.counts) for c in columns.T] for each in problems]
            matrix = np.array([[np.concatenate(step[0]) for step in each] for each in steps]).mT
            all_counts = [step[1] for each in steps for step in each]
        matrix, seen = matrix[..., :size], np.column_stack([image, matrix[0, :, size:]])
        inputs = np.column_stack([point, trials])
        follows = abs(seen - matrix[0] @ inputs) <= 1e-10 * (
            abs(matrix[0]) @ abs(inputs) + abs(inputs).max(0)
        )
        if not (follows.all() and all(np.array_equal(each, counts) for each in (its_counts, *all_counts))):
            raise ValueError("the step is not linear")
        return matrix

    def _rehearsed(self) -> tuple[list[Any], Any, int]:
        """The next counts, a state of the next form, and how many numbers of noise the step draws."""
        sizes: list[int] = []

        def silent(size: int) -> float:
            sizes.append(size)
            return 0.0

        _, counts, state = self._stepped(self.problem, np.ones(self.states), self.counts, silent)
        return counts, state, sum(sizes)

    def _filled(self, rows: Array, counts: list[Any]) -> Any:
        take, numbers = reader(rows), iter(counts)
        return map_leaves(lambda leaf: take(len(leaf)) if np.ndim(leaf) else next(numbers), self.state)

    def _stepped(
        self, problem: Any, rows: Array, counts: list[Any], noise: Any = None
    ) -> tuple[Any, Any, Any]:
        """Given the state's entries and then the noise: the next vectors, the next counts, and both."""
        oracle = Oracle(problem, noise or reader(rows[self.states :]))
        oracle.gradients = counts[0] + 0.0
        state = self.method.step(oracle, *self._filled(rows, counts[1:]))
        found = leaves(state)
        vectors = [leaf for leaf in found if np.ndim(leaf) == rows.ndim]
        return vectors, [oracle.gradients, *(leaf for leaf in found if np.ndim(leaf) != rows.ndim)], state


def _matrix(images: list[Array], shape: tuple[int, int, int]) -> Array:
    """From blocks of (rows, columns, copies, steps) to (steps, copies, rows, columns)."""
    whole = np.concatenate([np.broadcast_to(image, (len(image), *shape)) for image in images])
    return whole.transpose(3, 2, 0, 1)
