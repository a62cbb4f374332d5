#!/usr/bin/env bash
# Runs the smoke test shut inside a minimal Debian, which has no Python, X libraries or fonts, to show that the
# bundle takes nothing but base libraries from the machine. Needs root and debootstrap.
set -euo pipefail
cd "$(dirname "$0")/.."

root=$PWD/build/bare-root
if [ ! -e "$root/complete" ]; then
    rm -rf "$root"
    mkdir -p "$root"
    # shellcheck source=/dev/null
    debootstrap --variant=minbase "$(. /etc/os-release && echo "$VERSION_CODENAME")" "$root" >"$root.log"
    touch "$root/complete"
fi
python3 packaging/start.py smoke --root "$root"
