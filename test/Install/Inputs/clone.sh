set -euo pipefail
root=$1 cc=$2 cxx=$3 llvm=$4
cd "$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
work=$PWD

git clone -q --bare "$root" remote.git
git clone -q "file://$work/remote.git" clone
# Not optimising saves time.
cmake -S clone -B clone/build -G Ninja "-DCMAKE_PREFIX_PATH=$llvm" "-DCMAKE_C_COMPILER=$cc" \
  "-DCMAKE_CXX_COMPILER=$cxx" -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG >&2
cmake --build clone/build --target mcemm --parallel 2 >&2
mv clone/build/bin clone/examples/hosts/layers.json .
rm -rf clone

bin/mCemm layers.json --emit=c
mcemm-run layers.metal --device cpu >&2
bin/mcemm -update
git -C remote.git tag v99.0.0
bin/mcemm -update
