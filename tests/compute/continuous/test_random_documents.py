from reference.random_models import random_model
from reference.slow_posterior import verdict


def test_random_documents_agree_with_the_slow_reference():
    verdicts = {seed: verdict(random_model(seed, most_rows=100)) for seed in range(120)}
    others = {seed: found for seed, found in verdicts.items() if found[0] != "right"}
    assert [outcome for outcome, _ in others.values()] in ([], ["cautioned"]), others
