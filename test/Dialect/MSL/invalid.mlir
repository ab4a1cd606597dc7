// RUN: mcemm-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{a pointer's element must be a scalar or a vector of 2 to 4 numbers that Metal has, not 'f80'}}
func.func private @f(!msl.ptr<device f80>)

// -----

// expected-error @below {{not 'vector<8xf16>'}}
func.func private @f(!msl.ptr<device vector<8xf16>>)

// -----

// expected-error @below {{expected 'device', 'constant' or 'threadgroup', not 'global'}}
func.func private @f(!msl.ptr<global f32>)

// -----

// expected-error @below {{a matrix holds f16, bf16 or f32, not 'i32'}}
func.func private @f(!msl.matrix<i32>)

// -----

// expected-error @below {{an array needs at least one dimension}}
func.func private @f(!msl.array<f32>)

// -----

// expected-error @below {{each from 1 to 2^31 - 1}}
func.func private @f(!msl.array<0xf32>)

// -----

// expected-error @below {{an array holds scalars, vectors or matrices}}
func.func private @f(!msl.array<2x!msl.ptr<device f16>>)

// -----

// expected-error @below {{a parameter struct needs 1 to 512 fields}}
func.func private @f(!msl.params<"P">)

// -----

// expected-error @below {{field name "a b" is not an identifier}}
func.func private @f(!msl.params<"P", "a b": f32>)

// -----

// expected-error @below {{two fields are called "n"}}
func.func private @f(!msl.params<"P", n: f32, n: i32>)

// -----

// expected-error @below {{field "n" must be index, i32, f32 or f64, not 'i64'}}
func.func private @f(!msl.params<"P", n: i64>)

// -----

// expected-error @below {{'msl.target' must be a name such as "apple7" on a module}}
module attributes {msl.target = 7} {}

// -----

// expected-error @below {{the msl dialect has no attribute "msl.traget"}}
module attributes {msl.traget = "apple7"} {}

// -----

// expected-error @below {{is a keyword of Metal}}
msl.kernel @device() attributes {threads = 32} {
  msl.return
}

// -----

// expected-error @below {{is a type or namespace of Metal}}
msl.kernel @packed_half4() attributes {threads = 32} {
  msl.return
}

// -----

// expected-error @below {{is a type or namespace of Metal}}
msl.kernel @bias() attributes {threads = 32} {
  msl.return
}

// -----

// expected-error @below {{is reserved for a macro}}
msl.kernel @M_PI_F() attributes {threads = 32} {
  msl.return
}

// -----

// expected-error @below {{is taken by Metal's standard library}}
msl.kernel @dot() attributes {threads = 32} {
  msl.return
}

// -----

// expected-error @below {{is reserved by Metal}}
msl.kernel @main() attributes {threads = 32} {
  msl.return
}

// -----

// expected-error @below {{is reserved, as are all that start with '_' or hold '__'}}
msl.kernel @a__b() attributes {threads = 32} {
  msl.return
}

// -----

// expected-error @below {{starts with a digit}}
msl.kernel @"2x"() attributes {threads = 32} {
  msl.return
}

// -----

// expected-error @below {{may hold only ASCII letters, digits and underscores}}
msl.kernel @"a-b"() attributes {threads = 32} {
  msl.return
}

// -----

// expected-error @below {{has 2048 threads, but Metal allows 1 to 1024}}
msl.kernel @k() attributes {threads = 2048} {
  msl.return
}

// -----

// expected-error @below {{cannot return a value}}
msl.kernel @k() -> f32 attributes {threads = 32} {
  msl.return
}

// -----

// expected-error @below {{argument 0 is 'f32'}}
msl.kernel @k(%x: f32) attributes {threads = 32} {
  msl.return
}

// -----

// expected-error @below {{argument 0 is '!msl.ptr<threadgroup f32>'}}
msl.kernel @k(%x: !msl.ptr<threadgroup f32>) attributes {threads = 32} {
  msl.return
}

// -----

// expected-error @below {{then at most one parameter struct, but argument 0}}
msl.kernel @k(%p: !msl.params<"P", n: index>, %x: !msl.ptr<device f16>) attributes {threads = 32} {
  msl.return
}

// -----

!p = !msl.ptr<device f16>
// expected-error @below {{has 32 arguments, but Metal allows 31}}
msl.kernel @k(%a0: !p, %a1: !p, %a2: !p, %a3: !p, %a4: !p, %a5: !p, %a6: !p, %a7: !p,
    %b0: !p, %b1: !p, %b2: !p, %b3: !p, %b4: !p, %b5: !p, %b6: !p, %b7: !p,
    %c0: !p, %c1: !p, %c2: !p, %c3: !p, %c4: !p, %c5: !p, %c6: !p, %c7: !p,
    %d0: !p, %d1: !p, %d2: !p, %d3: !p, %d4: !p, %d5: !p, %d6: !p, %d7: !p) attributes {threads = 32} {
  msl.return
}

// -----

// expected-error @below {{needs 32784 bytes of threadgroup memory, but Metal allows 32768}}
msl.kernel @k() attributes {threads = 32} {
  %a = msl.threadgroup_array 8192 : !msl.ptr<threadgroup f32>
  %b = msl.threadgroup_array 1 : !msl.ptr<threadgroup i8>
  msl.return
}

// -----

// expected-error @below {{must end with 'msl.return'}}
msl.kernel @k() attributes {threads = 32} {
  ub.unreachable
}

// -----

func.func @f() {
  // expected-error @below {{must be inside an 'msl.kernel'}}
  %0 = msl.id thread_index_in_simdgroup
  return
}

// -----

msl.kernel @k() attributes {threads = 32} {
  // expected-error @below {{threadgroup_position_in_grid needs an axis: x, y or z}}
  %0 = msl.id threadgroup_position_in_grid
  msl.return
}

// -----

msl.kernel @k() attributes {threads = 32} {
  // expected-error @below {{thread_index_in_simdgroup has no axis}}
  %0 = msl.id thread_index_in_simdgroup x
  msl.return
}

// -----

msl.kernel @k(%p: !msl.params<"P", n: index>) attributes {threads = 32} {
  // expected-error @below {{reads "m", but the fields are "n"}}
  %0 = msl.param %p["m"] : !msl.params<"P", n: index> -> index
  msl.return
}

// -----

msl.kernel @k(%p: !msl.params<"P", n: index>) attributes {threads = 32} {
  // expected-error @below {{gives 'i32', but "n" is 'index'}}
  %0 = msl.param %p["n"] : !msl.params<"P", n: index> -> i32
  msl.return
}

// -----

func.func @f() {
  // expected-error @below {{expects parent op 'msl.kernel'}}
  %0 = msl.threadgroup_array 4 : !msl.ptr<threadgroup f32>
  return
}

// -----

msl.kernel @k() attributes {threads = 32} {
  // expected-error @below {{must give a writable threadgroup pointer}}
  %0 = msl.threadgroup_array 4 : !msl.ptr<device f16>
  msl.return
}

// -----

msl.kernel @k() attributes {threads = 32} {
  // expected-error @below {{more than a threadgroup can hold}}
  %0 = msl.threadgroup_array 4611686018427387904 : !msl.ptr<threadgroup f32>
  msl.return
}

// -----

msl.kernel @k() attributes {threads = 32} {
  // expected-error @below {{can be aligned to at most 16 bytes}}
  %0 = msl.threadgroup_array 4 align 32 : !msl.ptr<threadgroup f32>
  msl.return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{can only be loaded from and stored to, but 'arith.select' uses it}}
  %a = msl.array : !msl.array<4xf32>
  %b = arith.select %c, %a, %a : !msl.array<4xf32>
  return
}

// -----

func.func @f(%a: !msl.array<4x4xf32>, %i: index) {
  // expected-error @below {{has 1 indices for 2 dimensions}}
  %0 = msl.array_load %a[%i] : !msl.array<4x4xf32>
  return
}

// -----

func.func @f(%a: !msl.array<4xf32>, %x: f32) {
  // expected-error @below {{has 0 indices for 1 dimensions}}
  msl.array_store %x, %a[] : !msl.array<4xf32>
  return
}

// -----

func.func @f(%p: !msl.ptr<device f16>) {
  // expected-error @below {{cannot change the address space}}
  %0 = msl.ptr_cast %p : !msl.ptr<device f16> to !msl.ptr<threadgroup f16>
  return
}

// -----

func.func @f(%p: !msl.ptr<const device f16>) {
  // expected-error @below {{cannot remove 'const'}}
  %0 = msl.ptr_cast %p : !msl.ptr<const device f16> to !msl.ptr<device f16>
  return
}

// -----

func.func @f(%p: !msl.ptr<device f16>) {
  // expected-error @below {{alignment 6 is not a power of two}}
  %0 = msl.load %p align 6 : !msl.ptr<device f16> -> f16
  return
}

// -----

func.func @f(%p: !msl.ptr<device f16>) {
  // expected-error @below {{is aligned to 2 bytes, but 'i32' needs 4}}
  %0 = msl.load %p : !msl.ptr<device f16> -> vector<4xi32>
  return
}

// -----

func.func @f(%p: !msl.ptr<device f16>, %x: f32) {
  // expected-error @below {{is aligned to 2 bytes, but 'f32' needs 4}}
  msl.store %x, %p : f32, !msl.ptr<device f16>
  return
}

// -----

func.func @f(%p: !msl.ptr<constant f32>, %x: f32) {
  // expected-error @below {{cannot write through '!msl.ptr<constant f32>'}}
  msl.store %x, %p : f32, !msl.ptr<constant f32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{cannot read 4 bytes as 8}}
  %0 = msl.as_type %x : f32 to vector<4xf16>
  return
}

// -----

func.func @f(%x: i64) {
  // expected-error @below {{whose last bits are padding}}
  %0 = msl.as_type %x : i64 to vector<3xf16>
  return
}

// -----

func.func @f(%p: !msl.ptr<constant f16>, %n: index) {
  // expected-error @below {{needs device or threadgroup memory}}
  %0 = msl.matrix_load %p, %n : !msl.ptr<constant f16>, index -> !msl.matrix<f16>
  return
}

// -----

func.func @f(%m: !msl.matrix<f32>, %p: !msl.ptr<device f16>, %n: index) {
  // expected-error @below {{cannot convert between 'f16' in memory and 'f32' in the matrix}}
  msl.matrix_store %m, %p, %n : !msl.matrix<f32>, !msl.ptr<device f16>, index
  return
}

// -----

func.func @f(%m: !msl.matrix<f32>, %p: !msl.ptr<const device f32>, %n: index) {
  // expected-error @below {{cannot write through}}
  msl.matrix_store %m, %p, %n : !msl.matrix<f32>, !msl.ptr<const device f32>, index
  return
}

// -----

func.func @f(%a: !msl.matrix<f32>, %c: !msl.matrix<f16>) {
  // expected-error @below {{can sum 'f32' products in that type or in f32, not in 'f16'}}
  %0 = msl.matrix_mma %a, %a, %c : !msl.matrix<f32>, !msl.matrix<f16>
  return
}

// -----

func.func @f(%m: !msl.matrix<f32>) {
  %e = arith.constant 2 : index
  // expected-error @below {{names element 2, but a lane holds elements 0 and 1}}
  %0 = msl.matrix_get %m[%e] : !msl.matrix<f32>
  return
}

// -----

func.func @f(%m: !msl.matrix<f32>, %x: f32) {
  %e = arith.constant -1 : index
  // expected-error @below {{names element -1}}
  %0 = msl.matrix_set %x, %m[%e] : !msl.matrix<f32>
  return
}

// -----

func.func @f(%x: bf16) {
  // expected-error @below {{must be f16, f32, an integer of 8 to 32 bits}}
  %0 = msl.simd_sum %x : bf16
  return
}

// -----

func.func @f(%x: i8) {
  // expected-error @below {{cannot take 'i1', whose other bits are padding}}
  %0 = msl.as_type %x : i8 to i1
  return
}
