"""Builds a compute shader from nothing, and runs it with wgpu: each number becomes its square root."""

import numpy as np
import wgpu  # type: ignore[import-untyped]

import shadewright as sw
from shadewright import BuiltIn, Decoration, ExecutionMode, ExecutionModel, StorageClass

GROUP = 64


def square_roots() -> sw.Module:
    b = sw.Builder()
    uint, real = b.uint_type(), b.float_type()
    numbers = b.buffer("numbers", b.array_type(real, stride=4), binding=0)
    thread = b.variable(StorageClass.Input, b.OpTypeVector(uint, 3))
    thread.with_decoration(Decoration.BuiltIn, BuiltIn.GlobalInvocationId)

    main = b.function("main", b.void_type())
    index = b.load(b.access(thread, 0))
    with b.if_then(b.OpULessThan(b.bool_type(), index, b.OpArrayLength(uint, numbers, 0))):
        element = b.access(numbers, 0, index)
        b.OpStore(element, b.glsl.Sqrt(real, b.load(element)))
    b.OpReturn()

    b.OpEntryPoint(ExecutionModel.GLCompute, main, "main")
    b.OpExecutionMode(main, ExecutionMode.LocalSize, GROUP, 1, 1)
    return b.module


def run(module: sw.Module, buffers: list[bytes], groups: int = 1) -> list[bytes]:
    """Binds the buffers from 0 up in set 0, and returns what they hold afterwards."""
    device = wgpu.gpu.request_adapter_sync().request_device_sync()
    shader = device.create_shader_module(code=module.to_bytes())
    pipeline = device.create_compute_pipeline(layout="auto", compute={"module": shader, "entry_point": "main"})
    on_device = [device.create_buffer_with_data(data=data, usage="STORAGE|UNIFORM|COPY_SRC") for data in buffers]
    entries = [{"binding": index, "resource": {"buffer": buffer}} for index, buffer in enumerate(on_device)]
    commands = device.create_command_encoder()
    compute = commands.begin_compute_pass()
    compute.set_pipeline(pipeline)
    compute.set_bind_group(0, device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries))
    compute.dispatch_workgroups(groups)
    compute.end()
    device.queue.submit([commands.finish()])
    return [bytes(device.queue.read_buffer(buffer)) for buffer in on_device]


if __name__ == "__main__":
    squares = np.arange(100, dtype=np.float32) ** 2
    (roots,) = run(square_roots(), [squares.tobytes()], -(-len(squares) // GROUP))
    print(np.frombuffer(roots, np.float32))
