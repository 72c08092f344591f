"""Losses of 2% or more, injected into built files of every format. `benchmarks/faults.py` runs it on real ones."""

import pytest
from injection.kinds import OVERWRITTEN
from injection.trials import CLEAN, trials

from builders.samples import BUILDERS, sample


def outcomes(kind, seeds, **options):
    """The faults that were tried on files whose clean read raised no alarm."""
    tried = [trial for seed in seeds for trial in trials(*sample(kind, seed), seed, **options)]
    assert [trial.noticed for trial in tried if trial.fault == CLEAN] == [False] * len(seeds)
    faults = [trial for trial in tried if trial.fault != CLEAN]
    assert len(faults) >= 2 * len(seeds)
    return faults


@pytest.mark.parametrize("kind", BUILDERS)
def test_ledger_notices_what_a_reader_loses(kind):
    faults = outcomes(kind, seeds=(1, 2))
    assert [trial for trial in faults if not trial.noticed and trial.fault != OVERWRITTEN] == []


@pytest.mark.parametrize("kind", BUILDERS)
def test_deep_check_notices_what_the_renderer_loses(kind):
    assert [trial for trial in outcomes(kind, seeds=(1,), deep=True) if not trial.noticed] == []
