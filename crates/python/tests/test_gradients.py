import runpy
import subprocess
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import sigmoments as sm
import sigmoments.jax as smj
import sigmoments.torch as smt
import torch
from jax.test_util import check_grads

jax.config.update("jax_enable_x64", True)

X, Y = np.random.default_rng(0).normal(size=(2, 3, 5, 2)).cumsum(axis=2) / 2
LENGTHS = [5, 2, 4]
KERNEL = sm.Kernel(gamma=0.7, depth=3)

ON_PATHS = {
    "signature": lambda ours, x: ours.signature(x, 3),
    "normalized": lambda ours, x: ours.signature(3 * x, 3, order=2, normalize=True),
    "transformed": lambda ours, x: ours.signature(x, 2, lead_lag=True, time=True, basepoint=True),
    "standardized": lambda ours, x: ours.signature(x, 2, standardize=True, rebase="subtract"),
    "logarithm": lambda ours, x: ours.log_signature(x, 3),
    "branched": lambda ours, x: ours.branched_signature(x, 3, ito=True),
    "sliding": lambda ours, x: ours.sliding_signature(x, 2, 3, stride=2, lead_lag=True),
    "words": lambda ours, x: ours.signature_coefficients(x, [(0, 1), (1, 1, 0), ()]),
    "join": lambda ours, x: ours.join_signatures(
        ours.signature(x, 2), ours.signature(x[0], 2), 2, 2
    ),
}
KERNELS = [
    KERNEL,
    sm.Kernel(state="linear", time=True),
    sm.Kernel(state="matern32", order=1, basepoint=True).fit(X),
    sm.Kernel("untruncated", gamma=0.7, tolerance=1e-11),
    sm.Kernel("branched", gamma=0.3, refinement=2, normalize=False),
    sm.Kernel("low-rank", rank=6).fit(X),
    sm.Kernel("flat").fit(X),
]


def tensors(*arrays):
    return [torch.tensor(array, requires_grad=True) for array in arrays]


@pytest.mark.parametrize("name", ON_PATHS)
def test_functions_of_paths_match_numpy_and_finite_differences(name):
    function = ON_PATHS[name]
    np.testing.assert_allclose(function(smt, torch.tensor(X)), function(sm, X), atol=1e-12)
    np.testing.assert_allclose(jax.jit(lambda x: function(smj, x))(X), function(sm, X), atol=1e-12)
    assert torch.autograd.gradcheck(lambda x: function(smt, x), tensors(X))
    check_grads(lambda x: function(smj, x), (X,), order=1, modes=["rev"], eps=1e-6)


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
@pytest.mark.parametrize("name", ["gram", "matched", "mmd", "score"])
def test_kernels_match_finite_differences(kernel, name):
    assert torch.autograd.gradcheck(lambda x, y: getattr(smt, name)(x, y, kernel), tensors(X, Y))
    check_grads(lambda x, y: getattr(smj, name)(x, y, kernel), (X, Y), 1, modes=["rev"], eps=1e-6)


def test_the_losses_are_the_means_of_the_gram_matrices():
    within_x, within_y = [
        (KERNEL.gram(own).sum() - KERNEL.diagonal(own).sum()) / 6 for own in (X, Y)
    ]
    score = within_y - 2 * KERNEL.gram(X, Y).mean()
    assert smt.score(X, Y, KERNEL).item() == pytest.approx(score)
    assert smj.mmd(X, Y, KERNEL).item() == pytest.approx(score + within_x)
    assert KERNEL.mmd(X, Y) == pytest.approx(score + within_x)
    np.testing.assert_allclose(KERNEL.matched(X, Y), np.diag(KERNEL.gram(X, Y)))


def test_gamma_is_trained_or_else_a_constant_of_the_real_sample():
    def loss(ours):
        return lambda y, gamma: ours.mmd(X, y, gamma=gamma) + ours.gram(y, gamma=gamma).sum()

    assert torch.autograd.gradcheck(loss(smt), tensors(Y, np.array(0.4)))
    check_grads(loss(smj), (Y, np.array(0.4)), order=1, modes=["rev"], eps=1e-6)
    assert smt.mmd(X, 5 * Y).item() == sm.Kernel().fit(X).mmd(X, 5 * Y) == sm.Kernel().mmd(X, 5 * Y)


def test_lengths_end_paths_whatever_follows():
    padded = np.where(np.arange(5)[:, None] < np.array(LENGTHS)[:, None, None], X, np.nan)
    ragged = [path[:length] for path, length in zip(X, LENGTHS, strict=True)]
    np.testing.assert_allclose(smt.signature(padded, 2, lengths=LENGTHS), sm.signature(ragged, 2))
    loss = jax.jit(lambda y, lengths: smj.mmd(Y, y, KERNEL, y_lengths=lengths))
    assert loss(padded, jnp.array(LENGTHS)).item() == pytest.approx(KERNEL.mmd(Y, ragged))
    assert (jax.grad(loss)(padded, jnp.array(LENGTHS))[1, 2:] == 0).all()
    assert torch.autograd.gradcheck(
        lambda x: smt.gram(x, None, KERNEL, x_lengths=LENGTHS), tensors(X)
    )
    with pytest.raises(ValueError, match="from 1 to the 5 points"):
        smt.signature(X, 2, lengths=[6, 1, 1])


def test_leading_axes_and_vmap_agree_with_a_loop():
    def loss(ours):
        return lambda y: ours.mmd(X, y) + ours.signature(y, 2).sum() + ours.gram(X, y).sum()

    both = np.stack([Y, 2 * Y])
    expected = [torch.autograd.grad(loss(smt)(y), y)[0] for y in tensors(*both)]
    mapped = torch.func.vmap(torch.func.grad(loss(smt)))(torch.tensor(both))
    np.testing.assert_allclose(mapped, expected)
    summed = torch.func.grad(lambda y: torch.func.vmap(loss(smt))(y).sum())(torch.tensor(both))
    np.testing.assert_allclose(summed, expected)
    np.testing.assert_allclose(jax.jit(jax.vmap(jax.grad(loss(smj))))(both), expected)
    np.testing.assert_allclose(smt.gram(X, both, KERNEL)[1], KERNEL.gram(X, 2 * Y))
    np.testing.assert_allclose(smj.signature(both, 2)[1], sm.signature(2 * Y, 2))


def test_torch_compiles_one_graph():
    real, fitted = torch.tensor(X), sm.Kernel().fit(X)

    def loss(y):
        return (
            smt.mmd(real, y, fitted) + smt.score(real, y) + smt.log_signature(y, 3, time=True).sum()
        )

    compiled = torch.compile(loss, fullgraph=True, backend="aot_eager")
    for y in tensors(Y, Y[:2, :4]):
        found, expected = [torch.autograd.grad(function(y), y)[0] for function in (compiled, loss)]
        torch.testing.assert_close(found, expected)


def test_a_second_derivative_is_refused():
    [y] = tensors(Y)
    for value in (smt.mmd(X, y), smt.signature(y, 2).sum()):
        [gradient] = torch.autograd.grad(value, y, create_graph=True)
        with pytest.raises(NotImplementedError, match="first derivatives"):
            (gradient.square().sum() + y.sum()).backward()
    with pytest.raises(NotImplementedError, match="first derivatives"):
        jax.grad(lambda y: jax.grad(lambda y: smj.mmd(X, y))(y).sum())(Y)


def test_singles_stay_single_and_an_overflowed_cotangent_comes_through():
    [y] = tensors(Y.astype(np.float32))
    assert smt.mmd(torch.tensor(X).float(), y, gamma=0.5).dtype == torch.float32
    assert smt.signature(y.bfloat16(), 2).dtype == torch.float32
    assert smj.signature(Y.astype(np.float32), 2).dtype == jnp.float32
    assert torch.autograd.grad(smt.signature(y, 2).sum() * np.inf, y)[0].isnan().all()


def test_no_framework_is_imported_until_it_is_asked_for():
    code = "import sigmoments, sys; assert not {'torch', 'jax', 'sklearn'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_neural_sde_learns():
    example = runpy.run_path(Path(__file__).parents[1] / "examples" / "neural_sde.py")
    before, after = example["main"](rounds=300, fresh=60)
    assert before <= 0.001
    assert after > 0.01
