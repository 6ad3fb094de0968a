"""Trains the VAE's two networks, in PyTorch."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from petfish.base.arrays import Array
from petfish.base.errors import import_extra
from petfish.base.progress import progress
from petfish.spaces.step import Rows

LEARNING_RATE = 0.001
BATCH_SIZE = 128
PATIENCE = 5
# A fall of the validation loss by less than this share is no gain.
LEAST_GAIN = 0.001
MAX_EPOCHS = 1000
# With a posterior as wide as the prior, noise drowns the first codes, and a wide VAE learns to ignore them.
INITIAL_LOG_VARIANCE = -4
# A small set is passed over several times an epoch: five steps are too few to show a gain.
FEWEST_ROWS_AN_EPOCH = 20 * BATCH_SIZE
# Larger input is fetched anew for each batch.
NUMBERS_IN_MEMORY = 2**26

# Weights and biases by turns: NumPy arrays, or PyTorch tensors while they are trained.
Network = list[Any]


def forward(network: Network, values: Any) -> Any:
    """Dense layers with a ReLU between each and the next."""
    values = values @ network[0] + network[1]
    for weights, biases in zip(network[2::2], network[3::2], strict=True):
        values = values.clip(min=0) @ weights + biases
    return values


def initial_network(sizes: Sequence[int], random: np.random.Generator) -> Network:
    """Random weights, with the hidden units in opposed pairs.

    Since relu(x) − relu(−x) = x, the network starts as a linear map and no unit starts dead. With
    independent weights, a layer of four units often passes only one direction, and never recovers.
    """
    network = []
    for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
        reads_pairs, writes_pairs = layer > 0, layer < len(sizes) - 2
        rows, columns = math.ceil(inputs / (1 + reads_pairs)), math.ceil(outputs / (1 + writes_pairs))
        tall = np.linalg.qr(random.standard_normal((max(rows, columns), min(rows, columns))))[0]
        weights = tall if rows >= columns else tall.T
        if reads_pairs:
            weights = np.vstack([weights, -weights])
        if writes_pairs:
            weights = np.hstack([weights, -weights])
        network += [weights[:inputs, :outputs].astype(np.float32, order="C"), np.zeros(outputs, np.float32)]
    return network


def train(
    training: Rows, validation: Rows, dimensions: int, hidden: Sequence[int], random: np.random.Generator
) -> tuple[Network, Network, int]:
    """The encoder and decoder with the best validation loss, and how many epochs ran.

    The encoder gives the posterior's mean, then its log variance.
    """
    torch = import_extra("torch", "torch", "the space vae")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    start = initial_network([training.width, *hidden, 2 * dimensions], random)
    start[-2][:, dimensions:], start[-1][dimensions:] = 0, INITIAL_LOG_VARIANCE
    start += initial_network([dimensions, *reversed(hidden), training.width], random)
    # The decoder starts at the mean, or its first gain would be to silence its own random output.
    start[-2][:] = 0
    parameters = [torch.tensor(array, device=device, requires_grad=True) for array in start]
    half = len(parameters) // 2
    optimiser = torch.optim.Adam(parameters, lr=LEARNING_RATE, fused=True)

    def summed_loss(batch: Array, random: np.random.Generator) -> Any:
        values = torch.from_numpy(batch).to(device)
        mean, log_variance = forward(parameters[:half], values).chunk(2, dim=1)
        log_variance = log_variance.clip(max=20)
        noise = torch.from_numpy(random.standard_normal(mean.shape, np.float32)).to(device)
        rebuilt = forward(parameters[half:], mean + noise * (log_variance / 2).exp())
        divergence = (mean.square() + log_variance.exp() - log_variance - 1).sum() / 2
        return torch.nn.functional.mse_loss(rebuilt, values, reduction="sum") + divergence

    training_batches, validation_batches = _batcher(training), _batcher(validation)
    validation_seed = random.integers(2**32)
    passes = math.ceil(FEWEST_ROWS_AN_EPOCH / len(training))
    best, best_loss = start, np.inf
    epoch, last_gain, loss_to_beat = 0, 0, np.inf
    with progress(f"Training vae:{dimensions}, epoch", None) as advance, torch.enable_grad():
        while epoch < min(last_gain + PATIENCE, MAX_EPOCHS):
            order = np.concatenate([random.permutation(len(training)) for _ in range(passes)])
            for batch in training_batches(order):
                optimiser.zero_grad()
                (summed_loss(batch, random) / BATCH_SIZE).backward()
                optimiser.step()
            epoch += 1
            # The same noise in every epoch, so that a gain is the weights' and not luck.
            same = np.random.default_rng(validation_seed)
            with torch.no_grad():
                batches = validation_batches(np.arange(len(validation)))
                loss = sum(float(summed_loss(batch, same)) for batch in batches)
            if loss < best_loss:
                best_loss = loss
                best = [parameter.detach().cpu().numpy().copy() for parameter in parameters]
            if loss < loss_to_beat:
                last_gain, loss_to_beat = epoch, loss * (1 - LEAST_GAIN)
            advance(1)
    return best[:half], best[half:], epoch


def _batcher(rows: Rows) -> Callable[[Array], Iterator[Array]]:
    """A function from an order of the rows to their batches."""
    kept = rows.whole(np.float32) if len(rows) * rows.width <= NUMBERS_IN_MEMORY else None

    def batches(order: Array) -> Iterator[Array]:
        for start in range(0, len(order), BATCH_SIZE):
            positions = order[start : start + BATCH_SIZE]
            yield rows.subset(positions).whole(np.float32) if kept is None else kept[positions]

    return batches
