import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from skmvca._shortlists import NO_PARTNER, Candidates, Entries
from skmvca._threads import Workers


@given(
    st.integers(1, 40),
    st.integers(1, 400),
    st.sampled_from([1, 3, 1000]),
    st.sampled_from([np.inf, 1.0]),
    st.sampled_from(["rising", "falling", "shuffled"]),
)
def test_the_best_entries_are_kept_in_any_order(k, n_offered, n_values, limit, order):
    rng = np.random.default_rng(n_offered)
    values = rng.integers(n_values, size=n_offered).astype(float)
    rising = np.argsort(values, kind="stable").astype(np.int32)
    offered = {
        "rising": rising,
        "falling": rising[::-1].copy(),
        "shuffled": rng.permutation(rising),
    }
    lists = Candidates.empty(1, k, limit)
    counts, partners = np.array([n_offered], np.int32), offered[order]
    lists.absorb(Entries(slice(0, 1), np.array([np.inf]), counts, values[partners], partners))
    best = lists.best(Workers())
    kept = rising[values[rising] <= limit][:k].tolist()
    assert best.partners[0, ::-1].tolist() == kept + [NO_PARTNER] * (k - len(kept))
    assert best.limits[0] == (values[kept[-1]] if len(kept) == k else limit)
