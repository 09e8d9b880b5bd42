"""The quadratic games that the Frontier and Risk labs share: scalar, a spread of couplings, or the user's."""

from .building import describe_game, game_of, race_this, settle_game, start_of
from .choosing import with_one_method
from .state import GAME_CONTROLS, MatrixState

__all__ = [
    "GAME_CONTROLS",
    "MatrixState",
    "describe_game",
    "game_of",
    "race_this",
    "settle_game",
    "start_of",
    "with_one_method",
]
