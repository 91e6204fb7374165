#!/usr/bin/env bash
# usage: fuzz.sh PROGRAM READER SECONDS
# Findings and the growing corpus stay beside the program, in fuzz/READER.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
program=$(realpath "$1")
kept=$(dirname "$program")/fuzz/$2
mkdir -p "$kept/corpus"
[[ $2 != models ]] || cp "$here"/../fixtures/model_v1.safetensors "$kept/corpus"
work=$(mktemp -d -p /dev/shm)
trap 'rm -r "$work"' EXIT
cd "$work"
PREFRANK_READER=$2 "$program" -max_total_time="$3" -rss_limit_mb=2000 -malloc_limit_mb=1000 -timeout=20 \
  -close_fd_mask=2 -verbosity=0 -print_final_stats=1 -artifact_prefix="$kept/" "$kept/corpus" "$here/seeds/$2"
