from reference.random_pairs import random_pair, verdict


def test_random_pairs_agree_with_the_slow_reference():
    verdicts = {seed: verdict(random_pair(seed, 700)) for seed in (*range(16), 263)}
    assert {seed: found for seed, found in verdicts.items() if found[0] != "right"} == {}
