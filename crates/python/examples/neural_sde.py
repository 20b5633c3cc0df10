"""Trains a small neural SDE on the kernel score, and tests it on fresh paths before and after."""

import math
import time

import sigmoments as sm
import sigmoments.torch as smt
import torch
from torch import Tensor, nn

STEPS = 16
BATCH = 128


def euler(coefficients: nn.Module, paths: int) -> Tensor:
    """Paths of dX = drift dt + volatility dW from 0, shaped (path, time, 1)."""
    points = [torch.zeros(paths, 1)]
    for _ in range(STEPS):
        drift, volatility = coefficients(points[-1]).split(1, dim=1)
        shock = torch.randn(paths, 1) / math.sqrt(STEPS)
        points.append(points[-1] + drift / STEPS + volatility * shock)
    return torch.stack(points, dim=1)


class Truth(nn.Module):
    """Paths are drawn to 1, and grow more volatile as they rise."""

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([2 * (1 - x), 0.3 + 0.4 * torch.sigmoid(4 * x - 2)], dim=1)


def train(model: nn.Module, real: Tensor, rounds: int) -> None:
    # With time, a kernel sees where the paths go. With lead-lag, it sees their volatility.
    kernels = [
        sm.Kernel(order=1, time=True, bandwidth="pooled").fit(real),
        sm.Kernel(order=1, lead_lag=True, bandwidth="pooled").fit(real),
    ]
    optimizer = torch.optim.Adam(model.parameters(), lr=0.03)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, rounds)
    for _ in range(rounds):
        batch = real[torch.randperm(len(real))[:BATCH]]
        generated = euler(model, BATCH)
        loss = torch.stack([smt.score(batch, generated, kernel) for kernel in kernels]).sum()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()


def main(rounds: int = 1000, fresh: int = 200) -> tuple[float, float]:
    """The p-values against ``fresh`` real paths, before and after training."""
    torch.manual_seed(0)
    # The network is tiny, and PyTorch's idle threads would only slow the kernel's.
    torch.set_num_threads(1)
    model = nn.Sequential(nn.Linear(1, 16), nn.Tanh(), nn.Linear(16, 2))
    before = sm.compare(euler(Truth(), fresh), euler(model, fresh)).p_value
    train(model, euler(Truth(), 4000), rounds)
    after = sm.compare(euler(Truth(), fresh), euler(model, fresh)).p_value
    return before, after


if __name__ == "__main__":
    began = time.perf_counter()
    before, after = main()
    seconds = time.perf_counter() - began
    print(f"p = {before:.3f} before training, and {after:.3f} after {seconds:.0f} s")
