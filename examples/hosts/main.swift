// mcemm layers.json --emit=swift --embed-source
// swiftc main.swift layers.swift -framework CoreGraphics -o linear && ./linear
import Metal

let device = MTLCreateSystemDefaultDevice()!
let layers = try LayersKernels(device: device)

func ones(_ count: Int) -> LayersKernels.Slice {
    let values = [Float](repeating: 1, count: count)
    return LayersKernels.Slice(device.makeBuffer(bytes: values, length: 4 * count, options: [])!)
}

let args = LayersKernels.Args(M: 3, N: 32, K: 64, lda: 64, ldb: 64, ldd: 32)
let kernel = LayersKernels.find(dtype: "f32", transpose: "nt", epilogue: "bias_relu", args, align: 16)!
let y = ones(3 * 32)

let batch = device.makeCommandQueue()!.makeCommandBuffer()!
let encoder = batch.makeComputeCommandEncoder()!
try layers.encode(
    kernel, args, buffers: [.A: ones(3 * 64), .B: ones(32 * 64), .bias: ones(32), .D: y], to: encoder)
encoder.endEncoding()
batch.commit()
batch.waitUntilCompleted()
print(y.buffer.contents().load(as: Float.self))  // 65.0
