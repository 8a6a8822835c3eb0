#!/bin/bash
# Copies a finished experiment to checkpoints/published/, thinned to fit in git, and writes its report.
# All metrics are kept. The first seed keeps about six checkpoints, the other seeds their last, and tuning runs none.
# Usage: scripts/publish.sh checkpoints/NAME
set -euo pipefail

source=$(realpath "$1")
cd "$(dirname "$0")/.."
target=checkpoints/published/$(basename "$source")
[ "$source" != "$(realpath -m "$target")" ] || { echo "name the original, not the published copy" >&2; exit 2; }
rm -rf "$target"
mkdir -p checkpoints/published
cp -r "$source" "$target"
find "$target" -name .lock -delete
rm -rf "$target"/slurm "$target"/tuning/*/*/{checkpoints,games}

for configuration in "$target"/*/; do
    is_first=yes
    for run in "$configuration"seed-*/; do
        [ -d "$run" ] || continue
        saved=("$run"checkpoints/*.safetensors)
        last=$((${#saved[@]} - 1))
        for index in "${!saved[@]}"; do
            if [ "$index" != $last ] && { [ $is_first = no ] || ((index % ((last + 4) / 5))); }; then
                rm -f "${saved[index]}" "$run"games/"$(basename "${saved[index]}" .safetensors)"-*.json
            fi
        done
        [ $is_first = yes ] || rm -f "$run"games/*-[2-9].json
        is_first=no
    done
done

${TDLAB:-cargo run --quiet --release --} report "$target"
