"""GDAAR: attention from global relations, regulated along each pixel's row and column."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from afrda_training.networks.layers import Branch, BranchConv, resize
from afrda_training.recipe import GdaarParts

GRID = 8  # relations are taken against this many cells a side, whatever the input's size
REDUCTION = 8
EXCLUDED = -1e4  # a score that float16 can hold


def _pooling_matrix(length: int, like: Tensor) -> Tensor:
    """Adaptive average pooling, in a form that exports at every size."""
    edges, places = np.arange(GRID + 1) * length / GRID, np.arange(length)
    inside = (places >= np.floor(edges[:-1, None])) & (places < np.ceil(edges[1:, None]))
    return like.new_tensor(inside / inside.sum(axis=1, keepdims=True))


def pooled(maps: Tensor) -> Tensor:
    rows, columns = (_pooling_matrix(length, maps) for length in maps.shape[-2:])
    return rows @ maps @ columns.T


class RelationAttention(nn.Module):
    """A logit for each node, from its own features and its two-way relations to the anchors.

    Nodes lie along the last two axes. The anchors are the nodes themselves, or their pooled grid.
    """

    def __init__(self, features: int, anchors: int, pools: bool) -> None:
        super().__init__()
        self._pools = pools
        embedded, summarised = (max(count // REDUCTION, 2) for count in (features, 2 * anchors))
        self.sender, self.receiver, self.own = (BranchConv(features, embedded) for _ in range(3))
        self.summary = BranchConv(2 * anchors, summarised)
        self.hidden = BranchConv(1 + summarised, summarised)
        self.logit = nn.Conv2d(summarised, 1, 1)

    def forward(self, nodes: Tensor, branch: Branch) -> Tensor:
        sent, received, own = (
            relu(embed(nodes, branch)) for embed in (self.sender, self.receiver, self.own)
        )
        relations = torch.cat([self._relate(sent, received), self._relate(received, sent)], dim=1)
        described = [own.mean(dim=1, keepdim=True), relu(self.summary(relations, branch))]
        return self.logit(relu(self.hidden(torch.cat(described, dim=1), branch)))

    def _relate(self, nodes: Tensor, others: Tensor) -> Tensor:
        anchors = (pooled(others) if self._pools else others).flatten(2)
        return (anchors.transpose(1, 2) @ nodes.flatten(2)).unflatten(2, nodes.shape[2:])


def criss_cross(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Each pixel's softmax-weighted sum of the values in its row and column, itself once."""
    height, width = values.shape[-2:]
    along_rows = queries.permute(0, 2, 3, 1) @ keys.permute(0, 2, 1, 3)
    along_columns = queries.permute(0, 3, 2, 1) @ keys.permute(0, 3, 1, 2)
    itself = values.new_tensor(np.eye(height), dtype=torch.bool)
    along_columns = along_columns.masked_fill(itself, EXCLUDED).transpose(1, 2)
    weights = torch.cat([along_rows, along_columns], dim=-1).softmax(dim=-1)
    from_rows = weights[..., :width] @ values.permute(0, 2, 3, 1)
    from_columns = weights[..., width:].transpose(1, 2) @ values.permute(0, 3, 2, 1)
    return from_rows.permute(0, 3, 1, 2) + from_columns.permute(0, 3, 2, 1)


class Regulator(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key = (nn.Conv2d(width, width // REDUCTION, 1) for _ in range(2))
        self.gain = nn.Parameter(torch.zeros(()))

    def forward(self, features: Tensor, attended: Tensor) -> Tensor:
        return self.gain * criss_cross(self.query(features), self.key(features), attended)


class GdaarHead(nn.Module):
    """GDAAR on the deepest level, then a simple decoder up to the finest."""

    def __init__(
        self, channels: list[int], class_count: int, width: int, parts: GdaarParts
    ) -> None:
        super().__init__()
        narrow = max(width // 4, 8)
        self.entry = BranchConv(channels[-1], width, 3)
        self.laterals = nn.ModuleList(BranchConv(one, narrow) for one in (*channels[:-1], width))
        self.mix = BranchConv(narrow, narrow, 3)
        self.classifier = nn.Conv2d(narrow, class_count, 1)
        self.spatial = RelationAttention(width, GRID**2, pools=True) if parts.spatial else None
        self.channel = RelationAttention(GRID**2, width, pools=False) if parts.channel else None
        self.regulator = Regulator(width) if parts.regulator else None

    def forward(self, pyramid: list[Tensor], branch: Branch) -> Tensor:
        deepest = self._attend(relu(self.entry(pyramid[-1], branch)), branch)
        decoded = self.laterals[-1](deepest, branch)
        for index in reversed(range(len(pyramid) - 1)):
            level = pyramid[index]
            decoded = self.laterals[index](level, branch) + resize(decoded, level.shape[-2:])
        return self.classifier(relu(self.mix(relu(decoded), branch)))

    def _attend(self, features: Tensor, branch: Branch) -> Tensor:
        logits = [self.spatial(features, branch)] if self.spatial else []
        if self.channel:
            channel_maps = pooled(features).flatten(2).transpose(1, 2)[..., None]
            logits.append(self.channel(channel_maps, branch).transpose(1, 2))
        attended = features * sum(logits[1:], logits[0]).sigmoid() if logits else features
        if self.regulator:
            return features + self.regulator(features, attended)
        return features + attended if logits else features
