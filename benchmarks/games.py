"""Basins against a loop over the starts, and a frame's worth of work on a typed game against the race's."""

from functools import partial

import numpy as np

from timing import report, seconds

import saddle_engine as se

GAMES = {
    "Dirac-GAN": "-log(1 + exp(-x y)) - 0.3 y^2/2",
    "Forsaken": "x(y - 0.45) + x^2/4 - x^4/2 + x^6/6 - (y^2/4 - y^4/2 + y^6/6)",
}
SIZE, STEPS, SAMPLED = 128, 300, 128
METHODS = [kind(stepsize=0.1) for kind in (se.GDA, se.Extragradient, se.SAPD)]


def all_basins(game, method):
    return se.finish(se.basins(game, method, within=1.5, size=SIZE, steps=STEPS))


def one_by_one(game, method, starts):
    return [se.verdict(se.simulate(game, method, start=start, steps=STEPS)) for start in starts]


def three_runs(game):
    return [se.simulate(game, method, steps=STEPS, noise=0.1) for method in METHODS]


def plane(text):
    game, fine, coarse = se.FormulaGame(text), np.linspace(-3, 3, 100), np.linspace(-3, 3, 20)
    return game.value(fine, fine[:, None]), game.field(coarse, coarse[:, None]), game.equilibria()


def main():
    starts = np.random.default_rng(0).uniform(-1.5, 1.5, (SAMPLED, 2))
    race = seconds(partial(three_runs, se.QuadraticGame(1, 0.1)))
    for name, text in GAMES.items():
        game = se.FormulaGame(text)
        for method in METHODS[:2]:
            ours = seconds(partial(all_basins, game, method), 3)
            loop = seconds(partial(one_by_one, game, method, starts), 3) * SIZE**2 / SAMPLED
            what = f"{name}, {method.name}: {SIZE}×{SIZE} basins against a loop, timed on {SAMPLED} starts"
            report(what, ours, loop, "s", faster=100)
        runs = seconds(partial(three_runs, game))
        report(f"{name}: three noisy runs against the race's", 1e3 * runs, 1e3 * race, "ms")
        print(f"{name}: parsing, values, field and equilibria: {1e3 * seconds(partial(plane, text)):.3g} ms")


if __name__ == "__main__":
    main()
