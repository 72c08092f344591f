"""Disjoint sets of indexes, kept as a list of each index's parent."""


def root_of(parents: list[int], index: int) -> int:
    """The index that stands for the set. The path to it is halved on the way."""
    while parents[index] != index:
        parents[index] = parents[parents[index]]
        index = parents[index]
    return index
