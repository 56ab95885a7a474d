#!/usr/bin/env bash
# Builds the environments that the Python tests use, in .cache/python/: one for each file in
# python/environments/, since the frameworks' requirements conflict. Give names to build only those.
set -euo pipefail
cd "$(dirname "$0")/.."

uv=${UV:-uv}
command -v "$uv" >/dev/null || { echo "Install uv, or set UV to its path." >&2; exit 2; }

names=("$@")
[ $# -gt 0 ] || for file in python/environments/*.txt; do names+=("$(basename "$file" .txt)"); done

# uv cannot see through pyenv's shims to a version that is not the active one.
if command -v pyenv >/dev/null; then
  for folder in "$(pyenv root)"/versions/3.1[02].*/bin; do PATH=$folder:$PATH; done
fi

for name in "${names[@]}"; do
  pins=python/environments/$name.txt
  environment=.cache/python/$name
  cmp -s "$pins" "$environment/pins.txt" && "$environment/bin/python" -c "" && continue
  # The client is tested on the oldest Python that it supports.
  [ "$name" = client ] && version=3.10 || version=3.12
  echo "Building $environment on Python $version"
  "$uv" venv --quiet --clear --python "$version" "$environment"
  "$uv" pip install --quiet --compile-bytecode --python "$environment" --requirement "$pins"
  # A path file in place of an install, so that the environment always runs the checkout's client.
  site=$("$environment/bin/python" -c "import sysconfig; print(sysconfig.get_path('purelib'))")
  echo "$PWD/python/src" >"$site/hookplane.pth"
  cp "$pins" "$environment/pins.txt"
done
