"""Solve seeded random documents with continuous unknowns, and check each against a slow reference.

python tests/benchmarks/random_documents.py [--count 2000] [--first 0] [--most-rows 100000] [--two]
"""

import argparse
import sys
import time
import warnings
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from reference import random_models, random_pairs, slow_posterior


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--most-rows", type=int, default=100_000)
    parser.add_argument("--two", action="store_true", help="two unknowns, with up to 2,000 rows")
    options = parser.parse_args()
    random_model = random_pairs.random_pair if options.two else random_models.random_model
    verdict = random_pairs.verdict if options.two else slow_posterior.verdict
    warnings.simplefilter("error")
    counts, start = Counter(), time.process_time()
    for seed in range(options.first, options.first + options.count):
        model = random_model(seed, options.most_rows)
        outcome, details = verdict(model)
        counts[outcome] += 1
        if details:
            print(f"seed {seed} {outcome}: {model.title}: {'; '.join(details)}", flush=True)
    print(dict(counts), f"in {time.process_time() - start:.0f} s of CPU")
    return int(counts["wrong"] > 0 or counts["cautioned"] + counts["refused"] >= options.count / 100)


if __name__ == "__main__":
    sys.exit(main())
