import pytest
from reference.random_models import random_model
from reference.slow_posterior import verdict


@pytest.mark.parametrize("seed", range(100))
def test_a_random_document_agrees_with_the_slow_reference(seed):
    assert verdict(random_model(seed, most_rows=100)) == ("right", [])
