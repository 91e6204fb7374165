#!/usr/bin/env bash
# usage: headers_alone.sh INCLUDE_FOLDER COMPILER [FLAGS...]
# Each header compiles by itself, and includes only from its own folder and earlier ones.
set -eu
cd "$1"
shift
earlier=prefrank.hpp
shopt -s nullglob
for folder in core link stopping comparator aggregate select experiment io nn speech; do
  earlier+="|$folder/"
  for header in prefrank/"$folder"/*.hpp; do
    if grep '#include "prefrank/' "$header" | grep -Ev "\"prefrank/($earlier)"; then
      echo "$header includes from a later folder"
      exit 1
    fi
    [[ $folder =~ io|nn|speech ]] || grep -q "\"$header\"" prefrank/prefrank.hpp ||
      { echo "prefrank.hpp lacks $header"; exit 1; }
    "$@" -fsyntax-only -Wall -Wextra -Werror -x c++ - <<<"#include <$header>"
  done
done
