set -euo pipefail
root=$1 cc=$2 cxx=$3 llvm=$4
cd "$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
work=$PWD

git clone -q --bare "$root" remote.git
git clone -q "file://$work/remote.git" clone
# Not optimising halves the time.
cmake -S clone -B clone/build -G Ninja "-DCMAKE_PREFIX_PATH=$llvm" "-DCMAKE_C_COMPILER=$cc" \
  "-DCMAKE_CXX_COMPILER=$cxx" -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG >&2
cmake --build clone/build --parallel 2 >&2
cmake --install clone/build --component tools --prefix installed >&2
rm -rf clone

installed/bin/mCemm installed/share/doc/mcemm/examples/hosts/layers.json --emit=c
installed/bin/mcemm-run layers.metal --device cpu
installed/bin/mcemm -update
git -C remote.git tag v99.0.0
installed/bin/mcemm -update
