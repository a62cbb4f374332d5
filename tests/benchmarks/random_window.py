"""Random actions on the window, with the faults found and the memory in use."""

import argparse
import ctypes
import gc
import sys
import traceback
from collections import Counter
from pathlib import Path

import harness


def megabytes():
    """Resident, on Linux, once what is free has been handed back."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def main():
    from random_actions import RandomUser, unexpected_errors

    from mapgui.model.storage import encode

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    window, faults = harness.start(), Counter()
    user = RandomUser(window, options.seed)
    with unexpected_errors() as errors:
        for step in range(1, options.actions + 1):
            try:
                user.act()
            except Exception as error:
                errors.append(error)
            for error in errors:
                place = repr(traceback.extract_tb(error.__traceback__)[-1:])
                faults[place] += 1
                if faults[place] == 1:
                    print(
                        f"Action {step}, {user.last}:", *traceback.format_exception(error, limit=-14), sep=""
                    )
                    print(
                        " ".join(encode(window.page.controller.document).decode().split())[:1200], flush=True
                    )
            errors.clear()
            if step % max(options.actions // 10, 1) == 0:
                print(f"{step} actions, {faults.total()} faults, {megabytes():.0f} MB", end=", ")
                print(f"{sys.getallocatedblocks():,} Python blocks", flush=True)
    harness.discard_and_close(window)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
