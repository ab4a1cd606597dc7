set -euo pipefail
build=$1 inputs=$2
cd "$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
work=$PWD
PATH=${PATH#*:} # Without the build's own tools.

cpack --config "$build/CPackConfig.cmake" -B "$work" >&2
mkdir 'un packed'
tar -xzf mcemm-*.tar.gz -C 'un packed' --strip-components 1
prefix="$work/un packed"

# Only the stand-in devices' helper may need LLVM, and nothing the build.
for file in "$prefix"/bin/* "$prefix"/lib*/libmcemm*; do
  [[ $file != */mcemm-metal ]] || continue
  needs=$(if [[ $(uname) == Darwin ]]; then otool -L "$file"; else ldd "$file"; fi)
  if grep -E "libLLVM|libMLIR|libclang-cpp|$build" <<<"$needs" >&2; then exit 1; fi
done

cp -R "$prefix/share/doc/mcemm/examples/hosts" .
cd hosts
"$prefix/bin/mCemm" layers.json --emit=mlx
XDG_CACHE_HOME=$work/cache "$prefix/bin/mcemm-run" layers.metal --device cpu -j 1
PATH=$PATH:$inputs cmake -B build "-DCMAKE_PREFIX_PATH=$prefix"
cmake --build build
