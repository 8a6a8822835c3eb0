#!/bin/bash
# Copies a finished experiment to checkpoints/published/, thinned to fit in git, and writes its report.
# All metrics are kept. The first seed of each configuration keeps about CHECKPOINTS checkpoints, and tuning runs none.
# With 0 it keeps none either. The other seeds keep their last checkpoint only with --every-seed.
# Usage: scripts/publish.sh checkpoints/NAME CHECKPOINTS [--every-seed]
set -euo pipefail

source=$(realpath "$1")
kept=$2
every_seed=${3:-}
cd "$(dirname "$0")/.."
target=checkpoints/published/$(basename "$source")
[ "$source" != "$(realpath -m "$target")" ] || { echo "name the original, not the published copy" >&2; exit 2; }
rm -rf "$target"
mkdir -p checkpoints/published
cp -r "$source" "$target"
find "$target" \( -name .lock -o -name resume.safetensors -o -name progress.csv -o -name earlier \) -prune -exec rm -r {} +
rm -rf "$target"/slurm "$target"/set-aside "$target"/tuning/*/*/{checkpoints,games}

for configuration in "$target"/*/; do
    is_first=yes
    for run in "$configuration"seed-*/; do
        [ -d "$run"checkpoints ] || continue
        saved=("$run"checkpoints/*.safetensors)
        last=$((${#saved[@]} - 1))
        stride=$((kept > 1 && last > 0 ? (last + kept - 2) / (kept - 1) : last + 1))
        for index in "${!saved[@]}"; do
            if [ $is_first = yes ]; then
                (((kept > 0 && index == last) || (kept > 1 && index % stride == 0))) && continue
            elif [ "$every_seed" = --every-seed ] && ((index == last)); then
                continue
            fi
            rm -f "${saved[index]}" "$run"games/"$(basename "${saved[index]}" .safetensors)"-*.json
        done
        [ $is_first = yes ] || rm -f "$run"games/*-[2-9].json
        is_first=no
    done
done
find "$target" -type d -empty -delete

${TDLAB:-cargo run --quiet --release --} report "$target"
