"""Orders the random effects so that most of them can be eliminated level by level.

Levels that share no observation have a block-diagonal Hessian. All the people are such a set, which leaves
a dense matrix as wide as the stimuli have effects, and a cost that is linear in people. Where most stimuli
are seldom shown, it is narrower to eliminate those, and keep in their place the people who saw them.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from analysis.regression.least_squares import NotEstimable
from analysis.regression.mixed.groupings import Grouping, fill_roots

MAX_DENSE_EFFECTS = 6000
# Above this share of filled cells, dense products are the faster.
DENSE_SHARE = 0.03


class Layout:
    """The effects are `depth` runs over the eliminated levels, and from `split` on, the `width` dense ones.

    Each observation has `depth` *slots* for the effects of its eliminated level, then some for its dense
    ones. A slot that it has no use for has a loading of 0.
    """

    def __init__(self, groupings: Sequence[Grouping]) -> None:
        self.groupings, self.eliminated = groupings, _choose_eliminated(groupings)
        pairs = list(zip(groupings, self.eliminated, strict=True))
        self.depth = max(len(grouping.names) for grouping, chosen in pairs if chosen.any())
        self.levels = sum(int(chosen.sum()) for chosen in self.eliminated)
        self.split = self.depth * self.levels
        self.width = sum(len(grouping.names) * int((~chosen).sum()) for grouping, chosen in pairs)
        self.size = self.split + self.width
        if self.width > MAX_DENSE_EFFECTS:
            raise NotEstimable(
                f"{self.width:,} random effects cross the others, and at most {MAX_DENSE_EFFECTS:,} can be "
                "fitted. Drop a slope or a grouping, or use clustered errors."
            )
        # For each grouping, where each term of each level is among the effects.
        self.positions = self._number_effects()
        # For each slot and observation: its loading among all the groupings' terms, and its effect.
        self.sources, self.places = self._fill_slots()
        # The same, as the indices and row starts of a sparse matrix.
        starts = np.arange(0, self.places.size + 1, len(self.places), dtype=np.int32)
        self.pattern = self.places.T.ravel().astype(np.int32), starts
        self.groups, self.dense_places = self.places[0], self.places[self.depth :] - self.split
        self.dense_cells = self.dense_places[:, None] * self.width + self.dense_places
        # The cells of the Hessian that join an eliminated effect to a dense one.
        joints = self.places[: self.depth, None] * self.width + self.dense_places
        cells, self.cell_of = np.unique(joints, return_inverse=True)
        self.cell_rows, self.cell_columns = np.divmod(cells, max(self.width, 1))
        self.row_starts = np.searchsorted(self.cell_rows, np.arange(self.split + 1))
        self.joints, self.is_dense = joints.ravel(), len(cells) >= DENSE_SHARE * self.split * self.width

    def _number_effects(self) -> list[np.ndarray]:
        positions, next_level, next_dense = [], 0, self.split
        for grouping, chosen in zip(self.groupings, self.eliminated, strict=True):
            terms, kept = np.arange(len(grouping.names))[:, None], (~chosen).sum()
            in_blocks = terms * self.levels + next_level + chosen.cumsum() - 1
            in_dense = terms * kept + next_dense + (~chosen).cumsum() - 1
            positions.append(np.where(chosen, in_blocks, in_dense))
            next_level += chosen.sum()
            next_dense += kept * len(terms)
        return positions

    def _fill_slots(self) -> tuple[np.ndarray, np.ndarray]:
        """An unused slot has the source -1, which `load` gives a 0."""
        count = len(self.groupings[0].groups)
        own_sources, levels = np.full((self.depth, count), -1), np.zeros(count, np.intp)
        dense_sources, dense_places, first = [], [], 0
        for grouping, chosen, positions in zip(self.groupings, self.eliminated, self.positions, strict=True):
            is_own, places = chosen[grouping.groups], positions[:, grouping.groups]
            sources = first + np.arange(places.size).reshape(places.shape)
            first += places.size
            if chosen.any():
                own_sources[: len(sources), is_own] = sources[:, is_own]
                levels[is_own] = places[0, is_own]
            if not chosen.all():
                dense_sources.append(np.where(is_own, -1, sources))
                dense_places.append(np.where(is_own, self.split, places))
        own_places = np.arange(self.depth)[:, None] * self.levels + levels
        return np.vstack([own_sources, *dense_sources]), np.vstack([own_places, *dense_places])

    def load(self, parameters: np.ndarray) -> np.ndarray:
        """Each slot's loading on each observation, at these variance parameters."""
        roots = zip(self.groupings, fill_roots(self.groupings, parameters), strict=True)
        loadings = [np.dot(root.T, grouping.vectors).ravel() for grouping, root in roots]
        return np.concatenate([*loadings, [0]]).take(self.sources)

    def collect_gradient(self, by_loading: np.ndarray) -> np.ndarray:
        """From a derivative in each of the loadings, those in the variance parameters."""
        sizes = [grouping.vectors.size for grouping in self.groupings]
        by_source = np.empty(sum(sizes) + 1)
        by_source[self.sources] = by_loading
        parts = zip(self.groupings, np.split(by_source, np.cumsum(sizes)), strict=False)
        return np.concatenate(
            [(each.vectors @ own.reshape(each.vectors.shape).T)[each.free] for each, own in parts]
        )

    def join(self, values: np.ndarray) -> Any:
        """Sum a value for each pair of slots and observation into the joining cells."""
        if self.is_dense:
            sums = np.bincount(self.joints, values.ravel(), self.split * self.width)
            return sums.astype(float, copy=False).reshape(self.split, self.width)
        sums = np.bincount(self.cell_of.ravel(), values.ravel())
        return sparse.csr_array((sums, self.cell_columns, self.row_starts), (self.split, self.width))

    def sum_by_level(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.groups, values, self.levels)


def _choose_eliminated(groupings: Sequence[Grouping]) -> list[np.ndarray]:
    """For each grouping, which levels. Those of the second go if they have at most some number of rows."""
    chosen = [np.full(len(each.levels), each is groupings[0]) for each in groupings]
    if len(groupings) > 1:
        first, second = groupings[:2]
        rows = np.bincount(second.groups)
        rarest_met = np.full(len(first.levels), rows.max())
        np.minimum.at(rarest_met, first.groups, rows[second.groups])
        added = len(first.names) * np.bincount(rarest_met, minlength=rows.max() + 1)
        limit = np.argmin(np.cumsum(added - len(second.names) * np.bincount(rows)))
        chosen[:2] = rarest_met > limit, rows <= limit
    return chosen
