"""The saddle-point methods. F = (∇ₓL, −∇ᵧL), and every evaluation of it has fresh noise."""

from dataclasses import dataclass
from typing import Any

from ..core.arguments import Array
from ..core.method import STEPSIZE, Method, Step, Value, parameter
from ..core.oracle import Oracle


def _optional_dual_stepsize() -> Any:
    low, high = STEPSIZE.low, STEPSIZE.high
    return parameter(None, low=low, high=high, log=True, symbol="ηy", help="A separate stepsize for y.")


def _in_y(method: Any) -> Value:
    return method.stepsize if method.dual_stepsize is None else method.dual_stepsize


def _descend_ascend(
    oracle: Oracle, x: Array, y: Array, method: Any, grad_x: Array, grad_y: Array
) -> tuple[Array, Array]:
    return oracle.project_x(x - method.stepsize * grad_x), oracle.project_y(y + _in_y(method) * grad_y)


@dataclass(frozen=True, kw_only=True)
class GDA(Method):
    summary = "Gradient descent-ascent: x steps downhill and y uphill, both at once."
    rule = "z⁺ = z − ηF(z)"
    treats_coordinates_alike = True
    stepsize: Value
    dual_stepsize: Value = _optional_dual_stepsize()

    def step(self, oracle: Oracle, x: Array, y: Array, memory: Any) -> Step:
        return *_descend_ascend(oracle, x, y, self, oracle.grad_x(x, y), oracle.grad_y(x, y)), None


@dataclass(frozen=True, kw_only=True)
class Extragradient(Method):
    summary = "Takes a trial step, and then steps with the gradient that it found there."
    rule = "z½ = z − ηF(z), then z⁺ = z − ηF(z½)"
    treats_coordinates_alike = True
    stepsize: Value
    dual_stepsize: Value = _optional_dual_stepsize()

    def step(self, oracle: Oracle, x: Array, y: Array, memory: Any) -> Step:
        ahead = _descend_ascend(oracle, x, y, self, oracle.grad_x(x, y), oracle.grad_y(x, y))
        gradients = oracle.grad_x(*ahead), oracle.grad_y(*ahead)
        return *_descend_ascend(oracle, x, y, self, *gradients), None


@dataclass(frozen=True, kw_only=True)
class SAPD(Method):
    """The stochastic accelerated primal-dual method of Zhang, Aybat and Gürbüzbalaban (arXiv 2111.12743).

    Gₖ = ∇ᵧΦ(x, y);  y⁺ = prox_ηg(y + η(Gₖ + θ(Gₖ − Gₖ₋₁)));  x⁺ = prox_ηf(x − η∇ₓΦ(x, y⁺)).
    Gₖ₋₁ is stored with its noise, never drawn again, and G₋₁ = G₀.
    """

    summary = "Stochastic accelerated primal-dual: y steps first, along an extrapolated gradient, then x."
    rule = "G = ∂Φ/∂y, y⁺ = prox(y + η(G + θ(G − G⁻))), then x⁺ = prox(x − η∂Φ/∂x at (x, y⁺))"
    treats_coordinates_alike = True
    stepsize: Value
    momentum: Value = parameter(
        0.9,
        low=0,
        high=1,
        minimum=0,
        symbol="θ",
        help="How far SAPD extrapolates its gradient in y, from the last one through this one.",
    )
    dual_stepsize: Value = _optional_dual_stepsize()

    def step(self, oracle: Oracle, x: Array, y: Array, memory: Any) -> Step:
        dual_stepsize = _in_y(self)
        gradient = oracle.phi_grad_y(x, y)
        previous = gradient if memory is None else memory
        y = oracle.prox_g(
            y + dual_stepsize * (gradient + self.momentum * (gradient - previous)), dual_stepsize
        )
        x = oracle.prox_f(x - self.stepsize * oracle.phi_grad_x(x, y), self.stepsize)
        return x, y, gradient


@dataclass(frozen=True, kw_only=True)
class AlternatingGDA(Method):
    summary = "x steps downhill first, and then y steps uphill from the new x."
    rule = "x⁺ = x − η∂L/∂x at (x, y), then y⁺ = y + η∂L/∂y at (x⁺, y)"
    name = "Alternating GDA"
    key = "alternating"
    treats_coordinates_alike = True
    stepsize: Value
    dual_stepsize: Value = _optional_dual_stepsize()

    def step(self, oracle: Oracle, x: Array, y: Array, memory: Any) -> Step:
        x = oracle.project_x(x - self.stepsize * oracle.grad_x(x, y))
        y = oracle.project_y(y + _in_y(self) * oracle.grad_y(x, y))
        return x, y, None


@dataclass(frozen=True, kw_only=True)
class OptimisticGDA(Method):
    """The first step takes F(z⁻) to be F(z)."""

    summary = "Steps with the gradient that it predicts from the last two."
    rule = "z⁺ = z − η(2F(z) − F(z⁻))"
    name = "Optimistic GDA"
    key = "optimistic"
    treats_coordinates_alike = True
    stepsize: Value
    dual_stepsize: Value = _optional_dual_stepsize()

    def step(self, oracle: Oracle, x: Array, y: Array, memory: Any) -> Step:
        gradients = oracle.grad_x(x, y), oracle.grad_y(x, y)
        previous = gradients if memory is None else memory
        predicted = (2 * now - before for now, before in zip(gradients, previous, strict=True))
        return *_descend_ascend(oracle, x, y, self, *predicted), gradients


@dataclass(frozen=True, kw_only=True)
class ProximalPoint(Method):
    """The ideal that extragradient and optimism imitate. It needs a problem with a resolvent."""

    summary = "Steps with the gradient at the point where it lands. That is a solve, counted as one gradient."
    rule = "z⁺ = z − ηF(z⁺)"
    name = "Proximal point"
    key = "proximal"
    treats_coordinates_alike = True
    stepsize: Value
    dual_stepsize: Value = _optional_dual_stepsize()

    def step(self, oracle: Oracle, x: Array, y: Array, memory: Any) -> Step:
        return *oracle.resolvent(x, y, self.stepsize, _in_y(self)), None


METHODS: tuple[type[Method], ...] = (GDA, Extragradient, SAPD, AlternatingGDA, OptimisticGDA)
"""Those that need only gradients, and so run on any problem."""
